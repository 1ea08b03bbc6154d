"""Power saving, with programs that really stop and start the nodes' daemons."""

import pytest

from processes import wait_until
from site_programs import await_reasons, restart, update
from submitting import submit


@pytest.fixture
def saving(new_cluster, program):
    def make(waking="$GATE", **keys):
        setup = "cd $(dirname $SLURM_CONF); PATH=$PWD/../bin:$PATH; exec 2>>errors"
        each = 'for node in $(yhcontrol show hostnames "$1"); do yhcluster %s $node --dir .; done'
        suspend = program("suspend", f"{setup}; {each % 'stop'}; touch asleep")
        resume = program("resume", f"{setup}; {waking}; {each % 'start'}")
        keys = {"SuspendTimeout": 1, "SuspendExcNodes": "cn0", **keys}
        cluster = new_cluster(nodes=3, SuspendProgram=suspend, ResumeProgram=resume, **keys)
        cluster.resume = resume
        return cluster

    return make


def await_sleep(cluster, states):
    wait_until((cluster.directory / "asleep").exists, "SuspendProgram")
    wait_until(lambda: list(cluster.node_states().values()) == states, cluster.node_states)


def test_idle_nodes_sleep_and_a_job_that_needs_one_waits_for_it_to_wake(saving):
    cluster = saving(SuspendTime=2)
    await_sleep(cluster, ["idle", "idle~", "idle~"])
    wait_until(lambda: len(cluster.processes("yhd")) == 1, (cluster.directory / "errors").read_text)
    assert cluster.run("yhrun printenv SLURMD_NODENAME").out == "cn0\n"
    job = submit(cluster, "-N2 --wrap 'yhrun printenv SLURMD_NODENAME'")
    cluster.await_job(job, "CONFIGURING")
    cluster.resume.await_runs(1)
    assert "nodes to power up" in cluster.run(f"yhqueue --why {job}").out
    restart(cluster, "ctl")
    assert cluster.job(job, "%T %M") == "CONFIGURING 0:00"
    assert cluster.node_states()["cn2"] == "idle~"
    cluster.resume.open_gate()
    cluster.run(f"yhwait {job}")
    assert sorted((cluster.work / f"slurm-{job}.out").read_text().split()) == ["cn0", "cn1"]
    assert len(cluster.resume.runs()) == 1


def test_yhrun_wakes_nodes_that_an_administrator_has_powered_down(saving):
    cluster = saving(waking="true")
    update(cluster, "cn[0-2]", "POWER_DOWN")
    await_sleep(cluster, ["idle~"] * 3)
    assert cluster.attempt("yhrun -N3 echo ran").out == "ran\n" * 3
    cluster.await_idle()


def test_a_node_that_fails_to_wake_goes_down_and_its_job_is_requeued(saving, program):
    failed = program("failed")
    cluster = saving(waking="exit 1", ResumeTimeout=1, ResumeFailProgram=failed)
    update(cluster, "cn1", "POWER_DOWN")
    await_sleep(cluster, ["idle", "idle~", "idle"])
    job = submit(cluster, "-w cn1 --wrap true")
    await_reasons(cluster, {"cn1": "ResumeTimeout reached"})
    failed.await_runs(1)
    assert cluster.job(job) == "PENDING"
    assert "Restarts=1" in cluster.run(f"yhcontrol show job {job}").out
    assert "ResumeProgram failed for cn1" in cluster.log("ctl")
    cluster.await_node("cn1", "down~")
    update(cluster, "cn1", "RESUME")
    cluster.await_node("cn1", "idle~")


def test_a_sleeping_node_that_is_resumed_sleeps_until_it_is_needed(saving):
    cluster = saving(waking=":")
    update(cluster, "cn1", "POWER_DOWN")
    await_sleep(cluster, ["idle", "idle~", "idle"])
    update(cluster, "cn1", "DOWN")
    update(cluster, "cn1", "RESUME")
    assert cluster.node_states()["cn1"] == "idle~"
    assert cluster.run("yhrun -Q -w cn1 echo awake").out == "awake\n"
