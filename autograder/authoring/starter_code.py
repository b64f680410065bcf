"""Generates the stub module and the stub notebook from the solution."""

import ast
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from autograder.assignment.directory import Assignment
from autograder.assignment.outline import get_defined_name, list_defined_names, parse_file
from autograder.authoring.solution_layout import Role, classify_statements
from autograder.authoring.solution_source import SolutionSource
from autograder.errors import UsageError
from autograder.reports.text import format_points
from autograder.submission.definitions import parse_source
from autograder.submission.written import PLACEHOLDER, format_answer_heading, format_answer_variable

PLACEHOLDER_CELL = re.compile(r"# (setup|written|submit|exercise: *(\S+))")
MODULE_INSTRUCTIONS = (
    "Replace each stub with your own code. To check your work, run `python -m autograder check` or `pytest`."
)
SUBMIT_INSTRUCTIONS = """\
## Hand in

Restart the kernel and run all cells, to be sure that nothing depends on a cell that you have since changed.
The checks here are the public ones. Hidden checks, on other inputs, run when your work is graded."""
EXPORT_INSTRUCTIONS = """\
The next cell makes the zip to hand in, and says what it scores on the public checks. Save the notebook if it asks
you to. You can also hand in this `.ipynb` file itself, once it is saved, and on Colab that is the only way."""


@dataclass
class _Exercise:
    """The code of one question, and the top-level statements that surround it."""

    before: list[str]
    code: str
    after: list[str] = field(default_factory=list)


class StarterCode:
    """With `solved=True`, the solution's answers replace the stubs, as in a student's finished files."""

    def __init__(self, assignment: Assignment, max_points: dict[str, float], *, solved: bool = False) -> None:
        self.assignment, self.max_points = assignment, max_points
        self._lesson_path = assignment.reference_directory / "lesson.md"
        self._source, self._solved = SolutionSource(assignment.solution_path), solved
        module = parse_file(assignment.solution_path)
        self._statements = classify_statements(module, assignment.outline.names, assignment.settings.given)
        self._script_task = ast.get_docstring(module) or "" if assignment.is_script else ""
        if assignment.is_script:  # its other statements are the answer
            asked_names = {*assignment.outline.names, *assignment.settings.given}
            self._statements = [each for each in self._statements if get_defined_name(each.node) in asked_names]
        self._imports = self._source.join_imports(self._select_nodes(Role.IMPORT))
        self._setup = [self._source.get_commented_text(node) for node in self._select_nodes(Role.SETUP)]
        self._exercises = self._build_exercises()

    def render_module(self) -> str:
        settings = self.assignment.settings
        if authored_stub := self._read_authored_stub():
            return authored_stub
        docstring = "\n\n".join(
            filter(None, [self.assignment.title, self._script_task, MODULE_INSTRUCTIONS, settings.rules.strip()])
        )
        docstring = docstring.replace("\\", "\\\\").replace('"""', "'''")
        header, parts = f'"""{docstring}\n"""\n\n{self._imports}'.rstrip(), self._setup[:]
        for name, exercise in self._exercises.items():
            comment = f"# {_describe_points(self.max_points[name])}\n" if name in self.max_points else ""
            parts += [*exercise.before, comment + exercise.code, *exercise.after]
        for name, written in settings.written.items():
            prompt = textwrap.fill(" ".join(written.prompt.split()), 100, initial_indent="# ", subsequent_indent="# ")
            parts.append(f'{prompt}\n{format_answer_variable(name)} = """\n{PLACEHOLDER}\n"""')
        body = "\n\n\n".join(parts)
        separator = "\n\n\n" if re.match(r"(#.*\n)*(def |class |@)", body) else "\n\n"  # PEP 8
        return f"{header}{separator}{body}\n"

    def render_notebook(self) -> str:
        template = self._read_template()
        placeholders = [
            PLACEHOLDER_CELL.fullmatch(cell.source.strip()) if cell.cell_type == "code" else None for cell in template
        ]
        exercise_names = [match[2] for match in placeholders if match and match[2]]
        self._validate_placeholders({match[1] for match in placeholders if match}, exercise_names)
        cells: list[NotebookNode] = []
        for cell, placeholder in zip(template, placeholders, strict=True):
            cells += self._expand_placeholder(placeholder, exercise_names) if placeholder else [cell]
        for number, cell in enumerate(cells, start=1):
            cell.update(id=f"cell-{number}", metadata={})
        kernelspec = {"display_name": "Python 3", "language": "python", "name": "python3"}
        return str(nbformat.writes(new_notebook(cells=cells, metadata={"kernelspec": kernelspec}))) + "\n"

    def render_answer_files(self) -> dict[str, str]:
        """Return the stub of each script and of the student's tests: the docstring of its solution."""
        stubs = {}
        for name, source in self.assignment.read_answer_files().items():
            task = ast.get_docstring(parse_source(source)) or "Write your code in this file."
            docstring = task.replace("\\", "\\\\").replace('"""', "'''")
            stubs[name] = f'"""{docstring}\n"""\n'
        stubs.pop(self.assignment.stub_module_path.name, None)
        return stubs

    def _read_authored_stub(self) -> str:
        """An existing suite may come with a stub of its own, which is kept."""
        path = self.assignment.stub_module_path
        has_stub = self.assignment.check_files.suite_paths and path.is_file() and not self._solved
        text = path.read_text(encoding="utf-8-sig") if has_stub else ""
        return "" if MODULE_INSTRUCTIONS in text or not text.strip() else text

    def _list_exercise_names(self) -> list[str]:
        """A name that only a suite uses is not a question, and a script or a suite has no stub here."""
        return list(dict.fromkeys([*self._exercises, *self.max_points]))

    def _select_nodes(self, role: Role) -> list[ast.stmt]:
        return [statement.node for statement in self._statements if statement.role is role]

    def _build_exercises(self) -> dict[str, _Exercise]:
        last_definitions = {name: s.node for s in self._statements for name in list_defined_names(s.node)}
        exercises: dict[str, _Exercise] = {}
        pending: list[str] = []
        for statement in self._statements:
            node = statement.node
            if statement.role is Role.QUESTION:
                names = [name for name in list_defined_names(node) if name in self.assignment.outline.names]
                for name in (name for name in names if name not in exercises):
                    stub = self._source.make_stub(last_definitions[name], name)
                    exercises[name], pending = (
                        _Exercise(pending, self._source.get_text(node) if self._solved else stub),
                        [],
                    )
            elif statement.role is Role.STEP or (statement.role is Role.ANSWER and self._solved):
                pending.append(self._source.get_commented_text(node))
        if exercises:
            next(reversed(exercises.values())).after = pending
        return exercises

    def _read_template(self) -> list[NotebookNode]:
        """Return the cells of `lesson.md`, or a default lesson that lists the exercises in order."""
        if self._lesson_path.is_file():
            import jupytext

            return list(jupytext.reads(self._lesson_path.read_text(encoding="utf-8-sig"), "md").cells)
        placeholders = ["setup", *(f"exercise: {name}" for name in self._list_exercise_names()), "written", "submit"]
        return [new_markdown_cell(f"# {self.assignment.title}"), *(new_code_cell(f"# {p}") for p in placeholders)]

    def _validate_placeholders(self, placeholders: set[str], exercise_names: list[str]) -> None:
        for name in sorted({*exercise_names, *self._list_exercise_names()}):
            if name not in self._list_exercise_names():
                raise UsageError(f"{self._lesson_path} has a cell, but no question, for `# exercise: {name}`.")
            if exercise_names.count(name) != 1:
                raise UsageError(f"{self._lesson_path} must have exactly one cell `# exercise: {name}`.")
        for required in ["setup", "written"] if self.assignment.settings.written else ["setup"]:
            if required not in placeholders:
                raise UsageError(f"{self._lesson_path} must have a cell `# {required}`.")

    def _expand_placeholder(self, placeholder: re.Match[str], exercise_names: list[str]) -> Iterator[NotebookNode]:
        if name := placeholder[2]:
            return self._make_exercise_cells(name, exercise_names.index(name) + 1)
        expanders = {"setup": self._make_setup_cells, "written": self._make_written_cells, "submit": _make_submit_cells}
        return expanders[placeholder[1]]()

    def _make_exercise_cells(self, name: str, number: int) -> Iterator[NotebookNode]:
        exercise = self._exercises.get(name, _Exercise([], ""))
        yield from map(new_code_cell, exercise.before)
        points_label = f" ({_describe_points(self.max_points[name])})" if name in self.max_points else ""
        yield new_markdown_cell(f"### Exercise {number}: `{name}`{points_label}")
        if f"{name}.py" in self.assignment.settings.answer_file_names:
            yield new_markdown_cell(f"Write this in the file `{name}.py`, save it, and hand it in too.")
        if exercise.code:
            yield new_code_cell(exercise.code)
        if name in self.max_points:
            yield new_code_cell(f'grader.check("{name}")')
        yield from map(new_code_cell, exercise.after)

    def _make_setup_cells(self) -> Iterator[NotebookNode]:
        if rules := self.assignment.settings.rules:
            yield new_markdown_cell(f"**Rules for every function**\n\n{rules.strip()}")
        yield from map(new_code_cell, filter(None, [self._imports, *self._setup]))
        names = "create_grader, when_ready" if self._lesson_path.is_file() else "create_grader"
        yield new_code_cell(f"from autograder.lesson import {names}\n\ngrader = create_grader()")

    def _make_written_cells(self) -> Iterator[NotebookNode]:
        questions = self.assignment.settings.written
        if questions:
            yield new_markdown_cell("## In your own words")
        for number, (name, written) in enumerate(questions.items(), start=1):
            points_label = f" ({_describe_points(written.points)})" if written.points else ""
            yield new_markdown_cell(f"**Question {number}{points_label}.** {written.prompt.strip()}")
            yield new_markdown_cell(f"{format_answer_heading(name)}\n\n*{PLACEHOLDER}*")


def _make_submit_cells() -> Iterator[NotebookNode]:
    yield from (new_markdown_cell(SUBMIT_INSTRUCTIONS), new_code_cell("grader.check_all()"))
    yield from (new_markdown_cell(EXPORT_INSTRUCTIONS), new_code_cell("grader.export()"))


def _describe_points(points: float) -> str:
    return "1 point" if points == 1 else f"{format_points(points)} points"
