"""otter, nbgrader and plain pytest, each set up as its own users would, with our checks run in process."""

import ast
import compileall
import json
import os
import shutil
import sqlite3
import tempfile
from abc import ABC, abstractmethod
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from typing import Any, ClassVar
from xml.etree import ElementTree

import nbformat

from autograder.assignment.directory import PACKAGE_DIRECTORY
from autograder.assignment.outline import parse_file
from autograder.files import write_atomically
from autograder.grading.answer_key import AnswerKey
from benchmarks.environments import ensure_environment, get_installed_version
from benchmarks.measure import Cost, measure_command
from benchmarks.students import Student

Scores = dict[str, float]  # by question

# Replaces autograder.checks.declarations, which would make otter and nbgrader import pytest.
DECLARATIONS_MODULE = """\
agrees_with_reference = declare_reference_check = None

def question(name, *, points):
    return lambda test: test
"""
OTTER_FILE = "from otter.test_files import test_case\n\nOK_FORMAT = False\nname = {question!r}\n"
OTTER_CASE = """
@test_case(points={check.points}, hidden={check.hidden})
def {check.name}(env):
    import plain
    plain.run_check({check.name!r}, env)
"""
CONFTEST = """\
import importlib
import plain
import pytest

def pytest_collection_modifyitems(items):
    for item in items:
        plain.apply_seed(item.function)

@pytest.fixture(scope="session")
def student():
    return importlib.import_module("submission")

@pytest.fixture(scope="session")
def reference():
    return importlib.import_module("solution")

@pytest.fixture
def seed(request):
    return plain.PLAN["checks"][request.node.name]["seed"]
"""


class Peer(ABC):
    name: str
    requirements: ClassVar[list[str]]  # the peer itself first

    def __init__(self, key: AnswerKey, work_directory: Path) -> None:
        self.key, self.checks = key, [check for checks in key.questions.values() for check in checks]
        self.home_directory, self.environment = (
            Path(tempfile.mkdtemp(dir=work_directory)),
            ensure_environment(self.requirements),
        )
        self.version = get_installed_version(self.environment, self.requirements[0].partition("==")[0])
        imports = (
            n for n in parse_file(key.assignment.solution_path).body if isinstance(n, ast.Import | ast.ImportFrom)
        )
        self.imports = "\n".join(map(ast.unparse, imports))
        self.library = self.home_directory / "library"
        self._write_library()
        self.set_up()

    @abstractmethod
    def set_up(self) -> None:
        """Do the instructor's one-time setup, which is not timed."""

    @abstractmethod
    def grade(self, students: list[Student]) -> tuple[float, list[Scores]]:
        """Return the total CPU seconds, and each student's scores."""

    def measure_startup(self) -> float:
        """Return the CPU seconds of `grade` that do not depend on the class size."""
        return 0

    def run(self, program: str, *arguments: object, cwd: Path | None = None, **options: Any) -> Cost:
        variables = {
            "PATH": f"{self.environment / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": str(self.library),
            **dict.fromkeys(
                ("IPYTHONDIR", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR"), str(self.home_directory / "settings")
            ),
        }
        return measure_command(
            [self.environment / "bin" / program, *arguments], cwd or self.home_directory, variables, **options
        )

    def _write_library(self) -> None:
        assignment = self.key.assignment
        shutil.copytree(PACKAGE_DIRECTORY, self.library / "autograder", ignore=lambda *_: ["__pycache__"])
        write_atomically(self.library / "autograder" / "checks" / "declarations.py", DECLARATIONS_MODULE)
        for file in [*assignment.public_directory.glob("*.py"), *assignment.reference_directory.glob("*.py")]:
            shutil.copy(file, self.library)
        shutil.copy(Path(__file__).with_name("plain.py"), self.library)
        checks = {}
        for check in self.checks:
            [variant] = check.variants
            cases = variant.cases
            checks[check.name] = {"module": variant.item.path.stem, "seed": cases.seed, "fixtures": cases.fixture_names}
        write_atomically(self.library / "plan.json", json.dumps({"cases": assignment.settings.cases, "checks": checks}))
        compileall.compile_dir(self.library, quiet=1)

    def _sum_points(self, passed: set[str]) -> Scores:
        return {q: sum(c.points for c in checks if c.name in passed) for q, checks in self.key.questions.items()}


class PerSubmissionPeer(Peer):
    @abstractmethod
    def grade_one(self, student: Student) -> tuple[Cost, Scores]: ...

    def grade(self, students: list[Student]) -> tuple[float, list[Scores]]:
        graded = [self.grade_one(student) for student in students]
        return sum(cost.cpu for cost, _ in graded), [scores for _, scores in graded]


class Otter(PerSubmissionPeer):
    name = "`otter run`"
    requirements: ClassVar = ["otter-grader==7.*", "ipykernel"]

    def set_up(self) -> None:
        for question, checks in self.key.questions.items():
            cases = "".join(OTTER_CASE.format(check=check) for check in checks)
            write_atomically(
                self.home_directory / "tests" / f"{question}.py", OTTER_FILE.format(question=question) + cases
            )
        self.run("otter", "generate", "-o", "autograder.zip")

    def grade_one(self, student: Student) -> tuple[Cost, Scores]:
        directory = Path(tempfile.mkdtemp(dir=self.home_directory))
        _write_notebook(
            directory / "submission.ipynb", [(text, {}) for text in (self.imports, *student.sources.values())]
        )
        cost = self.run("otter", "run", "-a", self.home_directory / "autograder.zip", "submission.ipynb", cwd=directory)
        tests = json.loads((directory / "results.json").read_bytes())["tests"]
        return cost, {test["name"]: test["score"] for test in tests if "score" in test}


class Pytest(PerSubmissionPeer):
    name = "pytest + Hypothesis"
    requirements: ClassVar = [f"pytest=={version('pytest')}"]

    def set_up(self) -> None:
        write_atomically(self.library / "conftest.py", CONFTEST)
        write_atomically(
            self.library / "pytest.ini", "[pytest]\nnorecursedirs = *\naddopts = -q --tb=line -p no:cacheprovider\n"
        )

    def grade_one(self, student: Student) -> tuple[Cost, Scores]:
        directory = self.write_submission(student)
        cost = self.run(
            "python", "-m", "pytest", self.library, "--junitxml=report.xml", cwd=directory, accepted_statuses=(0, 1)
        )
        cases = ElementTree.parse(directory / "report.xml").iter("testcase")
        return cost, self._sum_points({case.attrib["name"] for case in cases if not len(case)})

    def write_submission(self, student: Student) -> Path:
        directory = Path(tempfile.mkdtemp(dir=self.home_directory))
        write_atomically(directory / "submission.py", "\n\n\n".join([self.imports, *student.sources.values()]))
        return directory


class Nbgrader(Peer):
    name = "`nbgrader autograde`"
    requirements: ClassVar = ["nbgrader==0.9.*", "ipykernel"]
    PASSED = """
        SELECT base_cell.name FROM grade
        JOIN base_cell ON base_cell.id = grade.cell_id
        JOIN submitted_notebook ON submitted_notebook.id = grade.notebook_id
        JOIN submitted_assignment ON submitted_assignment.id = submitted_notebook.assignment_id
        WHERE submitted_assignment.student_id = ? AND grade.auto_score > 0
    """

    def set_up(self) -> None:
        self._template_course = self.home_directory / "blank"
        self._write_answers(self._template_course / "source", dict.fromkeys(self.key.questions, "pass"))
        write_atomically(self._template_course / "nbgrader_config.py", "c.CourseDirectory.course_id = 'course'\n")
        self.run("nbgrader", "generate_assignment", "work", cwd=self._template_course)

    def grade(self, students: list[Student]) -> tuple[float, list[Scores]]:
        course = self._last_course = shutil.copytree(
            self._template_course, Path(tempfile.mkdtemp(dir=self.home_directory)) / "course"
        )
        for student in students:
            self._write_answers(course / "submitted" / student.name, student.sources)
        cost = self.run("nbgrader", "autograde", "work", cwd=course)
        with closing(sqlite3.connect(course / "gradebook.db")) as gradebook:
            passed = [{name for (name,) in gradebook.execute(self.PASSED, [student.name])} for student in students]
        return cost.cpu, [*map(self._sum_points, passed)]

    def measure_startup(self) -> float:
        return self.run("nbgrader", "autograde", "work", cwd=self._last_course).cpu  # it skips what it has graded

    def _write_answers(self, directory: Path, sources: dict[str, str]) -> None:
        def make_metadata(name: str, **roles: object) -> dict[str, object]:
            plain = dict.fromkeys(("grade", "solution", "locked", "task"), False)
            return {"nbgrader": plain | roles | {"grade_id": name, "schema_version": 3}}

        cells: list[tuple[str, dict[str, object]]] = [(f"{self.imports}\nimport plain", {})]
        cells += [(source, make_metadata(question, solution=True)) for question, source in sources.items()]
        for check in self.checks:
            metadata = make_metadata(check.name, grade=True, locked=True, points=check.points)
            cells.append((f"plain.run_check({check.name!r}, globals())", metadata))
        _write_notebook(directory / "work" / "work.ipynb", cells)


def _write_notebook(path: Path, cells: list[tuple[str, dict[str, object]]]) -> None:
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    code = [nbformat.v4.new_code_cell(source, metadata=metadata) for source, metadata in cells]
    write_atomically(path, nbformat.writes(nbformat.v4.new_notebook(cells=code, metadata=kernel)))
