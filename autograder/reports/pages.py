"""The static HTML pages: one student's feedback, and the instructor's report on the class."""

import base64
import hashlib
import os
import re
from collections.abc import Callable, Container, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from importlib.resources import files
from urllib.parse import quote

from jinja2 import BaseLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from autograder.analysis.pairs import SimilarPair
from autograder.reports.excerpts import extract_matched_code, extract_typical_code
from autograder.reports.markup import escape_controls, render_markdown, render_message
from autograder.reports.summary import ClassSummary, ReportRow, get_outcome, sum_code_max_points, sum_code_score
from autograder.reports.symptoms import render_symptom
from autograder.reports.text import OUTCOME_SYMBOLS, escape_unprintable, format_points, format_question_details
from autograder.results import QuestionResult, Result
from autograder.submission.excerpts import extract_failing_code


def render_feedback_page(title: str, student: str, name: str, result: Result) -> str:
    """Render a self-contained page that is safe to give to the student."""
    return _ENVIRONMENT.get_template("feedback.html").render(
        title=title, student=student, name=name, result=replace(result, staff_log="")
    )


def render_report_page(
    title: str,
    rows: Sequence[ReportRow],
    pairs: Sequence[SimilarPair] = (),
    load_result: Callable[[str], Result] | None = None,
) -> str:
    """Render the staff-only report, which links to feedback/FILE_STEM.html.

    `load_result` returns a student's result with its code, if `rows` omit that to save memory.
    """
    rows_by_student = {row.student: row for row in rows}
    return _ENVIRONMENT.get_template("report.html").render(
        title=title,
        rows=rows,
        rows_by_student=rows_by_student,
        summary=ClassSummary(rows),
        pairs=pairs,
        load_result=load_result or (lambda student: rows_by_student[student].result),
        extract_matched_code=extract_matched_code,
        extract_typical_code=extract_typical_code,
        render_code=_render_code_lines,
    )


def create_environment(loader: BaseLoader) -> Environment:
    """Create a template environment with the filters that the static pages and the marking app share."""
    environment = Environment(
        loader=loader,
        autoescape=True,
        finalize=lambda value: escape_controls(value) if type(value) is str else value,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.update(
        OUTCOME_SYMBOLS=OUTCOME_SYMBOLS,
        extract_failing_code=extract_failing_code,
        find_failing_lines=find_failing_lines,
        load_inline_asset=_load_inline_asset,
        render_symptom=render_symptom,
    )
    environment.filters.update(
        advice=_format_advice,
        code_lines=_render_code_lines,
        code_max_points=sum_code_max_points,
        code_score=sum_code_score,
        feedback_url=_get_feedback_url,
        lookup=lambda key, mapping: mapping[key],
        markdown=lru_cache(maxsize=10_000)(render_markdown),  # the report repeats the answers of the feedback pages
        outcome=get_outcome,
        points=format_points,
        prose=render_message,
    )
    return environment


def find_failing_lines(questions: Sequence[QuestionResult], label: str) -> set[int]:
    """Return the lines of the listing `label` at which the first failure of any of `questions` occurred."""
    locations = (question.first_failure.location for question in questions if question.first_failure)
    return {location.line_number for location in locations if location and location.label == label}


def split_code_lines(code: str) -> list[str]:
    """Split `code` where Python does, and escape its unprintable characters."""
    return escape_unprintable(re.sub(r"\r\n?", "\n", code).expandtabs(4).removesuffix("\n")).split("\n")


def join_code_lines(html_lines: Sequence[str], first_line: int = 1, failing_lines: Container[int] = ()) -> Markup:
    """Join lines that are already escaped into a numbered list."""
    items = (
        f'<li class="failing"><mark>{line}</mark></li>' if number in failing_lines else f"<li>{line}</li>"
        for number, line in enumerate(html_lines, first_line)
    )
    return Markup(f'<ol class="code" start="{first_line:d}">{"".join(items)}</ol>')


def _render_code_lines(code: str, first_line: int = 1, failing_lines: Container[int] = ()) -> Markup:
    return join_code_lines(str(escape("\n".join(split_code_lines(code)))).split("\n"), first_line, failing_lines)


def _format_advice(question: QuestionResult) -> list[str]:
    """Return the hint, and the remarks on the score, in the wording that all front ends share."""
    hint = QuestionResult(question.id, checks=(), hint=question.hint)
    return [format_question_details(hint), format_question_details(replace(question, checks=(), hint=""))]


def _get_feedback_url(row: ReportRow) -> str:
    return f"feedback/{quote(os.fsencode(row.file_stem), safe='')}.html"


@cache
def _load_inline_asset(*names: str) -> dict[str, Markup]:
    """Return styles or a script to inline, with the hash that the Content Security Policy allows."""
    text = "".join((files(__package__) / "templates" / name).read_text("utf-8") for name in names)
    digest = base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
    return {"text": Markup(text), "hash": Markup(f"'sha256-{digest}'")}


_ENVIRONMENT = create_environment(PackageLoader(__package__))
