"""Running one notebook test in a given namespace, with the verdict that its own tool would reach.

The grader process runs this over the student's values. A worker runs it only for tests that cannot be run that way.
"""

import ast
import builtins
import inspect
import io
import numbers
import re
import sys
import traceback
import warnings
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from functools import lru_cache
from types import CodeType
from typing import Any, NamedTuple

from autograder.rpc.failures import SubmissionFailure, truncate_text
from autograder.rpc.formatting import brief
from autograder.rpc.messages import CellTestOutcome
from autograder.rpc.proxies import MEMORY_ADDRESS

TEST_FILE_NAME = "<test>"
RECORDER_NAME = "__record_operand__"
NAMESPACE_EXPRESSIONS = ("globals()", "locals()", "dir()", "env")  # whose values are not worth showing
NUMPY_SCALAR = re.compile(r"np\.(?:(True|False)_|(?:u?int\d+|float\d+|str_)\(([^()]*)\))")

type Namespace = dict[str, Any]


class _Assertion(NamedTuple):
    """A statement whose operands are recorded, so that a failure can show their values."""

    lines: range
    source: str
    operands: list[str]  # their source text
    is_equality: bool


class _CompiledCode(NamedTuple):
    statements: list[tuple[str, CodeType]]  # source and code; that of an expression evaluates to its value
    assertions: list[_Assertion]


class _OutputMismatch(Exception):
    def __init__(self, actual: str, expected: str) -> None:
        self.actual, self.expected = actual, expected


class _BuiltinsThenGlobals(dict[str, Any]):
    """The built-ins of a test function, which a student's variable of the same name does not replace."""

    def __init__(self, namespace: Namespace) -> None:
        super().__init__(dict.get(namespace, "__test_builtins__") or vars(builtins))
        self._namespace = namespace

    def __missing__(self, name: str) -> Any:
        return self._namespace[name]


class CellTestRun:
    """One run of one test. If it fails by an exception, `error` holds that."""

    def __init__(self, namespace: Namespace) -> None:
        self.error: BaseException | None = None
        self._namespace = namespace
        self._stdout, self._stderr = io.StringIO(), io.StringIO()
        self._source = ""  # of the current top-level statement
        self._assertions: list[_Assertion] = []
        self._operands: dict[tuple[int, int], object] = {}  # by assertion's first line and operand index

    def run(self, style: str, code: str) -> CellTestOutcome:
        runners: dict[str, Callable[[str], float | None]] = {
            "cell": self._run_cell,
            "doctest": self._run_doctest,
            "function": self._run_function,
        }
        with redirect_stdout(self._stdout), redirect_stderr(self._stderr), warnings.catch_warnings(action="ignore"):
            try:
                score = runners[style](code)
            except (Exception, SystemExit, SubmissionFailure) as error:
                self.error = error
                return self._describe_failure(error)
        if style == "cell" and self._stderr.getvalue():
            return CellTestOutcome(False, message=f"The test reported: {truncate_text(self._stderr.getvalue())}")
        return CellTestOutcome(True, score, printed=truncate_text(self._stdout.getvalue()))

    def _run_cell(self, code: str) -> float | None:
        """Return the cell's value if it is a partial score."""
        value = self._execute(code, self._namespace)
        is_score = isinstance(value, numbers.Real) and not isinstance(value, bool) and not code.rstrip().endswith(";")
        return float(value) if is_score and float(value) >= 0 else None

    def _run_function(self, code: str) -> None:
        scope: Namespace = {"__name__": "test", "__builtins__": _BuiltinsThenGlobals(self._namespace)}
        self._execute(code, scope)
        function = scope[ast.parse(code).body[0].name]  # type: ignore[attr-defined]
        names = inspect.signature(function).parameters
        self._source = ""
        function(**{name: self._namespace if name == "env" else self._namespace.get(name) for name in names})

    def _run_doctest(self, code: str) -> None:
        import doctest  # which takes a while, and which most workers never need

        for example in doctest.DocTestParser().get_examples(code):
            start = self._stdout.tell()
            previous_hook, sys.displayhook = sys.displayhook, _display_value
            try:
                self._execute(example.source, self._namespace, is_interactive=True)
                actual, expected = self._stdout.getvalue()[start:], example.want
            except Exception as error:
                if example.exc_msg is None:
                    raise
                actual, expected = traceback.format_exception_only(error)[-1], example.exc_msg
            finally:
                sys.displayhook = previous_hook
            if not _matches_output(actual, expected):
                raise _OutputMismatch(actual.strip(), expected.strip())

    def _execute(self, code: str, namespace: Namespace, *, is_interactive: bool = False) -> Any:
        statements, self._assertions = _compile_test(code, is_interactive)
        self._operands.clear()
        namespace[RECORDER_NAME] = self._record_operand
        value = None
        for self._source, statement in statements:
            value = eval(statement, namespace)
        return value

    def _record_operand(self, line: int, index: int, value: Any) -> Any:
        self._operands[line, index] = value
        return value

    def _describe_failure(self, error: BaseException) -> CellTestOutcome:
        outcome = CellTestOutcome(False, source=truncate_text(self._source))
        is_mismatch = isinstance(error, _OutputMismatch)
        frames = [line for frame, line in traceback.walk_tb(error.__traceback__) if _is_test_code(frame.f_code)]
        line = 1 if is_mismatch else frames[-1] if frames else 0
        assertion = next((assertion for assertion in self._assertions if line in assertion.lines), None)
        if assertion and (not self._source or assertion.source in self._source):
            outcome.source = truncate_text(assertion.source)
        elif assertion:  # in a function of the test, which the statement calls
            outcome.message = f"failed at `{truncate_text(assertion.source)}`\n"
        if isinstance(error, _OutputMismatch):
            outcome.actual, outcome.expected = truncate_text(error.actual), truncate_text(error.expected)
            outcome.message += f"gave {outcome.actual or 'no output'}\nexpected {outcome.expected or 'no output'}"
        else:
            outcome.printed = truncate_text(self._stdout.getvalue())
            outcome.exception = "" if isinstance(error, AssertionError) else type(error).__name__
            outcome.missing_name = str(error.name) if isinstance(error, NameError) else ""
            text = truncate_text(str(error).strip())
            outcome.message += f"raised {outcome.exception}: {text}" if outcome.exception else text
        if assertion and not outcome.exception:
            self._add_operands(outcome, assertion)
        # Hypothesis reports its failing case in a note.
        notes = [re.sub(r",?\n *(?=\))|(?<=\()\n *", "", str(note)) for note in getattr(error, "__notes__", ())]
        outcome.printed = truncate_text("\n".join([*notes, outcome.printed]).strip())
        return outcome

    def _add_operands(self, outcome: CellTestOutcome, assertion: _Assertion) -> None:
        first_line = assertion.lines.start
        values = {
            source: MEMORY_ADDRESS.sub("", brief(self._operands[first_line, index]))
            for index, source in enumerate(assertion.operands)
            if (first_line, index) in self._operands and source not in NAMESPACE_EXPRESSIONS
        }
        if assertion.is_equality and len(values) == 2:
            left, right = values.items()
            (_, outcome.actual), (_, outcome.expected) = (right, left) if _is_literal(left[0]) else (left, right)
        outcome.actual = outcome.actual or next((v for source, v in values.items() if not _is_literal(source)), "")
        lines = [
            f"where {source} is {value}"
            for source, value in values.items()
            if not (_is_literal(source) or source.rpartition(".")[2] == value)
        ]
        outcome.message = "\n".join([outcome.message.strip() or "is false", *lines])


def _display_value(value: object) -> None:
    if value is not None:
        print(repr(value))


def _matches_output(actual: str, expected: str) -> bool:
    """As doctest compares, except that NumPy 2's `np.True_` and `np.float64(1.5)` equal `True` and `1.5`."""
    import doctest

    actual += "\n" if actual and not actual.endswith("\n") else ""
    actual, expected = (NUMPY_SCALAR.sub(lambda match: match[1] or match[2], text) for text in (actual, expected))
    return doctest.OutputChecker().check_output(expected, actual, 0)


def _is_test_code(code: CodeType) -> bool:
    return code.co_filename == TEST_FILE_NAME


def _is_literal(source: str) -> bool:
    """Whether the expression `source` shows its own value."""
    return not any(isinstance(node, ast.Name) for node in ast.walk(ast.parse(f"({source})")))


@lru_cache(maxsize=1024)
def _compile_test(code: str, is_interactive: bool) -> _CompiledCode:
    module = ast.parse(code, TEST_FILE_NAME)
    sources = [ast.unparse(node) for node in module.body]
    assertions = [
        _record_operands(node)
        for node in list(ast.walk(module))
        if isinstance(node, ast.Assert | ast.Expr) and not isinstance(getattr(node, "value", None), ast.Constant)
    ]
    statements = [_compile_statement(node, is_interactive) for node in ast.fix_missing_locations(module).body]
    return _CompiledCode(list(zip(sources, statements, strict=True)), assertions)


def _compile_statement(node: ast.stmt, is_interactive: bool) -> CodeType:
    # Assertions must run even if this interpreter was started with `-O`.
    if is_interactive:
        return compile(ast.Interactive([node]), TEST_FILE_NAME, "single", optimize=0)
    if isinstance(node, ast.Expr):
        return compile(ast.Expression(node.value), TEST_FILE_NAME, "eval", optimize=0)
    return compile(ast.Module([node], []), TEST_FILE_NAME, "exec", optimize=0)


def _record_operands(statement: ast.Assert | ast.Expr) -> _Assertion:
    """Wrap each operand of the comparison or call that `statement` evaluates in a call of the recorder."""
    source, operands = ast.unparse(statement), list[str]()

    def wrap(node: ast.expr) -> ast.expr:
        if isinstance(node, ast.Starred | ast.GeneratorExp | ast.Lambda):
            return node
        operands.append(ast.unparse(node))
        arguments = [ast.Constant(statement.lineno), ast.Constant(len(operands) - 1), node]
        return ast.copy_location(ast.Call(ast.Name(RECORDER_NAME, ast.Load()), arguments, []), node)

    expression = _find_operation(statement.test if isinstance(statement, ast.Assert) else statement.value)
    is_equality = False
    for node in expression.values if isinstance(expression, ast.BoolOp) else [expression]:
        if isinstance(node, ast.Compare):
            is_equality = node is expression and [type(operator) for operator in node.ops] == [ast.Eq]
            node.left, *node.comparators = map(wrap, (node.left, *node.comparators))
        elif isinstance(node, ast.Call):
            node.args = list(map(wrap, node.args))
    return _Assertion(range(statement.lineno, (statement.end_lineno or 0) + 1), source, operands, is_equality)


def _find_operation(node: ast.expr) -> ast.expr:
    """Look inside the negations and reductions that commonly enclose a comparison."""
    match node:
        case ast.Call(ast.Name("bool" | "all"), [ast.Compare() | ast.Call() as inner]):
            return _find_operation(inner)
        case ast.Call(ast.Attribute(ast.Compare() | ast.Call() as inner, "all"), []):
            return _find_operation(inner)
        case ast.UnaryOp(ast.Not(), ast.Call() as inner):
            return inner
    return node
