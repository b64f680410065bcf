"""One class for each confined mode. The fork server constructs it once, and each worker enters it."""

import ctypes
import mmap
import os
import resource
import signal
import stat
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar, override

import py_landlock as landlock
from py_landlock import AccessFs
from py_landlock.abi import get_supported_fs
from py_landlock.prctl import set_no_new_privs

from autograder.sandbox.config import NOBODY_ID, Confinement, WorkerConfig
from autograder.sandbox.syscalls import compile_filter

MAX_OPEN_FILES = 64
PR_SET_PDEATHSIG, PR_SET_SECCOMP, SECCOMP_MODE_FILTER = 1, 22, 2
CAPABILITY_VERSION_3 = 0x20080522
BPF_INSTRUCTION_BYTES = 8
MEMORY_MAP = Path("/proc/self/maps")  # scikit-learn finds the loaded BLAS in it, through threadpoolctl

READ = AccessFs.READ_FILE | AccessFs.READ_DIR
WRITE = AccessFs.WRITE_FILE | AccessFs.TRUNCATE
EDIT_DIRECTORY = AccessFs.MAKE_REG | AccessFs.MAKE_DIR | AccessFs.REMOVE_FILE | AccessFs.REMOVE_DIR | AccessFs.REFER
FULL_ACCESS = READ | WRITE | EDIT_DIRECTORY

type PathRule = tuple[Path, AccessFs]


class Sandbox(ABC):
    """Applies the resource limits and the seccomp filter. A subclass restricts the file system."""

    allows_writes: ClassVar[bool]

    def __init__(self, config: WorkerConfig, temp_root: Path, shared_directory: Path) -> None:
        """Workers' directories are created in `temp_root`. Every worker may read `shared_directory`."""
        self._limits = config.limits
        self._libc = ctypes.CDLL(None, use_errno=True)
        program = compile_filter(allow_writes=self.allows_writes)
        self._filter = ctypes.create_string_buffer(program, len(program))

    def enter(self, temp_directory: Path) -> None:
        """Confine the calling process irreversibly."""
        with suppress(OSError):
            Path("/proc/self/oom_score_adj").write_text("1000")  # the OOM killer chooses a worker first
        self._set_resource_limits()
        set_no_new_privs()
        self._restrict_file_system(temp_directory)
        self._libc.prctl(PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)  # after setuid, which clears it
        program = (ctypes.c_size_t * 2)(len(self._filter) // BPF_INSTRUCTION_BYTES, ctypes.addressof(self._filter))
        _check_status(self._libc.prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, program, 0, 0))

    @abstractmethod
    def _restrict_file_system(self, temp_directory: Path) -> None: ...

    def _set_resource_limits(self) -> None:
        sizes = [int(page_count) * mmap.PAGESIZE for page_count in Path("/proc/self/statm").read_text().split()]
        address_space_bytes, data_bytes, memory_bytes = sizes[0], sizes[5], self._limits.memory_mb << 20
        for limit, maximum in (
            (resource.RLIMIT_DATA, data_bytes + memory_bytes),
            (resource.RLIMIT_AS, address_space_bytes + 2 * memory_bytes + (1 << 30)),  # for libraries and stacks
            (resource.RLIMIT_STACK, 16 << 20),
            (resource.RLIMIT_FSIZE, self._limits.disk_mb << 20),
            (resource.RLIMIT_NOFILE, MAX_OPEN_FILES),
            (resource.RLIMIT_CORE, 0),
        ):
            soft, hard = (
                maximum if current == resource.RLIM_INFINITY else min(maximum, current)
                for current in resource.getrlimit(limit)
            )
            resource.setrlimit(limit, (soft, hard))


class LandlockSandbox(Sandbox):
    """The worker may read the libraries, and read and write its temporary directory."""

    allows_writes = True

    def __init__(self, config: WorkerConfig, temp_root: Path, shared_directory: Path) -> None:
        super().__init__(config, temp_root, shared_directory)
        self._handled_access = get_supported_fs(landlock.get_abi_version())
        protected_paths = [Path(path) for path in config.protected_paths]
        roots = _find_outermost_paths({Path(path).resolve() for path in config.library_paths})
        null_rule = (Path(os.devnull), AccessFs.READ_FILE | WRITE)
        library_rules = [rule for root in roots for rule in _generate_read_rules(root, protected_paths)]
        self._shared_ruleset = self._create_ruleset(
            [*library_rules, null_rule, (temp_root, FULL_ACCESS), (Path("/proc"), AccessFs.READ_FILE)]
        )
        self._worker_rules = [*((root, READ) for root in [*roots, shared_directory]), null_rule]

    @override
    def _restrict_file_system(self, temp_directory: Path) -> None:
        # A rule belongs to an inode, which procfs keeps only while it is in use. So this descriptor stays open.
        os.open(MEMORY_MAP, os.O_PATH)
        # Rulesets intersect: the first excludes the protected paths, and the second other processes' files.
        worker_ruleset = self._create_ruleset([*self._worker_rules, (MEMORY_MAP, READ), (temp_directory, FULL_ACCESS)])
        for ruleset in (self._shared_ruleset, worker_ruleset):
            landlock.restrict_self(ruleset, None)
            os.close(ruleset)
        header, no_capabilities = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION_3, 0), (ctypes.c_uint32 * 6)()
        _check_status(self._libc.capset(header, no_capabilities))  # root keeps its user ID

    def _create_ruleset(self, rules: list[PathRule]) -> landlock.RulesetFd:
        ruleset = landlock.create_ruleset(landlock.RulesetAttr(handled_access_fs=self._handled_access))
        for path, access in rules:
            allowed = access & self._handled_access
            if not path.is_dir():
                allowed &= ~AccessFs.READ_DIR
            descriptor = os.open(path, os.O_PATH)
            landlock.add_rule(ruleset, landlock.PathBeneathAttr(allowed_access=allowed, parent_fd=descriptor))
            os.close(descriptor)
        return ruleset


class OtherUserSandbox(Sandbox):
    """The worker runs as `nobody`. It may write nothing, because seccomp cannot tell one path from another."""

    allows_writes = False

    def __init__(self, config: WorkerConfig, temp_root: Path, shared_directory: Path) -> None:
        super().__init__(config, temp_root, shared_directory)
        shared_directory.chmod(0o777)  # Matplotlib ignores a directory that looks read-only; the name is random
        _import_through_descriptors(config.library_paths)

    @override
    def _restrict_file_system(self, temp_directory: Path) -> None:
        temp_directory.chmod(0o755)
        os.setgroups([])
        os.setgid(NOBODY_ID)
        os.setuid(NOBODY_ID)


SANDBOX_CLASSES: dict[Confinement, type[Sandbox]] = {
    Confinement.LANDLOCK: LandlockSandbox,
    Confinement.OTHER_USER: OtherUserSandbox,
}


def _check_status(status: int) -> None:
    if status:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _find_outermost_paths(paths: set[Path]) -> list[Path]:
    return [path for path in paths if paths.isdisjoint(path.parents)]


def _generate_read_rules(path: Path, protected_paths: list[Path]) -> Iterator[PathRule]:
    """Landlock has no deny rules, so a directory that contains a protected path is allowed entry by entry."""
    if path.is_symlink() or any(map(path.is_relative_to, protected_paths)):
        return
    contained_paths = [protected for protected in protected_paths if protected.is_relative_to(path)]
    if not contained_paths:
        yield path, READ
        return
    yield path, AccessFs.READ_DIR  # the import system lists directories
    for entry in path.iterdir():
        yield from _generate_read_rules(entry, contained_paths)


def _import_through_descriptors(library_paths: list[str]) -> None:
    """Give `nobody` an alias for each library below a directory that only root can traverse, such as /root."""
    roots = _find_outermost_paths({Path(path) for path in library_paths if Path(path).is_dir()})
    aliases = {str(root): f"/proc/self/fd/{os.open(root, os.O_PATH)}" for root in roots if not _is_traversable(root)}
    if not aliases:
        return

    def apply_alias(path: str) -> str:
        for root, alias in aliases.items():
            if f"{path}/".startswith(f"{root}/"):
                return alias + path.removeprefix(root)
        return path

    package_paths = [vars(module).get("__path__") for module in list(sys.modules.values()) if module]
    for search_path in [sys.path, *package_paths]:
        if isinstance(search_path, list):
            search_path[:] = map(apply_alias, search_path)
    # Resolving an alias gives the unreachable path again. Matplotlib does that to its fonts.
    resolve_path = os.path.realpath

    def resolve_to_alias(path: Any, **options: Any) -> Any:
        resolved = resolve_path(path, **options)
        return apply_alias(resolved) if isinstance(resolved, str) else resolved

    os.path.realpath = resolve_to_alias


def _is_traversable(path: Path) -> bool:
    return all(parent.stat().st_mode & stat.S_IXOTH for parent in {*path.parents, *path.resolve().parents})
