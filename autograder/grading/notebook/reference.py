"""The solution in the grader process, for `reference` in a test and for nbgrader's autotests."""

import copy
import io
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import Any

from autograder.grading.notebook.schedule import list_test_steps, remove_demonstrations
from autograder.submission.timeline import Timeline


class NotebookReference:
    """The solution's names as attributes, with the values that they have at one question."""

    def __init__(self, solution: Timeline, question_id: str) -> None:
        self._solution, self._question_id = solution, question_id
        self._values: dict[str, Any] = {}

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if name not in self._values:
            with run_solution(self._solution, self._question_id, frozenset({name})) as namespace:
                if name not in namespace:
                    raise AttributeError(f"the solution does not define `{name}` before this test", name=name)
                self._values[name] = namespace[name]
        return copy.deepcopy(self._values[name])  # so that no test can change it for the next student


@contextmanager
def run_solution(solution: Timeline, question_id: str, names: frozenset[str]) -> Iterator[dict[str, Any]]:
    """Yield the globals after the statements that `names` need, in a temporary directory with the data files."""
    steps = sorted(
        [*solution.steps, *list_test_steps(solution, hidden=False, is_in_worker=False)], key=lambda t: t.point
    )
    steps = [timed._replace(is_own=False) for timed in steps if timed.point < solution.points[question_id]]
    namespace: dict[str, Any] = {"__name__": "solution"}
    with (
        tempfile.TemporaryDirectory() as directory,
        chdir(directory),
        redirect_stdout(io.StringIO()),
        redirect_stderr(io.StringIO()),
        warnings.catch_warnings(action="ignore"),
    ):
        for path, content in solution.program.files.items():
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            Path(path).write_bytes(content)
        for timed in remove_demonstrations(solution, steps, names, keeps_displays=False):
            statement = timed.step.statement
            if statement.code and "input" not in statement.touches:
                with suppress(Exception):  # a demonstration may raise, and a magic needs IPython
                    eval(statement.code, namespace)
        yield namespace
