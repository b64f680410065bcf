"""pandas tables, indexes and arrays. pandas is imported only when one of them is decoded."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from msgspec import Meta

from autograder.rpc.codecs.base import EncodedObject, EncodedValue
from autograder.rpc.codecs.numpy_types import EncodedArray
from autograder.rpc.codecs.scalars import EncodedRange
from autograder.rpc.codecs.sequences import EncodedList

if TYPE_CHECKING:
    from collections.abc import Iterator

    from autograder.rpc.comparison import Comparator
    from autograder.rpc.formatting import Formatter
    from autograder.rpc.value_codec import ValueCodec

EXTENSION_DTYPE = r"\A(str|string|boolean|U?Int\d+|Float\d+|object|period\[[\w-]+\]|interval\[(int64|float64), \w+\])\Z"
TimeZoneName = Annotated[str, Meta(pattern=r"\A(?!dateutil)\w[\w/+:-]*\Z")]  # "dateutil/..." may name any file
COLUMN_COST = 300  # decoding time, in plain values


def is_pandas(value: object) -> bool:
    return type(value).__module__.partition(".")[0] == "pandas"


def is_table(value: object) -> bool:
    """Return whether `value` is a DataFrame or a Series."""
    return is_pandas(value) and hasattr(type(value), "iloc")


def import_pandas(codec: ValueCodec, cost: int) -> Any:
    import pandas

    codec.charge_budget(cost)
    return pandas


def _decode_column(encoded: EncodedValue, codec: ValueCodec, length: int | None = None) -> Any:
    """pandas would align, repeat or pad anything but a flat array, to a size that the sender chooses."""
    pd = import_pandas(codec, COLUMN_COST)
    column = codec.decode_as(encoded, np.ndarray | pd.api.extensions.ExtensionArray)
    if column.ndim != 1 or length not in (None, len(column)):
        raise ValueError(f"expected a column of length {length}, but its shape is {column.shape}")
    return column


def _format_column(column: Any, formatter: Formatter) -> str:
    import pandas as pd

    is_dtype_inferred = len(column) and str(column.dtype) in ("int64", "float64", "bool")
    is_text = not is_dtype_inferred and pd.api.types.infer_dtype(column) == "string"
    return formatter.format_value(column.tolist() if is_dtype_inferred or is_text else column.array)


def _format_index_argument(index: Any, formatter: Formatter, *, is_optional: bool = True) -> str:
    import pandas as pd

    is_default = type(index) is pd.RangeIndex and index.name is None and index.equals(pd.RangeIndex(len(index)))
    return "" if is_default and is_optional else f", index={formatter.format_value(index)}"


def _format_name_argument(value: Any, formatter: Formatter) -> str:
    return "" if value.name is None else f", name={formatter.format_value(value.name)}"


class EncodedTable(EncodedObject):
    """The base of DataFrame and Series. Dtypes, and the names of a series or an index, are not compared."""

    is_mutable = True

    @classmethod
    def compare(cls, actual: Any, expected: Any, comparator: Comparator) -> str | None:
        for (label, actual_items), (_, expected_items) in zip(_list_parts(actual), _list_parts(expected), strict=True):
            if comparator.compare_items(actual_items, [*map(_widen_integer, expected_items)]) is not None:
                return f"{label} differs"
        return None

    @classmethod
    def update_in_place(cls, target: Any, source: Any) -> None:
        target._update_inplace(source)


def _list_parts(table: Any) -> Iterator[tuple[str, list[Any]]]:
    if table.ndim == 2:
        yield "the list of columns", _to_list(table.columns)
    yield "the index", _to_list(table.index)
    if table.ndim == 1:
        yield "a value", _to_list(table)
    else:
        yield from ((f"column {name!r}", _to_list(column)) for name, column in table.items())


def _to_list(column: Any) -> list[Any]:
    import pandas as pd

    return [np.nan if item is None or item is pd.NA or item is pd.NaT else item for item in column.tolist()]


def _widen_integer(value: object) -> object:
    """One missing value turns a column of ints into floats. Larger ints stay exact, or the tolerance would apply."""
    return float(value) if type(value) is int and abs(value) < 10**8 else value


class EncodedDataFrame(EncodedTable):
    library_types = ("pandas:DataFrame",)
    index: EncodedValue
    column_labels: EncodedValue
    columns: list[EncodedValue]

    @classmethod
    def encode(cls, value: Any, codec: ValueCodec) -> EncodedValue:
        columns = [codec.encode_value(column.array) for _, column in value.items()]
        return cls(codec.encode_value(value.index), codec.encode_value(value.columns), columns)

    def decode(self, codec: ValueCodec) -> Any:
        pd = import_pandas(codec, COLUMN_COST)
        index, labels = codec.decode_as(self.index, pd.Index), codec.decode_as(self.column_labels, pd.Index)
        rows = pd.RangeIndex(len(index))
        columns = (_decode_column(column, codec, len(rows)) for column in self.columns)
        series = {number: pd.Series(column, rows, column.dtype) for number, column in enumerate(columns)}
        return pd.DataFrame(series, rows).set_axis(index, axis=0).set_axis(labels, axis=1)

    @classmethod
    def format(cls, value: Any, formatter: Formatter) -> str:
        has_simple_labels = value.columns.is_unique and value.columns.names == [None]
        keys = map(formatter.format_value, value.columns if has_simple_labels else range(value.shape[1]))
        pairs = zip(keys, value.items(), strict=True)
        columns = ", ".join(f"{key}: {_format_column(column, formatter)}" for key, (_, column) in pairs)
        text = f"pd.DataFrame({{{columns}}}{_format_index_argument(value.index, formatter, is_optional=bool(columns))})"
        return text if has_simple_labels else f"{text}.set_axis({formatter.format_value(value.columns)}, axis=1)"


class EncodedSeries(EncodedTable):
    library_types = ("pandas:Series",)
    column: EncodedValue
    index: EncodedValue
    name: EncodedValue

    @classmethod
    def encode(cls, value: Any, codec: ValueCodec) -> EncodedValue:
        return cls(*map(codec.encode_value, (value.array, value.index, value.name)))

    def decode(self, codec: ValueCodec) -> Any:
        pd = import_pandas(codec, COLUMN_COST)
        index = codec.decode_as(self.index, pd.Index)
        column = _decode_column(self.column, codec, len(index))
        return pd.Series(column, index, column.dtype, codec.decode_value(self.name))

    @classmethod
    def format(cls, value: Any, formatter: Formatter) -> str:
        column, index = _format_column(value, formatter), _format_index_argument(value.index, formatter)
        return f"pd.Series({column}{index}{_format_name_argument(value, formatter)})"


class EncodedArrayLike(EncodedObject):
    """The base of indexes and extension arrays, which compare as NumPy arrays do."""

    @classmethod
    def compare(cls, actual: Any, expected: Any, comparator: Comparator) -> str | None:
        return EncodedArray.compare(actual, expected, comparator)


class EncodedIndex(EncodedArrayLike):
    library_types = ("pandas:Index",)
    labels: EncodedValue  # a range, a column, or for a MultiIndex a list of indexes
    name: EncodedValue = None
    frequency: str | None = None

    @classmethod
    def encode(cls, value: Any, codec: ValueCodec) -> EncodedValue:
        import pandas as pd

        if isinstance(value, pd.MultiIndex):
            return cls(codec.encode_value(_list_levels(value)))
        labels = range(value.start, value.stop, value.step) if isinstance(value, pd.RangeIndex) else value.array
        frequency = value.freqstr if isinstance(value, pd.DatetimeIndex) else None
        return cls(codec.encode_value(labels), codec.encode_value(value.name), frequency)

    def decode(self, codec: ValueCodec) -> Any:
        pd = import_pandas(codec, COLUMN_COST)
        if isinstance(self.labels, EncodedList):
            return pd.MultiIndex.from_arrays([codec.decode_as(level, pd.Index) for level in self.labels.items])
        if isinstance(self.labels, EncodedRange):
            return pd.RangeIndex.from_range(self.labels.decode(codec), codec.decode_value(self.name))
        labels = _decode_column(self.labels, codec)
        index = pd.Index(labels, dtype=labels.dtype, name=codec.decode_value(self.name), tupleize_cols=False)
        # pandas steps through business hours and the like one by one, so a large multiple would never finish.
        if self.frequency is None or re.search(r"\d{4}", self.frequency):
            return index
        return pd.DatetimeIndex(index, freq=self.frequency)

    @classmethod
    def format(cls, value: Any, formatter: Formatter) -> str:
        import pandas as pd

        if isinstance(value, pd.MultiIndex):
            return f"pd.MultiIndex.from_arrays({formatter.format_value(_list_levels(value))})"
        return f"pd.Index({_format_column(value, formatter)}{_format_name_argument(value, formatter)})"

    @classmethod
    def is_comparable(cls, actual: Any, expected: Any) -> bool:
        return cls.accepts(type(actual))


def _list_levels(multi_index: Any) -> list[Any]:
    return [multi_index.get_level_values(level) for level in range(multi_index.nlevels)]


class EncodedCategorical(EncodedArrayLike):
    library_types = ("pandas:Categorical",)
    codes: EncodedValue
    categories: EncodedValue
    is_ordered: bool

    @classmethod
    def encode(cls, value: Any, codec: ValueCodec) -> EncodedValue:
        return cls(codec.encode_value(value.codes), codec.encode_value(value.categories), bool(value.ordered))

    def decode(self, codec: ValueCodec) -> Any:
        pd = import_pandas(codec, COLUMN_COST)
        categories = codec.decode_as(self.categories, pd.Index)
        return pd.Categorical.from_codes(_decode_column(self.codes, codec), categories, self.is_ordered)

    @classmethod
    def format(cls, value: Any, formatter: Formatter) -> str:
        items, categories = formatter.format_value(value.tolist()), _format_column(value.categories, formatter)
        return f"pd.Categorical({items}, {categories}, ordered={value.ordered})"


class EncodedExtensionArray(EncodedArrayLike):
    library_types = ("pandas.api.extensions:ExtensionArray",)
    items: EncodedValue
    dtype: Annotated[str, Meta(pattern=EXTENSION_DTYPE)]

    @classmethod
    def encode(cls, value: Any, codec: ValueCodec) -> EncodedValue:
        if zone := getattr(value.dtype, "tz", None):
            return EncodedZonedDatetimes(codec.encode_value(np.asarray(value.tz_convert(None))), str(zone))
        if re.match(EXTENSION_DTYPE, str(value.dtype)):
            return cls(codec.encode_value(list(value.astype(object))), str(value.dtype))
        return codec.encode_value(np.asarray(value))

    def decode(self, codec: ValueCodec) -> Any:
        items = codec.decode_as(self.items, list)
        return import_pandas(codec, COLUMN_COST).array(np.fromiter(items, object, len(items)), dtype=self.dtype)

    @classmethod
    def format(cls, value: Any, formatter: Formatter) -> str:
        return f"pd.array({formatter.format_value(value.tolist())}, dtype={str(value.dtype)!r})"


class EncodedZonedDatetimes(EncodedObject):
    """The wire form of an extension array of datetimes with a time zone."""

    utc_times: EncodedValue
    zone: TimeZoneName

    def decode(self, codec: ValueCodec) -> Any:
        pd = import_pandas(codec, COLUMN_COST)
        return pd.DatetimeIndex(_decode_column(self.utc_times, codec), tz="UTC").tz_convert(self.zone).array
