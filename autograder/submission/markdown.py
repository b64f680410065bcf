"""Reads text notebooks: Quarto, R Markdown, MyST and plain Markdown."""

import re
from collections.abc import Iterator

from autograder.submission.cells import Cell, Document

PYTHON_FENCE_INFO = re.compile(r"(\{code-cell\}\s*(i?python\d?)?$|\{?i?python\d?\b)", re.IGNORECASE)
MYST_OPTIONS = re.compile(r"\A(?:---\n.*?\n---\n|(?::[\w-]+:[^\n]*\n)+)", re.DOTALL)
QUARTO_EVAL_FALSE = re.compile(r"^#\| *eval: *false", re.MULTILINE)


def read_markdown_notebook(path: str, content: bytes) -> Document:
    text = re.sub(r"\r\n?", "\n", content.decode("utf-8-sig", errors="replace"))
    parts = [(cell_type, source) for cell_type, source in _split_at_fences(text) if source.strip()]
    return Document(tuple(Cell(index, cell_type, source) for index, (cell_type, source) in enumerate(parts)))


def _split_at_fences(text: str) -> Iterator[tuple[str, str]]:
    """Yield the type and source of each cell."""
    from markdown_it import MarkdownIt  # not in a handout's requirements

    tokens = MarkdownIt("zero").enable("fence").disable("inline").parse(text)
    fences = [token for token in tokens if token.type == "fence" and PYTHON_FENCE_INFO.match(token.info.strip())]
    # Beside executable cells, a plain ```python block only displays code.
    executable = [fence for fence in fences if "{" in fence.info] or fences
    lines, position = text.split("\n"), 0
    for fence in executable:
        assert fence.map
        yield "markdown", "\n".join(lines[position : fence.map[0]]).strip()
        yield "raw" if QUARTO_EVAL_FALSE.search(fence.content) else "code", MYST_OPTIONS.sub("", fence.content)
        position = fence.map[1]
    yield "markdown", "\n".join(lines[position:]).strip()
