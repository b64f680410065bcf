"""The `grade` command on whole classes: grades, usage errors and interruption."""

import json
import os
import random
import signal
import subprocess
import sys

import psutil
import pytest
from conftest import get_answers, run_autograder
from fast_assignment import (
    LIMITS,
    QUESTIONS,
    has_exited,
    linux_only,
    make_module,
    prepend_to_solution,
    read_grades,
    wait_until,
    write_course,
    write_files,
)

from autograder.cli.arguments import parse_arguments

pytestmark = linux_only
WRONG = "def rmse(y, y_pred):\n    return 0.0"
LOOP, CRASH = prepend_to_solution("while True:\n    pass"), prepend_to_solution("import ctypes\nctypes.string_at(0)")


@pytest.fixture
def polyfit(tmp_path):
    return write_course(tmp_path / "course")


def run_grade(polyfit, *options, output_directory="out", **run_options):
    return run_autograder(
        "grade", polyfit, "class", "-o", output_directory, *options, cwd=polyfit.parents[2], **run_options
    )


def generate_class(size):
    """Yield each student's file, and the questions that must not get full marks."""
    answers, generator = get_answers("polyfit"), random.Random(0)
    for index in range(size):
        sources, wrong = answers.draw_sources(generator, int(index % 8 == 1))
        if "make_data" not in wrong:  # its other right answers are slow on thousands of draws
            sources["make_data"] = answers.right["make_data"]["solution"]
        if index % 10 == 2:
            wrong = list(sources)[generator.randrange(1, len(sources)) :]
            sources = {name: source for name, source in sources.items() if name not in wrong}
        if fault := {3: LOOP, 4: CRASH, 105: CRASH}.get(index):
            sources["make_data"], wrong = fault, [*wrong, "make_data"]
        sources["make_data"] += f"\nSTUDENT = {index}"
        suffix, content = (
            (".ipynb", answers.render_notebook(sources)) if index % 3 else (".py", answers.render_module(sources))
        )
        yield f"student {index}", suffix, content, set(wrong)


@pytest.mark.slow
def test_a_class_of_200_gets_the_expected_grades_with_one_or_two_processes(tmp_path):
    polyfit = write_course(tmp_path / "course", LIMITS.replace("0.4", "1"))
    students = list(generate_class(200))
    write_files(tmp_path / "class", {name + suffix: content for name, suffix, content, _ in students})
    for jobs in "12":
        run = run_grade(polyfit, "-j", jobs, output_directory=jobs, env={"PYTHONHASHSEED": jobs}, timeout=300)
        assert (run.returncode, run.stderr) == (0, "")
    assert (tmp_path / "1/grades.csv").read_bytes() == (tmp_path / "2/grades.csv").read_bytes()
    graded = read_grades(tmp_path / "1")
    full_marks = graded["student 0"]
    assert full_marks["total"] == full_marks["possible"]
    failed_questions = {name: {q for q in QUESTIONS if row[q] != full_marks[q]} for name, row in graded.items()}
    assert failed_questions == {name: wrong for name, _, _, wrong in students}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["polyfitt", "class"], "Did you mean `polyfit`?"),
        (["polyfit", "nowhere"], "nowhere: No such file"),
        (["polyfit", "empty"], "There are no submissions"),
        (["polyfit", "class", "-o", "class"], "cannot be the output directory too"),
        (["polyfit", "class", "-o", "class/ann.py"], "is a file"),
        (["polyfit", "class", "--marks", "nowhere.csv"], "There is no file nowhere.csv"),
    ],
)
def test_a_usage_error_is_one_line(tmp_path, arguments, message):
    write_files(tmp_path, {"class/ann.py": make_module()})
    (tmp_path / "empty").mkdir()
    run = run_autograder("grade", *arguments, cwd=tmp_path)
    [line] = run.stderr.splitlines()
    assert run.returncode == 2
    assert message in line


def test_options_may_come_between_the_paths():
    command, options = parse_arguments(["grade", "polyfit", "early", "-j", "2", "late"])
    assert (command, options["process_count"], [path.name for path in options["submission_paths"]]) == (
        "grade",
        2,
        ["early", "late"],
    )


@pytest.mark.parametrize("arguments", ["grade polyfit class -j 0", "audit --seeds two", "demo --students 10001"])
def test_a_number_out_of_range_is_refused(capsys, arguments):
    with pytest.raises(SystemExit, match="2"):
        parse_arguments(arguments.split())
    assert f"and not '{arguments.split()[-1]}'" in capsys.readouterr().err


@pytest.mark.parametrize("setting", ['data = ["nowhere.csv"]', 'preload = ["nowhere"]'])
def test_a_usage_error_in_a_grader_process_is_one_line(polyfit, tmp_path, setting):
    write_files(polyfit, {"assignment.toml": setting})
    write_files(tmp_path / "class", {"ann.py": make_module(), "bob.py": make_module()})
    run = run_grade(polyfit, "-j", "2")
    [line] = run.stderr.splitlines()
    assert run.returncode == 2
    assert "nowhere" in line


def test_a_gradebook_is_filled_in_and_never_left_out_of_date(polyfit, tmp_path):
    marks = "student,question,points\nann,rmse,{}\n"
    write_files(
        tmp_path,
        {"class/ann.py": make_module(), "roster.csv": "name,grade\nann,\nbob,\n", "marks.csv": marks.format(1)},
    )
    run = run_grade(polyfit, "--gradebook", "roster.csv", "--marks", "marks.csv")
    assert "Did not submit" in run.stdout
    filled = (tmp_path / "out/gradebook.csv").read_text(encoding="utf-8-sig")
    assert filled.split() == ["name,grade", "ann,29", "bob,"]
    write_files(tmp_path, {"marks.csv": marks.format(0)})
    assert "gradebook-outdated.csv" in run_grade(polyfit).stdout
    assert read_grades(tmp_path / "out")["ann"]["total"] == "28"
    assert [path.name for path in tmp_path.glob("out/gradebook*")] == ["gradebook-outdated.csv"]


def test_fully_marked_work_is_not_pending(polyfit, tmp_path):
    marks = "student,question,points\n" + "".join(f"ann,{question},1\n" for question in QUESTIONS)
    write_files(tmp_path, {"class/ann.pdf": "%PDF", "class/bob.py": make_module(), "marks.csv": marks})
    assert "No score" not in run_grade(polyfit, "--marks", "marks.csv").stdout
    results = json.loads((tmp_path / "out/results/ann.json").read_bytes())
    assert results["score"] == sum(test["score"] for test in results["tests"]) == 7
    assert "Not graded" not in (tmp_path / "out/feedback/ann.html").read_text(encoding="utf-8")
    assert "Nothing is waiting" in (tmp_path / "out/report.html").read_text(encoding="utf-8")


def test_changes_are_regraded_and_a_broken_check_gives_no_score(polyfit, tmp_path):
    def read_scores():
        return {name: (row["status"], row["rmse"]) for name, row in read_grades(tmp_path / "out").items()}

    def append_text(path, text):
        path.write_text(path.read_text(encoding="utf-8") + text, encoding="utf-8")

    write_files(
        tmp_path / "class", {"=ann\x1b[2J.py": make_module(), "bob.py": make_module(rmse=WRONG), "cy.pdf": "%PDF"}
    )
    run = run_grade(polyfit)
    assert (run.returncode, read_scores()["bob"], read_scores()["cy"]) == (0, ("graded", "0"), ("wrong file", ""))
    assert not any(name.startswith("=") for name in read_scores())

    write_files(tmp_path / "class", {"bob.py": make_module()})
    assert (run_grade(polyfit).returncode, read_scores()["bob"]) == (0, ("graded", "2"))

    check = "\n@question('rmse', points=1)\ndef test_new(student, reference):\n    'New.'\n    reference._helper\n"
    append_text(tmp_path / "course/reference/polyfit/test_polyfit_hidden.py", check)
    run = run_grade(polyfit)
    assert (run.returncode, read_scores()["bob"]) == (1, ("grader error", ""))
    assert "\x1b" not in run.stdout
    assert read_grades(tmp_path / "out")["bob"]["total"] == ""
    assert "Traceback" in (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert "Traceback" not in (tmp_path / "out/feedback/bob.html").read_text(encoding="utf-8")

    append_text(tmp_path / "course/reference/polyfit/solution.py", "\n_helper = 1\n")
    assert (run_grade(polyfit).returncode, read_scores()["bob"]) == (0, ("graded", "3"))


@pytest.mark.parametrize(
    ("signal_name", "options"),
    [
        ("SIGINT", ["-j", "1"]),
        ("SIGINT", ["-j", "2"]),
        ("SIGKILL", ["-j", "2"]),
        ("SIGKILL", ["-j", "1", "--unconfined"]),
    ],
)
def test_an_interrupted_run_cleans_up_and_resumes(tmp_path, signal_name, options):
    polyfit = write_course(tmp_path / "course", LIMITS.replace("0.4", "60"))
    # It blocks while a file exists, which confined code can test.
    blocking_source = prepend_to_solution(
        f"import os, time\nwhile os.path.exists('{tmp_path}/hold'):\n    os.makedirs('held', exist_ok=True)"
    )
    write_files(
        tmp_path,
        {"class/ann.py": make_module(rmse=WRONG), "class/bob.py": make_module(make_data=blocking_source), "hold": ""},
    )
    (temp_directory := tmp_path / "temp_directory").mkdir()
    command = [sys.executable, "-m", "autograder", "grade", polyfit, "class", *options]
    environment = os.environ | {"TMPDIR": str(temp_directory)}
    with psutil.Popen(command, cwd=tmp_path, env=environment, stderr=subprocess.PIPE, start_new_session=True) as run:
        try:
            wait_until(lambda: any(tmp_path.glob("out/.autograder/*/[!.]*")) and any(temp_directory.rglob("held")))
            descendants = run.children(recursive=True)
            send_signal = os.killpg if signal_name == "SIGINT" else os.kill  # Ctrl-C reaches the whole group
            send_signal(run.pid, getattr(signal, signal_name))
            assert b"Traceback" not in run.communicate(timeout=30)[1]
            assert run.returncode
            wait_until(lambda: all(map(has_exited, descendants)) and not any(temp_directory.iterdir()), 20)
        finally:
            (tmp_path / "hold").unlink()
    assert not (tmp_path / "out/grades.csv").exists()

    [cache_entry] = (tmp_path / "out/.autograder").glob("*/[!.]*")
    cache_entry.write_text(cache_entry.read_text().replace('"notes":[]', '"notes":["Graded before."]'))
    write_files(tmp_path, {"out/results/.123.partial": "{"})
    assert run_grade(polyfit, *options).returncode == 0
    graded = read_grades(tmp_path / "out")
    assert (graded["ann"]["message"], graded["bob"]["total"]) == ("Graded before.", "30")
    assert not list(tmp_path.rglob("*.partial"))
