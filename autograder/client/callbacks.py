"""Answering the calls that a student's code makes back. It may call what it was given, and nothing else."""

from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from autograder.client.call_log import CallRecord
from autograder.client.codec import ClientCodec
from autograder.client.substitutes import Substitutes
from autograder.rpc.codecs.references import GlobalName, ReceiverReference
from autograder.rpc.exceptions import encode_exception, get_remote_error
from autograder.rpc.failures import PROTOCOL_VIOLATION, SubmissionFailure, WorkerTerminated, truncate_text
from autograder.rpc.invocation import Invocation
from autograder.rpc.messages import Call, CallbackResponse, Raised, Returned
from autograder.rpc.value_codec import MAX_DECODED_VALUES

MAX_LOGGED_CALLBACKS = 50  # for each function
REJECTED_CALL = "the check rejects this call"


class CallbackHistory(NamedTuple):
    function: object
    records: list[CallRecord]


class CallbackServer:
    def __init__(self, codec: ClientCodec, substitutes: Substitutes | None, impure_names: Collection[str]) -> None:
        self._codec, self._substitutes, self._impure_names = codec, substitutes, impure_names
        self._records: dict[int, list[CallRecord]] = {}  # by object id
        self._pending_error: BaseException | None = None

    def handle_callback(self, call: Call) -> CallbackResponse:
        self._codec.remaining_budget = MAX_DECODED_VALUES
        is_simple_call = not call.repeat_count and call.fixtures is None
        match call.target if is_simple_call else None:
            case GlobalName(name) if self._substitutes and name in self._substitutes.functions:
                return self._call_substitute(self._substitutes, name, call)
            case ReceiverReference(object_id) if 0 <= object_id < len(self._codec.local_objects):
                return self._call_local_object(object_id, call)
        raise WorkerTerminated(PROTOCOL_VIOLATION)

    def take_pending_error(self) -> BaseException | None:
        """Return and clear the error of a callback that must reach the check instead of the student's code."""
        error, self._pending_error = self._pending_error, None
        return error

    def get_history(self, object_id: int) -> CallbackHistory:
        return CallbackHistory(self._codec.local_objects[object_id], self._records.get(object_id, []))

    def _call_local_object(self, object_id: int, call: Call) -> CallbackResponse:
        try:
            response = self._invoke(self._codec.local_objects[object_id], call)
        except SubmissionFailure:  # logged as an exception, so that the reproduced call stops at the same point
            self._log_callback(object_id, call, Raised(encode_exception(AssertionError(REJECTED_CALL))))
            raise
        self._log_callback(object_id, call, response)
        return response

    def _log_callback(self, object_id: int, call: Call, response: CallbackResponse) -> None:
        records = self._records.setdefault(object_id, [])
        if len(records) < MAX_LOGGED_CALLBACKS:
            records.append(CallRecord(call, response))

    def _call_substitute(self, substitutes: Substitutes, name: str, call: Call) -> CallbackResponse:
        substitutes.called_names.add(name)
        if cached := substitutes.cache.get(call):
            return cached
        reference_count = self._codec.reference_count
        response = self._invoke(substitutes.functions[name], call)
        is_plain_data = reference_count == self._codec.reference_count
        if isinstance(response, Returned) and is_plain_data and name not in self._impure_names:
            substitutes.cache.put(call, response)
        return response

    def _invoke(self, function: Callable[..., Any], call: Call) -> CallbackResponse:
        """A callback's verdict belongs to the check: the student's code can neither read it nor catch it."""
        try:
            invocation = Invocation(self._codec, call)
            return invocation.build_response(invocation.invoke(function))
        except BaseException as error:
            if isinstance(error, Exception) and (get_remote_error(error) or not isinstance(error, AssertionError)):
                return self._forward_exception(error)
            verdict = SubmissionFailure(truncate_text(str(error))) if isinstance(error, AssertionError) else error
            self._pending_error = self._pending_error or verdict
            raise verdict from None

    def _forward_exception(self, error: Exception) -> Raised:
        if type(error).__module__.startswith("hypothesis"):  # `assume` rejected the case, so the worker can stay
            self._pending_error = self._pending_error or error
            return Raised(encode_exception(RuntimeError("the check has ended")))
        if not get_remote_error(error):
            self._codec.export_exception_class(type(error))
        return Raised(encode_exception(error))
