"""`autograder build`: audit an assignment, then write its zips."""

from pathlib import Path

from autograder.assignment.directory import PACKAGE_DIRECTORY, Assignment
from autograder.assignment.notebook import NotebookAssignment
from autograder.authoring.audit import AuditReport, audit_assignment
from autograder.authoring.bundles import build_gradescope_files, build_otter_files, create_zip
from autograder.authoring.handout import build_handout_files
from autograder.authoring.notebook_audit import audit_notebooks, open_solution_grader
from autograder.authoring.notebook_build import build_notebook_zips
from autograder.authoring.starter_code import StarterCode
from autograder.errors import UsageError
from autograder.files import write_atomically
from autograder.grading.answer_key import AnswerKey


def build_zips(assignment: Assignment, output_directory: Path) -> list[Path]:
    zips = (
        _build_notebook_zips(assignment)
        if isinstance(assignment, NotebookAssignment)
        else _build_module_zips(assignment)
    )
    zips["handout"] = {f"{assignment.name}/{path}": content for path, content in zips["handout"].items()}
    paths = {target: output_directory / f"{assignment.name}-{target}.zip" for target in zips}
    for target, path in paths.items():
        write_atomically(path, create_zip(zips[target]))
        if target != "handout":
            path.chmod(0o600)  # it holds the solution
    return list(paths.values())


def _build_module_zips(assignment: Assignment) -> dict[str, dict[str, bytes]]:
    key = AnswerKey(assignment)
    _require_passed_audit(audit_assignment(key), assignment.name)
    stubs, notebook = refresh_starter_code(key)
    return {
        "handout": build_handout_files(key, stubs, notebook),
        "gradescope": build_gradescope_files(assignment),
        "otter": build_otter_files(assignment),
    }


def _build_notebook_zips(assignment: NotebookAssignment) -> dict[str, dict[str, bytes]]:
    with open_solution_grader(assignment) as grader:
        _require_passed_audit(audit_notebooks(grader), assignment.name)
        return build_notebook_zips(grader)


def _require_passed_audit(report: AuditReport, name: str) -> None:
    if report.problems:
        first_problem = report.problems[0].partition("\n")[0].rstrip(":.")
        raise UsageError(
            f"`{name}` fails its audit, so it is not built: {first_problem}. See `autograder audit {name}`."
        )


def refresh_starter_code(key: AnswerKey) -> tuple[str, str]:
    """Generate the stub module and the notebook, and bring the copies under `assignments/` up to date."""
    starter_code = StarterCode(key.assignment, key.get_max_points())
    stubs, notebook = starter_code.render_module(), starter_code.render_notebook()
    is_installed = key.assignment.public_directory.is_relative_to(PACKAGE_DIRECTORY)
    if not is_installed:
        write_atomically(key.assignment.stub_module_path, stubs)
        write_atomically(key.assignment.stub_notebook_path, notebook)
    return stubs, notebook
