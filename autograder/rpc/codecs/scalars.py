"""Numbers, text, bytes, dates and other standard values that hold no other value."""

from __future__ import annotations

import cmath
import datetime
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Annotated, Any, Literal
from zoneinfo import ZoneInfo

from msgspec import Meta

from autograder.rpc.codecs.base import EncodedObject, EncodedValue

if TYPE_CHECKING:
    from autograder.rpc.comparison import Comparator
    from autograder.rpc.formatting import Formatter
    from autograder.rpc.value_codec import ValueCodec

MAX_INTEGER_BYTES = 100_000
INT64_MIN, INT64_MAX = -(2**63), 2**63 - 1
DATETIME_TYPES: dict[str, Any] = {"datetime": datetime.datetime, "date": datetime.date, "time": datetime.time}


class EncodedEllipsis(EncodedObject):
    """The value of an unanswered variable in a notebook."""

    python_types = (type(...),)

    @classmethod
    def encode(cls, value: object, codec: ValueCodec) -> EncodedValue:
        return cls()

    def decode(self, codec: ValueCodec) -> object:
        return ...


class EncodedInt(EncodedObject):
    python_types = (int,)
    digits: Annotated[bytes, Meta(max_length=MAX_INTEGER_BYTES)]

    @classmethod
    def encode(cls, value: int, codec: ValueCodec) -> EncodedValue:
        if type(value) is int and INT64_MIN <= value <= INT64_MAX:
            return value
        return cls(int.to_bytes(value, value.bit_length() // 8 + 1, "big", signed=True))

    def decode(self, codec: ValueCodec) -> int:
        return int.from_bytes(self.digits, "big", signed=True)

    @classmethod
    def format(cls, value: int, formatter: Formatter) -> str:
        return hex(value) if value.bit_length() > 10_000 else repr(value)  # Python limits decimal conversion

    @classmethod
    def is_comparable(cls, actual: Any, expected: int) -> bool:
        return isinstance(actual, type(expected)) and isinstance(actual, bool) == isinstance(expected, bool)


class EncodedFloat(EncodedObject):
    python_types = (float,)

    @classmethod
    def encode(cls, value: float, codec: ValueCodec) -> EncodedValue:
        return float.__float__(value)

    @classmethod
    def format(cls, value: float, formatter: Formatter) -> str:
        return repr(value) if cmath.isfinite(value) else f"float('{value}')"

    @classmethod
    def is_comparable(cls, actual: Any, expected: complex) -> bool:
        return type(actual) in (int, float) or isinstance(actual, type(expected))

    @classmethod
    def compare(cls, actual: complex, expected: complex, comparator: Comparator) -> str | None:
        with suppress(OverflowError):
            if cmath.isnan(actual) and cmath.isnan(expected):
                return None
            if cmath.isclose(actual, expected, rel_tol=comparator.rtol, abs_tol=comparator.atol):
                return None
        return ""


class EncodedComplex(EncodedFloat):
    python_types = (complex,)  # type: ignore[assignment]
    real: float
    imaginary: float

    @classmethod
    def encode(cls, value: complex, codec: ValueCodec) -> EncodedValue:
        return cls(value.real, value.imag)

    def decode(self, codec: ValueCodec) -> complex:
        return complex(self.real, self.imaginary)

    @classmethod
    def format(cls, value: complex, formatter: Formatter) -> str:
        return repr(value) if cmath.isfinite(value) else f"complex({formatter.join([value.real, value.imag])})"


class EncodedFraction(EncodedObject):
    python_types = (Fraction,)
    numerator: EncodedValue
    denominator: EncodedValue

    @classmethod
    def encode(cls, value: Fraction, codec: ValueCodec) -> EncodedValue:
        return cls(codec.encode_value(value.numerator), codec.encode_value(value.denominator))

    def decode(self, codec: ValueCodec) -> Fraction:
        numerator, denominator = codec.decode_as(self.numerator, int), codec.decode_as(self.denominator, int)
        # Reduction takes quadratic time.
        codec.charge_budget(numerator.bit_length() * denominator.bit_length() // 10**6)
        return Fraction(numerator, denominator)

    @classmethod
    def format(cls, value: Fraction, formatter: Formatter) -> str:
        return formatter.format_constructor(Fraction, value.numerator, value.denominator)


class EncodedDecimal(EncodedObject):
    python_types = (Decimal,)
    text: str

    @classmethod
    def encode(cls, value: Decimal, codec: ValueCodec) -> EncodedValue:
        return cls(str(value))

    def decode(self, codec: ValueCodec) -> Decimal:
        value = Decimal(self.text)
        if abs(value.adjusted()) + len(self.text) >= MAX_INTEGER_BYTES:
            raise ValueError(f"a Decimal may have at most {MAX_INTEGER_BYTES:,} digits")
        return value

    @classmethod
    def format(cls, value: Decimal, formatter: Formatter) -> str:
        return formatter.format_constructor(Decimal, str(value))

    @classmethod
    def compare(cls, actual: Decimal, expected: Decimal, comparator: Comparator) -> str | None:
        return None if (expected.is_nan() and actual.is_nan()) or actual == expected else ""


class EncodedStr(EncodedObject):
    """Non-ASCII text. It may hold lone surrogates, which MessagePack strings cannot."""

    python_types = (str,)
    utf8: bytes

    @classmethod
    def encode(cls, value: str, codec: ValueCodec) -> EncodedValue:
        if type(value) is str and value.isascii():
            return value
        return cls(str.encode(value, errors="surrogatepass"))

    def decode(self, codec: ValueCodec) -> str:
        return self.utf8.decode(errors="surrogatepass")

    @classmethod
    def format(cls, value: str, formatter: Formatter) -> str:
        return str.__repr__(value)


class EncodedBytes(EncodedObject):
    python_types = (bytes,)
    content: bytes

    @classmethod
    def encode(cls, value: bytes, codec: ValueCodec) -> EncodedValue:
        return cls(bytes(value))

    def decode(self, codec: ValueCodec) -> bytes:
        return self.content

    @classmethod
    def format(cls, value: bytes, formatter: Formatter) -> str:
        return bytes.__repr__(value)


class EncodedDateTime(EncodedObject):
    python_types = tuple(DATETIME_TYPES.values())
    type_name: Literal["datetime", "date", "time"]
    iso_text: str
    zone: str = ""
    fold: int = 0

    @classmethod
    def encode(cls, value: Any, codec: ValueCodec) -> EncodedValue:
        match value:
            case datetime.datetime(tzinfo=ZoneInfo(key=str(zone))):
                return cls("datetime", value.replace(tzinfo=None).isoformat(), zone, value.fold)
            case datetime.datetime():
                return cls("datetime", value.isoformat())
        return cls("date" if isinstance(value, datetime.date) else "time", value.isoformat())

    def decode(self, codec: ValueCodec) -> Any:
        value = DATETIME_TYPES[self.type_name].fromisoformat(self.iso_text)
        return value.replace(tzinfo=ZoneInfo(self.zone), fold=self.fold) if self.zone else value

    @classmethod
    def format(cls, value: Any, formatter: Formatter) -> str:
        has_zone = isinstance(getattr(value, "tzinfo", None), ZoneInfo)
        formatter.imports.add("import datetime, zoneinfo" if has_zone else "import datetime")
        return repr(value)


class EncodedTimeDelta(EncodedObject):
    python_types = (datetime.timedelta,)
    days: int
    seconds: int
    microseconds: int

    @classmethod
    def encode(cls, value: datetime.timedelta, codec: ValueCodec) -> EncodedValue:
        return cls(value.days, value.seconds, value.microseconds)

    def decode(self, codec: ValueCodec) -> datetime.timedelta:
        return datetime.timedelta(self.days, self.seconds, self.microseconds)

    @classmethod
    def format(cls, value: datetime.timedelta, formatter: Formatter) -> str:
        formatter.imports.add("import datetime")
        return repr(value)


class EncodedSlice(EncodedObject):
    python_types = (slice,)
    start: EncodedValue
    stop: EncodedValue
    step: EncodedValue

    @classmethod
    def encode(cls, value: slice | range, codec: ValueCodec) -> EncodedValue:
        return cls(*map(codec.encode_value, (value.start, value.stop, value.step)))

    def decode(self, codec: ValueCodec) -> Any:
        return slice(*codec.decode_values([self.start, self.stop, self.step]))

    @classmethod
    def format(cls, value: slice | range, formatter: Formatter) -> str:
        return f"slice({formatter.join([value.start, value.stop, value.step])})"


class EncodedRange(EncodedSlice):
    python_types = (range,)  # type: ignore[assignment]

    def decode(self, codec: ValueCodec) -> range:
        value = range(*codec.decode_values([self.start, self.stop, self.step]))
        codec.charge_budget(len(value))
        return value

    @classmethod
    def format(cls, value: slice | range, formatter: Formatter) -> str:
        return repr(value)
