"""Objects of other libraries: `datascience` tables, scikit-learn estimators, and whatever a check passes in."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np

from autograder.rpc.codecs.base import EncodedObject, EncodedValue
from autograder.rpc.codecs.references import Reference

if TYPE_CHECKING:
    from autograder.rpc.comparison import Comparator
    from autograder.rpc.connection import ConnectionCodec
    from autograder.rpc.formatting import Formatter
    from autograder.rpc.value_codec import ValueCodec


class EncodedDataScienceTable(EncodedObject):
    library_types = ("datascience:Table",)
    is_mutable = True
    labels: list[EncodedValue]
    columns: list[EncodedValue]

    @classmethod
    def encode(cls, value: Any, codec: ValueCodec) -> EncodedValue:
        columns = [codec.encode_value(np.asarray(column)) for column in value.columns]
        return cls([*map(codec.encode_value, value.labels)], columns)

    def decode(self, codec: ValueCodec) -> Any:
        from datascience import Table

        columns = [codec.decode_as(column, np.ndarray) for column in self.columns]
        if len(set(map(len, columns))) > 1:  # a Table would repeat a single value to any length
            raise ValueError("the columns of a Table must have one length")
        codec.charge_budget(100 * len(columns))
        table = Table()
        for label, column in zip(self.labels, columns, strict=True):
            table.append_column(codec.decode_as(label, str), column)
        return table

    @classmethod
    def format(cls, value: Any, formatter: Formatter) -> str:
        formatter.imports.add("from datascience import Table")
        pairs = zip(value.labels, value.columns, strict=True)
        return f"Table().with_columns({formatter.join(part for pair in pairs for part in pair)})"

    @classmethod
    def compare(cls, actual: Any, expected: Any, comparator: Comparator) -> str | None:
        if actual.labels != expected.labels:
            return "the list of columns differs"
        for label in expected.labels:
            actual_column, expected_column = actual.column(label), expected.column(label)
            if expected_column.dtype.kind in "iu" and actual_column.dtype.kind == "f":
                expected_column = expected_column.astype(float)
            if comparator.find_difference(actual_column, expected_column) is not None:
                return f"column {label!r} differs"
        return None

    @classmethod
    def update_in_place(cls, target: Any, source: Any) -> None:
        vars(target).update(vars(source))


class PickledObject(Reference):
    """A library's object that a check passes to the student's code. Only a worker unpickles one, never the grader."""

    content: bytes
    source: str  # its `repr`, for a failing call
    import_statement: str

    def resolve(self, codec: ConnectionCodec) -> Any:
        return codec.resolve_pickle(self.content)


class EncodedEstimator(Reference):
    """A student's estimator stays in their process: a forged fitted state could corrupt memory in `predict`."""

    library_types = ("sklearn.base:BaseEstimator",)

    @classmethod
    def compare(cls, actual: Any, expected: Any, comparator: Comparator) -> str | None:
        """Compare the parameters, and the fitted attributes that are numbers or arrays."""
        fitted_names = [
            name
            for name, attribute in vars(expected).items()
            if name.endswith("_") and not name.startswith("_") and isinstance(attribute, np.ndarray | np.number | float)
        ]
        with suppress(AttributeError):
            return comparator.compare_attributes(actual, expected, [*expected.get_params(deep=False), *fitted_names])
        return "it is not fitted"
