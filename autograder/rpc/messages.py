"""The messages between the grader process and a worker.

The grader process sends a request, and the worker answers with one response. While it handles a request, the
worker may send `Call`s of its own (callbacks), and the grader process may nest requests inside those.
To add a request, define it here, list it in `Request`, and add its handler to the table in `runtime/server.py`.
"""

from typing import Literal

from msgspec import Struct, field

from autograder.rpc.codecs.base import EncodedValue
from autograder.rpc.codecs.references import EncodedException, GlobalName, ReceiverReference


class Message(Struct, tag=True, array_like=True):
    pass


class Operation(Message):
    """A function of the `operator` module or a built-in, applied to a proxy's object."""

    name: str


class SubstituteName(Message):
    """A function of the solution, whose arguments and result cross by value, instances included."""

    name: str


CallTarget = GlobalName | ReceiverReference | Operation | SubstituteName
FigureMode = Literal["", "data", "image"]  # if not empty, the result is what the call drew
type DirectoryContents = dict[str, bytes | None]  # by relative path; None is a directory


class Patch(Struct, array_like=True):
    scope: str  # a module's name, or one of the scopes in `rpc/fixtures.py`
    name: str
    value: EncodedValue = None
    is_deleted: bool = False


class FixtureSnapshot(Struct, array_like=True):
    """The state of a check's `tmp_path`, `monkeypatch` and `capsys` when it makes a call."""

    directory: str
    files: DirectoryContents
    working_directory: str  # empty unless it is inside `directory`
    patches: list[Patch]
    captures_output: bool


class FixtureChanges(Struct, array_like=True):
    files: DirectoryContents
    stdout: str
    stderr: str


class GlobalRandomState(Struct, array_like=True):
    state: EncodedValue
    seed_statements: list[str]  # those that the check has run since its previous call


class FunctionSignature(Struct, array_like=True):
    name: str
    parameters: list[str]
    required_count: int
    keyword_only: list[str]


# Requests


class Call(Message):
    target: CallTarget
    arguments: list[EncodedValue]  # positional values, then keyword values
    keyword_names: tuple[str, ...] = ()
    repeat_count: int = 0  # if positive, the result is the list of that many calls' results
    fixtures: FixtureSnapshot | None = None
    random_state: GlobalRandomState | None = None  # once the check has seeded a global generator
    figure_mode: FigureMode = ""

    @property
    def function_name(self) -> str:
        """The name of the student's function, or "" if the target is anything else."""
        return self.target.name if isinstance(self.target, GlobalName) else ""


class CallBatch(Message):
    """The worker answers a leading run of `calls` with a `BatchResult`."""

    calls: list[Call]


class GetVariable(Message):
    name: str
    returns_stub: bool = False  # otherwise a variable that holds `...` counts as undefined


class RunCellTest(Message):
    """Run a notebook's test in the student's own globals. The worker answers with a `CellTestOutcome`."""

    style: str
    code: str


class PatchFunctions(Message):
    """Relay calls of these functions to the grader process. This replaces the previous patch."""

    signatures: list[FunctionSignature]
    graded_name: str  # never patched, even if it is an alias of a patched function
    adapts_containers: bool


class BeginProgram(Message):
    listings: dict[str, str]  # source text by label, for tracebacks
    public_names: list[str]  # the questions and the `given` names
    pure_names: list[str]
    is_notebook: bool = False
    path_in_package: str = ""  # from the working directory, if the program is a module of a package
    module_name: str = ""  # set if an existing suite imports the program, and so may rely on its `__name__`


class RunStatement(Message):
    label: str
    code: bytes  # a marshalled code object
    tolerates_helper_errors: bool
    patch: PatchFunctions | None  # in effect for this statement alone
    execution_count: int = 0  # if positive, the statement's value becomes `_` and `Out[execution_count]`


class StartWorker(Message):
    """The first message to a worker, which is not yet confined. It answers `Done` or `StartFailed`."""

    file_name: str
    is_notebook: bool
    files: dict[str, bytes]


# Responses


# What a result shares with the previous call's: a writable array or an overwritten value, or a list, dict or set.
Reuse = Literal["", "buffer", "container"]


class ChangedArgument(Struct, array_like=True):
    index: int
    value: EncodedValue


class Returned(Message):
    value: EncodedValue
    changed_arguments: list[ChangedArgument] = field(default_factory=list)
    alias_links: tuple[tuple[int, int], ...] = ()  # see `rpc/aliasing.py`
    fixtures: FixtureChanges | None = None
    reuse: Reuse = ""
    random_state: EncodedValue = None  # of the global generators, if the call had one
    none_explanation: str = ""  # why the value is None, if the function's source suggests a cause


class Raised(Message):
    exception: EncodedException
    side_effects: Returned | None = None  # what the call did to its arguments and fixtures
    is_deliberate_stop: bool = False  # of a statement: see `runtime/stops.py`


class Done(Message):
    helper_errors: dict[str, str] = field(default_factory=dict)  # why a helper module did not define a name


class Undefined(Message):
    """The requested name is not defined, or is not callable."""


class BannedFunctionUsed(Message):
    name: str


class BatchResult(Message):
    encoded_responses: bytes  # a list of responses, which the client decodes only if their digest is new


class CellTestOutcome(Message):
    is_passed: bool
    score: float | None = None  # the value of a test cell, if that is a number
    source: str = ""  # the statement that failed
    message: str = ""
    actual: str = ""
    expected: str = ""
    exception: str = ""
    printed: str = ""
    missing_name: str = ""  # of a NameError


class TooLarge(Message):
    """The worker ran out of memory or stack while it encoded its response."""


class StartFailed(Message):
    reason: str


Request = Call | CallBatch | GetVariable | PatchFunctions | BeginProgram | RunStatement | RunCellTest
CallbackResponse = Returned | Raised
Response = (
    CallbackResponse | Done | Undefined | BannedFunctionUsed | BatchResult | CellTestOutcome | TooLarge | StartFailed
)
ClientMessage = Request | CallbackResponse | StartWorker
WorkerMessage = Response | Call
