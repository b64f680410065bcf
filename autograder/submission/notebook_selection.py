"""Finding, among a student's files, their version of each of an assignment's notebooks."""

from dataclasses import replace
from pathlib import PurePosixPath

from autograder.assignment.notebook import DEFINED_NAME, NotebookAssignment, SourceNotebook
from autograder.errors import SubmissionRejected
from autograder.submission.formats import find_format
from autograder.submission.program import MAX_CODE_CHARACTERS, Program, read_program
from autograder.submission.selection import MAX_FILES_GRADED, MAX_FILES_READ, UNREADABLE, remove_handout_runtime
from autograder.submission.timeline import Timeline
from autograder.submission.workspace import attach_files

MIN_RESEMBLANCE = 0.4
MIN_NAMED_RESEMBLANCE = 0.1  # for a file that has the notebook's name


class NotebookSelector:
    def __init__(self, assignment: NotebookAssignment) -> None:
        self._assignment, self._notebooks = assignment, assignment.source.notebooks
        self._data_files = assignment.read_data_files()

    def select_timelines(self, files: dict[str, bytes]) -> tuple[list[list[Timeline]], list[str]]:
        """Return the versions to grade of each notebook, and notes for the student. Raises SubmissionRejected."""
        files = remove_handout_runtime(files)
        programs, rejections = self._read_programs(files)
        versions: list[list[Timeline]] = [[] for _ in self._notebooks]
        for program in programs:
            if (index := self._find_notebook_index(program)) is not None:
                versions[index].append(Timeline(self._notebooks[index], self.attach_files(program, files)))
        # The missing work may be in a rejected file, and must not look like an earned 0.
        if rejections and not all(any(map(_is_attempt, timelines)) for timelines in versions):
            raise rejections[0]
        if not any(versions):
            raise self._build_rejection(files, programs)
        notes = [f"{rejection.message} It was not graded." for rejection in rejections]
        notes += [
            f"The submission has no version of {notebook.file_name}, so its questions score 0."
            for notebook, timelines in zip(self._notebooks, versions, strict=True)
            if not timelines
        ]
        return [
            list(filter(_is_attempt, timelines))[:MAX_FILES_GRADED] or timelines[:1] for timelines in versions
        ], notes

    def attach_files(self, program: Program, files: dict[str, bytes]) -> Program:
        """The assignment's data replaces the student's copies, as it does in otter and nbgrader."""
        half_disk_limit = self._assignment.settings.limits.disk_mb * 500_000
        program = attach_files(program, files, half_disk_limit, self._assignment.name)
        texts = (cell.handout for notebook in self._notebooks for cell in notebook.cells if cell.handout)
        return replace(program, files=program.files | self._data_files, handout_sources=frozenset(texts))

    def _read_programs(self, files: dict[str, bytes]) -> tuple[list[Program], list[SubmissionRejected]]:
        supplied = {*self._data_files, *self._assignment.source.student_files}
        formats = {
            path: found
            for path, content in files.items()
            if (found := find_format(path, content)) and not found.is_fallback and path not in supplied
        }
        paths = sorted(
            formats, key=lambda path: (not formats[path].is_notebook, not self._is_named(path), len(path), path)
        )
        programs, remaining_characters = [], MAX_CODE_CHARACTERS * len(self._notebooks)
        rejections = [SubmissionRejected("unreadable", files[p].decode()) for p in files if p.endswith(UNREADABLE)]
        for path in paths[: MAX_FILES_READ + len(self._notebooks)]:
            try:
                program = read_program(path, files[path])
                remaining_characters -= program.code_size
                if remaining_characters < 0:
                    raise SubmissionRejected("too large", f"{path} takes the code past the limit on its size.")
                if program.steps or program.is_notebook:
                    programs.append(program)
            except SubmissionRejected as rejection:
                if formats[path].is_notebook or len(files) == 1:
                    rejections.append(rejection)
        return programs, rejections

    def _is_named(self, path: str) -> bool:
        return any(_has_stem(path, notebook) for notebook in self._notebooks)

    def _find_notebook_index(self, program: Program) -> int | None:
        """Return the index of the notebook that `program` resembles most, if it resembles any."""
        scores = {}
        for index, notebook in enumerate(self._notebooks):
            resemblance, is_named = _compute_resemblance(notebook, program), _has_stem(program.path, notebook)
            if resemblance >= (MIN_NAMED_RESEMBLANCE if is_named else MIN_RESEMBLANCE):
                scores[index] = resemblance, is_named
        return max(scores, key=scores.__getitem__, default=None)

    def _build_rejection(self, files: dict[str, bytes], programs: list[Program]) -> SubmissionRejected:
        advice = f"Hand in {' and '.join(notebook.file_name for notebook in self._notebooks)}."
        if not files:
            return SubmissionRejected("empty", f"The submission has no files. {advice}")
        if not programs:
            listed = ", ".join(sorted(files) if len(files) <= 5 else [*sorted(files)[:5], "..."])
            return SubmissionRejected("wrong file", f"There is no notebook in the submission, only {listed}. {advice}")
        message = f"{programs[0].path} does not resemble the notebook of `{self._assignment.name}`. {advice}"
        return SubmissionRejected("wrong file", message)


def _is_attempt(timeline: Timeline) -> bool:
    return any(cell.source not in timeline.program.handout_sources for cell in timeline.cells)


def _has_stem(path: str, notebook: SourceNotebook) -> bool:
    return PurePosixPath(notebook.file_name).stem.lower() in PurePosixPath(path).name.lower()


def _compute_resemblance(notebook: SourceNotebook, program: Program) -> float:
    """Return the fraction of the handout's text, or of the answers' names, that `program` has."""
    lines = {line.strip() for cell in program.cells for line in cell.source.split("\n")}
    handout_lines = {line.strip() for cell in notebook.cells for line in (cell.handout or "").split("\n")}
    # Weighted by length, since short lines such as `grader.check("q1")` are in every assignment.
    text_fraction = sum(map(len, handout_lines & lines)) / max(1, sum(map(len, handout_lines)))
    answers = "\n".join(c.solution or "" for c in notebook.cells if (c.role, c.cell_type) == ("answer", "code"))
    tests = "\n".join(test.code for question in notebook.questions for test in question.tests)
    names = {name for name in map("".join, DEFINED_NAME.findall(answers)) if name in tests}
    return max(text_fraction, len(names & program.get_defined_names(stubs=True)) / max(1, len(names)))
