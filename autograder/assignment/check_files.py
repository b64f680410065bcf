"""Finding the files of checks, and telling an existing suite, which imports the student's module, from the rest."""

import ast
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from autograder.assignment.outline import parse_file

TEST_FILE_PATTERNS = ("test_*.py", "*_test.py")
IMPORT_STATEMENT = re.compile(
    r"""^[ \t]*(?:from +(\w+)[\w.]* +import|import +([^#;\n]+))|(?:import_module|importorskip)\(["'](\w+)""",
    re.MULTILINE,
)
DECLARED_QUESTION = re.compile(r"""\b(?:question|agrees_with_reference)\(\s*["'](\w+)""")
STUDENT_FIXTURE = re.compile(r"def test\w*\([^)]*\bstudent\b")


class CheckFiles:
    def __init__(self, module_name: str, directories: Iterable[Path], answer_names: Iterable[str]) -> None:
        """`directories` are the public one, then the hidden one. A file in `answer_names` is never a check."""
        self._module_name, self._directories = module_name, list(directories)
        self._excluded_names = {f"{module_name}.py", *answer_names}
        paths = [
            path
            for directory in self._directories
            for path in sorted({path for pattern in TEST_FILE_PATTERNS for path in directory.glob(pattern)})
            if path.name not in self._excluded_names
        ]
        self.suite_paths = [path for path in paths if self._is_suite(path)]
        self.native_paths = [path for path in paths if path not in self.suite_paths]

    def list_modules(self, test_path: Path) -> list[Path]:
        """Return `test_path`, its conftest.py, and the assignment's modules that those import, transitively."""
        paths = [path for path in (test_path, test_path.with_name("conftest.py")) if path.is_file()]
        for path in paths:
            for name in _list_imports(path):
                paths += [module for module in self._find_module(name, test_path) if module not in paths]
        return paths

    def list_asked_names(self) -> set[str]:
        """Return the names that a check is declared for, or that a suite takes from the student's module."""
        modules = {module for path in self.suite_paths for module in self.list_modules(path)}
        names = {
            name for path in {*self.native_paths, *modules} for name in DECLARED_QUESTION.findall(_read_source(path))
        }
        return names.union(*(self._list_used_names(parse_file(path)) for path in modules))

    def _is_suite(self, path: Path) -> bool:
        if self._module_name in sys.stdlib_module_names and STUDENT_FIXTURE.search(_read_source(path)):
            return False  # the import is of the standard library's module
        return any(self._module_name in _list_imports(module) for module in self.list_modules(path))

    def _find_module(self, name: str, test_path: Path) -> list[Path]:
        if f"{name}.py" in self._excluded_names or name == "autograder":
            return []
        for directory in (test_path.parent, self._directories[0]):
            if (directory / f"{name}.py").is_file():
                return [directory / f"{name}.py"]
            if (directory / name).is_dir():
                return sorted((directory / name).rglob("*.py"))
        return []

    def _list_used_names(self, module: ast.Module) -> Iterator[str]:
        nodes = list(ast.walk(module))
        imports = [node for node in nodes if isinstance(node, ast.alias) and node.name == self._module_name]
        aliases = {"student", self._module_name, *(node.asname for node in imports)}
        for node in nodes:
            match node:
                case ast.ImportFrom(self._module_name, [ast.alias("*")]):
                    yield from (each.id for each in nodes if isinstance(each, ast.Name))
                case ast.ImportFrom(self._module_name, names):
                    yield from (alias.name for alias in names)
                case ast.Attribute(ast.Name(owner), name) if owner in aliases:
                    yield name
                case ast.Call(args=[ast.Name(owner), ast.Constant(str(name)), *_]) if owner in aliases:
                    yield name  # as in `getattr` and `patch.object`
                case ast.Constant(str(text)) if text.startswith(f"{self._module_name}."):
                    yield text.split(".")[1]


def _read_source(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")


def _list_imports(path: Path) -> list[str]:
    return [
        name
        for groups in IMPORT_STATEMENT.findall(_read_source(path))
        for clause in "".join(groups).split(",")
        for name in re.findall(r"\w+", clause)[:1]
    ]
