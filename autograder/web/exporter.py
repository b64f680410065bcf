"""Keeping the output directory's files up to date after edits, in a child process so that pages stay fast."""

import asyncio
import os
import sys
from pathlib import Path

from autograder.errors import UsageError
from autograder.store.record import ClassRecord
lazy from autograder.batch.output import export_class

DELAY_SECONDS = 0.3  # the keystrokes for one answer share an export


class BackgroundExporter:
    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._is_outdated = False
        self._task: asyncio.Task[None] | None = None
        self.error = ""  # why the last export failed
        self.notes = ""  # what the last export had to report

    def schedule_export(self) -> None:
        self._is_outdated = True
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._export_until_current())

    async def wait_until_current(self) -> None:
        if self._task:
            await self._task

    async def _export_until_current(self) -> None:
        while self._is_outdated:
            await asyncio.sleep(DELAY_SECONDS)
            self._is_outdated = False
            try:
                self.error = await self._run_export()
            except OSError as error:
                self.error = str(error)
            if self.error:
                print(f"The marks are saved, but exporting them failed: {self.error}", file=sys.stderr)

    async def _run_export(self) -> str:
        """Return the error message, if the export fails."""
        # -P keeps the current directory, which may hold students' files, off the module search path.
        command = [sys.executable, "-P", "-X", "utf8", "-m", __name__, self._directory]
        pipe = asyncio.subprocess.PIPE
        # In its own session, the child outlives Ctrl-C and finishes its files.
        process = await asyncio.create_subprocess_exec(
            *map(str, command), stdout=pipe, stderr=pipe, start_new_session=True
        )
        output, errors = (stream.decode(errors="replace").strip() for stream in await process.communicate())
        if process.returncode:
            return errors.rpartition("\n")[2] or f"exit status {process.returncode}"
        self.notes = output
        return ""


def main() -> None:
    if sys.platform != "win32":
        os.nice(5)
    try:
        with ClassRecord(Path(sys.argv[1])) as record:
            print("\n\n".join(filter(None, export_class(record).notes)))
    except (UsageError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
