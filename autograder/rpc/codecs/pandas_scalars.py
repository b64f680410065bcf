"""pandas timestamps, periods, intervals and missing values."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from autograder.rpc.codecs.base import EncodedObject, EncodedValue
from autograder.rpc.codecs.pandas_tables import TimeZoneName, import_pandas

if TYPE_CHECKING:
    from autograder.rpc.formatting import Formatter
    from autograder.rpc.value_codec import ValueCodec

SCALAR_COST = 10  # decoding time, in plain values


class EncodedPandasScalar(EncodedObject):
    """The base of scalars whose `repr` is a constructor call."""

    @classmethod
    def format(cls, value: Any, formatter: Formatter) -> str:
        return f"pd.{value!r}"


class EncodedMissingValue(EncodedObject):
    library_types = ("pandas.api.typing:NAType", "pandas.api.typing:NaTType")
    name: Literal["NA", "NaT"]

    @classmethod
    def encode(cls, value: Any, codec: ValueCodec) -> EncodedValue:
        return cls("NA" if type(value).__name__ == "NAType" else "NaT")

    def decode(self, codec: ValueCodec) -> Any:
        return getattr(import_pandas(codec, SCALAR_COST), self.name)

    @classmethod
    def format(cls, value: Any, formatter: Formatter) -> str:
        return f"pd.{type(value).__name__.removesuffix('Type')}"


class EncodedTimestamp(EncodedPandasScalar):
    library_types = ("pandas:Timestamp",)
    utc_time: EncodedValue
    zone: TimeZoneName | None

    @classmethod
    def encode(cls, value: Any, codec: ValueCodec) -> EncodedValue:
        return cls(codec.encode_value(value.to_datetime64()), value.tz and str(value.tz))

    def decode(self, codec: ValueCodec) -> Any:
        timestamp = import_pandas(codec, SCALAR_COST).Timestamp(codec.decode_as(self.utc_time, np.datetime64))
        return timestamp.tz_localize("UTC").tz_convert(self.zone)


class EncodedPandasTimedelta(EncodedPandasScalar):
    library_types = ("pandas:Timedelta",)
    duration: EncodedValue

    @classmethod
    def encode(cls, value: Any, codec: ValueCodec) -> EncodedValue:
        return cls(codec.encode_value(value.to_timedelta64()))

    def decode(self, codec: ValueCodec) -> Any:
        return import_pandas(codec, SCALAR_COST).Timedelta(codec.decode_as(self.duration, np.timedelta64))


class EncodedPeriod(EncodedPandasScalar):
    library_types = ("pandas:Period",)
    ordinal: int
    frequency: str

    @classmethod
    def encode(cls, value: Any, codec: ValueCodec) -> EncodedValue:
        return cls(value.ordinal, value.freqstr)

    def decode(self, codec: ValueCodec) -> Any:
        return import_pandas(codec, SCALAR_COST).Period(ordinal=self.ordinal, freq=self.frequency)


class EncodedInterval(EncodedPandasScalar):
    library_types = ("pandas:Interval",)
    left: EncodedValue
    right: EncodedValue
    closed: str

    @classmethod
    def encode(cls, value: Any, codec: ValueCodec) -> EncodedValue:
        return cls(codec.encode_value(value.left), codec.encode_value(value.right), value.closed)

    def decode(self, codec: ValueCodec) -> Any:
        return import_pandas(codec, SCALAR_COST).Interval(*codec.decode_values([self.left, self.right]), self.closed)
