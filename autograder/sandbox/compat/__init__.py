"""Adapts standard-library modules that need an operating-system feature which confined workers lack.

These adapters are for compatibility, not security: the kernel refuses the feature whether or not they are used.
"""

import threading

from autograder.sandbox.compat import managers, processes, sqlite
from autograder.sandbox.compat.import_hooks import ModulePatch, patch_on_import

# A thread's whole stack counts towards `memory_mb`, and Python code does not recurse on it.
THREAD_STACK_BYTES = 2 << 20


def install_adapters(*, allows_writes: bool) -> None:
    threading.stack_size(THREAD_STACK_BYTES)
    patches: list[tuple[str, ModulePatch]] = [
        ("multiprocessing", processes.patch_multiprocessing),
        ("multiprocessing", managers.patch_multiprocessing),
        ("multiprocessing.synchronize", processes.patch_synchronize),
        ("multiprocessing.heap", processes.patch_heap),
        ("multiprocessing.pool", processes.patch_pool),
        ("concurrent.futures.process", processes.patch_executor),
    ]
    if not allows_writes:
        patches.append(("sqlite3.dbapi2", sqlite.patch_connect))
    patch_on_import(patches)
