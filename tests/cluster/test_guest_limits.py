"""Limits on a pure cgroup v2 tree, with yhd in a group of its own as under systemd: one boot."""

import os
import re
import shutil
import subprocess

import pytest

from harness import REPOSITORY

SCRIPT = r"""
cd /tmp; PATH=$1:$PATH
mknod -m 666 gpu0 c 1 8; mknod -m 666 gpu1 c 1 7
yhcluster up --dir c --nodes 1 --set MessageTimeout=60 --set GresTypes=gpu \
    --set 'NodeName=cn0 CPUs=2 RealMemory=512 Gres=gpu:2' >/dev/null
. c/env
printf 'Constrain%s=yes\n' Cores Devices RAMSpace SwapSpace >c/cgroup.conf
echo 'Name=gpu File=/tmp/gpu[0-1]' >c/gres.conf
kill -QUIT "$(<c/cn0/pid)"; while [[ -e c/cn0/pid ]]; do sleep 0.1; done
mkdir /sys/fs/cgroup/unit
(echo 0 >/sys/fs/cgroup/unit/cgroup.procs; exec yhd -D -N cn0 2>/dev/null) &
until yhinfo -h -O paths:80 | grep -q limits=v2 && [[ $(grep -c registered c/cn0/log) -gt 1 ]]
do sleep 0.2; done
nobody='setpriv --reuid=nobody --regid=nogroup --clear-groups'

echo '== daemon'; cat "/proc/$(<c/cn0/pid)/cgroup"
echo '== files'; $nobody yhrun -n1 --mem=80 --gres=gpu:1 bash -c '
    cd /sys/fs/cgroup$(cut -d: -f3 /proc/self/cgroup)
    echo max 2>/dev/null >../memory.max; echo max 2>/dev/null >../../memory.max
    cat ../../memory.max ../memory.max ../memory.swap.max
    taskset -c 0-1 nproc
    for n in 0 1; do head -c1 /tmp/gpu$n &>/dev/null && echo gpu$n; done; true'
echo '== kill'; $nobody yhrun --mem=40 sh -c '
    { dd if=/dev/zero of=/dev/null bs=100M count=1; } 2>/dev/null; true' 2>&1 || echo "exit $?"
while [[ $(yhqueue -h) ]]; do sleep 0.2; done
echo '== states'; yhqueue -h -t all -o '%i:%T'
kill -QUIT $!; wait; yhcluster down --dir c
echo '== left'; find /sys/fs/cgroup -name 'yhrm-*'
"""


@pytest.fixture(scope="module")
def guest(programs):
    if not shutil.which("qemu-system-x86_64"):
        pytest.skip("needs QEMU, which tools/test installs")
    command = [
        REPOSITORY / "tools/in-guest", "env", "ASAN_OPTIONS=detect_leaks=0",
        "bash", "-ec", SCRIPT, "-", programs,
    ]
    done = subprocess.run(
        command, env={**os.environ, "GUEST_ACCEL": "tcg"}, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    return dict(re.findall(r"^== (\w+)\n(.*?)(?=^== |\Z)", done.stdout, re.MULTILINE | re.DOTALL))


def test_yhd_moves_aside_so_that_its_group_can_have_controllers(guest):
    assert guest["daemon"] == "0::/unit/yhd\n"
    assert guest["left"] == ""


def test_a_task_is_held_to_its_memory_cpus_and_devices_and_cannot_lift_that(guest):
    assert guest["files"].split() == [str(80 << 20), str(80 << 20), "0", "1", "gpu0"]


def test_a_kill_for_memory_is_named_and_marks_the_job(guest):
    assert re.search(r"killed dd \(pid \d+\); the limit is 40 MB.* 40 MB\nexit 1", guest["kill"])
    assert sorted(guest["states"].split()) == ["1:COMPLETED", "2:OUT_OF_MEMORY"]
