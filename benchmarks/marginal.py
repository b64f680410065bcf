"""Measures the marginal CPU time of a submission: `python -m benchmarks.marginal ASSIGNMENT DIRECTORY`.

It prints JSON for three methods: `floor`, `grader`, and `uncached`, the grader without its pass cache. The methods
are interleaved on each submission, so that drift in the machine's speed affects them equally.
"""

import json
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import psutil

from autograder.assignment.directory import Assignment
from autograder.batch.pool import list_usable_cores, pin_to_core
from autograder.grading.answer_key import AnswerKey
from autograder.grading.grader import Grader
from autograder.grading.opening import open_grader
from benchmarks.replay import is_right


def get_children_cpu_seconds() -> float:
    """Return the CPU time of the fork servers and their workers."""
    return sum(sum(child.cpu_times()[:4]) for child in psutil.Process().children(recursive=True))


def time_grading(grade_file: Callable[[Path], bool], file: Path) -> tuple[bool, float]:
    children_seconds, own_seconds = get_children_cpu_seconds(), time.process_time()
    verdict = grade_file(file)
    return verdict, time.process_time() - own_seconds + get_children_cpu_seconds() - children_seconds


def earns_full_marks(grader: Grader, file: Path) -> bool:
    result = grader.grade(lambda: {file.name: file.read_bytes()})
    if result.status != "graded":
        sys.exit(f"{file}: {result.message}\n{result.staff_log}")
    return not any(question.first_failure for question in result.questions)


def load_prepared_key(assignment: Assignment) -> AnswerKey:
    key = AnswerKey(assignment)
    key.prepare_all_checks()
    return key


def open_warm_grader(stack: ExitStack, key: AnswerKey) -> Grader:
    grader = stack.enter_context(open_grader(key.assignment, key=key))
    grader.launcher.stop_worker(grader.launcher.start_worker())  # waits until the fork server has loaded
    return grader


def main(assignment: Assignment, directory: Path) -> dict[str, float]:
    pin_to_core(list_usable_cores()[-1])  # as each of `grade`'s processes does
    cpu_seconds: dict[str, float] = defaultdict(float)
    with ExitStack() as stack:
        grader = open_warm_grader(stack, load_prepared_key(assignment))
        cpu_seconds["start-up"] = get_children_cpu_seconds() + time.process_time()
        # One key for each method, so that none gains from another's caches.
        floor_key, uncached_key = load_prepared_key(assignment), load_prepared_key(assignment)
        uncached_key.pass_cache = None
        methods: dict[str, Callable[[Path], bool]] = {
            "floor": lambda file: is_right(floor_key, file.read_text(encoding="utf-8")),
            "grader": partial(earns_full_marks, grader),
            "uncached": partial(earns_full_marks, open_warm_grader(stack, uncached_key)),
        }
        for group in ("right", "wrong"):
            files = sorted(directory.glob(f"{group}/*/*.py"))
            for file in files:
                for method, grade_file in methods.items():
                    verdict, cpu = time_grading(grade_file, file)
                    if verdict != (group == "right"):
                        sys.exit(f"{file} has an unexpected grade with the method `{method}`.")
                    cpu_seconds[f"{method} {group}"] += cpu / len(files)
    return cpu_seconds


if __name__ == "__main__":
    print(json.dumps(main(Assignment.from_directory(Path(sys.argv[1])), Path(sys.argv[2]))))
