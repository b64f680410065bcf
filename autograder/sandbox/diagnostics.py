"""A one-way pipe on which a worker reports refused operations, time spent drawing and, when signalled, its call stack.

It is separate from the RPC channel because both are needed when the worker cannot respond. Its content is untrusted.
"""

import faulthandler
import json
import os
import re
import select
import signal
import sys
import time
from contextlib import suppress
from types import FrameType
from typing import IO, NamedTuple

import msgspec
lazy import psutil

from autograder.runtime.figures import is_drawing
from autograder.runtime.refusals import Refusal

MAX_READ_BYTES = 1 << 16  # the capacity of a pipe
MAX_PENDING_REFUSALS = 1_000
FIRST_LINE_TIMEOUT_SECONDS = 2  # the worker may have to wait for a core
NEXT_LINE_TIMEOUT_SECONDS = 0.02
DRAWING_SAMPLE_SECONDS = 0.02  # of CPU time
DRAWING_REPORT = re.compile(rb"drawing (\d{1,4}\.\d{3})")
FAULTHANDLER_FRAME = re.compile(rb'^  File "(.*)", line (\d{1,9}) in (.*)$', re.MULTILINE)


class StackFrame(NamedTuple):
    file_name: str
    line_number: int
    function_name: str


class DiagnosticsWriter:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        os.set_blocking(descriptor, False)
        if sys.platform != "win32":
            # Unlike a Python signal handler, faulthandler runs even during a long call into C.
            faulthandler.register(signal.SIGUSR2, descriptor, all_threads=False)
            self._sampled_cpu_seconds = time.process_time()
            signal.signal(signal.SIGVTALRM, self._sample_drawing)
            signal.setitimer(signal.ITIMER_VIRTUAL, DRAWING_SAMPLE_SECONDS, DRAWING_SAMPLE_SECONDS)

    def _sample_drawing(self, signal_number: int, frame: FrameType | None) -> None:
        previous_cpu_seconds, self._sampled_cpu_seconds = self._sampled_cpu_seconds, time.process_time()
        if is_drawing(frame):
            with suppress(OSError):
                os.write(self._descriptor, b"drawing %.3f\n" % (self._sampled_cpu_seconds - previous_cpu_seconds))

    def report_refusal(self, refusal: Refusal) -> None:
        with suppress(OSError):  # a full pipe already holds enough of them
            os.write(self._descriptor, json.dumps(refusal).encode() + b"\n")


class DiagnosticsReader:
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._refusals: list[Refusal] = []
        self._drawing_seconds = 0.0
        os.set_blocking(stream.fileno(), False)

    def pop_refusals(self) -> list[Refusal]:
        """Return the refusals since the previous call."""
        self._read_reports()
        refusals, self._refusals = self._refusals, []
        return refusals

    def pop_drawing_seconds(self) -> float:
        """Return the CPU time inside plotting libraries since the previous call."""
        self._read_reports()
        seconds, self._drawing_seconds = self._drawing_seconds, 0.0
        return seconds

    def sample_stack(self, process: psutil.Process) -> list[StackFrame]:
        """Return the frames of the main thread of `process`, innermost first, or none if it does not respond."""
        if sys.platform == "win32":
            return []
        self._read_reports()
        with suppress(psutil.Error):
            process.send_signal(signal.SIGUSR2)
        output, timeout = b"", float(FIRST_LINE_TIMEOUT_SECONDS)
        while len(output) < MAX_READ_BYTES and self._wait_for_output(timeout) and (chunk := self._read_chunk()):
            output, timeout = output + chunk, NEXT_LINE_TIMEOUT_SECONDS
        return [
            StackFrame(_unescape(file_name), int(line_number), _unescape(function_name))
            for file_name, line_number, function_name in FAULTHANDLER_FRAME.findall(output)
        ]

    def close(self) -> None:
        self._stream.close()

    def _read_reports(self) -> None:
        for line in self._read_chunk().splitlines():
            if report := DRAWING_REPORT.fullmatch(line):
                self._drawing_seconds += float(report[1])
                continue
            with suppress(msgspec.MsgspecError, UnicodeDecodeError):
                self._refusals.append(msgspec.json.decode(line, type=Refusal))
        del self._refusals[MAX_PENDING_REFUSALS:]

    def _wait_for_output(self, timeout: float) -> bool:
        poller = select.poll()
        poller.register(self._stream, select.POLLIN)
        return bool(poller.poll(1000 * timeout))

    def _read_chunk(self) -> bytes:
        try:
            return os.read(self._stream.fileno(), MAX_READ_BYTES)
        except BlockingIOError:
            return b""


def _unescape(text: bytes) -> str:
    """faulthandler writes characters outside ASCII as Python escapes."""
    return text.decode("unicode_escape", errors="replace")
