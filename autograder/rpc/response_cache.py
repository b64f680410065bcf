"""A cache of a substitute's responses. One student, and most of a class, repeat the same calls."""

from autograder.rpc.codecs.base import to_canonical_bytes
from autograder.rpc.messages import Call, Returned

MAX_CACHED_BYTES = 16 << 20


class ResponseCache:
    def __init__(self) -> None:
        self._responses: dict[bytes, Returned] = {}
        self._byte_count = 0

    def get(self, call: Call) -> Returned | None:
        return self._responses.get(to_canonical_bytes(call))

    def put(self, call: Call, response: Returned) -> None:
        if self._byte_count > MAX_CACHED_BYTES:
            self._responses, self._byte_count = {}, 0
        key = to_canonical_bytes(call)
        self._responses[key] = response
        self._byte_count += len(key) + len(to_canonical_bytes(response))
