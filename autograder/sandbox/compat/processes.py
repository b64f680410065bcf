"""Runs `multiprocessing` on threads, so that a worker stays one process under one CPU and memory limit.

Only the primitives are replaced: process creation, semaphores and shared memory. Pools, queues and pipes are the
standard library's, so arguments and results are pickled as usual. Global variables are shared, unlike in real
processes. A pool therefore has one worker, and tasks that seed the global random generator cannot interleave.
"""

import ctypes
import functools
import io
import mmap
import os
import pickle
import signal
import threading
from contextlib import suppress
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any, override
lazy from multiprocessing import connection, context, queues

from autograder.sandbox.compat.semaphore import ThreadSemLock

SHARED_OBJECT_MODULES = ("multiprocessing.synchronize", "multiprocessing.sharedctypes")


def patch_multiprocessing(module: Any) -> None:
    for name in ("ForkProcess", "SpawnProcess", "ForkServerProcess"):
        getattr(module.context, name)._Popen = staticmethod(ThreadPopen)
    main_process = module.current_process()

    def get_current_process() -> Any:
        thread = threading.current_thread()
        return thread.process if isinstance(thread, _ProcessThread) else main_process

    module.current_process = module.process.current_process = get_current_process


def patch_synchronize(module: Any) -> None:
    module._multiprocessing = SimpleNamespace(SemLock=ThreadSemLock)


def patch_heap(module: Any) -> None:
    module.Arena = _PrivateArena


def patch_pool(module: Any) -> None:
    initialize = module.Pool.__init__

    @functools.wraps(initialize)
    def initialize_serial(self: Any, processes: int | None = None, *args: Any, **kwargs: Any) -> None:
        is_thread_pool = isinstance(self, module.ThreadPool)
        initialize(self, processes if is_thread_pool else _limit_to_one(processes), *args, **kwargs)

    module.Pool.__init__ = initialize_serial


def patch_executor(module: Any) -> None:
    initialize = module.ProcessPoolExecutor.__init__

    @functools.wraps(initialize)
    def initialize_serial(self: Any, max_workers: int | None = None, *args: Any, **kwargs: Any) -> None:
        initialize(self, _limit_to_one(max_workers), *args, **kwargs)

    module.ProcessPoolExecutor.__init__ = initialize_serial


def _limit_to_one(worker_count: int | None) -> int:
    """An invalid `worker_count` is kept, so that it raises the usual ValueError."""
    return 1 if worker_count is None else min(worker_count, 1)


class _PrivateArena:
    def __init__(self, size: int) -> None:
        self.size, self.buffer = size, mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)


class ThreadPopen:
    """The interface of `multiprocessing.popen_fork.Popen`, for a copy of `process` that runs in a thread."""

    def __init__(self, process: Any) -> None:
        self.pid, self.sentinel = os.getpid(), _ExitEvent()
        self.returncode: int | None = None
        child, self._connections, self._queues = _copy_process(process, self)
        thread = _ProcessThread(child, self)
        thread.start()
        self._thread_id = thread.ident or 0

    def poll(self) -> int | None:
        return self.returncode

    def wait(self, timeout: float | None = None) -> int | None:
        self.sentinel.wait(timeout)
        return self.returncode

    def terminate(self) -> None:
        """Report the exit at once. A thread that is blocked in a system call ends when that call returns."""
        if self.returncode is None:
            self.returncode = -signal.SIGTERM
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(self._thread_id), ctypes.py_object(SystemExit))
            self._release_resources()

    kill = interrupt = terminate

    def close(self) -> None:
        """The resources were released when the thread ended."""

    def finish(self, exit_code: int) -> None:
        for queue in self._queues:  # flush what the process has put
            queue.close()
            queue.join_thread()
        if self.returncode is None:
            self.returncode = exit_code
            self._release_resources()

    def _release_resources(self) -> None:
        for pipe_end in self._connections:
            with suppress(OSError):
                pipe_end.close()
        self.sentinel.set()


class _ProcessThread(threading.Thread):
    def __init__(self, process: Any, popen: ThreadPopen) -> None:
        super().__init__(daemon=True)
        self.process, self._popen = process, popen

    @override
    def run(self) -> None:
        exit_code = 1
        try:
            self.process.run()
            exit_code = 0
        except SystemExit as error:
            exit_code = error.code if isinstance(error.code, int) else int(error.code is not None)
        finally:
            self._popen.finish(exit_code)


class _ExitEvent(threading.Event):
    """An event that `connection.wait` accepts. Its pipe is opened on demand, since workers have few descriptors."""

    def __init__(self) -> None:
        super().__init__()
        self._pipe: tuple[Any, Any] | None = None  # the reader sees EOF once the event is set
        self._pipe_lock = threading.Lock()

    def fileno(self) -> int:
        with self._pipe_lock:
            if self._pipe is None:
                self._pipe = connection.Pipe(duplex=False)
                if self.is_set():
                    self._pipe[1].close()
            return int(self._pipe[0].fileno())

    @override
    def set(self) -> None:
        with self._pipe_lock:
            super().set()
            if self._pipe is not None:
                self._pipe[1].close()


def _copy_process(process: Any, popen: Any) -> tuple[Any, list[Any], list[Any]]:
    """Return what a child would inherit: a deep copy of `process`, and the pipe ends and queues in that copy."""
    buffer = io.BytesIO()
    pickler = _InheritancePickler(buffer)
    context.set_spawning_popen(popen)  # queues refuse to be pickled at any other time
    try:
        pickler.dump((process, pickler.queues))  # `queues` is complete by the time that it is pickled
    finally:
        context.set_spawning_popen(None)
    buffer.seek(0)
    unpickler = pickle.Unpickler(buffer)
    unpickler.persistent_load = pickler.inherited.__getitem__  # type: ignore[method-assign]
    child, child_queues = unpickler.load()
    return child, [item for item in pickler.inherited if isinstance(item, connection.Connection)], child_queues


class _InheritancePickler(pickle.Pickler):
    """Passes code, locks and shared memory by reference, and duplicates the descriptors of pipe ends."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.inherited: list[Any] = []
        self.queues: list[Any] = []

    @override
    def persistent_id(self, value: Any) -> int | None:
        if type(value) in (int, float, str):
            return None
        if isinstance(value, queues.Queue) and value not in self.queues:
            self.queues.append(value)
        if isinstance(value, connection.Connection):
            value = connection.Connection(os.dup(value.fileno()), value.readable, value.writable)
        elif not _is_shared(value):
            return None
        self.inherited.append(value)
        return len(self.inherited) - 1


def _is_shared(value: Any) -> bool:
    if isinstance(value, FunctionType | type | ModuleType) or type(value).__module__ in SHARED_OBJECT_MODULES:
        return True
    return isinstance(value, ctypes.Array | ctypes.Structure | ctypes._SimpleCData) and hasattr(value, "_wrapper")
