"""The record of a check's calls, from which failures are reproduced and later runs are prefetched."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from autograder.rpc.messages import Call, GetVariable, Response, Returned


class CallRecord(NamedTuple):
    request: Call | GetVariable
    response: Response | None = None  # None if there was none, or it could not be read
    is_repeatable: bool = False  # it called a named function, and only plain data crossed
    arguments: Sequence[object] = ()  # the check's own objects, which show when calls share a generator

    @property
    def returned(self) -> Returned | None:
        return self.response if isinstance(self.response, Returned) else None


class CallLog:
    def __init__(self) -> None:
        self.records: list[CallRecord] = []
        self.independent_indices: set[int] = set()  # of the calls that no earlier result can have shaped
        self.has_read_source = False  # if so, equal responses do not imply an equal verdict
        self.last_result: object = None  # the latest value or exception that the check received

    def begin_case(self) -> int:
        """Note that the next call starts a case, and return its index."""
        self.independent_indices.add(len(self.records))
        return len(self.records)

    @contextmanager
    def discard_new_records(self) -> Iterator[None]:
        record_count, last_result = len(self.records), self.last_result
        try:
            yield
        finally:
            self.last_result = last_result
            del self.records[record_count:]
