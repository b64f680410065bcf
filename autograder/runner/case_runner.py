"""Running single cases of a check over one connection, and capturing their failures."""

import traceback
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pytest
from hypothesis.errors import HypothesisException

from autograder.assignment.directory import Assignment
from autograder.client.call_log import CallRecord
from autograder.client.rpc_client import RpcClient
from autograder.rpc.copying import copy_value
from autograder.rpc.failures import SubmissionFailure
from autograder.rpc.proxies import StudentModule
from autograder.runner.cases import Case
from autograder.runner.interpretation import explain_result, interpret_exception
from autograder.runner.model import CheckVariant, Failure, Transcript
from autograder.runner.pytest_compat import report_assertions_as_data
from autograder.runner.reference import Reference
from autograder.runner.timeout import limit_check

CAPTURED_ERRORS = (Exception, SubmissionFailure, SystemExit, pytest.fail.Exception, pytest.skip.Exception)

type RunCase = Callable[[Case], Failure | None]


class CaseRunner:
    def __init__(
        self,
        assignment: Assignment,
        question: str,
        client: RpcClient,
        reference: Reference | None,
        timeout_seconds: float,
    ) -> None:
        self.client, self._timeout_seconds = client, timeout_seconds
        self._assignment, self._reference = assignment, reference
        self._is_stateful = question in assignment.settings.impure

    def run_with_fixtures(self, variant: CheckVariant, run_cases: Callable[[RunCase], object]) -> Failure | None:
        """Set up fixtures, and give `run_cases` a function that runs one case. Return a failure outside the cases."""
        log, body = self.client.log, variant.cases.body
        # With files or patches, equal calls may give different results.
        reference = self._reference and (self._reference.uncached if variant.fixture_source else self._reference.cached)

        def set_up_and_run() -> None:
            start = len(log.records)
            if variant.cases.is_property:
                _ = variant.cases.all_cases  # drawn before the timer starts
            with (
                limit_check(self._timeout_seconds),
                self.client.open_fixture_scope(variant.fixture_source),
                variant.set_up_fixtures(StudentModule(self.client), reference) as fixtures,
            ):
                set_up_records = log.records[start:]
                run_cases(lambda case: self._run_case(lambda: body(**fixtures, **copy_value(case)), set_up_records))

        return self.capture_failure(set_up_and_run)

    def capture_failure(self, action: Callable[[], object]) -> Failure | None:
        start = self.client.log.begin_case()
        with (
            warnings.catch_warnings(action="ignore"),
            report_assertions_as_data(),
            self._assignment.use_data_directory(),
        ):
            try:
                action()
                self.client.raise_argument_violation()
            except CAPTURED_ERRORS as error:
                return self._build_failure(error, self.client.log.records[start:])
        return None

    def _run_case(self, run_body: Callable[[], object], set_up_records: list[CallRecord]) -> Failure | None:
        start = self.client.log.begin_case()
        try:
            verdict = run_body()
            if verdict is False or verdict is np.False_:  # `return a == b`, written for `assert a == b`
                raise AssertionError
            self.client.raise_argument_violation()
        except HypothesisException:  # `assume` and `st.data()` signal to Hypothesis this way
            self.client.take_argument_violation()
            raise
        except CAPTURED_ERRORS as error:
            return self._build_failure(error, [*set_up_records, *self.client.log.records[start:]])
        return None

    def _build_failure(self, error: BaseException, records: Sequence[CallRecord]) -> Failure:
        violation, last_result = self.client.take_argument_violation(), self.client.log.last_result
        failure = interpret_exception(error, last_result, has_called=bool(records))
        remarks = [explain_result(failure, last_result, records[-1]) if records else ""]
        if violation:
            remarks.append(f"It also {violation}")
        failure = replace(failure, message="\n".join(filter(None, [failure.message, *remarks])))
        frames = ((frame.f_code.co_name, line_number) for frame, line_number in traceback.walk_tb(error.__traceback__))
        transcript = Transcript(records, self.client.callbacks.get_history, self._is_stateful)
        return replace(failure, site=(type(error).__name__, *frames), transcript=transcript)
