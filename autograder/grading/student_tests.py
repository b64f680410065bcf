"""Grading a student's own tests by the known mistakes that they catch.

The tests run in one worker, and the code that they test in another. The grader process relays each call, so the tests
see behavior and never source.
"""

import ast
import io
from collections.abc import Iterable, Sequence
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

from autograder.assignment.directory import SETTINGS_FILE, Assignment
from autograder.checks.known import KNOWN_ANSWER_MODULES, KnownAnswer
from autograder.client.rpc_client import RpcClient
from autograder.client.scripts import read_answer_file
from autograder.client.session import Session
from autograder.client.substitutes import Substitutes
from autograder.errors import UsageError
from autograder.rpc import proxies
from autograder.rpc.failures import PROTOCOL_VIOLATION, SubmissionFailure, WorkerTerminated
from autograder.rpc.proxies import RemoteProxy
from autograder.rpc.suite_outcomes import COLLECTION_ID, SuiteOutcome
from autograder.runner.model import Check, Failure, PreparedCheck, Verdicts
from autograder.runner.own_tests import convert_error, create_validity_check, find_failure
from autograder.runner.suite import MAX_TEST_COUNT, provide_suite_files, read_outcome
from autograder.runner.suite_proxies import SuiteClient
from autograder.sandbox.session import WorkerSession
from autograder.submission.definitions import parse_source
from autograder.submission.program import Program

RELAYED_OPERATIONS = frozenset(
    {*proxies.COMPARISONS, *proxies.ARITHMETIC, *proxies.IN_PLACE_ARITHMETIC, *proxies.PROTOCOLS, *proxies.ITEM_ACCESS}
    | {"str", "repr", "isinstance"}
)
RELAYED_SPECIAL_METHODS = frozenset({*proxies.SPECIAL_METHODS, "__enter__", "__exit__", "__format__"})
NOT_COUNTED = "A mistake counts as caught only if your tests pass on every right answer, every time."


class StudentTestGrader:
    """The `CheckGroup` of the question: one check that the tests are valid, and one for each known mistake."""

    def __init__(self, assignment: Assignment, known_answers: list[KnownAnswer]) -> None:
        self._assignment, self._settings = assignment, assignment.settings.student_tests
        tested_names = self._settings.questions or assignment.outline.names
        self._answers = {index: known for index, known in enumerate(known_answers) if known.question in tested_names}
        self._mistake_indices: dict[Check, int] = {}
        for index, known in self._answers.items():
            if not known.is_right:
                self._mistake_indices[self._create_check(known)] = index
        self._validate_settings()
        self.checks = [create_validity_check(assignment, "Your tests must pass on right answers.", self)]
        self.checks += self._mistake_indices
        modules = [*assignment.public_directory.glob("*.py"), *assignment.reference_directory.glob("*.py")]
        self._sources = {path.stem: path.read_bytes() for path in modules if path.stem != assignment.name}
        definitions = (node for source in self._sources.values() for node in ast.walk(parse_source(source)))
        classes = {node.name for node in definitions if isinstance(node, ast.ClassDef)}
        self._class_descriptions = classes | {f"{name} object" for name in classes}

    def run_checks(
        self, session: Session, checks: Sequence[PreparedCheck], substitutes: Substitutes | None
    ) -> Verdicts:
        assert isinstance(session, WorkerSession)
        try:
            read_answer_file(session, self._settings.file)
        except SubmissionFailure as error:
            return dict.fromkeys(checks, convert_error(error))
        session.stop()
        with self._open_worker(session, self._assignment.read_data_files()) as answer_session:
            run_tests = partial(self._run_tests, session, answer_session)
            right_indices = [None, *(index for index, known in self._answers.items() if known.is_right)]
            invalid = next(filter(None, map(run_tests, right_indices)), None)
            indices = [self._mistake_indices[each.check] for each in checks if each.check in self._mistake_indices]
            caught = set() if invalid else {index for index in indices if run_tests(index)}
            # Tests that fail at random, or only from some time on, have caught nothing.
            uncounted = invalid or (run_tests(None) if caught else None)
        verdicts: Verdicts = {}
        for prepared in checks:
            index = self._mistake_indices.get(prepared.check)
            if index is None:
                verdicts[prepared] = invalid
            elif uncounted:
                verdicts[prepared] = Failure(uncounted.outcome, NOT_COUNTED, uncounted.error_type)
            else:
                message = f"All your tests pass on a wrong version of `{self._answers[index].question}`."
                verdicts[prepared] = None if index in caught else Failure("failed", message, AssertionError)
        return verdicts

    def _run_tests(self, session: WorkerSession, answer_session: WorkerSession, index: int | None) -> Failure | None:
        """Run the tests on the solution or on a known answer, in a new worker that cannot know which."""
        assignment, outcomes = self._assignment, list[SuiteOutcome]()
        answer_session.begin_question()
        answer_client = SuiteClient(answer_session, "")
        module_names = [name for name in KNOWN_ANSWER_MODULES if name in self._sources]
        try:
            answer_client.apply_operation("load_known_answer", self._sources, module_names, index)
        except SubmissionFailure as error:  # the deadline has passed
            return convert_error(error)

        def report(value: object) -> bool:
            outcomes.append(read_outcome(value))
            return outcomes[-1].status != "failed" and len(outcomes) < MAX_TEST_COUNT

        names = [*assignment.outline.names, *assignment.settings.given]
        relay = partial(self._relay_operation, answer_client, names)
        files = {name: data for name, data in session.program.files.items() if name != f"{assignment.name}.py"}
        with (
            self._open_worker(session, {}) as test_session,
            provide_suite_files(test_session, files),
            answer_client.use_fixtures(_OutputCapture()),
        ):
            arguments = files, self._settings.file, assignment.name, None, report, (names, relay)
            try:
                RpcClient(test_session, "").apply_operation("run_suite", *arguments)
            except (SubmissionFailure, Exception) as error:
                outcomes.append(SuiteOutcome(COLLECTION_ID, "failed", message=f"could not finish: a test {error}"))
        return find_failure(outcomes, "a right answer")

    def _relay_operation(self, client: RpcClient, names: list[str], operation: str, *operands: Any) -> tuple[Any, str]:
        """Return the result and what was printed. The arguments come from the student's tests, so are untrusted."""
        with redirect_stdout(io.StringIO()) as printed, redirect_stderr(io.StringIO()):
            match operation, operands:
                case "get_global", (str(name),) if name in names:
                    result = client.get_variable(name)
                case "call", (function, list(args), dict(kwargs)) if type(function) in (RemoteProxy, partial):
                    result = function(*args, **kwargs)
                case "getattr" | "setattr", (target, str(name), *_):
                    if not self._is_public_attribute(target, name):
                        raise AttributeError(f"your tests cannot use the attribute `{name}` of this object")
                    result = client.apply_operation(operation, *operands)
                case _ if operation in RELAYED_OPERATIONS:
                    result = client.apply_operation(operation, *operands)
                case _:
                    raise WorkerTerminated(PROTOCOL_VIOLATION)
        return result, printed.getvalue()

    def _is_public_attribute(self, target: object, name: str) -> bool:
        """A function, a frame or a module would lead to the solution's code."""
        is_answer_object = type(target) is RemoteProxy and target._description in self._class_descriptions
        return is_answer_object and (not name.startswith("_") or name in RELAYED_SPECIAL_METHODS)

    def _open_worker(self, session: WorkerSession, files: dict[str, bytes]) -> WorkerSession:
        program = Program("runner.py", (), files=files)
        return WorkerSession(self._assignment, program, session.launcher, session.deadline)

    def _create_check(self, known: KnownAnswer) -> Check:
        number, question = len(self._mistake_indices) + 1, self._settings.question
        title = f"Your tests must catch mistake {number}, in `{known.question}`."
        points = self._settings.points_per_mistake
        return Check(
            f"test_catches_mistake_{number}", title, question, points, True, f"{question}::{known.name}", (), self
        )

    def _validate_settings(self) -> None:
        assignment = self._assignment
        path = assignment.public_directory / SETTINGS_FILE
        for name in self._settings.questions:
            if name not in assignment.outline.names:
                raise UsageError(
                    f"{path}: `student_tests.questions` names `{name}`, which the solution does not define."
                )
        if not self._mistake_indices:
            raise UsageError(f"{path}: `student_tests` needs at least one @mistake of a function or class to catch.")


class _OutputCapture:
    """A `FixtureSource` that only asks for what is printed."""

    def get_temp_directory(self) -> Path | None:
        return None

    def is_capturing_output(self) -> bool:
        return True

    def list_attribute_patches(self) -> Iterable[tuple[object, str]]:
        return ()

    def list_item_patches(self) -> Iterable[tuple[object, Any]]:
        return ()
