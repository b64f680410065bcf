"""Deep copies of test data."""

import copy
from typing import Any

import numpy as np

IMMUTABLE_TYPES = frozenset({type(None), bool, int, float, complex, str, bytes, range, np.float64, np.int64})


def copy_value(value: Any) -> Any:
    """Return a deep copy, faster than `copy.deepcopy` for the types that most cases hold."""
    value_type = type(value)
    if value_type in IMMUTABLE_TYPES:
        return value
    if value_type is np.ndarray and not value.dtype.hasobject:
        return value.copy()
    if value_type is list or value_type is tuple:
        return value_type(map(copy_value, value))
    if isinstance(value, tuple) and hasattr(value, "_make"):
        return value._make(map(copy_value, value))
    if value_type is dict:
        return {key: copy_value(item) for key, item in value.items()}
    try:
        return value if value_type.__module__.startswith("hypothesis.") else copy.deepcopy(value)
    except TypeError:  # a module, a dict view or another object that cannot be copied
        return value
