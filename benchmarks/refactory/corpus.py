"""Assignments and submissions from the `data.zip` of github.com/githubhuyang/refactory.

The programs are by students of the National University of Singapore, and were published and labelled by Hu, Ahmed,
Mechtaev, Leong and Roychoudhury (ASE 2019). The solutions and checks below are this project's.
"""

import zipfile
from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import Path

from autograder.files import write_atomically
from benchmarks.measure import BenchmarkError

SETTINGS = 'title = "{name}"\n\n[limits]\nquestion_seconds = 0.5\n'  # many of the programs never return

SEARCH_SOLUTION = '''\
def search(x, seq):
    """Return the first index at which `x` can be inserted into the sorted list or tuple `seq`, keeping it sorted."""
    return len([item for item in seq if item < x])
'''
SEARCH_CHECKS = '''\
from hypothesis import given
from hypothesis import strategies as st

from autograder.checks import assert_same, question

NUMBERS = st.integers(-20, 20)


@question("search", points=1)
@given(x=NUMBERS, items=st.lists(NUMBERS, max_size=8), container=st.sampled_from([list, tuple]))
def test_index(student, x, items, container):
    """The index is the number of items that are smaller than x."""
    assert_same(student.search(x, container(sorted(items))), sum(item < x for item in items))
'''
REMOVE_EXTRAS_SOLUTION = '''\
from collections import OrderedDict


def remove_extras(lst):
    """Return a new list with the first occurrence of each item of `lst`, in order."""
    return list(OrderedDict.fromkeys(lst))
'''
REMOVE_EXTRAS_CHECKS = '''\
from hypothesis import given
from hypothesis import strategies as st

from autograder.checks import assert_same, question


@question("remove_extras", points=1)
@given(items=st.lists(st.integers(0, 9), max_size=10))
def test_first_occurrences(student, items):
    """Each item appears once, in the order of its first occurrence."""
    expected = sorted(set(items), key=items.index)
    assert_same(student.remove_extras(items), expected)
'''


@dataclass(frozen=True)
class Task:
    number: int
    name: str
    solution: str
    checks: str

    def read_programs(self, archive_path: Path) -> dict[str, str]:
        """Return the sources by name, such as "wrong_1_001", each after the imports that the course provided."""
        try:
            with zipfile.ZipFile(archive_path) as archive:
                directory = zipfile.Path(archive, f"data/question_{self.number}/code/")
                imports = directory / "global.py"
                prefix = f"{imports.read_text().strip()}\n\n" if imports.exists() else ""
                paths = [path for label in ("correct", "wrong") for path in (directory / label).glob("*.py")]
                programs = {path.stem: prefix + decode_source(path.read_bytes()) for path in paths}
        except (OSError, zipfile.BadZipFile) as error:
            raise BenchmarkError(f"{archive_path}: {error}") from error
        if not programs:
            raise BenchmarkError(f"{archive_path} has no programs in data/question_{self.number}/code.")
        return dict(sorted(programs.items()))

    def write_assignment(self, course_directory: Path) -> Path:
        """Return the directory to give to `autograder grade`."""
        public_directory = course_directory / "assignments" / self.name
        write_atomically(public_directory / "assignment.toml", SETTINGS.format(name=self.name))
        write_atomically(public_directory / f"test_{self.name}.py", self.checks)
        write_atomically(course_directory / "reference" / self.name / "solution.py", self.solution)
        return public_directory

    def write_submissions(self, directory: Path, programs: dict[str, str]) -> Path:
        for student, source in programs.items():
            write_atomically(directory / student / f"{self.name}.py", source)
        return directory


TASKS = (
    Task(1, "search", SEARCH_SOLUTION, SEARCH_CHECKS),
    Task(3, "remove_extras", REMOVE_EXTRAS_SOLUTION, REMOVE_EXTRAS_CHECKS),
)
