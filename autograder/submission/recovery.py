"""Splits source that does not parse as a whole into top-level blocks, so that a broken one costs only itself."""

import ast
import re
import tokenize
from collections.abc import Iterator
from dataclasses import dataclass

from autograder.submission.ipython_syntax import MAY_BE_IPYTHON_LINE, translate_line

PARSE_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError)
COMPOUND_WITH_CLAUSES = re.compile(r"(if|for|while|try|async +for)\b")
CLAUSE = re.compile(r"(else|elif|except|finally)\b")
COMPOUND = re.compile(r"@|(def|class|if|for|while|try|with|async|match)\b")
DEFINITION = re.compile(r"(async +def|def|class) +\w")
# An unclosed bracket makes the tokenizer read to the end of the text. This bounds the total of those passes.
MAX_PASSES, MIN_BUDGET_CHARACTERS = 4, 200_000


@dataclass(frozen=True)
class Block:
    start: int  # index of its first line
    lines: list[str]  # with IPython syntax translated
    nodes: list[ast.stmt]  # with line numbers in the whole text
    error: Exception | None = None  # with line numbers in the block


def split_blocks(lines: list[str]) -> Iterator[Block]:
    text = "\n".join(lines)
    has_unclosed_string = any(text.count(quotes) % 2 for quotes in ('"""', "'''"))
    remaining_characters = MAX_PASSES * len(text) + MIN_BUDGET_CHARACTERS
    start = _skip_blank_lines(lines, 0)
    while start < len(lines):
        limit = len(lines) if remaining_characters > 0 else _find_next_top_level_line(lines, start)
        scanner = _BlockScanner(lines, start, limit)
        is_tokenized = scanner.scan()
        remaining_characters -= sum(len(line) + 1 for line in scanner.block_lines)
        block = _parse_block(start, scanner.block_lines)
        if not is_tokenized or _has_swallowed_definition(block, has_unclosed_string):
            block = _truncate_block(block, lines)
        yield block
        start = _skip_blank_lines(lines, start + len(block.lines))


class _BlockScanner:
    """Feeds Python's tokenizer one line at a time, and stops before the next top-level statement."""

    def __init__(self, lines: list[str], start: int, limit: int) -> None:
        self._lines, self._start, self._limit = lines, start, limit
        self.block_lines: list[str] = []
        self._read_count = 0
        self._header = ""  # the latest logical line that starts in column 0, other than a clause
        self._is_between_statements = True

    def scan(self) -> bool:
        """Fill `block_lines`. Return False if the tokenizer failed, so that the block's end is unknown."""
        try:
            for token in tokenize.generate_tokens(self._read_line):
                if token.type == tokenize.NEWLINE:
                    self._is_between_statements = True
        except (tokenize.TokenError, *PARSE_ERRORS):
            return False
        return True

    def _read_line(self) -> str:
        if self._read_count == len(self.block_lines):
            self.block_lines += self._get_next_lines()
        if self._read_count == len(self.block_lines):
            return ""
        self._read_count += 1
        return f"{self.block_lines[self._read_count - 1]}\n"

    def _get_next_lines(self) -> list[str]:
        index = self._start + len(self.block_lines)
        if index >= self._limit:
            return []
        line = self._lines[index]
        if not self._is_between_statements or _is_blank(line):
            return [line]
        if self._header and not self._continues_block(line):
            return []
        if not self._header or not (line[0].isspace() or CLAUSE.match(line)):
            self._header = line
        self._is_between_statements = False
        end = index + 1
        while end < self._limit and self._lines[end - 1].endswith("\\"):
            end += 1
        lines = self._lines[index:end]
        return translate_line(lines) if any(map(MAY_BE_IPYTHON_LINE.search, lines)) else lines

    def _continues_block(self, line: str) -> bool:
        if line[0].isspace():
            return self._header[0].isspace() or bool(COMPOUND.match(self._header))
        if self._header.startswith("@"):
            return line.startswith("@") or bool(DEFINITION.match(line))
        return bool(CLAUSE.match(line) and COMPOUND_WITH_CLAUSES.match(self._header))


def _parse_block(start: int, lines: list[str]) -> Block:
    try:
        module = ast.increment_lineno(ast.parse("\n".join(lines)), start)
    except PARSE_ERRORS as error:
        return Block(start, lines, [], error)
    return Block(start, lines, module.body)


def _has_swallowed_definition(block: Block, has_unclosed_string: bool) -> bool:
    """Return whether an unclosed bracket or string was closed by accident, below the next definition."""
    if not has_unclosed_string and (block.error is None or "unicode error" in str(block.error)):
        return False
    header_index = next((index for index, line in enumerate(block.lines) if not line.startswith("@")), 0)
    return any(map(DEFINITION.match, block.lines[header_index + 1 :]))


def _truncate_block(block: Block, lines: list[str]) -> Block:
    """End `block` by indentation alone."""
    if complete := _find_function_above_bad_indent(block):
        return complete
    header_index = block.start
    while lines[header_index].startswith("@") and header_index + 1 < block.start + len(block.lines):
        header_index += 1
    line_count = _find_next_top_level_line(lines, header_index) - block.start
    block_lines = block.lines[:line_count] + lines[block.start + len(block.lines) : block.start + line_count]
    error = _parse_block(block.start, block_lines).error or block.error or SyntaxError("a string is never closed")
    return Block(block.start, block_lines, [], error)


def _find_function_above_bad_indent(block: Block) -> Block | None:
    """A misindented line below a function's final `return` is not part of that function."""
    if isinstance(block.error, IndentationError) and (block.error.lineno or 0) > 1:
        above = _parse_block(block.start, block.lines[: (block.error.lineno or 0) - 1])
        match above.nodes:
            case [ast.FunctionDef(body=[*_, ast.Return()])]:
                return above
    return None


def _is_blank(line: str) -> bool:
    return line.lstrip()[:1] in ("", "#")


def _skip_blank_lines(lines: list[str], start: int) -> int:
    return next((index for index in range(start, len(lines)) if not _is_blank(lines[index])), len(lines))


def _find_next_top_level_line(lines: list[str], start: int) -> int:
    indexes = range(start + 1, len(lines))
    return next((index for index in indexes if not (_is_blank(lines[index]) or lines[index][0].isspace())), len(lines))
