"""A result in Gradescope's `results.json` schema."""

from typing import Any

from autograder.reports.text import escape_unprintable, format_check_details, format_question_details
from autograder.results import QuestionResult, Result, sum_points

Json = dict[str, Any]

NOT_GRADED = "not graded"  # tags an entry whose score is a placeholder
UNFINISHED_MESSAGE = (
    "The hidden checks did not finish, which is no fault of yours. This score is not final: ask for a regrade."
)


def build_results_json(result: Result, hidden_visibility: str = "after_published") -> Json:
    """Build one test entry for each check. Unknown scores are omitted."""
    tests = []
    for number, question in enumerate(result.questions, 1):
        if result.status in ("graded", "grader error"):
            tests += _build_question_tests(question, number, hidden_visibility)
        elif question.override is not None:
            tests += [
                _build_question_tests(question, number, hidden_visibility)[-1]
                | {"output": escape_unprintable(question.comment)}
            ]
    for written in result.written:
        if written.max_points or written.comment:
            score = _build_score_fields(written.score, written.max_points)
            tests.append(
                {"name": written.id, "output": escape_unprintable(written.comment), "visibility": hidden_visibility}
                | score
            )
    tests += [
        build_adjustment(adjustment.label.capitalize(), adjustment.comment, adjustment.points, hidden_visibility)
        for adjustment in result.applied_adjustments
    ]
    notes = (result.message, *result.notes, result.lateness.describe() if result.lateness else "")
    return {
        **({} if result.total is None else {"score": result.total}),
        "output": escape_unprintable("\n".join(filter(None, notes))),
        "output_format": "text",
        "extra_data": {"status": result.status, "possible": result.max_points, "file": escape_unprintable(result.file)},
        "tests": tests,
    }


def build_live_results_json(public: Result, final: Result, hidden_visibility: str) -> Json:
    """Build the results shown before the deadline: the score comes from `final`, all visible text from `public`.

    Written questions are left to Gradescope's own rubrics.
    """
    public_questions = {question.id: question for question in public.questions}
    tests: list[Json] = []
    for number, question in enumerate(final.questions, 1):
        public_question = public_questions.get(question.id, QuestionResult(question.id, ()))
        tests += _build_question_tests(public_question, number, hidden_visibility)
        entries = zip(question.checks, _build_question_tests(question, number, hidden_visibility), strict=False)
        tests += [entry for check, entry in entries if check.hidden]
        public_score = sum_points(check.score for check in question.checks if not check.hidden)
        if public_score is not None and (change := round(public_score - (public_question.score or 0), 6)):
            details = format_question_details(question)
            reason = f"Run with the hidden checks, the public ones gave {public_score:g}.\n{details}"
            entry = build_adjustment(f"{question.id}: change to the public checks", reason, change, hidden_visibility)
            tests.append(entry | {"number": f"{number}.{len(question.checks) + 1}", "tags": [question.id]})
    if final.status != "graded":
        tests.append(build_not_graded_notice(UNFINISHED_MESSAGE, hidden_visibility))
    elif final.notes != public.notes:
        tests.append(build_notice("Notes on the final score", "\n".join(final.notes), hidden_visibility))
    score = sum_points(test.get("score", 0) for test in tests)
    return build_results_json(public) | {"score": score, "tests": tests, "extra_data": {"status": public.status}}


def build_notice(name: str, text: str, visibility: str) -> Json:
    return {"name": name, "output": escape_unprintable(text), "visibility": visibility}


def build_not_graded_notice(reason: str, visibility: str) -> Json:
    return build_notice("Not graded", reason, visibility) | {"status": "failed", "tags": [NOT_GRADED]}


def build_adjustment(name: str, reason: str, points: float, visibility: str) -> Json:
    return build_notice(name, reason, visibility) | _build_score_fields(points, 0)


def _build_question_tests(question: QuestionResult, number: int, hidden_visibility: str) -> list[Json]:
    tests = []
    for index, check in enumerate(question.checks, 1):
        tests.append(
            {
                "name": f"{question.id}: {check.title}",
                "number": f"{number}.{index}",
                "status": "passed" if check.outcome == "passed" else "failed",
                "output": format_question_details(question)
                if check is (question.first_failure or question.checks[0])
                else format_check_details(check),
                "tags": [question.id],
                "visibility": hidden_visibility if check.hidden else "visible",
            }
            | (_build_score_fields(check.score, check.points) if question.override is None else {})
        )
    if question.override is not None:
        override_test = {
            "name": f"{question.id}: set by your instructor",
            "tags": [question.id],
            "visibility": hidden_visibility,
        }
        tests.append(override_test | _build_score_fields(question.override, question.max_points))
    return tests


def _build_score_fields(score: float | None, max_points: float) -> Json:
    return {} if score is None else {"score": score, "max_score": max_points}
