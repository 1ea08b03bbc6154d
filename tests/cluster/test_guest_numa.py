"""Binding on two sockets, each a NUMA node of two cores with two threads: one QEMU boot."""

import os
import re
import shutil
import subprocess

import pytest

from harness import REPOSITORY

PROBES = {
    "cpus": "$(sed -n 's/^Cpus_allowed_list:\\t//p' /proc/self/status)",
    "memory": "$(awk '{ print $2; exit }' /proc/self/numa_maps)",
    "gpus": "$CUDA_VISIBLE_DEVICES/$SLURM_STEP_GPUS",
}

# What is looked at, yhrun's options, and what the tasks find in the order of their ranks.
CASES = [
    ("cpus", "-n1 -c4", "0-3"),
    ("cpus", "--exclusive -n4 --cpu-bind=cores", "0-1 4-5 2-3 6-7"),
    ("cpus", "--exclusive -n2 --cpu-bind=sockets", "0-3 4-7"),
    ("cpus", "--exclusive -n3 -m block:block", "0 1 2"),
    ("cpus", "--exclusive -n2 --cpu-bind=map_ldom:1,0", "4-7 0-3"),
    ("cpus", "-n2 -c2 --hint=nomultithread", "0,2 4,6"),
    ("cpus", "-n2 -c2 --ntasks-per-socket=1", "0-1 4-5"),
    ("cpus", "-n4 --ntasks-per-core=1", "0-1 4-5 2-3 6-7"),
    ("memory", "--exclusive -n2 --cpu-bind=ldoms --mem-bind=local", "bind:0 bind:1"),
    ("memory", "-n2 --mem-bind=mask_mem:2,3", "bind:1 bind:0-1"),
    ("memory", "-n1 --mem-bind=prefer,map_mem:1", "prefer:1"),
    ("gpus", "--exclusive -n2 -G2 --cpu-bind=map_ldom:1,0 --gpu-bind=closest", "1/0,1 0/0,1"),
    ("gpus", "--gres=gpu:far:1", "0/1"),
]

SCRIPT = r"""
cd "$(dirname "$SLURM_CONF")"
mknod gpu0 c 240 0; mknod gpu1 c 240 1
echo ConstrainDevices=yes >cgroup.conf
echo "Name=gpu Type=near File=$PWD/gpu0 Cores=0-1
Name=gpu Type=far File=$PWD/gpu1 Cores=2-3" >gres.conf
yhcontrol reconfigure
echo "hardware: $(yhd -C)"
look() { echo "$1:" $(yhrun $1 bash -c "echo \$SLURM_PROCID $2" | sort -n | cut -d' ' -f2); }
while (($#)); do look "$1" "$2"; shift 2; done
"""
NODE = "NodeName=cn0 Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 Gres=gpu:near:1,gpu:far:1"


@pytest.fixture(scope="module")
def guest(programs):
    if not shutil.which("qemu-system-x86_64"):
        pytest.skip("needs QEMU, which tools/test installs")
    machine = {
        "GUEST_ACCEL": "tcg", "GUEST_SMP": "8,sockets=2,cores=2,threads=2", "GUEST_NUMA": "2",
    }
    # The emulated machine is slow, and too slow for the leak checker.
    command = [
        REPOSITORY / "tools/in-guest", "env", "-C", "/tmp", "ASAN_OPTIONS=detect_leaks=0",
        programs / "yhcluster", "run", "--nodes=1", f"--set={NODE}", "--set=GresTypes=gpu",
        "--set=MessageTimeout=60", "--", "bash", "-ec", SCRIPT, "-",
        *(word for probe, options, _ in CASES for word in (options, PROBES[probe])),
    ]
    done = subprocess.run(command, env={**os.environ, **machine}, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return dict(re.findall(r"^(.*?): (.*)$", done.stdout, re.MULTILINE))


def test_yhd_finds_the_sockets_cores_and_threads(guest):
    assert "SocketsPerBoard=2 CoresPerSocket=2 ThreadsPerCore=2" in guest["hardware"]


@pytest.mark.parametrize("options, expected", [case[1:] for case in CASES])
def test_the_kernel_has_each_task_where_it_asked_to_be(guest, options, expected):
    assert guest[options] == expected
