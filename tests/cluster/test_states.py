"""The states that nodes and jobs pass through (manual, §2.2)."""

from harness import GATE
from processes import kill, pause, resume


def test_nodes_go_from_idle_to_allocated_and_back(cluster):
    step = cluster.launch("-N2 -n3", GATE)
    assert cluster.node_states() == {"cn0": "alloc", "cn1": "mix", "cn2": "idle", "cn3": "idle"}
    assert cluster.job(step.job) == "RUNNING"
    cluster.open_gate()
    step.succeed()

    cluster.await_idle()
    assert cluster.job(step.job) == "COMPLETED"


def test_a_node_is_unknown_until_a_new_controller_hears_from_it(new_cluster):
    cluster = new_cluster(nodes=2)
    cluster.run("yhcluster stop cn1")
    cluster.run("yhcluster stop ctl")
    cluster.run("yhcluster start ctl")
    cluster.await_node("cn0", "idle")
    assert cluster.node_states()["cn1"] in ("unk", "unk*")
    cluster.run("yhcluster start cn1")

    assert cluster.node_states()["cn1"] == "idle"


def test_a_silent_node_goes_down_and_returns_by_itself(new_cluster):
    cluster = new_cluster(nodes=2, SlurmdTimeout=2)
    kill(cluster.pid("cn0"))
    cluster.await_node("cn0", "down*")
    assert cluster.run("yhrun printenv SLURMD_NODENAME").out == "cn1\n"
    assert cluster.run("yhinfo -R -h -o '%E: %N'").out == "Not responding: cn0\n"
    step = cluster.enqueue("-w cn0", "echo ran")
    assert "cn0 is down: Not responding" in step.err
    cluster.run("yhcluster start cn0")

    assert (step.wait().code, step.out) == (0, "ran\n")
    cluster.await_idle()


def test_a_node_that_goes_down_fails_its_job_and_frees_the_others(new_cluster):
    cluster = new_cluster(nodes=2, SlurmdTimeout=2)
    job = cluster.hold("-N2 --exclusive")
    kill(cluster.pid("cn1"))
    cluster.await_node("cn0", "idle")
    cluster.run("yhcluster start cn1")

    cluster.await_job(job, "NODE_FAIL")


def test_a_job_is_completing_until_its_tasks_have_gone(new_cluster):
    cluster = new_cluster(nodes=2, KillWait=600)
    step = cluster.launch("-N2", f"((SLURM_PROCID)) && {GATE}; true", first="trap '' TERM")
    other = cluster.hold("-w cn1")
    cluster.run(f"yhcancel {step.job}")
    assert cluster.job(step.job) == "COMPLETING"
    assert cluster.node_states()["cn1"] == "alloc+"
    cluster.run(f"yhcancel {other}")
    cluster.await_node("cn1", "comp")
    cluster.await_node("cn0", "idle")
    waiter = cluster.enqueue("-w cn1 --exclusive")
    cluster.open_gate()

    assert waiter.wait().code == 0
    assert cluster.job(step.job) == "CANCELLED"


def test_a_paused_node_is_starred_and_holds_up_only_its_own_release(new_cluster):
    cluster = new_cluster(TreeWidth=2, MessageTimeout=2)
    job = cluster.hold("-N4 --exclusive")
    pause(cluster.pid("cn0"))
    cluster.run(f"yhcancel {job}")
    cluster.await_node("cn0", "comp*")
    assert cluster.run("yhinfo -h -t no_respond -o %N").out == "cn0\n"
    assert cluster.run("yhrun -Q -N3 printenv SLURMD_NODENAME").lines == ["cn1", "cn2", "cn3"]
    resume(cluster.pid("cn0"))

    cluster.await_idle()
