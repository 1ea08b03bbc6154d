"""yhattach: a second pair of eyes on a running step."""

import pytest

from harness import GATE


def test_it_shows_recent_output_and_then_follows_to_the_end(tree):
    step = tree.launch("-N8", f"{GATE}; echo late; echo error >&2", first="echo early")
    step.await_lines(8)
    watchers = [tree.start(f"yhattach {options} {step.job}.0") for options in ("-l", "")]
    for watcher in watchers:
        watcher.await_lines(8)
    tree.open_gate()
    labelled, plain = (watcher.wait() for watcher in watchers)

    assert labelled.lines == [f"{rank}: {word}" for rank in range(8) for word in ("early", "late")]
    assert (plain.code, plain.err) == (0, "error\n" * 8)
    assert plain.lines == step.wait().lines


def test_a_filter_picks_one_task_and_leaving_harms_nothing(cluster):
    step = cluster.launch("-n3", GATE, first="echo $SLURM_PROCID")
    step.await_lines(3)
    watcher = cluster.start(f"yhattach --output-filter=1 {step.job}.0")
    watcher.await_lines(1)
    watcher.discard()
    cluster.open_gate()

    assert watcher.out == "1\n"
    assert step.succeed().lines == ["0", "1", "2"]


def test_one_that_does_not_read_does_not_hold_up_the_tasks(cluster):
    script = f"{GATE}; head -c 50000000 /dev/zero"
    step = cluster.launch("-o /dev/null", script, first="echo early")
    watcher = cluster.start("", f"yhattach {step.job}.0 | (head -n1; exec sleep 600)")
    watcher.await_lines(1)
    cluster.open_gate()

    assert step.wait().code == 0
    cluster.await_idle()


def test_a_step_that_is_not_running_is_refused(cluster):
    job = cluster.hold("")
    assert "has no running step 0" in cluster.attempt(f"yhattach {job}.0").complaint
    assert "JOB.STEP" in cluster.attempt(f"sattach {job}").complaint


@pytest.mark.root("to be two users")
def test_another_users_step_is_refused(cluster):
    step = cluster.launch("", user="daemon")
    refusal = cluster.attempt(f"yhattach {step.job}.0", user="nobody")
    assert "Access/permission denied" in refusal.complaint
