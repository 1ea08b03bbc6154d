"""
What needs Debian's own kernel, a pure cgroup v2 tree, every capability, or two sockets. It is one
file because xdist would boot a guest for each.
"""

import re
import shlex

import pytest

from guest import PATIENT, TWO_SOCKETS, run_in_guest

pytestmark = PATIENT

# On a chain of three nodes.
KERNEL = r"""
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

# From here on, on one node that is the whole machine. Its yhd gets a group, as under systemd.
LIMITS = r"""
mknod -m 666 gpu0 c 1 8; mknod -m 666 gpu1 c 1 7
printf 'Constrain%s=yes\n' Cores Devices RAMSpace SwapSpace >c/cgroup.conf
echo "Name=gpu Type=near File=$PWD/gpu0 Cores=0-1
Name=gpu Type=far File=$PWD/gpu1 Cores=2-3" >c/gres.conf
kill -QUIT "$(<c/cn0/pid)"; while [[ -e c/cn0/pid ]]; do sleep 0.1; done
mkdir /sys/fs/cgroup/unit
before=$(grep -c registered c/cn0/log)
(echo 0 >/sys/fs/cgroup/unit/cgroup.procs; exec yhd -D -N cn0 2>/dev/null) &
until yhinfo -h -O paths:80 | grep -q limits=v2 && [[ $(grep -c registered c/cn0/log) -gt $before ]]
do sleep 0.2; done
nobody='setpriv --reuid=nobody --regid=nogroup --clear-groups'

echo '== daemon'; cat "/proc/$(<c/cn0/pid)/cgroup"
echo '== files'; $nobody yhrun -n1 --mem=80 --gres=gpu:1 bash -c '
    cd /sys/fs/cgroup$(cut -d: -f3 /proc/self/cgroup)
    echo max 2>/dev/null >../memory.max; echo max 2>/dev/null >../../memory.max
    cat ../../memory.max ../memory.max ../memory.swap.max
    taskset -c 0-1 nproc
    for n in 0 1; do head -c1 $OLDPWD/gpu$n &>/dev/null && echo gpu$n; done; true'
echo '== kill'; $nobody yhrun --mem=40 sh -c '
    { dd if=/dev/zero of=/dev/null bs=100M count=1; } 2>/dev/null; true' 2>&1 || echo "exit $?"
while [[ $(yhqueue -h) ]]; do sleep 0.2; done
echo '== states'; yhqueue -h -t all -o '%i:%T'
"""

PROBES = {
    "cpus": "$(sed -n 's/^Cpus_allowed_list:\\t//p' /proc/self/status)",
    "memory": "$(awk '{ print $2; exit }' /proc/self/numa_maps)",
    "gpus": "$CUDA_VISIBLE_DEVICES/$SLURM_STEP_GPUS",
}

# What is looked at, yhrun's options or a whole command, and what the tasks find, by rank.
CASES = [
    ("cpus", "-n1 -c4", "0-3"),
    ("cpus", "--exclusive -n4 --cpu-bind=cores", "0-1 4-5 2-3 6-7"),
    ("cpus", "--exclusive -n2 --cpu-bind=sockets", "0-3 4-7"),
    ("cpus", "--exclusive -n3 -m block:block", "0 1 2"),
    ("cpus", "--exclusive -n2 --cpu-bind=map_ldom:1,0", "4-7 0-3"),
    ("cpus", "-n2 -c2 --hint=nomultithread", "0,2 4,6"),
    ("cpus", "-n2 -c2 --ntasks-per-socket=1", "0-1 4-5"),
    ("cpus", "-n4 --ntasks-per-core=1", "0-1 4-5 2-3 6-7"),
    ("cpus", "yhalloc -Q -n4 --ntasks-per-core=1 yhrun", "0-1 4-5 2-3 6-7"),
    ("cpus", "yhalloc -Q -n2 -c2 --ntasks-per-socket=1 yhrun", "0-1 4-5"),
    ("memory", "--exclusive -n2 --cpu-bind=ldoms --mem-bind=local", "bind:0 bind:1"),
    ("memory", "-n2 --mem-bind=mask_mem:2,3", "bind:1 bind:0-1"),
    ("memory", "-n1 --mem-bind=prefer,map_mem:1", "prefer:1"),
    ("gpus", "--exclusive -n2 -G2 --cpu-bind=map_ldom:1,0 --gpu-bind=closest", "1/0,1 0/0,1"),
    ("gpus", "--gres=gpu:far:1", "0/1"),
]


def look(probe, options):
    script = shlex.quote(f"echo $SLURM_PROCID {PROBES[probe]}")
    command = options if options.startswith("yhalloc") else f"yhrun {options}"
    return f"echo '== {options}'; {command} sh -c {script}\n"


# With no cpuset, what the tasks find is the binding's doing alone.
BINDING = """
echo ConstrainDevices=yes >c/cgroup.conf
yhcontrol reconfigure
echo '== hardware'; yhd -C
""" + "".join(look(probe, options) for probe, options, _ in CASES)

NODE = "NodeName=cn0 Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 RealMemory=512"
NODE += " Gres=gpu:near:1,gpu:far:1"
SCRIPT = f"""
cd "$(mktemp -d)"; chmod 755 .
yhcluster run --nodes 3 --set TreeWidth=1 --set MessageTimeout=60 -- bash -ec {shlex.quote(KERNEL)}
yhcluster up --dir c --nodes 1 --set MessageTimeout=60 --set GresTypes=gpu --set '{NODE}' >/dev/null
. c/env
{LIMITS}
{BINDING}
kill -QUIT $!; wait; yhcluster down --dir c
echo '== left'; find /sys/fs/cgroup -name 'yhrm-*'
echo '== links'; bpftool link
"""


@pytest.fixture(scope="module")
def guest(programs):
    return run_in_guest(programs, "bash", "-ec", SCRIPT, machine=TWO_SOCKETS)


def test_debians_kernel_takes_the_fast_paths(guest):
    assert guest["paths"].split() == ["io=io_uring,cgroup=v2,limits=v2,verbs=yes,usage=ebpf"]
    assert guest["stdin"].split() == ["100000"] * 3
    assert guest["user"].split() == ["nobody"] * 3


def test_tasks_run_in_their_steps_cgroup_and_none_is_left(guest):
    pattern = r"0::/yhrm-(cn\d)-[^/]+/\d+/\d+/tasks"
    nodes = [re.fullmatch(pattern, row)[1] for row in guest["cgroups"].split()]
    assert sorted(nodes) == ["cn0", "cn1", "cn2"]
    assert guest["left"] == ""


def test_the_oom_killer_is_kept_off_the_supervisor_but_not_off_its_tasks(guest):
    assert guest["shield"].split() == ["0", "-1000"]


def test_ebpf_counts_on_debians_kernel_and_is_unloaded_with_the_cluster(guest):
    source, node, *sizes = guest["usage"].split()
    resident, virtual, cache = (int(size.rstrip("K")) / 1024 for size in sizes)
    assert (source, node) == ("ebpf", "cn1")
    assert 50 < resident < 60 and 50 < virtual < 100 and cache < 20
    source, running, total = guest["live"].split()
    assert (source, running) == ("ebpf", "1") and int(total.rstrip("K")) > 500
    assert guest["links"] == ""


def test_idle_daemons_do_not_show_as_waiting_for_a_disk(guest):
    """Sleeping in their rings, they would add 200 ticks on each CPU that has one."""
    assert int(guest["iowait"]) < 100


def test_yhd_moves_aside_so_that_its_group_can_have_controllers(guest):
    assert guest["daemon"] == "0::/unit/yhd\n"
    assert guest["left"] == ""


def test_a_task_is_held_to_its_memory_cpus_and_devices_and_cannot_lift_that(guest):
    assert guest["files"].split() == [str(80 << 20), str(80 << 20), "0", "1", "gpu0"]


def test_a_kill_for_memory_is_named_and_marks_the_job(guest):
    assert re.search(r"killed dd \(pid \d+\); the limit is 40 MB.* 40 MB\nexit 1", guest["kill"])
    assert sorted(guest["states"].split()) == ["1:COMPLETED", "2:OUT_OF_MEMORY"]


def test_yhd_finds_the_sockets_cores_and_threads(guest):
    assert "SocketsPerBoard=2 CoresPerSocket=2 ThreadsPerCore=2" in guest["hardware"]


@pytest.mark.parametrize("options, expected", [case[1:] for case in CASES])
def test_the_kernel_has_each_task_where_it_asked_to_be(guest, options, expected):
    rows = sorted(row.split() for row in guest[options].splitlines())
    assert [found for _, found in rows] == expected.split()
