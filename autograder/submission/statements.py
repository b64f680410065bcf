"""Splits a module or a cell into top-level statements, each compiled and with the names that it uses."""

import __future__

import ast
import copy
import re
import symtable
import textwrap
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from types import CodeType
from typing import cast

from autograder.assignment.outline import get_defined_name
from autograder.submission import ipython_syntax
from autograder.submission.recovery import PARSE_ERRORS, Block, split_blocks

MAX_STATEMENTS = 5_000
FUTURE_ANNOTATIONS = __future__.annotations.compiler_flag
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
DEFINED_NAME = re.compile(r"^[ \t]*(?:def|class)\s+(\w+)|^(\w+) *(?::[^=\n]+)?=", re.MULTILINE)
IMPORTED_NAME = re.compile(r"^(?:lazy +)?(?:from +\S+ +)?import +(?:[\w.]+ +as +)?(\w+)")
RUN_ARGUMENTS = re.compile(r"""((?:-\w+ +)*)(?:"(.+?)"|'(.+?)'|(\S+))""")
SEMICOLON = re.compile(rb"\s*;")
MAGICS_THAT_RUN_CODE = ("time", "timeit", "prun", "capture")


@dataclass(frozen=True, eq=False)
class Statement:
    text: str
    line: int
    code: CodeType | None  # None if it does not compile; evaluates to the value of an expression statement
    binds: frozenset[str]
    reads: frozenset[str] = frozenset()  # global names, inside functions too
    touches: frozenset[str] = frozenset()  # names that it uses as it runs, and so may mutate
    is_definition: bool = False  # a def, a class or an import
    is_stub: bool = False
    is_star_import: bool = False  # binds names that cannot be listed, as `%run` and `%pylab` do too
    is_displayed: bool = False  # an expression with no `;`, whose value is a cell's output if it comes last
    script: str = ""  # the file that `%run` runs in the same namespace
    syntax_error: str = ""  # "line 3: expected ':'"

    @property
    def is_try(self) -> bool:
        return bool(re.match(r"try\b", self.text))

    @property
    def is_import(self) -> bool:
        return self.text.startswith(("import ", "from ", "lazy "))

    @property
    def future_flags(self) -> int:
        """The compiler flags for the statements after it."""
        return self.code.co_flags & FUTURE_ANNOTATIONS if self.code else 0


@lru_cache(maxsize=512)  # most cells are the handout's, and the same for the whole class
def split_statements(text: str, *, is_cell: bool = False, future_flags: int = 0) -> tuple[Statement, ...]:
    """Return at most `MAX_STATEMENTS + 1` statements. Only a cell may have prompts or a cell magic."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # SyntaxWarnings about a student's code are not for the instructor
        blocks = parse_blocks(re.sub(r"\r\n?", "\n", text), is_cell)
        return tuple(islice(_compile_blocks(blocks, future_flags), MAX_STATEMENTS + 1))


def parse_blocks(text: str, is_cell: bool) -> Iterator[Block]:
    if re.match(r"\s*?^[ \t]+\S", text[:1000], re.MULTILINE):
        text = textwrap.dedent(text)
    if is_cell and ipython_syntax.MAY_HAVE_NUMBERED_PROMPT.search(text):  # which Python reads as an annotation
        text = ipython_syntax.strip_prompts(text)
    try:
        return iter([Block(0, text.split("\n"), ast.parse(text).body)])
    except PARSE_ERRORS:
        if is_cell:
            text = ipython_syntax.strip_prompts(text) if ">>>" in text else text
            text = ipython_syntax.escape_automagic(ipython_syntax.translate_cell_magic(text))
        return split_blocks(text.split("\n"))


def _compile_blocks(blocks: Iterator[Block], future_flags: int) -> Iterator[Statement]:
    for block in blocks:
        if block.error:
            yield _build_broken_statement("\n".join(block.lines).rstrip(), block.start + 1, block.error, block.start)
        for node in block.nodes:
            for statement in _compile_node(node, block, future_flags):
                future_flags |= statement.future_flags
                yield statement


def _compile_node(node: ast.stmt, block: Block, future_flags: int) -> Iterator[Statement]:
    match node:
        case ast.Import(names=[_, _, *_]) | ast.ImportFrom(names=[_, _, *_]):  # one failure must not cost the others
            for alias in node.names:
                single_import = ast.copy_location(copy.copy(node), alias)
                single_import.names = [alias]
                yield _compile_statement(single_import, block, future_flags)
        case ast.Expr(
            ast.Call(ast.Attribute(attr="run_cell_magic"), [ast.Constant(name), ast.Constant(line), ast.Constant(body)])
        ) if ipython_syntax.TRANSPARENT_CELL_MAGICS.match(f"%%{name!s} {line!s}"):  # a notebook exported as a script
            yield from split_statements(str(body), is_cell=True, future_flags=future_flags)
        case _:
            yield _compile_statement(node, block, future_flags)


def _compile_statement(node: ast.stmt, block: Block, future_flags: int) -> Statement:
    first_line = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
    lines = block.lines[first_line - block.start - 1 : (node.end_lineno or first_line) - block.start]
    text = "\n".join(lines)
    has_semicolon = bool(SEMICOLON.match(lines[-1].encode(), node.end_col_offset or 0))
    try:
        if node.col_offset or has_semicolon:  # it shares its line
            text = ast.unparse(node)
        code = _compile_code(node, future_flags | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        statement = Statement(
            text,
            first_line,
            code,
            *_find_names(text),
            is_definition=isinstance(node, DEFINITIONS),
            is_stub=_is_stub(node),
            is_star_import=isinstance(node, ast.ImportFrom) and node.names[0].name == "*",
            is_displayed=isinstance(node, ast.Expr) and not has_semicolon,
        )
        return _add_magic_effects(statement, node) if "get_ipython" in statement.reads else statement
    except PARSE_ERRORS as error:
        return _build_broken_statement(text, first_line, error, 0)


def _compile_code(node: ast.stmt, flags: int) -> CodeType:
    if isinstance(node, ast.Expr):
        return cast(CodeType, compile(ast.Expression(node.value), "", "eval", flags, dont_inherit=True))
    return cast(CodeType, compile(ast.Module([node], []), "", "exec", flags, dont_inherit=True))


def _build_broken_statement(text: str, first_line: int, error: Exception, line_offset: int) -> Statement:
    names = frozenset(function or variable for function, variable in DEFINED_NAME.findall(text))
    names |= frozenset(IMPORTED_NAME.findall(text))
    error_line = getattr(error, "lineno", None)
    reason = getattr(error, "msg", None) or "it is too long or too deeply nested"
    reason = re.sub(r"(?<=line )\d+", lambda number: str(int(number[0]) + line_offset), reason)
    line = error_line + line_offset if error_line else first_line
    return Statement(text, first_line, None, names, syntax_error=f"line {line}: {reason}")


def _find_names(text: str) -> tuple[frozenset[str], frozenset[str], frozenset[str]]:
    """Return a statement's `binds`, `reads` and `touches`."""
    try:
        module = symtable.symtable(text, "", "exec")
    except SyntaxError:  # `symtable` has no flag for top-level await
        module = symtable.symtable(re.sub(r"\b(await|async)\b *", "", text), "", "exec")
    symbols = [symbol for symbol in module.get_symbols() if symbol.get_name() != "__conditional_annotations__"]
    binds = {symbol.get_name() for symbol in symbols if symbol.is_assigned() or symbol.is_imported()}
    touches = {symbol.get_name() for symbol in symbols if symbol.is_referenced()}
    reads, scopes = set(touches), list(module.get_children())
    for scope in scopes:
        scopes += scope.get_children()
        reads |= {symbol.get_name() for symbol in scope.get_symbols() if symbol.is_global()}
    return frozenset(binds), frozenset(reads), frozenset(touches)


def _add_magic_effects(statement: Statement, node: ast.stmt) -> Statement:
    """Add the names that `statement` uses through magics, whose code is in strings."""
    for part in ast.walk(node):
        match part:
            case ast.Call(ast.Attribute(attr="run_line_magic" | "run_cell_magic"), [ast.Constant(name), *arguments]):
                strings = [str(argument.value) for argument in arguments if isinstance(argument, ast.Constant)]
                statement = _add_magic_names(statement, str(name), strings)
    return statement


def _add_magic_names(statement: Statement, magic_name: str, strings: list[str]) -> Statement:
    words = frozenset(re.findall(r"\w+", " ".join(strings)))
    if magic_name in MAGICS_THAT_RUN_CODE and strings:
        # The argument of `%%capture` is the name of a variable.
        bound = set(strings[0].split()[-1:]) if magic_name == "capture" else set()
        if magic_name != "timeit" and not statement.is_definition:
            bound |= _find_bound_names(strings[-1])
        return replace(statement, binds=statement.binds | bound, reads=statement.reads | words)
    if magic_name == "run" and strings and (arguments := RUN_ARGUMENTS.match(strings[0])):
        path = (arguments[2] or arguments[3] or arguments[4]).removeprefix("./")
        shares_namespace = path.endswith(".ipynb") or "-i" in arguments[1].split()
        is_alone = statement.text.startswith("get_ipython")
        return replace(statement, is_star_import=True, script=path if shares_namespace and is_alone else "")
    return replace(statement, is_star_import=True) if magic_name == "pylab" else statement


def _find_bound_names(text: str) -> set[str]:
    names: set[str] = set()
    for block in split_blocks(text.split("\n")):
        if block.nodes:
            names |= _find_names("\n".join(block.lines))[0]
    return names


def _is_stub(node: ast.stmt) -> bool:
    match node:
        case ast.FunctionDef(body=body) | ast.AsyncFunctionDef(body=body) | ast.ClassDef(body=body):
            return all(map(_is_placeholder, body))
        case ast.Assign(value=ast.Constant(value)) | ast.AnnAssign(value=ast.Constant(value)):
            return value is ... and bool(get_defined_name(node))
    return False


def _is_placeholder(node: ast.stmt) -> bool:
    match node:
        case ast.Pass() | ast.Expr(ast.Constant()) | ast.AnnAssign(value=None):
            return True
        case ast.Raise(ast.Name(name) | ast.Call(ast.Name(name))):
            return name == "NotImplementedError"
    return isinstance(node, ast.FunctionDef) and _is_stub(node)
