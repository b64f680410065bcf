"""SciPy's sparse matrices and arrays."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from autograder.rpc.codecs.base import EncodedObject, EncodedValue
from autograder.rpc.codecs.numpy_types import EncodedArray

if TYPE_CHECKING:
    from autograder.rpc.comparison import Comparator
    from autograder.rpc.formatting import Formatter
    from autograder.rpc.value_codec import ValueCodec


class EncodedSparseMatrix(EncodedObject):
    """Every storage format crosses as coordinates, whose bounds SciPy checks before its C code uses them."""

    library_types = ("scipy.sparse:spmatrix", "scipy.sparse:sparray")
    is_mutable = True
    storage_format: Literal["bsr", "coo", "csc", "csr", "dia", "dok", "lil"]
    is_array: bool
    shape: tuple[int, ...]
    coordinates: list[EncodedArray]
    values: EncodedArray

    @classmethod
    def encode(cls, value: Any, codec: ValueCodec) -> EncodedValue:
        from scipy import sparse

        matrix = _to_canonical_coordinates(value)
        coordinates = [EncodedArray.from_array(axis.astype(np.int64)) for axis in matrix.coords]
        is_array, shape = isinstance(value, sparse.sparray), tuple(map(int, value.shape))
        return cls(value.format, is_array, shape, coordinates, EncodedArray.from_array(matrix.data))

    def decode(self, codec: ValueCodec) -> Any:
        from scipy import sparse

        values, coordinates = self.values.decode(codec), tuple(axis.decode(codec) for axis in self.coordinates)
        matrix = (sparse.coo_array if self.is_array else sparse.coo_matrix)((values, coordinates), shape=self.shape)
        # An index pointer, or for "dia" a stored diagonal, is as long as an axis.
        stored_axis_count = len(np.unique(matrix.col - matrix.row)) if self.storage_format == "dia" else 1
        codec.charge_budget(max(self.shape) * stored_axis_count // (1 if self.storage_format == "lil" else 8))
        return matrix.asformat(self.storage_format)

    @classmethod
    def format(cls, value: Any, formatter: Formatter) -> str:
        formatter.imports.add("from scipy import sparse")
        matrix = _to_canonical_coordinates(value)
        arguments = formatter.format_value((matrix.data, tuple(axis.tolist() for axis in matrix.coords)))
        return f"sparse.{type(value).__name__}({arguments}, shape={value.shape})"

    @classmethod
    def is_comparable(cls, actual: Any, expected: Any) -> bool:
        return cls.accepts(type(actual))

    @classmethod
    def compare(cls, actual: Any, expected: Any, comparator: Comparator) -> str | None:
        if actual.shape != expected.shape:
            return f"the shape {actual.shape} where it should be {expected.shape}"
        actual_entries, expected_entries = _list_entries(actual), _list_entries(expected)
        for index in sorted(actual_entries.keys() | expected_entries.keys()):
            if comparator.find_difference(actual_entries.get(index, 0.0), expected_entries.get(index, 0.0)) is not None:
                return f"entry {index} differs"
        return None

    @classmethod
    def update_in_place(cls, target: Any, source: Any) -> None:
        vars(target).update(vars(source))


def _to_canonical_coordinates(value: Any) -> Any:
    matrix = value.tocoo(copy=True)
    matrix.sum_duplicates()
    return matrix


def _list_entries(value: Any) -> dict[tuple[int, ...], Any]:
    matrix = _to_canonical_coordinates(value)
    indices = zip(*(axis.tolist() for axis in matrix.coords), strict=True)
    return dict(zip(indices, matrix.data.astype(np.result_type(matrix.dtype, float)).tolist(), strict=True))
