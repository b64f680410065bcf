"""The student's end of the protocol: one handler for each request. Nothing here decides a verdict."""

import operator
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, assert_never

from msgspec.structs import replace

from autograder.rpc.codecs.base import to_canonical_bytes
from autograder.rpc.codecs.references import GlobalName, ReceiverReference
from autograder.rpc.exceptions import encode_exception
from autograder.rpc.invocation import Invocation
from autograder.rpc.messages import (
    BannedFunctionUsed,
    BatchResult,
    BeginProgram,
    Call,
    CallBatch,
    Done,
    GetVariable,
    Operation,
    PatchFunctions,
    Raised,
    Request,
    Response,
    Returned,
    RunCellTest,
    RunStatement,
    SubstituteName,
    Undefined,
)
from autograder.rpc.random_state import capture_random_state, restore_random_state
from autograder.runtime.banned import BannedCallGuard
from autograder.runtime.cell_tests import CellTestRun
from autograder.runtime.codec import CallbackSender, ServerCodec
from autograder.runtime.contract import ReuseDetector, enforce_generator_contract
from autograder.runtime.error_causes import explain_exception
from autograder.runtime.figures import close_figures
from autograder.runtime.fixtures import FixtureMirror
from autograder.runtime.loader import StatementRunner
from autograder.runtime.namespace import Scope, StudentNamespace
from autograder.runtime.none_result import explain_none_result
from autograder.runtime.plot_capture import capture_figures
from autograder.runtime.program_operations import ProgramOperations
from autograder.runtime.substitution import FunctionPatcher
from autograder.submission.versions import describe_removed_name

BUILTIN_OPERATIONS = (getattr, setattr, len, iter, next, bool, str, repr, hash, isinstance, reversed, type)
OPERATIONS: dict[str, Any] = vars(operator) | {function.__name__: function for function in BUILTIN_OPERATIONS}
MAX_BATCH_SECONDS = 0.2

type Handler = Callable[[Any], Response]


def _route[R: Request](request_type: type[R], handler: Callable[[R], Response]) -> tuple[type, Handler]:
    """Pair a request type with its handler, so that mypy checks that they match."""
    return request_type, handler


class RpcServer:
    def __init__(
        self, variables: Scope, question_names: list[str], guard: BannedCallGuard, send_callback: CallbackSender
    ) -> None:
        self.namespace = StudentNamespace(variables)
        self._guard = guard
        guard.monitor.is_student_frame = self.namespace.is_student_frame
        self._codec = ServerCodec(self.namespace, question_names, send_callback)
        self._statements = StatementRunner(self.namespace)
        self._patcher = FunctionPatcher(self.namespace, self._codec)
        self._reuse_detector = ReuseDetector(self._codec)
        self._program_operations = ProgramOperations(self.namespace, self._codec)
        self._handlers = dict(
            [
                _route(BeginProgram, self._begin_program),
                _route(RunStatement, self._run_statement),
                _route(GetVariable, self._get_variable),
                _route(RunCellTest, self._run_cell_test),
                _route(PatchFunctions, self._patch_functions),
                _route(Call, self._call),
                _route(CallBatch, self._call_batch),
            ]
        )

    def handle_request(self, request: Request) -> Response:
        self._codec.remaining_budget = sys.maxsize  # requests come from the trusted side
        try:
            return self._handlers[type(request)](request)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            return self._report_exception(error)

    def _begin_program(self, request: BeginProgram) -> Response:
        self._statements.begin_program(request)
        return Done()

    def _run_statement(self, request: RunStatement) -> Response:
        if request.patch:
            self._patcher.apply_patches(request.patch)
        try:
            self._statements.run_statement(request)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            response = self._report_exception(error)
            if isinstance(response, Raised):
                response.is_deliberate_stop = self._statements.has_stopped
            return response
        finally:
            self._patcher.remove_patches()
        return Done(self._statements.take_helper_errors())

    def _get_variable(self, request: GetVariable) -> Response:
        value = self.namespace.look_up(request.name, ...)  # an ellipsis is also a variable's stub
        if value is ... and not (request.returns_stub and request.name in self.namespace.variables):
            return Undefined()
        return Returned(self._codec.encode_value(value))

    def _run_cell_test(self, request: RunCellTest) -> Response:
        variables = self.namespace.variables
        run = CellTestRun(dict(variables) if request.style == "doctest" else variables)
        with self._guard:
            outcome = run.run(request.style, request.code)
        return BannedFunctionUsed(self._guard.used_name) if self._guard.used_name else outcome

    def _patch_functions(self, request: PatchFunctions) -> Response:
        self._patcher.apply_patches(request)
        return Done()

    def _call_batch(self, request: CallBatch) -> Response:
        """Answer calls until one fails, returns a reference or passes the time limit."""
        responses: list[Response] = []
        deadline, object_count = time.monotonic() + MAX_BATCH_SECONDS, len(self._codec.local_objects)
        with self._guard:
            for call in request.calls:
                self._guard.cover_new_modules()
                close_figures()
                response = self.handle_request(call)
                if len(self._codec.local_objects) > object_count:
                    break
                responses.append(response)
                if not isinstance(response, Returned) or response.reuse == "buffer" or time.monotonic() > deadline:
                    break
        return BatchResult(to_canonical_bytes(responses))

    def _call(self, call: Call) -> Response:
        if self._guard.is_active:  # in a batch, or nested inside a callback
            response = self._call_target(call)
        else:
            if call.function_name:  # as if each call had a cell of its own
                close_figures()
            with self._guard:
                response = self._call_target(call)
        return BannedFunctionUsed(self._guard.used_name) if self._guard.used_name else response

    def _call_target(self, call: Call) -> Response:
        target = call.target
        if isinstance(target, GlobalName):
            return self._call_named_function(target.name, call)
        if isinstance(target, SubstituteName):
            with self._codec.copy_instances():
                return self._invoke(self.namespace.variables[target.name], call, target.name)[1]
        if isinstance(target, Operation):
            operation = OPERATIONS.get(target.name) or getattr(self._program_operations, target.name)
            return self._invoke(operation, call)[1]
        if isinstance(target, ReceiverReference):
            return self._invoke(self._codec.local_objects[target.object_id], call)[1]
        assert_never(target)

    def _call_named_function(self, name: str, call: Call) -> Response:
        function = self.namespace.look_up(name)
        if not callable(function):
            return Undefined()
        self._reuse_detector.record_constants(self.namespace.variables)
        reference_count = self._codec.reference_count
        result, response = self._invoke(function, call, name)
        if isinstance(response, Returned):
            self._patcher.record_sample(name, call, result)
            is_plain_data = reference_count == self._codec.reference_count and call.fixtures is None
            response.reuse = self._reuse_detector.detect_reuse(result, response.value, is_plain_data=is_plain_data)
            if result is None:
                response.none_explanation = explain_none_result(function)
        return response

    def _invoke(self, function: Callable[..., Any], call: Call, name: str = "") -> tuple[Any, Response]:
        if call.figure_mode:
            function = capture_figures(function, call.figure_mode)
        if call.random_state:
            restore_random_state(call.random_state.state)
        mirror = FixtureMirror(call.fixtures) if call.fixtures else None
        invocation = Invocation(self._codec, mirror.localize_call(call) if mirror else call)
        if not isinstance(call.target, Operation):
            self._guard.check_answer(function)
        try:
            if mirror:
                with mirror.activate([self.namespace.variables, getattr(function, "__globals__", {})], self._codec):
                    result = invocation.invoke(function)
            else:
                result = invocation.invoke(function)
        except Exception as error:
            side_effects = None
            with suppress(Exception):
                side_effects = _build_response(call, invocation, None, mirror)
            response = self._report_exception(error, side_effects)
            if isinstance(response, Raised):
                explanation = explain_exception(error, self.namespace.is_student_frame)
                response.exception = replace(response.exception, explanation=explanation)
            return None, response
        if name in self.namespace.pure_names:
            result = enforce_generator_contract(result, invocation.arguments)
        return result, _build_response(call, invocation, result, mirror)

    def _report_exception(self, error: BaseException, side_effects: Returned | None = None) -> Response:
        missing_module = error.name if isinstance(error, ModuleNotFoundError) else None
        if banned_name := self._guard.used_name or self._guard.find_banned_package(missing_module or ""):
            self._guard.used_name = ""
            return BannedFunctionUsed(banned_name)
        exception = encode_exception(error, self.namespace.locate_exception(error))
        if advice := describe_removed_name(error):
            exception = replace(exception, text=f"{exception.text}. {advice}")
        return Raised(exception, side_effects)


def _build_response(call: Call, invocation: Invocation, result: Any, mirror: FixtureMirror | None) -> Returned:
    response = invocation.build_response(result)
    if call.random_state:
        response.random_state = capture_random_state()
    return mirror.add_changes(response) if mirror else response
