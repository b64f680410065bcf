"""Extracts source text from `solution.py`, keeping the author's formatting and comments."""

import ast
import re
from pathlib import Path

from autograder.assignment.outline import get_defined_name

PRIVATE_MEMBER = re.compile(r"_.*(?<!__)")


class SolutionSource:
    def __init__(self, path: Path) -> None:
        self._lines = path.read_text(encoding="utf-8-sig").split("\n")

    def get_text(self, node: ast.stmt) -> str:
        """Return the lines of `node` with a trailing comment, but without other statements joined by `;`."""
        rest = self._lines[(node.end_lineno or node.lineno) - 1].encode()[node.end_col_offset :]
        return self._slice_source(
            node, node.end_lineno, node.end_col_offset if rest.lstrip().startswith(b";") else None
        )

    def get_commented_text(self, node: ast.stmt) -> str:
        return "\n".join([*self._get_comment_above(node), self.get_text(node)])

    def join_imports(self, imports: list[ast.stmt]) -> str:
        """Return the text of `imports`, keeping the blank lines between groups."""
        lines = []
        for node in imports:
            if not self._lines[node.lineno - 2].strip():
                lines.append("")
            lines.append(self.get_text(node))
        return "\n".join(lines).strip()

    def make_stub(self, node: ast.stmt, name: str) -> str:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            return self._strip_body(node)
        # The comment above a variable is the question's text.
        return "\n".join([*self._get_comment_above(node), f"{name} = ..."])

    def _get_comment_above(self, node: ast.stmt) -> list[str]:
        start = end = _get_first_line(node) - 1
        while start and self._lines[start - 1].startswith("#"):
            start -= 1
        return self._lines[start:end]

    def _strip_body(self, node: ast.FunctionDef | ast.ClassDef) -> str:
        """Return the signature and the docstring of `node`, with a placeholder for its body."""
        header, indent = self._get_header(node), " " * (node.col_offset + 4)
        if isinstance(node, ast.FunctionDef):
            return f"{header}\n{indent}raise NotImplementedError"
        members = [
            self._strip_body(member) if isinstance(member, ast.FunctionDef) else self.get_text(member)
            for member in node.body
            if isinstance(member, ast.FunctionDef | ast.AnnAssign)
            and not PRIVATE_MEMBER.fullmatch(get_defined_name(member))
        ]
        if members or ast.get_docstring(node) is not None:
            return "\n\n".join([header, *members])
        return f"{header}\n{indent}pass"

    def _get_header(self, node: ast.FunctionDef | ast.ClassDef) -> str:
        first = node.body[0]
        if ast.get_docstring(node) is not None:
            return self._slice_source(node, first.end_lineno, first.end_col_offset)
        end_line = _get_first_line(first)
        header = self._slice_source(node, end_line, first.col_offset if end_line == first.lineno else 0).rstrip()
        while header.splitlines()[-1].strip()[:1] in ("", "#"):  # comments after the signature belong to the body
            header = header.rpartition("\n")[0].rstrip()
        return header

    def _slice_source(self, node: ast.stmt, end_line: int | None, end_column: int | None) -> str:
        """Return the text from the start of `node`, indentation included. Columns are offsets in UTF-8 bytes."""
        lines = [line.encode() for line in self._lines[_get_first_line(node) - 1 : end_line]]
        lines[-1] = lines[-1][:end_column]
        if lines[0][: node.col_offset].strip():  # another statement precedes it on the line
            lines[0] = lines[0][node.col_offset :]
        return b"\n".join(lines).decode()


def _get_first_line(node: ast.stmt) -> int:
    return min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
