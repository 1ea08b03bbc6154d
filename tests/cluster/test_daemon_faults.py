"""A controller, munged or yhd that is away, or that comes back under running jobs."""

import os
import signal

import pytest

from harness import GATE
from processes import kill, pause, resume, wait_until

CLIENTS = ["yhrun true", "yhalloc true", "yhinfo", "yhqueue", "yhcancel 1", "yhcontrol ping"]


def complaints_of_all_clients(cluster):
    commands = [cluster.start(line) for line in CLIENTS]
    return [command.wait().complaint for command in commands]


def test_every_command_says_that_the_controller_is_dead(new_cluster):
    cluster = new_cluster(nodes=1, MessageTimeout=2)
    kill(cluster.pid("ctl"))

    for complaint in complaints_of_all_clients(cluster):
        assert "Unable to contact slurm controller" in complaint
    assert "at localhost is DOWN\n" in cluster.attempt("yhcontrol ping").out


def test_commands_give_up_on_a_hung_controller_and_leave_no_job(new_cluster):
    cluster = new_cluster(nodes=1, MessageTimeout=2)
    pause(cluster.pid("ctl"))

    for complaint in complaints_of_all_clients(cluster):
        assert "has not answered in 2 s" in complaint
    resume(cluster.pid("ctl"))
    assert cluster.run("yhrun -Q --exclusive echo ran").out == "ran\n"
    cluster.await_idle()


def test_every_command_says_that_munged_is_dead(new_cluster):
    cluster = new_cluster(nodes=1)
    kill(cluster.pid("munge"))

    for complaint in complaints_of_all_clients(cluster):
        assert "munged" in complaint


def test_a_launch_waits_for_a_controller_that_is_starting(new_cluster):
    cluster = new_cluster(nodes=2)
    cluster.run("yhcluster stop ctl")
    step = cluster.start("yhrun -Q -N2 echo ran")
    cluster.run("yhcluster start ctl")

    assert step.succeed().lines == ["ran"] * 2
    assert len(cluster.queue("%i", "-t all")) == 1


def test_a_node_with_another_munge_key_is_said_to_fail_authentication(new_cluster):
    cluster = new_cluster(nodes=2)
    key, socket = cluster.work / "key", cluster.work / "socket"
    key.write_bytes(os.urandom(128))
    key.chmod(0o600)
    files = " ".join(f"--{name}-file={cluster.work}/{name}" for name in ("key", "pid", "seed"))
    cluster.start(f"munged --foreground --force --origin=127.0.0.1 --socket={socket} {files}")
    wait_until(socket.exists, "the second munged")
    conf = (cluster.directory / "slurm.conf").read_text()
    (cluster.directory / "cn1" / "slurm.conf").write_text(f"{conf}AuthInfo=socket={socket}\n")
    cluster.run("yhcluster stop cn1")

    assert "same munge key" in cluster.attempt("yhcluster start cn1").complaint
    assert "Authentication failed" in cluster.log("cn1")
    step = cluster.start("yhrun -w cn1 echo ran")
    step.await_error("cn1.*Authentication failed")
    wait_until(lambda: "Authentication failed" in cluster.run("yhinfo -R").out, "the reason")
    assert step.out == ""
    assert "timed out" not in step.err


def test_jobs_run_and_wait_on_across_a_controllers_crash(new_cluster, io):
    cluster = new_cluster(io=io, TreeWidth=2)
    running = cluster.launch("-N4 -n7", f"{GATE}; echo after")
    held = cluster.hold("-n1")
    waiting = cluster.enqueue("-n7", "echo later")
    kill(cluster.pid("ctl"))
    cluster.run("yhcluster start ctl")

    assert cluster.queue("%i %t") == [f"{waiting.job} PD", f"{running.job} R", f"{held} R"]
    cluster.open_gate()
    assert running.succeed().lines == ["after"] * 7
    assert (waiting.wait().code, waiting.out) == (0, "later\n" * 7)
    cluster.await_job(running.job, "COMPLETED")
    assert int(cluster.hold("-n1")) > int(waiting.job)


def test_a_step_that_ends_while_the_controller_is_dead_is_recorded_on_its_return(new_cluster):
    cluster = new_cluster(nodes=2)
    step = cluster.launch("-N2", f"{GATE}; echo after")
    kill(cluster.pid("ctl"))
    cluster.open_gate()
    step.await_lines(2)
    cluster.run("yhcluster start ctl")

    step.succeed()
    cluster.await_job(step.job, "COMPLETED")
    cluster.await_idle()


def test_a_job_can_be_cancelled_after_the_controllers_crash(new_cluster):
    cluster = new_cluster(nodes=2)
    step = cluster.launch("-N2")
    kill(cluster.pid("ctl"))
    cluster.run("yhcluster start ctl")
    cluster.run(f"yhcancel {step.job}")

    assert step.wait().code == 128 + signal.SIGTERM
    cluster.await_idle()


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM], ids=["killed", "stopped"])
def test_a_step_runs_on_while_its_nodes_daemon_restarts(new_cluster, io, number):
    cluster = new_cluster(io=io, TreeWidth=2)
    step = cluster.launch("-N4", f"{GATE}; echo after")
    os.kill(cluster.pid("cn0"), number)
    cluster.run("yhcluster start cn0")
    assert cluster.run("yhrun -w cn0 echo beside").out == "beside\n"
    cluster.open_gate()

    assert step.succeed().lines == ["after"] * 4
    cluster.await_idle()


def test_a_restarted_daemon_can_end_the_steps_of_the_one_before(new_cluster, io):
    cluster = new_cluster(nodes=1, io=io)
    step = cluster.launch("-n2")
    kill(cluster.pid("cn0"))
    cluster.run(f"yhcancel {step.job}")
    cluster.run("yhcluster start cn0")

    assert step.wait().code == 128 + signal.SIGTERM
    cluster.await_idle()
    assert cluster.processes("sleep") == []


def test_a_node_whose_spare_supervisor_was_killed_still_launches(new_cluster):
    cluster = new_cluster(nodes=1)
    kill(*wait_until(lambda: cluster.processes("yhstepd"), "the spare"))
    wait_until(lambda: "ended by a signal" in cluster.log("cn0"), "yhd to notice")

    assert cluster.run("yhrun echo ran").out == "ran\n"
