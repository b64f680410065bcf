"""The grader's end of the protocol: it makes a check's calls, and trusts no response."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from autograder.assignment.settings import suggest_name
from autograder.checks.scripts import Script
from autograder.client.arguments import ArgumentUpdater
from autograder.client.call_log import CallLog, CallRecord
from autograder.client.callbacks import CallbackServer
from autograder.client.codec import ClientCodec
from autograder.client.contract import PurityContract
from autograder.client.definitions import find_definitions, find_script_definitions
from autograder.client.fixtures import FixtureSource, FixtureSynchronizer, RandomStateSynchronizer
from autograder.client.prefetch import CallPrefetcher, CallRecording, PassCache
from autograder.client.scripts import ScriptExecutor
from autograder.client.session import Session
from autograder.client.substitutes import Substitutes
from autograder.rpc.codecs.references import GlobalName, ReceiverReference
from autograder.rpc.exceptions import MirroredExceptionType, decode_exception, format_location, get_remote_error
from autograder.rpc.failures import BannedCall, ContractViolation, NotStarted, SubmissionFailure
from autograder.rpc.invocation import apply_response
from autograder.rpc.messages import (
    BannedFunctionUsed,
    Call,
    CallTarget,
    FigureMode,
    GetVariable,
    Operation,
    Raised,
    Response,
    Returned,
    SubstituteName,
    Undefined,
)
from autograder.rpc.proxies import RemoteProxy
from autograder.rpc.random_state import restore_random_state
from autograder.rpc.value_codec import MAX_DECODED_VALUES
from autograder.submission.definitions import Definition

type Outcome = tuple[Any, BaseException | None]  # a result, or what to raise instead


class RpcClient:
    """One connection to a session, for one run of one check."""

    def __init__(
        self,
        session: Session,
        question: str,
        substitutes: Substitutes | None = None,
        recording: CallRecording | None = None,
        pass_cache: PassCache | None = None,
    ) -> None:
        self._session, self._question, self._substitutes = session, question, substitutes
        self._outline, self._settings = session.assignment.outline, session.assignment.settings
        self._fixtures = FixtureSynchronizer()
        self._random_state = RandomStateSynchronizer()
        self._codec = ClientCodec(self, self._fixtures, self._note_relayed_object)
        self._arguments = ArgumentUpdater()
        self._contract = PurityContract(session.assignment)
        self._class_targets: list[CallTarget] = []
        self._argument_violation = ""
        self.log = CallLog()
        self.callbacks = CallbackServer(self._codec, substitutes, self._settings.impure)
        send_batch = partial(session.prefetch_responses, handle_callback=self.callbacks.handle_callback)
        self.prefetcher = CallPrefetcher(recording, pass_cache, send_batch) if recording else None

    def get_attribute(self, name: str) -> Any:
        """Return the value of `student.NAME`."""
        if name in self._settings.scripts:
            return Script(ScriptExecutor(self._session, name, self.log, partial(RpcClient, question=name)))
        if name in self._outline.parameters:
            return RemoteProxy(self, GlobalName(name), name)
        if name not in (names := [*self._outline.names, *self._settings.given, *self._settings.scripts]):
            raise AttributeError(f"Students are not asked for `{name}`. {suggest_name(name, names)}", name=name)
        return self.get_variable(name)

    def get_variable(self, name: str, *, returns_stub: bool = False) -> Any:
        """Return any of the program's globals. Without `returns_stub`, one that holds `...` counts as undefined."""
        value = self._send(GetVariable(name, returns_stub), (), self._codec.reference_count)
        if name in self._outline.classes and isinstance(value, RemoteProxy):
            self._class_targets.append(value._target)
        if isinstance(value, MirroredExceptionType):
            value._remote_constructor = RemoteProxy(self, GlobalName(name), name)  # type: ignore[attr-defined]
        return value

    def find_definitions(self, name: str, ignored: Collection[str]) -> list[Definition]:
        """Return the source of the answer `name` and of its helpers."""
        session, question = self._session, name.partition(".")[0]
        self.get_attribute(question)
        self.log.has_read_source = True
        if question in self._settings.scripts:
            return find_script_definitions(session, question, ignored)
        with self.log.discard_new_records():
            self.get_variable(question)
        is_written = not session.program.path or session.program.has_star_import
        if not is_written and question not in session.program.get_defined_names(stubs=False):
            raise NotStarted
        return find_definitions(session.assignment, session.program, session.get_live_namespace(), name, ignored)

    def get_substitute(self, name: str) -> RemoteProxy:
        """Return a function whose arguments and result cross by value, instances included."""
        return RemoteProxy(self, SubstituteName(name), name)

    def get_unlogged_repr(self, proxy: RemoteProxy) -> str:
        with self.log.discard_new_records():
            try:
                return repr(proxy)
            except Exception:
                return ""

    def apply_operation(self, name: str, *operands: object) -> Any:
        return self.call(Operation(name), operands, {})

    def call(
        self,
        target: CallTarget,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        repeat_count: int = 0,
        figure_mode: FigureMode = "",
    ) -> Any:
        reference_count = self._codec.reference_count
        call = self._codec.encode_call(target, args, kwargs, repeat_count)
        call.fixtures = self._fixtures.take_snapshot(self._codec)
        call.figure_mode = figure_mode
        call.random_state = self._random_state.take_snapshot()
        result = self._send(call, (*args, *kwargs.values()), reference_count)
        if target in self._class_targets and isinstance(result, RemoteProxy):
            vars(result)["_is_constructed_by_check"] = True
        return result

    @contextmanager
    def use_fixtures(self, source: FixtureSource | None) -> Iterator[None]:
        """Send the state of `source` with each call, and that of the global generators once they are seeded."""
        with self._fixtures.use_source(source), self._random_state.observe_check():
            yield

    @contextmanager
    def open_fixture_scope(self, source: FixtureSource | None) -> Iterator[None]:
        """Send the state of `source` with each call, and afterwards undo all changes to the check's arguments."""
        try:
            with self.use_fixtures(source):
                yield
        finally:
            self._arguments.restore_originals()

    def take_argument_violation(self) -> str:
        """Return and clear the description of an argument that the last call changed against the contract.

        The check first sees that call's result, so that the violation does not hide a wrong result.
        """
        violation, self._argument_violation = self._argument_violation, ""
        return violation

    def raise_argument_violation(self) -> None:
        if self._argument_violation:
            raise SubmissionFailure(self.take_argument_violation())

    def verify_determinism(self, *, forbids_reused_containers: bool = False) -> None:
        """Repeat a few of the logged calls. Retained state or another source of randomness changes the results."""
        for call, first_response in self._contract.select_calls_to_repeat(self.log.records):
            self._codec.remaining_budget = MAX_DECODED_VALUES
            index = self.log.begin_case()
            try:
                self._send(call, self._codec.decode_values(call.arguments), self._codec.reference_count)
            except Exception as error:
                if not get_remote_error(error):
                    raise
            record = self.log.records[index]
            self._contract.check_repeated_call(call, first_response, record.response)
            if record.returned:
                self._contract.check_result_is_new(call, record.returned, includes_containers=forbids_reused_containers)

    def _send(self, request: Call | GetVariable, arguments: Sequence[Any], initial_reference_count: int) -> Any:
        self.raise_argument_violation()
        records = self.log.records
        index = len(records)
        records.append(CallRecord(request))
        response = self._fetch_response(request)
        if isinstance(request, Call):
            self._random_state.discard_student_seeds()
        result, error = self._read_untrusted_response(request, response, arguments)
        is_plain_call = isinstance(request, Call) and bool(request.function_name) and request.fixtures is None
        is_repeatable = is_plain_call and initial_reference_count == self._codec.reference_count
        records[index] = CallRecord(request, response, is_repeatable, arguments)
        target = request.target if isinstance(request, Call) else None
        if not (isinstance(target, ReceiverReference) and target.object_id in self._codec.iterator_ids):
            self.log.last_result = error if error and not isinstance(target, Operation) else result
        if error:
            raise error
        if isinstance(request, Call) and isinstance(response, Returned):
            self._contract.check_result_is_new(request, response)
        return result

    def _fetch_response(self, request: Call | GetVariable) -> Response:
        if self.prefetcher and isinstance(request, Call):
            # A batch that fails terminates the worker, and with it any object that the check holds a proxy for.
            response = self.prefetcher.take_response(request, may_send=not self._codec.has_proxies)
            if response is not None:
                return response
        self.callbacks.take_pending_error()
        response = self._session.send_request(request, self.callbacks.handle_callback)
        if pending_error := self.callbacks.take_pending_error():
            raise pending_error
        return response

    def _read_untrusted_response(
        self, request: Call | GetVariable, response: Response, arguments: Sequence[Any]
    ) -> Outcome:
        codec, record_count = self._codec, len(self.log.records)
        outer_budget, codec.remaining_budget = codec.remaining_budget, MAX_DECODED_VALUES
        try:
            return self._read_response(request, response, arguments)
        except OverflowError:
            raise SubmissionFailure("returned a value that is far too large.") from None
        except Exception:
            raise SubmissionFailure("returned something that the grader cannot read.") from None
        finally:
            codec.remaining_budget = outer_budget
            del self.log.records[record_count:]  # building a set of proxies calls their `__hash__`

    def _read_response(self, request: Call | GetVariable, response: Response, arguments: Sequence[Any]) -> Outcome:
        match response:
            case Returned():
                return self._read_returned(request, response, arguments), None
            case Raised(exception, side_effects):
                error_type = self._codec.exported_exception_classes.get(exception.hierarchy)
                error = self._translate_exception(decode_exception(exception, self._codec, error_type))
                if side_effects is not None and not isinstance(error, SubmissionFailure):
                    self._read_returned(request, side_effects, arguments)
                return None, error
            case Undefined():
                name = request.function_name if isinstance(request, Call) else request.name
                return None, self._session.loader.explain_undefined(name)
            case BannedFunctionUsed(name):
                return None, BannedCall.from_name(name)
        raise ValueError(f"{type(response).__name__} is not a response to {type(request).__name__}")

    def _read_returned(self, request: Call | GetVariable, response: Returned, arguments: Sequence[Any]) -> Any:
        if isinstance(request, Call) and response.changed_arguments:
            self._argument_violation = self._contract.describe_changed_argument(
                request, response, arguments, self._codec
            )
            if self._argument_violation:
                return self._codec.decode_value(response.value)
        if response.random_state and self._random_state.is_seeded:
            restore_random_state(response.random_state)
        if response.fixtures:
            self._fixtures.apply_changes(response.fixtures)
        return apply_response(self._codec, response, arguments, self._arguments.update)

    def _translate_exception(self, error: Exception) -> BaseException:
        """Replace an exception that stands for a broken rule or for missing work by the failure that explains it."""
        remote_error = get_remote_error(error)
        assert remote_error
        if remote_error.type_name == ContractViolation.__name__:
            return SubmissionFailure(str(error))
        if isinstance(error, NameError):
            return self._session.loader.find_root_cause(remote_error.missing_name) or error
        if not isinstance(error, NotImplementedError):
            return error
        location = remote_error.location
        if location and location.function_name != self._question and location.function_name in self._outline.parameters:
            return SubmissionFailure(f"needs `{location.function_name}`, which is not written yet.")
        if self._question not in self._session.program.get_defined_names(stubs=False):
            return NotStarted()
        return NotStarted(f"still raises NotImplementedError {format_location(location)}", location)

    def _note_relayed_object(self) -> None:
        if self._substitutes:
            self._substitutes.is_exact = False
