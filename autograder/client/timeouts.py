"""The failure for a call that was stopped, with the student's lines that were running."""

from collections.abc import Sequence

from autograder.results import SourceLocation
from autograder.rpc.exceptions import format_location
from autograder.rpc.failures import WorkerTerminated

MAX_SHOWN_LOCATIONS = 3


def build_termination(reason: str, locations: Sequence[SourceLocation]) -> WorkerTerminated:
    """`locations` run from innermost to outermost. Callers are shown too, because the loop may be in one of them."""
    if not locations:
        return WorkerTerminated(reason)
    innermost, *callers = list(dict.fromkeys(locations))[:MAX_SHOWN_LOCATIONS]
    lines = [reason, f"It was {format_location(innermost)}", *(f"called {format_location(each)}" for each in callers)]
    return WorkerTerminated("\n".join(lines), innermost)
