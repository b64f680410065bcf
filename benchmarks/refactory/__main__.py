"""Measures groups of failures and similarity on tasks 1 and 3 of the Refactory data set, and prints Markdown."""

import argparse
import random
import sys
import warnings
from pathlib import Path

from benchmarks.measure import BenchmarkError, measure_command
from benchmarks.refactory import trials
from benchmarks.refactory.corpus import TASKS, Task
from benchmarks.tables import format_table


def benchmark_groups(programs: dict[Task, dict[str, str]], directory: Path, sample_size: int | None) -> str:
    rows = []
    for task, sources in programs.items():
        names = random.Random(0).sample([*sources], min(sample_size or len(sources), len(sources)))
        assignment, output_directory = task.write_assignment(directory), directory / "out" / task.name
        submissions = task.write_submissions(directory / "submissions" / task.name, {n: sources[n] for n in names})
        command = [sys.executable, "-m", "autograder", "grade", assignment, submissions, "-o", output_directory]
        measure_command(command, directory)
        rows.append([f"`{task.name}`", *trials.measure_groups(output_directory)])
    return format_table(
        "Groups of failures on real programs",
        ["task", "wrong answers", "groups", "in the ten largest, before merging", "after merging"],
        rows,
        "Each task has one property check.",
    )


def benchmark_similarity(programs: dict[Task, dict[str, str]]) -> str:
    stub = "def stub(first):\n    raise NotImplementedError\ndef stub(first, second):\n    raise NotImplementedError"
    classes = {f"`{task.name}`": [[*sources.values()]] for task, sources in programs.items()}
    classes["both"] = [[*sources.values()] for sources in programs.values()]
    return format_table(
        "Planted copies among real programs",
        ["task", "copies of any answer", "copies of a distinctive answer"],
        [[name, *trials.measure_similarity(pools, stub)] for name, pools in classes.items()],
        f"""Of {trials.COPY_COUNT} disguised copies among {trials.CLASS_SIZE} answers, the number that are in the top
        {trials.TOP_PAIR_COUNT} pairs with their original: the mean and range of {trials.TRIAL_COUNT} random classes. An
        answer is distinctive if no other in its class has the same normal form.""",
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.refactory", description=__doc__)
    parser.add_argument("archive", type=Path, help="the data.zip of github.com/githubhuyang/refactory")
    parser.add_argument("directory", type=Path, help="for the assignments, submissions and output directories")
    parser.add_argument("--sample", type=int, metavar="N", help="grade N programs of each task (default: all)")
    options = parser.parse_args()
    warnings.simplefilter("ignore", SyntaxWarning)  # about the students' code
    try:
        programs = {task: task.read_programs(options.archive) for task in TASKS}
        print(benchmark_groups(programs, options.directory.absolute(), options.sample), flush=True)
        print(benchmark_similarity(programs))
    except BenchmarkError as failure:
        sys.exit(f"Error: {failure}")


main()
