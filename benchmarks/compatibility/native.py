"""Grades the variants of one source notebook with the tool that it was written for.

Usage: python -m benchmarks.compatibility.native NOTEBOOK DIRECTORY MUTANT_COUNT

Writes DIRECTORY/submissions/VARIANT/NOTEBOOK, and DIRECTORY/verdicts.json with each test's score in each variant.
"""

import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from benchmarks.compatibility.variants import create_variants

MAX_ADDRESS_SPACE = 4 << 30
type Scores = dict[str, float]  # the fraction of its points that each test gave


def write_variants(variants: dict[str, dict], directory: Path, file_name: str) -> None:
    for name, notebook in variants.items():
        (directory / name).mkdir(parents=True, exist_ok=True)
        (directory / name / file_name).write_text(json.dumps(notebook))


def grade_with_otter(path: Path, submissions: Path, mutant_count: int, temp_directory: Path) -> dict[str, Scores]:
    """Runs the two steps of `otter assign` and `otter run` that need no PDF, zip or Gradescope account."""
    from otter.assign.assignment import Assignment
    from otter.assign.output import write_output_directories
    from otter.execute import grade_notebook

    config = Assignment()
    config.master, config.result = path, temp_directory
    with chdir(path.parent):
        write_output_directories(config)
    handout, solution = (
        json.loads((temp_directory / side / path.name).read_bytes()) for side in ("student", "autograder")
    )
    indexes = [index for index, cell in enumerate(handout["cells"]) if cell["cell_type"] == "code"]
    sources = ["".join(cell["source"]) for cell in solution["cells"] if cell["cell_type"] == "code"]
    solutions = {
        index: source
        for index, source in zip(indexes, sources, strict=True)
        if "otter_answer_cell" in handout["cells"][index]["metadata"].get("tags", ())
    }
    variants = create_variants(handout, solutions, mutant_count)
    write_variants(variants, submissions, path.name)
    grading_config = config.get_otter_config() if config.generate else {}
    has_seed_variable = config.seed and config.seed.variable
    scores = {}
    for name in variants:
        for file in config.student_files:
            shutil.copy(path.parent / file, submissions / name / file)
        directory = shutil.copytree(temp_directory / "autograder", temp_directory / name)
        shutil.copytree(config.generate_tests_dir, directory / "tests", dirs_exist_ok=True)
        shutil.copy(submissions / name / path.name, directory)
        with chdir(directory):
            results = grade_notebook(
                path.name,
                tests_glob=[str(file) for file in Path("tests").glob("*.py")],
                cwd=str(directory),
                test_dir="./tests",
                seed=config.seed.autograder_value if has_seed_variable else grading_config.get("seed"),
                seed_variable=config.seed.variable if has_seed_variable else None,
            )
        scores[name] = {
            f"{question} - {number}": float(result.passed)
            for question, test_file in results.results.items()
            for number, result in enumerate(test_file.test_case_results, 1)
        }
    return scores


def grade_with_nbgrader(path: Path, submissions: Path, mutant_count: int, course: Path) -> dict[str, Scores]:
    from nbgrader.api import Gradebook

    def run_nbgrader(*arguments: str) -> None:
        subprocess.run([sys.executable, "-m", "nbgrader", *arguments], cwd=course, check=True)

    source = shutil.copytree(path.parent, course / "source" / "a", ignore=shutil.ignore_patterns("*.ipynb"))
    notebook = json.loads(path.read_bytes())
    notebook["metadata"]["kernelspec"] = {"name": "python3", "language": "python", "display_name": "Python 3"}
    (source / path.name).write_text(json.dumps(notebook))
    for templates in path.parents[2].glob("autotests.yml"):
        shutil.copy(templates, course)
    run_nbgrader("generate_assignment", "a")
    solutions = {
        index: "".join(cell["source"])
        for index, cell in enumerate(notebook["cells"])
        if cell["cell_type"] == "code" and cell["metadata"].get("nbgrader", {}).get("solution")
    }
    variants = create_variants(json.loads((course / "release" / "a" / path.name).read_bytes()), solutions, mutant_count)
    write_variants(variants, submissions, path.name)
    for name in variants:
        shutil.copytree(submissions / name, course / "submitted" / name / "a")
    run_nbgrader("autograde", "a")
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as gradebook:
        return {
            name: {
                grade.name: grade.auto_score / grade.max_score
                for grade in gradebook.find_submission_notebook(path.stem, "a", name).grades
                if grade.max_score and _is_test(notebook, grade.name)
            }
            for name in variants
        }


def _is_test(notebook: dict, grade_id: str) -> bool:
    metadata = (cell["metadata"].get("nbgrader", {}) for cell in notebook["cells"] if cell["cell_type"] == "code")
    return any(entry.get("grade_id") == grade_id and not entry["solution"] for entry in metadata)


def main(path: Path, directory: Path, mutant_count: int) -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MAX_ADDRESS_SPACE, MAX_ADDRESS_SPACE))
    grade = grade_with_otter if b"BEGIN QUESTION" in path.read_bytes() else grade_with_nbgrader
    with tempfile.TemporaryDirectory() as temp_directory:
        scores = grade(path, directory / "submissions", mutant_count, Path(temp_directory))
    (directory / "verdicts.json").write_text(json.dumps({"scores": scores, "cpu_seconds": sum(os.times()[:4])}))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), int(sys.argv[3]))
