"""Signals for all of a step's processes, which are frozen meanwhile."""

import signal

import pytest

from harness import GATE
from processes import is_stopped, kill, wait_until


@pytest.fixture
def patient(lend_cluster):
    """Where a process that misses SIGTERM outlasts the test."""
    with lend_cluster(nodes=1, KillWait=600) as cluster:
        if cluster.paths()["cgroup"] == "none":
            pytest.skip("needs root, or a delegated cgroup")
        yield cluster


def tasks_group(cluster):
    """The one that has tasks, and not the spare's."""
    files = (file for node in cluster.cgroups() for file in node.glob("*/*/tasks/cgroup.freeze"))
    (group,) = (file.parent for file in files if file.with_name("cgroup.procs").read_text())
    return group


@pytest.mark.parametrize("cancel", ["yhcancel", "yhcancel -s TERM"])
def test_sigterm_reaches_a_process_in_another_session(patient, cancel):
    stray = "trap 'echo stray; exit' TERM; echo ready; sleep 600 & wait"
    step = patient.launch("", f'setsid bash -c "{stray}" & trap "wait; exit" TERM; wait')
    step.await_lines(1)
    patient.run(f"{cancel} {step.job}")
    assert step.wait().out == "ready\nstray\n"


def test_sigterm_reaches_processes_that_are_forking(patient):
    spawner = "for _ in {1..200}; do setsid sleep 600 & done; wait"
    # The task's `cat` ends only when all of them have let go of its pipe.
    script = f"for _ in 1 2 3 4; do setsid bash -c '{spawner}' & done"
    step = patient.launch("", f"exec < <({script}); trap '' TERM; exec cat")
    wait_until(lambda: patient.processes("sleep") and patient.processes("cat"), "the first forks")
    patient.run(f"yhcancel {step.job}")
    step.wait()
    patient.await_idle()


def test_sigterm_reaches_a_task_that_has_moved_to_a_group_of_its_own(patient):
    step = patient.launch("", first="echo $$")
    step.await_lines(1)
    inner = tasks_group(patient) / "inner"
    inner.mkdir()
    (inner / "cgroup.procs").write_text(step.out)
    patient.run(f"yhcancel {step.job}")
    assert step.wait().code == 128 + signal.SIGTERM


def test_stop_and_cont_reach_a_process_in_another_session(patient):
    step = patient.launch("", f"setsid sleep 600 & {GATE}")
    (stray,) = wait_until(lambda: patient.processes("sleep"), "the stray")
    patient.run(f"yhcancel -s STOP {step.job}")
    wait_until(lambda: is_stopped(stray), "the stop")
    patient.run(f"yhcancel -s CONT {step.job}")
    wait_until(lambda: not is_stopped(stray), "the stray to go on")
    patient.open_gate()
    step.succeed()


def test_a_task_epilog_is_spared(patient, program):
    epilog = program("epilog", "$GATE && touch $0.over")
    step = patient.launch(f"--task-epilog {epilog}", "true")
    epilog.await_runs(1)
    patient.run(f"yhcancel -s TERM {step.job}")
    patient.run(f"yhcancel {step.job}")
    wait_until(lambda: "cancelled" in step.err.lower(), "word of the cancellation")
    epilog.open_gate()
    patient.await_idle()
    assert epilog.path.with_suffix(".over").exists()


def test_tasks_do_not_stay_frozen_when_their_supervisor_dies(patient):
    patient.launch("")
    tasks = tasks_group(patient)
    (tasks / "cgroup.freeze").write_text("1")
    kill(patient.supervisor("cn0"))
    patient.await_idle()
    assert not tasks.exists()
