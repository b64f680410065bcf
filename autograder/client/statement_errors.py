"""What became of a program's statements, and the messages that explain a missing or surprising name by that."""

from dataclasses import replace

from autograder.results import QuestionResult
from autograder.rpc.exceptions import RemoteError, format_location
from autograder.rpc.failures import BannedCall, NotStarted, SubmissionFailure, UndefinedName, truncate_text
from autograder.submission.attempts import describe_misplaced_answer
from autograder.submission.program import Program, Step
from autograder.submission.versions import describe_saved_version, describe_syntax_version

MAX_HELPER_ERRORS = 1_000
VERSION_DEPENDENT_ERRORS = ("AttributeError", "ImportError", "ModuleNotFoundError")

type StatementError = str | RemoteError | BannedCall


class StatementLog:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._errors: dict[Step, StatementError | None] = {}  # None for a syntax error
        self._helper_errors: dict[str, str] = {}
        self._definitions: dict[str, dict[Step, None]] = {}  # the steps that bound each name, in order

    def record_error(self, step: Step, error: StatementError | None) -> None:
        self._errors[step] = error

    def record_success(self, step: Step, helper_errors: dict[str, str]) -> None:
        self._errors.pop(step, None)
        if len(self._helper_errors) + len(helper_errors) <= MAX_HELPER_ERRORS:
            self._helper_errors |= {name: truncate_text(cause) for name, cause in helper_errors.items()}
        if not step.statement.is_stub:
            for name in step.statement.binds:
                self._definitions.setdefault(name, {})[step] = None

    def find_root_cause(self, name: str) -> SubmissionFailure | None:
        """Explain why a statement that should have defined `name` did not, if there is such a statement."""
        current_name, cause, visited = name, "", set()
        while current_name not in visited and (step := self._find_failed_binding(current_name)):
            visited.add(current_name)
            error = self._errors.get(step)
            if isinstance(error, BannedCall):
                return error
            cause = self._describe_error(step, error)
            if isinstance(error, RemoteError):
                current_name = error.missing_name
        cause = self._helper_errors.get(name) or self._helper_errors.get(current_name) or cause
        return UndefinedName(f"`{name}` is not defined because {cause}") if cause else None

    def describe_first_error(self) -> str:
        """Describe the first statement that failed, or return "" if there is none."""
        for step, error in self._errors.items():
            return self._describe_error(step, str(error) if isinstance(error, BannedCall) else error).strip()
        return ""

    def explain_undefined(self, name: str, *, is_function: bool) -> SubmissionFailure:
        if root_cause := self.find_root_cause(name):
            return root_cause
        bindings = list(self._definitions.get(name, ()))
        if is_function and len(bindings) > 1 and not bindings[-1].statement.is_definition:
            return UndefinedName(f"`{name}` is not a function: {_locate_step(bindings[-1])} gives the name to a value.")
        if advice := describe_misplaced_answer(self._program, name):
            return UndefinedName(f"`{name}` is not defined. {advice}")
        return NotStarted(f"`{name}` is not defined.")

    def annotate_result(self, result: QuestionResult) -> QuestionResult:
        """Add to the first failure's message if the graded definition may not be the one that the student meant."""
        failure = result.first_failure
        if failure and failure.outcome == "not started":
            cause = self.find_root_cause(result.id)
            advice = str(cause) if cause else describe_misplaced_answer(self._program, result.id)
        else:
            advice = self._describe_redefinition(result.id) if failure and failure.outcome == "failed" else ""
        if not (failure and advice):
            return result
        annotated = replace(failure, outcome="failed", message=f"{failure.message}\n{advice}".lstrip())
        return replace(result, checks=tuple(annotated if check is failure else check for check in result.checks))

    def _describe_redefinition(self, name: str) -> str:
        if name not in self._definitions:
            return ""
        *earlier, last = self._definitions[name]
        replaced = [s for s in earlier if s.statement.is_definition and s.statement.text != last.statement.text]
        if not (replaced and last.statement.is_definition):
            return ""
        return (
            f"`{name}` is defined at {_locate_step(replaced[-1])}, and again at {_locate_step(last)}. "
            "The later one counts: delete the one that you do not mean."
        )

    def _find_failed_binding(self, name: str) -> Step | None:
        return next((step for step in reversed(self._errors) if name in step.statement.binds), None)

    def _describe_error(self, step: Step, error: str | RemoteError | None) -> str:
        statement, saved_version = step.statement, self._program.python_version
        if error is None:
            advice = describe_syntax_version(statement.text, saved_version)
            return f"{step.label} has a syntax error on {statement.syntax_error}\n{advice}"
        if isinstance(error, str):
            return f"{_locate_step(step)} {error}"
        advice = describe_saved_version(saved_version) if error.type_name in VERSION_DEPENDENT_ERRORS else ""
        is_elsewhere = error.location and error.location.label != step.label
        location = format_location(error.location) if is_elsewhere else ""
        return "\n".join(filter(None, [f"{_locate_step(step)} raised {error.summary}", location, advice]))


def _locate_step(step: Step) -> str:
    return f"line {step.statement.line} of {step.label}"
