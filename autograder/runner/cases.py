"""A test's cases: drawn once by Hypothesis, replayed for every student, and shrunk only after a failure."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any
from unittest import SkipTest

import hypothesis
from hypothesis import Phase

from autograder.rpc.formatting import Formatter
from autograder.runner import hypothesis_compat

type Case = dict[str, Any]

GENERATION_PHASES, EXAMPLE_PHASES = (Phase.generate, Phase.shrink), (Phase.explicit,)
MAX_MEASURED_CHARACTERS = 200
# No verdict may depend on a machine's speed or history, whatever a check's own `@settings` say.
FORCED_SETTINGS: dict[str, Any] = {
    "deadline": None,
    "database": None,
    "suppress_health_check": [*hypothesis.HealthCheck],
}


class StopExploration(BaseException):
    """Ends `CaseSet.explore` early. Hypothesis does not catch it."""


@contextmanager
def use_hypothesis_defaults(case_count: int) -> Iterator[None]:
    """Set the default settings that tests capture when they are imported."""
    previous_profile = hypothesis.settings.get_current_profile_name()
    hypothesis.settings.register_profile(
        "autograder",
        hypothesis.settings.get_profile("default"),
        max_examples=case_count,
        phases=[*EXAMPLE_PHASES, *GENERATION_PHASES],
        report_multiple_bugs=False,
        verbosity=hypothesis.Verbosity.quiet,
        **FORCED_SETTINGS,
    )
    hypothesis.settings.load_profile("autograder")
    try:
        yield
    finally:
        hypothesis.settings.load_profile(previous_profile)


def measure_case(case: Case) -> int:
    """Return the length of the case's values as source code, up to `MAX_MEASURED_CHARACTERS`."""
    return min(len(Formatter(MAX_MEASURED_CHARACTERS).join(case.values())), MAX_MEASURED_CHARACTERS)


class CaseSet:
    """The cases of one test function. Without `@given` it has one empty case."""

    def __init__(self, test: Any, fixture_names: list[str], seed: int) -> None:
        self._test, self.fixture_names, self.seed = test, fixture_names, seed
        self.is_property = hasattr(test, "hypothesis")
        self.body: Callable[..., object] = test.hypothesis.inner_test if self.is_property else test

    @cached_property
    def generated_cases(self) -> list[Case]:
        cases = hypothesis_compat.generate_cases(self._test, self._get_settings(GENERATION_PHASES), self.seed)
        if not cases:
            self._run_phases(cases.append, GENERATION_PHASES)  # `@given` raises an error that explains why
        return cases

    @cached_property
    def generated_case_lengths(self) -> list[int]:
        return [measure_case(case) for case in self.generated_cases]

    @cached_property
    def all_cases(self) -> list[Case]:
        """Each `@example` comes last: it may be large, and unlike a generated case it cannot be shrunk."""
        if not self.is_property:
            return [{}]
        examples: list[Case] = []
        self._run_phases(examples.append, EXAMPLE_PHASES)  # this also reports a misused `@given`
        return self.generated_cases + examples

    def explore(self, visit: Callable[[Case], object]) -> None:
        """Let Hypothesis call `visit` in place of the body, on `all_cases` in order. It shrinks if `visit` raises."""
        with suppress(StopExploration):
            self._run_phases(visit, GENERATION_PHASES)
            self._run_phases(visit, EXAMPLE_PHASES)

    def _get_settings(self, phases: Collection[Phase]) -> hypothesis.settings:
        declared = hypothesis_compat.get_test_settings(self._test)
        return hypothesis.settings(declared, phases=[p for p in declared.phases if p in phases], **FORCED_SETTINGS)

    def _run_phases(self, visit: Callable[[Case], object], phases: Collection[Phase]) -> None:
        def body(**arguments: Any) -> None:
            visit({name: value for name, value in arguments.items() if name not in self.fixture_names})

        with (
            hypothesis_compat.override_test(self._test, body, self._get_settings(phases)),
            hypothesis_compat.ignore_local_constants(),
            suppress(SkipTest),  # how Hypothesis reports that `phases` hold no case
        ):
            hypothesis.seed(self.seed)(self._test)(**dict.fromkeys(self.fixture_names))
