"""Checkpoints that cannot be taken. Those that can are in test_checkpoint_guest.py."""

import pytest

from harness import GATE, ORDINARY_USER


def assert_unharmed(cluster, step):
    cluster.open_gate()
    assert step.wait().code == 0
    assert not list(cluster.work.rglob("*.ckpt*"))


def test_a_node_without_privilege_says_what_it_needs(new_cluster):
    cluster = new_cluster(nodes=1, owner=ORDINARY_USER)
    step = cluster.launch("", GATE)
    result = cluster.attempt(f"yhcontrol checkpoint vacate {step.job}.0")
    assert result.code == 1 and "need a yhd that runs as root" in result.err
    assert_unharmed(cluster, step)


@pytest.mark.root("to run CRIU")
def test_what_criu_cannot_save_is_named_and_runs_on(cluster):
    step = cluster.launch("", GATE, first="mkfifo pipe; exec 7<>pipe")
    result = cluster.attempt(f"yhcontrol checkpoint vacate {step.job} MaxWait=60")
    assert result.code == 1 and f"job {step.job} has failed: step 0 on cn0: task 0: " in result.err
    assert_unharmed(cluster, step)


@pytest.mark.parametrize(
    "words, complaint",
    [
        ("create 99999", "Invalid job id"),
        ("restart 99999", "99999"),
        ("restart 1.0", "--restart-dir"),
        ("create 1 StickToNodes", "does not go with"),
        ("create 1 MaxWait=soon", "soon"),
        ("create", "needs create, vacate or restart"),
    ],
)
def test_a_mistake_is_named(cluster, words, complaint):
    result = cluster.attempt(f"yhcontrol checkpoint {words}")
    assert result.code == 1 and complaint in result.err


def test_a_missing_image_is_named(cluster):
    result = cluster.attempt("yhrun --restart-dir=nowhere true")
    assert result.code == 1 and "nowhere/task.0.ckpt: No such file" in result.err


def test_yhrun_cr_gives_its_steps_output_and_exit_code(cluster):
    result = cluster.attempt("yhrun_cr -N2", "echo $SLURM_PROCID; exit 3")
    assert (result.code, sorted(result.out.split())) == (3, ["0", "1"])
