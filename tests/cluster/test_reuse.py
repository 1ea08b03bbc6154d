"""A step that moves into an earlier one's cgroups and spool files finds nothing of it there."""

import json
from pathlib import Path

import pytest

from harness import GATE, ORDINARY_USER
from processes import kill, wait_until

NOTE_GROUP = "sed -n 's/^0:://p' /proc/self/cgroup"
HEAVY = "dd if=/dev/zero of=/dev/null bs=80M count=20 status=none"


@pytest.fixture
def node(new_cluster):
    cluster = new_cluster(nodes=1)
    if cluster.paths()["cgroup"] == "none" or cluster.paths()["limits"] == "v2":
        pytest.skip("needs a cgroup v2 tree without controllers")
    return cluster


def step_group(cluster, output):
    """The parent of the group that tasks have printed."""
    job, step = Path(output.split()[0]).parts[-3:-1]
    (unified,) = (group for group in cluster.cgroups() if (group / "cgroup.kill").exists())
    return unified / job / step


def run_to_the_end(cluster, options="", script=":", **more):
    """Returns the step's group, once only a spare supervisor is left."""
    output = cluster.run(f"yhrun {options}", f"{NOTE_GROUP}; {script}", **more).out
    cluster.await_idle()
    wait_until(lambda: len(cluster.processes("yhstepd")) == 1, "a spare alone")
    return step_group(cluster, output)


def launch_in_a_used_group(cluster, options, script, **more):
    """A group is passed over if the kernel is slow to call it empty, so this may try again."""
    used = set()

    def attempt():
        used.add(run_to_the_end(cluster, options, script, **more))
        running = cluster.launch("", GATE, first=NOTE_GROUP)
        running.await_lines(1)
        running.group = step_group(cluster, running.out)
        if running.group in used:
            return running
        cluster.run(f"yhcancel {running.job}")
        return None

    return wait_until(attempt, "a group to serve again")


def figures(cluster, job):
    (step,) = json.loads(cluster.run(f"yhstat --json -j {job}.0").out)["steps"]
    return step


def test_the_figures_start_afresh(node):
    running = launch_in_a_used_group(node, "-n2", HEAVY)
    step = figures(node, running.job)

    assert step["NTasks"] == 1
    assert step["MaxRSS"] < 40 << 20


@pytest.mark.skipif(not ORDINARY_USER, reason="needs root")
def test_what_was_delegated_is_taken_back(node):
    tree = step_group(node, node.run("yhrun", NOTE_GROUP).out).parents[2]
    script = f"own=$({NOTE_GROUP}); chmod 666 {tree}/yhrm-${{own#*/yhrm-}}/../cgroup.procs"
    running = launch_in_a_used_group(node, "", script, user=ORDINARY_USER)
    status = (running.group / "cgroup.procs").stat()

    assert (status.st_uid, status.st_mode & 0o777) == (0, 0o644)


def test_a_group_that_had_a_limit_serves_no_other(node):
    if node.paths()["limits"] == "none":
        pytest.skip("needs a memory cgroup")
    limited = run_to_the_end(node, "--mem=50")

    wait_until(lambda: not limited.parent.exists(), "the group to go")
    assert run_to_the_end(node, "", HEAVY) != limited


def test_a_restarted_yhd_finds_the_later_step(node):
    running = launch_in_a_used_group(node, "", ":")
    kill(node.pid("cn0"))
    node.run("yhcluster start cn0")

    assert f"step {running.job}.0 is still running" in node.log("cn0")
    node.run(f"yhcancel {running.job}")
    node.await_idle()


def test_a_restarted_yhd_does_not_take_a_spare_for_the_earlier_step(node):
    group = run_to_the_end(node)
    kill(node.pid("cn0"))
    node.run("yhcluster start cn0")

    wait_until(lambda: not group.parent.exists(), "the group to go")
    assert "is still running" not in node.log("cn0")
    assert node.run("yhrun echo ran").out == "ran\n"
