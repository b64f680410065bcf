"""The exceptions whose messages are shown to users."""

from typing import Literal

RejectionStatus = Literal["empty", "unreadable", "wrong file", "too large"]


class UsageError(Exception):
    """Invalid input to a command. It is shown as one line, never as a traceback."""


class SubmissionRejected(Exception):
    """A submission that cannot be graded. It gets a status of its own and no score."""

    def __init__(self, status: RejectionStatus, message: str) -> None:
        super().__init__(status, message)
        self.status = status
        self.message = message
