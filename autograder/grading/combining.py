"""One result from the results of several files."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from autograder.results import CheckResult, Result
from autograder.submission.selection import select_best_result


def combine_answers(results: Sequence[Result], answered_names: Sequence[Collection[str]]) -> Result:
    """Take the best result and, from the others, the questions that no better file answers.

    `answered_names` holds each file's. Files that answer the same question are versions, of which one counts.
    """
    ranked = sorted(zip(results, answered_names, strict=True), key=lambda pair: -pair[0].sum_known_points())
    best, covered = ranked[0][0], set(ranked[0][1])
    parts = []
    for result, names in ranked[1:]:
        if questions := tuple(q for q in result.questions if q.id in names and q.id not in covered):
            parts.append(replace(result, questions=questions))
            covered.update(names)
    if not parts:
        return select_best_result(list(results))
    merged = merge_results([best, *parts])
    questions_by_id = {question.id: question for question in merged.questions}
    note = f"The answers come from several files: {', '.join(result.file for result in (best, *parts))}."
    questions = tuple(questions_by_id[question.id] for question in best.questions)
    return replace(merged, questions=questions, notes=(note, *merged.notes))


def merge_results(parts: Sequence[Result]) -> Result:
    """Concatenate `parts`. `Result.file` is the first file, and the labels of the others' cells name their files."""
    first = next(part for part in parts if part.file)
    parts = [part if part is first else _qualify_labels(part) for part in parts]
    return replace(
        next((part for part in parts if part.status != "graded"), first),
        file=first.file,
        questions=tuple(question for part in parts for question in part.questions),
        code=tuple(listing for part in parts for listing in part.code),
        notes=tuple(note for part in parts for note in part.notes),
    )


def _qualify_labels(result: Result) -> Result:
    def qualify_label(label: str) -> str:
        return f"{label} of {PurePosixPath(result.file).name}" if label.startswith("cell ") else label

    def qualify_check(check: CheckResult) -> CheckResult:
        return replace(
            check, location=check.location and replace(check.location, label=qualify_label(check.location.label))
        )

    questions = (replace(q, file=result.file, checks=tuple(map(qualify_check, q.checks))) for q in result.questions)
    code = (replace(listing, label=qualify_label(listing.label)) for listing in result.code)
    return replace(result, questions=tuple(questions), code=tuple(code))


def take_verdicts(retry: Sequence[CheckResult], original: Sequence[CheckResult]) -> list[CheckResult]:
    """Return the scores of `retry` without its output, which may quote the solution's answers."""
    return [
        new
        if new.outcome == "passed"
        else CheckResult(new.name, new.title, new.points, new.hidden, "failed", partial_score=new.partial_score)
        if old.outcome == "passed"
        else replace(old, partial_score=new.partial_score)
        for new, old in zip(retry, original, strict=True)
    ]
