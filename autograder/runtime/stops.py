"""Tells a statement that stops its cell on purpose from one that fails, perhaps only on the grader's computer."""

import opcode
from types import CodeType, TracebackType
from typing import Any

ENVIRONMENT_ERRORS = (ImportError, OSError, EOFError, MemoryError)


def is_deliberate_stop(error: BaseException, code: CodeType, variables: dict[str, Any], *, is_cell: bool) -> bool:
    """Return whether `error`, which the statement `code` raised, is the student's way to skip what follows."""
    if isinstance(error, ENVIRONMENT_ERRORS) or error.__context__:
        return False
    origin = _get_innermost_entry(error)
    if isinstance(error, SystemExit):
        return origin.tb_frame.f_globals.get("__name__") != "argparse"  # which misses a command line
    if is_cell:  # Jupyter stopped here too, so the student has never seen the rest of the cell run
        return not code.co_names or (is_raised_explicitly(error) and origin.tb_frame.f_globals is variables)
    # In a module, an assertion about a value is a test of one answer, and says nothing about the rest of the file.
    is_test = isinstance(error, AssertionError) and bool(code.co_names)
    return not code.co_names or (is_raised_explicitly(error) and origin.tb_frame.f_code is code and not is_test)


def is_raised_explicitly(error: BaseException) -> bool:
    """Return whether a `raise` or an `assert` raised `error`."""
    origin = _get_innermost_entry(error)
    return opcode.opname[origin.tb_frame.f_code.co_code[origin.tb_lasti]] == "RAISE_VARARGS"


def _get_innermost_entry(error: BaseException) -> TracebackType:
    entry = error.__traceback__
    assert entry
    while entry.tb_next:
        entry = entry.tb_next
    return entry
