"""Chooses the libraries that the fork server imports for a program, so that a class pays for each import once.

The fork server is not confined, so a program only selects among names that the assignment or this module lists.
"""

import ast
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.machinery import PathFinder
from importlib.metadata import PackageNotFoundError, distribution

from autograder.assignment.directory import Assignment
from autograder.runtime.libraries import find_library_paths
from autograder.submission.program import Program, Step, read_program

# By the word that shows that a program needs them. Students use these whatever the assignment requires.
COMMON_MODULES = {
    "matplotlib": ("matplotlib.pyplot",),
    "pylab": ("pylab",),
    "seaborn": ("seaborn",),
    "pandas": ("pandas",),
    "scipy": ("scipy.linalg", "scipy.optimize", "scipy.stats"),
    "IPython": ("IPython.core.interactiveshell", "IPython.display"),
}
NEVER_PRELOADED = {"autograder", "otter"}
PANDAS_PLOT = re.compile(r"\.(plot|hist|boxplot)\b")
IMPORT_LINE = re.compile(r"^[ \t]*(?:lazy )?(?:from[ \t]+(\w+)|import[ \t]+([^#\n]+))", re.MULTILINE)


class PreloadSelector:
    def __init__(self, assignment: Assignment) -> None:
        self._modules_by_package = {package: set(modules) for package, modules in COMMON_MODULES.items()}
        library_paths = find_library_paths()
        for module in {*_find_required_packages(assignment), *_find_handout_imports(assignment)}:
            package = module.partition(".")[0]
            is_library = package not in sys.stdlib_module_names and PathFinder.find_spec(package, library_paths)
            if is_library and package not in NEVER_PRELOADED:
                self._modules_by_package.setdefault(package, set()).add(module)

    def select_modules(self, program: Program, steps: list[Step]) -> list[str]:
        """Return the modules of each listed package that `steps` or the helper modules of `program` import."""
        sources = [step.statement.text for step in steps]
        sources += [content.decode(errors="replace") for path, content in program.files.items() if path.endswith(".py")]
        imports = " ".join(package or names for source in sources for package, names in IMPORT_LINE.findall(source))
        packages = set(re.findall(r"\w+", imports))
        if "pandas" in packages and any(PANDAS_PLOT.search(source) for source in sources):
            packages.add("matplotlib")
        if any(step.statement.reads & {"display", "get_ipython"} for step in steps):
            packages.add("IPython")
        return sorted({module for package in packages for module in self._modules_by_package.get(package, ())})


def _find_required_packages(assignment: Assignment) -> Iterator[str]:
    """Yield the import names of the installed `requirements`, such as `sklearn` for `scikit-learn>=1`."""
    for requirement in assignment.settings.requirements:
        with suppress(PackageNotFoundError, ValueError):
            record = distribution(re.split(r"[^\w.-]", requirement.strip())[0]).read_text("RECORD") or ""
            yield from re.findall(r"^([A-Za-z]\w*)(?:/__init__)?\.py,", record, re.MULTILINE)


def _find_handout_imports(assignment: Assignment) -> Iterator[str]:
    """Yield the modules that are imported at the top level. The solution's are copied to the stubs, so are public."""
    for name, content in assignment.read_solution_files().items():
        steps = read_program(name, content).steps
        for statement in (step.statement for step in steps if step.statement.is_import):
            match ast.parse(statement.text).body if statement.code else []:
                case [ast.Import([alias])]:
                    yield alias.name
                case [ast.ImportFrom(str(module), [alias], 0)]:
                    yield from (module, f"{module}.{alias.name}")  # the second may be a submodule
