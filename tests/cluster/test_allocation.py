"""yhalloc, and the steps that run in its jobs (manual, §4.1.3 and §5.1.1)."""

import re
import signal

from harness import GATE
from processes import wait_until
from terminal import Terminal

WHERE = "printenv SLURMD_NODENAME"


def test_the_job_lasts_as_long_as_the_command_and_takes_its_exit_code(cluster):
    result = cluster.attempt("yhalloc -N2", "yhqueue -h -o '%i %T %N'; exit 7")
    job, state, nodes = result.out.split()

    assert (result.code, state, nodes) == (7, "RUNNING", "cn[0-1]")
    assert result.err.splitlines() == [
        f"yhalloc: Granted job allocation {job}",
        f"yhalloc: Relinquishing job allocation {job}",
    ]
    cluster.await_job(job, "FAILED")


def test_with_no_command_the_user_gets_a_shell(cluster):
    with Terminal(cluster, "yhalloc -N2 -n4", env={"SHELL": "/bin/sh"}) as terminal:
        terminal.await_text("Granted job allocation")
        terminal.type(f"yhrun {WHERE}\n")
        terminal.await_text("cn0\n", times=2)
        terminal.await_text("cn1\n", times=2)
        wait_until(lambda: not cluster.processes("yhrun"), "the step's end")
        terminal.type("exit\n")
        terminal.await_text("Relinquishing job allocation")

        assert terminal.command.wait().code == 0


def test_steps_take_the_jobs_shape_unless_they_say_otherwise(cluster):
    script = f"yhrun {WHERE} | sort; echo; yhrun -n1 {WHERE}; echo; yhrun -N1 -n2 -w cn1 {WHERE}"
    result = cluster.run("yhalloc -Q -N2 -n4", script)

    assert result.out == "cn0\ncn0\ncn1\ncn1\n\ncn0\n\ncn1\ncn1\n"


def test_steps_are_numbered_and_one_that_fails_does_not_end_the_job(cluster):
    script = "for i in 1 2 3; do yhrun sh -c 'echo $SLURM_STEPID; exit 1' 2>/dev/null; done; true"
    assert cluster.run("yhalloc -Q", script).out == "0\n1\n2\n"


def test_a_task_can_start_a_step_of_its_own_job(cluster):
    script = f"((SLURM_PROCID)) || yhrun -N2 -n2 {WHERE}"
    assert cluster.run("yhrun -N2", script).lines == ["cn0", "cn1"]


def test_without_a_shell_the_job_stays_for_steps_until_it_is_cancelled(cluster):
    job = cluster.hold("-w cn[1-2]")

    assert cluster.run(f"yhrun --jobid={job} {WHERE}").lines == ["cn1", "cn2"]
    assert cluster.run(f"yhrun -x cn1 {WHERE}", env={"SLURM_JOBID": job}).lines == ["cn2"]
    assert cluster.job(job) == "RUNNING"
    cluster.run(f"yhcancel {job}")
    cluster.await_job(job, "CANCELLED")
    late = cluster.attempt(f"yhrun --jobid={job} true")
    assert "already completing or completed" in late.complaint


def test_steps_share_the_jobs_cpus(cluster):
    job = cluster.hold("-N1 -n2")
    cluster.launch(f"--jobid={job} -n2")

    assert cluster.run(f"yhrun --jobid={job} -n2 echo too").lines == ["too"] * 2


def test_an_exclusive_step_waits_for_cpus_and_says_which_step_has_them(cluster):
    job = cluster.hold("-N1 -n2")
    first = cluster.launch(f"--jobid={job} -n2 --exclusive", GATE)
    second = cluster.start(f"yhrun --jobid={job} -n1 --exclusive echo ran")
    second.await_error(rf"\b{job}\.0\b")
    assert second.out == ""
    cluster.open_gate()

    first.succeed()
    assert (second.wait().code, second.out) == (0, "ran\n")
    assert second.err.endswith(f"yhrun: Step created for job {job}\n")


def test_a_step_that_its_job_cannot_hold_is_refused(cluster):
    job = cluster.hold("-w cn0 --mem=100")
    for options, cause in {
        "-N2": f"2 nodes were asked for, and job {job} has 1",
        "-n2": "Use --overcommit",
        "-w cn3": f"cn3 is not among job {job}'s nodes",
        "--mem=200": "Memory specification can not be satisfied",
    }.items():
        assert cause in cluster.attempt(f"yhrun --jobid={job} {options} true").complaint
    assert cluster.run(f"yhrun --jobid={job} -n3 -O echo ran").lines == ["ran"] * 3


def test_a_steps_time_limit_ends_it_and_not_its_job(cluster):
    job = cluster.hold("-N1")
    result = cluster.attempt(f"yhrun --jobid={job} -t 0:01 sleep 600")

    assert result.code != 0
    assert re.search(rf"step {job}\.0 .*time limit", result.err)
    assert cluster.job(job) == "RUNNING"


def test_the_commands_end_ends_the_steps_that_it_left(cluster):
    script = "yhrun sh -c 'echo >up; exec sleep 600' 2>/dev/null & read <up"
    cluster.run("mkfifo up")
    cluster.run("yhalloc -Q", script)
    cluster.await_idle()

    assert cluster.processes("sleep") == []


def test_yhalloc_waits_for_resources_and_says_so(cluster):
    holder = cluster.hold("-n8")
    command = cluster.start("yhalloc echo ran")
    job = command.await_error(r"job (\d+) queued and waiting for resources")[1]
    cluster.run(f"yhcancel {holder}")

    assert (command.wait().code, command.out) == (0, "ran\n")
    assert f"yhalloc: Granted job allocation {job}\n" in command.err


def test_a_cancelled_allocation_says_so_and_leaves_the_command_to_finish(cluster):
    command = cluster.start("yhalloc", f"{GATE}; echo finished")
    job = command.await_error(r"Granted job allocation (\d+)\n")[1]
    cluster.run(f"yhcancel {job}")
    command.await_error(f"Job allocation {job} has been revoked")
    cluster.open_gate()

    assert command.wait().out == "finished\n"


def test_a_killed_yhalloc_gives_up_its_nodes(cluster):
    command = cluster.start("yhalloc -N4", GATE)
    job = command.await_error(r"Granted job allocation (\d+)\n")[1]
    command.signal(signal.SIGKILL)

    cluster.await_idle()
    assert cluster.job(job, "%T %r") == "TIMEOUT InactiveLimit"


def test_a_missing_command_gives_the_job_back(cluster):
    result = cluster.attempt("yhalloc -Q ./absent")

    assert "cannot run ./absent: No such file or directory" in result.complaint
    cluster.await_idle()
