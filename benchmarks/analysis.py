"""What groups of failures and similarity add to a class run."""

import time
from collections.abc import Callable
from functools import partial
from itertools import chain
from typing import Any
from unittest.mock import patch

from autograder.analysis.failures import group_class_failures
from autograder.analysis.pairs import find_similar_pairs
from autograder.gradebook.analysis_tables import format_groups_csv
from autograder.grading import stages
from autograder.grading.fingerprint import compute_fingerprint
from autograder.grading.opening import open_grader
from autograder.store.record import ClassRecord
from benchmarks.context import BenchmarkContext
from benchmarks.tables import format_maximum_target, format_seconds, format_table

FINGERPRINTED_COUNT = 40


def benchmark_analysis(context: BenchmarkContext) -> str:
    fingerprint_seconds = _measure_fingerprints(context)
    rows = []
    for count in filter(None, (context.student_count, context.large)):
        run = context.grade(count, ".ipynb")
        with ClassRecord(run.output_directory) as record:
            results = [(each.student, record.load_result(each.student)) for each in record.list_submissions()]
            start = time.process_time()
            group_class_failures(results)  # for the report
            format_groups_csv(chain.from_iterable(group_class_failures(results).values()))
            group_seconds = time.process_time() - start
            find_similar_pairs(record)
            similarity_seconds = time.process_time() - start - group_seconds
        parts = [count * fingerprint_seconds, group_seconds, similarity_seconds]
        ratio = sum(parts) / (run.cost.cpu - sum(parts))
        rows.append([count, *map(format_seconds, [run.cost.cpu, *parts]), *format_maximum_target(ratio, 0.1)])
    return format_table(
        "Groups and similarity",
        ["students", "whole run", "fingerprints", "groups", "similarity", "added", "target"],
        rows,
        f"""CPU time on synthetic `polyfit` notebooks, half of them with a mistake. Fingerprints are wall time, scaled
        from {FINGERPRINTED_COUNT} students. "Added" is the three parts' share of the rest of the run.""",
    )


def _measure_fingerprints(context: BenchmarkContext) -> float:
    """Return the mean time for one student. It is wall time, since part of it is spent in the worker."""
    durations = []

    def measure_call(function: Callable[..., str], *arguments: Any) -> str:
        start = time.perf_counter()
        result = function(*arguments)
        durations.append(time.perf_counter() - start)
        return result

    polyfit = context.polyfit
    with (
        open_grader(polyfit.assignment, key=polyfit.key) as grader,
        patch.object(stages, "compute_fingerprint", partial(measure_call, compute_fingerprint)),
    ):
        for student in polyfit.get_students(FINGERPRINTED_COUNT):
            grader.grade({"polyfit.py": polyfit.render_submission(student, ".py").encode()}.copy)
    return sum(durations) / FINGERPRINTED_COUNT
