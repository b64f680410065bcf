"""The cost of the marking app's pages in a small and in a large class."""

import json
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import urljoin, urlsplit
from urllib.request import Request, urlopen

import psutil

from autograder.store.marks import Mark, save_marks
from autograder.store.record import ClassRecord
from autograder.web.context import build_url
from benchmarks.context import BenchmarkContext
from benchmarks.measure import BenchmarkError, measure_command
from benchmarks.tables import format_maximum_target, format_seconds, format_table

SMALL_CLASS = 50
GRADED_COUNT = 10
REQUEST_COUNT = 50  # of each page in each round
WRITTEN, CHECKED = "zero_training_error", "fit_poly"


class Server:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        match = re.search(r"(http\S+)\?token=(\S+)", process.stdout.readline() if process.stdout else "")
        if not match:
            raise BenchmarkError("`autograder serve` printed no address.")
        self._url, self._process = match[1], psutil.Process(process.pid)
        cookie = f"autograder-token-{urlsplit(self._url).port}={match[2]}; autograder-marker=benchmark"
        self._headers = {"Cookie": cookie, "Origin": self._url.rstrip("/")}

    def send_request(self, path: str, body: object = None) -> str:
        data = None if body is None else json.dumps(body).encode()
        with urlopen(Request(urljoin(self._url, path), data, self._headers), timeout=120) as response:
            return str(response.read().decode())

    def mark_next_answer(self) -> None:
        page = self.send_request(build_url("/go", question=WRITTEN))
        values = dict(re.findall(r'data-(question|student|by|revision|answer-digest|count)="(.*?)"', page))
        fields = {"answer_digest": values["answer-digest"], "member_count": values["count"], "comment": "Noted."}
        self.send_request("/api/mark", values | fields)
        self.send_request("/api/undo", {})

    def measure_cpu(self, send: Callable[[], object], count: int) -> float:
        """Return the server's own CPU time for `count` calls of `send`."""
        before = sum(self._process.cpu_times()[:2])
        for _ in range(count):
            send()
        return sum(self._process.cpu_times()[:2]) - before


def benchmark_marking(context: BenchmarkContext) -> str:
    sizes = SMALL_CLASS, context.large or context.student_count
    graded = context.grade(GRADED_COUNT, ".ipynb").output_directory
    directories = [_copy_class(graded, context.make_directory(), size) for size in sizes]
    export_command = [sys.executable, "-m", "autograder.web.exporter"]
    for directory in directories:
        measure_command([*export_command, directory], context.work_directory)
    exports = [_measure_export(export_command, directory) for directory in directories]
    paths = {
        "a written answer": build_url("/mark", "s1", question=WRITTEN),
        "the blank answers": build_url("/mark", "s0", question=WRITTEN),
        "a checked answer": build_url("/mark", "s1", question=CHECKED),
        "the questions": "/",
        "the students": "/students",
    }
    actions: dict[str, Callable[[Server], object]] = {
        label: partial(Server.send_request, path=path) for label, path in paths.items()
    }
    actions["next unmarked, save and undo"] = Server.mark_next_answer
    rows: list[list[object]] = []
    with _run_server(directories[0]) as small, _run_server(directories[1]) as large:
        first_visits = [
            server.measure_cpu(partial(actions["a checked answer"], server), 1) for server in (small, large)
        ]
        for label, action in actions.items():
            costs = _measure_action(action, [small, large], context.repeats)
            rows.append(
                [label, *(f"{cost * 1000:.1f} ms" for cost in costs), *format_maximum_target(costs[1] / costs[0], 1.5)]
            )
    rows.append(["the first visit to a checked question", *map(format_seconds, first_visits), "", ""])
    rows.append(["the export after a change, in the background", *map(format_seconds, exports), "", ""])
    return format_table(
        "The marking app",
        ["request", *(f"{size:,} students" for size in sizes), "ratio", "target"],
        rows,
        f"""The server's CPU time for each request, over HTTP, with the two classes taking turns. Each class is copies
        of {GRADED_COUNT} graded synthetic notebooks. A tenth of the written answers are blank, the rest are all
        different, and half are marked, each with its own comment.""",
    )


def _measure_action(action: Callable[[Server], object], servers: list[Server], repeats: int) -> list[float]:
    for server in servers:
        action(server)  # builds the question's index
    rounds = [
        [server.measure_cpu(partial(action, server), REQUEST_COUNT) for server in servers] for _ in range(repeats)
    ]
    return [sum(costs) / (repeats * REQUEST_COUNT) for costs in zip(*rounds, strict=True)]


def _measure_export(command: list[str], directory: Path) -> float:
    with ClassRecord(directory) as record:
        save_marks(record.connection, [Mark("s3", WRITTEN, comment="Changed.")])
    return measure_command([*command, directory], directory).cpu


def _copy_class(graded: Path, directory: Path, size: int) -> Path:
    shutil.copytree(graded, directory, dirs_exist_ok=True)
    with ClassRecord(directory) as record, record.begin_transaction():
        originals = [(submission, record.load_result(submission.student)) for submission in record.list_submissions()]
        record.delete_submissions(submission.student for submission, _ in originals)
        for number in range(size):
            submission, result = originals[number % len(originals)]
            student = f"s{number}"
            answer = f"With $n = {number}$ points, the fit **memorizes** the noise." if number % 10 else ""
            written = tuple(replace(question, answer=answer) for question in result.written)
            record.save_submission(
                replace(submission, student=student, file_stem=student), replace(result, written=written)
            )
            if number % 2 == 0:
                save_marks(record.connection, [Mark(student, WRITTEN, 0, f"Comment {answer and number}.", saved_at="")])
    return directory


@contextmanager
def _run_server(directory: Path) -> Iterator[Server]:
    command = [sys.executable, "-m", "autograder", "serve", str(directory), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Server(process)
        finally:
            process.send_signal(signal.SIGINT)
