"""Plain-text formatting of results, shared by the terminal, otter, Gradescope and the HTML pages."""

import re
import textwrap

from autograder.results import CheckResult, QuestionResult

OUTCOME_SYMBOLS = {"passed": "✓", "failed": "✗", "not started": "○", "error": "?"}
_NOT_PRINTABLE_ASCII = re.compile(r"[^ -~\n]")


def escape_unprintable(text: str) -> str:
    """Escape control characters, so that untrusted `text` cannot send escape sequences to a terminal."""
    return _NOT_PRINTABLE_ASCII.sub(lambda match: match[0] if match[0].isprintable() else ascii(match[0])[1:-1], text)


def format_points(value: float | None) -> str:
    """Format `value` without trailing zeros. None, an unknown score, gives an empty string."""
    return "" if value is None else f"{value:.10g}"


def format_check_details(check: CheckResult) -> str:
    return escape_unprintable("\n".join(part for part in (check.call, check.message) if part))


def format_question_details(question: QuestionResult) -> str:
    """Format the first failure, the hint, substitutions, and the instructor's override and comment."""
    lines = [format_check_details(question.first_failure)] if question.first_failure else []
    lines += [escape_unprintable(check.message) for check in question.checks if check.outcome == "passed"]
    if question.hint:
        lines.append(f"Hint: {question.hint}")
    if question.substituted_names:
        names = " and ".join(f"`{name}`" for name in question.substituted_names)
        lines.append(f"Graded with a correct {names} in place of yours, so that no mistake costs you twice.")
        if question.first_failure and question.first_failure.call:
            lines.append(f"Fix your {names} first: until then, this call may give you another result.")
    if question.override is not None:
        lines.append("Your instructor set this score.")
    if question.comment:
        lines.append(f"Comment: {escape_unprintable(question.comment)}")
    return "\n".join(line for line in lines if line)


def format_question(question: QuestionResult) -> str:
    failure = question.first_failure
    outcome = failure.outcome if failure else "passed"
    title = {"failed": failure.title, "not started": "Not started."}.get(outcome, "") if failure else ""
    score = f"{format_points(question.score) or '?'}/{format_points(question.max_points)}"
    heading = f"{OUTCOME_SYMBOLS[outcome]} {question.id}  {score}  {title}"
    return f"{heading.rstrip()}\n{textwrap.indent(format_question_details(question), '    ')}".rstrip()
