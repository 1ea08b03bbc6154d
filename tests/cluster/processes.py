"""Waiting on conditions, commands in the background, and what /proc says of a process."""

import fcntl
import os
import re
import select
import signal
import subprocess
import termios
import time
from dataclasses import dataclass
from pathlib import Path

# Seconds. Only a failing test waits this long.
PATIENCE = 45


def wait_until(condition, what):
    """Returns the condition's first true value. `what` is text, or a function that gives it."""
    deadline = time.monotonic() + PATIENCE
    pause = 0.005
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited in vain for {what() if callable(what) else what}")
        time.sleep(pause)
        pause = min(2 * pause, 0.05)
    return value


def read_proc(pid, name):
    """Empty if the process has gone, or is not ours to look at."""
    try:
        return Path(f"/proc/{pid}/{name}").read_bytes()
    except (FileNotFoundError, ProcessLookupError, PermissionError):
        return b""


def arguments_of(pid):
    """Empty once the process is dead, even if nobody has reaped it."""
    return os.fsdecode(read_proc(pid, "cmdline")).split("\0")[:-1]


def children_of(pid):
    return [int(child) for child in read_proc(pid, f"task/{pid}/children").split()]


def peak_megabytes(pid):
    return int(re.search(rb"VmHWM:\s*(\d+)", read_proc(pid, "status"))[1]) / 1024


def is_stopped(pid):
    return b"State:\tT" in read_proc(pid, "status")


def kill(*pids):
    for pid in pids:
        try:
            os.kill(pid, signal.SIGKILL)
        except ProcessLookupError:
            continue
    wait_until(lambda: not any(map(arguments_of, pids)), f"the death of {pids}")


def pause(*pids):
    for pid in pids:
        os.kill(pid, signal.SIGSTOP)
    wait_until(lambda: all(map(is_stopped, pids)), f"{pids} to stop")


def resume(*pids):
    for pid in pids:
        os.kill(pid, signal.SIGCONT)


def _prepare_child():
    """As a login shell would leave it, however the tests were started."""
    for number in signal.SIGHUP, signal.SIGINT, signal.SIGQUIT:
        signal.signal(number, signal.SIG_DFL)
    if os.isatty(0):
        fcntl.ioctl(0, termios.TIOCSCTTY, 0)


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def lines(self):
        """Sorted, since tasks write in any order."""
        return sorted(self.out.splitlines())

    @property
    def complaint(self):
        """The one line of a command that has failed."""
        assert self.code != 0, self
        assert self.err.count("\n") == 1, self.err
        return self.err.rstrip("\n")


class Command:
    """A running command. Unless they are redirected, its outputs collect in files."""

    def __init__(self, arguments, stem, **options):
        self._files = Path(f"{stem}.out"), Path(f"{stem}.err")
        with open(self._files[0], "wb") as out, open(self._files[1], "wb") as err:
            options = {"stdin": subprocess.DEVNULL, "stdout": out, "stderr": err, **options}
            self.process = subprocess.Popen(
                arguments, start_new_session=True, preexec_fn=_prepare_child, **options
            )
        self.pid = self.process.pid

    @property
    def out(self):
        return self._files[0].read_bytes().decode(errors="replace")

    @property
    def err(self):
        return self._files[1].read_bytes().decode(errors="replace")

    def __repr__(self):
        return f"{self.process.args}, with output {self.out[-500:]!r} and errors {self.err!r}"

    def is_running(self):
        return self.process.poll() is None

    def signal(self, number):
        self.process.send_signal(number)

    def await_error(self, pattern):
        """Waits for the pattern on stderr, and returns its match."""
        return wait_until(lambda: re.search(pattern, self.err), lambda: f"{pattern} from {self}")

    def await_lines(self, count):
        wait_until(lambda: self.out.count("\n") >= count, lambda: f"{count} lines from {self}")

    def wait(self, patience=PATIENCE):
        if self.is_running():
            with open(os.pidfd_open(self.pid), "rb", buffering=0) as end:
                select.select([end], [], [], patience)
        assert not self.is_running(), f"waited in vain for the end of {self}"
        return Result(self.process.returncode, self.out, self.err)

    def succeed(self):
        """Waits for an exit code of 0, with nothing on stderr."""
        result = self.wait()
        assert (result.code, result.err) == (0, ""), self
        return result

    def discard(self):
        if self.is_running():
            os.killpg(self.pid, signal.SIGKILL)
        with self.process:  # which closes its pipes
            self.process.wait()
