"""An assignment and the files that make it up."""

import re
from contextlib import AbstractContextManager, chdir, nullcontext, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from autograder.assignment.check_files import CheckFiles
from autograder.assignment.outline import Outline, read_outline
from autograder.assignment.settings import Settings, read_settings
from autograder.errors import UsageError

SETTINGS_FILE = "assignment.toml"
# A course's Git history and its built archives also contain the hidden checks.
SECRET_COURSE_DIRECTORIES = ("reference", ".git", "dist")
CHECKED_NAME = re.compile(rb"""\b(?:question|agrees_with_\w+)\(\s*(?:name=)?["'](\w+)["']""")
PACKAGE_DIRECTORY = Path(__file__).resolve().parents[1]
STARTER_DIRECTORY = PACKAGE_DIRECTORY / "blanks"  # in a handout only
# A wheel carries the course inside the package; a checkout has it alongside.
BUILT_IN_COURSE = PACKAGE_DIRECTORY / "course" if (PACKAGE_DIRECTORY / "course").is_dir() else PACKAGE_DIRECTORY.parent


@dataclass(frozen=True)
class Assignment:
    name: str
    public_directory: Path  # files that students may see
    reference_directory: Path  # solution and hidden checks; absent from a handout
    starter_directory: Path  # the unmodified stub module and notebook
    settings: Settings

    @classmethod
    def from_directory(cls, directory: Path) -> "Assignment":
        directory = directory.resolve()
        reference_directory = directory.parent.parent / "reference" / directory.name
        assignment = cls(
            directory.name, directory, reference_directory, directory, read_settings(directory / SETTINGS_FILE)
        )
        if directory.parent.name != "assignments":
            raise UsageError(f"{directory} must lie in a directory `assignments`, with `reference` beside that.")
        if not assignment.solution_path.is_file():
            raise UsageError(f"{assignment.solution_path} is missing: every assignment needs its solution there.")
        return assignment

    @classmethod
    def from_handout(cls) -> "Assignment":
        """Load the assignment of the handout that contains this copy of the package."""
        [notebook] = STARTER_DIRECTORY.glob("*.ipynb")
        return cls(
            notebook.stem,
            PACKAGE_DIRECTORY.parent,
            STARTER_DIRECTORY,
            STARTER_DIRECTORY,
            read_settings(PACKAGE_DIRECTORY.parent / SETTINGS_FILE),
        )

    @cached_property
    def outline(self) -> Outline:
        check_files = self.check_files.native_paths
        checked_names = {name.decode() for path in check_files for name in CHECKED_NAME.findall(path.read_bytes())}
        outline = read_outline(
            self.solution_path if self.solution_path.is_file() else self.stub_module_path,
            self.settings.given,
            checked_names,
        )
        # The solution of a suite or a script was written without this grader in mind, so its helpers are public.
        if self.solution_path.is_file() and (self.check_files.suite_paths or self.is_script):
            return outline.select_names(self.check_files.list_asked_names() - {*self.settings.scripts})
        return outline

    @cached_property
    def check_files(self) -> CheckFiles:
        directories = (self.public_directory, self.reference_directory)
        return CheckFiles(self.name, directories, self.settings.answer_file_names)

    @property
    def is_script(self) -> bool:
        """Whether the student's module is also run as a script."""
        return self.name in self.settings.scripts

    @cached_property
    def pure_functions(self) -> list[str]:
        """The functions to which the purity contract applies."""
        return [name for name in self.outline.parameters if name not in self.settings.impure]

    @property
    def title(self) -> str:
        return self.settings.title or self.name

    @property
    def file_stems(self) -> tuple[str, ...]:
        """The stems of the files that together make up one student's submission."""
        return tuple(dict.fromkeys([self.name, *(Path(name).stem for name in self.settings.answer_file_names)]))

    @property
    def solution_path(self) -> Path:
        return self.reference_directory / "solution.py"

    @property
    def stub_module_path(self) -> Path:
        return self.starter_directory / f"{self.name}.py"

    @property
    def stub_notebook_path(self) -> Path:
        return self.starter_directory / f"{self.name}.ipynb"

    def read_data_files(self) -> dict[str, bytes]:
        """Return the data files, keyed by their relative path in the handout."""
        files: dict[str, bytes] = {}
        for pattern in self.settings.data:
            is_inside = pattern.strip("./") and not Path(pattern).is_absolute() and ".." not in Path(pattern).parts
            matches = sorted(self.public_directory.glob(pattern)) if is_inside else []
            if not matches:
                raise UsageError(
                    f"{self.public_directory / SETTINGS_FILE}: `data` names {pattern}, which is not there."
                )
            for match in matches:
                files |= read_tree(match, self.public_directory)
        return files

    def use_data_directory(self) -> AbstractContextManager[None]:
        """Change directory so that data files have the same relative paths as in a handout or a worker."""
        return chdir(self.public_directory) if self.settings.data else nullcontext()

    def read_grading_files(self) -> dict[str, bytes]:
        """Return every file that grading reads, hidden ones included, keyed by its path in the course."""
        course = self.public_directory.parent.parent
        paths = [
            self.public_directory,
            self.reference_directory,
            *(path for other in self.find_siblings() for path in other._get_outline_paths()),
        ]
        paths += [course / directory / "conftest.py" for directory in ("", "assignments", "reference")]
        return {name: content for path in paths for name, content in read_tree(path, course).items()}

    def read_solution_files(self) -> dict[str, bytes]:
        """Return the solution as a submission."""
        files = {self.solution_path.name: self.read_solution()}
        return self.read_answer_files() | ({} if self.is_script else files)

    def read_solution(self) -> bytes:
        """An assignment that has only scripts may leave the file empty."""
        source = self.solution_path.read_bytes()
        return source if source.strip() else b"pass"

    def read_answer_files(self) -> dict[str, bytes]:
        """Return the solution's scripts and tests or, in a handout, the student's modules."""
        if not self.solution_path.is_file():
            return {path.name: path.read_bytes() for path in self.public_directory.glob("*.py")}
        files = {}
        for name in self.settings.answer_file_names:
            path = self.solution_path if name == f"{self.name}.py" else self.reference_directory / name
            if not path.is_file():
                raise UsageError(f"{path} is missing: it is the solution of the question `{path.stem}`.")
            files[name] = path.read_bytes()
        return files

    def list_secret_paths(self) -> list[Path]:
        """Return the paths, existing or not, that may hold the solution or hidden checks."""
        course = self.reference_directory.parents[1]
        return [self.reference_directory, *(course / name for name in SECRET_COURSE_DIRECTORIES)]

    def find_siblings(self) -> list["Assignment"]:
        """Return the course's other assignments, omitting any that fail to load."""
        siblings = []
        for directory in list_assignment_directories(self.public_directory.parent.parent):
            with suppress(UsageError):
                if (
                    directory != self.public_directory
                    and (sibling := Assignment.from_directory(directory)).outline.names
                ):
                    siblings.append(sibling)
        return siblings

    def _get_outline_paths(self) -> list[Path]:
        return [self.public_directory / SETTINGS_FILE, self.solution_path]


def read_tree(path: Path, base: Path) -> dict[str, bytes]:
    """Read the file or directory `path`, keyed by path relative to `base`.

    Skips hidden files, caches, and the output directories of `grade`.
    """
    files = [path] if path.is_file() else []
    for directory, subdirectories, names in path.walk():
        if directory != path and ("class.sqlite" in names or ".autograder" in subdirectories):
            subdirectories.clear()
            continue
        subdirectories[:] = [name for name in subdirectories if not name.startswith((".", "__pycache__"))]
        files += [directory / name for name in names if not name.startswith(".")]
    return {file.relative_to(base).as_posix(): file.read_bytes() for file in sorted(files) if file.is_file()}


def list_assignment_directories(course: Path) -> list[Path]:
    return sorted(settings.parent for settings in course.glob(f"assignments/*/{SETTINGS_FILE}"))
