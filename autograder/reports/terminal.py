"""The summary that `grade` prints."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

from autograder.reports.text import escape_unprintable, format_points, format_question
from autograder.results import Result
from autograder.store.changes import ScoreChange

MAX_LISTED_LINES = 20
MAX_STAFF_LOGS = 3


def format_table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:], strict=True)]) for row in rows
    )


def format_list(heading: str, lines: Sequence[str]) -> str:
    """Return an empty string if there are no `lines`."""
    if not lines:
        return ""
    shown = [escape_unprintable(line).replace("\n", "\\n") for line in lines[:MAX_LISTED_LINES]]
    if len(lines) > MAX_LISTED_LINES:
        shown.append(f"and {len(lines) - MAX_LISTED_LINES} more")
    return "\n  ".join([f"{heading} ({len(lines)}):", *shown])


def format_class_summary(results: Sequence[tuple[str, Result]], given_students: Sequence[str]) -> str:
    """If the command was given one student's work, that result is shown in full."""
    graded = [result for _, result in results if result.status == "graded"]
    counts = Counter(result.status for _, result in results)
    parts = [", ".join(f"{count} {status}" for status, count in counts.most_common())]
    given = [result for student, result in results if [student] == list(given_students)]
    if given and given[0].status == "graded":
        parts.append("\n".join([*map(format_question, given[0].questions), *map(escape_unprintable, given[0].notes)]))
    if graded:
        parts.append(_format_question_table(graded))
    # Every student without a total is on exactly one of the first two lists.
    ungraded = [f"{student}: {result.message}" for student, result in results if result.requires_review]
    unmarked = [
        f"{student}: {', '.join(pending)}"
        for student, result in results
        if not result.requires_review and (pending := result.pending_questions)
    ]
    late = [f"{student}: {result.lateness.describe()}" for student, result in results if result.lateness]
    parts += [format_list("No score", ungraded), format_list("Waiting for marks", unmarked), format_list("Late", late)]
    parts.append(
        format_list("Marked before the answer changed; the marks still apply", list(_find_stale_marks(results)))
    )
    logs = dict.fromkeys(escape_unprintable(result.staff_log) for _, result in results if result.staff_log)
    return "\n\n".join(filter(None, [*parts, *list(logs)[:MAX_STAFF_LOGS]]))


def format_changes(changes: Sequence[ScoreChange], results: Mapping[str, Result]) -> str:
    descriptions = defaultdict(list)
    for change in changes:
        old, new = (format_points(score) or "none" for score in (change.old, change.new))
        descriptions[change.student].append(f"{change.question} {old} → {new}")
    lines = [
        f"{student}: {', '.join(texts)}; total now {format_points(results[student].total) or 'not known'}"
        for student, texts in descriptions.items()
    ]
    return format_list("Scores changed, as listed in changes.csv", lines)


def _find_stale_marks(results: Sequence[tuple[str, Result]]) -> Iterator[str]:
    for student, result in results:
        stale = [q.id for q in result.questions if q.has_stale_mark] + [
            w.id for w in result.written if w.has_stale_mark
        ]
        if stale:
            yield f"{student}: {', '.join(stale)}"


def _format_question_table(results: Sequence[Result]) -> str:
    rows = [["question", "points", "mean", "full marks", "not started"]]
    for answers in zip(*(result.questions for result in results), strict=True):
        full_count = sum(answer.score == answer.max_points for answer in answers)
        not_started_count = sum(
            bool(answer.checks) and all(check.outcome == "not started" for check in answer.checks) for answer in answers
        )
        mean = fmean(answer.score or 0 for answer in answers)
        max_points = format_points(answers[0].max_points)
        rows.append([answers[0].id, max_points, f"{mean:.2f}", str(full_count), str(not_started_count)])
    return format_table(rows)
