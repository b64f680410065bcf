"""What an answer did on one case, without what it is free to choose: containers, wording, rounding and draws."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.client.call_log import CallRecord
from autograder.client.contract import takes_generator
from autograder.rpc.codecs.mappings import DICT_TYPES
from autograder.rpc.codecs.numpy_types import EncodedRandomGenerator
from autograder.rpc.codecs.references import EncodedIterator, Reference
from autograder.rpc.formatting import literal
from autograder.rpc.messages import Call, Operation, Raised
from autograder.rpc.value_codec import ValueCodec
from autograder.runner.model import Failure

MAX_COMPARED_CALLS, MAX_COMPARED_OBJECT_CALLS = 3, 40
MAX_COMPARED_PARTS = 16
# A statistic that varies by less than the first over a mistake's runs must match within the second.
STABLE_STATISTIC_TOLERANCE, MATCHING_STATISTIC_TOLERANCE = 0.08, 0.15

type Feature = NDArray[Any] | str  # a number, a flat row of numbers, or any other value as text


@dataclass(frozen=True)
class Behavior:
    site: tuple[object, ...] | None  # where the check failed, or None if it passed
    is_random: bool
    features: list[Feature]
    statistics: tuple[float, ...]
    assertion_message: str  # the author's own, if the failed assertion compared no values and no statistics

    @classmethod
    def from_records(cls, records: Sequence[CallRecord], failure: Failure | None = None) -> Behavior:
        has_objects = any(not isinstance(r, Call) or isinstance(r.target, Operation) for r, *_ in records[:5])
        records = records[: MAX_COMPARED_OBJECT_CALLS if has_objects else MAX_COMPARED_CALLS]
        return cls(
            site=failure.site if failure else None,
            is_random=any(isinstance(request, Call) and takes_generator(request) for request, *_ in records),
            features=[feature for record in records for feature in _extract_features(record)],
            statistics=failure.statistics if failure else (),
            assertion_message=failure.message if failure and _is_structural(failure) else "",
        )

    def matches(self, other: Behavior) -> bool:
        is_same_length = len(self.features) == len(other.features)
        return (
            self.site == other.site
            and is_same_length
            and all(map(_are_similar, self.features, other.features, strict=True))
        )

    def matches_invariants(self, runs: Sequence[Behavior], *, is_statistical: bool) -> bool:
        """Return whether this has everything that `runs`, one answer's runs with different draws, have in common."""
        shapes = runs[0]._list_shapes()
        if all(run._list_shapes() == shapes for run in runs) and self._list_shapes() != shapes:
            return False
        for actual, first, *others in zip(self.features, *(run.features for run in runs), strict=False):
            is_float = isinstance(first, np.ndarray) and first.dtype.kind == "f"  # integers may agree by chance
            if is_float and all(_are_similar(other, first) for other in others) and not _are_similar(actual, first):
                return False
        columns = zip(self.statistics, *(run.statistics for run in runs), strict=False) if is_statistical else ()
        return all(
            math.isclose(actual, observed[0], rel_tol=MATCHING_STATISTIC_TOLERANCE)
            for actual, *observed in columns
            if math.isclose(min(observed), max(observed), rel_tol=STABLE_STATISTIC_TOLERANCE)
        )

    def _list_shapes(self) -> list[str]:
        """Sort the shapes, because the order of a split's parts may be free."""
        return sorted(feature if isinstance(feature, str) else str(feature.shape) for feature in self.features)


class _ReferenceErasingCodec(ValueCodec):
    def decode_reference(self, reference: Reference) -> Any:
        return (
            self.decode_values(reference.items) if isinstance(reference, EncodedIterator) else type(reference).__name__
        )


def _is_structural(failure: Failure) -> bool:
    return failure.error_type is AssertionError and not (failure.actual or failure.exception or failure.statistics)


def _extract_features(record: CallRecord) -> list[Feature]:
    if isinstance(record.response, Raised):
        return [record.response.exception.hierarchy.name]
    if record.returned is None:
        return ["unreadable"]
    codec, changes = _ReferenceErasingCodec(), record.returned.changed_arguments
    try:
        result = codec.decode_value(record.returned.value)
        if isinstance(record.request, Call) and record.request.repeat_count:
            result = result[0]
        changed = [codec.decode_value(c.value) for c in changes if not isinstance(c.value, EncodedRandomGenerator)]
        return [feature for value in (result, *changed) for feature in _flatten_value(value)]
    except Exception:  # the response is the student's, and may hold anything
        return ["unreadable"]


def _flatten_value(value: Any, *, is_part: bool = False) -> Iterator[Feature]:
    if isinstance(value, DICT_TYPES):
        value = [[literal(key), value[key]] for key in sorted(value, key=literal)]
    if isinstance(value, list | tuple | range) and all(isinstance(item, int | float | np.number) for item in value):
        value = np.asarray(value)
    if isinstance(value, int | float | np.number | np.ndarray) and np.ndim(value) < 2:
        row = np.asarray(value)
        is_index_set = is_part and row.ndim and row.dtype.kind in "iu" and len(set(row.tolist())) == len(row)
        if row.dtype.kind in "biuf":
            yield np.sort(row) if is_index_set else row
        else:
            yield literal(value)
    elif isinstance(value, list | tuple | np.ndarray):
        yield f"{len(value)} parts"
        for part in value[:MAX_COMPARED_PARTS]:
            yield from _flatten_value(part, is_part=True)
    else:
        yield literal(value)


def _are_similar(first: Feature, second: Feature) -> bool:
    if isinstance(first, str) or isinstance(second, str):
        return isinstance(first, str) and isinstance(second, str) and first == second
    if first.shape != second.shape:
        return False
    if first.tobytes() == second.tobytes():
        return True
    a, b = first.astype(np.float64), second.astype(np.float64)
    with np.errstate(all="ignore"):
        tolerance = 1e-5 * np.abs(b[np.isfinite(b)]).max(initial=0) + 1e-9
        return bool(((np.abs(a - b) <= tolerance) | (a == b) | (np.isnan(a) & np.isnan(b))).all())
