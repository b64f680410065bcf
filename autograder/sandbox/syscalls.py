"""The seccomp filter of a confined worker."""

import errno
import fcntl
import mmap
import os
import socket
import termios
from typing import NamedTuple

import pyseccomp as seccomp

CLONE_THREAD = 0x10000
MAP_GROWSDOWN = 0x100
SOCKET_TYPE_MASK = 0xF

# Every other system call fails with EPERM: socket, fork, execve, kill, ptrace, chown, mount, and any future one.
ALLOWED_SYSCALLS = """
    read readv pread64 write writev pwrite64 lseek close dup dup2 dup3 pipe pipe2 fsync fdatasync ftruncate flock
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64 getcwd chdir umask
    brk munmap mremap mprotect madvise mbind futex set_robust_list rseq set_tid_address arch_prctl membarrier
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend sigaltstack alarm setitimer getitimer pause restart_syscall
    nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times getrusage sched_yield
    select pselect6 poll ppoll getpid gettid getppid getuid geteuid getgid getegid uname sysinfo getrandom
    sched_getaffinity getcpu getrlimit getgroups getpgrp statfs fstatfs fchdir exit exit_group
    epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2 eventfd2
"""
# A worker's only sockets are stream pairs with both ends in the worker. These calls cannot reach another address.
SOCKET_PAIR_SYSCALLS = "sendto recvfrom shutdown getsockname getpeername getsockopt"
DIRECTORY_SYSCALLS = "mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2"
# Landlock does not cover these, so they are skipped. They return success, or `shutil.copy` would fail.
SKIPPED_SYSCALLS = "chmod fchmod fchmodat utimensat listxattr llistxattr"
# F_SETOWN is absent because it sends signals to other processes.
FCNTL_COMMANDS = (
    *(fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC, fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL),
    *(fcntl.F_GETLK, fcntl.F_SETLK, fcntl.F_SETLKW),  # SQLite's locks
)
IOCTL_COMMANDS = (termios.TCGETS, termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO)


class Argument(NamedTuple):
    """The condition `arguments[position] & mask == value`."""

    position: int
    value: int
    mask: int = 0xFFFFFFFF


type Rule = tuple[str, list[Argument]]


def compile_filter(*, allow_writes: bool) -> bytes:
    """Return the BPF program. The fork server compiles it once, because that takes longer than a fork."""
    syscall_filter = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    for name, conditions in _list_rules() + (_list_write_rules() if allow_writes else []):
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:
            arguments = [seccomp.Arg(position, seccomp.MASKED_EQ, mask, value) for position, value, mask in conditions]
            syscall_filter.add_rule(seccomp.ALLOW, name, *arguments)
    for name in SKIPPED_SYSCALLS.split():
        syscall_filter.add_rule(seccomp.ERRNO(0), name)
    # seccomp cannot read the flags of clone3. ENOSYS makes libc fall back to clone.
    syscall_filter.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
    read_end, write_end = os.pipe()  # the program takes about 2 KB, and the temporary directory may be full
    with os.fdopen(read_end, "rb") as reader:
        with os.fdopen(write_end, "wb") as writer:
            syscall_filter.export_bpf(writer)
        return reader.read()


def _list_rules() -> list[Rule]:
    return [
        *((name, []) for name in (ALLOWED_SYSCALLS + SOCKET_PAIR_SYSCALLS).split()),
        # A datagram pair could send to any named socket.
        ("socketpair", [Argument(0, socket.AF_UNIX), Argument(1, socket.SOCK_STREAM, mask=SOCKET_TYPE_MASK)]),
        ("fcntl", [Argument(1, fcntl.F_SETFL), Argument(2, 0, mask=os.O_ASYNC)]),
        *_list_open_rules(os.O_RDONLY, mask=os.O_ACCMODE | os.O_CREAT | os.O_TRUNC),
        *(("fcntl", [Argument(1, command)]) for command in FCNTL_COMMANDS),
        *(("ioctl", [Argument(1, command)]) for command in IOCTL_COMMANDS),
        ("clone", [Argument(0, CLONE_THREAD, mask=CLONE_THREAD)]),
        ("prlimit64", [Argument(0, 0)]),
        # RLIMIT_DATA counts neither shared anonymous mappings nor those that grow down.
        ("mmap", [Argument(3, 0, mask=mmap.MAP_SHARED | MAP_GROWSDOWN)]),
        ("mmap", [Argument(3, 0, mask=mmap.MAP_ANONYMOUS | MAP_GROWSDOWN)]),
    ]


def _list_write_rules() -> list[Rule]:
    return [
        *((name, []) for name in DIRECTORY_SYSCALLS.split()),
        *_list_open_rules(os.O_WRONLY, mask=os.O_ACCMODE),
        *_list_open_rules(os.O_RDWR, mask=os.O_ACCMODE),
    ]


def _list_open_rules(flags: int, mask: int) -> list[Rule]:
    return [("open", [Argument(1, flags, mask)]), ("openat", [Argument(2, flags, mask)])]
