"""Searching for a smaller case on which a check fails in the same way."""

import itertools
from contextlib import suppress
from dataclasses import replace

from autograder.rpc.failures import WorkerTerminated
from autograder.runner.case_runner import RunCase
from autograder.runner.cases import Case, StopExploration, measure_case
from autograder.runner.check_runner import CheckRunner
from autograder.runner.model import CasePosition, Failure, Verdicts

MAX_SHRINK_STEPS = 1000  # Hypothesis usually finishes long before, and the question's time limit applies too
MAX_RESTART_CANDIDATES = 20


def shrink_first_failure(runner: CheckRunner, verdicts: Verdicts) -> Verdicts:
    """Feedback shows only the first failure in full, so only that one is shrunk. No score changes."""
    for prepared, failure in verdicts.items():
        if failure:
            return verdicts | {prepared: _shrink_failure(runner, prepared.check.question, failure)}
    return verdicts


def _shrink_failure(runner: CheckRunner, question: str, failure: Failure) -> Failure:
    position = failure.position
    if position is None or not position.variant.cases.is_property or not failure.is_wrong_result:
        return failure
    if position.was_replayed and not 0 < position.index < len(position.variant.cases.generated_cases):
        return failure  # the first case is the simplest one, and an `@example` cannot be shrunk
    search = _ShrinkSearch(failure, position)
    runner.session.begin_question()
    runner.create_case_runner(question).run_with_fixtures(position.variant, search.run_cases)
    return replace(search.smallest_failure, position=position)


class _FailureReproduced(Exception):
    """Tells Hypothesis that a case is interesting."""


class _ShrinkSearch:
    def __init__(self, failure: Failure, position: CasePosition) -> None:
        self.smallest_failure, self._position = failure, position
        self._cases = position.variant.cases
        self._smallest_case: Case | None = None
        self._remaining_steps = MAX_SHRINK_STEPS + (0 if position.was_replayed else position.index)

    def run_cases(self, run_case: RunCase) -> None:
        """Hypothesis can stop far from the minimum, as under `flatmap`, so restart from any shorter failing case."""
        self._shrink_from(run_case, self._position.index if self._position.was_replayed else 0)
        if self._position.was_replayed and self._smallest_case is not None:
            with suppress(StopExploration):
                for index in self._list_shorter_cases(self._smallest_case):
                    if self._reproduces_failure(run_case, self._cases.generated_cases[index]):
                        self._shrink_from(run_case, index)
                        break

    def _list_shorter_cases(self, case: Case) -> list[int]:
        """Return the indices of the untried cases that are shorter than `case`, shortest first."""
        limit, lengths = measure_case(case), self._cases.generated_case_lengths
        indices = [index for index in range(self._position.index + 1, len(lengths)) if lengths[index] < limit]
        return sorted(indices, key=lengths.__getitem__)[:MAX_RESTART_CANDIDATES]

    def _shrink_from(self, run_case: RunCase, start_index: int) -> None:
        case_indices = itertools.count()

        def visit_case(case: Case) -> None:
            if next(case_indices) >= start_index and self._reproduces_failure(run_case, case):
                raise _FailureReproduced

        with suppress(_FailureReproduced):  # Hypothesis raises it again when it has finished
            self._cases.explore(visit_case)

    def _reproduces_failure(self, run_case: RunCase, case: Case) -> bool:
        if self._remaining_steps <= 0:
            raise StopExploration
        self._remaining_steps -= 1
        failure = run_case(case)
        if failure and failure.site == self.smallest_failure.site:
            self.smallest_failure, self._smallest_case = failure, case
        elif failure and issubclass(failure.error_type, WorkerTerminated):
            self._remaining_steps = 0
        return failure is self.smallest_failure
