"""The floor: the drawn cases run directly on a student's module, with no RPC, shrinking or hints."""

import io
import warnings
from contextlib import redirect_stdout, suppress
from types import ModuleType

from hypothesis.errors import HypothesisException

from autograder.grading.answer_key import AnswerKey
from autograder.rpc.copying import copy_value
from autograder.runner.case_runner import CAPTURED_ERRORS
from autograder.runner.cases import Case, StopExploration
from autograder.runner.model import CheckVariant, PreparedCheck


def is_right(key: AnswerKey, source: str, *, every_check: bool = True) -> bool:
    """Each check stops at its first failure."""
    student = ModuleType("student")
    with redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        exec(source, vars(student))
        verdicts = (
            all(_run_variant(key, prepared, variant, student) for variant in prepared.check.variants)
            for prepared in key.prepare_all_checks()
        )
        return all(list(verdicts) if every_check else verdicts)


def _run_variant(key: AnswerKey, prepared: PreparedCheck, variant: CheckVariant, student: ModuleType) -> bool:
    cases, has_failed = variant.cases, False
    with variant.set_up_fixtures(student, key.reference.cached) as fixtures:

        def run_case(case: Case) -> None:
            nonlocal has_failed
            try:
                cases.body(**fixtures, **copy_value(case))
            except HypothesisException:
                raise
            except CAPTURED_ERRORS:
                has_failed = True
                raise StopExploration from None

        if variant in prepared.interactive_variants:
            cases.explore(run_case)
        else:
            with suppress(StopExploration):
                for case in cases.all_cases:
                    run_case(case)
    return not has_failed
