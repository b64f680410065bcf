"""Expanding nbgrader's `AUTOTEST` lines into assertions on the solution's values, as `autotests.yml` prescribes."""

import hashlib
import json
import re
from collections.abc import Iterator
from typing import Any

import jinja2
from IPython.lib.pretty import pretty
from msgspec import structs

from autograder.assignment.notebook import AutotestTemplates, CellQuestion, SourceNotebook
from autograder.assignment.readers.common import serialize_handout
from autograder.assignment.readers.nbgrader import AUTOTEST_DIRECTIVE
from autograder.errors import UsageError
from autograder.grading.notebook.reference import run_solution
from autograder.submission.timeline import Timeline


def expand_autotests(solution: Timeline, templates: AutotestTemplates) -> SourceNotebook:
    notebook = solution.notebook
    cells, questions = list(notebook.cells), []
    for question in notebook.questions:
        if AUTOTEST_DIRECTIVE.search(question.tests[0].code):
            question = _expand_question(solution, question, templates)
            test = question.tests[0]
            cells[question.cell_index] = structs.replace(
                cells[question.cell_index], solution=test.code, handout=test.public_code
            )
        questions.append(question)
    handout = json.loads(notebook.handout_json)
    for cell_json, cell in zip(handout["cells"], cells, strict=True):
        cell_json["source"] = cell.handout
    return structs.replace(
        notebook,
        cells=tuple(cells),
        questions=tuple(questions),
        handout_json=serialize_handout(handout),
        autotest_templates=None,
    )


def _expand_question(solution: Timeline, question: CellQuestion, templates: AutotestTemplates) -> CellQuestion:
    [test] = question.tests
    expansions: dict[int, str] = {}
    lines, start = test.code.split("\n"), 0
    try:
        with run_solution(solution, question.id, frozenset(re.findall(r"\w+", test.code))) as namespace:
            exec(templates.setup, namespace)
            for index, line in enumerate(lines):
                if directive := AUTOTEST_DIRECTIVE.match(line):
                    exec("\n".join(lines[start:index]), namespace)
                    start = index + 1
                    expansions[index] = "\n".join(_expand_directive(directive, templates, namespace))
    except Exception as error:  # the test then fails on the solution, which is a grader error for its question
        code = f"raise RuntimeError({f'AUTOTEST cannot be evaluated: {type(error).__name__}: {error}'!r})"
        return structs.replace(question, tests=(structs.replace(test, code=code, public_code=code),))
    public_indexes = set(_find_subsequence(test.public_code.split("\n"), lines))

    def render(indexes: Any) -> str:
        body = [expansions.get(index, lines[index]) for index in sorted(indexes)]
        return "\n".join([templates.setup, *body, templates.success] if expansions.keys() & indexes else body)

    expanded = structs.replace(test, code=render(range(len(lines))), public_code=render(public_indexes))
    return structs.replace(question, tests=(expanded,))


def _expand_directive(
    directive: re.Match[str], templates: AutotestTemplates, namespace: dict[str, Any]
) -> Iterator[str]:
    def evaluate(expression: str) -> str:
        text: str = pretty(eval(expression, namespace))
        return text.strip('"').strip("'")  # what nbgrader reads from its kernel

    for snippet in filter(None, map(str.strip, directive["expressions"].split(";"))):
        type_name = evaluate(_render(templates.dispatch, snippet=snippet))
        for entry in templates.templates.get(type_name) or templates.templates["default"]:
            expression = _render(templates.normalize, snippet=_render(entry["test"], snippet=snippet))
            if "HASHED" in directive["prefix"]:
                if not templates.hash:
                    raise UsageError("autotests.yml has no `hash` template")
                salt = hashlib.sha256(directive.string.encode() + snippet.encode()).hexdigest()[:6]
                expression = _render(templates.hash, snippet=expression, salt=salt)
            message = _render(entry["fail"], snippet=snippet).replace('"', '\\"')
            yield _render(templates.check, snippet=expression, value=evaluate(expression), message=message)


def _render(template: str, **fields: str) -> str:
    return str(jinja2.Template(template).render(fields))


def _find_subsequence(part: list[str], whole: list[str]) -> Iterator[int]:
    """Yield the index in `whole` of each line of `part`."""
    remaining = iter(enumerate(whole))
    for line in part:
        yield from next(([index] for index, candidate in remaining if candidate == line), [])
