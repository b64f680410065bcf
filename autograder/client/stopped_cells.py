"""Decides which statements below a deliberate stop to skip. They may fill a gap, but must change nothing."""

from autograder.submission.program import Step


class StoppedCells:
    """Tracks one load of a program."""

    def __init__(self) -> None:
        self._bound_names: set[str] = set()
        self._variables: set[str] = set()  # those of the names that are not functions, classes or modules
        self._names_at_stop: dict[str, frozenset[str]] = {}  # by the label of a cell that has stopped

    def record_success(self, step: Step) -> None:
        if not step.statement.is_stub:
            self._bound_names |= step.statement.binds
        if not step.statement.is_definition:
            self._variables |= step.statement.binds

    def record_stop(self, step: Step) -> None:
        self._names_at_stop.setdefault(step.label, frozenset(self._bound_names))

    def is_skipped(self, step: Step) -> bool:
        protected_names = self._names_at_stop.get(step.label, frozenset())
        # A statement that binds nothing, such as `items.append(1)`, can only mutate.
        return bool(protected_names & (step.statement.binds or step.statement.touches & self._variables))
