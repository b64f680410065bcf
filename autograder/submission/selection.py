"""Selects the files to grade by the names that they define, since their file names can be anything."""

import re
from dataclasses import replace
from functools import cached_property
from pathlib import PurePosixPath

from autograder.assignment.directory import Assignment
from autograder.errors import SubmissionRejected
from autograder.results import Result
from autograder.submission.answer_files import attach_answers, find_answer_paths
from autograder.submission.attempts import find_misspelling, find_text_cell_definition
from autograder.submission.formats import SubmissionFormat, find_format
from autograder.submission.program import MAX_CODE_CHARACTERS, Program, read_program
from autograder.submission.size_limits import get_oversized
from autograder.submission.workspace import attach_files

CHECK_FILE = re.compile(r"(.*/)?(tests/[^/]*|conftest\.py)", re.DOTALL)
UNREADABLE = ":unreadable"  # suffix of a path whose content is the reason why it could not be read
MAX_FILES_READ = 20
MAX_FILES_GRADED = 4

type Rejections = dict[str, SubmissionRejected]  # by path


class ProgramSelector:
    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.names = set(assignment.outline.names)
        self.data = assignment.read_data_files()
        paths = [path for path in (assignment.stub_module_path, assignment.stub_notebook_path) if path.is_file()]
        self.starter_programs = [read_program(path.name, path.read_bytes(), self.names) for path in paths]
        self._handout_sources = frozenset(
            [step.statement.text for starter in self.starter_programs for step in starter.steps]
            + [cell.source for starter in self.starter_programs for cell in starter.cells]
        )

    def select_programs(self, files: dict[str, bytes]) -> tuple[list[Program], list[str]]:
        """Return the programs to grade, likeliest first, and notes for the student. Raises SubmissionRejected."""
        paths = find_answer_paths(self.assignment, files)
        if not paths:
            return self._select_source_programs(files)
        module_name = f"{self.assignment.name}.py"
        excluded = {path for name, path in paths.items() if name != module_name or not self.names}
        try:
            programs, notes = self._select_source_programs(
                {path: files[path] for path in files if path not in excluded}
            )
        except SubmissionRejected as rejection:
            if rejection.status not in ("empty", "wrong file"):
                raise
            empty_program = Program(next(iter(paths.values())), ())
            programs, notes = [self.prepare_program(empty_program, remove_handout_runtime(files))], []
        answers = {name: files[path] for name, path in paths.items()}
        return [attach_answers(self.assignment, program, answers) for program in programs], notes

    def _select_source_programs(self, files: dict[str, bytes]) -> tuple[list[Program], list[str]]:
        if self.assignment.settings.scripts and not self.names:
            names = ", ".join(self.assignment.settings.answer_file_names)
            raise SubmissionRejected("wrong file" if files else "empty", f"The submission must hold {names}.")
        # A suite that is sent back imports the questions' names, so it would look like an answer.
        suite_names = {path.name for path in self.assignment.check_files.suite_paths}
        files = {path: data for path, data in files.items() if PurePosixPath(path).name not in suite_names}
        files = remove_handout_runtime(files)
        programs, rejections = self._read_programs(files)
        matching = [program for program in programs if self._matches_assignment(program)] or [
            program
            for program in programs
            if self._find_misplaced_names(program) and not self._find_other_assignment(program)
        ]
        attempts = self._select_attempts(matching)
        self._raise_if_work_is_lost(attempts, rejections, files)
        if not matching:
            raise self._build_rejection(files, programs)
        notes = [f"{rejection.message} It was not graded." for rejection in rejections.values()]
        notes += list(get_oversized(files).values())[:MAX_FILES_READ]
        selected = self._limit_versions(attempts) or matching[:1]
        if omitted := [program.path for program in attempts if program not in selected]:
            notes.append(f"At most {MAX_FILES_GRADED} files are graded. Left out: {', '.join(omitted)}.")
        others = tuple(program for program in programs if program not in selected)
        return [replace(self.prepare_program(program, files), ungraded=others) for program in selected], notes

    def _limit_versions(self, attempts: list[Program]) -> list[Program]:
        """Beyond `MAX_FILES_GRADED`, keep only the files that answer a further question."""
        selected, covered = [], set[str]()
        for index, program in enumerate(attempts):
            names = self._get_answered_names(program)
            if index < MAX_FILES_GRADED or names - covered:
                selected.append(program)
                covered |= names
        return selected

    def prepare_program(self, program: Program, files: dict[str, bytes]) -> Program:
        """Return `program` with the submission's other `files` and the assignment's data in its working directory."""
        half_disk_limit = self.assignment.settings.limits.disk_mb * 500_000
        program = attach_files(program, files, half_disk_limit, self.assignment.name)
        return replace(program, files=program.files | self.data, handout_sources=self._handout_sources)

    def _read_programs(self, files: dict[str, bytes]) -> tuple[list[Program], Rejections]:
        formats = {path: found for path, content in files.items() if (found := find_format(path, content))}
        formats = {path: formats[path] for path in sorted(formats, key=lambda path: self._rank_file(path, files[path]))}
        programs, rejections = self._read_formats(files, formats, is_fallback=False)
        if not rejections and not any(map(self._is_attempt, programs)):
            programs += self._read_formats(files, formats, is_fallback=True)[0]
        for path in [path for path in files if path.endswith(UNREADABLE)][:MAX_FILES_READ]:
            rejections[path] = SubmissionRejected("unreadable", files[path].decode())
        return programs, rejections

    def _read_formats(
        self, files: dict[str, bytes], formats: dict[str, SubmissionFormat], *, is_fallback: bool
    ) -> tuple[list[Program], Rejections]:
        programs, rejections, remaining_characters = [], {}, MAX_CODE_CHARACTERS
        for path in [path for path in formats if formats[path].is_fallback == is_fallback][:MAX_FILES_READ]:
            try:
                program = replace(read_program(path, files[path], self.names), handout_sources=self._handout_sources)
                remaining_characters -= program.code_size
                if remaining_characters < 0:
                    message = f"{path} takes the code past {MAX_CODE_CHARACTERS:,} characters."
                    raise SubmissionRejected("too large", message)
                if program.steps or self._find_misplaced_names(program):
                    programs.append(program)
            except SubmissionRejected as rejection:
                if len(files) == 1 or not path.endswith("__init__.py"):
                    rejections[path] = rejection
        return programs, rejections

    def _rank_file(self, path: str, content: bytes) -> tuple[bool, bool, int, str]:
        return not self._mentions_question(content), not self._has_assignment_name(path), len(path), path

    def _mentions_question(self, content: bytes) -> bool:
        return any(name.encode() in content for name in self.names)

    def _has_assignment_name(self, path: str) -> bool:
        file = PurePosixPath(path)
        name = file.parent.name if file.name == "__init__.py" else file.name
        return self.assignment.name.lower() in name.lower()

    def _get_answered_names(self, program: Program) -> set[str]:
        return program.get_defined_names(stubs=False) & self.names

    def _find_misplaced_names(self, program: Program) -> set[str]:
        """Return the questions whose answers are misspelt or in a text cell."""
        return {
            name
            for name in self.names - self._get_answered_names(program)
            if find_misspelling(program, name) or find_text_cell_definition(program, name)
        }

    def _matches_assignment(self, program: Program) -> bool:
        if PurePosixPath(program.path).name == f"{self.assignment.name}.py" and self.assignment.check_files.suite_paths:
            return True  # it is what the suite imports
        has_name = self._has_assignment_name(program.path)
        if program.has_star_import and (has_name or program.path.endswith("__init__.py")):
            return True
        defined = program.get_defined_names(stubs=True) & self.names
        # Another assignment's file may well have a helper with one of these names.
        return bool(defined) and (
            has_name or 2 * len(defined) >= len(self.names) or not self._find_other_assignment(program)
        )

    def _is_attempt(self, program: Program) -> bool:
        return bool(self._get_answered_names(program)) or program.has_star_import

    def _select_attempts(self, programs: list[Program]) -> list[Program]:
        attempts = [program for program in programs if self._is_attempt(program)]
        packages = [program for program in attempts if PurePosixPath(program.path).name == "__init__.py"]
        attempts = [
            program for program in attempts if not any(self._reexports_answers(other, program) for other in packages)
        ]
        return attempts or [program for program in programs if self._find_misplaced_names(program)][:1]

    def _reexports_answers(self, package: Program, module: Program) -> bool:
        """Return whether `package` is an `__init__.py` that has all the answers of its submodule `module`."""
        return (
            package is not module
            and not module.is_notebook
            and module.path.startswith(package.path.removesuffix("__init__.py"))
            and all(
                package.imports_name(name, PurePosixPath(module.path).stem) for name in self._get_answered_names(module)
            )
        )

    def _raise_if_work_is_lost(self, attempts: list[Program], rejections: Rejections, files: dict[str, bytes]) -> None:
        """A missing answer may be in a rejected file, and must not look like an earned 0."""
        unanswered = self.names.difference(*map(self._get_answered_names, attempts))
        for path, rejection in rejections.items():
            may_hold_answers = self._has_assignment_name(path) or self._mentions_question(files[path])
            if not any(map(self._is_attempt, attempts)) or (unanswered and may_hold_answers):
                raise rejection

    def _find_other_assignment(self, program: Program) -> str:
        defined = program.get_defined_names(stubs=True)
        return next((name for name, names in self._sibling_names.items() if 2 * len(defined & names) > len(names)), "")

    @cached_property
    def _sibling_names(self) -> dict[str, set[str]]:
        return {other.name: set(other.outline.names) - self.names for other in self.assignment.find_siblings()}

    def _build_rejection(self, files: dict[str, bytes], programs: list[Program]) -> SubmissionRejected:
        name = self.assignment.name
        advice = f"Hand in {name}.py or {name}.ipynb."
        if not files:
            return SubmissionRejected("empty", f"The submission has no files. {advice}")
        if not programs:
            listed = ", ".join(sorted(files) if len(files) <= 5 else [*sorted(files)[:5], "..."])
            return SubmissionRejected(
                "wrong file", f"There is no Python code in the submission, only {listed}. {advice}"
            )
        path = programs[0].path
        if self._has_assignment_name(path):
            advice = "Hand in the file that holds your answers, under the names that the assignment gives."
        if other := self._find_other_assignment(programs[0]):
            return SubmissionRejected("wrong file", f"{path} is for `{other}`, not for `{name}`. {advice}")
        example = next(iter(self.assignment.outline.names), name)
        return SubmissionRejected(
            "wrong file", f"{path} defines nothing that `{name}` asks for, such as `{example}`. {advice}"
        )


def remove_handout_runtime(files: dict[str, bytes]) -> dict[str, bytes]:
    """A handout that is sent back holds a copy of this package, and checks that may have been edited."""
    packages = tuple(
        path.removesuffix("__init__.py") for path in files if f"/{path}".endswith("/autograder/__init__.py")
    )
    return {
        path: content
        for path, content in files.items()
        if not path.startswith(packages) and not CHECK_FILE.fullmatch(path)
    }


def select_best_result(results: list[Result]) -> Result:
    """Return the result with the most points, with a note if there was a choice."""
    best = max(results, key=Result.sum_known_points)
    if len(results) == 1:
        return best
    scores = ", ".join(f"{result.file} {result.sum_known_points():g}" for result in results)
    note = f"More than one file was worked on ({scores}). The best, {best.file}, counts."
    return replace(best, notes=(note, *best.notes))
