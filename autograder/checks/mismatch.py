"""Assertion errors that carry their values as fields. Each message continues the call that is shown above it."""

CHANGED_ARGUMENT = "the argument after the call"  # a value of `what`


class Mismatch(AssertionError):
    """A value differs from the expected one. `actual` and `expected` are already formatted."""

    def __init__(self, actual: str, expected: str, what: str = "", remark: str = "") -> None:
        if what == CHANGED_ARGUMENT:
            subject = f"left its argument as {actual}"
        else:
            subject = f"returned {actual} as {what}" if what else f"returned {actual}"
        super().__init__(f"{subject}\nexpected {expected}{remark}".replace(" \n", "\n"))
        self.actual, self.expected, self.actual_role = actual, expected, what


class PlotMismatch(Mismatch):
    def __init__(self, actual: str, expected: str) -> None:
        super().__init__(actual, expected, "the figure")
        self.args = (f"drew {actual}\nexpected {expected}",)


class StatisticalMismatch(AssertionError):
    """A sample is too unlikely under the expected distribution. Hints compare its `statistics`."""

    def __init__(self, message: str, *statistics: float) -> None:
        super().__init__(message)
        self.statistics = tuple(map(float, statistics))


class OutputMismatch(Mismatch):
    """A script's output, status or file differs from the expected one. `subject` says which."""

    def __init__(self, subject: str, actual: str, expected: str, remark: str = "") -> None:
        AssertionError.__init__(self, f"{subject} {actual}\nexpected {expected}{remark}")
        self.actual, self.expected, self.actual_role = actual, expected, "an output of the script"
