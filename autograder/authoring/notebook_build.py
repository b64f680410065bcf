"""The zips of a notebook assignment."""

import re
from dataclasses import replace
from importlib.metadata import packages_distributions

from packaging.utils import canonicalize_name

from autograder.authoring.bundles import build_gradescope_files
from autograder.authoring.handout import read_runtime_files
from autograder.authoring.requirements import list_handout_requirements
from autograder.grading.notebook.grader import NotebookGrader

PUBLIC_CHECKS_IMPORT = re.compile(r"\b(from|import) autograder\b")


def build_notebook_zips(grader: NotebookGrader) -> dict[str, dict[str, bytes]]:
    """Return the files of each zip, by target."""
    assignment = grader.assignment
    requirements = [*assignment.settings.requirements, *_list_used_distributions(grader)]
    for_grading = replace(assignment, settings=replace(assignment.settings, requirements=requirements))
    return {"handout": _build_handout_files(grader), "gradescope": build_gradescope_files(for_grading)}


def _build_handout_files(grader: NotebookGrader) -> dict[str, bytes]:
    """The notebooks are those that the source's own tool hands out, so students check their work with that tool."""
    assignment, source = grader.assignment, grader.assignment.source
    texts = source.generated_files | {notebook.file_name: notebook.handout_json for notebook in source.notebooks}
    files = assignment.read_files(source.public_files)
    requirements = [*source.requirements, *assignment.settings.requirements]
    if any(map(PUBLIC_CHECKS_IMPORT.search, texts.values())):
        files |= read_runtime_files()
        requirements += list_handout_requirements(assignment)
    elif any("hypothesis" in text for text in texts.values()):
        requirements.append("hypothesis")
    if source.format_name == "otter":
        requirements.append("otter-grader>=7,<8")
    if requirements:
        texts["requirements.txt"] = "".join(f"{line}\n" for line in dict.fromkeys(requirements))
    return files | {path: text.encode() for path, text in texts.items()}


def _list_used_distributions(grader: NotebookGrader) -> list[str]:
    """Return the installed distributions that the notebooks import or list.

    The audit has passed with these versions, whereas the course's own pins may be for an older Python.
    """
    distributions = packages_distributions()
    modules = {module for prepared in grader.notebooks for module in prepared.analysis.imported_modules}
    used = {
        canonicalize_name(name)
        for module in modules - {"otter", "autograder"}
        for name in distributions.get(module, ())
    }
    installed = {canonicalize_name(name) for names in distributions.values() for name in names}
    listed = {canonicalize_name(re.split(r"[^\w.-]", line)[0]) for line in grader.assignment.source.requirements}
    return sorted((used | (listed & installed)) - {"otter-grader"})
