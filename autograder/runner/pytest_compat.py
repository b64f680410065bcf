"""Every use of pytest's private names. The package caps pytest to the tested releases, and tests cover each use."""

import traceback
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import pytest
from _pytest.assertion import rewrite
from _pytest.config import ConftestImportFailure, _prepareconfig

CONFTEST_IMPORT_ERROR = ConftestImportFailure  # it has the attributes `path` and `cause`


def start_session(arguments: list[str], plugins: list[object]) -> pytest.Session:
    """Start a session that stays open, so that fixtures can be set up again for each student."""
    config = _prepareconfig(arguments, plugins)
    config._do_configure()
    session = pytest.Session.from_config(config)
    config.hook.pytest_sessionstart(session=session)
    return session


def get_fixture_functions(item: pytest.Function) -> dict[str, Any]:
    """Return the function that provides each of the item's fixtures and parameters."""
    return {name: definitions[-1].func for name, definitions in item._fixtureinfo.name2fixturedefs.items()}


def is_parameter_provider(fixture_function: Any) -> bool:
    """Return whether this is the function through which pytest passes a `parametrize` value."""
    return "get_direct_param" in fixture_function.__name__


def reset_test_instance(item: pytest.Function) -> None:
    """Make pytest create a new instance of the item's test class."""
    del item._instance
    item.obj = None


def set_up_item(item: pytest.Function) -> None:
    item._initrequest()
    item.ihook.pytest_runtest_setup(item=item)
    if capture_manager := item.config.pluginmanager.get_plugin("capturemanager"):
        capture_manager.activate_fixture()  # pytest suspends `capsys` between its phases


def record_fixture_error(definition: Any, request: pytest.FixtureRequest, error: BaseException) -> None:
    """Cache `error` as the fixture's result, without which pytest would not tear the fixture down."""
    definition.cached_result = None, definition.cache_key(request), (error, error.__traceback__)


class ItemFixtures:
    """The `FixtureSource` of a pytest item."""

    def __init__(self, item: pytest.Function) -> None:
        self._item = item

    def get_temp_directory(self) -> Path | None:
        directory: Path | None = self._get_value("tmp_path")
        return directory

    def is_capturing_output(self) -> bool:
        return self._get_value("capsys") is not None

    def list_attribute_patches(self) -> Iterable[tuple[object, str]]:
        monkeypatch = self._get_value("monkeypatch")
        return [(target, name) for target, name, _ in monkeypatch._setattr] if monkeypatch else []

    def list_item_patches(self) -> Iterable[tuple[object, Any]]:
        monkeypatch = self._get_value("monkeypatch")
        return [(target, key) for target, key, _ in monkeypatch._setitem] if monkeypatch else []

    def _get_value(self, name: str) -> Any:
        definition = self._item._request._fixture_defs.get(name)
        return definition.cached_result[0] if definition and definition.cached_result else None


def find_raises_context(error: BaseException) -> pytest.RaisesExc[BaseException] | None:
    """Return the `pytest.raises` block whose expectation `error` reports as unmet, if any."""
    owners = (frame.f_locals.get("self") for frame, _ in traceback.walk_tb(error.__traceback__))
    return next((owner for owner in owners if type(owner) is pytest.RaisesExc), None)


class Comparison(NamedTuple):
    left: Any
    operator: str
    right: Any


class AssertionReport(str):
    """The argument of the AssertionError of a rewritten `assert`. Its text is the statement's own message."""

    failed_comparisons: Sequence[Comparison] = ()


@contextmanager
def report_assertions_as_data() -> Iterator[None]:
    """Make each rewritten `assert` that fails raise with an `AssertionReport`, in place of pytest's explanation."""
    comparisons: list[Comparison] = []
    messages: list[str] = []

    def record_comparison(operators: Sequence[str], results: Sequence[Any], _: object, operands: Sequence[Any]) -> str:
        for index, result in enumerate(results):
            if _is_false_or_ambiguous(result):
                comparisons.append(Comparison(operands[index], operators[index], operands[index + 1]))
                break
        return ""

    def record_message(message: object) -> str:
        messages.append(message if isinstance(message, str) else repr(message))
        return ""

    def build_report(_: str) -> AssertionReport:
        report = AssertionReport("".join(messages))
        report.failed_comparisons = comparisons[:]
        del comparisons[:], messages[:]
        return report

    hooks = {
        "_call_reprcompare": record_comparison,
        "_format_assertmsg": record_message,
        "_format_explanation": build_report,
        "_saferepr": lambda _: "",
    }
    originals = {name: getattr(rewrite, name) for name in hooks}
    vars(rewrite).update(hooks)
    try:
        yield
    finally:
        vars(rewrite).update(originals)


def _is_false_or_ambiguous(result: Any) -> bool:
    try:
        return not result
    except Exception:  # an array of several truth values
        return True
