"""A replacement for `_multiprocessing.SemLock`, which needs write access to /dev/shm."""

import math
import threading
import time

RECURSIVE_MUTEX = 0
WAKE_INTERVAL_SECONDS = 0.05  # a waiting thread notices `Process.terminate()` only when it wakes


class ThreadSemLock:
    name = None  # so that multiprocessing starts no resource tracker

    def __init__(self, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> None:
        self.kind, self.maxvalue, self.handle = kind, maxvalue, id(self)
        self._value, self._depth, self._owner = value, 0, 0
        self._condition = threading.Condition(threading.Lock())

    def acquire(self, block: bool = True, timeout: float | None = None) -> bool:
        deadline = math.inf if timeout is None else time.monotonic() + timeout
        with self._condition:
            if not (self.kind == RECURSIVE_MUTEX and self._is_mine()):
                while not self._value:
                    remaining_seconds = deadline - time.monotonic()
                    if not block or remaining_seconds <= 0:
                        return False
                    self._condition.wait(min(remaining_seconds, WAKE_INTERVAL_SECONDS))
                self._value -= 1
            self._depth, self._owner = self._depth + 1, threading.get_ident()
            return True

    def release(self) -> None:
        with self._condition:
            if self.kind == RECURSIVE_MUTEX and not self._is_mine():
                raise AssertionError("attempt to release a recursive lock that this thread does not own")
            if self._value >= self.maxvalue:
                raise ValueError("semaphore or lock released too many times")
            self._depth -= 1
            if self.kind != RECURSIVE_MUTEX or not self._depth:
                self._value += 1
                self._condition.notify()

    def __enter__(self) -> bool:
        return self.acquire()

    def __exit__(self, *_: object) -> None:
        self.release()

    # multiprocessing calls the following private methods.

    def _is_mine(self) -> bool:
        return self._depth > 0 and self._owner == threading.get_ident()

    def _count(self) -> int:
        return self._depth

    def _get_value(self) -> int:
        return self._value

    def _is_zero(self) -> bool:
        return not self._value
