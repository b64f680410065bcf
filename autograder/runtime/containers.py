"""Making a substitute accept and return the container types that the student's own function does."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np


def adapt_containers(
    substitute: Callable[..., Any], takes_array: dict[str, bool], sample_result: object
) -> Callable[..., Any]:
    """`takes_array` has an item for each parameter, and `sample_result` came from the student's function."""
    parameters = [*takes_array]

    def call(*args: Any, **kwargs: Any) -> Any:
        arguments = dict(zip(parameters, args, strict=False)) | kwargs
        arrays = {name: np.atleast_1d(value) for name, value in arguments.items() if takes_array.get(name)}
        positional = [arrays.get(name, value) for name, value in zip(parameters, args, strict=False)]
        keywords = {name: arrays.get(name, value) for name, value in kwargs.items()}
        result = substitute(*positional, *args[len(parameters) :], **keywords)
        is_single_point = any(np.isscalar(arguments[name]) for name in arrays) and np.shape(result) == (1,)
        return result[0] if is_single_point else _convert_containers(result, sample_result)

    return call


def _convert_containers(value: Any, sample: Any) -> Any:
    """Return the items of `value` in the container types of `sample`."""
    if not isinstance(value, list | tuple | np.ndarray) or (isinstance(value, np.ndarray) and not value.ndim):
        return value
    if isinstance(sample, Iterator):
        return iter(value)
    if isinstance(sample, np.ndarray):
        with suppress(ValueError):  # rows of different lengths
            return np.asarray(value)
    if type(sample) not in (list, tuple):
        return value
    items = value.tolist() if isinstance(value, np.ndarray) else value
    samples = sample if len(sample) == len(items) else [sample[0] if sample else None] * len(items)
    return type(sample)(map(_convert_containers, items, samples))
