"""The `grader` object of a handout's notebook, which runs in the student's Jupyter kernel."""

import html
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote

import otter
from IPython.core.getipython import get_ipython
from IPython.display import clear_output, display

from autograder.assignment.directory import Assignment
from autograder.assignment.settings import suggest_name
from autograder.errors import UsageError
from autograder.reports.text import format_question
from autograder.results import QuestionResult, Result
from autograder.student.checker import (
    check_namespace,
    describe_hidden_points,
    format_public_total,
    format_report,
    load_checks,
    read_hidden_points,
)
from autograder.student.export import check_zip, collect_submission_files, write_zip
from autograder.student.saving import find_saved_notebook

COLAB_MESSAGE = "Colab cannot make the zip. Choose File > Download > Download .ipynb, and hand in that file."
UNSAVED_MESSAGE = """\
✗ No zip was made, because no saved notebook in {directory} has the code that you just ran.
Save the notebook there, then run this cell again. If that does not help, restart the kernel and run all cells."""
REGRESSION_MESSAGE = """\
These passed when you last checked them, but FAIL in the zip. They may need a cell that you have changed or deleted,
or a file that is not in the zip. Restart the kernel and run all cells."""


class Notebook(otter.Notebook):  # type: ignore[misc]
    """otter's client, with this package's messages, and with an export that cannot be stale."""

    def __init__(self) -> None:
        self._shell: Any = get_ipython()
        self._assignment = Assignment.from_handout()
        super().__init__(tests_dir=str(self._assignment.public_directory / "tests"))
        self._questions = load_checks(self._assignment)
        self._last_results: dict[str, QuestionResult] = {}

    def check(self, question: str) -> None:
        """Run the public checks of `question` on what the notebook has defined."""
        hidden_points = read_hidden_points()
        if question not in hidden_points:
            print(f"There is no question `{question}`. {suggest_name(question, list(hidden_points))}")
        elif question not in self._questions:
            print(f"`{question}` has no public checks. {describe_hidden_points(hidden_points[question])}")
        else:
            result = self._check_question(question)
            print(format_question(result))
            if not result.first_failure and hidden_points[question]:
                print(f"    {describe_hidden_points(hidden_points[question])}")

    def check_all(self) -> None:
        """Run the public checks of every question, in the notebook's order."""
        print(format_report(Result("graded", tuple(map(self._check_question, self._questions)), file="Total")))

    def export(self) -> None:
        """Save the notebook, write the zip to hand in, and print what that zip scores on the public checks."""
        if "google.colab" in type(self._shell).__module__:
            print(COLAB_MESSAGE)
            return
        notebook = find_saved_notebook(self._shell, self._assignment.public_directory)
        clear_output(wait=True)
        if notebook is None:
            print(UNSAVED_MESSAGE.format(directory=self._assignment.public_directory))
            return
        print(f"Running {notebook.path.name} from the top, to check what you hand in...", flush=True)
        files = collect_submission_files(self._assignment, notebook)
        zip_path = write_zip(notebook.path, files)
        lines = [f"The zip holds {', '.join(files)}, as saved at {datetime.fromtimestamp(notebook.modified_time):%X}."]
        if not notebook.is_just_saved:
            lines.append("If you have changed a text cell since then, save and run this cell again.")
        try:
            result = check_zip(self._assignment, zip_path)
        except UsageError as error:
            warning = f"✗ The zip could not be checked, so it may get no points. {error}"
        else:
            lines += _describe_score(result)
            warning = self._describe_regressions(result)
        clear_output(wait=True)
        print("\n".join(lines))
        if warning:
            print(f"\n{warning}")
        _display_link("If you cannot fix that, hand in" if warning else "Hand in", zip_path)

    def _check_question(self, question: str) -> QuestionResult:
        result = check_namespace(self._assignment, self._questions[question], self._shell.user_global_ns)
        self._last_results[question] = result
        return result

    def _describe_regressions(self, result: Result) -> str:
        """Describe the questions that passed their last check in this kernel, and fail in `result`."""
        passed = {name for name, question in self._last_results.items() if not question.first_failure}
        regressed = [question for question in result.questions if question.first_failure and question.id in passed]
        return "\n".join([REGRESSION_MESSAGE, *map(format_question, regressed)]) if regressed else ""


def _describe_score(result: Result) -> list[str]:
    lines = [*result.notes, format_public_total(replace(result, file="The zip's score"))]
    if failed := [question.id for question in result.questions if question.first_failure]:
        lines.append(f"Not passing: {', '.join(failed)}.")
    return lines


def _display_link(instruction: str, zip_path: Path) -> None:
    link = f'<a href="{quote(zip_path.name)}" download="{html.escape(zip_path.name)}">{html.escape(zip_path.name)}</a>'
    display({"text/html": f"{instruction} {link}.", "text/plain": f"{instruction} {zip_path.name}."}, raw=True)
