"""Sending the calls that a check made on the solution to a student's code in batches, ahead of the check.

A call that an earlier result may have shaped could reveal an answer, as the outer call of `decode(encode(text))`
does. Such a call starts a new batch, which is sent only when the check is certain to make that very call.
"""

import hashlib
import mmap
from collections import deque
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from itertools import chain, repeat

from autograder.client.session import BatchResponses
from autograder.rpc.codecs.base import to_canonical_bytes
from autograder.rpc.messages import Call, Response

FIRST_BATCH_SIZE = 3  # most mistakes show within these calls, which saves making the rest
BUCKET_COUNT, BUCKET_BYTES = 1 << 15, 256  # a bucket holds its latest eight digests
PASSED, CONTINUED = b"P", b"C"  # what a check did after a sequence of responses

type BatchSender = Callable[[list[Call]], BatchResponses]


@dataclass(frozen=True)
class CallRecording:
    check_id: str
    calls: tuple[Call, ...]
    independent_indices: frozenset[int]
    batches: tuple[list[Call], ...]

    @classmethod
    def from_calls(cls, check_id: str, calls: Iterable[Call], independent_indices: Collection[int]) -> "CallRecording":
        batches: list[list[Call]] = []
        for index, call in enumerate(calls):
            if index in (0, FIRST_BATCH_SIZE) or index not in independent_indices:
                batches.append([])
            batches[-1].append(call)
        return cls(check_id, tuple(chain.from_iterable(batches)), frozenset(independent_indices), tuple(batches))

    def list_safe_calls(self, scored_question: str) -> list[Call]:
        """Return the calls that can reveal no answer other than that of a question whose score is final."""
        if all(call.function_name == scored_question for call in self.calls):
            return [*self.calls]
        dependent = {
            to_canonical_bytes(c) for index, c in enumerate(self.calls) if index not in self.independent_indices
        }
        return [call for call in self.calls if to_canonical_bytes(call) not in dependent]


class PassCache:
    """The digests of response sequences that passed a check, in memory that forked grader processes share.

    It needs no lock: a digest that is overwritten, even in part, is only a cache miss.
    """

    def __init__(self) -> None:
        self._table = mmap.mmap(-1, BUCKET_COUNT * BUCKET_BYTES)

    def add(self, digest: bytes) -> None:
        if digest not in self:
            bucket = self._get_bucket(digest)
            self._table[bucket] = (digest + self._table[bucket])[:BUCKET_BYTES]

    def __contains__(self, digest: bytes) -> bool:
        return digest in self._table[self._get_bucket(digest)]

    def _get_bucket(self, digest: bytes) -> slice:
        start = int.from_bytes(digest[-8:], "big") % BUCKET_COUNT * BUCKET_BYTES
        return slice(start, start + BUCKET_BYTES)


class CallPrefetcher:
    """The prefetching for one run of one check."""

    def __init__(self, recording: CallRecording, pass_cache: PassCache | None, send_batch: BatchSender) -> None:
        self._pass_cache, self._send_batch = pass_cache, send_batch
        self._unsent_batches = deque(recording.batches)
        self._undecoded: deque[Iterable[tuple[Call, Response | None]]] = deque()
        self._answered: deque[tuple[Call, Response | None]] = deque()
        self._hash = hashlib.sha256(ascii(recording.check_id).encode())
        self._digests: list[bytes] = []  # of all responses up to the end of each batch
        self._has_diverged = False

    def is_cached_pass(self) -> bool:
        """Equal responses lead a check to equal calls, and finally to the same verdict."""
        if self._pass_cache is None:
            return False
        while self._unsent_batches and (not self._digests or CONTINUED + self._digests[-1] in self._pass_cache):
            self._send_next_batch()
        return bool(self._digests) and PASSED + self._digests[-1] in self._pass_cache

    def take_response(self, call: Call, *, may_send: bool) -> Response | None:
        """Return None if `call` has not been made in advance."""
        if self._unsent_batches and not (self._answered or self._undecoded):
            if may_send and _is_same_call(call, self._unsent_batches[0][0]):
                self._send_next_batch()
            else:
                self._unsent_batches.clear()
        while self._undecoded:
            self._answered += self._undecoded.popleft()
        if self._answered:
            recorded_call, response = self._answered.popleft()
            if response is not None and _is_same_call(call, recorded_call):
                return response
        self._has_diverged = True
        return None

    def record_pass(self) -> None:
        if self._pass_cache is not None and self._digests and not self._has_diverged:
            self._pass_cache.add(PASSED + self._digests[-1])
            for digest in self._digests[:-1]:
                self._pass_cache.add(CONTINUED + digest)

    def _send_next_batch(self) -> None:
        batch = self._unsent_batches.popleft()
        responses = self._send_batch(batch)
        self._has_diverged |= not responses.encoded
        self._hash.update(len(responses.encoded).to_bytes(8, "big"))
        self._hash.update(responses.encoded)
        self._digests.append(self._hash.digest()[:-1])  # one byte is left for the verdict
        self._undecoded.append(zip(batch, chain(responses.decoded, repeat(None)), strict=False))


def _is_same_call(first: Call, second: Call) -> bool:
    return to_canonical_bytes(first) == to_canonical_bytes(second)
