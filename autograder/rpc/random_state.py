"""The state of the global random generators, which follows a check's calls once the check has seeded them."""

import random
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from autograder.rpc.codecs.base import EncodedValue
from autograder.rpc.formatting import literal
from autograder.rpc.value_codec import ValueCodec


def capture_random_state() -> EncodedValue:
    return ValueCodec().encode_value((random.getstate(), np.random.get_state()))


def restore_random_state(encoded: EncodedValue) -> None:
    python_state, numpy_state = ValueCodec().decode_value(encoded)
    _, key, position, *_ = numpy_state
    if not 0 <= position <= len(key) or not key.any():  # NumPy would read out of bounds, or draw zeros for ever
        raise ValueError(f"invalid state of NumPy's global generator, at position {position}")
    random.setstate(python_state)
    np.random.set_state(numpy_state)


@contextmanager
def observe_seeding(on_seed: Callable[[str], None]) -> Iterator[None]:
    """Pass each call of `random.seed` or `np.random.seed` to `on_seed` as source. Comparing states would be slow."""

    def wrap(seed: Callable[..., None], prefix: str) -> Callable[..., None]:
        def seed_and_notify(*args: Any, **kwargs: Any) -> None:
            seed(*args, **kwargs)
            if not sys._getframe(1).f_globals.get("__name__", "").startswith("hypothesis"):
                on_seed(f"{prefix}.seed({', '.join(map(literal, [*args, *kwargs.values()]))})")

        return seed_and_notify

    python_seed, numpy_seed = random.seed, np.random.seed
    vars(random)["seed"] = wrap(python_seed, "import random; random")
    vars(np.random)["seed"] = wrap(numpy_seed, "np.random")
    try:
        yield
    finally:
        vars(random)["seed"], vars(np.random)["seed"] = python_seed, numpy_seed
