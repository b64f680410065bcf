"""Formatting the calls of a failed case as lines that a student can paste and run."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from autograder.client.call_log import CallRecord
from autograder.client.scripts import RUN_SCRIPT, format_script_run
from autograder.rpc.codecs.base import EncodedValue
from autograder.rpc.codecs.numpy_types import EncodedRandomGenerator
from autograder.rpc.codecs.references import (
    EncodedExceptionClass,
    EncodedIterator,
    EncodedPath,
    ReceiverReference,
    SenderReference,
)
from autograder.rpc.fixtures import ENVIRONMENT_SCOPE, STUDENT_SCOPE
from autograder.rpc.messages import Call, FixtureSnapshot, GetVariable, Operation, Patch, Raised, SubstituteName
from autograder.rpc.value_codec import ValueCodec
from autograder.runner.model import Transcript
from autograder.runner.source_values import SourceCodec

MAX_INDEPENDENT_CALLS, MAX_STATEFUL_CALLS, MAX_LINES = 3, 2000, 60
OPERATOR_SYMBOLS = {
    "eq": "==",
    "ne": "!=",
    "lt": "<",
    "le": "<=",
    "gt": ">",
    "ge": ">=",
    "add": "+",
    "sub": "-",
    "mul": "*",
    "matmul": "@",
    "truediv": "/",
    "floordiv": "//",
    "mod": "%",
    "pow": "**",
    "and_": "&",
    "or_": "|",
    "xor": "^",
    "lshift": "<<",
    "rshift": ">>",
}
IN_PLACE_TEMPLATES = {f"i{name.rstrip('_')}": f"{{}} {symbol}= {{}}" for name, symbol in OPERATOR_SYMBOLS.items()}
OPERATION_TEMPLATES = {
    **{name: f"{{}} {symbol} {{}}" for name, symbol in OPERATOR_SYMBOLS.items()},
    **IN_PLACE_TEMPLATES,
    "getitem": "{}[{}]",
    "setitem": "{}[{}] = {}",
    "delitem": "del {}[{}]",
    "contains": "{1} in {0}",
    "neg": "-{}",
    "pos": "+{}",
    "invert": "~{}",
}


def format_calls(transcript: Transcript) -> str:
    """Show the last few calls, or all of them if their history may matter."""
    records = transcript.records
    if records and isinstance(last := records[-1].request, Call) and last.target == Operation(RUN_SCRIPT):
        return "\n".join(format_script_run(*ValueCodec().decode_values(last.arguments[:4])))
    are_independent = all(
        isinstance(request, Call) and request.function_name and not request.random_state for request, *_ in records
    )
    if len(records) > MAX_INDEPENDENT_CALLS and are_independent and not transcript.is_stateful:
        records = records[-1:]
    codec = SourceCodec(transcript.get_callback_history)
    records = records[:MAX_STATEFUL_CALLS]
    script = _ScriptBuilder(codec, _find_shared_generators(records))
    for record in records:
        script.add_record(record, is_last=record is records[-1])
    variable_names = [request.name for request, *_ in records if isinstance(request, GetVariable)]
    lines = [*sorted(codec.imports), *(script.lines or variable_names[-1:])]
    return "\n".join(lines if len(lines) <= MAX_LINES else [*lines[: MAX_LINES // 2], "...", *lines[-MAX_LINES // 2 :]])


def _find_shared_generators(records: Sequence[CallRecord]) -> set[int]:
    """Return the `id` of each random generator that is passed more than once."""
    counts = Counter(id(each) for record in records for each in record.arguments if type(each) is np.random.Generator)
    return {generator_id for generator_id, count in counts.items() if count > 1}


class _IteratorRun(NamedTuple):
    """Consecutive items taken from one iterator, which are shown as one line."""

    object_id: int
    line_count: int  # of the script, with this run's line
    item_count: int
    holds_objects: bool


class _ScriptBuilder:
    def __init__(self, codec: SourceCodec, shared_generator_ids: set[int]) -> None:
        self._codec, self._shared_generator_ids = codec, shared_generator_ids
        self._generator_names: dict[int, str] = {}  # by `id`
        self._generator_states: dict[int, EncodedValue] = {}  # as the lines so far leave them
        self.lines: list[str] = []
        self._iterator_ids: set[int] = set()
        self._iterator_run: _IteratorRun | None = None
        self._written_files: dict[str, bytes | None] = {}

    def add_record(self, record: CallRecord, *, is_last: bool) -> None:
        request, result = record.request, record.returned.value if record.returned else None
        if isinstance(request, GetVariable):
            self._name_objects(result, request.name)
            if not isinstance(result, SenderReference | EncodedExceptionClass):
                self.lines.append(request.name)
        elif isinstance(request.target, ReceiverReference) and request.target.object_id in self._iterator_ids:
            self._add_iterator_item(request.target.object_id, record)
        else:
            self._add_call(request, record, is_last=is_last)

    def _add_call(self, call: Call, record: CallRecord, *, is_last: bool) -> None:
        result = record.returned.value if record.returned else None
        self.lines += call.random_state.seed_statements if call.random_state else []
        prefix = self._add_fixtures(call.fixtures) if call.fixtures else ""
        expression = self._format_call(call, record.arguments)
        self._track_generator_states(record)
        if is_last and isinstance(result, SenderReference) and result.description.startswith("method"):
            self.lines.append(prefix + expression)
        elif isinstance(result, SenderReference) and result.description.startswith("method") and not call.function_name:
            self._codec.object_names[result.object_id] = expression  # it is shown when it is called
        elif isinstance(call.target, Operation) and call.target.name in IN_PLACE_TEMPLATES:
            self._name_objects(result, self._codec.format_encoded(call.arguments[0]))
            self.lines.append(prefix + expression)
        else:
            name = f"{_choose_name_stem(result)}{len(self.lines) + 1}"
            self.lines.append(prefix + (f"{name} = {expression}" if self._name_objects(result, name) else expression))

    def _name_objects(self, result: EncodedValue, expression: str) -> bool:
        """Name the student's objects in `result`, and return whether any had no name before."""
        names = self._codec.object_names
        name_count = len(names)
        for remote_object in self._codec.find_remote_objects(result, expression):
            names.setdefault(remote_object.object_id, remote_object.expression)
            if remote_object.is_iterator:
                self._iterator_ids.add(remote_object.object_id)
        return len(names) > name_count

    def _add_iterator_item(self, object_id: int, record: CallRecord) -> None:
        if isinstance(record.request, Call) and record.request.arguments:  # `send` or `throw`
            method_name, argument = record.request.arguments
            generator = self._codec.object_names[object_id]
            self.lines.append(f"{generator}.{method_name}({self._codec.format_encoded(argument)})")
            return
        item_count, holds_objects, run = 1, False, self._iterator_run
        if run and (run.object_id, run.line_count) == (object_id, len(self.lines)):
            item_count, holds_objects = run.item_count + 1, run.holds_objects
            self.lines.pop()
        name, iterator = f"taken{len(self.lines) + 1}", self._codec.object_names[object_id]
        is_exhausted = (
            isinstance(record.response, Raised) and record.response.exception.hierarchy.name == "StopIteration"
        )
        expression = f"list({iterator})" if is_exhausted else f"[next({iterator}) for _ in range({item_count})]"
        if record.returned and self._name_objects(record.returned.value, f"{name}[{item_count - 1}]"):
            holds_objects = True
        self.lines.append(f"{name} = {expression}" if holds_objects else expression)
        self._iterator_run = _IteratorRun(object_id, len(self.lines), item_count, holds_objects)

    def _format_call(self, call: Call, objects: Sequence[object]) -> str:
        is_repeated = call.repeat_count > 1
        arguments = [
            self._format_generator(encoded, id(objects[index]) if objects else 0, is_repeated=is_repeated)
            if isinstance(encoded, EncodedRandomGenerator)
            else self._codec.format_encoded(encoded)
            for index, encoded in enumerate(call.arguments)
        ]
        if isinstance(call.target, Operation):
            name = call.target.name
            if name in ("getattr", "setattr"):
                return " = ".join([f"{arguments[0]}.{call.arguments[1]}", *arguments[2:]])
            template = OPERATION_TEMPLATES.get(name)
            return template.format(*arguments) if template else f"{name}({', '.join(arguments)})"
        positional_count = len(arguments) - len(call.keyword_names)
        keywords = map("{}={}".format, call.keyword_names, arguments[positional_count:])
        target = call.target
        function = target.name if isinstance(target, SubstituteName) else self._codec.decode_reference(target)
        expression = f"{function}({', '.join([*arguments[:positional_count], *keywords])})"
        return f"[{expression} for _ in range({call.repeat_count})]" if is_repeated else expression

    def _format_generator(self, generator: EncodedRandomGenerator, generator_id: int, *, is_repeated: bool) -> str:
        """Return a constructor call if that is enough, else a variable, with lines that put it in its state."""
        entropy = [*map(int, generator.entropy.split())]
        constructor = f"np.random.default_rng({entropy[0] if len(entropy) == 1 else entropy})"
        initial_state = self._codec.encode_value(np.random.default_rng(entropy))
        if generator == initial_state and not is_repeated and generator_id not in self._shared_generator_ids:
            return constructor
        if generator_id not in self._generator_names:
            self._generator_names[generator_id] = (
                f"rng{len(self._generator_names) + 1}" if self._generator_names else "rng"
            )
            self._generator_states[generator_id] = initial_state
            self.lines.append(f"{self._generator_names[generator_id]} = {constructor}")
        name, current = self._generator_names[generator_id], self._generator_states[generator_id]
        if isinstance(current, EncodedRandomGenerator):
            if (current.state, current.has_uint32) != (generator.state, generator.has_uint32):
                self.lines.append(f"{name}.bit_generator.state = {generator.decode(self._codec).bit_generator.state}")
            if generator.spawn_count > current.spawn_count:
                self.lines.append(f"_ = {name}.spawn({generator.spawn_count - current.spawn_count})")
        self._generator_states[generator_id] = generator
        return name

    def _track_generator_states(self, record: CallRecord) -> None:
        for change in record.returned.changed_arguments if record.returned else ():
            if (
                0 <= change.index < len(record.arguments)
                and id(record.arguments[change.index]) in self._generator_states
            ):
                self._generator_states[id(record.arguments[change.index])] = change.value

    def _add_fixtures(self, snapshot: FixtureSnapshot) -> str:
        """Add the lines that write the files, and return the `with` clause that applies the patches."""
        directory = "." if snapshot.working_directory else "tmp"
        self._codec.renamed_directory = snapshot.directory, directory
        if snapshot.directory and not snapshot.working_directory:
            self._add_file(directory, "", None)
        for name, content in snapshot.files.items():
            self._add_file(directory, name, content)
        patches = [
            each for each in snapshot.patches if not (each.is_deleted or self._codec.is_unused_callback(each.value))
        ]
        contexts = [*map(self._format_patch, patches)]
        return f"with {', '.join(contexts)}: " if contexts else ""

    def _format_patch(self, patch: Patch) -> str:
        self._codec.imports.add("from unittest.mock import patch")
        value = self._codec.format_encoded(patch.value)
        if mapping := {STUDENT_SCOPE: "globals()", ENVIRONMENT_SCOPE: repr(ENVIRONMENT_SCOPE)}.get(patch.scope):
            return f"patch.dict({mapping}, {{{patch.name!r}: {value}}})"
        return f"patch('{patch.scope}.{patch.name}', {value})"

    def _add_file(self, directory: str, name: str, content: bytes | None) -> None:
        if name in self._written_files and self._written_files[name] == content:
            return
        self._written_files[name] = content
        path = self._codec.decode_reference(EncodedPath(f"{directory}/{name}".rstrip("/")))
        action = "mkdir(exist_ok=True)" if content is None else f"write_bytes({self._codec.format_value(content)})"
        self.lines.append(f"{path}.{action}")


def _choose_name_stem(result: EncodedValue) -> str:
    if isinstance(result, SenderReference):
        type_name = result.description.partition(" ")[0].lower()
        return "".join(letter for letter in type_name if letter == "_" or "a" <= letter <= "z")[:30] or "value"
    return "items" if isinstance(result, EncodedIterator) else "result"
