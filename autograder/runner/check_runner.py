"""Running checks against a session. Every front end gets its verdicts here."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from hypothesis.errors import HypothesisException

from autograder.client.call_log import CallLog
from autograder.client.prefetch import CallRecording, PassCache
from autograder.client.rpc_client import RpcClient
from autograder.client.session import Session
from autograder.client.substitutes import Substitutes
from autograder.rpc.failures import BannedCall
from autograder.runner.case_runner import CaseRunner, RunCase
from autograder.runner.cases import Case, StopExploration
from autograder.runner.model import CasePosition, CheckVariant, Failure, PreparedCheck, Verdicts
from autograder.runner.reference import Reference
from autograder.runner.timeout import CheckTimeout, compute_check_timeout


class CheckRun(NamedTuple):
    failure: Failure | None
    log: CallLog
    interactive_variants: frozenset[CheckVariant] = frozenset()


@dataclass(frozen=True)
class CheckRunner:
    session: Session
    reference: Reference | None = None
    pass_cache: PassCache | None = None
    substitutes: Substitutes | None = None

    def run_checks(self, checks: Iterable[PreparedCheck]) -> Verdicts:
        """Run one question's checks within one time budget."""
        self.session.begin_question()
        verdicts: Verdicts = dict.fromkeys(checks)
        failure = None
        for prepared in (each for each in verdicts if each.check.group is None):
            if not (failure and (self.session.budget.is_spent or failure.error_type is CheckTimeout)):
                failure = self.run_check(prepared).failure
            if failure and failure.error_type is BannedCall:
                return dict.fromkeys(verdicts, failure)
            verdicts[prepared] = failure
        for group in filter(None, dict.fromkeys(prepared.check.group for prepared in verdicts)):
            members = [prepared for prepared in verdicts if prepared.check.group is group]
            verdicts |= group.run_checks(self.session, members, self.substitutes)
        return verdicts

    def run_check(self, prepared: PreparedCheck) -> CheckRun:
        if prepared.check.group:
            return CheckRun(self.run_checks([prepared])[prepared], CallLog())
        case_runner = self.create_case_runner(prepared.check.question, prepared.recording, prepared.solution_seconds)
        client = case_runner.client
        if client.prefetcher and client.prefetcher.is_cached_pass():
            return CheckRun(None, client.log)
        interactive_variants = set()
        for variant in prepared.check.variants:
            variant_run = _VariantRun(variant, is_interactive=variant in prepared.interactive_variants)
            fixture_failure = case_runner.run_with_fixtures(variant, variant_run.run_cases)
            if failure := variant_run.failure or fixture_failure:
                return CheckRun(failure, client.log)
            if variant_run.is_interactive:
                interactive_variants.add(variant)
        verify = partial(client.verify_determinism, forbids_reused_containers=prepared.forbids_reused_containers)
        if failure := case_runner.capture_failure(verify):
            return CheckRun(_keep_last_call(failure), client.log)
        if client.prefetcher:
            client.prefetcher.record_pass()
        return CheckRun(None, client.log, frozenset(interactive_variants))

    def create_case_runner(
        self, question: str, recording: CallRecording | None = None, solution_seconds: float = 0
    ) -> CaseRunner:
        client = RpcClient(self.session, question, self.substitutes, recording, self.pass_cache)
        assignment = self.session.assignment
        timeout_seconds = compute_check_timeout(assignment.settings.limits.question_seconds, solution_seconds)
        return CaseRunner(assignment, question, client, self.reference, timeout_seconds)


class _VariantRun:
    """Runs a variant's cases up to the first failure: replayed if possible, else under Hypothesis."""

    def __init__(self, variant: CheckVariant, *, is_interactive: bool) -> None:
        self._variant, self.is_interactive = variant, is_interactive
        self.failure: Failure | None = None
        self._case_count = 0

    def run_cases(self, run_case: RunCase) -> None:
        cases = self._variant.cases
        if not self.is_interactive:
            try:
                with suppress(StopExploration):
                    for case in cases.all_cases:
                        self._visit_case(run_case, case)
                return
            except HypothesisException:  # `assume`, `st.data()` and the like need Hypothesis itself
                if not cases.is_property:
                    raise
            self.is_interactive, self._case_count = True, 0
        cases.explore(lambda case: self._visit_case(run_case, case))

    def _visit_case(self, run_case: RunCase, case: Case) -> None:
        index = self._case_count
        self._case_count += 1
        if failure := run_case(case):
            self.failure = replace(failure, position=CasePosition(self._variant, index, not self.is_interactive))
            raise StopExploration


def _keep_last_call(failure: Failure) -> Failure:
    transcript = failure.transcript
    return replace(failure, transcript=transcript and replace(transcript, records=transcript.records[-1:]))
