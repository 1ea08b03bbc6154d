"""Jobs that share the cluster, wait for it in order, and run out of time."""

import pytest

from harness import GATE

WHERE = "printenv SLURMD_NODENAME"


@pytest.mark.parametrize(
    "holder, waiter",
    [
        ("-n2", "-n1"),
        ("-c2", "-n1"),
        ("-n1", "-c2"),
        ("--mem=600", "--mem=600"),
        ("--mem=1G", "--mem=1"),
        ("--mem=0", "--mem=1"),
        ("--exclusive", "-n1"),
        ("-n1", "--exclusive"),
    ],
)
def test_a_job_waits_for_what_another_holds_and_says_so(cluster, holder, waiter):
    job = cluster.hold(f"-N1 -w cn0 {holder}")
    step = cluster.enqueue(f"-N1 -w cn0 {waiter}", WHERE)
    assert cluster.job(step.job, "%T %R") == "PENDING (Resources)"
    cluster.run(f"yhcancel {job}")
    result = step.wait()

    assert (result.code, result.out) == (0, "cn0\n")
    assert result.err.splitlines() == [
        f"yhrun: job {step.job} queued and waiting for resources",
        f"yhrun: job {step.job} has been allocated resources",
    ]


def test_jobs_share_a_node_that_has_room_for_both(cluster):
    cluster.hold("-w cn0 --mem=512")
    assert cluster.run("yhrun -w cn0 --mem=512", WHERE).out == "cn0\n"


def test_a_job_goes_to_the_node_that_has_the_memory(cluster):
    cluster.hold("-N3 --mem=600")
    assert cluster.run("yhrun --mem=600", WHERE).out == "cn3\n"


def test_a_range_of_nodes_takes_what_is_free_rather_than_wait(cluster):
    cluster.hold("-w cn1 --exclusive")
    assert cluster.run("yhrun -N2-4", WHERE).lines == ["cn0", "cn2", "cn3"]


def test_waiting_jobs_start_in_the_order_they_came(cluster):
    job = cluster.hold("-n8")
    script = "((SLURM_PROCID)) || echo $SLURM_JOB_ID >>order"
    steps = [cluster.enqueue("-n5", script) for _ in range(4)]
    cluster.run(f"yhcancel {job}")

    assert [step.wait().code for step in steps] == [0] * 4
    assert (cluster.work / "order").read_text().split() == [step.job for step in steps]


def test_a_small_job_does_not_overtake_a_large_one_unless_that_is_cancelled(cluster):
    cluster.hold("-n1")
    large = cluster.enqueue("-n8")
    small = cluster.enqueue("-n1")
    assert cluster.job(small.job, "%T %r") == "PENDING Priority"
    cluster.run(f"yhcancel {large.job}")

    assert small.wait().code == 0
    assert large.wait().code == 1
    assert f"yhrun: error: job {large.job} was cancelled by " in large.err


def test_a_job_starts_when_the_tasks_before_it_end(cluster):
    first = cluster.launch("-n8", GATE)
    second = cluster.enqueue("-n8", "echo ran")
    cluster.open_gate()

    first.succeed()
    assert second.wait().lines == ["ran"] * 8


def test_a_job_is_warned_and_ended_at_its_time_limit(cluster):
    trap = "trap 'echo warned; exit 3' TERM"
    step = cluster.launch("-N2 -t 0:02", "sleep 600 & wait", first=trap)
    result = step.wait()

    assert (result.code, result.lines) == (3, ["warned"] * 2)
    assert "time limit" in result.err
    cluster.await_job(step.job, "TIMEOUT")


@pytest.mark.parametrize(
    "options, shown",
    [("-t 90", "1:30:00"), ("-t 2-3", "2-03:00:00"), ("-t 0", "UNLIMITED"), ("-p debug", "10:00")],
)
def test_the_time_limit_is_as_typed_or_the_partitions(cluster, options, shown):
    assert cluster.job(cluster.hold(options), "%l") == shown
