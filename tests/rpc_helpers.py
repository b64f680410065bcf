"""A real client and a real server in one process, with MessagePack between them."""

from types import SimpleNamespace

from autograder.assignment.outline import Outline
from autograder.assignment.settings import Settings
from autograder.client.rpc_client import RpcClient
from autograder.rpc.channel import CLIENT_MESSAGE_DECODER, WORKER_MESSAGE_DECODER, decode_message
from autograder.rpc.codecs.base import to_canonical_bytes
from autograder.rpc.failures import SubmissionFailure
from autograder.runtime.banned import BannedCallGuard
from autograder.runtime.server import RpcServer


def transmit_message(message, decoder=WORKER_MESSAGE_DECODER):
    return decode_message(to_canonical_bytes(message), decoder)


def create_client(send_request):
    """Return a client for an assignment with one impure function, `f`."""
    outline = Outline(("f",), {"f": ["x"]}, {"f": 1}, {"f": []}, frozenset())
    session = SimpleNamespace(
        assignment=SimpleNamespace(outline=outline, settings=Settings(impure=["f"]), pure_functions=[]),
        loader=SimpleNamespace(explain_undefined=SubmissionFailure, find_root_cause=lambda name: None),
        program=SimpleNamespace(get_defined_names=lambda **_: set()),
        send_request=send_request,
        prefetch_responses=print,  # never called without a recording
    )
    return RpcClient(session, "f")


def make_remote(function):
    """Return a proxy for `function`."""

    def send_callback(call):
        return transmit_message(client.callbacks.handle_callback(transmit_message(call)), CLIENT_MESSAGE_DECODER)

    server = RpcServer({"f": function}, ["f"], BannedCallGuard([]), send_callback)
    client = create_client(
        lambda request, _: transmit_message(server.handle_request(transmit_message(request, CLIENT_MESSAGE_DECODER)))
    )
    return client.get_attribute("f")
