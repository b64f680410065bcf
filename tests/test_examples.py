"""Runs the tutorial's commands and code blocks, and builds and grades the example course."""

import dataclasses
import re
import shutil
import subprocess
import sys
import zipfile

import pytest
from conftest import ROOT, get_failed_questions, run_autograder

from autograder import checks
from autograder.assignment.directory import Assignment
from autograder.assignment.settings import Settings
from autograder.authoring.build import build_zips
from autograder.authoring.starter_code import StarterCode
from autograder.grading.answer_key import AnswerKey
from autograder.reports.text import format_question

TUTORIAL = (ROOT / "docs" / "writing-assignments.md").read_text(encoding="utf-8")
REFERENCE = (ROOT / "docs" / "assignment-reference.md").read_text(encoding="utf-8")


def test_the_tutorial(tmp_path, get_grader):
    for prose, language, block in re.findall(r"(.*?)```(\w+)\n(.*?)```", TUTORIAL, re.DOTALL):
        if language == "python":
            with (tmp_path / re.findall(r"`(\S+\.py)`", prose)[-1]).open("a") as file:
                file.write(f"\n\n{block}")
        for command in block.splitlines() if language == "sh" else []:
            run = run_autograder(*command.split()[1:], cwd=tmp_path)
            assert run.returncode == 0, run.stdout + run.stderr
    assert "solution,graded,4,3,7,7" in (tmp_path / "out" / "grades.csv").read_text(encoding="utf-8-sig")
    grader = get_grader(AnswerKey(Assignment.from_directory(tmp_path / "assignments" / "loops")))
    result = grader.grade(lambda: {"loops.py": b"def longest(words): return sorted(words)[-1]"})
    assert format_question(result.questions[1]) == block.strip()


def list_setting_names(settings_class, prefix=""):
    for setting in dataclasses.fields(settings_class):
        is_table = dataclasses.is_dataclass(setting.type)
        yield from list_setting_names(setting.type, f"{setting.name}.") if is_table else [prefix + setting.name]


def test_the_reference_names_every_setting_and_helper():
    assert [name for name in list_setting_names(Settings) if f"| `{name}" not in REFERENCE] == []
    assert [name for name in checks.__all__ if not re.search(rf"`@?{name}\(", REFERENCE)] == []


@pytest.fixture(scope="module", params=["basics", "weather"])
def example(request, tmp_path_factory):
    course = shutil.copytree(ROOT / "examples", tmp_path_factory.mktemp("examples") / "course")
    return AnswerKey(Assignment.from_directory(course / "assignments" / request.param))


def test_example_stubs_are_up_to_date(example):
    starter_code, assignment = StarterCode(example.assignment, example.get_max_points()), example.assignment
    assert assignment.stub_module_path.read_text(encoding="utf-8") == starter_code.render_module()
    assert assignment.stub_notebook_path.read_text(encoding="utf-8") == starter_code.render_notebook()


def test_the_solution_passes_in_the_example_handout(example, tmp_path):
    assignment = example.assignment
    zipfile.ZipFile(build_zips(assignment, tmp_path)[0]).extractall(tmp_path)
    handout = tmp_path / assignment.name
    assert all(name in (handout / "requirements.txt").read_text() for name in assignment.settings.requirements)
    shutil.copy(assignment.solution_path, handout / assignment.stub_module_path.name)
    command = [sys.executable, "-m", "pytest", "--disable-plugin-autoload"]
    run = subprocess.run(command, cwd=handout, capture_output=True, text=True, timeout=120)
    assert run.returncode == 0 and re.search(r": ([\d.]+)/\1 on the public checks", run.stdout), run.stdout


MISTAKE_EDITS = {
    "basics": ("items[:] =", "items =", "remove_repeats", "rebinds_the_name"),
    "weather": (
        'readings["station"].map(mean_by_station(readings))',
        "readings.celsius.mean()",
        "fill_gaps",
        "overall_mean",
    ),
}


def test_example_grades_right_wrong_and_blank_submissions(example, get_grader):
    def grade_source(text):
        return get_grader(example).grade(lambda: {"work.py": text.encode()})

    solution = example.assignment.solution_path.read_text(encoding="utf-8")
    right, wrong, question, mistake = MISTAKE_EDITS[example.assignment.name]
    assert get_failed_questions(grade_source(solution)) == set()
    mistake_result = grade_source(solution.replace(right, wrong))
    assert get_failed_questions(mistake_result) == {question}
    assert [q.mistake for q in mistake_result.questions if q.mistake] == [mistake]
    blank = grade_source(example.assignment.stub_module_path.read_text(encoding="utf-8"))
    assert {check.outcome for q in blank.questions for check in q.checks} == {"not started"}
