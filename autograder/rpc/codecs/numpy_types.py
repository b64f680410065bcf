"""NumPy's arrays, scalars and random generators."""

from __future__ import annotations

import math
import re
import sys
from functools import lru_cache
from struct import Struct
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from msgspec import Meta
from numpy.random.bit_generator import ISeedSequence

from autograder.rpc.codecs.base import EncodedObject, EncodedValue

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from autograder.rpc.comparison import Comparator
    from autograder.rpc.formatting import Formatter
    from autograder.rpc.value_codec import ValueCodec

MAX_FORMATTED_ITEMS = 20_000
OBJECT_DTYPE_KINDS = "OTV"  # their buffers hold pointers or records
PLAIN_DTYPE = re.compile(r"[<>|][biufcSUMm][1-9]\d{0,5}(\[([1-9]\d{0,3})?[a-zA-Z]+\])?")
# `struct` converts the two most common scalar types several times faster than `tobytes`.
SCALAR_PACKERS = {np.float64: (np.dtype("d").str, Struct("d").pack), np.int64: (np.dtype("q").str, Struct("q").pack)}


@lru_cache(maxsize=64)
def _parse_dtype(name: str) -> np.dtype[Any]:
    if not PLAIN_DTYPE.fullmatch(name):  # NumPy would read object pointers from the buffer
        raise ValueError(f"{name} is not a plain dtype")
    return np.dtype(name)


@lru_cache(maxsize=64)
def _get_dtype_name(dtype: np.dtype[Any]) -> str:
    return dtype.str  # which NumPy formats on each access


def _count_implied_items(shape: tuple[int, ...]) -> int:
    """An empty array of shape (10**9, 0) has no data, but iterating over it takes a billion steps."""
    return math.prod(max(size, 1) for size in shape[:64])


class EncodedArray(EncodedObject):
    python_types = (np.ndarray,)
    is_mutable = True
    dtype: str
    shape: tuple[int, ...]
    content: bytes

    @classmethod
    def from_array(cls, array: NDArray[Any]) -> EncodedArray:
        return cls(_get_dtype_name(array.dtype), array.shape, array.tobytes())

    @classmethod
    def encode(cls, value: NDArray[Any], codec: ValueCodec) -> EncodedValue:
        array = value if type(value) is np.ndarray else np.asarray(value)
        if array.dtype.kind in OBJECT_DTYPE_KINDS:
            return EncodedObjectArray(array.shape, [*map(codec.encode_value, array.ravel().tolist())])
        return cls.from_array(array)

    def decode(self, codec: ValueCodec) -> NDArray[Any]:
        codec.charge_budget(4 if self.content else _count_implied_items(self.shape))
        array: NDArray[Any] = np.ndarray(self.shape, _parse_dtype(self.dtype), bytearray(self.content))
        if array.nbytes != len(self.content):
            raise ValueError(f"shape {self.shape} does not match {len(self.content)} bytes of data")
        is_text = self.dtype[1] == "U" and array.size
        if is_text and np.frombuffer(self.content, self.dtype[0] + "u4").max() > sys.maxunicode:
            raise ValueError("the array holds an invalid code point")
        return array

    @classmethod
    def format(cls, value: NDArray[Any], formatter: Formatter) -> str:
        if not value.size:
            return f"np.zeros({value.shape}, dtype='{value.dtype}')"
        dtype = "" if value.dtype in (np.float64, np.int64, np.bool_) else f", dtype={str(value.dtype)!r}"
        return f"np.array({cls._format_rows(value, formatter)}{dtype})"

    @classmethod
    def _format_rows(cls, array: NDArray[Any], formatter: Formatter) -> str:
        """Work row by row, because `tolist` on an array with many axes could create millions of lists."""
        if array.ndim < 2:
            return formatter.format_value(array[:MAX_FORMATTED_ITEMS].tolist() if array.ndim else array.item())
        return f"[{', '.join(formatter.format_each(array, lambda row: cls._format_rows(row, formatter)))}]"

    @classmethod
    def compare(cls, actual: Any, expected: Any, comparator: Comparator) -> str | None:
        if actual.shape != expected.shape:
            return f"the shape {actual.shape} where it should be {expected.shape}"
        return comparator.find_difference(actual.tolist(), expected.tolist())

    @classmethod
    def update_in_place(cls, target: NDArray[Any], source: NDArray[Any]) -> None:
        target[...] = source.reshape(target.shape)


class EncodedObjectArray(EncodedObject):
    """The wire form of an array whose items are Python objects."""

    shape: tuple[int, ...]
    items: list[EncodedValue]

    def decode(self, codec: ValueCodec) -> NDArray[Any]:
        codec.charge_budget(_count_implied_items(self.shape))
        return np.fromiter(codec.decode_values(self.items), object, len(self.items)).reshape(self.shape)


class EncodedScalar(EncodedObject):
    python_types = (np.number, np.bool_, np.datetime64)
    dtype: str
    content: bytes

    @classmethod
    def encode(cls, value: Any, codec: ValueCodec) -> EncodedValue:
        if packer := SCALAR_PACKERS.get(type(value)):
            dtype, pack = packer
            return cls(dtype, pack(value))
        return cls(value.dtype.str, value.tobytes())

    def decode(self, codec: ValueCodec) -> Any:
        codec.charge_budget(4)
        [value] = np.frombuffer(self.content, _parse_dtype(self.dtype))
        if not isinstance(value, self.python_types):
            raise ValueError(f"{self.dtype} is not the dtype of a scalar")
        return value

    @classmethod
    def format(cls, value: Any, formatter: Formatter) -> str:
        if value.dtype.kind in "Mm":
            return repr(value)
        return formatter.format_value({"f": float, "c": complex}.get(value.dtype.kind, np.generic.item)(value))


class _ZeroSeed(ISeedSequence):
    """Seeding a bit generator is slow, and is wasted when its state is replaced at once."""

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> Any:
        return np.zeros(n_words, dtype)


class EncodedRandomGenerator(EncodedObject):
    """A `default_rng` generator: its state, and the seed sequence that `spawn` uses."""

    python_types = (np.random.Generator,)
    is_mutable = True
    state: Annotated[bytes, Meta(min_length=32, max_length=32)]
    has_uint32: int
    uinteger: int
    entropy: Annotated[str, Meta(max_length=400)]  # integers of any size, separated by spaces
    spawn_key: Annotated[tuple[int, ...], Meta(max_length=100)]
    spawn_count: int

    @classmethod
    def encode(cls, value: np.random.Generator, codec: ValueCodec) -> EncodedValue:
        bit_generator: Any = value.bit_generator
        seed: Any = bit_generator.seed_seq
        # A forged state of another bit generator could crash NumPy.
        if type(bit_generator) is not np.random.PCG64 or type(seed) is not np.random.SeedSequence:
            return codec.encode_opaque(value)
        state: Any = bit_generator.state
        state_bytes = (state["state"]["state"] << 128 | state["state"]["inc"]).to_bytes(32, "big")
        entropy: Any = seed.entropy
        entropy_text = str(entropy) if np.isscalar(entropy) else " ".join(map(str, entropy))
        spawn_key = tuple(map(int, seed.spawn_key))
        return cls(
            state_bytes, state["has_uint32"], state["uinteger"], entropy_text, spawn_key, seed.n_children_spawned
        )

    def decode(self, codec: ValueCodec) -> np.random.Generator:
        codec.charge_budget(100)
        # An even increment could produce zeros for ever, which would hang a rejection sampler.
        increment = int.from_bytes(self.state[16:], "big") | 1
        state = {
            "bit_generator": "PCG64",
            "state": {"state": int.from_bytes(self.state[:16], "big"), "inc": increment},
            "has_uint32": self.has_uint32,
            "uinteger": self.uinteger,
        }
        entropy = [*map(int, self.entropy.split())]
        seed = np.random.SeedSequence(entropy, spawn_key=self.spawn_key, n_children_spawned=self.spawn_count)
        zero_seed: Any = _ZeroSeed()
        bit_generator: Any = np.random.PCG64(zero_seed)
        bit_generator.__setstate__((state, seed))
        return np.random.Generator(bit_generator)

    @classmethod
    def update_in_place(cls, target: Any, source: np.random.Generator) -> None:
        target.bit_generator.__setstate__(source.bit_generator.__getstate__())
