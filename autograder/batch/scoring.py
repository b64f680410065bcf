"""Getting a current result for every submission of a class, grading each distinct submission at most once."""

import re
import sys
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import PurePosixPath

import msgspec

from autograder.batch.executor import Executor
from autograder.batch.job import GradingJob
from autograder.errors import UsageError
from autograder.results import Result
from autograder.sandbox.launcher import choose_confinement
from autograder.store.blobs import load_file_digests
from autograder.store.cache import Files, ResultCache, compute_digest
from autograder.store.record import ClassRecord
from autograder.store.submissions import StoredSubmission
lazy from autograder.batch.cluster import DaskExecutor
lazy from autograder.batch.pool import ProcessPoolExecutor
lazy from autograder.batch.requirements import check_requirements

PROGRESS_INTERVAL_SECONDS = 0.1
# Stems that need no quoting in a message, a path or JSON, and that no rule for choosing files treats specially.
PLAIN_STEM = re.compile(r"(?!test_|conftest$)[^\W_][\w ,@.+-]*(?<!_test)")


@dataclass(frozen=True)
class GradingTask:
    """What an executor grades for all the submissions with one `key`."""

    key: str
    submission: StoredSubmission
    # The stem under which a lone file is graded, if any. It is unique, so it can be replaced throughout the result.
    placeholder: str = ""

    def read(self) -> Files:
        files = self.submission.read()
        if not self.placeholder:
            return files
        return {self.placeholder + PurePosixPath(path).suffix: content for path, content in files.items()}


class ClassScorer:
    def __init__(
        self, job: GradingJob, record: ClassRecord, submissions: Sequence[StoredSubmission], assignment_digest: str
    ) -> None:
        self._job, self._record = job, record
        if job.scheduler:
            confinement = "unconfined cluster" if job.unconfined else "cluster"
        else:
            confinement = choose_confinement(job.unconfined)
        self.cache = ResultCache(record.cache_directory, assignment_digest, confinement)
        self._tasks = {submission.student: self._build_task(submission) for submission in submissions}
        self._uncached_results: dict[str, Result] = {}

    def grade_all(self) -> Generator[Result]:
        """Yield the result of each distinct submission, those from the cache first."""
        pending = []
        for task in {task.key: task for task in self._tasks.values()}.values():
            if result := self.cache.load_result(task.key):
                yield result
            else:
                pending.append(task)
        if not pending:
            return
        with closing(self._execute_tasks(pending)) as graded:
            for task, result in _show_progress(graded, len(pending)):
                if not self.cache.save_result(task.key, result):
                    self._uncached_results[task.key] = result
                yield result

    def load_result(self, student: str) -> Result:
        """Call it after `grade_all` has finished."""
        task = self._tasks[student]
        result = self._uncached_results.get(task.key) or self.cache.load_result(task.key)
        if result is None:
            raise UsageError(f"{self._record.cache_directory} was changed during the run. Run the command again.")
        if not task.placeholder:
            return result
        encoded = msgspec.json.encode(result).replace(task.placeholder.encode(), student.encode())
        return msgspec.json.decode(encoded, type=Result)

    def _build_task(self, submission: StoredSubmission) -> GradingTask:
        """`alice.py` and `bob.py` with the same content share a key, unless a name can affect the result."""
        student, stems = submission.student, self._job.assignment.file_stems
        # A file is likelier to be accepted if its name contains the assignment's, so the placeholder keeps that part.
        prefix = "_".join(stem for stem in stems if stem.lower() in student.lower())
        if PLAIN_STEM.fullmatch(student) and student not in stems:
            digests = load_file_digests(self._record.connection, submission.files_digest)
            for suffix in (".py", ".ipynb"):
                if digests.keys() == {student + suffix}:
                    key = compute_digest(prefix, suffix, digests[student + suffix])
                    return GradingTask(key, submission, placeholder=f"{prefix or 's'}_{key[:15]}")
        return GradingTask(compute_digest(submission.files_digest), submission)

    def _execute_tasks(self, tasks: list[GradingTask]) -> Generator[tuple[GradingTask, Result]]:
        return self._create_executor().grade_tasks(tasks)

    def _create_executor(self) -> Executor:
        job = self._job
        if job.scheduler:
            return DaskExecutor(job.assignment, job.unconfined, job.scheduler)
        check_requirements(job.assignment)
        # A student's symbolic link that `subs/*` matched may point anywhere, so its target's mode must not be changed.
        paths = [path for path in job.submission_paths if len(job.submission_paths) == 1 or not path.is_symlink()]
        protected_paths = [*paths, job.output_directory, *job.sheet_paths]
        return ProcessPoolExecutor(job.assignment, job.unconfined, protected_paths, job.process_count)


def _show_progress[T](items: Iterator[T], total: int) -> Iterator[T]:
    if not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    # No refresh thread, since grader processes are forked while the bar is shown.
    with Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    ) as progress:
        task_id, refreshed_at = progress.add_task("Grading", total=total), 0.0
        for item in items:
            progress.advance(task_id)
            if time.monotonic() - refreshed_at > PROGRESS_INTERVAL_SECONDS:
                progress.refresh()
                refreshed_at = time.monotonic()
            yield item
