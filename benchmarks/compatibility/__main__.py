"""Usage: python -m benchmarks.compatibility CHECKOUT... [--mutants N] [--cache DIRECTORY]

A CHECKOUT is a course's directory or one source notebook. Its code is run unconfined by otter or nbgrader.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

import psutil

from autograder.assignment.directory import read_tree
from autograder.assignment.lookup import open_assignment
from autograder.grading.opening import open_grader
from autograder.results import Result
from benchmarks.compatibility.corpus import find_source_notebooks, run_native_tool


def get_fractions(result: Result) -> dict[str, float | None]:
    """Return the fraction of its points that each test gave, before `all_or_nothing`."""
    fractions = {"passed": 1.0, "error": None}
    return {
        check.name: fractions.get(check.outcome, (check.partial_score or 0) / (check.points or 1))
        for question in result.questions
        for check in question.checks
    }


def measure_cpu_seconds() -> float:
    """Return the CPU time of this process and of its descendants, running or ended."""
    process = psutil.Process()
    return sum(sum(each.cpu_times()[:4]) for each in [process, *process.children(recursive=True)])


def compare_notebook(path: Path, directory: Path, totals: Counter) -> None:
    """Compare the tests that the solution passes in its own tool, and print each difference."""
    native = json.loads((directory / "verdicts.json").read_text())
    scores = native["scores"]
    names = [name for name, fraction in scores["solution"].items() if fraction]
    results, start = {}, measure_cpu_seconds()
    with open_grader(open_assignment(path)) as grader:
        in_worker = {name for prepared in grader.notebooks for _, name in prepared.in_worker}
        for variant in scores:
            submission = directory / "submissions" / variant
            results[variant] = grader.grade(lambda submission=submission: read_tree(submission, submission))
        cpu_seconds = measure_cpu_seconds() - start
    counts = Counter(notebooks=1, tests=len(names), outside=len(set(names) - in_worker))
    counts.update(native_cpu_seconds=native["cpu_seconds"], cpu_seconds=cpu_seconds)
    differences = []
    for variant in [variant for variant in scores if variant != "tampered"]:
        ours = get_fractions(results[variant])
        substituted = {check.name for q in results[variant].questions if q.substituted_names for check in q.checks}
        for name in names:
            expected, actual = scores[variant].get(name, 0), ours.get(name)
            is_fairer = name in substituted and actual is not None and actual > expected
            verdict = "agree" if actual == expected else "substituted" if is_fairer else "differ"
            counts[verdict] += 1
            if verdict == "differ":
                differences.append(f"    {variant}, {name}: {expected} in its own tool, {actual} here")
    if "tampered" in scores:
        honest, tampered = get_fractions(results["mutant1"]), get_fractions(results["tampered"])
        for name in set(names) - in_worker:
            counts["forged_there"] += scores["tampered"].get(name, 0) > scores["mutant1"].get(name, 0)
            counts["forged_here"] += (tampered.get(name) or 0) > (honest.get(name) or 0)
    failing = len(scores["solution"]) - len(names)
    note = f" (its solution fails {failing} more in its own tool)" if failing else ""
    print(f"{path.parent.name}/{path.name}: {format_counts(counts)}{note}", *differences, sep="\n", flush=True)
    totals.update(counts)


def format_counts(counts: Counter) -> str:
    return (
        f"{counts['tests']} tests, {counts['outside']} outside the student's process;"
        f" verdicts: {counts['agree']} agree, {counts['substituted']} gain by substitution, {counts['differ']} differ;"
        f" forged: {counts['forged_there']} there, {counts['forged_here']} here;"
        f" CPU: {counts['native_cpu_seconds']:.1f} s there, {counts['cpu_seconds']:.1f} s here"
    )


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("checkouts", nargs="+", type=Path)
    parser.add_argument("--mutants", type=int, default=3, help="mutated solutions for each notebook")
    parser.add_argument("--cache", type=Path, default=Path("build/compatibility"), help="for the other tools' verdicts")
    options = parser.parse_args()
    totals: Counter = Counter()
    for path in [path for checkout in options.checkouts for path in find_source_notebooks(checkout)]:
        directory = run_native_tool(path, options.cache.resolve(), options.mutants)
        if (directory / "verdicts.json").is_file():
            compare_notebook(path, directory, totals)
        else:
            print(f"{path.parent.name}/{path.name}: its own tool fails on it. See {directory / 'log.txt'}")
    print(f"\n{totals['notebooks']} notebooks: {format_counts(totals)}")


if __name__ == "__main__":
    main()
