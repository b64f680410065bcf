"""Relaying calls of a student's wrong functions to the solution, through the grader process."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from autograder.rpc.codecs.numpy_types import EncodedArray
from autograder.rpc.codecs.references import GlobalName
from autograder.rpc.messages import Call, PatchFunctions, Returned
from autograder.rpc.response_cache import ResponseCache
from autograder.runtime.codec import ServerCodec
from autograder.runtime.containers import adapt_containers
from autograder.runtime.namespace import StudentNamespace
from autograder.runtime.patching import adapt_signature, patch_function


class FunctionPatcher:
    def __init__(self, namespace: StudentNamespace, codec: ServerCodec) -> None:
        self._namespace, self._codec = namespace, codec
        self._patches = ExitStack()
        self._samples: dict[str, tuple[Call, object]] = {}  # each function's latest call and result

    def record_sample(self, name: str, call: Call, result: Any) -> None:
        self._samples[name] = call, result[0] if call.repeat_count else result

    def apply_patches(self, request: PatchFunctions) -> None:
        self.remove_patches()
        scopes = [self._namespace.variables, *self._namespace.list_helper_scopes()] if request.signatures else []
        for signature in request.signatures:
            name = signature.name
            substitute = self._create_relay(name)
            if request.adapts_containers and name in self._samples:
                call, result = self._samples[name]
                is_array = (type(argument) is EncodedArray for argument in call.arguments)
                substitute = adapt_containers(
                    substitute, dict(zip(signature.parameters, is_array, strict=False)), result
                )
            substitute = adapt_signature(substitute, self._namespace.look_up(name), signature)
            patch_function(self._patches, name, substitute, scopes, request.graded_name)

    def remove_patches(self) -> None:
        self._patches.close()

    def _create_relay(self, name: str) -> Callable[..., Any]:
        codec, target, is_pure = self._codec, GlobalName(name), name in self._namespace.pure_names
        cache = ResponseCache()  # about half of the calls repeat an earlier one

        def relay(*args: Any, **kwargs: Any) -> Any:
            with codec.copy_instances():
                reference_count = codec.reference_count
                call = codec.encode_call(target, args, kwargs)
                cached = cache.get(call)
                response = cached or codec.send_callback(call)
                result = codec.read_callback_response(response, [*args, *kwargs.values()])
            is_cacheable = is_pure and not cached and reference_count == codec.reference_count
            if is_cacheable and isinstance(response, Returned) and not response.changed_arguments:
                cache.put(call, response)
            return result

        return relay
