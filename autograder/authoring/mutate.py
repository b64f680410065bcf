"""Mutating the solution with Cosmic Ray's operators, to find changes that no check detects."""

import ast
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass

from autograder.assignment.outline import get_defined_name
from autograder.authoring.audit import AuditReport
from autograder.errors import UsageError
from autograder.grading.answer_key import AnswerKey
from autograder.grading.grader import Grader
from autograder.grading.opening import open_grader
from autograder.runner.check_runner import CheckRunner

SURVIVORS_FILE = "survivors.toml"


@dataclass(frozen=True)
class Mutant:
    function: str
    line: str  # after the mutation
    source: str


def audit_mutants(key: AnswerKey, report: AuditReport, unconfined: bool) -> None:
    """Report each surviving mutant as a problem, unless `survivors.toml` explains why it is equivalent."""
    path = key.assignment.reference_directory / SURVIVORS_FILE
    try:
        explained = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.is_file() else {}
    except ValueError as error:
        raise UsageError(f"{path}: {error}") from None
    reasons = {
        (name, line): reason
        for name, table in explained.items()
        if isinstance(table, dict)
        for line, reason in table.items()
    }
    mutants = list(generate_mutants(key.assignment.solution_path.read_text(encoding="utf-8-sig")))
    # In a worker, because a mutant may loop or exhaust the memory.
    with open_grader(key.assignment, unconfined=unconfined, key=key) as grader:
        survivors = [mutant for mutant in mutants if _passes_checks(grader, mutant)]
    report.lines.append(f"{len(mutants)} mutants of the solution, {len(survivors)} survivors")
    for mutant in survivors:
        if reason := reasons.get((mutant.function, mutant.line)):
            report.lines.append(f"  {mutant.function}: `{mutant.line}` is explained: {reason}")
        else:
            report.problems.append(
                f"{mutant.function}: the mutant `{mutant.line}` survives. Catch it, or explain it in {SURVIVORS_FILE}."
            )
    for function, line in sorted(reasons.keys() - {(mutant.function, mutant.line) for mutant in survivors}):
        report.problems.append(f"{function}: {SURVIVORS_FILE} explains `{line}`, which is not a survivor.")


def generate_mutants(source: str) -> Iterator[Mutant]:
    try:
        from cosmic_ray import plugins
        from cosmic_ray.ast import ast_nodes, get_ast
        from cosmic_ray.mutating import mutate_code
    except ImportError:
        raise UsageError("--mutate needs Cosmic Ray: install this package with its `mutate` extra.") from None
    operators = [plugins.get_operator(name) for name in sorted(plugins.operator_names())]
    lines = source.splitlines(keepends=True)
    for definition in ast.parse(source).body:
        start, end = definition.lineno - 1, definition.end_lineno
        text = "".join(lines[start:end])
        nodes = list(ast_nodes(get_ast(text)))
        for operator in (
            operator_class()
            for operator_class in operators
            if get_defined_name(definition) and not operator_class.arguments()
        ):
            for occurrence in range(sum(len(list(operator.mutation_positions(node))) for node in nodes)):
                mutated_text = mutate_code(text, operator, occurrence)
                if _dump_without_annotations(mutated_text) not in (None, _dump_without_annotations(text)):
                    line = next(
                        new
                        for old, new in zip(lines[start:], mutated_text.splitlines(), strict=False)
                        if old.rstrip() != new.rstrip()
                    )
                    mutated_source = "".join([*lines[:start], mutated_text, *lines[end:]])
                    yield Mutant(get_defined_name(definition), line.strip(), mutated_source)


def _dump_without_annotations(text: str) -> str | None:
    """Return the AST dump of `text`, or None on a syntax error. No check can detect a mutated annotation."""
    try:
        tree = ast.parse(text)
    except SyntaxError:
        return None
    for node in ast.walk(tree):
        for field in {"annotation", "returns"} & set(node._fields):
            setattr(node, field, None)
    return ast.dump(tree)


def _passes_checks(grader: Grader, mutant: Mutant) -> bool:
    """A question's mutant must be caught by that question's own checks, and a helper's by any."""
    key = grader.key
    names = [mutant.function] if mutant.function in key.questions else list(key.questions)
    with grader.open_session(grader.build_program(mutant.source.encode())) as session:
        runner = CheckRunner(session, key.reference, key.pass_cache)
        for name in names:
            session.begin_question()
            checks = [prepared for prepared in key.prepare_checks(key.questions[name]) if not prepared.check.group]
            if any(runner.run_check(prepared).failure for prepared in checks):
                return False
        suite_checks = [prepared for prepared in key.prepare_all_checks() if prepared.check.group in key.suites]
        return not any(runner.run_checks(suite_checks).values())
