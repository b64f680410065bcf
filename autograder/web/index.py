"""An in-memory index of the class record, updated incrementally so that a page's cost does not grow with the class."""

import hashlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from autograder.analysis.failures import FailureGroup, Symptom, find_failed_check, group_failures
from autograder.analysis.pairs import PairsSource, SimilarPair, load_pairs_source, load_similar_pairs
from autograder.gradebook.text import split_words
from autograder.results import QuestionResult, Result, WrittenResult
from autograder.store.answers import AnswerReader
from autograder.store.marks import ALL_STUDENTS, Mark, load_marks_since
from autograder.store.record import ClassRecord
from autograder.store.rubrics import EMPTY_RUBRIC, Question, Rubric, load_rubrics
from autograder.store.submissions import StoredSubmission
from autograder.web.prompts import read_prompts
from autograder.web.queue import AnswerQueue, GroupKey

# Unicode does not decompose these letters.
_ASCII_LETTERS = str.maketrans(dict(zip("łøđðħıŧ", "loddhit", strict=True)) | {"æ": "ae", "œ": "oe", "þ": "th"})


def compute_alias(student: str) -> str:
    """Identify `student` in URLs and while names are hidden. It reduces bias, and is no access control."""
    return hashlib.sha256(student.encode()).hexdigest()[:12]


@dataclass(frozen=True)
class Grouping:
    """A way to divide a question's students into groups, each of which is marked once for all its members."""

    name: str  # in URLs
    label: str
    compute_keys: Callable[[QuestionIndex], dict[str, GroupKey]]  # by student; it may leave students out
    template: str = ""  # describes a group of several students on the marking page
    is_for_written: bool = True


class QuestionIndex:
    """The state of marking of one question."""

    def __init__(self, record: ClassRecord, submissions: dict[str, StoredSubmission], question: Question) -> None:
        self.record, self.submissions = record, submissions
        self.id, self.is_written = question.id, isinstance(question, WrittenResult)
        self.sample = question  # one student's unmarked result, for the fields that all students share
        self.rubric = EMPTY_RUBRIC
        self.check_scores: dict[str, float] = {}  # by student, where the checks gave a score
        self.failed_results: dict[str, QuestionResult] = {}  # by student
        self.marks: dict[str, Mark] = {}  # by student, or ALL_STUDENTS
        self.marked: set[str] = set()  # students with a complete mark on their current answer
        self.stale: set[str] = set()  # students whose answer has changed since it was marked
        self.unscored: set[str] = set()  # students whose total is blank because of this question
        self._comment_counts: Counter[str] = Counter()  # by line, most recently used last
        self._answer_digests: dict[str, str] = {}
        self._queues: dict[str, AnswerQueue] = {}

    @property
    def max_points(self) -> float:
        return self.rubric.get_max_points(self.sample)

    @cached_property
    def failure_groups(self) -> list[FailureGroup]:
        return group_failures(self.failed_results.items())

    @cached_property
    def symptoms(self) -> dict[str, Symptom]:
        """Each failing student's own symptom."""
        return {member.student: member.symptom for group in self.failure_groups for member in group.members}

    def get_queue(self, grouping: Grouping) -> AnswerQueue:
        if grouping.name not in self._queues:
            queue = AnswerQueue(grouping.compute_keys(self))
            for student in queue.students:
                self._update_queue(queue, student)
            self._queues[grouping.name] = queue
        return self._queues[grouping.name]

    def get_revision(self, student: str) -> int:
        return self.marks[student].revision if student in self.marks else 0

    def get_answer_digest(self, student: str) -> str:
        if student not in self._answer_digests:
            result = self.record.load_result(student)
            reader = AnswerReader(self.record.connection, self.submissions[student], result)
            self._answer_digests[student] = reader.read_answer(find_question(result, self.id)).digest
        return self._answer_digests[student]

    def find_comments(self, query: str, limit: int) -> list[tuple[str, int]]:
        """Return the most recently used comment lines that contain every word of `query`, with their counts."""
        words = query.casefold().split()
        entries = reversed(self._comment_counts.items())
        return list(islice((entry for entry in entries if all(word in entry[0].casefold() for word in words)), limit))

    def add_result(self, student: str, result: QuestionResult) -> None:
        if result.score is not None:
            self.check_scores[student] = result.score
        if find_failed_check(result):
            self.failed_results[student] = result

    def set_rubric(self, rubric: Rubric) -> None:
        self.rubric = rubric
        self._update_students()

    def set_mark(self, mark: Mark) -> None:
        if previous := self.marks.pop(mark.student, None):
            self._count_comment(previous.comment, -1)
        if not mark.is_blank:
            self.marks[mark.student] = mark
            self._count_comment(mark.comment, 1)
        if mark.student == ALL_STUDENTS:
            self._update_students()
        elif mark.student in self.submissions:
            self._update_student(mark.student)

    def _count_comment(self, comment: str, change: int) -> None:
        for line in filter(None, map(str.strip, comment.split("\n"))):
            if (count := self._comment_counts.pop(line, 0) + change) > 0:
                self._comment_counts[line] = count

    def _update_students(self) -> None:
        for student in self.submissions:
            self._update_student(student)

    def _update_student(self, student: str) -> None:
        mark, class_mark = self.marks.get(student), self.marks.get(ALL_STUDENTS)
        needs_points = bool(self.max_points) if self.is_written else student not in self.check_scores
        has_points = self._gives_points(mark, student) or self._gives_points(class_mark, student)
        is_stale = (
            mark is not None
            and mark.files_digest not in ("", self.submissions[student].files_digest)
            and mark.answer_digest != self.get_answer_digest(student)
        )
        is_complete = has_points or (not needs_points and mark is not None and bool(mark.comment))
        _set_membership(self.stale, student, is_stale)
        _set_membership(self.marked, student, is_complete and not is_stale)
        _set_membership(self.unscored, student, needs_points and not has_points)
        for queue in self._queues.values():
            self._update_queue(queue, student)

    def _gives_points(self, mark: Mark | None, student: str) -> bool:
        has_base_score = self.is_written or student in self.check_scores or self.rubric.base_score != "auto"
        return mark is not None and (
            mark.points is not None or (has_base_score and bool(self.rubric.select_items(mark.item_ids)))
        )

    def _update_queue(self, queue: AnswerQueue, student: str) -> None:
        mark = self.marks.get(student)
        # Students stay in one set only if they were marked together, so that no separate mark is overwritten.
        mark_key = mark and (mark.value, mark.author, mark.saved_at, student in self.stale)
        queue.update_student(student, mark_key, is_pending=student not in self.marked)


class ClassIndex:
    """Call `refresh` before use: other processes also write to the record."""

    def __init__(self, record: ClassRecord) -> None:
        self.record = record
        self.title = ""
        self.submissions: dict[str, StoredSubmission] = {}  # by student, sorted
        self.students_by_alias: dict[str, str] = {}
        self.questions: dict[str, QuestionIndex] = {}  # by id, written questions first
        self.class_version = -1
        self.pair_ranks: dict[tuple[str, str], int] = {}  # indexes into `get_similar_pairs()`, by the first students
        self._pairs: list[SimilarPair] | None = None
        self._pairs_source: PairsSource | None = None
        self._prompts: dict[str, str] = {}
        self._search_texts: dict[str, str] = {}
        self._sorted_aliases: list[str] = []
        self._marks_revision = 0

    def refresh(self) -> None:
        if self.record.load_class_version() != self.class_version:
            with self.record.begin_transaction():  # a `grade` command must not commit between the reads
                self._load_class()
        for question_id, rubric in load_rubrics(self.record.connection).items():
            if (question := self.questions.get(question_id)) and question.rubric.revision != rubric.revision:
                question.set_rubric(rubric)
        for mark in load_marks_since(self.record.connection, self._marks_revision):
            if question := self.questions.get(mark.question):
                question.set_mark(mark)
            self._marks_revision = mark.revision

    def get_prompt(self, question_id: str) -> str:
        """Return the question as the handout states it, in Markdown."""
        return self._prompts.get(question_id, "")

    def get_similar_pairs(self) -> list[SimilarPair] | None:
        """Return None from the time that the class changes until the export that follows has found its pairs."""
        source = load_pairs_source(self.record)
        if source != self._pairs_source:
            self._pairs_source, self._pairs = source, load_similar_pairs(self.record) if source else None
            pairs = enumerate(self._pairs or ())
            self.pair_ranks = {(pair.first_students[0], pair.second_students[0]): rank for rank, pair in pairs}
        return self._pairs

    def find_students(self, query: str, *, by_alias: bool) -> list[str]:
        """Return the students who match every word of `query`, in the order of their ids or else their aliases."""
        words = _split_search_words(query)
        if by_alias:
            aliases = (alias for alias in self._sorted_aliases if not words or alias.startswith(words[-1]))
            return [self.students_by_alias[alias] for alias in aliases]
        students = list(self.submissions)
        for word in words:
            students = [student for student in students if word in self._search_texts[student]]
        return students

    def _load_class(self) -> None:
        record = self.record
        self.title = record.load_stored_assignment().title
        self.submissions = {submission.student: submission for submission in record.list_submissions()}
        self.students_by_alias = {compute_alias(student): student for student in self.submissions}
        self._sorted_aliases = sorted(self.students_by_alias)
        self._search_texts = {
            student: "".join(_split_search_words(f"{student} {submission.name}"))
            for student, submission in self.submissions.items()
        }
        self.questions = {}
        for student in self.submissions:
            result = record.load_result(student)
            for question in sorted(result.all_questions, key=lambda q: not isinstance(q, WrittenResult)):
                if question.id not in self.questions:
                    self.questions[question.id] = QuestionIndex(record, self.submissions, question)
            for checked in result.questions:
                self.questions[checked.id].add_result(student, checked)
        for index in self.questions.values():
            index.set_rubric(EMPTY_RUBRIC)
        self._prompts = read_prompts(record.load_assignment(), [index.sample for index in self.questions.values()])
        self.class_version, self._marks_revision = record.load_class_version(), 0


def find_question(result: Result, question_id: str) -> Question:
    return next(question for question in result.all_questions if question.id == question_id)


def _split_search_words(text: str) -> list[str]:
    return [word.translate(_ASCII_LETTERS) for word in split_words(text)]


def _set_membership(students: set[str], student: str, is_member: bool) -> None:
    if is_member:
        students.add(student)
    else:
        students.discard(student)
