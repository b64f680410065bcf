"""The two halves of a call, which both ends share: invoking a function, and applying its response."""

from collections.abc import Callable, Sequence
from typing import Any

from autograder.rpc.aliasing import (
    NESTING_TYPES,
    AliasRestorer,
    Updater,
    find_alias_links,
    list_mutable_parts,
    update_in_place,
)
from autograder.rpc.codecs.base import LEAF_TYPES, EncodedObject, to_canonical_bytes
from autograder.rpc.codecs.numpy_types import EncodedArray, EncodedRandomGenerator
from autograder.rpc.connection import ConnectionCodec
from autograder.rpc.messages import Call, ChangedArgument, Returned

EAGER_ITERATOR_BYTES = 2_000_000
ROUND_TRIP_TYPES = (EncodedArray, EncodedRandomGenerator)  # decoding and encoding these gives an equal wire form


class Invocation:
    """One call that the peer requested. It records the arguments' state, in order to report changes to them."""

    def __init__(self, codec: ConnectionCodec, call: Call) -> None:
        self._codec, self._call = codec, call
        self.arguments: list[Any] = []
        self._argument_parts: list[Any] = []
        self._initial_states: dict[int, EncodedObject | bytes] = {}  # of each argument that has mutable parts
        self._eager_iterator_bytes = codec.eager_iterator_bytes = 0
        encoded: Any
        for index, encoded in enumerate(call.arguments):
            if type(encoded) in LEAF_TYPES:
                self.arguments.append(encoded)
                continue
            value = encoded.decode(codec)
            self.arguments.append(value)
            if type(encoded) in ROUND_TRIP_TYPES:
                self._argument_parts.append(value)
                self._initial_states[index] = encoded
                # A generator must finish its work on arrays and on `rng` before the changes are measured.
                self._eager_iterator_bytes = EAGER_ITERATOR_BYTES
            elif parts := list_mutable_parts(codec, [value]):
                self._argument_parts += parts
                self._initial_states[index] = to_canonical_bytes(codec.encode_value(value))

    def invoke(self, function: Callable[..., Any]) -> Any:
        args, kwargs = self.arguments, {}
        if names := self._call.keyword_names:
            args, kwargs = args[: -len(names)], dict(zip(names, args[-len(names) :], strict=True))
        if self._call.repeat_count:
            return [function(*args, **kwargs) for _ in range(self._call.repeat_count)]
        return function(*args, **kwargs)

    def build_response(self, result: Any) -> Returned:
        codec = self._codec
        codec.eager_iterator_bytes = self._eager_iterator_bytes
        encoded_result = codec.encode_value(result)
        codec.eager_iterator_bytes = 0
        changes, changed_containers = [], []
        for index, initial_state in self._initial_states.items():
            argument = self.arguments[index]
            encoded = codec.encode_value(argument)
            if initial_state != (to_canonical_bytes(encoded) if type(initial_state) is bytes else encoded):
                changes.append(ChangedArgument(index, encoded))
                if isinstance(argument, NESTING_TYPES):
                    changed_containers.append(argument)
        if not changed_containers and type(encoded_result) in LEAF_TYPES:
            return Returned(encoded_result, changes)
        response_parts = list_mutable_parts(codec, [*changed_containers, result])
        return Returned(encoded_result, changes, find_alias_links(self._argument_parts, response_parts))


def apply_response(
    codec: ConnectionCodec, response: Returned, arguments: Sequence[Any], update: Updater = update_in_place
) -> Any:
    """Copy the reported changes into `arguments` with `update`, and return the call's result."""
    if not response.alias_links and not response.changed_arguments:
        return codec.decode_value(response.value)
    links = response.alias_links
    restorer = AliasRestorer(codec, list_mutable_parts(codec, arguments), links) if links else None
    changes = [(arguments[change.index], codec.decode_value(change.value)) for change in response.changed_arguments]
    for argument, new_state in changes:
        if not isinstance(argument, NESTING_TYPES):
            update(argument, new_state)
    for argument, new_state in changes:
        if restorer and isinstance(argument, NESTING_TYPES):
            restorer.restore(new_state, update)
    result = codec.decode_value(response.value)
    return restorer.restore(result) if restorer else result
