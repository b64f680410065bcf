"""Running a pytest or unittest file with pytest itself, against a given module object.

The grader process runs this over proxies. A student's process runs it in a handout, for the student's own tests, and
for the tests that proxies cannot carry.
"""

import inspect
import io
import os
import re
import sys
from collections import Counter
from collections.abc import Callable, Collection, Generator, Iterator, Mapping, MutableMapping
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from autograder.results import SourceLocation
from autograder.rpc.formatting import brief
from autograder.rpc.suite_outcomes import COLLECTION_ID, SuiteOutcome
from autograder.runtime.suite_failures import describe_failure
from autograder.runtime.temporary_modules import enter_directory

DISABLED_PLUGINS = (
    *("cacheprovider", "doctest", "faulthandler", "junitxml", "pastebin", "stepwise"),
    *("threadexception", "unraisableexception"),
)
OPTIONS = ("--capture=sys", "--tb=no", "-q", "--no-summary", "--disable-plugin-autoload", "--basetemp=.tmp")
CONFIGURATION = ("-c", os.devnull, "--rootdir=.", "--confcutdir=.", "-o", "markers=question")
WORD_BOUNDARY = re.compile(r"_+|(?<=[a-z0-9])(?=[A-Z])")


def create_module_view(name: str, variables: MutableMapping[str, Any], *, has_metadata: bool = False) -> ModuleType:
    """Return a module whose attributes are `variables`. Names like `__file__` are read only with `has_metadata`."""

    class ModuleView(ModuleType):
        @property
        def __dict__(self) -> Any:  # type: ignore[override]  # `mock.patch` and `import *` read this
            return variables

        def __getattr__(self, attribute: str) -> Any:
            try:
                if has_metadata or not attribute.startswith("__"):
                    return variables[attribute]
            except KeyError:
                pass
            raise AttributeError(f"module {name!r} has no attribute {attribute!r}")

        def __setattr__(self, attribute: str, value: object) -> None:
            variables[attribute] = value

        def __delattr__(self, attribute: str) -> None:
            del variables[attribute]

        def __dir__(self) -> list[str]:
            return list(variables)

    return ModuleView(name, variables.get("__doc__") if has_metadata else None)


class SuiteRun:
    """A pytest plugin that runs the selected tests of one file once, and passes each outcome to `report`."""

    def __init__(
        self,
        module: ModuleType,
        selected_ids: Collection[str] | None,
        report: Callable[[SuiteOutcome], object],
        locate_exception: Callable[[BaseException], SourceLocation | None],
    ) -> None:
        """`selected_ids` is None to run every test."""
        self._module, self._selected_ids = module, selected_ids
        self._report, self._locate_exception = report, locate_exception
        self._outcomes: dict[pytest.Item, SuiteOutcome] = {}
        self._test_path = Path()
        self._comparison = "", ""
        self._has_reported = False
        self.outcome = SuiteOutcome(COLLECTION_ID)  # of the running test

    def run(self, files: Mapping[str, bytes], file_name: str, existing_directory: Path | None = None) -> None:
        sources = b"\n".join(content for name, content in files.items() if name.endswith(".py"))
        options = [*OPTIONS, *(f"-pno:{name}" for name in DISABLED_PLUGINS), *CONFIGURATION]
        if b"caplog" not in sources:  # that plugin opens a file for writing, which not every worker may
            options.append("-pno:logging")
        if not re.search(rb"\bassert\b", sources):  # rewriting costs more than running
            options.append("--assert=plain")
        with ExitStack() as stack:
            directory = stack.enter_context(enter_directory(files, existing_directory))
            errors = stack.enter_context(redirect_stderr(io.StringIO()))
            output = stack.enter_context(redirect_stdout(io.StringIO()))
            patch = stack.enter_context(pytest.MonkeyPatch.context())
            patch.setitem(sys.modules, self._module.__name__, self._module)
            for variable in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
                patch.delenv(variable, raising=False)
            if b"hypothesis" in sources:
                stack.enter_context(_derandomize_hypothesis())
            self._test_path = directory / file_name
            exit_code = pytest.main([*options, file_name], [self, _StudentFixture(self._module)])
        # The first is how pytest reports that conftest.py raised.
        if exit_code in (pytest.ExitCode.USAGE_ERROR, pytest.ExitCode.INTERNAL_ERROR) and not self._has_reported:
            text = errors.getvalue() or output.getvalue()
            self._report(SuiteOutcome(COLLECTION_ID, "failed", message="\n".join(text.strip().splitlines()[-4:])))

    def record_failure(self, error: BaseException) -> None:
        if self.outcome.status != "failed":
            self.outcome.actual, self.outcome.expected = self._comparison
            describe_failure(self.outcome, error, self._test_path, self._locate_exception(error))

    def pytest_exception_interact(self, node: pytest.Collector, call: pytest.CallInfo[Any]) -> None:
        if call.excinfo and not isinstance(node, pytest.Item):
            error = call.excinfo.value
            self.record_failure(error.__cause__ or error if isinstance(error, node.CollectError) else error)
            self._has_reported = True
            self._report(self.outcome)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        counts = Counter[str]()
        for item in items:
            # A parameter's own id may depend on a value of the student's, so its index is used.
            name = item.nodeid.partition("::")[2].partition("[")[0]
            suffix = f"[{counts[name]}]" if hasattr(item, "callspec") else ""
            counts[name] += 1
            self._outcomes[item] = _create_outcome(item, name + suffix)
        if self._selected_ids is not None:
            items[:] = [item for item in items if self._outcomes[item].id in self._selected_ids]

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        self.outcome, self._comparison = self._outcomes[item], ("", "")
        result = yield
        self._has_reported = True
        if self._report(self.outcome) is False:
            item.session.shouldstop = "the caller ended the run"
        return result

    def pytest_assertrepr_compare(self, op: str, left: object, right: object) -> None:
        self._comparison = (brief(left), brief(right)) if op == "==" else ("", "")

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[Any]) -> Generator[None, pytest.TestReport, object]:
        """This is called for each phase and for each subtest."""
        report = yield
        if report.failed:
            self.record_failure(call.excinfo.value if call.excinfo else AssertionError(str(report.longrepr)))
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.skipped and not isinstance(report, pytest.SubtestReport) and self.outcome.status == "passed":
            self.outcome.status, self.outcome.message = "skipped", "was skipped, so it earns no points."


class _StudentFixture:
    def __init__(self, module: ModuleType) -> None:
        self._module = module

    @pytest.fixture(scope="session")
    def student(self) -> ModuleType:
        return self._module


def _create_outcome(item: pytest.Item, test_id: str) -> SuiteOutcome:
    name, bracket, parameters = item.name.partition("[")
    words = " ".join(WORD_BOUNDARY.split(name.removeprefix("test"))).strip() or name
    title = words[0].upper() + words[1:]
    mark = item.get_closest_marker("question")
    if mark is None:
        return SuiteOutcome(test_id, title=f"{title} {bracket}{parameters}".strip())
    docstring = inspect.getdoc(getattr(item, "function", None)) or title
    return SuiteOutcome(test_id, "passed", docstring.partition("\n")[0], str(mark.args[0]), mark.kwargs["points"])


@contextmanager
def _derandomize_hypothesis() -> Iterator[None]:
    """Give every student the same cases, whatever the machine's speed."""
    from hypothesis import HealthCheck, settings

    previous_profile = settings.get_current_profile_name()
    options: dict[str, Any] = {"database": None, "deadline": None, "suppress_health_check": list(HealthCheck)}
    settings.register_profile("suite", settings.get_profile("default"), derandomize=True, **options)
    settings.load_profile("suite")
    try:
        yield
    finally:
        settings.load_profile(previous_profile)
