"""The list of value types. To add one, subclass `EncodedObject` and list the subclass here."""

from collections.abc import Callable
from functools import lru_cache

from autograder.rpc.codecs import (
    library_objects,
    mappings,
    numpy_types,
    pandas_scalars,
    pandas_tables,
    references,
    scalars,
    sequences,
    sparse,
    sympy_types,
)
from autograder.rpc.codecs.base import EncodedObject

# The first entry that accepts a type handles it, so a subclass comes before its base class.
ENTRIES: tuple[type[EncodedObject], ...] = (
    references.ReceiverReference,
    references.EncodedException,
    references.EncodedInstance,
    numpy_types.EncodedArray,
    numpy_types.EncodedScalar,
    numpy_types.EncodedRandomGenerator,
    pandas_tables.EncodedDataFrame,
    pandas_tables.EncodedSeries,
    pandas_tables.EncodedIndex,
    pandas_tables.EncodedCategorical,
    pandas_tables.EncodedExtensionArray,
    pandas_scalars.EncodedMissingValue,
    pandas_scalars.EncodedTimestamp,
    pandas_scalars.EncodedPandasTimedelta,
    pandas_scalars.EncodedPeriod,
    pandas_scalars.EncodedInterval,
    sparse.EncodedSparseMatrix,
    sympy_types.EncodedSymPy,
    library_objects.EncodedDataScienceTable,
    library_objects.EncodedEstimator,
    scalars.EncodedInt,
    scalars.EncodedFloat,
    scalars.EncodedComplex,
    scalars.EncodedFraction,
    scalars.EncodedDecimal,
    scalars.EncodedStr,
    scalars.EncodedBytes,
    scalars.EncodedDateTime,
    scalars.EncodedTimeDelta,
    scalars.EncodedRange,
    scalars.EncodedSlice,
    scalars.EncodedEllipsis,
    sequences.EncodedList,
    sequences.EncodedNamedTuple,
    sequences.EncodedTuple,
    sequences.EncodedSet,
    sequences.EncodedFrozenSet,
    sequences.EncodedDeque,
    sequences.EncodedByteArray,
    sequences.EncodedTypedArray,
    mappings.EncodedDefaultDict,
    mappings.EncodedCounter,
    mappings.EncodedOrderedDict,
    mappings.EncodedDict,
    mappings.EncodedFrozenDict,
    mappings.EncodedDictView,
    references.EncodedClass,
    references.EncodedPath,
    references.EncodedIterator,
    references.SenderReference,
    # Wire forms that another entry's `encode` chooses.
    numpy_types.EncodedObjectArray,
    pandas_tables.EncodedZonedDatetimes,
    sequences.EncodedScalarSequence,
    references.EncodedExceptionClass,
    references.GlobalName,
    library_objects.PickledObject,
)


def _scan_entries(value_type: type) -> type[EncodedObject]:
    return next(entry for entry in ENTRIES if entry.accepts(value_type))


find_entry: Callable[[type], type[EncodedObject]] = lru_cache(maxsize=1024)(_scan_entries)
