"""What /proc says about this machine and its processes."""

import contextlib
import os
import re
import subprocess
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

PROC = Path("/proc")
QUIET_SECONDS = 0.2
QUIET_CPUS = 0.15  # of one CPU; the kernel counts in hundredths of a second
PATIENCE_SECONDS = 10


@dataclass(frozen=True)
class Process:
    pid: int
    parent: int
    name: str


def numbers_after(label: str, file: Path) -> list[int]:
    """The number that follows the label, a regular expression, on each line that it begins."""
    return [int(number) for number in re.findall(rf"^{label}\s+(\d+)", file.read_text(), re.M)]


def cpu_count() -> int:
    return len(os.sched_getaffinity(0))


def describe(state: Path) -> str:
    model = re.search(r"^model name\s*: (.*)", (PROC / "cpuinfo").read_text(), re.M)
    file_system = subprocess.check_output(["df", "--output=fstype", state], text=True).split()[-1]
    return (f"{cpu_count()} CPUs ({model[1] if model else os.uname().machine}), "
            f"Linux {os.uname().release}, state on {file_system}")


def fork_count() -> int:
    return numbers_after("processes", PROC / "stat")[0]


def busy_seconds() -> float:
    user, nice, system, _, io_wait, irq, soft_irq = (PROC / "stat").read_text().split()[1:8]
    return sum(map(int, (user, nice, system, io_wait, irq, soft_irq))) / os.sysconf("SC_CLK_TCK")


def wait_until_quiet() -> bool:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        before = busy_seconds()
        time.sleep(QUIET_SECONDS)
        if busy_seconds() - before < QUIET_CPUS * QUIET_SECONDS:
            return True
    return False


def processes_in_namespace() -> list[Process]:
    """Those that share our network namespace, and so are the benchmark's own."""
    ours = os.readlink(PROC / "self/ns/net")
    processes = []
    for directory in PROC.glob("[0-9]*"):
        with contextlib.suppress(OSError):  # it has ended, or is not ours to see
            if os.readlink(directory / "ns/net") == ours:
                parent = numbers_after("PPid:", directory / "status")[0]
                name = (directory / "comm").read_text().strip()
                processes.append(Process(int(directory.name), parent, name))
    return processes


def cpu_nanoseconds(pid: int) -> int:
    return int((PROC / f"{pid}/schedstat").read_text().split()[0])


def proportional_bytes(pid: int) -> int:
    return numbers_after("Pss:", PROC / f"{pid}/smaps_rollup")[0] * 1024


def peak_resident_bytes(pid: int) -> int:
    return numbers_after("VmHWM:", PROC / f"{pid}/status")[0] * 1024


def open_files(pid: int) -> list[Path]:
    return [link.readlink() for link in (PROC / f"{pid}/fd").iterdir()]


def context_switches(pids: Iterable[int]) -> Counter[str]:
    """By thread. One that begins and ends between two readings is missed."""
    switches: Counter[str] = Counter()
    for pid in pids:
        for thread in (PROC / f"{pid}/task").iterdir():
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                switches[thread.name] = sum(numbers_after(r"\w+_ctxt_switches:", thread / "status"))
    return switches
