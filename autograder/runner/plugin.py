"""The pytest plugin that provides the `question` mark and the grader's fixtures."""

import tempfile
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

from autograder.runner.pytest_compat import record_fixture_error

GRADER_FIXTURES = ("student", "reference", "seed")
FIXTURE_VALUES = pytest.StashKey[dict[str, Any]]()


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "question(name, points): this test is a check of that question")


@pytest.hookimpl(wrapper=True)
def pytest_fixture_setup(fixturedef: Any, request: pytest.FixtureRequest) -> Generator[None, object, object]:
    """pytest cleans up only after an Exception. A SubmissionFailure would break the fixture for the next student."""
    try:
        return (yield)
    except BaseException as error:
        record_fixture_error(fixturedef, request, error)
        raise


# These two have session scope so that fixtures of any scope may use them. All are torn down after each check.
@pytest.fixture(scope="session")
def student(request: pytest.FixtureRequest) -> Any:
    """The student's functions, classes and variables, as attributes."""
    return request.config.stash[FIXTURE_VALUES]["student"]


@pytest.fixture(scope="session")
def reference(request: pytest.FixtureRequest) -> Any:
    """The solution's functions, classes and variables. For hidden checks only."""
    return request.config.stash[FIXTURE_VALUES]["reference"]


@pytest.fixture
def seed(request: pytest.FixtureRequest) -> Any:
    """A seed for `default_rng`, derived from the assignment's seed and the check's name."""
    return request.config.stash[FIXTURE_VALUES]["seed"]


@pytest.fixture
def tmp_path() -> Iterator[Path]:
    """Like pytest's, but removed at once, because pytest's would keep a directory for each student."""
    with tempfile.TemporaryDirectory(prefix="check-") as directory:
        yield Path(directory).resolve()
