"""What `get_ipython()` returns in a student's program. IPython itself is loaded only when a magic needs it."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any, NoReturn

type ScriptRunner = Callable[[str, dict[str, Any]], None]  # runs the file at a path in a namespace

PROGRAM_MAGICS = "!|bash|cmd|conda|ed|edit|mamba|micromamba|pip|script|sh|uv"
FRONT_END_MAGICS = "aimport|autoreload|config|debug|gui|html|javascript|js|latex|markdown|matplotlib|pdb|pinfo2?|svg"
# `%timeit` takes seconds, and binds nothing unless -o or -v asks for its result.
SKIPPED_MAGIC = re.compile(rf"({PROGRAM_MAGICS}|{FRONT_END_MAGICS}|(re)?load_ext +autoreload) |timeit(?!.* -[ov] )")
SHELL_OUTPUT_UNAVAILABLE = "shell commands are not run when your work is graded, so this one has no output"


def is_skipped_magic(name: str, line: str) -> bool:
    return bool(SKIPPED_MAGIC.match(f"{name} {line} "))


class ShellCommandsDisabled:
    def system(self, command: str) -> None:
        """Skip `!command`."""

    system_piped = system_raw = system

    def getoutput(self, command: str, split: bool = True, depth: int = 0) -> NoReturn:
        raise OSError(SHELL_OUTPUT_UNAVAILABLE)


class LazyShell(ShellCommandsDisabled):
    """Forwards to a real shell over `variables`, which it creates for the first magic that is not skipped."""

    def __init__(self, variables: dict[str, Any], run_script: ScriptRunner) -> None:
        self._variables, self._run_script = variables, run_script

    @cached_property
    def _shell(self) -> Any:
        student_variables = dict(self._variables)
        shell = _create_shell(self._variables, self._run_script)
        self._variables.update(student_variables)  # IPython binds `open`, `In`, `Out` and others at start-up
        return shell

    def __getattr__(self, name: str) -> Any:
        if name == "kernel" or name.startswith("_"):  # code tests for Jupyter by the first
            raise AttributeError(name)
        return getattr(self._shell, name)

    def run_line_magic(self, name: str, line: str) -> Any:
        # `_stack_depth` lets the magic find its caller's local variables.
        return None if is_skipped_magic(name, line) else self._shell.run_line_magic(name, line, _stack_depth=2)

    def run_cell_magic(self, name: str, line: str, cell: str) -> Any:
        return None if is_skipped_magic(name, line) else self._shell.run_cell_magic(name, line, cell)

    def record_output(self, value: object, execution_count: int) -> None:
        """Bind `_`, `Out[execution_count]` and their like to the value of a cell."""
        self._shell.execution_count = execution_count + 1
        self._shell.displayhook.update_user_ns(value)


def display(*objects: object, **options: Any) -> Any:
    """IPython's built-in `display`, imported on first use."""
    from IPython.display import display

    return display(*objects, **options)


def _create_shell(variables: dict[str, Any], run_script: ScriptRunner) -> Any:
    """The class is defined here because a confined worker may be unable to import another module of this package."""
    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    class GraderShell(ShellCommandsDisabled, InteractiveShell):
        def init_sys_modules(self) -> None:
            """Leave `sys.modules["__main__"]` as it is."""

        def init_virtualenv(self) -> None:
            """Leave `sys.path` as it is."""

        def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
            if is_skipped_magic(magic_name, line):
                return None
            return super().run_line_magic(magic_name, line, _stack_depth + 1)

        def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
            if is_skipped_magic(magic_name, line):
                return None
            return super().run_cell_magic(magic_name, line, cell)  # type: ignore[no-untyped-call]

        def enable_matplotlib(self, gui: str | None = None) -> tuple[None, str]:
            """Keep the grader's backend under `%pylab`."""
            return None, "agg"

        def ask_exit(self) -> NoReturn:
            raise SystemExit

        def safe_execfile(self, fname: str, *where: dict[str, Any], **options: Any) -> None:
            """Run the file of a `%run` past errors, like any other helper module."""
            run_script(str(fname), where[0])

    # Not IPython's singleton, so that it can be created inside a kernel, and libraries detect no front end.
    config = Config(HistoryManager={"enabled": False}, ScriptMagics={"script_magics": []})
    return GraderShell(user_ns=variables, config=config)  # type: ignore[no-untyped-call]
