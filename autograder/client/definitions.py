"""Finding the source of an answer for a source rule. In grading, that is the submitted text and not a live object."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from autograder.assignment.directory import Assignment
from autograder.assignment.outline import get_defined_name
from autograder.client.scripts import find_known_script, read_answer_file, read_program_files
from autograder.client.session import Session
from autograder.submission.definitions import (
    Definition,
    LiveScope,
    ProgramScope,
    Scope,
    collect_definitions,
    parse_source,
)
from autograder.submission.program import Program, read_program


def find_definitions(
    assignment: Assignment, program: Program, namespace: dict[str, Any] | None, name: str, ignored: Collection[str]
) -> list[Definition]:
    """`namespace` is set if the answer is a live object instead of part of `program`."""
    directories = (assignment.public_directory, assignment.reference_directory)
    scope: Scope = ProgramScope(program) if namespace is None else LiveScope(namespace, directories, namespace)
    question, _, method_name = name.partition(".")
    return collect_definitions(scope.resolve(question), method_name, {*ignored, *assignment.settings.given})


def find_script_definitions(session: Session, name: str, ignored: Collection[str]) -> list[Definition]:
    """Return every statement of the script, and what those use from the modules beside it."""
    if find_known_script(session, name):
        return find_definitions(session.assignment, session.program, session.get_live_namespace(), name, ignored)
    program = read_program(f"{name}.py", read_answer_file(session, f"{name}.py"))
    scope = ProgramScope(replace(program, files=read_program_files(session)))
    [listing] = program.listings
    roots = [
        Definition(get_defined_name(statement), statement, listing.label, listing.text.split("\n"), scope)
        for statement in parse_source(listing.text).body
        if get_defined_name(statement) not in ignored
    ]
    return collect_definitions(roots, "", ignored)
