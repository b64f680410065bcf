"""Every use of Hypothesis's private names. The package pins one Hypothesis release, and tests cover each use."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from random import Random
from typing import Any

import hypothesis
from hypothesis.control import BuildContext
from hypothesis.errors import UnsatisfiedAssumption
from hypothesis.internal.conjecture import providers
from hypothesis.internal.conjecture.data import ConjectureData
from hypothesis.internal.conjecture.engine import ConjectureRunner
from hypothesis.internal.constants_ast import Constants
from hypothesis.internal.entropy import deterministic_PRNG
from hypothesis.internal.reflection import get_pretty_function_description


def get_test_settings(test: Any) -> hypothesis.settings:
    settings: hypothesis.settings = test._hypothesis_internal_use_settings
    return settings


@contextmanager
def override_test(test: Any, body: Callable[..., None], settings: hypothesis.settings) -> Iterator[None]:
    """Temporarily replace the body and the settings of a `@given` test."""
    original = test.hypothesis.inner_test, test._hypothesis_internal_use_settings
    test.hypothesis.inner_test, test._hypothesis_internal_use_settings = body, settings
    try:
        yield
    finally:
        test.hypothesis.inner_test, test._hypothesis_internal_use_settings = original


def generate_cases(test: Any, settings: hypothesis.settings, seed: int) -> list[dict[str, Any]]:
    """Return the cases that `@given` would generate, without its per-case overhead, which equals the drawing time."""
    cases: list[dict[str, Any]] = []

    def draw_case(data: ConjectureData) -> None:
        try:
            with BuildContext(data, wrapped_test=test):
                cases.append({name: data.draw(strategy) for name, strategy in test.hypothesis._given_kwargs.items()})
        except UnsatisfiedAssumption:
            data.mark_invalid()

    with ignore_local_constants(), deterministic_PRNG():
        ConjectureRunner(draw_case, settings=settings, random=Random(seed)).run()
    return cases


@contextmanager
def ignore_local_constants() -> Iterator[None]:
    """Hypothesis mixes in literals from whichever local modules are loaded, and those differ between machines."""
    original, providers._get_local_constants = providers._get_local_constants, Constants
    providers.CONSTANTS_CACHE.cache.clear()
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        providers._get_local_constants = original


def get_lambda_source(function: object) -> str:
    return get_pretty_function_description(function)
