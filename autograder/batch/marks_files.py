"""Keeping the record's marks in step with the marks files that `grade` has been given."""

import getpass
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from autograder.batch.job import GradingJob
from autograder.intake.submission import Submission
from autograder.reports.terminal import format_list
from autograder.reports.text import format_points
from autograder.results import Result
from autograder.store.answers import AnswerReader
from autograder.store.marks import (
    ADJUSTMENT,
    ALL_STUDENTS,
    BONUS,
    EXTENSION,
    Mark,
    MarkKey,
    load_history,
    load_marks,
    save_marks,
)
from autograder.store.record import ClassRecord
from autograder.store.rubrics import Question, apply_max_points, load_rubrics
from autograder.store.submissions import StoredSubmission
lazy from autograder.batch.offline_sheet import import_sheet, is_exported_sheet
lazy from autograder.gradebook.marks import read_marks

type FileGroups = list[list[str]]  # the paths that were given together, oldest command first


class MarksImport:
    """Every remembered file is read on each run. A later command's files take precedence over an earlier one's."""

    def __init__(self, job: GradingJob, record: ClassRecord) -> None:
        self._job, self._record = job, record
        # A sheet from the marking app is merged once, and is not remembered.
        self._sheet_paths = [path for path in job.marks_paths if is_exported_sheet(path)]
        given = list(dict.fromkeys(str(path.resolve()) for path in job.marks_paths if path not in self._sheet_paths))
        remembered = record.load_property("marks_files", list[list[str]]) or []
        self._groups = [given] if given and job.prune else _append_group(remembered, given)
        self._marks: dict[MarkKey, Mark] = {}
        self._missing_paths: list[str] = []
        self._notes: list[str] = []
        self._conflicts: list[str] = []

    def read_files(self, submissions: Sequence[Submission], sample: Result) -> None:
        """Parse and validate the files. `sample` is any current result, and gives the questions' points."""
        sample = apply_max_points(sample, load_rubrics(self._record.connection))
        max_points = {q.id: q.max_points for q in sample.questions} | {w.id: w.max_points for w in sample.written}
        stored = load_marks(self._record.connection).values()
        # The lines of a student who has been pruned stay valid.
        pruned = {mark.student for mark in stored} - {submission.student for submission in submissions} - {ALL_STUDENTS}
        students = [*submissions, *map(Submission, sorted(pruned))]
        for group in self._groups:
            missing = [path for path in group if not Path(path).is_file()]
            self._missing_paths += missing
            marks = [mark for mark in stored if mark.source in missing]
            if paths := [path for path in group if path not in missing]:
                marks += [mark for mark in self._read_group(paths, students, max_points) if not mark.is_blank]
            for mark in marks:
                earlier = self._marks.get(mark.key, mark)
                points = earlier.points if mark.points is None else mark.points  # a comment alone keeps the points
                self._marks[mark.key] = replace(mark, points=points)

    def save_marks(self, submissions: Sequence[StoredSubmission]) -> None:
        """Write the differences between the files and the record. The caller holds a transaction."""
        connection = self._record.connection
        current = load_marks(connection)
        revisions = [
            Mark(*key, source=mark.source) for key, mark in current.items() if mark.source and key not in self._marks
        ]
        revisions += [mark for key, mark in self._marks.items() if self._should_apply(mark, current.get(key))]
        author, by_student = _get_user_name(), {submission.student: submission for submission in submissions}
        for mark in revisions:
            if (previous := current.get(mark.key)) and previous.value == mark.value:  # only its file has changed
                save_marks(connection, [replace(previous, source=mark.source)])
            else:
                save_marks(
                    connection, [self._link_to_answer(replace(mark, author=author), by_student.get(mark.student))]
                )
        for path in self._sheet_paths:
            outcome = import_sheet(self._record, path, author)
            self._notes += [f"Marks changed by {path}: {len(outcome.saved)}", *outcome.notes]
            for conflict in outcome.conflicts:
                self._add_conflict(*conflict)
        unused = set(self._missing_paths) - {mark.source for mark in self._marks.values()}
        self._groups = [kept for group in self._groups if (kept := [path for path in group if path not in unused])]
        self._record.save_property("marks_files", self._groups)

    def format_summary(self) -> list[str]:
        paths = [path for group in self._groups for path in group]
        missing = [path for path in paths if path in self._missing_paths]
        return [
            "\n".join([*(f"Applied the marks in {path}" for path in paths if path not in missing), *self._notes]),
            format_list("Marks files that are gone, whose marks still apply", missing),
            format_list("Lines not applied, because the mark was changed in the marking app", self._conflicts),
        ]

    def _read_group(self, paths: list[str], students: list[Submission], max_points: dict[str, float]) -> Iterator[Mark]:
        marks = read_marks([Path(path) for path in paths], students, self._job.assignment, max_points)
        self._notes += marks.notes
        for line in marks.question_marks:
            yield Mark(line.student, line.question, line.points, line.comment, line.source)
        for extension in marks.extensions:
            yield Mark(extension.student, EXTENSION, extension.days, extension.comment, extension.source)
        # The record holds one adjustment and one bonus for each student.
        adjustments = defaultdict(list)
        for adjustment in marks.adjustments:
            adjustments[adjustment.student, BONUS if adjustment.is_bonus else ADJUSTMENT].append(adjustment)
        for key, lines in adjustments.items():
            comment = "\n".join(line.comment for line in lines if line.comment)
            yield Mark(*key, round(sum(line.points for line in lines), 6), comment, lines[0].source)

    def _link_to_answer(self, mark: Mark, submission: StoredSubmission | None) -> Mark:
        """Record which answer `mark` is for, so that it is flagged if that answer changes."""
        if submission is None or mark.is_blank:
            return mark
        result = self._record.load_result(submission.student)
        questions: dict[str, Question] = {q.id: q for q in result.questions} | {w.id: w for w in result.written}
        if mark.question not in questions:
            return mark
        answer = AnswerReader(self._record.connection, submission, result).read_answer(questions[mark.question])
        return replace(mark, files_digest=submission.files_digest, answer_digest=answer.digest)

    def _should_apply(self, mark: Mark, current: Mark | None) -> bool:
        """A line never replaces a mark from the app, nor brings back one that was cleared there."""
        if current and current.source:
            return (current.value, current.source) != (mark.value, mark.source)
        if current and current.value == mark.value:
            return False
        history = load_history(self._record.connection, mark.key)
        was_cleared = any(revision.source and revision.value == mark.value for revision in history)
        if current or (was_cleared and not history[-1].source):
            self._add_conflict(mark, current)
            return False
        return True

    def _add_conflict(self, line: Mark, current: Mark | None) -> None:
        self._conflicts.append(
            f"{line.student}, {line.question}: app {_format_mark(current)}, file {_format_mark(line)}"
        )


def _append_group(groups: FileGroups, given: list[str]) -> FileGroups:
    if not given:
        return groups
    latest = next((group for group in groups if set(given) <= set(group)), given)
    earlier = ([path for path in group if path not in latest] for group in groups)
    return [*filter(None, earlier), latest]


def _format_mark(mark: Mark | None) -> str:
    if mark is None:
        return "no mark"
    points = "by rubric" if mark.item_ids and mark.points is None else format_points(mark.points)
    return " ".join(filter(None, [points, mark.comment and repr(mark.comment)])) or "no mark"


def _get_user_name() -> str:
    with suppress(OSError):  # a container's user may have no name
        return getpass.getuser()
    return ""
