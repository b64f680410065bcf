"""The page on which one answer is marked, and the navigation between answers."""

import re
import time
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from pathlib import PurePosixPath

from starlette.exceptions import HTTPException
from starlette.responses import RedirectResponse, Response

from autograder.results import QuestionResult
from autograder.store.answers import AnswerReader
from autograder.store.marks import ALL_STUDENTS, apply_marks, load_history
from autograder.web.context import Presence, RequestContext, build_url
from autograder.web.index import find_question

MAX_LISTED_STUDENTS = 8
MAX_LISTED_COMMENTS = 6


def show_answer(context: RequestContext) -> Response:
    question = context.get_question(context.parameters.get("question", ""))
    grouping = context.get_grouping(context.parameters.get("by", ""))
    student = context.get_student(context.parameters.get("student", ""))
    queue = question.get_queue(grouping)
    if student not in queue.students:
        raise HTTPException(404, "That student is in none of these groups.")
    context.state.presences[context.marker] = Presence(question.id, student, time.monotonic())
    result = context.record.load_result(student)
    reader = AnswerReader(context.record.connection, question.submissions[student], result)
    unmarked = find_question(result, question.id)
    if context.hides_names and isinstance(unmarked, QuestionResult):
        unmarked = _hide_file_names(unmarked, reader.file_digests)
    marks = {mark.key: mark for name in (ALL_STUDENTS, student) if (mark := question.marks.get(name))}
    members = queue.get_members(student)
    return context.render_page(
        "mark.html",
        question=question,
        grouping=grouping,
        queue=queue,
        student=student,
        result=result,
        unmarked=unmarked,
        marked=find_question(apply_marks(result, marks, student, {question.id: question.rubric}), question.id),
        prompt=context.index.get_prompt(question.id),
        answer=reader.read_answer(unmarked),
        current_mark=question.marks.get(student),
        class_mark=question.marks.get(ALL_STUDENTS),
        history=load_history(context.record.connection, (student, question.id)),
        member_count=len(members),
        listed_members=list(islice(members, MAX_LISTED_STUDENTS)),
        other_sets=queue.list_other_sets(student)[:MAX_LISTED_STUDENTS],
        other_markers=[
            marker
            for marker, other in context.find_other_markers(question.id).items()
            if queue.get_group_key(other) == queue.get_group_key(student)
        ],
        comments=question.find_comments("", MAX_LISTED_COMMENTS),
    )


def _hide_file_names(question: QuestionResult, paths: Iterable[str]) -> QuestionResult:
    """Messages say where an error occurred, and a file's name may contain the student's."""
    names = {PurePosixPath(path).name for path in paths if path.endswith((".py", ".ipynb"))}
    if not names:
        return question
    pattern = re.compile("|".join(map(re.escape, sorted(names, key=len, reverse=True))))
    checks = tuple(replace(check, message=pattern.sub("the file", check.message)) for check in question.checks)
    return replace(question, checks=checks)


def redirect_to_answer(context: RequestContext) -> Response:
    """`to` is "next", "previous", "same" or "unmarked". It is resolved now, since other markers keep working."""
    question = context.get_question(context.parameters.get("question", ""))
    grouping = context.get_grouping(context.parameters.get("by", ""))
    queue = question.get_queue(grouping)
    current = context.index.students_by_alias.get(context.parameters.get("student", ""), "")
    direction = context.parameters.get("to")
    student: str | None
    if direction == "same" and current in queue.students:
        student = current
    elif direction in ("next", "previous") and current in queue.students:
        position = queue.get_position(current) + (1 if direction == "next" else -1)
        student = queue.find_student_at(position % queue.group_count)
    else:
        busy_keys = {queue.get_group_key(other) for other in context.find_other_markers(question.id).values()}
        student = queue.find_next_pending(current, busy_keys) or (
            None if current in queue.students else queue.find_student_at(0)
        )
    if student is None:
        return RedirectResponse(build_url("/", finished=question.id), 303)
    return RedirectResponse(build_url("/mark", student, question=question.id, by=grouping.name), 303)


def list_comments(context: RequestContext) -> Response:
    question = context.get_question(context.parameters.get("question", ""))
    comments = question.find_comments(context.parameters.get("query", ""), MAX_LISTED_COMMENTS)
    return context.render_page("comments.html", comments=comments)
