"""Retries for a module assignment's variables, each on a rewritten copy of the student's program."""

import pickle
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from autograder.assignment.directory import Assignment
from autograder.grading.combining import take_verdicts
from autograder.results import QuestionResult
from autograder.submission.program import Program, Step
from autograder.submission.statements import Statement
from autograder.submission.timeline import get_changed_names

MAX_RETRY_RUNS = 4  # one is needed for each wrong answer that builds on another

type Results = dict[str, QuestionResult]  # by question id


@dataclass(frozen=True)
class VariableRetrier:
    assignment: Assignment
    program: Program
    grade_questions: Callable[[Program, list[str]], list[QuestionResult]]

    def retry_at_question(self, results: Results) -> Results:
        """Check each failed variable again as it stood at its question, if the program changes it afterwards."""
        results = dict(results)
        for name in self._list_failed(results, self.assignment.outline.variables):
            for end in self._find_points(name):
                if results[name].first_failure and any(
                    name in get_changed_names(s.statement) for s in self._steps[end:]
                ):
                    [retry] = self.grade_questions(replace(self.program, fixed_steps=tuple(self._steps[:end])), [name])
                    results[name] = max(results[name], retry, key=lambda result: result.score or 0)
        return results

    def retry_with_values(self, results: Results, solution: Mapping[str, Any]) -> Results:
        """Grade again with the solution's values for the failed variables. Only the verdicts are kept."""
        results, replaced = dict(results), list[str]()
        answered_names = self.program.get_defined_names(stubs=False)
        for _ in range(MAX_RETRY_RUNS):
            failed = [
                name for name in self._list_failed(results, self.assignment.outline.names) if name not in replaced
            ]
            used = {
                name: self.program.find_used_names(name, self._list_variables(failed[:index]))
                for index, name in enumerate(failed)
                if name in answered_names
            }
            retried = [name for name, variables in used.items() if variables]
            if not retried:
                break
            replaced += self._list_variables([name for name in failed if name not in retried])
            program = replace(self.program, fixed_steps=tuple(self._replace_values(replaced, solution)))
            # Failed functions are graded too, so that they are substituted in turn.
            for retry in self.grade_questions(program, [name for name in failed if name not in replaced]):
                original = results[retry.id]
                if retry.id in retried and original.score is not None and (retry.score or 0) > original.score:
                    names = {*retry.substituted_names, *self.program.find_used_names(retry.id, replaced)}
                    checks = tuple(take_verdicts(retry.checks, original.checks))
                    results[retry.id] = QuestionResult(retry.id, checks, substituted_names=tuple(sorted(names)))
        return results

    @cached_property
    def _steps(self) -> list[Step]:
        return self.program.select_steps([*self.assignment.outline.names, *self.assignment.settings.given])

    def _list_failed(self, results: Results, names: tuple[str, ...]) -> list[str]:
        return [name for name in names if name in results and results[name].first_failure]

    def _list_variables(self, names: list[str]) -> list[str]:
        return [name for name in names if name in self.assignment.outline.variables]

    def _find_points(self, name: str) -> list[int]:
        """Return the step counts at the first and last check cell of `name`, or else where the next answer begins."""
        steps = self.program.steps
        start = next((index for index, step in enumerate(steps) if name in step.statement.binds), len(steps))
        check_call = re.compile(rf"""\w+\.check\(["']{name}["']""")
        indexes = [index for index in range(start, len(steps)) if check_call.match(steps[index].statement.text)]
        if not indexes and start < len(steps):
            others = set(self.assignment.outline.names).difference(*(s.statement.binds for s in steps[: start + 1]))
            later = [index for index in range(start + 1, len(steps)) if steps[index].statement.binds & others]
            # The next answer may itself begin by binding `name` again, as in `total = 0`.
            rebindings = [
                i for i in range(start + 1, later[0] + 1 if later else 0) if _is_fresh_binding(steps[i], name)
            ]
            indexes = rebindings[-1:] + later[:1]
        selected = set(self._steps)
        return sorted({sum(step in selected for step in steps[:index]) for index in indexes[:1] + indexes[-1:]})

    def _replace_values(self, names: list[str], solution: Mapping[str, Any]) -> list[Step]:
        steps = self._steps
        for name in names:
            with suppress(pickle.PicklingError, TypeError, AttributeError):  # such a value is not substituted
                steps = list(self._replace_value(steps, name, pickle.dumps(solution[name])))
        return steps

    def _replace_value(self, steps: list[Step], name: str, pickled_value: bytes) -> Iterator[Step]:
        """Bind the value after each step that changes `name`, up to the first other answer that uses it."""
        code = compile(f"{name} = __import__('pickle').loads({pickled_value!r})", "", "exec")
        others = set(self.assignment.outline.names) - {name}
        is_in_use = False
        yield Step("the solution", Statement(f"{name} = ...", 1, code, frozenset({name})))
        for step in steps:
            statement = step.statement
            is_in_use = is_in_use or (name in statement.touches and bool(statement.binds & others))
            yield step
            if not is_in_use and name in get_changed_names(statement):
                yield step._replace(statement=Statement(f"{name} = ...", statement.line, code, frozenset({name})))


def _is_fresh_binding(step: Step, name: str) -> bool:
    return bool(re.match(rf"{name} *=", step.statement.text)) and name not in step.statement.touches
