"""Nodes that are dead or silent, at launch or later, at every depth of the step's tree."""

import re
import signal

import pytest

from harness import GATE, nodes_named_in
from processes import kill, pause, resume, wait_until


@pytest.fixture
def new_tree(new_cluster, io):
    """Makes a cluster with the shape of `tree`, to be harmed."""
    return lambda **keys: new_cluster(nodes=8, io=io, TreeWidth=2, **keys)


def daemons(cluster, numbers):
    return [cluster.pid(f"cn{number}") for number in numbers]


def await_healthy_nodes_free(cluster, bad):
    def others():
        states = cluster.node_states()
        return {state for node, state in states.items() if nodes_named_in(node) - bad}

    wait_until(lambda: others() == {"idle"}, lambda: f"idle nodes in {cluster.node_states()}")


def test_nodes_that_are_dead_at_launch_are_named_in_one_line(new_tree):
    cluster = new_tree()
    bad = {0, 2, 7}
    kill(*daemons(cluster, bad))
    complaint = cluster.attempt("yhrun -N8 sleep 600").complaint

    assert nodes_named_in(complaint) == bad
    assert "Connection refused" in complaint
    await_healthy_nodes_free(cluster, bad)
    assert cluster.processes("sleep") == []


def test_nodes_that_hang_at_launch_are_named_in_one_line_and_start_nothing_later(new_tree):
    cluster = new_tree(MessageTimeout=2)
    bad = {0, 2, 7}
    pause(*daemons(cluster, bad))
    complaint = cluster.attempt("yhrun -N8", "touch ran-$SLURMD_NODENAME; sleep 600").complaint

    assert nodes_named_in(complaint) == bad
    assert "no answer in 2 s" in complaint
    resume(*daemons(cluster, bad))
    cluster.await_idle()
    ran = " ".join(file.name for file in cluster.work.glob("ran-*"))
    assert nodes_named_in(ran) == set(range(8)) - bad
    assert cluster.processes("sleep") == []


def test_a_node_that_is_slow_at_launch_is_routed_round_and_then_joins(new_tree):
    cluster = new_tree(MessageTimeout=6)
    (cluster.work / "input").write_text("input\n")
    pause(cluster.pid("cn0"))
    with open(cluster.work / "input") as file:
        step = cluster.start("yhrun -N8 -l cat", stdin=file)
    step.await_lines(7)
    resume(cluster.pid("cn0"))

    assert step.succeed().lines == [f"{rank}: input" for rank in range(8)]


def test_a_daemon_that_is_restarted_during_the_launch_is_called_again(new_tree):
    cluster = new_tree()
    pause(cluster.pid("cn4"))
    step = cluster.start("yhrun -N8 printenv SLURMD_NODENAME")
    step.await_lines(4)
    kill(cluster.pid("cn4"))
    cluster.run("yhcluster start cn4")

    assert step.succeed().lines == [f"cn{number}" for number in range(8)]


@pytest.mark.parametrize("bad", [0, 2, 3], ids=["top", "middle", "leaf"])
def test_a_node_that_dies_under_a_step_is_the_only_one_named(new_tree, bad):
    cluster = new_tree()
    step = cluster.launch("-N8")
    cluster.crash(f"cn{bad}")

    assert nodes_named_in(step.wait().complaint) == {bad}
    await_healthy_nodes_free(cluster, {bad})
    assert cluster.processes("sleep") == []


def test_a_node_that_hangs_under_a_step_is_the_only_one_named(new_tree):
    cluster = new_tree(MessageTimeout=2, SlurmdTimeout=2)
    step = cluster.launch("-N8")
    hung = cluster.pid("cn4"), cluster.supervisor("cn4")
    pause(*hung)
    result = step.wait()

    assert result.code != 0
    assert nodes_named_in("".join(re.findall(".*(?:lost node|failed on).*", result.err))) == {4}
    await_healthy_nodes_free(cluster, {4})
    resume(*hung)
    cluster.await_idle()
    assert cluster.processes("sleep") == []


def test_a_relay_that_stalls_for_a_while_loses_no_output(tree):
    step = tree.launch("-N8 -l", f"{GATE}; seq 5000; touch wrote$SLURM_PROCID")
    relay = tree.supervisor("cn0")
    pause(relay)
    tree.open_gate()
    wait_until(lambda: len(list(tree.work.glob("wrote*"))) == 8, "the tasks to write")
    resume(relay)

    expected = sorted(f"{rank}: {line}" for rank in range(8) for line in range(1, 5001))
    assert step.succeed().lines == expected


def test_a_relay_that_dies_after_its_own_task_ended_loses_none_of_the_others_output(new_tree):
    cluster = new_tree()
    script = f"((SLURM_PROCID)) || exit 4; {GATE}; seq 5000; touch wrote$SLURM_PROCID"
    step = cluster.launch("-N8 -l", script, first="((SLURM_PROCID)) || echo $PPID >relay")
    step.await_error("task 0: Exited with exit code 4")
    relay = int((cluster.work / "relay").read_text())
    pause(relay)
    cluster.open_gate()
    wait_until(lambda: len(list(cluster.work.glob("wrote*"))) == 7, "the tasks to write")
    kill(relay)
    result = step.wait()

    assert result.complaint.endswith("task 0: Exited with exit code 4")
    assert result.lines == sorted(f"{rank}: {n}" for rank in range(1, 8) for n in range(1, 5001))


def test_a_killed_yhrun_takes_its_tasks_with_it_and_frees_the_nodes(tree):
    step = tree.launch("-N8 -n16", first="trap '' TERM")
    step.signal(signal.SIGKILL)

    tree.await_idle()
    assert tree.processes("sleep") == []
    assert tree.job(step.job, "%T %r") == "TIMEOUT InactiveLimit"


def test_a_launch_on_256_nodes_names_only_the_three_that_are_paused(new_cluster):
    cluster = new_cluster(nodes=256, cpus=1, find_leaks=False, MessageTimeout=5)
    bad = {16, 17, 200}  # the head of a subtree, a node below it, and a leaf elsewhere
    pause(*daemons(cluster, bad))
    result = cluster.attempt("yhrun -N256 printenv SLURMD_NODENAME")

    assert nodes_named_in(result.complaint) == bad
    assert nodes_named_in(result.out) == set(range(256)) - bad


def test_a_step_outlasts_a_suspended_yhrun(new_cluster):
    cluster = new_cluster(TreeWidth=2, MessageTimeout=2, SlurmdTimeout=2)
    step = cluster.launch("-N4", "sleep 5; echo after; touch wrote$SLURM_PROCID")
    pause(step.pid)
    wait_until(lambda: len(list(cluster.work.glob("wrote*"))) == 4, "the tasks to finish")
    resume(step.pid)

    assert step.succeed().lines == ["after"] * 4


@pytest.mark.parametrize("in_job", [False, True])
def test_with_no_kill_the_nodes_below_a_dead_one_go_on_with_all_their_output(new_tree, in_job):
    cluster = new_tree(SlurmdTimeout=1, MessageTimeout=1)
    job = f"--jobid={cluster.hold('-N8 --no-kill')}" if in_job else ""
    step = cluster.launch(f"{job} -N8 -l --no-kill", f"seq 500; {GATE}; seq 501 1000")
    step.await_lines(8 * 500)
    cluster.crash("cn4")
    step.await_error(r"goes on without cn4: ")
    cluster.await_node("cn4", "down*")
    assert cluster.job(step.job, "%T %D") == "RUNNING 7"
    cluster.open_gate()
    result = step.wait()

    assert result.code == 1 and nodes_named_in(result.complaint) == {4}
    assert result.lines == sorted(
        f"{rank}: {n}" for rank in range(8) for n in range(1, 501 if rank == 4 else 1001)
    )
    if in_job:
        cluster.run(f"yhcancel {step.job}")
    await_healthy_nodes_free(cluster, {4})
