"""The schema of `assignment.toml`, and its parser."""

import difflib
import tomllib
from contextlib import suppress
from dataclasses import dataclass, field, fields, is_dataclass
from datetime import date, datetime, time
from pathlib import Path
from types import UnionType
from typing import Any, Literal, get_args, get_origin

from autograder.errors import UsageError


@dataclass(frozen=True)
class Limits:
    question_seconds: float = 5  # CPU time for all the checks of one question
    statement_seconds: float = 5  # CPU time for one top-level statement
    memory_mb: int = 512
    disk_mb: int = 32
    value_mb: int = 4  # size of one encoded value

    def __post_init__(self) -> None:
        if not all(vars(self).values()):
            raise ValueError("every limit must be above 0")


@dataclass(frozen=True)
class Written:
    prompt: str
    points: float = 0


@dataclass(frozen=True)
class Gradescope:
    hidden_visibility: Literal["after_published", "after_due_date", "hidden", "visible"] = "after_published"
    late_penalty_per_day: float = 0  # fraction of the score deducted for each started day
    late_grace_minutes: float = 0
    looks: int = 0  # submissions that count in each period; 0 sets no budget
    looks_period_hours: float = 24

    def __post_init__(self) -> None:
        if self.late_penalty_per_day > 1:
            raise ValueError("`gradescope.late_penalty_per_day` is a share of the score: write 0.1 for 10%")
        if not 0 < self.looks_period_hours <= 24 * 366:
            raise ValueError("`gradescope.looks_period_hours` must be above 0, and a year at most")


@dataclass(frozen=True)
class Late:
    due: datetime | None = None
    timezone: str = ""  # an IANA name, for a `due` without an offset
    penalty_per_day: float | None = None  # None: as in the `gradescope` table
    grace_minutes: float | None = None

    def __post_init__(self) -> None:
        if (self.penalty_per_day or 0) > 1:
            raise ValueError("`late.penalty_per_day` is a fraction of the score: write 0.1 for 10%")


@dataclass(frozen=True)
class StudentTests:
    file: str = ""  # empty if students write no tests
    points_per_mistake: float = 1
    questions: list[str] = field(default_factory=list)  # whose mistakes count; by default, all

    def __post_init__(self) -> None:
        has_options = self.questions or self.points_per_mistake != 1
        if (self.file or has_options) and not (self.file.endswith(".py") and self.question.isidentifier()):
            raise ValueError(f"`student_tests.file` must be a module's file name, like test_mine.py, not {self.file!r}")

    @property
    def question(self) -> str:
        return self.file.removesuffix(".py")


@dataclass(frozen=True)
class Settings:
    title: str = ""
    rules: str = ""  # Markdown, shown in the notebook, the stub module and the handout's README
    banned: list[str] = field(default_factory=list)  # dotted names of functions or packages
    impure: list[str] = field(default_factory=list)  # questions that may mutate arguments or keep state
    scripts: list[str] = field(default_factory=list)  # questions that are whole programs, each in NAME.py
    given: list[str] = field(default_factory=list)  # names in the solution that the handout includes in full
    data: list[str] = field(default_factory=list)  # files, directories or glob patterns beside assignment.toml
    requirements: list[str] = field(default_factory=list)
    preload: list[str] = field(default_factory=list)  # imported once in the fork server, not in each worker
    cases: int = 50
    seed: int = 0
    limits: Limits = Limits()
    written: dict[str, Written] = field(default_factory=dict)
    student_tests: StudentTests = field(default_factory=StudentTests)
    gradescope: Gradescope = Gradescope()
    late: Late = Late()

    def __post_init__(self) -> None:
        if not self.cases:
            raise ValueError("`cases` must be at least 1")
        for name in self.scripts:
            if not name.isidentifier() or name == "solution":
                raise ValueError(
                    f"`scripts` takes names without `.py`, like greet, other than `solution`: not {name!r}"
                )

    @property
    def answer_file_names(self) -> list[str]:
        """The answers that are files of their own."""
        return [*(f"{name}.py" for name in self.scripts), *filter(None, [self.student_tests.file])]


def read_settings(path: Path) -> Settings:
    try:
        settings: Settings = _parse_value(tomllib.loads(path.read_text(encoding="utf-8-sig")), Settings, "")
    except (OSError, ValueError) as error:
        raise UsageError(f"{path}: {error}") from None
    return settings


def _parse_value(value: Any, annotation: Any, key: str) -> Any:
    if isinstance(annotation, UnionType):  # TOML has no null, so None is only ever a default
        annotation = get_args(annotation)[0]
    if annotation is datetime:
        return _parse_datetime(value, key)
    origin, type_arguments = get_origin(annotation), get_args(annotation)
    expected_type: Any = dict if is_dataclass(annotation) else str if origin is Literal else origin or annotation
    if type(value) is not expected_type and (type(value), expected_type) != (int, float):
        type_descriptions = {dict: "a table", list: "a list", str: "text", int: "a whole number", float: "a number"}
        raise ValueError(f"`{key}` must be {type_descriptions[expected_type]}, not {value!r}")
    if is_dataclass(annotation):
        return _parse_table(value, annotation, f"{key}." if key else "")
    if origin is list:
        return [_parse_value(item, type_arguments[0], f"{key}[{index}]") for index, item in enumerate(value)]
    if origin is dict:
        return {name: _parse_value(item, type_arguments[1], f"{key}.{name}") for name, item in value.items()}
    if origin is Literal and value not in type_arguments:
        raise ValueError(f"`{key}` must be one of {', '.join(type_arguments)}, not {value!r}")
    if expected_type in (int, float) and not 0 <= value < float("inf"):
        raise ValueError(f"`{key}` must be 0 or more, not {value!r}")
    return value


def _parse_datetime(value: object, key: str) -> datetime:
    """Accept a TOML date or date-time, quoted or not. A date means the end of that day."""
    if isinstance(value, str):
        with suppress(ValueError):
            value = datetime.fromisoformat(value) if len(value) > len("2030-01-31") else date.fromisoformat(value)
    if isinstance(value, datetime):
        return value
    if isinstance(value, date):
        return datetime.combine(value, time.max)
    raise ValueError(f"`{key}` must be a date and time, such as 2030-01-31 17:00:00, not {value!r}")


def _parse_table(table: dict[str, Any], annotation: Any, prefix: str) -> Any:
    field_types = {setting.name: setting.type for setting in fields(annotation)}
    for name in table:
        if name not in field_types:
            raise ValueError(f"there is no setting `{prefix}{name}`. {suggest_name(name, list(field_types))}")
    if annotation is Written and "prompt" not in table:
        raise ValueError(f"`{prefix}prompt` is missing")
    return annotation(**{name: _parse_value(value, field_types[name], prefix + name) for name, value in table.items()})


def suggest_name(name: str, candidates: list[str]) -> str:
    matches = difflib.get_close_matches(name.lower(), candidates, n=1)
    return f"Did you mean `{matches[0]}`?" if matches else f"Choose from: {', '.join(candidates)}."
