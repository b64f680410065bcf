"""A pytest item as a check variant."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pytest

from autograder.rpc.copying import copy_value
from autograder.rpc.fixtures import SYNCHRONIZED_FIXTURES
from autograder.runner import plugin, pytest_compat
from autograder.runner.cases import CaseSet


class PytestVariant:
    def __init__(self, item: pytest.Function, cases: CaseSet) -> None:
        self.item, self.cases = item, cases
        self._parameters: dict[str, Any] = item.callspec.params.copy() if hasattr(item, "callspec") else {}
        other_marks = {mark.name for mark in item.iter_markers()} - {"question", "parametrize"}
        other_fixtures = set(item.fixturenames) - {*plugin.GRADER_FIXTURES, "request"}
        providers = pytest_compat.get_fixture_functions(item)
        has_only_parameters = all(pytest_compat.is_parameter_provider(providers[name]) for name in other_fixtures)
        self.is_self_contained = has_only_parameters and not other_marks and "request" not in cases.fixture_names
        is_synchronized = not other_fixtures.isdisjoint(SYNCHRONIZED_FIXTURES)
        self.fixture_source = pytest_compat.ItemFixtures(item) if is_synchronized else None

    @contextmanager
    def set_up_fixtures(self, student: object, reference: object) -> Iterator[dict[str, Any]]:
        item, parameters = self.item, copy_value(self._parameters)
        if item.cls:
            pytest_compat.reset_test_instance(item)
        values = {"student": student, "reference": reference, "seed": self.cases.seed, "self": item.instance}
        if self.is_self_contained:  # pytest's set-up would only add time
            yield self._select_arguments(values | parameters)
            return
        item.config.stash[plugin.FIXTURE_VALUES] = values
        if parameters:
            item.callspec.params.update(parameters)
        try:
            pytest_compat.set_up_item(item)
            yield self._select_arguments(values | item.funcargs)
        finally:
            self._tear_down_fixtures()

    def _select_arguments(self, values: dict[str, Any]) -> dict[str, Any]:
        return {name: values[name] for name in self.cases.fixture_names}

    def _tear_down_fixtures(self) -> None:
        try:
            self.item.ihook.pytest_runtest_teardown(item=self.item, nextitem=None)
        except BaseException as error:
            first_error = error
            while isinstance(first_error, BaseExceptionGroup):  # several fixtures failed
                first_error = first_error.exceptions[0]
            raise first_error from first_error.__cause__
