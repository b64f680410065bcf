"""Checks and their failures, independent of the format in which a check was written."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, Protocol

from autograder.client.call_log import CallRecord
from autograder.client.callbacks import CallbackHistory
from autograder.client.fixtures import FixtureSource
from autograder.client.prefetch import CallRecording
from autograder.client.session import Session
from autograder.client.substitutes import Substitutes
from autograder.results import Outcome, SourceLocation
from autograder.rpc.failures import BannedCall, UndefinedName, WorkerTerminated
from autograder.runner.cases import CaseSet


class CheckVariant(Protocol):
    """A test function with one set of parameter values."""

    @property
    def cases(self) -> CaseSet: ...

    @property
    def is_self_contained(self) -> bool:
        """Whether its calls and its verdict depend on the responses alone, so that calls can be prefetched."""

    @property
    def fixture_source(self) -> FixtureSource | None:
        """Its `tmp_path`, `monkeypatch` and `capsys`, if it uses any."""

    def set_up_fixtures(self, student: object, reference: object) -> AbstractContextManager[dict[str, Any]]:
        """Yield the body's arguments other than the case's. Nothing in them is left from another student."""


class CheckGroup(Protocol):
    """Runs several checks at once, as a pytest file must be run. Such checks have no variants."""

    def run_checks(
        self, session: Session, checks: Sequence["PreparedCheck"], substitutes: Substitutes | None
    ) -> "Verdicts": ...


@dataclass(frozen=True, eq=False)
class Check:
    """Earns all of its points if every case of every variant passes, and otherwise none."""

    name: str
    title: str
    question: str
    points: float
    hidden: bool
    id: str  # unique in the assignment, for staff: "test_loops.py::test_empty"
    variants: tuple[CheckVariant, ...]
    group: CheckGroup | None = None


@dataclass(frozen=True)
class CasePosition:
    variant: CheckVariant
    index: int
    was_replayed: bool  # if false, Hypothesis drew the case as the check ran, so it is not `all_cases[index]`


@dataclass(frozen=True)
class Transcript:
    """The calls of one case, with what is needed to show them as source code."""

    records: Sequence[CallRecord]
    get_callback_history: Callable[[int], CallbackHistory]
    is_stateful: bool  # earlier calls may matter, even if they passed only plain data


@dataclass(frozen=True)
class Failure:
    outcome: Outcome
    message: str  # continues the calls: "returned 3, but ..."
    error_type: type[BaseException]
    actual: str = ""
    expected: str = ""
    exception: str = ""  # the type name, if the student's code raised one
    location: SourceLocation | None = None
    figure: bytes = b""  # a PNG image of what the student's code drew
    statistics: tuple[float, ...] = ()  # the measurements that a failed assertion compared
    site: tuple[object, ...] = ()  # identifies the assertion that failed
    transcript: Transcript | None = None
    position: CasePosition | None = None
    actual_role: str = ""  # what `actual` is, unless it is the call's whole result
    call: str = ""  # the code to show, if there is no transcript

    @property
    def is_wrong_result(self) -> bool:
        """Whether the code ran to a wrong result or exception, so that a smaller case or a hint could help."""
        is_abnormal = issubclass(self.error_type, WorkerTerminated | BannedCall | UndefinedName)
        return self.outcome == "failed" and not is_abnormal


@dataclass(frozen=True, eq=False)
class PreparedCheck:
    """A check with what was learned by running it on the solution. A handout has no solution, so only `check`."""

    check: Check
    error: Failure | None = None  # set if the solution fails the check, which makes it a grader error
    recording: CallRecording | None = None
    interactive_variants: frozenset[CheckVariant] = frozenset()  # they draw as they run, so cannot be replayed
    false_failure_risk: float = 0
    solution_seconds: float = 0  # CPU time of the run on the solution
    forbids_reused_containers: bool = False  # a function may not return the same list, dict or set twice


type Verdicts = dict[PreparedCheck, Failure | None]


def count_earned_points(verdicts: Verdicts) -> float:
    return sum(prepared.check.points for prepared, failure in verdicts.items() if failure is None)
