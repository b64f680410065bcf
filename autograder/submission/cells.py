"""What every submission format is read into: a sequence of cells."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Cell:
    """One cell of a notebook. A module is a single code cell."""

    index: int  # from 0, among all the cells of its file
    cell_type: str  # "code", "markdown" or "raw"
    source: str
    id: str = ""
    metadata: dict[str, Any] = field(default_factory=dict)  # as the student's editor saved it: not validated


@dataclass(frozen=True)
class Document:
    cells: tuple[Cell, ...]
    python_version: str = ""  # of the kernel that last ran the notebook, if the file records it
