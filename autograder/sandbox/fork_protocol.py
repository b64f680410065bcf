"""The messages between the grader process and its fork server."""

import msgspec

MAX_MESSAGE_BYTES = 65536


class Fork(msgspec.Struct, tag=True):
    """Sent with the file descriptors of the new worker's pipes."""

    preload: list[str]  # modules to import first, which then stay loaded for all later workers


class Reap(msgspec.Struct, tag=True):
    pid: int


class Forked(msgspec.Struct, tag=True):
    pid: int
    temp_directory: str


class Reaped(msgspec.Struct, tag=True):
    exit_status: int


class Failed(msgspec.Struct, tag=True):
    reason: str


type ForkServerRequest = Fork | Reap
type ForkServerResponse = Forked | Reaped | Failed
