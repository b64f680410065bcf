"""A source notebook with all that has been learnt about it, before any student is graded."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from msgspec import structs

from autograder.assignment.notebook import CellQuestion, CellTest, SourceNotebook
from autograder.grading.notebook.analysis import NotebookAnalysis
from autograder.grading.notebook.reference import NotebookReference
from autograder.results import CheckResult
from autograder.runner.cell_namespace import NameBindings
from autograder.submission.timeline import Timeline

MAX_TITLE_LENGTH = 200
ONLY_READS = re.compile(r"^(?!.*(to_|save|write|dump)).*\b(read_\w+|loadtxt|genfromtxt|np\.load)\(")

type TestId = tuple[str, str]  # the question's id and the test's name
type Outcomes = dict[str, list[CheckResult]]  # by question id


@dataclass(frozen=True)
class PreparedNotebook:
    analysis: NotebookAnalysis
    solution: Timeline
    references: Mapping[str, NotebookReference]  # by question id; they cache the solution's values
    directory: Path  # of the data files
    seed: int
    case_count: int  # for each `@given`
    runs_demonstrations: bool = False  # true if the solution passes more tests when no statement is skipped
    in_worker: Mapping[TestId, str] = field(default_factory=dict)  # why each cannot run in the grader process
    errors: Mapping[TestId, str] = field(default_factory=dict)  # how the solution fails each

    @property
    def notebook(self) -> SourceNotebook:
        return self.analysis.notebook

    @cached_property
    def bindings(self) -> dict[str, NameBindings]:
        """By question id."""
        analysis, bindings = self.analysis, {}
        for question in self.notebook.questions:
            bindings[question.id] = NameBindings(
                *analysis.find_bindings(question),
                solution_names=analysis.find_bound_names(question.cell_index),
                student_modules=analysis.student_modules,
                reference=self.references[question.id],
            )
        return bindings

    @cached_property
    def readable_paths(self) -> frozenset[Path]:
        """The files that a test may read in the grader process: those that no answer can have written."""
        source, lines = self.analysis.source, self.analysis.answer_text.split("\n")
        answer_text = "\n".join(line for line in lines if not ONLY_READS.search(line))
        paths = map(Path, (*source.public_files, *source.worker_files, *source.test_files))
        return frozenset((self.directory / path).resolve() for path in paths if path.name not in answer_text)


def select_tests(question: CellQuestion, *, hidden: bool) -> Iterator[tuple[CellTest, CheckResult]]:
    """Yield each test with a result whose outcome is not known yet.

    Without `hidden`, a test that is partly hidden is reduced to its public part, which is worth nothing.
    """
    for test in question.tests:
        is_hidden = test.public_code != test.code
        if is_hidden and not hidden:
            if not re.search(r"^\s*[^#\s]", test.public_code, re.MULTILINE):
                continue
            test, is_hidden = structs.replace(test, code=test.public_code, points=0), False
        yield test, CheckResult(test.name, _get_title(test), test.points, is_hidden, "error")


def _get_title(test: CellTest) -> str:
    """Return the first line of the test's docstring, or else its name."""
    match = re.match(r"(?:def .*\n)?\s*(?:\"\"\"|''')\s*([^\n]+?)(?:\"\"\"|'''|\n)", test.code)
    return match[1][:MAX_TITLE_LENGTH] if match else f"Test {test.name}"
