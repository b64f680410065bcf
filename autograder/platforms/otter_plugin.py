"""The plugin behind `otter run`: the sandboxed grader runs, and otter's kernel gets an empty notebook.

It is also installed on its own, so it imports nothing from the rest of the package.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import click
import nbformat
from otter.plugins import AbstractOtterPlugin
from otter.run.run_autograder.utils import OtterRuntimeError
from otter.test_files import ExceptionTestFile, TestCase
from otter.test_files.abstract_test import TestCaseResult


class Plugin(AbstractOtterPlugin):  # type: ignore[misc]
    def before_grading(self, config: Any) -> None:
        submission = Path(self.submission_path)
        root = submission.parents[1]
        arguments = [str(root), self.plugin_config["assignment"], *_get_input_paths()]
        # Started in `source`, it runs the zip's own copy of the package.
        command = [sys.executable, "-m", "autograder.platforms.gradescope", *arguments]
        if subprocess.run(command, cwd=root / "source").returncode:
            raise OtterRuntimeError("Not graded. The grader failed, for the reason that it printed.")
        self.results = json.loads((root / "results" / "results.json").read_bytes())
        for test in self.results["tests"]:
            if "not graded" in test.get("tags", ()):  # otter has no way to leave a score blank
                raise OtterRuntimeError(f"Not graded. {test['output']}")
        # Next, otter would unpickle the student's .OTTER_LOG and start a kernel that imports from this directory.
        for entry in submission.parent.iterdir():
            if entry.is_dir():
                shutil.rmtree(entry)
            else:
                entry.unlink()
        nbformat.write(nbformat.v4.new_notebook(), submission)

    def before_execution(self, submission: Any) -> Any:
        Path(self.submission_path).unlink()  # even its name could shadow a module
        return nbformat.v4.new_notebook()

    def after_grading(self, results: Any) -> None:
        questions: dict[str, list[dict[str, Any]]] = {}
        for test in self.results["tests"]:
            for question in test.get("tags", ()):
                questions.setdefault(question, []).append(test)
        results.results = {question: _build_test_file(question, tests) for question, tests in questions.items()}
        results.set_output(self.results["output"])

    def generate_report(self) -> str | None:
        return "\n".join(test["output"] for test in self.results["tests"] if "tags" not in test) or None


def _get_input_paths() -> list[str]:
    """Return otter's zip and submission arguments, resolved against its initial working directory."""
    context = click.get_current_context(silent=True)
    paths = [context.params.get(name) for name in ("autograder", "submission")] if context else []
    return [str(Path(os.environ.get("PWD", "/"), path)) for path in paths if path]


def _build_test_file(question: str, tests: list[dict[str, Any]]) -> Any:
    cases = [
        TestCase(test["name"], "", test["visibility"] != "visible", test["max_score"], None, None) for test in tests
    ]
    test_file = ExceptionTestFile(question, "", cases, all_or_nothing=False)
    test_file.test_case_results = [
        TestCaseResult(case, test["output"] or "Passed.", test.get("status") == "passed")
        for case, test in zip(cases, tests, strict=True)
    ]
    test_file.update_score(round(sum(test["score"] for test in tests), 6))
    return test_file
