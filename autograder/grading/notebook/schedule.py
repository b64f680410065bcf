"""Choosing the statements that one run of a notebook executes."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator

from autograder.grading.notebook.analysis import get_imported_module
from autograder.submission.program import Program
from autograder.submission.statements import Statement
from autograder.submission.timeline import Point, TimedStep, Timeline, create_steps

# Statements whose effect no name carries.
SIDE_EFFECT = re.compile(
    r"\b(seed|set_\w*options?|simplefilter|filterwarnings|setrecursionlimit|chdir|open|to_csv|save\w*|writefile)\b"
    r"|\b(sys\.path|os\.environ|rcParams|getcontext)\b"
)
DISPLAY = re.compile(
    r"(plt|sns|px)\.|(print|display|help|interact|interactive|assert)\b|[\w.]+$"
    r"|[\w.]+\.(plot|show|hist|scatter|barh?|head|describe|summary)[(.]"
)


class Schedule:
    """The steps of one run, which can be stopped at any point."""

    def __init__(self, timeline: Timeline, steps: Iterable[TimedStep]) -> None:
        self.steps = sorted(steps, key=lambda timed: timed.point)
        self.program: Program = timeline.create_program(timed.step for timed in self.steps)

    def count_steps_before(self, point: Point) -> int:
        return bisect_left(self.steps, point, key=lambda timed: timed.point)


def list_test_steps(timeline: Timeline, *, hidden: bool, is_in_worker: bool) -> Iterator[TimedStep]:
    """Yield the statements of test cells that later cells may rely on, since a kernel would have run them.

    Where the tests run in the grader process, the worker repeats only their public bindings.
    """
    for question in timeline.notebook.questions:
        point = timeline.points[question.id]._replace(is_after_test=True)
        for test in question.tests:
            code = test.code if hidden and is_in_worker else test.public_code
            for step in create_steps(f"the test {test.name}", code) if test.style == "cell" else ():
                statement = step.statement
                is_binding = statement.is_definition or re.match(r"[\w, ]+=[^=]", statement.text)
                if is_binding or (is_in_worker and not statement.text.startswith("assert")):
                    yield TimedStep(point, step)


def remove_demonstrations(
    timeline: Timeline, steps: list[TimedStep], tested_names: frozenset[str], *, keeps_displays: bool
) -> list[TimedStep]:
    """Keep the student's own statements, and those of the handout that they or the tests may depend on."""
    steps = [timed for timed in steps if timed.is_own or keeps_displays or not _is_display(timed.step.statement)]
    roots = {timed.step for timed in steps if timed.is_own or _has_side_effect(timed.step.statement)}
    names = tested_names.union(*(step.statement.reads for step in roots))
    required = roots | timeline.create_program(timed.step for timed in steps).find_required_steps(names)
    return [timed for timed in steps if timed.step in required]


def select_test_steps(timeline: Timeline, test_steps: list[TimedStep], names: frozenset[str]) -> list[TimedStep]:
    """Keep those of `test_steps` that may affect `names`."""
    required = timeline.create_program(timed.step for timed in test_steps).find_required_steps(names)
    return [timed for timed in test_steps if timed.step in required]


def _is_display(statement: Statement) -> bool:
    return not statement.binds and bool(DISPLAY.match(statement.text)) and not _has_side_effect(statement)


def _has_side_effect(statement: Statement) -> bool:
    if statement.is_definition:
        return statement.text.startswith("import") and "." in statement.text and bool(get_imported_module(statement))
    return bool(SIDE_EFFECT.search(statement.text))
