"""Reading an output directory of release 0.1, which had no class record and kept no submitted files.

Its formats are fixed, and its pages escape all text, so regular expressions read them exactly.
"""

import csv
import html
import io
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from autograder.intake.submission import Submission, assign_file_stems
from autograder.results import Listing, Outcome, Status

HEADER = re.compile(r"Feedback for <bdi>(.*?)</bdi>(?: \(<bdi>(.*?)</bdi>\))?</p>\s*<h1>(.*?)</h1>", re.DOTALL)
LISTING = re.compile(r'<section class="card listing">\s*<h3>(.*?)</h3>\s*<ol><li>(.*?)</li></ol>', re.DOTALL)
WRITTEN_ANSWER = re.compile(r'<h3><code>([^<]*)</code></h3>[^\n]*\n(?:(?!<section).)*?dir="auto">([^<]*)<', re.DOTALL)
OVERRIDE_SUFFIX = ": set by your instructor"
LAST_COLUMNS = ["total", "possible", "name", "message"]


@dataclass
class LegacyQuestion:
    score: float | None = None  # with any override
    max_points: float | None = None  # None if only grades.csv was there to read
    checks: list[tuple[str, Outcome, str]] = field(default_factory=list)  # title, outcome and message
    override: float | None = None
    comment: str = ""
    answer: str = ""  # of a written question


@dataclass
class LegacyStudent:
    student: str
    status: Status
    name: str = ""
    title: str = ""  # of the assignment
    message: str = ""
    file: str = ""
    questions: dict[str, LegacyQuestion] = field(default_factory=dict)
    code: list[Listing] = field(default_factory=list)
    is_listed: bool = False  # in grades.csv, which listed only the students of the last command


def read_marks_path(directory: Path) -> str:
    """Return the marks file that the directory remembers, or an empty string."""
    with suppress(OSError, msgspec.DecodeError):
        state = msgspec.json.decode((directory / ".autograder" / "last-run.json").read_bytes(), type=dict[str, Any])
        return str(state.get("marks", ""))
    return ""


def read_students(directory: Path) -> list[LegacyStudent]:
    """Return every student who has a row in grades.csv or a file in results/."""
    rows = _read_grades(directory / "grades.csv")
    students = {s.file_stem: rows[s.student] for s in assign_file_stems([Submission(student) for student in rows])}
    for path in sorted(directory.glob("results/*.json")):
        if student := _read_results(path):
            if row := students.get(path.stem):
                student.student, student.name, student.is_listed = row.student, row.name, True
            with suppress(OSError):
                _add_page(student, (directory / "feedback" / f"{path.stem}.html").read_text("utf-8", "replace"))
            students[path.stem] = student
    # grades.csv escapes some names, so a row may not have been paired with its files.
    paired = {re.sub(r"\W", "", ascii(student.student)) for student in students.values() if student.title}
    return [s for s in students.values() if s.title or re.sub(r"\W", "", ascii(s.student)) not in paired]


def _read_grades(path: Path) -> dict[str, LegacyStudent]:
    """Return nothing if the file is not one that release 0.1 wrote."""
    try:
        header, *rows = csv.reader(io.StringIO(path.read_text("utf-8-sig", "replace")))
        if header[:2] != ["student", "status"] or header[-4:] != LAST_COLUMNS:
            return {}
        students = [_parse_row(header, row) for row in rows if any(row)]
    except OSError, ValueError, IndexError, csv.Error:
        return {}
    return {student.student: student for student in students}


def _parse_row(header: list[str], row: list[str]) -> LegacyStudent:
    student, status, *scores, _, _, name, message = (re.sub(r"(^|;)'(?=[\s\"]*[=+\-@])", r"\1", cell) for cell in row)
    questions = {
        question: LegacyQuestion(float(score) if score else None)
        for question, score in zip(header[2:-4], scores, strict=True)
    }
    return LegacyStudent(student, msgspec.convert(status, Status), name, "", message, "", questions, is_listed=True)


def _read_results(path: Path) -> LegacyStudent | None:
    """Return None if the file is not one that release 0.1 wrote."""
    try:
        results = msgspec.json.decode(path.read_bytes())
        status: Status = msgspec.convert(results["extra_data"]["status"], Status)
        student = LegacyStudent(path.stem, status, message=results["output"], file=results["extra_data"]["file"])
        for test in results["tests"]:
            question_id = test.get("tags", [test["name"]])[0]
            _add_test(student.questions.setdefault(question_id, LegacyQuestion(0, 0)), test, status)
    except OSError, ValueError, LookupError, TypeError, AttributeError:
        return None
    return student


def _add_test(question: LegacyQuestion, test: dict[str, Any], status: Status) -> None:
    score, output = test.get("score"), test.get("output", "")
    if "status" not in test:  # an override, or a written question
        question.score, question.max_points = score, test.get("max_score")
        question.override = score if question.max_points or test["name"].endswith(OVERRIDE_SUFFIX) else None
        question.comment = output or question.comment
        return
    message, _, comment = f"\n{output}".partition("\nComment: ")
    outcome: Outcome = "error" if score is None and status != "graded" else test["status"]
    message = message.removesuffix("\nYour instructor set this score.").strip()
    question.checks.append((test["name"].partition(": ")[2], outcome, message if outcome == "failed" else ""))
    question.comment = comment or question.comment
    question.score = None if score is None or question.score is None else round(question.score + score, 6)
    question.max_points = round((question.max_points or 0) + test.get("max_score", 0), 6)


def _add_page(student: LegacyStudent, page: str) -> None:
    if not (header := HEADER.search(page)):
        return
    label, student_id, student.title = map(html.unescape, header.groups(""))
    student.student, student.name = student_id or label, label if student_id else student.name
    student.code = [
        Listing(html.unescape(label), html.unescape(lines.replace("</li><li>", "\n")))
        for label, lines in LISTING.findall(page)
    ]
    for question_id, answer in WRITTEN_ANSWER.findall(page):
        student.questions.setdefault(html.unescape(question_id), LegacyQuestion()).answer = html.unescape(answer)
