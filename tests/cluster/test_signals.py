"""What yhrun does with the signals that it gets (manual, §5.1.2 and §5.1.4)."""

import signal
import time

import pytest

from harness import FOREVER, GATE
from processes import pause, resume, wait_until
from terminal import Terminal

IDLE = "sleep 600 & wait"


def interrupt_until_aborted(send, heard):
    """On a busy machine, two interrupts may fall more than a second apart."""

    def interrupt():
        before = heard().count("yhrun: ")
        send()
        wait_until(lambda: heard().count("yhrun: ") > before, "an answer to the interrupt")
        return "sending Ctrl-C to job" in heard()

    wait_until(interrupt, "the step to be aborted")


@pytest.mark.parametrize("name", ["USR1", "USR2", "ALRM"])
def test_a_user_signal_is_passed_to_every_task(tree, name):
    step = tree.launch("-N8 -n16", IDLE, first=f"trap 'echo {name}; exit 0' {name}")
    step.signal(signal.Signals[f"SIG{name}"])
    result = step.wait()

    assert (result.code, result.lines) == (0, [name] * 16)


@pytest.mark.parametrize("name", ["TERM", "QUIT", "HUP"])
def test_a_terminating_signal_ends_even_tasks_that_ignore_it(tree, name):
    step = tree.launch("-N8", first="trap '' TERM QUIT HUP INT")
    step.signal(signal.Signals[f"SIG{name}"])
    result = step.wait()

    assert result.code == 128 + signal.SIGKILL
    assert "yhrun: forcing job termination\n" in result.err
    assert tree.processes("sleep") == []
    tree.await_job(step.job, "CANCELLED")


def test_sigcont_is_not_passed_on(cluster):
    step = cluster.launch("-N2", GATE, first="trap 'echo continued' CONT")
    pause(step.pid)
    resume(step.pid)
    step.signal(signal.SIGINT)
    step.await_error("tasks 0-1: ")
    cluster.open_gate()
    result = step.wait()

    assert (result.code, result.out) == (0, "")


def test_under_nohup_a_hangup_changes_nothing(cluster):
    step = cluster.start("nohup yhrun", f"echo before; {GATE}; echo after")
    step.await_lines(1)
    step.signal(signal.SIGHUP)
    cluster.open_gate()

    assert step.succeed().out == "before\nafter\n"


def test_interrupts_a_second_apart_show_the_tasks_states_and_harm_none(cluster):
    script = f"case $SLURM_PROCID in 0) exit 0;; 7) exit 1;; esac; {GATE}; echo done"
    step = cluster.launch("-n8", script)
    step.await_error("task 7: Exited with exit code 1")

    def ask():
        before = len(step.err)
        step.signal(signal.SIGINT)
        wait_until(lambda: len(step.err) > before, "an answer to the interrupt")
        time.sleep(1.1)
        return step.err[before:].splitlines()

    states = [
        "yhrun: interrupt (one more within 1 sec to abort)",
        "yhrun: task 7: exited abnormally",
        "yhrun: task 0: exited",
        "yhrun: tasks 1-6: running",
    ]
    ask()
    wait_until(lambda: ask() == states, lambda: f"{states} from {step}")
    cluster.open_gate()
    assert step.wait().lines == ["done"] * 6


def test_ctrl_c_twice_interrupts_the_tasks(tree):
    script = f"trap 'echo caught; exit 9' INT; echo ready; {IDLE}"
    with Terminal(tree, "yhrun -N8", script) as terminal:
        terminal.await_text("ready", times=8)
        interrupt_until_aborted(lambda: terminal.type("\x03"), terminal.screen)

        assert terminal.command.wait().code == 9
        terminal.await_text("caught", times=8)


def test_tasks_that_ignore_ctrl_c_are_killed(cluster):
    step = cluster.launch("-N2", FOREVER, first="trap '' INT")
    interrupt_until_aborted(lambda: step.signal(signal.SIGINT), lambda: step.err)

    assert step.wait().code == 128 + signal.SIGKILL
    assert f"yhrun: sending Ctrl-C to job {step.job}.0\n" in step.err
    cluster.await_job(step.job, "CANCELLED")


def test_one_interrupt_withdraws_a_waiting_job(cluster):
    cluster.hold("-N4 --exclusive")
    step = cluster.enqueue("-N1")
    step.signal(signal.SIGINT)

    assert step.wait().code == 128 + signal.SIGINT
    cluster.await_job(step.job, "CANCELLED")
