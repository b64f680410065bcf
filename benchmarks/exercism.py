"""Usage: python -m benchmarks.exercism CHECKOUT [--mutants N] [--only NAME...] [--cache DIRECTORY]

Grades each practice exercise of a checkout of exercism/python with its own test file, unchanged, and compares each
test's verdict with plain pytest's, on the example solution and on mutants of it. Plain pytest runs them unconfined.
"""

import argparse
import hashlib
import json
import multiprocessing
import os
import random
import resource
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import pytest

from autograder.assignment.directory import Assignment
from autograder.authoring.mutate import generate_mutants
from autograder.errors import UsageError
from autograder.grading.answer_key import AnswerKey
from autograder.grading.opening import open_grader
from autograder.results import Result
from autograder.runtime.temporary_modules import write_files

PYTEST_CPU_SECONDS, PYTEST_MEMORY_BYTES, PYTEST_TIMEOUT_SECONDS = 5, 2 << 30, 40

type Verdicts = dict[str, bool]  # whether each test passed, by `Class::name`


class Exercise(NamedTuple):
    module_name: str
    files: dict[str, bytes]  # the stub, the tests and their helpers
    solution: str

    @classmethod
    def from_directory(cls, directory: Path) -> Exercise:
        listed = json.loads((directory / ".meta" / "config.json").read_bytes())["files"]
        files = {path.name: path.read_bytes() for path in sorted(directory.glob("*.py"))}
        return cls(Path(listed["solution"][0]).stem, files, (directory / listed["example"][0]).read_text("utf-8"))


class _VerdictRecorder:
    def __init__(self) -> None:
        self.verdicts: Verdicts = {}

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        test_id = report.nodeid.partition("::")[2]
        self.verdicts[test_id] = self.verdicts.get(test_id, True) and report.passed


def _run_pytest(directory: Path) -> None:
    """The body of a child process, since a mutant may loop or exhaust the memory."""
    resource.setrlimit(resource.RLIMIT_CPU, (PYTEST_CPU_SECONDS, PYTEST_CPU_SECONDS))
    resource.setrlimit(resource.RLIMIT_AS, (PYTEST_MEMORY_BYTES, PYTEST_MEMORY_BYTES))
    os.chdir(directory)
    random.seed(0)  # as in a worker
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    pytest.main(["--tb=no", "--disable-plugin-autoload"], [recorder := _VerdictRecorder()])
    (directory / "verdicts.json").write_text(json.dumps(recorder.verdicts))


def get_pytest_verdicts(exercise: Exercise, source: str, cache: Path) -> Verdicts | None:
    """Return None if pytest does not finish. A test that is absent could not be collected."""
    files = exercise.files | {f"{exercise.module_name}.py": source.encode()}
    path = cache / f"{hashlib.sha256(repr((files, pytest.__version__)).encode()).hexdigest()}.json"
    if not path.is_file():
        with tempfile.TemporaryDirectory() as name:
            write_files(Path(name), files)
            process = multiprocessing.get_context("forkserver").Process(target=_run_pytest, args=(Path(name),))
            process.start()
            process.join(PYTEST_TIMEOUT_SECONDS)
            process.kill()
            output = Path(name, "verdicts.json")
            path.write_bytes(output.read_bytes() if output.is_file() else b"null")
    verdicts: Verdicts | None = json.loads(path.read_bytes())
    return verdicts


def list_disagreements(result: Result, expected: Verdicts) -> list[str]:
    actual = {check.name: check.outcome == "passed" for question in result.questions for check in question.checks}
    return sorted(name for name in {*actual, *expected} if actual.get(name, False) != expected.get(name, False))


def compare_exercise(exercise: Exercise, mutant_count: int, cache: Path, totals: Counter[str]) -> list[str]:
    """Return what differs from plain pytest, and add to `totals`."""
    name = exercise.module_name
    mutants = [mutant.source for mutant in generate_mutants(exercise.solution)]
    sources = [exercise.solution, *random.Random(name).sample(mutants, min(mutant_count, len(mutants)))]
    with tempfile.TemporaryDirectory() as course:
        write_files(Path(course, "assignments", name), exercise.files | {"assignment.toml": b""})
        write_files(Path(course, "reference", name), {"solution.py": exercise.solution.encode()})
        key = AnswerKey(Assignment.from_directory(Path(course, "assignments", name)))
        with open_grader(key.assignment, key=key) as grader:

            def grade(source: bytes) -> Result:
                return grader.grade(lambda: {f"{name}.py": source})

            problems = [message.replace("\n", " ")[:200] for suite in key.suites for message in suite.errors.values()]
            totals["tests"] += sum(len(suite.tests) for suite in key.suites)
            totals["tests run in the worker"] += sum(len(suite.worker_reasons or ()) for suite in key.suites)
            if (stub := grade(exercise.files[f"{name}.py"])).sum_known_points() == stub.max_points:
                problems.append("the stub gets full marks")
            for index, source in enumerate(sources):
                if (expected := get_pytest_verdicts(exercise, source, cache)) is None:
                    totals["programs that pytest does not finish"] += 1
                    continue
                totals["programs compared"] += 1
                totals["programs that fail a test"] += not (expected and all(expected.values()))
                if differing := list_disagreements(grade(source.encode()), expected):
                    problems.append(f"program {index} differs on {len(differing)} tests, such as {differing[0]}")
    return problems


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--mutants", type=int, default=3, help="for each exercise")
    parser.add_argument("--only", nargs="+", default=["*"], metavar="NAME", help="names or glob patterns")
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir(), "exercism-verdicts"))
    arguments: Any = parser.parse_args()
    arguments.cache.mkdir(parents=True, exist_ok=True)
    multiprocessing.set_forkserver_preload(["autograder.authoring.mutate", "pdb", "unittest.mock"])
    practice, totals = arguments.checkout / "exercises" / "practice", Counter[str]()
    for directory in sorted({path for pattern in arguments.only for path in practice.glob(pattern)}):
        worker_count = totals["tests run in the worker"]
        try:
            problems = compare_exercise(Exercise.from_directory(directory), arguments.mutants, arguments.cache, totals)
        except UsageError as error:
            problems = [f"refused: {error}"]
        totals.update({"exercises": 1, "exercises that agree": int(not problems)})
        if worker_count := totals["tests run in the worker"] - worker_count:
            print(f"{directory.name}: {worker_count} tests run in the worker", flush=True)
        for problem in problems:
            print(f"{directory.name}: {problem}", flush=True)
    print("\n".join(f"{count:6} {label}" for label, count in totals.items()))


if __name__ == "__main__":
    main()
