"""What the kernel holds a job to: memory, CPUs and devices."""

import os
import re
import shutil
import stat
from pathlib import Path

import pytest

from harness import GATE
from processes import kill, wait_until

pytestmark = pytest.mark.root("to set limits")


def touch(megabytes):
    """A command that fills so much memory."""
    return f"dd if=/dev/zero of=/dev/null bs={megabytes}M count=1 status=none"


def with_limits(cluster):
    if cluster.paths()["limits"] == "none":
        pytest.skip("no memory cgroup is ours to manage")
    return cluster


@pytest.fixture
def limited(cluster):
    return with_limits(cluster)


def configure(cluster, name, text):
    (cluster.directory / name).write_text(text)
    cluster.run("yhcontrol reconfigure")


def test_a_kill_for_memory_fails_the_job_even_if_its_task_succeeds(limited):
    step = limited.launch("-w cn1 --mem=50M", f"{{ {touch(200)}; }} 2>/dev/null; true")
    assert re.fullmatch(
        r"yhrun: error: cn1: task 0: Out of memory: the kernel killed (dd \(pid \d+\)|a process); "
        r"the limit is 50 MB, and the step's peak was (49|50) MB",
        step.wait().complaint,
    )
    limited.await_job(step.job, "OUT_OF_MEMORY")
    assert limited.job(step.job, "%t %r") == "OOM OutOfMemory"


def test_a_kill_for_memory_fails_a_batch_job_even_if_its_script_succeeds(limited):
    result = limited.attempt(
        f"yhbatch -W --parsable -w cn1 --mem=50M -o out --wrap '{touch(200)}; true'"
    )

    assert result.code != 0
    assert limited.job(result.out.strip()) == "OUT_OF_MEMORY"
    assert re.search(
        r"on cn1. Out of memory: the kernel killed (dd \(pid \d+\)|a process); "
        r"the limit is 50 MB, and the step's peak was (49|50) MB",
        (limited.work / "out").read_text(),
    )


def test_a_small_task_that_fills_dev_shm_is_killed_and_not_its_supervisor(true_sizes, limited):
    left = Path("/dev/shm", limited.home.name)
    shielded = "(($(</proc/$$/oom_score_adj) > $(</proc/$PPID/oom_score_adj)))"
    script = f"until {shielded}; do sleep 0.01; done; exec cat /dev/zero >{left}"
    try:
        result = limited.attempt("yhrun --mem=50", script)
    finally:
        left.unlink(missing_ok=True)
    assert result.code == 137 and "Out of memory: the kernel killed" in result.err


def test_the_user_hears_of_a_kill_while_the_step_goes_on(limited):
    step = limited.launch("--mem=50", f"{touch(200)}; {GATE}; echo went on")
    step.await_error("Out of memory")
    limited.open_gate()
    assert (step.wait().code, step.out) == (1, "went on\n")


@pytest.mark.parametrize("options", ["", "--mem=300", "-c2 --mem-per-cpu=150"])
def test_a_job_may_use_what_it_has(limited, options):
    step = limited.launch(options, touch(200))
    step.succeed()
    limited.await_job(step.job, "COMPLETED")


def test_file_cache_is_no_cause_for_a_kill(limited):
    limited.run("yhrun --mem=60 dd if=/dev/zero of=big bs=1M count=150 conv=fsync status=none")
    (limited.work / "big").unlink()


def test_a_step_is_held_to_its_own_share_and_its_kill_marks_the_job(limited):
    script = f"yhrun --mem=50 {touch(100)}; yhrun {touch(100)} && echo $SLURM_JOB_ID"
    result = limited.attempt("yhalloc -Q --mem=300", script)

    assert result.code == 0 and result.err.count("the limit is 50 MB") == 1
    limited.await_job(result.out.strip(), "OUT_OF_MEMORY")


def test_a_jobs_limit_covers_its_steps_together_and_what_they_have_left_in_memory(limited):
    job = limited.hold("-w cn0 -n2 --mem=100")
    left = f"/dev/shm/{limited.home.name}"
    try:
        limited.shell(f"yhrun --jobid {job} -n1 fallocate -l 70M {left}")
        limited.run(f"yhrun --jobid {job} -n1 {touch(5)}")
        assert "the limit is 100 MB" in limited.attempt(f"yhrun --jobid {job} -n1 {touch(50)}").err
    finally:
        os.unlink(left)
    limited.run(f"yhcancel {job}")
    limited.await_idle()
    (spool,) = limited.directory.glob("cn0/spool/jobs")
    assert [path for path in spool.iterdir() if path.suffix != ".oom"] == []


ESCAPE = r"""
for mount in /sys/fs/cgroup /sys/fs/cgroup/{memory,unified}; do
    for group in $(grep -E ':(memory)?:' /proc/self/cgroup | cut -d: -f3); do
        for up in . .. ../.. ../../.. ../../../..; do
            for file in memory.{max,limit_in_bytes,memsw.limit_in_bytes}; do
                echo 1000000000 >$mount$group/$up/$file
            done
            for file in tasks cgroup.procs; do echo 0 >$mount$group/$up/$file; done
        done
    done
done 2>/dev/null
"""


def test_a_task_cannot_lift_or_leave_its_limit(limited):
    result = limited.attempt("yhrun --mem=50", ESCAPE + touch(200), user="nobody")
    assert result.code == 137 and "the limit is 50 MB" in result.err


def test_a_task_epilog_does_not_inherit_the_supervisors_standing_with_the_oom_killer(
    cluster, program
):
    epilog = program("epilog", "cat /proc/self/oom_score_adj >$0.score")
    step = cluster.launch(f"-w cn0 --task-epilog {epilog}", GATE)
    # Not every root may lower it, as yhd does.
    Path(f"/proc/{cluster.supervisor('cn0')}/oom_score_adj").write_text("7")
    cluster.open_gate()
    step.succeed()
    assert epilog.path.with_suffix(".score").read_text() == "0\n"


def test_a_kill_while_yhd_is_away_still_marks_the_job(new_cluster):
    cluster = with_limits(new_cluster(nodes=1))
    step = cluster.launch("--mem=50", f"{GATE}; {touch(200)}; true")
    kill(cluster.pid("cn0"))
    cluster.open_gate()
    assert "Out of memory" in step.wait().err
    cluster.run("yhcluster start cn0")
    cluster.await_job(step.job, "OUT_OF_MEMORY")


def test_a_jobs_groups_go_when_the_controller_has_lost_its_state(new_cluster):
    cluster = with_limits(new_cluster(nodes=1))
    cluster.run(f"yhrun --jobid {cluster.hold('--mem=50')} true")
    (link,) = cluster.directory.glob("cn0/spool/jobs/*")
    groups = [node / os.readlink(link) for node in cluster.cgroups()]
    assert any(group.exists() for group in groups)
    cluster.run("yhcluster stop ctl")
    conf = (cluster.directory / "slurm.conf").read_text()
    shutil.rmtree(re.search("StateSaveLocation=(.*)", conf)[1])
    cluster.run("yhcluster start ctl")
    wait_until(lambda: not any(group.exists() for group in groups), f"{groups} to be removed")


def test_cgroup_conf_says_what_is_held(new_cluster):
    cluster = with_limits(new_cluster(nodes=1))
    configure(cluster, "cgroup.conf", "\ufeff# none\r\nconstrainramspace = No\r\n")
    cluster.run(f"yhrun --mem=50 {touch(100)}")
    configure(cluster, "cgroup.conf", "ConstrainRAMSpace=yes\nAllowedRAMSpace=150.0\n")
    assert "the limit is 75 MB" in cluster.attempt(f"yhrun --mem=50 {touch(100)}").err

    (cluster.directory / "cgroup.conf").write_text("\nMaxRAMPercent=lots\n")
    assert re.search("cgroup.conf:2: .*percentage", cluster.attempt("yhcontrol reconfigure").err)


def test_a_running_job_is_held_as_a_whole_once_cgroup_conf_asks_for_it(new_cluster):
    cluster = with_limits(new_cluster(nodes=1))
    configure(cluster, "cgroup.conf", "ConstrainRAMSpace=no\n")
    job = cluster.hold("-n2 --mem=100")
    cluster.launch(f"--jobid {job} -n1 --mem=10")
    configure(cluster, "cgroup.conf", "ConstrainRAMSpace=yes\nConstrainSwapSpace=yes\n")
    left = Path("/dev/shm", cluster.home.name)
    try:
        cluster.run(f"yhrun --jobid {job} -n1 --mem=90 fallocate -l 70M {left}")
        result = cluster.attempt(f"yhrun --jobid {job} -n1 --mem=90 {touch(50)}")
        assert "Out of memory" in result.err
    finally:
        left.unlink(missing_ok=True)


def test_constrain_cores_keeps_a_task_from_widening_its_affinity(new_cluster):
    cluster = with_limits(new_cluster(nodes=1, cpus=len(os.sched_getaffinity(0))))
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("needs two CPUs")
    widest = f"yhrun -n1 taskset -c 0-{os.cpu_count() - 1} nproc"
    assert int(cluster.run(widest).out) > 1
    configure(cluster, "cgroup.conf", "ConstrainCores=yes\n")
    assert cluster.run(widest).out == "1\n"


def test_a_step_can_open_only_its_own_devices(new_cluster):
    cluster = with_limits(new_cluster("NodeName=cn0 CPUs=4 Gres=gpu:2", nodes=1, GresTypes="gpu"))
    for number, minor in enumerate([5, 7]):  # which are zero and full, and so can be read
        os.mknod(cluster.home / f"gpu{number}", stat.S_IFCHR | 0o666, os.makedev(1, minor))
    configure(cluster, "gres.conf", f"Name=gpu File={cluster.home}/gpu[0-1]\n")
    opens = f"for n in 0 1; do head -c1 {cluster.home}/gpu$n &>/dev/null && echo -n $n; done; echo"

    first = cluster.launch("--gres=gpu:1", GATE, first=opens)
    first.await_lines(1)
    assert first.out == "0\n"
    assert cluster.run("yhrun --gres=gpu:1", f"{opens}; echo $CUDA_VISIBLE_DEVICES").out == "1\n0\n"
    assert cluster.run("yhrun", opens).out == "\n"


def test_concurrent_steps_share_their_jobs_group_and_all_groups_go(limited):
    job = limited.hold("-w cn3 -n2 --mem=100")
    steps = [
        limited.launch(f"--jobid {job} -n1", GATE, first="grep -o '/yhrm-.*' /proc/self/cgroup")
        for _ in range(2)
    ]
    for step in steps:
        step.await_lines(1)
    (first, second) = (step.out.split()[0].split("/") for step in steps)
    assert first[:3] == second[:3] and first[3] != second[3]

    limited.run(f"yhcancel {job}")
    groups = [node / first[2] for node in limited.cgroups() if node.name == first[1]]
    wait_until(lambda: not any(group.exists() for group in groups), f"{groups} to be removed")
