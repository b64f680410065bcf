"""Choosing which of a student's functions the solution should replace, so that one mistake costs once."""

from collections.abc import Mapping
from typing import NamedTuple

from autograder.assignment.outline import Outline
from autograder.submission.program import Program


class SubstitutionPlan(NamedTuple):
    names: tuple[str, ...] = ()  # the functions that the solution replaces
    adapts_containers: bool = False  # the substitutes use the container types of the student's own functions


NO_SUBSTITUTION = SubstitutionPlan()


def order_by_dependency(outline: Outline, program: Program, questions: list[str]) -> list[str]:
    """Order `questions` so that a function is graded before the questions that use it, and can be substituted in them.

    Functions that use each other keep the solution's order, or each would earn its points through the other. A later
    function that is still a stub keeps its position too, because delegating to it answers nothing.
    """
    functions = [name for name in questions if name in outline.parameters]
    used_names = {name: program.find_used_names(name, functions) for name in questions}
    attempted_names = program.get_defined_names(stubs=False)
    ordered: list[str] = []
    visited: set[str] = set()

    def visit(name: str) -> None:
        visited.add(name)
        for callee in used_names[name]:
            is_earlier = questions.index(callee) < questions.index(name)
            if callee not in visited and (is_earlier or (callee in attempted_names and name not in used_names[callee])):
                visit(callee)
        ordered.append(name)

    for name in questions:
        if name not in visited:
            visit(name)
    return ordered


def plan_substitutions(
    outline: Outline, program: Program, question: str, has_failed: Mapping[str, bool]
) -> list[SubstitutionPlan]:
    """Return the plans to try for a failed question, in order. `has_failed` covers those already graded."""
    used = tuple(program.find_used_names(question, [name for name in has_failed if name in outline.parameters]))
    failed = tuple(name for name in used if has_failed[name])
    if not failed:
        return []
    plans = [SubstitutionPlan(failed)]
    if used != failed:  # another function may have passed only by compensating for the mistake
        plans.append(SubstitutionPlan(used))
    return [*plans, SubstitutionPlan(failed, adapts_containers=True)]
