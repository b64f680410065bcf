"""The speed benchmarks. Each returns one Markdown table."""

import csv
import json
import math
import re
import shutil
import sys
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import mean
from time import process_time

from autograder.assignment.directory import PACKAGE_DIRECTORY
from autograder.authoring.handout import build_handout_files
from autograder.files import write_atomically
from benchmarks.context import POLYFIT, BenchmarkContext
from benchmarks.measure import BenchmarkError, Cost, measure_command
from benchmarks.peers import Nbgrader, Otter, Pytest, Scores
from benchmarks.replay import is_right
from benchmarks.students import Student, SyntheticClass, list_course_assignments
from benchmarks.tables import format_maximum_target, format_minimum_target, format_ratio, format_seconds, format_table

QUESTION = "fit_poly"
FLOOR_SECONDS = 30  # for one assignment's sample


def benchmark_peers(context: BenchmarkContext) -> str:
    synthetic_class = context.polyfit
    targets = {context.get_peer(Otter): 35, context.get_peer(Nbgrader): 12, context.get_peer(Pytest): 6}
    students = synthetic_class.get_students(context.student_count)
    sample, own_cpu_times = students[: context.sample], list[float]()
    peer_cpu_times, agreements = {peer: list[float]() for peer in targets}, {peer: list[bool]() for peer in targets}
    for pair in zip(sample[0::2], sample[1::2], strict=False):  # in turns, since a machine's speed drifts
        graded = context.grade(context.student_count, ".ipynb", cores=2)
        own_cpu_times.append(graded.cost.cpu / context.student_count)
        grades = _read_grades(graded.output_directory, students)
        for peer in targets:
            cpu, scores = peer.grade([*pair])
            start_up = peer.measure_startup()
            peer_cpu_times[peer].append((cpu - start_up) / len(pair) + start_up / context.student_count)
            for student, score in zip(pair, scores, strict=True):
                agreements[peer] += _compare_scores(synthetic_class, student, grades[student.name], score)
    rows: list[list[object]] = [
        ["this project, confined", context.student_count, format_seconds(mean(own_cpu_times)), *[""] * 4]
    ]
    for peer, target in targets.items():
        cpu_per_submission = mean(peer_cpu_times[peer])
        ratios = [cpu / own_cpu for cpu, own_cpu in zip(peer_cpu_times[peer], own_cpu_times, strict=True)]
        agreed = f"{sum(agreements[peer])} of {len(agreements[peer])}"
        rows.append(
            [
                f"{peer.name} {peer.version}",
                2 * len(own_cpu_times),
                format_seconds(cpu_per_submission),
                *format_minimum_target(cpu_per_submission / mean(own_cpu_times), target),
            ]
        )
        rows[-1] += [
            f"{format_ratio(min(ratios))} to {format_ratio(max(ratios))}",
            agreed if all(agreements[peer]) else f"**{agreed}**",
        ]
    checks = [check for checks in synthetic_class.key.questions.values() for check in checks]
    cases = sum(len(variant.cases.all_cases) for check in checks for variant in check.variants)
    return format_table(
        "Beside the peers, on `polyfit`",
        ["grader", "submissions", "CPU each", "over ours", "target", "single turns", "same scores"],
        rows,
        f"""All run the same {len(checks)} checks on the same {cases:,} cases. Every other synthetic student has one
        mistake. This project gets the whole notebooks. The peers get the answers alone (pytest as a module) and call
        them in process, and there Hypothesis shrinks every failure. nbgrader's start-up is spread over
        {context.student_count} submissions. The peers cannot see changed arguments, repeated calls that differ or
        banned shortcuts, so the class leaves out the {len(synthetic_class.excluded_mistakes)} known mistakes of those
        kinds. Nor can they substitute the solution for a wrong function, so scores are compared on each question that
        does not call one. In each turn, this project grades the whole class afresh, and each peer one right and one
        wrong submission.""",
    )


def _read_grades(output_directory: Path, students: list[Student]) -> dict[str, dict[str, str]]:
    with (output_directory / "grades.csv").open(encoding="utf-8-sig") as file:
        grades = {row["student"]: row for row in csv.DictReader(file)}
    for student in students:
        if (grades[student.name]["total"] == grades[student.name]["possible"]) == bool(student.wrong_question):
            raise BenchmarkError(f"A synthetic student has an unexpected grade: {grades[student.name]}")
    return grades


def _compare_scores(
    synthetic_class: SyntheticClass, student: Student, own_scores: dict[str, str], peer_scores: Scores
) -> Iterator[bool]:
    affected_questions = {student.wrong_question} - {""}
    for question in synthetic_class.key.questions:
        if question != student.wrong_question and affected_questions & set(
            re.findall(r"\w+", student.sources[question])
        ):
            affected_questions.add(question)
        else:
            yield math.isclose(float(own_scores[question]), peer_scores[question])


def benchmark_floor(context: BenchmarkContext) -> str:
    rows: list[list[object]] = []
    for assignment in context.select_assignments():
        synthetic_class = context.polyfit if assignment.public_directory == POLYFIT else SyntheticClass(assignment)
        directory = context.make_directory()
        students = synthetic_class.get_students(_limit_sample_size(synthetic_class, context.floor_sample))
        synthetic_class.write_submissions(directory / "right", students[0::2], ".py")
        synthetic_class.write_submissions(directory / "wrong", students[1::2], ".py")
        command = [sys.executable, "-m", "benchmarks.marginal", assignment.public_directory, directory]
        cpu = json.loads(measure_command(command, PACKAGE_DIRECTORY.parent).output.splitlines()[-1])
        for group, target in (("right", 1.5), ("wrong", 3)):
            floor_cpu = cpu[f"floor {group}"]
            rows.append([f"`{assignment.name}`", f"{len(students) // 2} {group}", format_seconds(floor_cpu)])
            for own_cpu in (cpu[f"grader {group}"], cpu[f"uncached {group}"]):
                rows[-1] += [format_seconds(own_cpu), *format_maximum_target(own_cpu / floor_cpu, target)]
            rows[-1].append(format_seconds(cpu["start-up"]) if group == "right" else "")
    versus = ["over floor", "target"]
    return format_table(
        "Beside the floor",
        ["assignment", "submissions", "floor", "ours", *versus, "ours, no pass cache", *versus, "start-up"],
        rows,
        """CPU time for one more submission, handed in as a module. The floor replays the drawn cases straight on the
        module, with the solution's results cached, and each check stops at its first failure. Ours is the grader
        process, the fork server and the workers, with substitutes, shrinking and hints, and without writing pages. The
        grader skips a check whose responses are byte-identical to ones that have passed. Synthetic students share a few
        ways of answering, so "no pass cache" turns that off.""",
    )


def _limit_sample_size(synthetic_class: SyntheticClass, size: int) -> int:
    """Halve `size` until the sample's own running time is within FLOOR_SECONDS."""
    text, started = synthetic_class.render_submission(synthetic_class.get_students(1)[0], ".py"), process_time()
    is_right(synthetic_class.key, text)
    cpu_per_submission = process_time() - started
    while size * cpu_per_submission > FLOOR_SECONDS and size >= 24:
        size //= 2
    return size - size % 2


def benchmark_scaling(context: BenchmarkContext) -> str:
    small, first = context.student_count, context.grade(context.student_count, ".ipynb", cores=2, memory=True)
    rerun = context.run_autograder("grade", POLYFIT, first.submissions, "-o", first.output_directory, cores=2)
    notebooks, modules = first.cost, _grade_modules(context, 2)
    one, two = context.measure_medians(*(partial(_grade_modules, context, cores) for cores in (1, 2)))
    rows = [
        [
            "notebooks, modules (CPU)",
            *_format_pair(notebooks.cpu, modules.cpu),
            *format_maximum_target(notebooks.cpu / modules.cpu, 1.2),
        ],
        [
            "one core, two (wall, modules)",
            *_format_pair(one.wall, two.wall),
            *format_minimum_target(one.wall / two.wall, 1.8),
        ],
        [
            "unchanged rerun, first (CPU)",
            *_format_pair(rerun.cpu, notebooks.cpu),
            *format_maximum_target(rerun.cpu / notebooks.cpu, 0.05),
        ],
    ]
    if context.large:
        large, growth = context.grade(context.large, ".ipynb", cores=2, memory=True).cost, context.large / small
        sizes = f"{context.large:,} notebooks, {small:,}"
        for clock in ("cpu", "wall"):
            more, fewer = getattr(large, clock), getattr(notebooks, clock)
            name = clock.replace("cpu", "CPU")
            rows.append([f"{sizes} ({name})", *_format_pair(more, fewer), *format_maximum_target(more / fewer, growth)])
        peaks = [f"{cost.peak_mb:.0f} MB" for cost in (large, notebooks)]
        rows.append([f"{sizes} (peak memory)", *peaks, *format_maximum_target(large.peak_mb / notebooks.peak_mb, 1.25)])
    return format_table(
        "Scaling, on `polyfit`",
        ["what is compared", "first", "second", "ratio", "target"],
        rows,
        f"""`autograder grade` on {small:,} submissions and two cores, unless said otherwise. Memory is the proportional
        set size of the whole process tree, sampled ten times a second. One core and two take turns, and each gives the
        median of {context.repeats} runs.""",
    )


def _grade_modules(context: BenchmarkContext, cores: int) -> Cost:
    return context.grade(context.student_count, ".py", cores=cores).cost


def _format_pair(first: float, second: float) -> list[str]:
    return [format_seconds(first), format_seconds(second)]


def benchmark_cold(context: BenchmarkContext) -> str:
    synthetic_class, otter, pytest = context.polyfit, context.get_peer(Otter), context.get_peer(Pytest)
    [student], assignment, handout = (
        synthetic_class.get_students(1),
        synthetic_class.assignment,
        context.make_directory(),
    )
    starter_files = (
        path.read_text(encoding="utf-8") for path in (assignment.stub_module_path, assignment.stub_notebook_path)
    )
    for path, content in build_handout_files(synthetic_class.key, *starter_files).items():
        write_atomically(handout / path, content)
    write_atomically(handout / assignment.stub_module_path.name, synthetic_class.render_submission(student, ".py"))
    public = [check for check in synthetic_class.key.questions[QUESTION] if not check.hidden]
    tests = [f"{pytest.library / check.variants[0].item.path.name}::{check.name}" for check in public]
    check = partial(pytest.run, "python", "-m", "autograder", "check", QUESTION, cwd=handout)
    check()  # untimed: it compiles the handout, as a student's first run does

    def format_row(label: str, own_cost: Cost, peer: str, peer_cost: Cost, target: float) -> list[str]:
        both = [f"{format_seconds(cost.cpu)} ({format_seconds(cost.wall)})" for cost in (own_cost, peer_cost)]
        return [label, both[0], peer, both[1], *format_minimum_target(peer_cost.cpu / own_cost.cpu, target)]

    grade_cost, otter_cost, check_cost, pytest_cost, help_cost = context.measure_medians(
        lambda: context.grade(1, ".ipynb").cost,
        lambda: otter.grade_one(student)[0],
        check,
        partial(pytest.run, "python", "-m", "pytest", *tests, cwd=pytest.write_submission(student)),
        partial(context.run_autograder, "--help"),
    )
    imports = context.run_autograder("--help", env={"PYTHONPROFILEIMPORTTIME": "1"}).output
    heavy_modules = sorted(set(re.findall(r"(?m)\| +(numpy|pytest)$", imports)))
    loaded = f"**missed**: loads {' and '.join(heavy_modules)}" if heavy_modules else "met"
    rows = [
        format_row("`autograder grade`, one notebook", grade_cost, otter.name, otter_cost, 4),
        format_row(f"`python -m autograder check {QUESTION}`", check_cost, pytest.name, pytest_cost, 1),
        ["`autograder --help`", f"{format_seconds(help_cost.cpu)} ({format_seconds(help_cost.wall)})", "", "", ""],
    ]
    rows[-1].append(f"no NumPy or pytest: {loaded}")
    return format_table(
        "From cold",
        ["command", "CPU (wall)", "peer", "CPU (wall)", "CPU over ours", "target"],
        rows,
        f"""A right submission, and the median of {context.repeats} runs. The student's check and pytest run the same
        {len(public)} public checks in the same environment.""",
    )


def benchmark_commands(context: BenchmarkContext) -> str:
    rows: list[list[object]] = []

    def add_row(command: str, input_label: str, *arguments: object, cwd: Path | None = None) -> None:
        cost = context.run_autograder(*arguments, cwd=cwd, memory=True)
        rows.append(
            [command, input_label, format_seconds(cost.cpu), format_seconds(cost.wall), f"{cost.peak_mb:.0f} MB"]
        )

    empty, copy = context.make_directory(), context.make_directory()  # building rewrites the stubs, so it gets a copy
    for assignment in list_course_assignments():
        for directory in (assignment.public_directory, assignment.reference_directory):
            shutil.copytree(directory, copy / directory.parent.name / directory.name)
    largest = max(
        context.select_assignments(),
        key=lambda assignment: sum(f.stat().st_size for f in assignment.reference_directory.glob("*.py")),
    )
    add_row("`new`", "an empty course", "new", "starter", cwd=empty)
    add_row("`new`", "the built-in course", "new", "starter", cwd=copy)
    for command in ("audit", "build"):
        add_row(f"`{command}`", "the starter", command, "starter", cwd=empty)
        add_row(f"`{command}`", f"`{largest.name}`", command, largest.name, cwd=copy)
    for size in (5, min(context.student_count, 60)):
        add_row("`demo`", f"{size} students", "demo", "--students", size, "-o", context.make_directory())
    graded = context.make_directory()
    context.run_autograder("grade", POLYFIT, _write_canvas_zip(context, context.sample), "-o", graded)
    for size in filter(None, (context.student_count, context.large)):
        output_directory, download = context.make_directory(), _write_canvas_zip(context, size)
        shutil.copytree(graded / ".autograder", output_directory / ".autograder")
        for label in ("read an LMS zip, write all pages and the report", "read an LMS zip alone"):
            add_row(label, f"{size:,} notebooks", "grade", POLYFIT, download, "-o", output_directory)
    return format_table(
        "The other commands",
        ["command", "input", "CPU", "wall", "peak memory"],
        rows,
        """A demo of more than five students has an endless loop, which runs to its time limit. The zip is laid out as
        Canvas does it, and holds copies of notebooks whose results are on record, so nothing is graded. Reading it
        alone is an unchanged rerun.""",
    )


def _write_canvas_zip(context: BenchmarkContext, size: int) -> Path:
    notebooks = [
        context.polyfit.render_submission(student, ".ipynb") for student in context.polyfit.get_students(context.sample)
    ]
    path = context.make_directory() / "submissions.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(size):
            archive.writestr(
                f"student_{1000 + number}_{70000 + number}_polyfit.ipynb", notebooks[number % context.sample]
            )
    return path
