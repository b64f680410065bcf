"""Names the operations that confinement refused as the cause of a failed question."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from autograder.results import QuestionResult
from autograder.runtime.refusals import Refusal, RefusalCategory

type Refusals = dict[RefusalCategory, Refusal]  # one for each category, which bounds the length of feedback


class RefusalLog:
    def __init__(self, pop_refusals: Callable[[], Iterable[Refusal]]) -> None:
        """`pop_refusals` returns the refusals since its previous call."""
        self._pop_refusals = pop_refusals
        self._during_load: Refusals = {}
        self._during_failures: Refusals = {}
        self._has_failure = False

    def end_statement(self) -> None:
        _merge_refusals(self._during_load, self._pop_refusals())

    def end_question(self, result: QuestionResult) -> QuestionResult:
        """Return `result`, with the question's refusals added to the message of its first failure."""
        refusals = _merge_refusals({}, self._pop_refusals())
        failure = result.first_failure
        if failure is None or failure.outcome != "failed":
            return result
        self._has_failure = True
        # A note is shown to the student, and the target of a refusal may quote a hidden check's arguments.
        _merge_refusals(self._during_failures, map(Refusal, refusals))
        if not (refusals or failure.actual or failure.location):  # such as a name that a statement failed to define
            refusals = self._during_load
        message = "\n".join([failure.message, *(refusal.describe() for refusal in refusals.values())])
        checks = tuple(replace(check, message=message) if check is failure else check for check in result.checks)
        return replace(result, checks=checks)

    def build_notes(self) -> tuple[str, ...]:
        """Return a note for each refusal that may have cost marks."""
        refusals = self._during_failures | self._during_load if self._has_failure else {}
        return tuple(refusal.describe() for refusal in refusals.values())


def _merge_refusals(merged: Refusals, refusals: Iterable[Refusal]) -> Refusals:
    """Keep the first refusal of each category that has a target."""
    for refusal in refusals:
        if refusal.category not in merged or not merged[refusal.category].target:
            merged[refusal.category] = refusal
    return merged
