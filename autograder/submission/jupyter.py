"""Reads Jupyter notebooks. The schema is not validated, because editors break it in ways that change no code."""

import json
import re
from typing import Any

from autograder.errors import SubmissionRejected
from autograder.submission.cells import Cell, Document

MAX_JSON_VALUES = 2_000_000  # bounds the memory of `json.loads`; saved outputs do not count
OUTPUT_START = re.compile(rb'"(?:outputs|attachments|widgets)"\s*:\s*[\[{]')
JSON_STRING = rb'"(?:[^"\\]++|\\.)*+"'
# Skips scalars and flat containers, then captures one bracket.
NEXT_BRACKET = re.compile(
    rb'(?:[^"\[\]{}]++|%b|[\[{](?:[^"\[\]{}]++|%b)*+[\]}])*+([\[\]{}])' % (JSON_STRING, JSON_STRING)
)


def read_jupyter_notebook(path: str, content: bytes) -> Document:
    if _has_too_many_values(content):
        content = _remove_outputs(content)
    if _has_too_many_values(content):
        raise SubmissionRejected("too large", f"{path} is too large a notebook. Clear its outputs and save it again.")
    try:
        notebook = json.loads(content)
        if "worksheets" in notebook:
            notebook = _upgrade_version_3(notebook)
        cells = tuple(_read_cell(index, cell) for index, cell in enumerate(notebook["cells"]))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise SubmissionRejected("unreadable", f"{path} is not a whole notebook: it is cut off or damaged.") from None
    return Document(cells, _get_python_version(notebook))


def _has_too_many_values(content: bytes) -> bool:
    return content.count(b",") + content.count(b"[") > MAX_JSON_VALUES


def _remove_outputs(content: bytes) -> bytes:
    """Empty the JSON containers that hold saved outputs, without decoding them."""
    parts, position = [], 0
    while start := OUTPUT_START.search(content, position):
        parts.append(content[position : start.end()])
        position, depth = start.end(), 1
        while depth:
            if not (bracket := NEXT_BRACKET.match(content, position)):
                return b"".join(parts)  # truncated, which `json.loads` reports
            position = bracket.end()
            depth += 1 if bracket[1] in b"[{" else -1
        position -= 1  # keep the closing bracket
    return b"".join([*parts, content[position:]])


def _upgrade_version_3(notebook: dict[str, Any]) -> Any:
    from nbformat import v3, v4  # slow to import

    # The conversion fails on malformed outputs and metadata, and needs neither.
    cells = [cell | {"outputs": []} for worksheet in notebook["worksheets"] for cell in worksheet["cells"]]
    minimal = {"nbformat": 3, "nbformat_minor": 0, "metadata": {}, "worksheets": [{"cells": cells}]}
    upgraded = [v4.convert.upgrade_cell(cell) for cell in v3.to_notebook_json(minimal).worksheets[0].cells]
    return {"cells": [cell | {"id": ""} for cell in upgraded]}  # the generated ids are random


def _read_cell(index: int, cell: dict[str, Any]) -> Cell:
    source = "".join(cell.get("source") or "").encode(errors="replace").decode()  # JSON allows lone surrogates
    metadata = cell.get("metadata")
    return Cell(
        index, str(cell["cell_type"]), source, str(cell.get("id") or ""), metadata if isinstance(metadata, dict) else {}
    )


def _get_python_version(notebook: dict[str, Any]) -> str:
    match notebook:
        case {"metadata": {"language_info": {"name": "python", "version": str(version)}}}:
            return version
    return ""
