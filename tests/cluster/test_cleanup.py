"""Nothing that a task started outlives its job, with cgroups or with only a subreaper."""

import signal
from pathlib import Path

import pytest

from harness import GATE, ORDINARY_USER, nodes_named_in
from processes import kill, wait_until

# A child, one in a session of its own, and an orphan in yet another that ignores SIGTERM.
STRAYS = """
sleep 600 &
setsid sleep 600 &
(trap '' TERM HUP; setsid sh -c 'sleep 600 <&- >&- 2>&- &' &)
"""


@pytest.fixture(params=["v2", "none"], ids=["cgroup", "subreaper"])
def tracked(request, lend_cluster):
    owner = ORDINARY_USER if request.param == "none" else None
    with lend_cluster(nodes=2, owner=owner) as cluster:
        has_cgroups = cluster.paths()["cgroup"] != "none"
        if has_cgroups == (request.param == "v2"):
            yield cluster
            return
    pytest.skip("the user has cgroups" if has_cgroups else "needs root, or a delegated cgroup")


def launch_strays(cluster):
    step = cluster.launch("-N2", GATE, first=STRAYS)
    wait_until(lambda: len(cluster.processes("sleep")) == 6, "the strays to start")
    return step


def assert_clean_once_idle(cluster):
    cluster.await_idle()
    assert cluster.processes("sleep") + cluster.processes("flock") == []


def test_strays_die_when_the_tasks_exit_and_do_not_hold_up_yhrun(tracked):
    step = launch_strays(tracked)
    tracked.open_gate()

    step.succeed()
    assert_clean_once_idle(tracked)


def test_strays_die_when_the_job_is_cancelled(tracked):
    tracked.run(f"yhcancel {launch_strays(tracked).job}")
    assert_clean_once_idle(tracked)


def test_tasks_and_strays_die_when_yhrun_is_killed(tracked):
    launch_strays(tracked).signal(signal.SIGKILL)
    assert_clean_once_idle(tracked)


def test_tasks_and_strays_die_when_their_supervisor_is_killed(tracked):
    step = launch_strays(tracked)
    kill(tracked.supervisor("cn1"))

    assert nodes_named_in(step.wait().complaint) == {1}
    assert_clean_once_idle(tracked)


def test_a_stray_that_keeps_moving_to_a_new_pid_is_caught(tracked):
    hop = "hop() { [ -e gate ] && (($1)) && { hop $(($1 - 1)) & } || sleep 600; }"
    tracked.run("yhrun", f"{hop}; hop 300; sleep 0.05")

    assert_clean_once_idle(tracked)
    assert tracked.processes("bash") == []


def test_a_stopped_task_is_ended_too(tracked):
    step = tracked.launch("-N2", "kill -STOP $$; sleep 600")
    tracked.run(f"yhcancel {step.job}")

    assert step.wait().code > 128
    assert_clean_once_idle(tracked)


def test_one_steps_end_spares_the_processes_of_another(tracked):
    step = launch_strays(tracked)
    tracked.run("yhrun -N2", STRAYS)

    assert step.is_running()
    assert len(tracked.processes("sleep")) == 6


@pytest.mark.parametrize("tracked", ["v2"], indirect=True)
def test_a_step_has_a_cgroup_that_goes_with_it(tracked):
    step = tracked.launch("-w cn0", GATE, first="grep ^0:: /proc/self/cgroup")
    step.await_lines(1)
    *_, node, job, slot, leaf = Path(step.out.strip()).parts
    (group,) = (path for own in tracked.cgroups() if own.name == node for path in own.glob(job))
    tasks = group / slot / leaf
    assert (tasks / "cgroup.procs").read_text()
    own = tasks.stat().st_ino
    tracked.open_gate()

    def is_removed():  # the next step's may have the same name
        try:
            return tasks.stat().st_ino != own
        except FileNotFoundError:
            return True

    wait_until(is_removed, f"{tasks} to be removed")
