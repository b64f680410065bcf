"""Attaching an image of the student's figure to a failure. Rendering is slow, so only a shown failure gets one."""

from contextlib import suppress
from dataclasses import replace

import msgspec

from autograder.rpc.codecs.scalars import EncodedBytes
from autograder.rpc.failures import SubmissionFailure
from autograder.rpc.messages import Call, Returned
from autograder.runner.check_runner import CheckRunner
from autograder.runner.model import Verdicts

PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
MAX_IMAGE_BYTES = 1 << 20


def attach_figure(runner: CheckRunner, verdicts: Verdicts) -> Verdicts:
    """If the first failure is about a figure, repeat the call that drew it, to get its image."""
    prepared, failure = next(item for item in verdicts.items() if item[1])
    if not (failure and failure.transcript and failure.is_wrong_result):
        return verdicts
    calls = [call for call, *_ in failure.transcript.records if isinstance(call, Call) and call.figure_mode]
    if not calls:
        return verdicts
    runner.session.begin_question()
    handle_callback = runner.create_case_runner(prepared.check.question).client.callbacks.handle_callback
    with suppress(SubmissionFailure):
        match runner.session.send_request(msgspec.structs.replace(calls[-1], figure_mode="image"), handle_callback):
            case Returned(EncodedBytes(image)) if image.startswith(PNG_SIGNATURE) and len(image) <= MAX_IMAGE_BYTES:
                return verdicts | {prepared: replace(failure, figure=image)}
    return verdicts
