"""Prints the benchmark's tables as Markdown. Run it on a quiet Linux machine."""

import argparse
import os
import platform
import re
import shutil
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path

import psutil

from autograder.sandbox.launcher import choose_confinement
from autograder.threads import SINGLE_THREAD_ENVIRONMENT

os.environ.update(SINGLE_THREAD_ENVIRONMENT)  # before NumPy loads

from benchmarks import speed
from benchmarks.accuracy import benchmark_accuracy
from benchmarks.analysis import benchmark_analysis
from benchmarks.context import BenchmarkContext
from benchmarks.hints import benchmark_hints
from benchmarks.marking import benchmark_marking
from benchmarks.measure import BenchmarkError
from benchmarks.students import list_course_assignments

PARTS = {
    "accuracy": benchmark_accuracy,
    "hints": benchmark_hints,
    "peers": speed.benchmark_peers,
    "floor": speed.benchmark_floor,
    "scaling": speed.benchmark_scaling,
    "cold": speed.benchmark_cold,
    "commands": speed.benchmark_commands,
    "marking": benchmark_marking,
    "analysis": benchmark_analysis,
}
SIZES = {
    "students": (200, "the size of the class"),
    "large": (2000, "the size of the large class, or 0 for none"),
    "sample": (8, "how many of the class each peer grades"),
    "floor_sample": (200, "submissions for each assignment beside the floor, fewer where they are slow"),
    "repeats": (5, "runs of each command from cold, and on one core and two"),
}


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    libraries = ", ".join(f"{name} {version(name)}" for name in ("NumPy", "pytest", "Hypothesis"))
    return (
        f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores,"
        f" {psutil.virtual_memory().total / 2**30:.0f} GiB, Linux {platform.release()}, load {os.getloadavg()[0]:.1f}"
        f" at the start. Python {platform.python_version()}, {libraries}. Confinement: {choose_confinement()}."
        " CPU time is user and system time, start-up and every child process included."
    )


def main() -> None:
    names = [assignment.name for assignment in list_course_assignments()]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)} (default: all)")
    for name, (default, meaning) in SIZES.items():
        flag = f"--{name.replace('_', '-')}"
        parser.add_argument(flag, type=int, default=default, metavar="N", help=f"{meaning} (default: {default})")
    parser.add_argument(
        "--assignments", nargs="+", choices=names, default=names, help="for accuracy, hints, floor and commands"
    )
    parser.add_argument("--keep", action="store_true", help="keep the synthetic classes and the output, to profile on")
    options = vars(parser.parse_args())
    parts, keep = options.pop("parts") or list(PARTS), options.pop("keep")
    if unknown := set(parts) - set(PARTS):
        parser.error(f"there is no part `{min(unknown)}`")
    if min(options["students"], options["sample"], options["floor_sample"]) < 2 or options["repeats"] < 1:
        parser.error("a class or a sample needs a right and a wrong student, and a command one run")
    print(f"`{' '.join([parser.prog, *sys.argv[1:]])}` on {describe_machine()}\n")
    work_directory = Path(tempfile.mkdtemp(prefix="benchmark-"))
    try:
        context = BenchmarkContext(work_directory, student_count=options.pop("students"), **options)
        for name in parts:
            started = time.monotonic()
            print(PARTS[name](context), flush=True)
            print(f"({name} took {time.monotonic() - started:.0f} s)\n", file=sys.stderr)
    except BenchmarkError as failure:
        sys.exit(f"Error: {failure}")
    finally:
        if keep:
            print(f"Kept {work_directory}", file=sys.stderr)
        else:
            shutil.rmtree(work_directory)


main()
