"""The student's zip: the assignment's public files, and the part of this package that runs its checks."""

import json
import re

import msgspec

from autograder.assignment.directory import PACKAGE_DIRECTORY, STARTER_DIRECTORY, read_tree
from autograder.authoring.manifest import select_public_files
from autograder.authoring.requirements import list_handout_requirements
from autograder.authoring.starter_code import StarterCode
from autograder.grading.answer_key import AnswerKey
from autograder.runner.suite_collection import SUITE_TESTS_NAME
from autograder.student.checker import HIDDEN_POINTS_NAME, describe_hidden_points
from autograder.student.export import PUBLIC_FILES_NAME

RUNTIME_PATHS = """
    __init__.py errors.py gc_control.py lesson.py results.py assignment submission rpc checks runtime client runner
    student reports/__init__.py reports/text.py
"""
# The modules in those packages that read and grade otter and nbgrader assignments.
STAFF_MODULES = re.compile(
    r"autograder/(assignment/(readers/|lookup|notebook)|submission/(alignment|timeline|notebook_)|runner/cell_)"
)
README = """\
# {title}

Install what you need, with Python 3.12 or later:

    python -m pip install -r requirements.txt

Then work in **one** of these, as you like:

- **{name}.ipynb**: start `jupyter lab` in this directory, and run each exercise's check cell. Hand in the notebook,
  or the zip that its last cell makes.
- **{name}.py**: check with `python -m autograder check [QUESTION]` or `pytest [-k QUESTION]`. Hand in that file,
  and any module of yours that it imports.

All three ways of checking give the same verdicts. A failure shows a call that you can paste and run.
These are the public checks. Hidden ones, on other inputs, run when your work is graded, so follow each docstring
in full. Editing the checks, or the directories `autograder` and `tests`, does not change your grade.
{rules}"""
OTTER_TEST = """\
from otter.test_files import test_case

OK_FORMAT = False
name = {question!r}


@test_case(points={points!r}, name="public checks", success_message={success!r})
def test_public_checks(env):
    from autograder.student.with_otter import assert_passes

    assert_passes(env, {question!r})
"""


def build_handout_files(key: AnswerKey, stubs: str, notebook: str) -> dict[str, bytes]:
    assignment = key.assignment
    name, rules = assignment.name, assignment.settings.rules.strip()
    if answer_names := assignment.settings.answer_file_names:
        listed = ", ".join(f"`{each}`" for each in answer_names)
        rules = f"Write {listed} in this directory, and hand in each.\n\n{rules}".strip()
    starter_files = {f"{name}.py": stubs, f"{name}.ipynb": notebook}
    public_files = {
        path.relative_to(assignment.public_directory).as_posix(): path.read_bytes()
        for path in select_public_files(assignment)
        if path not in (assignment.stub_module_path, assignment.stub_notebook_path)
    }
    public_points = {
        question: sum(check.points for check in checks) for question, checks in key.select_checks(hidden=False).items()
    }
    hidden_points = {
        question: round(max_points - public_points.get(question, 0), 6)
        for question, max_points in key.get_max_points().items()
    }
    starter_directory = f"autograder/{STARTER_DIRECTORY.name}"
    # otter's file for a question such as `leap_test` would be collected too.
    ignored = "".join(f" --ignore=tests/{question}.py" for question in key.questions if "test" in question)
    texts = {
        "README.md": README.format(
            title=assignment.title, name=name, rules=f"\n## Rules\n\n{rules}\n" if rules else ""
        ),
        "requirements.txt": "".join(f"{line}\n" for line in list_handout_requirements(assignment)),
        "pytest.ini": "[pytest]\npythonpath = .\naddopts = -p autograder.student.with_pytest --tb=no -rN"
        + ignored
        + "\n",
        "autograder/__main__.py": "from autograder.student.command import main\n\nmain()\n",
        f"{starter_directory}/{HIDDEN_POINTS_NAME}": json.dumps(hidden_points),
        f"{starter_directory}/{PUBLIC_FILES_NAME}": json.dumps(list(public_files)),
        f"{starter_directory}/{SUITE_TESTS_NAME}": _list_public_tests(key),
        **StarterCode(assignment, key.get_max_points()).render_answer_files(),
        **starter_files,
        **{f"{starter_directory}/{path}": text for path, text in starter_files.items()},
    }
    for question in key.questions:
        success = describe_hidden_points(hidden_points[question]) or "That is all of this question's checks."
        texts[f"tests/{question}.py"] = OTTER_TEST.format(
            question=question, points=public_points.get(question, 0), success=success
        )
    return read_runtime_files() | {path: text.encode() for path, text in texts.items()} | public_files


def _list_public_tests(key: AnswerKey) -> str:
    groups = {check.group for checks in key.select_checks(hidden=False).values() for check in checks}
    return msgspec.json.encode({suite.file_name: suite.tests for suite in key.suites if suite in groups}).decode()


def read_runtime_files() -> dict[str, bytes]:
    return {
        path: content
        for entry in RUNTIME_PATHS.split()
        for path, content in read_tree(PACKAGE_DIRECTORY / entry, PACKAGE_DIRECTORY.parent).items()
        if not STAFF_MODULES.match(path)
    }
