"""Finds the saved file of the running notebook, and makes sure that it is current.

A kernel is not told when its notebook is renamed or saved, so the file is identified by its content.
"""

import os
import secrets
import symtable
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat

SAVE_TIMEOUT_SECONDS = 20
SAVE_RETRY_SECONDS = 4
POLL_INTERVAL_SECONDS = 0.2


@dataclass(frozen=True)
class SavedNotebook:
    path: Path
    content: bytes
    modified_time: float
    is_just_saved: bool  # otherwise only its code is known to be current, and not its text cells


def find_saved_notebook(shell: Any, directory: Path) -> SavedNotebook | None:
    """Return the file in `directory` that holds what the kernel of `shell` has run, if there is one."""
    has_user = shell.get_parent()["content"].get("allow_stdin")  # false in a batch run, where nothing can save
    if has_user and (notebook := _wait_for_save(directory)):
        return notebook
    required_cells = _list_defining_cells(shell)
    for path, content, modified_time in _read_notebooks(directory):
        if required_cells <= _parse_code_cells(content):
            return SavedNotebook(path, content, modified_time, is_just_saved=False)
    return None


def _wait_for_save(directory: Path) -> SavedNotebook | None:
    """Print a unique marker. A file that holds it is this notebook, and was saved after the export began."""
    marker = f"export {secrets.token_hex(4)}"
    print(f"Waiting for the notebook to be saved. Press Ctrl+S (Cmd+S on a Mac) now. ({marker})", flush=True)
    deadline, next_request = time.monotonic() + SAVE_TIMEOUT_SECONDS, 0.0
    while time.monotonic() < deadline:
        if time.monotonic() > next_request:
            _request_save()
            next_request = time.monotonic() + SAVE_RETRY_SECONDS
        time.sleep(POLL_INTERVAL_SECONDS)
        for path, content, modified_time in _read_notebooks(directory):
            if marker.encode() in content and _parse_code_cells(content):
                return SavedNotebook(path, content, modified_time, is_just_saved=True)
    return None


def _request_save() -> None:
    """Ask JupyterLab to save. The notebook may not be the active tab, and a helper module may be open too."""
    if "JPY_SESSION_NAME" in os.environ:  # set by Jupyter's server. Other editors would offer to download ipylab.
        import ipylab

        ipylab.JupyterFrontEnd().commands.execute("docmanager:save-all")


def _read_notebooks(directory: Path) -> Iterator[tuple[Path, bytes, float]]:
    """Yield (path, content, modification time) of each notebook, the latest first."""
    times = {}
    for path in [*directory.glob("*.ipynb"), *directory.glob("[!.]*/*.ipynb")]:
        with suppress(OSError):  # it is being renamed or replaced
            times[path] = path.stat().st_mtime
    for path in sorted(times, key=times.__getitem__, reverse=True):
        with suppress(OSError):
            yield path, path.read_bytes(), times[path]


def _parse_code_cells(content: bytes) -> set[str]:
    """Return the sources, of which there are none if the file is damaged or only partly written."""
    try:
        cells = nbformat.reads(content.decode("utf-8-sig"), 4).cells
        return {cell.source.strip() for cell in cells if cell.cell_type == "code"}
    except (ValueError, AttributeError, nbformat.ValidationError):
        return set()


def _list_defining_cells(shell: Any) -> set[str]:
    """Return the source of each executed cell that was the last to bind some global name."""
    history = shell.history_manager
    last_cells = {}
    for source, python in zip(history.input_hist_raw, history.input_hist_parsed, strict=True):
        with suppress(SyntaxError):
            for symbol in symtable.symtable(python, "<cell>", "exec").get_symbols():
                if symbol.is_assigned() or symbol.is_imported():
                    last_cells[symbol.get_name()] = source.strip()
    return set(last_cells.values())
