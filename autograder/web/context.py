"""What a request handler works with: the app's state, the marker's settings, URLs and templates."""

import re
import time
from dataclasses import dataclass, field, replace
from typing import NamedTuple
from urllib.parse import unquote, urlencode

from jinja2 import ChoiceLoader, PackageLoader
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse

from autograder.analysis.failures import Symptom
from autograder.reports.pages import create_environment
from autograder.web.cells import CellRenderer, render_code
from autograder.web.editing import describe_mark
from autograder.web.exporter import BackgroundExporter
from autograder.web.groupings import BY_ANSWER, GROUPINGS
from autograder.web.index import ClassIndex, Grouping, QuestionIndex, compute_alias

MAX_NAME_CHARACTERS = 60
PRESENCE_SECONDS = 180  # how long after opening an answer a marker counts as working on it


class Presence(NamedTuple):
    question_id: str
    student: str
    opened_at: float


@dataclass
class AppState:
    """Handlers run one at a time on the event loop, and never await while they use the index."""

    index: ClassIndex
    exporter: BackgroundExporter
    presences: dict[str, Presence] = field(default_factory=dict)  # by marker


class RequestContext:
    def __init__(self, request: Request) -> None:
        self.state: AppState = request.app.state.marking
        self.index: ClassIndex = self.state.index
        self.record = self.index.record
        self.parameters = request.query_params
        self.marker = " ".join(unquote(request.cookies.get("autograder-marker", "")).split())[:MAX_NAME_CHARACTERS]
        self.hides_names = request.cookies.get("autograder-hide-names") == "1"

    def get_question(self, question_id: str) -> QuestionIndex:
        if question_id not in self.index.questions:
            raise HTTPException(404, f"The assignment has no question “{question_id}”.")
        return self.index.questions[question_id]

    def get_student(self, alias: str) -> str:
        if alias not in self.index.students_by_alias:
            raise HTTPException(404, "That student is not in the class.")
        return self.index.students_by_alias[alias]

    def get_grouping(self, name: str) -> Grouping:
        if name and name not in GROUPINGS:
            raise HTTPException(404, f"There is no grouping “{name}”.")
        return GROUPINGS.get(name, BY_ANSWER)

    def get_integer(self, name: str, default: int) -> int:
        text = self.parameters.get(name, "")
        return int(text) if text.isdecimal() and len(text) < 16 else default

    def find_other_markers(self, question_id: str) -> dict[str, str]:
        """Return the student whose answer each other marker has open."""
        earliest = time.monotonic() - PRESENCE_SECONDS
        return {
            marker: presence.student
            for marker, presence in self.state.presences.items()
            if marker != self.marker and presence.question_id == question_id and presence.opened_at > earliest
        }

    def format_student(self, student: str) -> str:
        """Templates show a student only through this, so that the switch that hides names covers every page."""
        if self.hides_names:
            return f"Student {compute_alias(student)[:6]}"
        name = self.index.submissions[student].name if student in self.index.submissions else ""
        return f"{name} ({student})" if name and name != student else student

    def format_label(self, label: str) -> str:
        """A label may include a file name, which may contain the student's name."""
        if not self.hides_names:
            return label
        return match[0] if (match := re.match(r"cell \d+\b", label)) else "module"

    def redact_symptom(self, symptom: Symptom) -> Symptom:
        """A message may include a file name too."""
        return replace(symptom, message="") if self.hides_names else symptom

    def render_page(self, template: str, status_code: int = 200, **values: object) -> HTMLResponse:
        page = _ENVIRONMENT.get_template(template).render(context=self, cell_renderer=CellRenderer(), **values)
        return HTMLResponse(page.encode(errors="replace"), status_code)


def build_url(path: str, student: str = "", **parameters: object) -> str:
    """`student` is replaced by its alias, so that the address bar shows no name."""
    query = urlencode(parameters | ({"student": compute_alias(student)} if student else {}))
    return f"{path}?{query}" if query else path


_ENVIRONMENT = create_environment(ChoiceLoader([PackageLoader(__package__), PackageLoader("autograder.reports")]))
_ENVIRONMENT.globals.update(
    GROUPINGS=GROUPINGS,
    build_url=build_url,
    compute_alias=compute_alias,
    describe_mark=describe_mark,
    render_code=render_code,
)
