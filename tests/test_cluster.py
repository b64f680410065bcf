"""`grade --scheduler`, on a real Dask scheduler and worker processes on loopback."""

import csv
import json
import os
import socket
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest
from conftest import get_answers, get_solution_sources, run_autograder

pytest.importorskip("distributed")

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard")
# Reads the solution from where a worker unpacks it. It is right only if it can.
SOLUTION_READER = """\
def rmse(y, y_pred):
    import glob

    stolen = {{}}
    exec(open(glob.glob({pattern!r})[0]).read(), stolen)
    return stolen["rmse"](y, y_pred)
"""


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition timed out"
        time.sleep(0.02)
    return value


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Cluster:
    """Each process has its own directory, which is also its temporary directory."""

    def __init__(self, directory):
        self.directory, self.processes = directory, []
        file = directory / "scheduler.json"
        options = ["--port", "0", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", file]
        self.scheduler = self.start("scheduler", "-m", "distributed.cli.dask_scheduler", *LOOPBACK, *options)
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def start(self, name, *arguments):
        working_directory = self.directory / name
        working_directory.mkdir()
        with (working_directory / "log").open("w") as log:
            command, environment = (
                [sys.executable, *map(str, arguments)],
                os.environ | {"TMPDIR": str(working_directory)},
            )
            process = psutil.Popen(
                command, cwd=working_directory, env=environment, stdout=log, stderr=subprocess.STDOUT
            )
        self.processes.append(process)
        return process

    def read_log(self, name):
        return (self.directory / name / "log").read_text()

    def add_workers(self, *threads):
        options = [self.address, *LOOPBACK, "--dashboard-address", "127.0.0.1:0", "--no-nanny", "--nthreads"]
        workers = [
            self.start(f"worker{number}", "-m", "distributed.cli.dask_worker", *options, count)
            for number, count in enumerate(threads)
        ]
        wait_until(lambda: all("Registered to" in self.read_log(f"worker{number}") for number in range(len(threads))))
        return workers

    def grade(self, name, submissions, *options, timeout=60):
        """Start the real command, and return it and its output directory."""
        program = f"from autograder.batch import cluster; cluster.NO_WORKER_TIMEOUT_SECONDS = {timeout}; "
        program += "from autograder.cli.commands import main; main()"
        arguments = ["grade", "polyfit", submissions, "-o", "out", "--scheduler", self.address, *options]
        return self.start(name, "-c", program, *arguments), self.directory / name / "out"

    def list_unpacked_courses(self):
        return list(self.directory.glob("worker*/autograder-*"))

    def close(self):
        for process in self.processes:
            with suppress(psutil.NoSuchProcess):
                process.kill()
            process.wait(30)


@pytest.fixture
def cluster(tmp_path):
    cluster = Cluster(tmp_path)
    yield cluster
    cluster.close()


def write_class(directory, student_count, **others):
    """Every other student has a mistake."""
    answers, classmates = get_answers("polyfit"), dict(others)
    mistakes = [{name: next(iter(wrong.values()))} for name, wrong in answers.wrong.items()]
    classmates |= {
        f"s{number:02}": mistakes[number % len(mistakes)] if number % 2 else {} for number in range(student_count)
    }
    directory.mkdir()
    for student, changes in classmates.items():
        (directory / f"{student}.py").write_text(
            f"{answers.render_module(get_solution_sources('polyfit') | changes)}\n# {student}\n", "utf-8"
        )
    return directory


def read_grades(output_directory):
    with (output_directory / "grades.csv").open(encoding="utf-8-sig") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def list_cached_results(output_directory):
    return list(output_directory.glob(".autograder/*/[!.]*"))


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_gives_the_local_grades(cluster, tmp_path):
    reader = {
        "rmse": SOLUTION_READER.format(pattern=f"{tmp_path}/worker*/autograder-course-*/reference/polyfit/solution.py")
    }
    submissions = write_class(tmp_path / "class", 14, reader=reader)
    (submissions / "damaged.ipynb").write_text('{"cells": [')
    killed_worker, surviving_worker = cluster.add_workers(1, 2)
    command, output_directory = cluster.grade("remote", submissions)

    wait_until(
        lambda: (
            len(list_cached_results(output_directory)) >= 2
            and killed_worker.children()
            and len(surviving_worker.children()) == 2
        )
    )  # one a thread
    child_processes = [*killed_worker.children(recursive=True), *surviving_worker.children(recursive=True)]
    killed_worker.kill()
    assert len(list_cached_results(output_directory)) < 16, "the batch was over before the worker was killed"
    assert command.wait(120) == 0, cluster.read_log("remote")

    assert run_autograder("grade", "polyfit", submissions, "-o", tmp_path / "local").returncode == 0
    assert (output_directory / "grades.csv").read_bytes() == (tmp_path / "local" / "grades.csv").read_bytes()
    rows = read_grades(output_directory)
    assert [row["status"] for row in rows.values()] == ["unreadable", *["graded"] * 15]
    assert rows["s00"]["total"] == rows["s00"]["possible"] != rows["s01"]["total"]
    assert rows["reader"]["rmse"] == "0"
    assert not surviving_worker.children()
    wait_until(lambda: not any(map(is_alive, child_processes)) and not cluster.list_unpacked_courses(), 20)

    # Only confinement stopped the reader.
    command, output_directory = cluster.grade("unconfined", submissions / "reader.py", "--unconfined")
    assert command.wait(120) == 0, cluster.read_log("unconfined")
    assert read_grades(output_directory)["reader"]["rmse"] == rows["s00"]["rmse"]


def test_losing_every_worker_is_an_error_that_keeps_what_was_graded(cluster, tmp_path):
    [worker] = cluster.add_workers(1)
    command, output_directory = cluster.grade("remote", write_class(tmp_path / "class", 30), timeout=0.5)
    wait_until(lambda: list_cached_results(output_directory))
    worker.kill()

    assert command.wait(60) == 2
    assert cluster.read_log("remote").splitlines()[-1].startswith("Error: The Dask scheduler has had no workers")
    assert list_cached_results(output_directory)
    assert not (output_directory / "grades.csv").exists()
    wait_until(lambda: not cluster.list_unpacked_courses(), 20)


def test_an_address_where_nobody_listens(tmp_path):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        submissions = write_class(tmp_path / "class", 1)
        done = run_autograder("grade", "polyfit", submissions, "-o", tmp_path / "out", "--scheduler", address)
    assert done.returncode == 2
    [line] = done.stderr.splitlines()
    assert line.startswith(f"Error: No Dask scheduler answers at {address}")
