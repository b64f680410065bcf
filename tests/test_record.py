"""The class record: what `grade` keeps, replaces, refuses and reports from one command to the next.

`data/release-0.1.zip` holds a course with one assignment, `loops`, and the output directory that release 0.1 wrote for
it: first for `dan` alone, then for `submissions` with `--marks marks.csv --gradebook roster.csv`.
"""

import csv
import json
import re
import shutil
import sqlite3
import subprocess
import sys
import threading
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from conftest import run_autograder
from fast_assignment import linux_only, read_grades, write_files

from autograder.assignment.lookup import find_assignment
from autograder.batch.job import GradingJob
from autograder.batch.output import export_class
from autograder.batch.run import grade_class
from autograder.batch.scoring import ClassScorer
from autograder.cli.arguments import parse_arguments
from autograder.errors import UsageError
from autograder.store.exports import ExportWriter
from autograder.store.marks import Mark, load_history, save_marks
from autograder.store.record import ClassRecord

pytestmark = linux_only
ARCHIVE = Path(__file__).parent / "data" / "release-0.1.zip"
RIGHT = "def running_total(numbers):\n    return [sum(numbers[: i + 1]) for i in range(len(numbers))]\n"
WRONG = "def running_total(numbers):\n    return numbers[len(numbers)]\n"
SETTINGS = Path("assignments/loops/assignment.toml")
OUT = Path("out")


def grade(command=""):
    """Run `autograder grade loops COMMAND` in this process, and return its summary."""
    _, options = parse_arguments(["grade", "loops", "-j", "1", *command.split()])
    return grade_class(GradingJob(**options | {"assignment": find_assignment("loops")})).summary


def read_column(column="running_total"):
    return {student: row[column] for student, row in read_grades(OUT).items()}


def read_changes():
    with (OUT / "changes.csv").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["student", "question", "old", "new"]
    return rows


def write_marks(*lines, name="marks.csv"):
    Path(name).write_text("\n".join(["student,question,points,comment", *lines]), encoding="utf-8")


def append_text(path, text):
    path.write_text(path.read_text(encoding="utf-8") + text, encoding="utf-8")


def list_backups():
    return sorted(path.relative_to(root).as_posix() for root in OUT.glob("backups/*") for path in root.rglob("*.*"))


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    """The archive's content, and in `warm` a result cache that spares most tests any grading."""
    directory = tmp_path_factory.mktemp("template")
    shutil.unpack_archive(ARCHIVE, directory)
    write_files(directory, {"class/ann.py": RIGHT, "class/bob.py": WRONG})
    for submissions in ("submissions", "class"):
        assert run_autograder("grade", "loops", submissions, "-o", "warm", "-j", "1", cwd=directory).returncode == 0
    return directory


@pytest.fixture
def legacy_course(template, tmp_path, monkeypatch):
    shutil.copytree(template, tmp_path, dirs_exist_ok=True)
    shutil.copytree(tmp_path / "warm/.autograder", tmp_path / "out/.autograder", dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def course(legacy_course):
    """`out` holds a class of two: ann with 4 points, and bob with 0. `why` is a written question worth 2."""
    shutil.rmtree(OUT)
    shutil.copytree("warm/.autograder", OUT / ".autograder")
    grade("class")
    return legacy_course


@pytest.fixture
def graded_tasks(monkeypatch):
    tasks, execute_tasks = [], ClassScorer._execute_tasks
    monkeypatch.setattr(ClassScorer, "_execute_tasks", lambda self, new: tasks.extend(new) or execute_tasks(self, new))
    return tasks


def test_late_work_is_added_and_only_prune_removes_students(course):
    write_files(course, {"late/cy.py": RIGHT, "late/bob.py": RIGHT})
    summary = grade("late")
    assert read_column() == {"ann": "4", "bob": "4", "cy": "4"}
    assert "Added to the class (1):\n  cy" in summary
    assert "bob: running_total 0 → 4" in summary
    assert read_changes() == [["bob", "running_total", "0", "4"]]

    write_marks("ann,why,2,")
    grade("--marks marks.csv")
    assert "Removed from the class (1):\n  ann" in grade("late --prune")
    assert read_column() == {"bob": "4", "cy": "4"}
    assert sorted(path.stem for path in OUT.glob("feedback/*")) == ["bob", "cy"]
    assert "✓ running_total  4/4" in grade("class/ann.py")
    assert read_column("total")["ann"] == "6"
    with pytest.raises(UsageError, match="--prune"):
        grade("--prune")


@pytest.mark.parametrize("second_path", ["dan/loops.py", "dan/loops"])
def test_submission_with_the_handouts_name_does_not_replace_other_work(course, second_path):
    write_files(course, {"cy/loops.py": RIGHT, "dan/loops.py": WRONG, "dan/loops/loops.py": WRONG})
    grade("cy/loops.py")
    with pytest.raises(UsageError, match="different work as student `loops`"):
        grade(second_path)
    grade("cy/loops.py")
    assert read_column() == {"ann": "4", "bob": "0", "loops": "4"}
    grade(f"{second_path} --prune")
    assert read_column() == {"loops": "0"}


def test_replaced_and_removed_work_can_be_restored(course):
    shutil.rmtree("class")
    write_files(course, {"wrong/ann.py": WRONG})
    summary = grade("wrong --prune")
    [backup] = OUT.glob("backups/*-submissions.zip")
    assert backup.name in summary
    shutil.unpack_archive(backup, "restored")
    grade("restored/ann restored/bob")
    assert read_column() == {"ann": "4", "bob": "0"}


def test_a_regrade_needs_neither_the_download_nor_the_cache(course):
    shutil.rmtree("class")
    shutil.rmtree(OUT / ".autograder")
    check = (
        "\n@question('running_total', points=1)\ndef test_new(student):\n    'New.'\n    student.running_total([])\n"
    )
    append_text(Path("assignments/loops/test_loops.py"), check)
    grade()
    assert read_column() == {"ann": "5", "bob": "0"}
    assert read_changes() == [["ann", "running_total", "4", "5"]]
    grade()
    assert read_changes() == []


def test_an_old_download_does_not_replace_a_later_attempt(course):
    write_files(course, {"first/doejane_11_900_loops.py": WRONG, "second/doejane_11_901_loops.py": RIGHT})
    for directory in ("first", "second"):
        write_files(course, {f"{directory}/roerick_12_800_loops.py": RIGHT})
    grade("second")
    assert "later attempt (1):\n  doejane_11" in grade("first")
    assert read_column()["doejane_11"] == "4"
    write_files(course, {"doejane_11.py": WRONG})
    grade("doejane_11.py")
    assert (read_column()["doejane_11"], read_column("name")["doejane_11"]) == ("0", "doejane")


def test_identical_submissions_are_graded_once_and_keep_their_own_names(course, graded_tasks):
    broken = f"{WRONG}\nundefined_name\n"
    names = ["Zoë Li", "carol", "dave", "loops_eve", "fay-Loops"]
    write_files(course, {f"more/{name}.py": broken for name in names} | {f"more/s{n}/loops.py": broken for n in "12"})
    grade("more")
    assert len(graded_tasks) == 3
    placeholders = {task.placeholder for task in graded_tasks} - {""}
    for name in names:
        texts = [(OUT / path).read_text(encoding="utf-8") for path in (f"feedback/{name}.html", f"results/{name}.json")]
        for text in texts:
            assert f"{name}.py" in text
            assert not any(other in text for other in {*names, *placeholders} - {name})


def test_the_confinement_mode_is_part_of_the_cache_key(course, graded_tasks):
    grade()
    assert not graded_tasks
    grade("--unconfined")
    assert len(graded_tasks) == 2


@pytest.mark.parametrize(
    ("requirement", "message"), [("no-such-package", "not installed"), ("numpy<1", "version .* is installed")]
)
def test_a_missing_requirement_stops_the_run_and_leaves_the_class(course, requirement, message):
    requirements = [requirement, "pytest", "colorama; sys_platform == 'plan9'", "--pre"]
    SETTINGS.write_text(f"requirements = {requirements}\n{SETTINGS.read_text(encoding='utf-8')}", encoding="utf-8")
    with pytest.raises(UsageError, match=rf"requires {requirement} \({message}\), so nothing was graded"):
        grade()
    with ClassRecord(OUT) as record:
        assert [result.scores["running_total"] for _, result in export_class(record).rows] == [4, 0]


def test_an_output_directory_belongs_to_one_assignment(course):
    for side in ("assignments", "reference"):
        shutil.copytree(f"{side}/loops", f"{side}/week2")
    before = (OUT / "grades.csv").read_bytes()
    job = GradingJob(assignment=find_assignment("week2"), submission_paths=[Path("class")], output_directory=OUT)
    with pytest.raises(UsageError, match="holds the class of `loops`"):
        grade_class(job)
    assert (OUT / "grades.csv").read_bytes() == before


def test_an_edited_or_foreign_file_is_backed_up(course):
    append_text(OUT / "grades.csv", "typed by hand")
    append_text(OUT / "feedback/bob.html", "typed by hand")
    write_files(course, {"out/feedback/cy.html": "typed by hand", "out/feedback/notes.txt": "", "late/cy.py": RIGHT})
    (OUT / "report.html").touch()
    assert "grades.csv" in grade("late class/ann.py --prune").partition("Moved to")[2]
    assert list_backups() == ["feedback/bob.html", "feedback/cy.html", "grades.csv"]
    assert all(path.read_text(encoding="utf-8").endswith("typed by hand") for path in OUT.glob("backups/*/**/*.*"))
    assert sorted(path.name for path in OUT.glob("feedback/*")) == ["ann.html", "cy.html", "notes.txt"]
    assert "Moved to" not in grade()


def test_the_record_alone_restores_every_export(course):
    write_marks("ann,why,1,Almost.")
    grade("--marks marks.csv --gradebook roster.csv")
    write_files(course, {"copy/class.sqlite": (OUT / "class.sqlite").read_bytes()})
    for name in ("assignments", "reference", "class"):
        shutil.rmtree(name)
    for name in ("marks.csv", "roster.csv"):
        Path(name).unlink()
    with ClassRecord(Path("copy")) as record:
        export_class(record)
    exports = [path.relative_to(OUT) for pattern in ("*.csv", "*.html", "*.json") for path in OUT.rglob(pattern)]
    assert {"gradebook.csv", "feedback/ann.html"} < {path.as_posix() for path in exports}
    for path in exports:
        assert ("copy" / path).read_bytes() == (OUT / path).read_bytes()


@pytest.mark.parametrize(
    ("statement", "message"),
    [("PRAGMA user_version = 99", "newer release"), ("PRAGMA application_id = 1", "another program's database")],
)
def test_an_unknown_database_is_refused(course, statement, message):
    with closing(sqlite3.connect(OUT / "class.sqlite", autocommit=True)) as connection:
        connection.execute(statement)
    with pytest.raises(UsageError, match=message):
        grade("class")


def test_stored_records_open_with_fields_missing(course):
    with ClassRecord(OUT) as record:
        record.connection.execute(
            """UPDATE results SET result = CAST('{"status": "empty", "questions": []}' AS BLOB)"""
        )
        record.connection.execute("""UPDATE submissions SET metadata = CAST('{"student": "x"}' AS BLOB)""")
        assert record.load_result("ann").adjustments == ()
        assert record.load_submission("ann").ids == ()


def test_marks_follow_their_files_and_outlive_them(course):
    write_marks("ann,why,2,", "bob,why,1,", "bob,running_total,3,")
    grade("--marks marks.csv")
    write_marks("ann,why,2,", "bob,why,1,")
    write_marks("ann,why,0.5,", name="second.csv")
    grade("--marks second.csv")
    assert read_column("total") == {"ann": "4.5", "bob": "1"}
    Path("marks.csv").unlink()
    assert "are gone, whose marks still apply" in grade()
    assert read_column("total") == {"ann": "4.5", "bob": "1"}
    grade("class --prune --marks second.csv")
    assert read_column("total") == {"ann": "4.5", "bob": ""}


def test_a_file_never_replaces_a_mark_from_the_marking_app(course):
    write_marks("ann,why,1,")
    grade("--marks marks.csv")
    with ClassRecord(OUT) as record:
        save_marks(record.connection, [Mark("ann", "why", 2), Mark("bob", "why", 2)])
    assert "ann, why: app 2, file 1" in grade()
    assert read_column("why") == {"ann": "2", "bob": "2"}
    write_marks("ann,why,0,", "bob,why,,")
    assert "ann, why: app 2, file 0" in grade()
    assert read_column("why") == {"ann": "2", "bob": "2"}
    with ClassRecord(OUT) as record:
        save_marks(record.connection, [Mark("ann", "why")])  # clearing it in the app lets a new line apply
    grade()
    assert read_column("why") == {"ann": "0", "bob": "2"}
    with ClassRecord(OUT) as record:
        assert [mark.points for mark in load_history(record.connection, ("ann", "why"))] == [1, 2, None, 0]


def test_adjustments_bonuses_and_marks_for_the_whole_class(course):
    write_marks("*,why,2,", "bob,why,1,", "*,adjustment,1,Outage.", "bob,adjustment,-5,", "ann,bonus,0.5,Neat.")
    grade("--marks marks.csv")
    assert read_column("total") == {"ann": "6.5", "bob": "0"}
    assert (read_column("adjustment"), read_column("bonus")) == ({"ann": "0", "bob": "-1"}, {"ann": "0.5", "bob": ""})
    assert ["ann", "bonus", "", "0.5"] in read_changes()
    write_files(course, {"cy.py": WRONG})
    grade("cy.py")
    assert read_column("total")["cy"] == "3"


def test_late_work_is_shown_penalized_and_extended(course):
    times = {"cy": "01-31-17-00-00", "di": "01-31-17-00-01", "ed": "02-02-09-00-00"}
    write_files(course, {f"download/Loops_{name}_attempt_2030-{time}_loops.py": RIGHT for name, time in times.items()})
    write_files(course, {f"canvas/{name}_loops.py": RIGHT for name in ("fay_LATE_11_900", "gus_12_901")})
    write_marks("*,why,1,", "ed,extension,1,Medical note.", "ed,bonus,1,")
    append_text(SETTINGS, "[late]\ndue = 2030-01-31 17:00:00\n")
    grade("canvas")
    assert "no submission time (2):\n  ann\n  bob" in grade("download")
    days = {"ann": "", "bob": "", "cy": "", "di": "1", "ed": "2", "fay_11": "late", "gus_12": ""}
    assert read_column("days late") == days

    append_text(SETTINGS, "penalty_per_day = 0.1\n")
    grade("--marks marks.csv")
    assert read_column("days late") == days | {"ed": "1"}
    assert [read_column("total")[name] for name in ("cy", "di", "ed", "fay_11")] == ["5", "4.5", "5.5", "5"]
    assert ["di", "late penalty", "", "-0.5"] in read_changes()
    results = json.loads((OUT / "results/ed.json").read_bytes())
    assert results["score"] == sum(test.get("score", 0) for test in results["tests"]) == 5.5
    page = (OUT / "feedback/ed.html").read_text(encoding="utf-8")
    assert "1 day late" in page
    assert "Medical" not in page
    assert len(re.findall(r"graded, (?:\d days? )?late", (OUT / "report.html").read_text(encoding="utf-8"))) == 3


def test_a_mark_is_flagged_only_if_its_answer_changes(course):
    write_marks("ann,running_total,3,", "bob,running_total,1,")
    grade("--marks marks.csv")
    write_files(course, {"late/ann.py": RIGHT, "late/bob.py": RIGHT})
    Path("marks.csv").rename("moved.csv")
    grade("late")
    assert "the marks still apply (1):\n  bob: running_total" in grade("--marks moved.csv")
    assert read_column() == {"ann": "3", "bob": "1"}


def test_a_renamed_canvas_user_keeps_their_row_and_gets_a_feedback_upload(course):
    gradebook = "Student,ID,loops (7)\nPoints Possible,,6\nJane Poe,11,\nRick Roe,12,\n"
    write_files(course, {"first/doejane_11_900_loops.py": WRONG, "second/poejane_11_901_loops.py": RIGHT})
    write_files(course, {f"{name}/roerick_12_800_loops.py": RIGHT for name in ("first", "second")})
    write_files(course, {"canvas.csv": gradebook})
    grade("first --prune")
    grade("second --gradebook canvas.csv")
    assert read_column() == {"doejane_11": "4", "roerick_12": "4"}
    with zipfile.ZipFile(OUT / "canvas-feedback.zip") as upload:
        assert upload.namelist() == ["poejane_11_901_loops.py", "roerick_12_800_loops.py"]
    assert "canvas-feedback-outdated.zip" in grade()
    assert not (OUT / "canvas-feedback.zip").exists()


def test_an_output_directory_inside_the_assignment_is_not_part_of_it(course, graded_tasks):
    shutil.move(OUT, "assignments/loops")
    grade("-o assignments/loops/out")
    assert not graded_tasks


def test_every_student_without_a_total_is_listed(course):
    write_marks("cy,running_total,3,", "ann,why,2,")
    write_files(course, {"more/di.pdf": "%PDF"})
    summary = grade("submissions/cy.pdf more/di.pdf --marks marks.csv")
    assert "Waiting for marks (2):\n  bob: why\n  cy: why" in summary
    assert "No score (1):\n  di: " in summary


def test_a_failed_commit_changes_nothing_and_a_failed_export_loses_no_changes(course, monkeypatch):
    def fail(*_):
        raise OSError("No space left on device")

    write_files(course, {"late/bob.py": RIGHT, "late/cy.py": RIGHT})
    for owner, method, expected in ((ClassRecord, "delete_unused_files", 0), (ExportWriter, "register_file", 4)):
        with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
            patch.setattr(owner, method, fail)
            grade("late")
        with ClassRecord(OUT) as record:
            assert record.load_result("bob").scores["running_total"] == expected
    assert "bob: running_total 0 → 4" in grade()
    assert read_column() == {"ann": "4", "bob": "4", "cy": "4"}
    assert not list_backups()


@pytest.mark.parametrize("size_limit", [0, 200_000])
def test_a_full_disk_is_one_error_and_loses_nothing(course, size_limit):
    def limit_file_size():
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (size_limit, size_limit))

    write_files(course, {"late/cy/loops.py": RIGHT, "late/cy/data.txt": "0" * 500_000})
    command = [sys.executable, "-m", "autograder", "grade", "loops", "late/cy"]
    run = subprocess.run(command, preexec_fn=limit_file_size, capture_output=True, text=True, timeout=120)
    [line] = run.stderr.splitlines()
    assert run.returncode == 2
    assert "class.sqlite" in line
    grade()
    assert read_column() == {"ann": "4", "bob": "0"}


def test_two_commands_at_once_both_count(course):
    write_files(course, {"cy.py": RIGHT, "di.py": WRONG})
    with ClassRecord(OUT) as record, record.hold_lock("grade"):
        commands = [
            subprocess.Popen(
                [sys.executable, "-m", "autograder", "grade", "loops", name],
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
            )
            for name in ("cy.py", "di.py")
        ]
        timeouts = [threading.Timer(120, command.kill) for command in commands]
        for command, timeout in zip(commands, timeouts, strict=True):
            timeout.daemon = True
            timeout.start()
            assert command.stderr.readline().startswith(b"Waiting for another")
    for command, timeout in zip(commands, timeouts, strict=True):
        assert (command.communicate()[1], command.returncode) == (b"", 0)
        timeout.cancel()
    assert read_column() == {"ann": "4", "bob": "0", "cy": "4", "di": "0"}


LEGACY_TOTALS = {"'=Zoë O'Neil?": "", "ann": "6", "bob": "1.5", "cy": "", "dan": "", "eve": "1"}
LEGACY_SCORES = {"'=Zoë O'Neil?": "4", "ann": "4", "bob": "1.5", "cy": "3", "dan": "4", "eve": "0"}


def test_an_output_directory_of_release_0_1_opens_whole(legacy_course):
    old_page = (OUT / "feedback/bob.html").read_bytes()
    write_files(legacy_course, {"fay.py": RIGHT})
    assert "not regraded; give their submissions again to regrade (6)" in grade("fay.py")
    assert (read_column("total"), read_column()) == (LEGACY_TOTALS | {"fay": ""}, LEGACY_SCORES | {"fay": "4"})
    assert read_changes() == []
    assert next(OUT.glob("backups/*/feedback/bob.html")).read_bytes() == old_page
    assert not (OUT / "gradebook.csv").exists()
    with ClassRecord(OUT) as record:
        ann, bob = (record.load_final_result(record.load_submission(name)) for name in ("ann", "bob"))
    assert (ann.written[0].answer, ann.written[0].comment) == ("It takes O(n) < O(n^2) & more.", "Clear.")
    assert bob.code[0].text == Path("submissions/bob.py").read_text(encoding="utf-8").strip()
    assert bob.questions[0].comment == "Close, but one short."
    assert "one number short" in bob.questions[0].first_failure.message

    assert "give their submissions again to regrade (1):\n  dan" in grade("submissions --marks marks.csv")
    assert read_column("total") == LEGACY_TOTALS | {"fay": ""}
    write_marks()
    grade()
    assert (read_column()["bob"], read_column("why")["ann"]) == ("0", "")


@pytest.mark.parametrize("deleted", [".autograder/last-run.json", "feedback", "results", "grades.csv"])
def test_an_incomplete_output_directory_of_release_0_1_keeps_its_scores(legacy_course, deleted):
    (OUT / deleted).rename("deleted")
    grade()
    expected = {student: total for student, total in LEGACY_TOTALS.items() if (student, deleted) != ("dan", "results")}
    assert read_column("total") == expected
    assert json.loads((OUT / "results/bob.json").read_bytes())["score"] == 1.5


def test_imported_scores_outlast_changed_checks(legacy_course):
    checks = Path("assignments/loops/test_loops.py")
    checks.write_text(checks.read_text(encoding="utf-8").replace("It works on", "It handles"), encoding="utf-8")
    grade()
    assert read_column() == LEGACY_SCORES


def test_an_output_directory_of_release_0_1_belongs_to_its_assignment(legacy_course):
    SETTINGS.write_text('title = "Week 2"', encoding="utf-8")
    for side in ("assignments", "reference"):
        Path(side, "loops").rename(Path(side, "week2"))
    job = GradingJob(assignment=find_assignment("week2"), submission_paths=[Path("class")], output_directory=OUT)
    with pytest.raises(UsageError, match="with the title `loops`"):
        grade_class(job)
