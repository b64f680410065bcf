"""The entry point of an unconfined worker: a new interpreter, on any system, with time and disk limits only."""

import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import NoReturn

from autograder.rpc.channel import Channel
from autograder.sandbox.compat import install_adapters
from autograder.sandbox.config import WorkerConfig
from autograder.sandbox.diagnostics import DiagnosticsWriter
from autograder.sandbox.worker import WorkerTemplate, discard_standard_streams

POLL_INTERVAL_SECONDS = 0.2


def run_unconfined(config: WorkerConfig) -> NoReturn:
    channel = Channel(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    DiagnosticsWriter(os.dup(2))  # for stack samples; nothing is refused
    discard_standard_streams()
    if config.font_cache_directory:
        os.environ["MPLCONFIGDIR"] = config.font_cache_directory
    if sys.platform != "win32":
        install_adapters(allows_writes=True)  # a real child process could not import the student's program
        threading.Thread(target=_exit_with_grader, args=(config.grader_pid, Path.cwd()), daemon=True).start()
    WorkerTemplate(config).serve(channel, Path.cwd(), confine=lambda temp_directory: None)


def _exit_with_grader(grader_pid: int, temp_directory: Path) -> None:
    while os.getppid() == grader_pid:
        time.sleep(POLL_INTERVAL_SECONDS)
    # The student's code may write until it dies, so a separate process waits for that and removes the directory.
    script = 'read _; chmod -R u+rwx "$0"; rm -rf "$0"'
    with subprocess.Popen(["/bin/sh", "-c", script, temp_directory], stdin=subprocess.PIPE, start_new_session=True):
        os.killpg(0, signal.SIGKILL)
