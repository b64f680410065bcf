"""Synthetic submissions, assembled from an assignment's known answers, for the demo and the benchmark."""

import ast
import json
import random
import shutil
from collections.abc import Collection
from functools import cache, cached_property
from pathlib import Path

from autograder.assignment.directory import Assignment
from autograder.assignment.outline import get_defined_name, parse_file
from autograder.authoring.standalone import extract_source, get_declared_question
from autograder.authoring.synthetic_text import answer_in_module, answer_in_notebook
from autograder.errors import UsageError
from autograder.files import write_atomically
from autograder.submission.written import PLACEHOLDER

FIRST_NAMES = "Ada Bao Chidi Dara Emre Farah Goran Hana Ines Jun Kofi Lena Mateo Noor Oren Priya Rosa Sven Tariq Zoë"
LAST_NAMES = "Abara Berg Costa Dubois Endo Flores Gill Haddad Ito Jansen Kaur Lund Mensah Novak Ortiz Park Quinn Rossi"
MARKER_FILE = ".made-up"
# Indexes of the students whose submissions demonstrate a failure mode.
FATAL_BODIES = {5: "while True:\n        pass", 11: "import ctypes\n    ctypes.string_at(0)"}
PDF_INDEX, TRUNCATED_NOTEBOOK_INDEX = 13, 17


class Answers:
    """An assignment's known answers as source code, and builders of submissions that contain them."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment, self.names = assignment, list(assignment.outline.names)
        files = sorted(
            {*assignment.public_directory.glob("*.py"), *assignment.reference_directory.glob("*.py")}
            - {assignment.stub_module_path}
        )
        self._modules = {file.stem: parse_file(file).body for file in files if not file.name.startswith("test_")}
        self._defining_modules = {(name, "solution"): "solution" for name in self.names}
        self._get_source = cache(self._extract_source)
        self.right = {name: {"solution": self._get_default_source(name, "solution")} for name in self.names}
        self.wrong: dict[str, dict[str, str]] = {name: {} for name in self.names}
        for module, sources in (("alternatives", self.right), ("mistakes", self.wrong)):
            for node in self._modules.get(module, []):
                for question in filter(None, map(get_declared_question, getattr(node, "decorator_list", []))):
                    self._defining_modules[question, get_defined_name(node)] = module
                    sources[question][get_defined_name(node)] = self._get_default_source(
                        question, get_defined_name(node)
                    )

    def get_sources(self, labels: dict[str, str]) -> dict[str, str]:
        """Return the source of each labelled answer. None calls an alternative, which may return any container."""
        sources, reusable = {}, list[str]()
        for question, label in labels.items():
            sources[question] = self._get_source(question, label, tuple(reusable))
            if label == "solution" or label in self.wrong[question]:
                reusable.append(question)
        return sources

    def render_module(self, sources: dict[str, str]) -> str:
        """Return the stub module with the stubs in `sources` replaced."""
        text = self.assignment.stub_module_path.read_text(encoding="utf-8")
        for name, source in sources.items():
            text = text.replace(self._stubs[name], source)
        return text

    def render_notebook(self, sources: dict[str, str], written_answer: str = PLACEHOLDER) -> str:
        notebook = json.loads(self.assignment.stub_notebook_path.read_bytes())
        answered = {self._stubs[name]: source for name, source in sources.items()}
        for cell in notebook["cells"]:
            text = "".join(cell["source"])
            cell["source"] = answered.get(text, text).replace(f"*{PLACEHOLDER}*", written_answer)
        return json.dumps(notebook, indent=1)

    def choose_labels(self, rng: random.Random, wrong: Collection[str]) -> dict[str, str]:
        """Choose an answer for each question, with Zipf weights: a mistake for those in `wrong`, else a right one."""
        labels = {}
        for name in self.names:
            choices = list((self.wrong if name in wrong else self.right)[name])
            [labels[name]] = rng.choices(choices, [1 / rank for rank in range(1, len(choices) + 1)])
        return labels

    def draw_sources(self, rng: random.Random, mistake_count: int) -> tuple[dict[str, str], list[str]]:
        """Return a source for every question, and the `mistake_count` questions whose source is wrong."""
        wrong = rng.sample([name for name in self.names if self.wrong[name]], mistake_count)
        return self.get_sources(self.choose_labels(rng, wrong)), wrong

    @cached_property
    def _stubs(self) -> dict[str, str]:
        text = self.assignment.stub_module_path.read_text(encoding="utf-8")
        return {get_defined_name(node): ast.get_source_segment(text, node) or "" for node in ast.parse(text).body}

    def _get_default_source(self, question: str, label: str) -> str:
        return self._get_source(question, label, tuple(self.names[: self.names.index(question)]))

    def _extract_source(self, question: str, label: str, reused_questions: tuple[str, ...]) -> str:
        name = question if label == "solution" else label
        return extract_source(self._modules, self._defining_modules[question, label], name, question, reused_questions)


def write_class(assignment: Assignment, directory: Path, student_count: int, seed: int = 0) -> None:
    """Write a synthetic class: mostly right answers, some unfinished, one infinite loop, one crash, two bad files."""
    if directory.is_dir() and any(directory.iterdir()) and not (directory / MARKER_FILE).exists():
        raise UsageError(f"{directory} holds files that are not the demo's. Choose another directory with -o.")
    shutil.rmtree(directory, ignore_errors=True)
    write_atomically(directory / MARKER_FILE, "")
    answers, rng = Answers(assignment), random.Random(seed)
    names = [f"{first} {last}" for first in FIRST_NAMES.split() for last in LAST_NAMES.split()]
    rng.shuffle(names)
    for index in range(student_count):
        repetition, name_index = divmod(index, len(names))
        student = f"{names[name_index]} {repetition + 1}" if repetition else names[name_index]
        suffix, content = _make_submission(answers, index, rng)
        write_atomically(directory / student / f"{assignment.name}{suffix}", content)


def _make_submission(answers: Answers, index: int, rng: random.Random) -> tuple[str, str]:
    """Return the file suffix and the content of the submission of student `index`."""
    sources, _ = answers.draw_sources(rng, rng.choice([0, 0, 1, 1, 2, 3]))
    if index % 9 == 8:  # unfinished
        sources = dict(list(sources.items())[: rng.randrange(1, len(sources))])
    if body := FATAL_BODIES.get(index):
        sources[answers.names[-1]] = f"def {answers.names[-1]}(*arguments):\n    {body}"
    if index % 3:
        suffix, content = ".ipynb", answer_in_notebook(answers.render_notebook(sources), rng)
    else:
        suffix, content = ".py", answer_in_module(answers.render_module(sources), rng)
    if index == PDF_INDEX:
        return ".pdf", "%PDF-1.7"
    return (".ipynb", content[:900]) if index == TRUNCATED_NOTEBOOK_INDEX else (suffix, content)
