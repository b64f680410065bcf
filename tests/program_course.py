"""Builds small assignments from text, for the tests of bans, source rules, suites, scripts and students' tests."""

from contextlib import contextmanager
from textwrap import dedent

from autograder.assignment.directory import Assignment
from autograder.grading.opening import open_grader


def write_assignment(course_directory, name, public_files, reference_files):
    for parent, files in (("assignments", {"assignment.toml": ""} | public_files), ("reference", reference_files)):
        directory = course_directory / parent / name
        directory.mkdir(parents=True)
        for path, text in files.items():
            (directory / path).write_text(dedent(text).lstrip("\n"), encoding="utf-8")
    return Assignment.from_directory(course_directory / "assignments" / name)


@contextmanager
def open_grade_function(assignment):
    """Yield a function from a module's source, or a dict of path to text, to the question results by id."""
    with open_grader(assignment) as grader:

        def grade(files):
            files = {f"{assignment.name}.py": files} if isinstance(files, str) else files
            result = grader.grade(lambda: {path: dedent(text).lstrip("\n").encode() for path, text in files.items()})
            assert result.status == "graded", result.message + result.staff_log
            return {question.id: question for question in result.questions}

        grade.grader = grader
        yield grade
