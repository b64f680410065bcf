"""The submission formats. To add one, write its reader and add an entry to `FORMATS`."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from autograder.submission.cells import Document
from autograder.submission.jupyter import read_jupyter_notebook
from autograder.submission.marimo import read_marimo_notebook
from autograder.submission.markdown import read_markdown_notebook
from autograder.submission.modules import read_module


@dataclass(frozen=True)
class SubmissionFormat:
    read_document: Callable[[str, bytes], Document]  # takes the path and content; raises SubmissionRejected
    suffixes: tuple[str, ...]
    signature: bytes = b""  # a regular expression that the content must contain
    is_notebook: bool = True
    is_fallback: bool = False  # may be a README that quotes code, so it is graded only if no other file is worked on
    max_bytes: int = 2_000_000


MAX_NOTEBOOK_BYTES = 50_000_000
MODULE_SUFFIXES = (".py", ".py.txt")
JUPYTER_SUFFIXES = (".ipynb", ".ipynb.txt", ".ipynb.json")
MARKDOWN_SUFFIXES = (".md", ".qmd", ".rmd", ".myst")
MODULE = SubmissionFormat(read_module, MODULE_SUFFIXES, is_notebook=False)

SOURCE_SUFFIXES = MODULE_SUFFIXES + JUPYTER_SUFFIXES + (".qmd", ".rmd", ".myst")  # which never name a data file

# The first entry that matches a file's suffix and content reads it.
FORMATS = (
    SubmissionFormat(read_jupyter_notebook, JUPYTER_SUFFIXES, max_bytes=MAX_NOTEBOOK_BYTES),
    SubmissionFormat(
        read_jupyter_notebook,
        (".py", ".txt", ".json"),
        rb'(?s)\A.{0,3}\{.*?"cell_type": ?"(code|markdown)"',
        max_bytes=MAX_NOTEBOOK_BYTES,
    ),
    SubmissionFormat(read_marimo_notebook, MODULE_SUFFIXES, rb"\napp = marimo\.App\("),
    MODULE,
    SubmissionFormat(read_markdown_notebook, MARKDOWN_SUFFIXES, rb"``` ?(\{code-cell\}|\{python|python \{\.marimo)"),
    SubmissionFormat(read_markdown_notebook, MARKDOWN_SUFFIXES, rb"``` ?python", is_fallback=True),
    SubmissionFormat(read_module, (".txt",), rb"(?m)^(def|class) \w+[(:]", is_notebook=False, is_fallback=True),
)


def find_format(path: str, content: bytes) -> SubmissionFormat | None:
    for entry in FORMATS:
        if path.lower().endswith(entry.suffixes) and re.search(entry.signature, content):
            return entry
    return None
