"""Nodes that are taken out of service, by an administrator or by the system, and come back."""

import contextlib
import os
import re
from pathlib import Path

import pytest
from harness import GATE, ORDINARY_USER
from processes import kill, wait_until
from site_programs import await_reasons, edit_conf, reasons, restart, update


def test_a_drained_node_finishes_its_job_and_takes_no_other_until_resumed(new_cluster):
    cluster = new_cluster(nodes=2)
    running = cluster.launch("-w cn0", GATE)
    update(cluster, "cn0", "drain", "disk error")
    assert cluster.node_states()["cn0"] == "drng"
    assert "State=MIXED+DRAIN" in cluster.run("yhcontrol show node cn0").out
    waiting = cluster.enqueue("-w cn0")
    waiting.await_error("cn0 is drained: disk error")
    cluster.open_gate()
    running.succeed()
    cluster.await_node("cn0", "drain")
    assert cluster.run("yhinfo -h -t drain -o %N").out == "cn0\n"
    update(cluster, "cn0", "RESUME")
    assert waiting.wait().code == 0


def test_setting_a_node_down_ends_its_jobs(new_cluster):
    cluster = new_cluster(nodes=2)
    step = cluster.launch("-N2")
    update(cluster, "cn1", "DOWN", "fan")
    assert "lost node cn1: fan" in step.wait().err
    cluster.await_job(step.job, "NODE_FAIL")


def test_reasons_users_and_times_outlast_both_daemons(new_cluster):
    cluster = new_cluster()
    update(cluster, "cn[0-1]", "DOWN", "new rack")
    update(cluster, "cn3", "DRAIN", "disk error")
    before = cluster.run("yhinfo -R").out
    assert re.search(r"^new rack +\w+ +\d{4}-\S+ cn\[0-1\]$", before, re.MULTILINE)
    kill(cluster.pid("ctl"))
    cluster.run("yhcluster start ctl")
    restart(cluster, "cn0")
    assert cluster.run("yhinfo -R").out == before


@pytest.mark.parametrize(
    "words, complaint",
    [
        ("NodeName=cn0 State=DRAIN", "must specify a reason"),
        ("NodeName=cn[0-9] State=DOWN Reason=x", "cn4"),
        ("NodeName=cn0 State=ASLEEP", "is not RESUME"),
        ("NodeName=cn0", "needs NodeName=NODES, and State"),
    ],
)
def test_a_bad_update_changes_nothing(cluster, words, complaint):
    result = cluster.attempt(f"yhcontrol update {words}")
    assert result.code == 1 and complaint in result.err
    assert reasons(cluster) == {}


@pytest.mark.root("to be another user")
def test_only_an_administrator_updates_nodes(cluster):
    result = cluster.attempt(
        "yhcontrol update NodeName=cn0 State=DOWN Reason=x", user=ORDINARY_USER
    )
    assert result.code == 1 and reasons(cluster) == {}


def test_too_little_memory_drains_with_both_numbers_until_it_is_corrected(new_cluster):
    cluster = new_cluster(nodes=1)
    found = int(re.search(r"RealMemory=(\d+)", cluster.run("yhd -C").out)[1])
    wished = found * 101 // 100
    edit_conf(cluster, "RealMemory=1024", f"RealMemory={wished}")
    cluster.run("yhcontrol reconfigure")
    await_reasons(cluster, {"cn0": f"Low RealMemory: {found} MB found, {wished} configured"})
    assert cluster.node_states() == {"cn0": "drain"}
    edit_conf(cluster, f"RealMemory={wished}", f"RealMemory={found}")
    cluster.run("yhcontrol reconfigure")
    cluster.await_idle()


def test_too_few_cpus_and_too_little_disk_are_found_at_registration(new_cluster):
    cluster = new_cluster(
        "NodeName=wide CPUs=4096", "NodeName=deep TmpDisk=4000000000", nodes=1, cpus=1,
        SlurmdParameters="",
    )  # fmt: skip
    found = reasons(cluster)
    assert set(found) == {"wide", "deep"}
    assert re.fullmatch(r"Low CPUs: \d+ found, 4096 configured", found["wide"])
    assert re.fullmatch(r"Low TmpDisk: \d+ MB found, 4000000000 configured", found["deep"])


def test_a_key_that_differs_on_one_node_is_named(new_cluster):
    cluster = new_cluster(nodes=2)
    edit_conf(cluster, "KillWait=1", "KillWait=2")
    restart(cluster, "cn1")
    assert reasons(cluster) == {"cn1": "slurm.conf differs from the controller's in KillWait"}
    cluster.run("yhrun -w cn1 true")
    cluster.run("yhcontrol reconfigure")
    await_reasons(cluster, {})


def test_a_silent_reboot_fails_the_jobs_and_sets_the_node_down(new_cluster):
    cluster = new_cluster(nodes=2)
    job = cluster.hold("-N2")
    cluster.run("yhcluster stop cn1")
    (cluster.directory / "cn1/spool/boot").write_text("an earlier boot\n")
    cluster.run("yhcluster start cn1")
    assert reasons(cluster) == {"cn1": "Node silently failed and came back"}
    cluster.await_job(job, "NODE_FAIL")
    update(cluster, "cn1", "RESUME")
    restart(cluster, "cn1")
    cluster.await_idle()


def test_a_full_spool_drains_the_node_until_there_is_room(new_cluster):
    cluster = new_cluster(nodes=1)
    spool = cluster.directory / "cn0/spool"
    cluster.run("yhcluster stop cn0")
    # A torn ledger is rewritten by way of this name, and writes to /dev/full find no space.
    (spool / "ledger").write_bytes(b"\0")
    (spool / "ledger.new").symlink_to("/dev/full")
    cluster.run("yhcluster start cn0")
    assert "No space left on device" in cluster.attempt("yhrun true").err
    wait_until(lambda: "is drained: SlurmdSpoolDir is full" in cluster.log("ctl"), "the drain")
    (spool / "ledger.new").unlink()
    cluster.await_idle()
    cluster.run("yhrun true")


def test_a_health_check_runs_on_the_chosen_nodes_and_may_drain_them(new_cluster, program):
    check = program("check", "[ ! -e $0.body ] || . $0.body")
    cluster = new_cluster(nodes=2, HealthCheckProgram=check, HealthCheckNodeState="IDLE")
    cluster.hold("-w cn0")
    check.path.with_suffix(".body").write_text(
        f"{cluster.home}/bin/yhcontrol update NodeName=$SLURMD_NODENAME State=DRAIN Reason=hot"
    )
    edit_conf(cluster, "KillWait=1", "KillWait=1\nHealthCheckInterval=1")
    cluster.run("yhcontrol reconfigure")
    check.await_runs(2)
    assert set(check.runs()) == {"cn1"}
    await_reasons(cluster, {"cn1": "hot"})


@contextlib.contextmanager
def frozen(pid):
    """In a v1 freezer, a process does not die of SIGKILL until it is thawed."""
    own = re.search(r"^\d+:freezer:/(.*)", Path("/proc/self/cgroup").read_text(), re.MULTILINE)
    parent = Path("/sys/fs/cgroup/freezer", own[1]) if own else None
    if not parent or not os.access(parent, os.W_OK):
        pytest.skip("needs a v1 freezer")
    group = parent / f"yhrm-test-{pid}"
    group.mkdir()
    try:
        (group / "cgroup.procs").write_text(str(pid))
        (group / "freezer.state").write_text("FROZEN")
        wait_until(lambda: (group / "freezer.state").read_text() == "FROZEN\n", "the frost")
        yield
    finally:
        (group / "freezer.state").write_text("THAWED")
        kill(*map(int, (group / "cgroup.procs").read_text().split()))
        wait_until(lambda: not (group / "cgroup.procs").read_text(), "the thaw")
        group.rmdir()


def test_an_unkillable_task_is_named_and_its_node_returns_once_it_has_gone(new_cluster, program):
    alarm, epilog = program("alarm", "echo $SLURM_STEP_ID >$0.step"), program("epilog")
    cluster = new_cluster(
        nodes=2, UnkillableStepTimeout=1, UnkillableStepProgram=alarm, Epilog=epilog
    )
    step = cluster.launch("-N2", first="echo $$ >pid.$SLURMD_NODENAME")
    pid = int((cluster.work / "pid.cn1").read_text())
    wait_until(lambda: pid in cluster.processes("sleep"), "the task's program")
    with frozen(pid):
        cluster.run(f"yhcancel {step.job}")
        reason = f"Kill task failed: job {step.job}, step 0, process {pid} (sleep)"
        await_reasons(cluster, {"cn1": reason})
        cluster.await_job(step.job, "CANCELLED")
        assert cluster.node_states() == {"cn0": "idle", "cn1": "drain"}
        assert epilog.runs() == [f"cn0 {step.job}"]
    cluster.await_idle()
    assert epilog.runs() == [f"cn0 {step.job}", f"cn1 {step.job}"]
    told = alarm.path.with_suffix(".step")
    wait_until(lambda: told.exists() and told.read_text() == "0\n", "the step's id")
    assert alarm.runs() == [f"cn1 {step.job}"]
