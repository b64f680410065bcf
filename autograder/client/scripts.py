"""Running a student's script, in a new worker or a new directory each time."""

import ast
import shlex
from collections.abc import Callable
from typing import Any

import msgspec

from autograder.checks.scripts import ScriptRun
from autograder.client.call_log import CallLog
from autograder.client.session import Session
from autograder.rpc.failures import NotStarted, SubmissionFailure, UndefinedName
from autograder.rpc.formatting import brief
from autograder.rpc.messages import Returned
from autograder.rpc.script_results import ScriptResult
from autograder.rpc.value_codec import ValueCodec

RUN_SCRIPT = "run_script"  # the operation's name
MAX_SHOWN_LINES = 20


def read_program_files(session: Session) -> dict[str, bytes]:
    """Return the files beside the session's program, which include its scripts and its own tests."""
    if session.program.path:
        return session.program.files
    return session.assignment.read_data_files() | session.assignment.read_answer_files()


def read_answer_file(session: Session, file_name: str) -> bytes:
    """Raise SubmissionFailure if the file is missing, or is still the stub."""
    content = read_program_files(session).get(file_name)
    if content is None:
        raise UndefinedName(f"There is no file {file_name} in your submission.")
    try:
        statements = ast.parse(content).body if len(content) < 20_000 else [ast.Pass()]
    except (SyntaxError, ValueError, RecursionError):
        return content
    if all(isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) for node in statements):
        raise NotStarted
    return content


def find_known_script(session: Session, name: str) -> Any:
    """Return the function that an audit or a hint has put in place of the script `name`, if any."""
    namespace = session.get_live_namespace() or {}
    answer = namespace.get(name) if namespace.get("__name__") == "solution" else None
    return answer if callable(answer) and answer.__module__ != "solution" else None


class ScriptExecutor:
    def __init__(self, session: Session, name: str, log: CallLog, create_client: Callable[[Session], Any]) -> None:
        self._session, self._name, self._log, self._create_client = session, name, log, create_client

    def __call__(self, stdin: str, args: list[str], files: dict[str, bytes]) -> ScriptResult:
        session, file_name = self._session, f"{self._name}.py"
        function_name = self._name if find_known_script(session, self._name) else ""
        if not function_name:
            read_answer_file(session, file_name)
        with session.open_script_session() as script_session:
            script_session.extra_files = files
            program_files = read_program_files(session) if script_session.is_local else None
            client = self._create_client(script_session)
            try:
                value = client.apply_operation(RUN_SCRIPT, file_name, stdin, args, files, program_files, function_name)
            finally:
                self._log.records += client.log.records
        try:
            result = msgspec.convert(value, ScriptResult)
        except msgspec.ValidationError:
            raise SubmissionFailure("returned something that the grader cannot read.") from None
        run = ScriptRun(result)
        # Hints compare the logged responses, in which a prompt's wording must not count.
        features = Returned(ValueCodec().encode_value(run.list_features()))
        self._log.records[-1], self._log.last_result = self._log.records[-1]._replace(response=features), run.stdout
        return result


def format_script_run(file_name: str, stdin: str, args: list[str], files: dict[str, bytes]) -> list[str]:
    """Return the lines that show how the script was run."""
    lines = [f"# {name} holds {brief(content.decode(errors='replace'))}" for name, content in files.items()]
    lines.append(shlex.join(["python", file_name, *args]))
    typed = stdin.removesuffix("\n").split("\n") if stdin else []
    lines += [f"typed: {brief(line)}" for line in typed[:MAX_SHOWN_LINES]]
    return [*lines, f"... and {len(typed) - MAX_SHOWN_LINES} more lines"] if len(typed) > MAX_SHOWN_LINES else lines
