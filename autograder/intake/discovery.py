"""Turns the paths on the command line into one submission for each student."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from autograder.assignment.directory import Assignment
from autograder.errors import SubmissionRejected, UsageError
from autograder.intake.entry import Entry, is_excluded
from autograder.intake.layout import LayoutResolver, LocatedSubmission, group_by
from autograder.intake.reader import read_entries
from autograder.intake.submission import Submission, assign_file_stems
from autograder.intake.work_detector import WorkDetector

__all__ = ["Submission", "find_submissions", "read_files"]


def read_files(path: Path) -> dict[str, bytes]:
    """Read one student's directory, archive or file, as `Submission.read` does."""
    return read_entries([_make_entry(path.resolve(), frozenset())])


def find_submissions(paths: Sequence[Path], assignment: Assignment, excluded: Sequence[Path] = ()) -> list[Submission]:
    """Return all submissions, sorted by student. Nothing at or below a path in `excluded` is read."""
    excluded_paths = frozenset(path.resolve() for path in excluded)
    # A glob such as `subs/*` may match a student's link, so only a single path is followed.
    resolved = {p.resolve() if len(paths) == 1 or p.name in ("", "..") else p.parent.resolve() / p.name for p in paths}
    if resolved and resolved <= excluded_paths:
        raise UsageError(f"{paths[0]} cannot be both a submission and the output directory or a sheet.")
    entries = {p: _make_entry(p, excluded_paths) for p in sorted(resolved) if not is_excluded(p, excluded_paths)}
    resolver = LayoutResolver(WorkDetector(assignment))
    located: list[LocatedSubmission] = []
    try:
        # The matches of one glob have equal depth, and are either all classes or all students.
        for peers in group_by(entries, lambda path: len(path.parts)).values():
            located += resolver.resolve_peers({path: entries[path] for path in peers})
    except SubmissionRejected as rejection:
        raise UsageError(rejection.message) from None
    if not located:
        raise UsageError(f"There are no submissions for {assignment.name} in {', '.join(map(str, paths))}.")
    return assign_file_stems(sorted(_resolve_duplicates(located), key=lambda s: (s.student.casefold(), s.student)))


def _make_entry(path: Path, excluded_paths: frozenset[Path]) -> Entry:
    try:
        return Entry.from_path(path, excluded_paths)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}.") from None


def _resolve_duplicates(located: list[LocatedSubmission]) -> Iterator[Submission]:
    """Keep the later attempt of a student who is in two downloads. Name other namesakes by their paths."""
    used_labels = {submission.student for _, submission in located}
    for student, namesakes in group_by(located, lambda item: item[1].student).items():
        attempts = [submission for _, submission in namesakes]
        if len(attempts) == 1 or all(s.attempt and s.lms == attempts[0].lms for s in attempts):
            yield max(attempts, key=lambda submission: submission.attempt)
            continue
        common_path = os.path.commonpath([path for path, _ in namesakes])
        for path, submission in namesakes:
            label = (path.relative_to(common_path) / student).as_posix()
            while label in used_labels:
                label += "+"
            used_labels.add(label)
            yield replace(submission, student=label, ids=(*submission.ids, student))
