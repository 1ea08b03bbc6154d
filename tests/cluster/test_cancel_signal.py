"""yhcancel --signal. Real-time signals queue, so a task can count them exactly."""

import signal

import pytest

from harness import FOREVER, GATE
from processes import kill, pause, resume, wait_until

COUNTED = signal.SIGRTMIN + 1
LAST = signal.SIGRTMIN + 2

COUNTER = f"""
import os, signal
numbers = {{{COUNTED:d}, {LAST:d}}}
signal.pthread_sigmask(signal.SIG_BLOCK, numbers)
print("ready", flush=True)
while signal.sigwait(numbers) != {LAST:d}:
    print("got", os.environ["SLURMD_NODENAME"], flush=True)
"""


def start_counters(cluster, options, count):
    (cluster.work / "counter.py").write_text(COUNTER)
    step = cluster.launch(options, "exec /usr/bin/python3 -S counter.py")
    step.await_lines(count)
    return step


def signalled_nodes(cluster, step, target):
    cluster.run(f"yhcancel -s {LAST:d} {target}")
    return [line.split()[1] for line in step.succeed().lines if line != "ready"]


def test_every_task_on_a_deep_tree_gets_each_signal(tree):
    step = start_counters(tree, "-N8", 8)
    tree.run(f"yhcancel -s {COUNTED:d} {step.job}")
    tree.run(f"yhcancel --signal={COUNTED:d} {step.job}.0")

    assert signalled_nodes(tree, step, step.job) == sorted([f"cn{n}" for n in range(8)] * 2)


def test_a_signal_goes_to_one_step_or_to_all_of_a_jobs(cluster):
    job = cluster.hold("-N3")
    first = start_counters(cluster, f"--jobid {job} -N1 -n1 -w cn0", 1)
    second = start_counters(cluster, f"--jobid {job} -N2 -n2 -w cn[0-1]", 2)
    cluster.run(f"yhcancel -s {COUNTED:d} {job}.1")
    cluster.run(f"yhcancel -s {COUNTED:d} {job}")

    assert signalled_nodes(cluster, first, f"{job}.0") == ["cn0"]
    assert signalled_nodes(cluster, second, f"{job}.1") == ["cn0", "cn0", "cn1", "cn1"]
    cluster.run(f"yhcancel -s term {job}")
    assert cluster.job(job) == "RUNNING"


def test_a_request_that_is_repeated_to_a_new_controller_signals_once(new_cluster):
    cluster = new_cluster(nodes=2)
    step = start_counters(cluster, "-N2", 2)
    pause(cluster.pid("cn1"))
    sender = cluster.start(f"yhcancel -s {COUNTED:d} {step.job}")
    wait_until(lambda: "got cn0" in step.out, "the first delivery")
    kill(cluster.pid("ctl"))
    resume(cluster.pid("cn1"))
    cluster.run("yhcluster start ctl")
    sender.succeed()

    assert signalled_nodes(cluster, step, step.job) == ["cn0", "cn1"]


def test_nodes_below_a_bypassed_one_are_signalled_once(new_cluster):
    cluster = new_cluster(TreeWidth=2, MessageTimeout=5)
    step = start_counters(cluster, "-N4", 4)
    pause(cluster.pid("cn0"))
    sender = cluster.start(f"yhcancel -s {COUNTED:d} {step.job}")
    wait_until(lambda: "got cn1" in step.out, "the bypass")
    resume(cluster.pid("cn0"))
    sender.succeed()

    assert signalled_nodes(cluster, step, step.job) == ["cn0", "cn1", "cn2", "cn3"]


def test_a_node_that_does_not_answer_is_named(new_cluster):
    cluster = new_cluster(nodes=2, MessageTimeout=2)
    step = cluster.launch("-N2")
    pause(cluster.pid("cn1"))
    result = cluster.attempt(f"yhcancel -s cont {step.job}")
    resume(cluster.pid("cn1"))

    assert "No answer from cn1" in result.complaint


def test_filters_choose_the_running_jobs_and_pass_over_those_that_wait(cluster):
    step = cluster.launch("-n8 -J mine", "sleep 600 & wait", first="trap 'echo hi; exit 0' USR1")
    waiting = cluster.enqueue("-n8 -J mine", GATE)

    assert "pending" in cluster.attempt(f"yhcancel -s usr1 {waiting.job}").complaint
    cluster.run("yhcancel -s usr1 -n mine")
    assert step.succeed().lines == ["hi"] * 8


def test_kill_cancels(cluster):
    job = cluster.hold("-N1")
    step = cluster.launch(f"--jobid {job}", FOREVER)
    cluster.run(f"yhcancel -s KILL {job}.0")

    assert step.wait().code != 0
    assert cluster.job(job) == "RUNNING"
    cluster.run(f"yhcancel -s 9 {job}")
    cluster.await_job(job, "CANCELLED")


def test_unknown_signals_jobs_and_steps_are_refused(cluster):
    job = cluster.hold("-N1")

    assert "'usr3' is not a signal" in cluster.attempt(f"yhcancel -s usr3 {job}").complaint
    assert "Invalid job id" in cluster.attempt("yhcancel -s hup 999999").complaint
    assert "has no step 4" in cluster.attempt(f"yhcancel -s hup {job}.4").complaint


@pytest.mark.root("to act as another user")
def test_one_user_cannot_signal_anothers_job(cluster):
    step = start_counters(cluster, "-N1", 1)
    result = cluster.attempt(f"yhcancel -s {COUNTED:d} {step.job}", user="nobody")

    assert "Access/permission denied" in result.complaint
    assert signalled_nodes(cluster, step, step.job) == []
