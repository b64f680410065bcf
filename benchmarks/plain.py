"""Runs a check inside a peer, as plain Hypothesis. It is copied beside the checks, the solution and `plan.json`.

The settings and seeds are the grader's, so the cases are too. Nothing here imports pytest.
"""

import importlib
import json
import warnings
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import hypothesis

from autograder.runner.cases import use_hypothesis_defaults
from autograder.runner.hypothesis_compat import ignore_local_constants

PLAN = json.loads(Path(__file__).with_name("plan.json").read_bytes())
_process_settings = ExitStack()  # never closed
_process_settings.enter_context(ignore_local_constants())  # this also spares the peer a search of all modules
_process_settings.enter_context(use_hypothesis_defaults(PLAN["cases"]))


def apply_seed(test: Callable[..., None]) -> Callable[..., None]:
    return hypothesis.seed(PLAN["checks"][test.__name__]["seed"])(test) if hasattr(test, "hypothesis") else test


def run_check(name: str, namespace: dict[str, Any]) -> None:
    check = PLAN["checks"][name]
    fixtures = {"student": SimpleNamespace(**namespace), "reference": importlib.import_module("solution")} | check
    with warnings.catch_warnings(action="ignore"), ExitStack() as patches:  # nbgrader fails a cell that warns

        def set_attribute(target: object, attribute: str, value: object) -> None:
            patches.callback(setattr, target, attribute, getattr(target, attribute))
            setattr(target, attribute, value)

        fixtures["monkeypatch"] = SimpleNamespace(setattr=set_attribute)  # importing pytest's would slow the peer
        apply_seed(getattr(importlib.import_module(check["module"]), name))(
            **{f: fixtures[f] for f in check["fixtures"]}
        )
