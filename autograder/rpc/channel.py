"""Framing: each message is its length in eight bytes, then the message as MessagePack."""

import math
from typing import IO

import msgspec

from autograder.rpc.codecs.base import to_canonical_bytes
from autograder.rpc.messages import ClientMessage, Message, Response, WorkerMessage

HEADER_BYTES = 8
MAX_PLAUSIBLE_BYTES = 2**40  # a larger length is stray text rather than a header

# Module constants, so that a forked worker does not build them again.
CLIENT_MESSAGE_DECODER: msgspec.msgpack.Decoder[ClientMessage] = msgspec.msgpack.Decoder(ClientMessage)
WORKER_MESSAGE_DECODER: msgspec.msgpack.Decoder[WorkerMessage] = msgspec.msgpack.Decoder(WorkerMessage)
BATCH_DECODER = msgspec.msgpack.Decoder(list[Response])
_scan = msgspec.msgpack.Decoder(msgspec.Raw).decode


class MessageTooLarge(Exception):
    pass


def decode_message[T](data: bytes, decoder: msgspec.msgpack.Decoder[T]) -> T:
    """Raise ValueError if `data` is not a valid message."""
    try:
        _scan(data)  # otherwise nested lists with false lengths would allocate gigabytes
        return decoder.decode(data)
    except (msgspec.DecodeError, TypeError, MemoryError, RecursionError) as error:
        raise ValueError(error) from None


class Channel:
    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes], max_message_bytes: float = math.inf) -> None:
        self.incoming, self.outgoing, self.max_message_bytes = incoming, outgoing, max_message_bytes
        self.last_received = b""

    def send(self, message: Message) -> None:
        data = to_canonical_bytes(message)
        self.outgoing.write(len(data).to_bytes(HEADER_BYTES, "big") + data)
        self.outgoing.flush()

    def receive[T](self, decoder: msgspec.msgpack.Decoder[T]) -> T:
        """Raise EOFError if the peer is gone, and MessageTooLarge or ValueError if the message is invalid."""
        header = self.incoming.read(HEADER_BYTES)
        size = int.from_bytes(header, "big")
        if size > self.max_message_bytes:
            raise MessageTooLarge if size < MAX_PLAUSIBLE_BYTES else ValueError
        self.last_received = self.incoming.read(size)
        if len(header) < HEADER_BYTES or len(self.last_received) < size:
            raise EOFError
        return decode_message(self.last_received, decoder)
