"""The outcome of one test of a pytest or unittest file, which is the same in whichever process the test ran."""

from typing import Literal

from msgspec import Struct

from autograder.results import SourceLocation

COLLECTION_ID = ""  # the `id` of an outcome that reports that the file could not be imported


class SuiteOutcome(Struct):
    id: str  # "LeapTest::test_century", followed by "[2]" for the third set of parameters
    status: Literal["passed", "failed", "skipped"] = "passed"
    title: str = ""
    question: str = ""  # from `@question`, as are `points`
    points: float = 1
    source: str = ""  # of the test, up to the statement that failed
    message: str = ""
    actual: str = ""
    expected: str = ""
    exception: str = ""  # the type name, unless an assertion failed
    location: SourceLocation | None = None  # in the student's code
