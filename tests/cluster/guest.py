"""Runs a script in a QEMU guest. A boot is dear, so a file of tests shares one."""

import os
import re
import shutil
import subprocess

import pytest

from harness import REPOSITORY

# Each socket is a NUMA node, and has two cores of two threads.
TWO_SOCKETS = {"GUEST_SMP": "8,sockets=2,cores=2,threads=2", "GUEST_NUMA": "2"}

# For a file's `pytestmark`: its first test waits for all that the guest does.
SECONDS = 600
PATIENT = pytest.mark.timeout(SECONDS + 30)


def run_in_guest(programs, *command, machine=None):
    """Runs it in /tmp, where it must succeed. Returns what follows each line "== NAME", by name."""
    if not shutil.which("qemu-system-x86_64"):
        pytest.skip("needs QEMU, which tools/test installs")
    path = f"{programs}:{os.environ['PATH']}"
    settings = {"PATH": path, "GUEST_ACCEL": "tcg", "GUEST_TIMEOUT": str(SECONDS)}
    # The emulated machine is too slow for the leak checker.
    inside = "env", "-C", "/tmp", "ASAN_OPTIONS=detect_leaks=0"
    done = subprocess.run(
        [REPOSITORY / "tools/in-guest", *inside, *command],
        env={**os.environ, **settings, **(machine or {})},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, ""), f"{done.stdout[-2000:]}\n{done.stderr}"
    return dict(re.findall(r"^== (.*?)\n(.*?)(?=^== |\Z)", done.stdout, re.MULTILINE | re.DOTALL))
