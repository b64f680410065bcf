"""The ways in which a call can fail, other than by an exception in the student's code."""

from autograder.results import SourceLocation

MAX_TEXT_LENGTH = 500
PROTOCOL_VIOLATION = "interfered with the grader's connection."


class SubmissionFailure(BaseException):
    """The answer broke a rule. It is not an Exception, so that `pytest.raises` cannot count it as a pass."""

    def __init__(self, message: str = "", location: SourceLocation | None = None) -> None:
        super().__init__(message)
        self.location = location


class UndefinedName(SubmissionFailure):
    """The program does not define a required name."""


class NotStarted(SubmissionFailure):
    """The answer is still the stub."""


class BannedCall(SubmissionFailure):
    """The answer used a banned function, which fails the whole question."""

    @classmethod
    def from_name(cls, name: str) -> "BannedCall":
        return cls(
            f"uses {truncate_text(name)}, which is not allowed in this assignment: the point is to build it yourself."
        )


class WorkerTerminated(SubmissionFailure):
    """The student's code crashed, or was stopped at a limit."""


class ContractViolation(Exception):
    """Raised in the student's process. The client converts it to a SubmissionFailure."""


class UnsupportedValue(Exception):
    """A check used a value or a patch that cannot be sent to the student's process."""


def truncate_text(text: str, max_length: int = MAX_TEXT_LENGTH) -> str:
    """Shorten `text`, and replace lone surrogates so that it can be encoded."""
    text = text if len(text) <= max_length else f"{text[:max_length]} ..."
    return text.encode(errors="replace").decode()
