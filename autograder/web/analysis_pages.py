"""The pages that list a question's groups of failures, and the class's similar pairs."""

from starlette.exceptions import HTTPException
from starlette.responses import Response

from autograder.reports.excerpts import extract_matched_code, extract_typical_code
from autograder.web.context import RequestContext

GROUP_PAGE_SIZE, PAIR_PAGE_SIZE = 10, 40
MAX_PAIR_LINES = 1500


def show_groups(context: RequestContext) -> Response:
    question, start = context.get_question(context.parameters.get("question", "")), context.get_integer("start", 0)
    groups = question.failure_groups[start : start + GROUP_PAGE_SIZE]
    typical_members = [group.typical_member for group in groups]
    excerpts = [extract_typical_code(context.record.load_result(each.student), each) for each in typical_members]
    return context.render_page(
        "groups.html",
        question=question,
        rows=[*zip(groups, excerpts, strict=True)],
        start=start,
        page_size=GROUP_PAGE_SIZE,
    )


def show_pairs(context: RequestContext) -> Response:
    pairs, start = context.index.get_similar_pairs(), context.get_integer("start", 0)
    return context.render_page("pairs.html", pairs=pairs, start=start, page_size=PAIR_PAGE_SIZE)


def show_pair(context: RequestContext) -> Response:
    """The URL names the students, since a pair's rank changes with the class."""
    students = [context.get_student(context.parameters.get(name, "")) for name in ("student", "other")]
    with context.record.begin_transaction():  # the matches are positions in the code that is read here
        pairs = context.index.get_similar_pairs() or []
        rank = context.index.pair_ranks.get((students[0], students[1]))
        if rank is None:
            raise HTTPException(404, "These students are not a listed pair.")
        first_code, second_code = (context.record.load_result(student).code for student in students)
    rows = extract_matched_code(pairs[rank], first_code, second_code, MAX_PAIR_LINES)
    return context.render_page("pair.html", pairs=pairs, rank=rank, rows=rows)
