"""The grader's interface to the sandbox: choose a confinement mode, then start and end workers in it."""

import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path

lazy import py_landlock

from autograder.assignment.directory import BUILT_IN_COURSE, SECRET_COURSE_DIRECTORIES, Assignment
from autograder.errors import UsageError
from autograder.runtime.libraries import find_library_paths
from autograder.sandbox.config import Confinement, WorkerConfig
from autograder.sandbox.preload import PreloadSelector
from autograder.sandbox.processes import ForkServerClient, SubprocessFactory, Worker, WorkerFactory
lazy from autograder.sandbox.permissions import deny_access_to_nobody

__all__ = ["Confinement", "Launcher", "Worker", "choose_confinement", "find_protected_paths", "restrict_permissions"]

UNCONFINED_HELP = "With --unconfined, students' code runs with your own permissions: use it in a disposable machine."


def choose_confinement(unconfined: bool = False) -> Confinement:
    """Return the strongest mode that this machine supports. `NONE` is returned only if `unconfined` is set."""
    if unconfined:
        return Confinement.NONE
    if sys.platform != "linux":
        raise UsageError(f"Students' code can be confined only on Linux. {UNCONFINED_HELP}")
    with suppress(py_landlock.LandlockError):
        py_landlock.get_abi_version()
        return Confinement.LANDLOCK
    if os.geteuid() == 0:
        return Confinement.OTHER_USER
    raise UsageError(
        f"This kernel has no Landlock (Linux 5.13 and later), and only root can switch user. {UNCONFINED_HELP}"
    )


def find_protected_paths(assignment: Assignment, extra_paths: Iterable[Path] = ()) -> list[Path]:
    """Return `extra_paths` and every known location of a solution or a hidden check."""
    installed_courses = [
        course
        for library_path in find_library_paths()
        for pattern in ("autograder/course", "python3*/*-packages/autograder/course")
        for course in Path(library_path).glob(pattern)
    ]
    course_paths = [
        course / name for course in (BUILT_IN_COURSE, *installed_courses) for name in SECRET_COURSE_DIRECTORIES
    ]
    paths = [*assignment.list_secret_paths(), *course_paths, *extra_paths]
    return sorted({path.resolve() for path in paths if path.exists()})


def restrict_permissions(protected_paths: list[Path], confinement: Confinement) -> AbstractContextManager[None]:
    """Return a context in which workers cannot read `protected_paths`. Only `OTHER_USER` needs one."""
    return deny_access_to_nobody(protected_paths) if confinement == Confinement.OTHER_USER else nullcontext()


class Launcher:
    """Starts and ends the workers of one grader process."""

    def __init__(self, assignment: Assignment, confinement: Confinement, protected_paths: list[Path]) -> None:
        self.is_confined = confinement != Confinement.NONE
        config = WorkerConfig.from_assignment(assignment, confinement, protected_paths)
        self.temp_parent = Path(config.temp_parent)
        self._factory: WorkerFactory = ForkServerClient(config) if self.is_confined else SubprocessFactory(config)
        self.preload_selector = PreloadSelector(assignment)

    def start_worker(self, preload: Sequence[str] = ()) -> Worker:
        """The fork server imports `preload` outside the sandbox, so those names must come from a trusted list."""
        return self._factory.start_worker(preload)

    def stop_worker(self, worker: Worker) -> int:
        """Kill `worker` if it is alive, release its resources, and return its exit status."""
        exit_status = self._factory.kill_worker(worker)
        for stream in (worker.channel.incoming, worker.channel.outgoing, worker.diagnostics):
            with suppress(OSError):
                stream.close()
        return exit_status

    def close(self) -> None:
        self._factory.close()
