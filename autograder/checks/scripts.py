"""Running a question that is a whole program, and comparing what it prints."""

import re
from collections.abc import Callable, Iterable, Mapping
from itertools import zip_longest
from pathlib import PurePosixPath
from typing import Any

from autograder.checks.declarations import declare_reference_check
from autograder.checks.mismatch import OutputMismatch
from autograder.rpc.exceptions import format_location
from autograder.rpc.failures import SubmissionFailure, UnsupportedValue
from autograder.rpc.formatting import brief
from autograder.rpc.script_results import ScriptResult

type Lines = str | Iterable[object]  # text, or its lines
type Executor = Callable[[str, list[str], dict[str, bytes]], ScriptResult]  # of standard input, arguments and files


class ScriptRun:
    """One finished run. `stdout` omits the prompts of `input`, and `transcript` is what a terminal would show."""

    def __init__(self, result: ScriptResult) -> None:
        self._result = result
        self.stdout = self._join_segments("output", "printed prompt")
        self.transcript = self._join_segments("output", "printed prompt", "prompt", "typed")
        self.stderr, self.exit_status, self.exception = result.stderr, result.exit_status, result.exception
        self.binary_files = result.files
        self.files = {name: data.decode(errors="replace").replace("\r\n", "\n") for name, data in result.files.items()}

    def __repr__(self) -> str:
        return f"the output {brief(self.stdout)} and exit status {self.exit_status}"

    def assert_output(self, expected: Lines, *, exit_status: int | None = 0, exact: bool = False) -> None:
        """Assert the output and, unless it is None, the exit status. Only `exact` counts prompts and trailing space."""
        self._assert_any_output([_join_lines(expected) if not isinstance(expected, str) else expected], exact=exact)
        if exit_status is not None:
            self.assert_exit_status(exit_status)

    def assert_contains(self, text: str | re.Pattern[str]) -> None:
        """Assert that it ended without an exception, and that its output contains `text`, or a match of a pattern."""
        self._raise_if_crashed()
        if not (text in self.stdout if isinstance(text, str) else text.search(self.stdout)):
            expected = brief(text) if isinstance(text, str) else f"a match of {text.pattern!r}"
            raise OutputMismatch("printed", brief(self.stdout), f"output that contains {expected}")

    def assert_exit_status(self, expected: int) -> None:
        """Assert the status. An uncaught exception never passes, although its status is 1."""
        self._raise_if_crashed()
        if self.exit_status != expected:
            remark = f"\n(its standard error is {brief(self.stderr)})" if self.stderr else ""
            raise OutputMismatch("exited with status", str(self.exit_status), str(expected), remark)

    def assert_file(self, name: str, expected: Lines, *, exact: bool = False) -> None:
        """Assert that it wrote the text file `name`, with these contents."""
        self._raise_if_crashed()
        if name not in self.files:
            raise AssertionError(f"did not write the file {name}.")
        text = expected if isinstance(expected, str) else _join_lines(expected)
        if mismatch := _find_difference(self.files[name], text, f"wrote, as line {{}} of {name},", exact=exact):
            raise mismatch

    def assert_asks_again(self) -> None:
        """Assert that it tried to read more input than it was given, as a program does that rejects its input."""
        if self.exception != "EOFError":
            self._raise_if_crashed()
            raise OutputMismatch("ended after printing", brief(self.stdout), "it to ask for input again")

    def assert_same_run(self, expected: "ScriptRun", *, exact: bool = False) -> None:
        """Assert the output, exit status and files of `expected`, which is a run of the solution."""
        if expected.exception == "EOFError":
            self.assert_asks_again()
            return
        if expected.exception:
            raise UnsupportedValue(f"the solution's script {expected._describe_crash()}")
        self._assert_any_output(expected._list_outputs(exact=exact), exact=exact)
        self.assert_exit_status(expected.exit_status)
        for name, text in expected.files.items():
            self.assert_file(name, text, exact=exact)
            is_binary = "\N{REPLACEMENT CHARACTER}" in text
            if is_binary and self.binary_files[name] != expected.binary_files[name]:
                raise OutputMismatch(f"wrote to {name}", *(brief(run.binary_files[name]) for run in (self, expected)))

    def list_features(self) -> list[str]:
        """Return what the run did, without its prompts, in the form in which hints compare it."""
        texts = [self._join_segments("output"), *(self.files[name] for name in sorted(self.files))]
        return [f"{self.exit_status} {self.exception}", *("\n".join(_split_lines(text, exact=False)) for text in texts)]

    def _assert_any_output(self, candidates: list[str], *, exact: bool) -> None:
        mismatches = [
            _find_difference(actual, expected, "printed, as line {} of its output,", exact=exact)
            for actual in self._list_outputs(exact=exact)
            for expected in candidates
        ]
        if all(mismatches) and mismatches[0]:
            self._raise_if_crashed()
            raise mismatches[0]

    def _list_outputs(self, *, exact: bool) -> list[str]:
        if exact:
            return [self._join_segments("output", "printed prompt", "prompt")]
        return [self._join_segments("output"), self.stdout]

    def _join_segments(self, *segment_types: str) -> str:
        return "".join(text for segment_type, text in self._result.segments if segment_type in segment_types)

    def _raise_if_crashed(self) -> None:
        if self.exception:
            raise SubmissionFailure(self._describe_crash(), self._result.location)

    def _describe_crash(self) -> str:
        summary = f"raised {self.exception}: {self._result.exception_text}".removesuffix(": ")
        if self.exception == "EOFError":
            summary = "asked for more input than was typed"
        return f"{summary}\n{format_location(self._result.location)}".strip()


class Script:
    """`student.NAME` or `reference.NAME`, for a name in the `scripts` setting."""

    def __init__(self, execute: Executor) -> None:
        self._execute = execute

    def run(
        self, stdin: Lines = "", *, args: Iterable[object] = (), files: Mapping[str, str | bytes] | None = None
    ) -> ScriptRun:
        """Run it as `__main__`, from a fresh state, in a directory that also holds `files`."""
        if isinstance(args, str):
            raise UnsupportedValue(f"`args` must be a list, such as {args.split()!r}, not a string")
        contents = {name: data.encode() if isinstance(data, str) else data for name, data in (files or {}).items()}
        for path in map(PurePosixPath, contents):
            if path.is_absolute() or ".." in path.parts:
                raise UnsupportedValue(f"invalid path {path} in `files`: must be relative and must not contain '..'")
        return ScriptRun(self._execute(_join_lines(stdin), [str(each) for each in args], contents))


def script_agrees_with_reference(
    name: str,
    *,
    stdin: Any = "",
    args: Any = (),
    files: Any = None,
    points: float,
    examples: Iterable[Mapping[str, Any]] = (),
    title: str = "The output must match the solution's on other inputs too.",
    exact: bool = False,
) -> Callable[..., None]:
    """Return a hidden check that the script prints, exits and writes files as the solution does.

    `stdin`, `args` and `files` are strategies or fixed values. Each example is a dict with some of those keys.
    """

    def check(student: Any, reference: Any, drawn: tuple[Any, ...]) -> None:
        expected = getattr(reference, name).run(drawn[0], args=drawn[1], files=drawn[2])
        getattr(student, name).run(drawn[0], args=drawn[1], files=drawn[2]).assert_same_run(expected, exact=exact)

    cases = [_order_inputs(**example) for example in examples]
    is_given = (stdin, args, files) != _order_inputs()
    return declare_reference_check(
        check, name, (stdin, args, files) if is_given or not cases else (), points, cases, title
    )


def _order_inputs(stdin: Any = "", args: Any = (), files: Any = None) -> tuple[Any, ...]:
    return stdin, args, files


def _join_lines(lines: Any) -> str:
    """Text gets a final newline if it lacks one. A number is one line."""
    if isinstance(lines, str):
        return lines if not lines or lines.endswith("\n") else f"{lines}\n"
    return "".join(f"{line}\n" for line in (lines if isinstance(lines, Iterable) else [lines]))


def _find_difference(actual: str, expected: str, subject: str, *, exact: bool) -> OutputMismatch | None:
    """Describe the first line that differs. `subject` has a field for its number."""
    lines = (_split_lines(text, exact=exact) for text in (actual, expected))
    for number, pair in enumerate(zip_longest(*lines), start=1):
        if pair[0] != pair[1]:
            return OutputMismatch(subject.format(number), *("nothing" if s is None else brief(s) for s in pair))
    return None


def _split_lines(text: str, *, exact: bool) -> list[str]:
    if exact:
        return text.splitlines(keepends=True)
    return [line.rstrip() for line in text.rstrip().split("\n")] if text.strip() else []
