"""Identifying a known mistake by behavior: the answer must do what the mistake does, on case after case."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from autograder.checks.known import KnownAnswer
from autograder.client.call_log import CallRecord
from autograder.client.contract import takes_generator
from autograder.grading.answer_key import AnswerKey
from autograder.grading.behavior import Behavior
from autograder.rpc.failures import SubmissionFailure, WorkerTerminated
from autograder.runner.check_runner import CheckRunner
from autograder.runner.model import CheckVariant, Failure, PreparedCheck, Verdicts

PROBE_COUNT = 16  # the cases on which behavior is compared, shared among the failed checks
RANDOM_RUN_COUNT = 3  # runs of a random mistake, to learn what it does whatever it draws
MIN_PATTERN_FAILURES = 3


@dataclass(frozen=True)
class Probe:
    variant: CheckVariant
    case_index: int


@dataclass
class _Evidence:
    """What the probes so far say about one known mistake."""

    is_contradicted: bool = False
    matching_failure_count: int = 0
    matching_pass_count: int = 0
    shared_assertion_count: int = 0  # both fail one structural assertion, but their results differ
    has_other_message: bool = False  # on one of those probes
    does_message_vary: bool = False  # with the mistake's draws

    def add_comparison(self, actual: Behavior, *, is_match: bool) -> None:
        if not is_match:
            self.is_contradicted = True
        elif actual.site:
            self.matching_failure_count += 1
        else:
            self.matching_pass_count += 1

    def add_shared_assertion(self, actual: Behavior, runs: list[Behavior]) -> None:
        messages = {run.assertion_message for run in runs}
        self.shared_assertion_count += 1
        self.has_other_message |= actual.assertion_message not in messages
        self.does_message_vary |= len(messages) > 1

    @property
    def is_exact_match(self) -> bool:
        return self.matching_failure_count > 0 and not self.shared_assertion_count

    @property
    def is_pattern_match(self) -> bool:
        """The same cases pass, and the others fail the same assertion, so the results differ only as a consequence.

        An assertion that fails on every case shows no pattern: too long and too short would look alike.
        """
        has_pattern = self.matching_pass_count > 0 and self.shared_assertion_count >= MIN_PATTERN_FAILURES
        return has_pattern and (self.does_message_vary or not self.has_other_message)


class HintMatcher:
    def __init__(self, key: AnswerKey) -> None:
        self._key = key
        self._session = key.create_session()  # runs each known mistake in turn
        # A known mistake's behavior is the same for the whole class.
        self._observe_mistake = cache(self._run_mistake_on_case)
        self._mistake_passes = cache(self._run_mistake_on_check)
        self._replay_on_mistake = cache(self._run_mistake_on_recording)

    def find_mistake(self, runner: CheckRunner, verdicts: Verdicts) -> KnownAnswer | None:
        """Return the one known mistake that explains the failures. No hint is better than a wrong one."""
        failures = [failure for failure in verdicts.values() if failure]
        if not failures or not all(failure.is_wrong_result for failure in failures):
            return None
        question = next(iter(verdicts)).check.question
        candidates = [known for known in self._key.known_answers if known.question == question and known.hint]
        if not candidates:
            return None
        runner.session.begin_question()
        with self._session.isolate_student_code():
            evidence = self._gather_evidence(runner, question, candidates, failures)
            exact_matches = [known for known in evidence if evidence[known].is_exact_match]
            candidates = exact_matches or [known for known in evidence if evidence[known].is_pattern_match]
            passed = [prepared for prepared, failure in verdicts.items() if not failure]
            candidates = [known for known in candidates if all(self._mistake_passes(known, each) for each in passed)]
            for prepared, failure in verdicts.items():
                if failure and candidates and not any(v.cases.is_property for v in prepared.check.variants):
                    actual = _replay_recording(runner, prepared)
                    candidates = [k for k in candidates if _all_match(actual, self._replay_on_mistake(k, prepared))]
        return candidates[0] if len({known.hint for known in candidates}) == 1 else None

    def _gather_evidence(
        self, runner: CheckRunner, question: str, candidates: list[KnownAnswer], failures: list[Failure]
    ) -> dict[KnownAnswer, _Evidence]:
        """Return the evidence for each candidate that no probe contradicts."""
        evidence = {known: _Evidence() for known in candidates}
        for probe, failure in _select_probes(failures):
            if failure and failure.transcript:
                actual: Behavior | None = Behavior.from_records(failure.transcript.records, failure)
            else:
                actual = _observe_case(runner, question, probe)
            if actual is None:
                return {}
            for known in evidence:
                self._compare_on_probe(actual, known, probe, evidence[known])
            evidence = {known: each for known, each in evidence.items() if not each.is_contradicted}
            if not evidence:
                break
        return evidence

    def _compare_on_probe(self, actual: Behavior, known: KnownAnswer, probe: Probe, evidence: _Evidence) -> None:
        """Add to `evidence`, unless the probe's verdict depends on the random draws."""
        expected = self._observe_mistake(known, probe, 0)
        if expected is None or not expected.is_random:
            evidence.add_comparison(actual, is_match=expected is not None and actual.matches(expected))
            return
        is_statistical, do_both_fail = not probe.variant.cases.is_property, bool(actual.site and expected.site)
        if is_statistical and actual.site != expected.site and not do_both_fail:
            evidence.add_comparison(actual, is_match=False)
            return
        runs = [run for offset in range(RANDOM_RUN_COUNT) if (run := self._observe_mistake(known, probe, offset))]
        if any(run.site != expected.site for run in runs):
            return
        has_invariants = actual.matches_invariants(runs, is_statistical=is_statistical)
        if not has_invariants and actual.assertion_message and actual.site == expected.site:
            evidence.add_shared_assertion(actual, runs)
        elif not has_invariants or actual.site == expected.site or do_both_fail:  # else one may have passed by chance
            evidence.add_comparison(actual, is_match=has_invariants and actual.site == expected.site)

    def _run_mistake_on_case(self, known: KnownAnswer, probe: Probe, draw_offset: int) -> Behavior | None:
        return _observe_case(self._create_runner(known, draw_offset), known.question, probe)

    def _run_mistake_on_check(self, known: KnownAnswer, prepared: PreparedCheck) -> bool:
        return self._create_runner(known).run_check(prepared).failure is None

    def _run_mistake_on_recording(self, known: KnownAnswer, prepared: PreparedCheck) -> list[Behavior]:
        return _replay_recording(self._create_runner(known), prepared)

    def _create_runner(self, known: KnownAnswer, draw_offset: int = 0) -> CheckRunner:
        answer = _offset_draws(known.answer, draw_offset) if draw_offset else known.answer
        self._session.replace_namespace(self._key.solution | {known.question: answer})
        return CheckRunner(self._session, self._key.reference)


def _select_probes(failures: list[Failure]) -> Iterator[tuple[Probe, Failure | None]]:
    """Yield each failed case with its failure, then a spread of the same checks' other cases."""
    replayed = [(f.position, f) for f in failures if f.position and f.position.was_replayed]
    for position, failure in replayed:
        yield Probe(position.variant, position.index), failure
    for position, _ in replayed:
        case_count = len(position.variant.cases.all_cases)
        for index in range(case_count - 1, -1, -max(case_count * len(replayed) // PROBE_COUNT, 1)):
            if index != position.index:
                yield Probe(position.variant, index), None


def _observe_case(runner: CheckRunner, question: str, probe: Probe) -> Behavior | None:
    """Return None if the case could not be run to its end."""
    case_runner, case = runner.create_case_runner(question), probe.variant.cases.all_cases[probe.case_index]
    outcomes: list[Failure | None] = []
    if case_runner.run_with_fixtures(probe.variant, lambda run_case: outcomes.append(run_case(case))):
        return None
    [failure] = outcomes
    if failure and failure.error_type is WorkerTerminated:
        return None
    return Behavior.from_records(case_runner.client.log.records, failure)


def _replay_recording(runner: CheckRunner, prepared: PreparedCheck) -> list[Behavior]:
    """Make the calls that the check would have made, had it not stopped at its first failure."""
    question, behaviors = prepared.check.question, []
    handle_callback = runner.create_case_runner(question).client.callbacks.handle_callback
    calls = prepared.recording.list_safe_calls(question) if prepared.recording else []
    with suppress(SubmissionFailure):
        for call in calls[:PROBE_COUNT]:
            if not call.repeat_count and not takes_generator(call):
                response = runner.session.send_request(call, handle_callback)
                behaviors.append(Behavior.from_records([CallRecord(call, response)]))
    return behaviors


def _all_match(actual: list[Behavior], expected: list[Behavior]) -> bool:
    return len(actual) == len(expected) and all(map(Behavior.matches, actual, expected, strict=True))


def _offset_draws(answer: Callable[..., Any], offset: int) -> Callable[..., Any]:
    """Return the same answer, making other random draws."""

    def call(*args: Any, **kwargs: Any) -> Any:
        for argument in (*args, *kwargs.values()):
            if isinstance(argument, np.random.Generator):
                argument.random(101 * offset)
        return answer(*args, **kwargs)

    return call
