"""Running a file as `__main__`, with given standard input, arguments and files."""

import builtins
import io
import linecache
import os
import random
import re
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from autograder.results import SourceLocation
from autograder.rpc.failures import ContractViolation, truncate_text
from autograder.rpc.script_results import ScriptResult, SegmentType
from autograder.runtime.memory_files import keep_refused_writes
from autograder.runtime.patching import restore_on_exit
from autograder.runtime.temporary_modules import enter_directory

MAX_OUTPUT_BYTES = 1_000_000
MAX_UNTHREADED_CHARACTERS = 1000  # this much input fits in a pipe on every system
PRINTED_PROMPT = re.compile(r"[:?>=][ \t]*\n?")


class _OutputLimitReached(BaseException):
    pass


class _OutputBuffer(io.BytesIO):
    def write(self, data: Any) -> int:
        if self.tell() > MAX_OUTPUT_BYTES:
            raise _OutputLimitReached
        return super().write(data)

    def close(self) -> None:
        """A script may close or replace its stream before the output is read."""


class _Console:
    """Records what is printed and typed, in order."""

    def __init__(self) -> None:
        self.segments: list[tuple[SegmentType, str]] = []
        self._output, self.errors, self._offset = _OutputBuffer(), _OutputBuffer(), 0
        self.stdout, self.stderr = (
            io.TextIOWrapper(buffer, "utf-8", "replace", newline="\n", write_through=True)
            for buffer in (self._output, self.errors)
        )

    def read_input(self, prompt: object = "", /) -> str:
        if str(prompt):
            self.collect_output()
            self.segments.append(("prompt", str(prompt)))
        if not (line := sys.stdin.readline()):
            raise EOFError("EOF when reading a line")
        return line.removesuffix("\n")

    def collect_output(self, *, is_before_read: bool = False) -> None:
        with suppress(ValueError, AttributeError):
            sys.stdout.flush()  # the script may have wrapped the buffer in a stream of its own
        with self._output.getbuffer() as view:
            text, self._offset = bytes(view[self._offset :]).decode(errors="replace"), len(view)
        last_line = text[text.rfind("\n", 0, -1) + 1 :]
        is_prompt = is_before_read and PRINTED_PROMPT.fullmatch(last_line[len(last_line.rstrip()) - 1 :])
        if output := text.removesuffix(last_line) if is_prompt else text:
            self.segments.append(("output", output))
        if is_prompt:
            self.segments.append(("printed prompt", last_line))


class _Input(io.TextIOWrapper):
    def __init__(self, console: _Console) -> None:
        super().__init__(open(0, "rb", closefd=False), "utf-8")  # noqa: SIM115
        self._console = console

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        self._console.collect_output(is_before_read=True)
        if line := super().readline(size):
            self._console.segments.append(("typed", line))
        return line


def run_script(
    file_name: str,
    stdin: str,
    args: list[str],
    files: dict[str, bytes],
    program_files: dict[str, bytes] | None = None,
    function: Callable[[], object] | None = None,
) -> ScriptResult:
    """Run in a copy of `program_files` or, in a new worker, where they already are. `function` replaces the file."""
    with (
        nullcontext(Path.cwd()) if program_files is None else enter_directory(program_files | files) as directory,
        keep_refused_writes(directory) as memory_files,
    ):
        initial_files, console = _read_files(directory), _Console()
        result = ScriptResult(console.segments, "", 0, {})
        with _replace_process_state(console, directory / file_name, stdin, args) as variables:
            try:
                _run_main(function or (lambda: _execute_file(directory / file_name, variables)), directory, result)
            except _OutputLimitReached:
                limit = f"{MAX_OUTPUT_BYTES:,} characters"
                raise ContractViolation(f"printed more than {limit}. Is there a loop that never ends?") from None
            console.collect_output()
            variables.clear()  # which flushes the files that the script left open, as exiting would
        result.stderr = console.errors.getvalue().decode(errors="replace")
        final_files = _read_files(directory) | memory_files
        result.files = {name: data for name, data in final_files.items() if initial_files.get(name) != data}
    return result


def _execute_file(path: Path, variables: dict[str, Any]) -> None:
    exec(compile(path.read_bytes(), str(path), "exec", dont_inherit=True), variables)


def _run_main(main: Callable[[], object], directory: Path, result: ScriptResult) -> None:
    try:
        main()
    except SystemExit as request:
        if request.code is None or isinstance(request.code, int):
            result.exit_status = (request.code or 0) % 256
        else:
            result.exit_status = 1
            print(request.code, file=sys.stderr)
    except Exception as error:
        result.exit_status, result.exception = 1, type(error).__name__
        result.exception_text = truncate_text(error.msg if isinstance(error, SyntaxError) else str(error))
        result.location = _locate_exception(error, directory)
        print(f"{result.exception}: {result.exception_text}", file=sys.stderr)


def _locate_exception(error: Exception, directory: Path) -> SourceLocation | None:
    entries = [(f.f_code.co_filename, line, f.f_code.co_name) for f, line in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        entries.append((error.filename or "", error.lineno or 1, "<module>"))
    for file_name, line_number, name in reversed(entries):
        if Path(file_name).is_relative_to(directory):
            line = linecache.getline(file_name, line_number).strip()
            return SourceLocation(Path(file_name).name, line_number, "" if name.startswith("<") else name, line)
    return None


@contextmanager
def _replace_process_state(console: _Console, path: Path, stdin: str, args: list[str]) -> Iterator[dict[str, Any]]:
    """Yield the globals of a new `__main__`."""
    module = ModuleType("__main__")
    module.__file__ = str(path)
    with ExitStack() as stack:
        stack.enter_context(_redirect_input_descriptor(stdin))
        stack.enter_context(redirect_stdout(console.stdout))
        stack.enter_context(redirect_stderr(console.stderr))
        stack.callback(random.setstate, random.getstate())
        random.seed(0)
        replacements: list[tuple[dict[str, Any], str, object]] = [
            (vars(sys), "stdin", _Input(console)),
            (vars(sys), "argv", [path.name, *args]),
            (vars(os), "_exit", sys.exit),
            (vars(builtins), "input", console.read_input),
            (vars(builtins), "exit", sys.exit),  # IPython and `python -S` have other definitions, or none
            (vars(builtins), "quit", sys.exit),
            (sys.modules, "__main__", module),
        ]
        for scope, name, value in replacements:
            restore_on_exit(stack, scope, name)
            scope[name] = value
        yield vars(module)


@contextmanager
def _redirect_input_descriptor(text: str) -> Iterator[None]:
    """Use the real descriptor, so that `open(0)` and `sys.stdin.buffer` work too."""
    original_descriptor, (read_end, write_end) = os.dup(0), os.pipe()
    os.dup2(read_end, 0)
    os.close(read_end)
    feeder = threading.Thread(target=_feed_pipe, args=(write_end, text.encode()), daemon=True)
    if len(text) < MAX_UNTHREADED_CHARACTERS:
        feeder.run()
    else:
        feeder.start()
    try:
        yield
    finally:
        os.dup2(original_descriptor, 0)
        os.close(original_descriptor)


def _feed_pipe(descriptor: int, content: bytes) -> None:
    with suppress(OSError), open(descriptor, "wb") as pipe:  # the script need not read all of it
        pipe.write(content)


def _read_files(directory: Path) -> dict[str, bytes]:
    paths = (path.relative_to(directory) for path in directory.rglob("*") if path.is_file())
    visible = (path for path in paths if not any(part.startswith((".", "__pycache__")) for part in path.parts))
    return {path.as_posix(): (directory / path).read_bytes() for path in sorted(visible)}
