"""What needs Debian's own kernel, a pure cgroup v2 tree, or every capability: one QEMU boot."""

import os
import re
import shutil
import subprocess

import pytest

from harness import REPOSITORY

# Each part's output follows a line with its name.
SCRIPT = r"""
iowait() { awk '$1 == "cpu" { print $6 }' /proc/stat; }
echo '== paths'; yhinfo -h -O paths:80
echo '== cgroups'; yhrun -N3 cat /proc/self/cgroup
echo '== stdin'; seq 100000 | yhrun -N3 wc -l
echo '== user'; setpriv --reuid=nobody --regid=nogroup --clear-groups yhrun -N3 id -un
echo '== shield'; yhrun bash -c '
    for _ in {1..600}; do grep -q 1000 /proc/$PPID/oom_score_adj && break; sleep 0.1; done
    cat /proc/self/oom_score_adj /proc/$PPID/oom_score_adj'
echo '== usage'; job=$(yhrun -N2 bash -c '[[ $SLURM_PROCID = 0 ]] && echo $SLURM_JOB_ID ||
    dd if=/dev/zero of=/dev/null bs=50M count=1 status=none')
yhstat -nP -o Source,MaxRSSNode,MaxRSS,MaxVMSize,FileCache -j $job | tr '|' ' '
echo '== live'; yhrun bash -c 'yhstat -nP -o Source,NRunning,TotalRSS -j $SLURM_JOB_ID' | tr '|' ' '
echo '== iowait'; before=$(iowait); sleep 2; echo $(($(iowait) - before))
"""


@pytest.fixture(scope="module")
def guest(programs):
    if not shutil.which("qemu-system-x86_64"):
        pytest.skip("needs QEMU, which tools/test installs")
    # The emulated machine is slow, and too slow for the leak checker.
    command = [
        REPOSITORY / "tools/in-guest", "env", "ASAN_OPTIONS=detect_leaks=0", "bash", "-ec",
        f'cd /tmp; {programs}/yhcluster run --nodes 3 --set TreeWidth=1 '
        '--set MessageTimeout=60 -- bash -ec "$1"; '
        "echo '== left'; find /sys/fs/cgroup -name 'yhrm-*'; "
        "echo '== links'; bpftool link", "-", SCRIPT,
    ]
    done = subprocess.run(
        command, env={**os.environ, "GUEST_ACCEL": "tcg"}, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    parts = re.findall(r"^== (\w+)\n(.*?)(?=^== |\Z)", done.stdout, re.MULTILINE | re.DOTALL)
    return {name: text.split() for name, text in parts}


def test_debians_kernel_takes_the_fast_paths(guest):
    assert guest["paths"] == ["io=io_uring,cgroup=v2,limits=v2,verbs=yes,usage=ebpf"]
    assert guest["stdin"] == ["100000"] * 3
    assert guest["user"] == ["nobody"] * 3


def test_tasks_run_in_their_steps_cgroup_and_none_is_left(guest):
    pattern = r"0::/yhrm-(cn\d)-[^/]+/\d+/\d+/tasks"
    nodes = [re.fullmatch(pattern, row)[1] for row in guest["cgroups"]]
    assert sorted(nodes) == ["cn0", "cn1", "cn2"]
    assert guest["left"] == []


def test_the_oom_killer_is_kept_off_the_supervisor_but_not_off_its_tasks(guest):
    assert guest["shield"] == ["0", "-1000"]


def test_ebpf_counts_on_debians_kernel_and_is_unloaded_with_the_cluster(guest):
    source, node, *sizes = guest["usage"]
    resident, virtual, cache = (int(size.rstrip("K")) / 1024 for size in sizes)
    assert (source, node) == ("ebpf", "cn1")
    assert 50 < resident < 60 and 50 < virtual < 100 and cache < 20
    assert guest["live"][:2] == ["ebpf", "1"] and int(guest["live"][2].rstrip("K")) > 500
    assert guest["links"] == []


def test_idle_daemons_do_not_show_as_waiting_for_a_disk(guest):
    """Sleeping in their rings, they would add 200 ticks on each of two CPUs."""
    assert int(guest["iowait"][0]) < 100
