"""The audit of a notebook assignment: the solution must pass every test, and the handout must hold no answer."""

import re
import textwrap
from collections.abc import Iterator
from contextlib import AbstractContextManager

from autograder.assignment.notebook import NotebookAssignment, NotebookSource
from autograder.assignment.readers.data_files import SOLUTION_MARKER
from autograder.authoring.audit import AuditReport
from autograder.errors import UsageError
from autograder.grading.notebook.analysis import extract_python
from autograder.grading.notebook.grader import NotebookGrader
from autograder.grading.notebook.model import PreparedNotebook
from autograder.grading.opening import open_grader
from autograder.reports.text import format_points, format_question
from autograder.sandbox.launcher import choose_confinement
from autograder.submission.statements import split_statements


def open_solution_grader(assignment: NotebookAssignment) -> AbstractContextManager[NotebookGrader]:
    """The solution is trusted, so it runs unconfined where it cannot be confined."""
    try:
        choose_confinement()
    except UsageError:
        return open_grader(assignment, unconfined=True)
    return open_grader(assignment)


def audit_notebook_assignment(assignment: NotebookAssignment) -> AuditReport:
    with open_solution_grader(assignment) as grader:
        return audit_notebooks(grader)


def audit_notebooks(grader: NotebookGrader) -> AuditReport:
    report, assignment = AuditReport(), grader.assignment
    for prepared in grader.notebooks:
        report.lines += _describe_questions(prepared)
        report.problems += [
            f"the solution fails the test {name}:\n{details}" for (_, name), details in prepared.errors.items()
        ]
        report.problems += _find_handout_problems(prepared)
    solution = grader.grade(assignment.read_solution_files)
    report.problems += [
        f"the solution loses points when it is graded as a submission:\n{format_question(question)}"
        for question in solution.questions
        if question.score is not None and question.first_failure
    ]
    handout = {notebook.file_name: notebook.handout_json.encode() for notebook in assignment.source.notebooks}
    # Courses give such points on purpose, and the other tools allow it, so it is not a problem.
    report.lines += [
        f"The unchanged handout earns {format_points(question.score)} points from {question.id}."
        for question in grader.grade(lambda: handout).questions
        if question.score
    ]
    report.lines += _describe_files(assignment.source)
    limits = assignment.settings.limits
    report.lines.append(
        f"Limits: {limits.statement_seconds:g} s for a statement, {limits.question_seconds:g} s for a test,"
        f" {limits.memory_mb} MB of memory."
    )
    return report


def _describe_files(source: NotebookSource) -> Iterator[str]:
    groups = {
        "Files for students": source.public_files,
        "Files that students' code can read when it is graded, but that are not handed out": source.worker_files,
        "Files for the tests alone": source.test_files,
    }
    return (f"{title}: {textwrap.shorten(', '.join(paths), 500)}" for title, paths in groups.items() if paths)


def _describe_questions(prepared: PreparedNotebook) -> Iterator[str]:
    for question in prepared.notebook.questions:
        points = format_points(round(sum(test.points for test in question.tests), 6))
        hidden_count = sum(test.public_code != test.code for test in question.tests)
        yield f"{question.id}: {points} points, {len(question.tests)} tests, {hidden_count} hidden"
        for test in question.tests:
            test_id = question.id, test.name
            if test_id in prepared.in_worker and test_id not in prepared.errors:
                reason = " ".join(prepared.in_worker[test_id].split())
                yield f"  {test.name} runs in the student's process, which could forge its verdict, because {reason}"
    for manual in prepared.notebook.manual_questions:
        yield f"{manual.id}: {format_points(manual.points)} points, marked by hand"


def _find_handout_problems(prepared: PreparedNotebook) -> Iterator[str]:
    notebook = prepared.notebook
    for cell in notebook.cells:
        if cell.cell_type == "code" and re.search(
            rb"#.*(" + SOLUTION_MARKER.pattern + b")|# ?SOLUTION\\b", (cell.handout or "").encode()
        ):
            first_line = (cell.handout or "").strip().partition("\n")[0]
            yield (
                f"{notebook.file_name}: the cell that starts with `{first_line}` would reach students with its"
                " solution. Put it between `# BEGIN SOLUTION` and `# END SOLUTION` cells."
            )
    for question in notebook.questions:
        bindings = prepared.bindings[question.id]
        for test in question.tests if "reference" not in bindings.solution_names else ():
            code = test.public_code if test.style != "doctest" or not test.public_code else extract_python(test)
            statements = split_statements(code, is_cell=True)
            is_bound = any("reference" in statement.binds for statement in statements)
            if not is_bound and any(re.search(r"\breference\.\w", statement.text) for statement in statements):
                yield f"the test {test.name} uses `reference`, which students never get. Make it a hidden test."
