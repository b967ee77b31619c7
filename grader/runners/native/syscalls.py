"""The seccomp filter: the system calls that computing needs. Every other one is refused."""

import errno
import os
import tempfile
from contextlib import suppress
from functools import cache

# By name, so that libseccomp finds the numbers for this processor.
ALLOWED = """
    read readv pread64 write writev pwrite64 lseek close dup dup2 dup3 fsync fdatasync
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    brk mmap munmap mremap mprotect madvise mbind futex set_robust_list rseq membarrier
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall exit exit_group
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage
    poll ppoll select pselect6 pause sched_yield sched_getaffinity getcpu getrandom uname sysinfo
    getpid getppid gettid getuid geteuid getgid getegid getrlimit
"""
CLONE_THREAD = 0x10000


@cache
def seccomp_program() -> bytes:
    """The compiled filter; empty where libseccomp is not installed."""
    import fcntl
    import termios

    try:
        import pyseccomp as seccomp
    except (ImportError, RuntimeError, OSError):
        return b""
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    # Each child's kernel tries the filter on every call's number, which a tree makes quick.
    with suppress(OSError):  # before libseccomp 2.5
        rules.set_attr(seccomp.Attr.CTL_OPTIMIZE, 2)

    def add(name: str, *conditions: object, action: int = seccomp.ALLOW) -> None:
        if (number := seccomp.resolve_syscall(seccomp.Arch.NATIVE, name)) >= 0:
            rules.add_rule(action, number, *conditions)

    for name in ALLOWED.split():
        add(name)
    for name, flags in ("open", 1), ("openat", 2):
        # Before Linux 6.2, Landlock lets a file that is opened for reading be truncated.
        add(name, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_TRUNC, 0))
        for mode in os.O_WRONLY, os.O_RDWR:
            add(name, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_ACCMODE, mode))
    # Other commands can signal a process, lock a file or change its attributes.
    for command in fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC:
        add("fcntl", seccomp.Arg(1, seccomp.EQ, command))
    for command in termios.TCGETS, termios.FIOCLEX:
        add("ioctl", seccomp.Arg(1, seccomp.EQ, command))
    add("prlimit64", seccomp.Arg(2, seccomp.EQ, 0))  # reads a limit and sets none
    add("clone", seccomp.Arg(0, seccomp.MASKED_EQ, CLONE_THREAD, CLONE_THREAD))
    add("clone3", action=seccomp.ERRNO(errno.ENOSYS))  # hides its flags; libc then uses clone
    # It does nothing, but seems to work: conda-forge's OpenMP aborts if it is refused.
    add("sched_setaffinity", action=seccomp.ERRNO(0))
    for name in "tkill", "tgkill":  # how a crashing process ends itself
        add(name, action=seccomp.TRAP)
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()
