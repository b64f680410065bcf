"""Interrupting Python code from a timer thread. It needs no signals, so it works on Windows and in any thread."""

import ctypes
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

TICK_SECONDS = 0.1


@contextmanager
def interrupt_when(is_due: Callable[[], bool], exception_type: type[BaseException]) -> Iterator[None]:
    """Poll `is_due` every `TICK_SECONDS`, and raise `exception_type` in this thread each time that it is true."""
    thread_id, is_finished = ctypes.c_ulong(threading.get_ident()), threading.Event()

    def poll() -> None:
        while not is_finished.wait(TICK_SECONDS):
            if is_due():
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread_id, ctypes.py_object(exception_type))

    timer = threading.Thread(target=poll, daemon=True)
    timer.start()
    try:
        yield
    finally:
        is_finished.set()
        timer.join()
