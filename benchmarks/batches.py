"""Grading a batch of labelled fragments, each of which replaces one question of an otherwise right submission.

A fragment's directory is named after its question. A fragment with `# %%` lines is submitted as notebook cells, and any
other as part of a module.
"""

import json
import re
from pathlib import Path

from nbformat.v4 import new_code_cell

from autograder.assignment.directory import Assignment
from autograder.authoring.synthetic import Answers
from autograder.files import write_atomically
from autograder.results import Result
from autograder.store.record import ClassRecord
from benchmarks.context import BenchmarkContext
from benchmarks.measure import BenchmarkError

CELL_SEPARATOR = re.compile(r"(?m)^# %%.*\n?")


def list_fragments(batch_directory: Path, assignment: Assignment) -> list[Path]:
    """Return the paths of the assignment's fragments, relative to `batch_directory`."""
    files = sorted((batch_directory / assignment.name).rglob("*.py"))
    if not files:
        raise BenchmarkError(f"{batch_directory / assignment.name} contains no answers.")
    return [file.relative_to(batch_directory) for file in files]


def grade_fragments(
    context: BenchmarkContext, assignment: Assignment, batch_directory: Path, paths: list[Path]
) -> dict[Path, Result]:
    """Grade the fragments at `paths`, relative to `batch_directory`, as one class."""
    answers, submissions, output_directory = Answers(assignment), context.make_directory(), context.make_directory()
    students = {path: f"answer{index:04}" for index, path in enumerate(paths)}
    for path, student in students.items():
        if path.parent.name not in answers.names:
            raise BenchmarkError(f"{path}: `{path.parent.name}` is not a question of `{assignment.name}`.")
        suffix, content = _render_submission(answers, path.parent.name, (batch_directory / path).read_text("utf-8"))
        write_atomically(submissions / student / f"{assignment.name}{suffix}", content)
    context.run_autograder("grade", assignment.public_directory, submissions, "-o", output_directory)
    with ClassRecord(output_directory) as record:
        results = {path: record.load_result(student) for path, student in students.items()}
    for path, result in results.items():
        if any(question.score is None for question in result.questions):
            raise BenchmarkError(f"{path} has a blank score. Its status is `{result.status}`: {result.message}")
    return results


def format_rate(count: int, total: int) -> str:
    return f"{count} of {total} ({count / total:.1%})" if total else "none"


def _render_submission(answers: Answers, question: str, fragment: str) -> tuple[str, str]:
    """Return the file suffix and the content of a submission whose answer to `question` is `fragment`."""
    # The other questions call the submitted one where the solution does, so that substitution is exercised.
    sources = answers.get_sources(dict.fromkeys(answers.names, "solution")) | {question: fragment}
    if not CELL_SEPARATOR.search(fragment):
        return ".py", answers.render_module(sources)
    notebook = json.loads(answers.render_notebook(sources))
    index = [cell["source"] for cell in notebook["cells"]].index(fragment)
    cells = [new_code_cell(source.strip()) for source in CELL_SEPARATOR.split(fragment) if source.strip()]
    notebook["cells"][index : index + 1] = cells
    return ".ipynb", json.dumps(notebook)
