"""What can be known about a source notebook without running it."""

import ast
import doctest
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import PurePosixPath

from msgspec import structs

from autograder.assignment.notebook import CellQuestion, CellTest, NotebookSource, SourceNotebook
from autograder.submission.alignment import Alignment
from autograder.submission.cells import Cell
from autograder.submission.program import Program
from autograder.submission.statements import Statement, split_statements
from autograder.submission.timeline import get_changed_names

# On a copy or a proxy these would give an answer, but not the one that the student's own object gives.
INTROSPECTING_NAMES = frozenset(
    """patch vars id shares_memory may_share_memory getsizeof setrecursionlimit settrace
    setprofile getcwd exists isfile is_file isdir is_dir getsize stat gca gcf get_fignums __doc__ __dict__ __code__
    __module__ __annotations__ __wrapped__ __slots__""".split()  # noqa: SIM905
)
INTROSPECTING_MODULES = frozenset({"inspect", "dis", "tracemalloc", "gc", "patch"})
IMPORT = re.compile(r"(?:from|import) +(\w+)")


class NotebookAnalysis:
    def __init__(self, source: NotebookSource, notebook: SourceNotebook) -> None:
        self.source, self.notebook = source, notebook
        self._statements = [
            (index, cell.role == "answer", statement)
            for index, cell in enumerate(notebook.cells)
            if cell.cell_type == "code" and cell.role != "test"
            for statement in split_statements(cell.solution or "", is_cell=True)
        ]

    def create_solution(self) -> tuple[Program, Alignment]:
        """Return the solution as a student's notebook, whose cells match the source's one to one."""
        cells = tuple(
            Cell(index, cell.cell_type, "" if cell.role == "test" else cell.solution or "")
            for index, cell in enumerate(self.notebook.cells)
        )
        alignment = Alignment({index: index for index in range(len(cells))}, {}, len(cells))
        return Program(self.notebook.file_name, cells, is_notebook=True), alignment

    @cached_property
    def tested_names(self) -> dict[str, frozenset[str]]:
        """Every name that a question's tests may read, directly or through helper functions, by its id."""
        names = {}
        for question in self.notebook.questions:
            words = {word for test in question.tests for word in re.findall(r"[^\W\d]\w*", test.code)}
            trusted, pending = self._find_trusted_statements(question)[0], list(words)
            for word in pending:
                added = trusted[word].reads - words if word in trusted else set()
                words |= added
                pending += added
            names[question.id] = frozenset(words)
        return names

    def find_bindings(self, question: CellQuestion) -> tuple[dict[str, Statement], frozenset[str]]:
        """Return the imports and helpers that the tests may use, and which of them only an answer has."""
        trusted, answered = self._find_trusted_statements(question)
        return {name: trusted[name] for name in trusted.keys() & self.tested_names[question.id]}, frozenset(answered)

    def find_bound_names(self, last_index: int) -> frozenset[str]:
        """Return the names that the solution binds up to the cell `last_index`."""
        statements = (statement for index, _, statement in self._statements if index <= last_index)
        return frozenset().union(*(statement.binds for statement in statements))

    @cached_property
    def imported_modules(self) -> list[str]:
        """The top-level names of the modules that the solution or a test imports."""
        tests = (extract_python(test) for question in self.notebook.questions for test in question.tests)
        statements = [statement for _, _, statement in self._statements]
        statements += [statement for code in tests for statement in split_statements(code, is_cell=True)]
        return list(dict.fromkeys(filter(None, map(get_imported_module, statements))))

    @cached_property
    def uses_hypothesis(self) -> bool:
        tests = (test.code for question in self.notebook.questions for test in question.tests)
        return "hypothesis" in self.imported_modules or any("hypothesis" in code for code in tests)

    @cached_property
    def answer_text(self) -> str:
        return "\n".join(statement.text for _, is_answer, statement in self._statements if is_answer)

    @cached_property
    def local_modules(self) -> set[str]:
        """The top-level names of the modules beside the notebook."""
        source = self.source
        return _list_modules((*source.public_files, *source.worker_files, *source.test_files, *source.student_files))

    @cached_property
    def student_modules(self) -> frozenset[str]:
        """The local modules whose state or code is the student's, so that the grader must not import its own."""
        modules = _list_modules(self.source.student_files)
        for _, is_answer, statement in self._statements:
            module = get_imported_module(statement)
            if module in self.local_modules and (
                is_answer or statement.is_star_import or statement.binds & self._answer_reads
            ):
                modules.add(module)
        texts = "\n".join(cell.solution or "" for cell in self.notebook.cells)
        return frozenset({"__main__", *modules, *re.findall(r"^%%(?:write)?file +(?:-a +)?(\w+)\.py", texts, re.M)})

    @cached_property
    def _answer_reads(self) -> frozenset[str]:
        return frozenset().union(*(statement.reads for _, is_answer, statement in self._statements if is_answer))

    def _find_trusted_statements(self, question: CellQuestion) -> tuple[dict[str, Statement], set[str]]:
        trusted: dict[str, Statement] = {}
        answered: set[str] = set()
        handout_texts = self._handout_texts
        for index, is_answer, statement in self._statements:
            if index > question.cell_index:
                break
            is_given = not is_answer or statement.text in handout_texts
            names = self._list_trusted_names(statement, is_given=is_given, is_answer=is_answer)
            answered = answered - names if is_given else answered | (names - trusted.keys())
            for name in statement.binds:
                trusted.pop(name, None)
            trusted |= dict.fromkeys(names, statement)
        return trusted, answered

    def _list_trusted_names(self, statement: Statement, *, is_given: bool, is_answer: bool) -> frozenset[str]:
        module = get_imported_module(statement)
        if module and module not in self.student_modules and (is_given or statement.text.startswith("import")):
            return _list_exported_names(statement) if statement.is_star_import else statement.binds
        # A function that the answers do not use exists for the tests, and may hold their verdict.
        is_helper = statement.text.startswith("def ") and not is_answer and not statement.binds & self._answer_reads
        return statement.binds if is_helper and not self._uses_state(statement) else frozenset()

    def _uses_state(self, function: Statement) -> bool:
        changed_names = get_changed_names(function) | set(re.findall(r"^\s+(\w+)[.\[]", function.text, re.M))
        variables = {
            name for _, _, statement in self._statements if not statement.is_definition for name in statement.binds
        }
        return "global " in function.text or bool(changed_names & function.reads & variables)

    @cached_property
    def _handout_texts(self) -> frozenset[str]:
        texts = (cell.handout or "" for cell in self.notebook.cells if cell.cell_type == "code")
        return frozenset(statement.text for text in texts for statement in split_statements(text, is_cell=True))


def _list_modules(paths: tuple[str, ...]) -> set[str]:
    return {PurePosixPath(path).parts[0].removesuffix(".py") for path in paths if path.endswith(".py")}


def get_imported_module(statement: Statement) -> str:
    match = IMPORT.match(statement.text) if statement.is_definition else None
    return match[1] if match else ""


def extract_python(test: CellTest) -> str:
    if test.style != "doctest":
        return test.code
    return "".join(example.source for example in doctest.DocTestParser().get_examples(test.code))


def translate_magics(test: CellTest) -> CellTest:
    """Return `test` with any IPython syntax replaced by Python."""

    def translate(code: str) -> str:
        with suppress(SyntaxError):
            ast.parse(code)
            return code
        return "\n".join(statement.text for statement in split_statements(code, is_cell=True))

    if test.style != "cell":
        return test
    return structs.replace(test, code=translate(test.code), public_code=translate(test.public_code))


def find_introspection(test: CellTest) -> str:
    """Return what makes `test` depend on the student's own objects or process, or "" if nothing evidently does."""
    with suppress(SyntaxError):
        return next(_describe_introspection(ast.parse(extract_python(test))), "")
    return ""


def _describe_introspection(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Name(name)) | ast.Attribute(attr=name) if name in INTROSPECTING_NAMES:
                yield f"it uses `{name}`"
            case ast.alias(name) | ast.ImportFrom(str(name)) | ast.Attribute(ast.Name(name)) if (
                name in INTROSPECTING_MODULES
            ):
                yield f"it uses `{name}`"
            case ast.Name("GeneratorType" | "Generator") | ast.Attribute(attr="GeneratorType"):
                yield "it tells a generator from other iterators"
            case ast.Compare(ast.Name() | ast.Attribute(), [ast.IsNot()], [ast.Name(name)]) if name != "Ellipsis":
                yield "it compares the identity of two objects"


@cache
def _list_exported_names(star_import: Statement) -> frozenset[str]:
    namespace: dict[str, object] = {}
    with suppress(Exception):  # the solution's own run reports a missing library
        exec(star_import.text, namespace)
    return frozenset(namespace) - {"__builtins__"}
