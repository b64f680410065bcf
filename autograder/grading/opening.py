"""The one way to assemble a grader."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, overload

from autograder.assignment.directory import Assignment
from autograder.assignment.notebook import NotebookAssignment
from autograder.gc_control import freeze_gc
from autograder.grading.base import BaseAnswerKey, BaseGrader
from autograder.sandbox.launcher import Launcher, choose_confinement, find_protected_paths, restrict_permissions
lazy from autograder.grading.answer_key import AnswerKey
lazy from autograder.grading.grader import Grader
lazy from autograder.grading.notebook.grader import NotebookGrader
lazy from autograder.grading.notebook.key import NotebookKey


def load_answer_key(assignment: Assignment, *, unconfined: bool = False) -> BaseAnswerKey:
    if isinstance(assignment, NotebookAssignment):
        return NotebookKey(assignment, partial(_open_launcher, unconfined=unconfined, protected_paths=()))
    return AnswerKey(assignment)


@overload
def open_grader(
    assignment: NotebookAssignment, *, unconfined: bool = ..., protected_paths: Iterable[Path] = ...
) -> AbstractContextManager[NotebookGrader]: ...
@overload
def open_grader(
    assignment: Assignment, *, unconfined: bool = ..., protected_paths: Iterable[Path] = ..., key: AnswerKey
) -> AbstractContextManager[Grader]: ...
@overload
def open_grader(
    assignment: Assignment,
    *,
    unconfined: bool = ...,
    protected_paths: Iterable[Path] = ...,
    key: BaseAnswerKey | None = ...,
) -> AbstractContextManager[BaseGrader]: ...
@contextmanager
def open_grader(
    assignment: Assignment,
    *,
    unconfined: bool = False,
    protected_paths: Iterable[Path] = (),
    key: BaseAnswerKey | None = None,
) -> Iterator[Any]:
    """Yield a grader whose workers can read neither the course's solutions nor `protected_paths`.

    Pass `key` if the assignment's answer key is already loaded.
    """
    open_launcher = partial(_open_launcher, unconfined=unconfined, protected_paths=[*protected_paths])
    if isinstance(assignment, NotebookAssignment):
        notebook_key = key if isinstance(key, NotebookKey) else NotebookKey(assignment, open_launcher)
        with open_launcher(notebook_key.preparation.assignment) as launcher:  # whose limits come from the solution
            yield NotebookGrader(notebook_key, launcher)
        return
    with open_launcher(assignment) as launcher:
        with freeze_gc():  # the lazy imports happen here, so that NumPy loads while the fork server starts
            grader = Grader(key if isinstance(key, AnswerKey) else AnswerKey(assignment), launcher)
        yield grader


@contextmanager
def _open_launcher(assignment: Assignment, *, unconfined: bool, protected_paths: Iterable[Path]) -> Iterator[Launcher]:
    confinement = choose_confinement(unconfined)
    all_protected_paths = find_protected_paths(assignment, protected_paths)
    with (
        restrict_permissions(all_protected_paths, confinement),
        closing(Launcher(assignment, confinement, all_protected_paths)) as launcher,
    ):
        yield launcher
