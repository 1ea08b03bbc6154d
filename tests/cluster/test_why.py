"""yhqueue --why and --test-only. A remedy is shown to be true by carrying it out."""

import json
import re
import time

import pytest

from submitting import submit

SETTINGS = (
    "PartitionName=debug Nodes=cn[2-3] MaxTime=10",
    "NodeName=cn[0-3] CPUs=2 RealMemory=1024 Features=plain",
    "Licenses=fluent:2",
)


@pytest.fixture
def cluster(lend_cluster):
    with lend_cluster(*SETTINGS) as lent:
        yield lent


def why(cluster, job):
    (advice,) = json.loads(cluster.run(f"yhqueue --json --why {job}").out)["jobs"]
    return advice


@pytest.mark.parametrize(
    "holder, waiter, change",
    [
        ("-N1 --exclusive", "-N4", "NumNodes=3"),
        ("-N4 -n4", "-n6", "NumTasks=4"),
        ("-N4 --mem=700", "--mem=900", "MinMemoryNode=324"),
        ("-w cn1 --exclusive", "-w cn1", "ReqNodeList="),
        ("-w cn0 --exclusive", "-x cn[1-3]", "ExcNodeList="),
        ("-w cn[1,3] --exclusive", "-N2 --contiguous", "Contiguous=no"),
        ("-N4", "--exclusive", "OverSubscribe=yes"),
        ("-w cn[2-3] --exclusive", "-p debug", "Partition=work"),
        ("-N1", "--hold", "release"),
        ("-N1", "--begin=now+1hour", "StartTime=now"),
        ("-N1", "-d singleton -J no-shell", "Dependency="),
    ],
)
def test_the_suggested_change_starts_the_job(cluster, holder, waiter, change):
    cluster.hold(holder)
    job = submit(cluster, f"{waiter} --wrap true")

    commands = [remedy["command"] for remedy in why(cluster, job)["remedies"]]

    (command,) = (command for command in commands if change in command.split())
    cluster.run(command)
    cluster.run(f"yhwait {job}")


def test_a_job_is_told_who_has_its_nodes_and_who_is_ahead(cluster):
    holder = cluster.hold("-N4 --exclusive -t 30")
    first, second = (submit(cluster, "-N4 --wrap true") for _ in range(2))

    assert f"0 of them idle, and the others are in use by job {holder}." in (
        cluster.run(f"yhqueue --why {first}").out
    )
    assert f"1 job is ahead of it; the first is job {first}" in why(cluster, second)["facts"][1]
    assert why(cluster, first)["start_time"] == pytest.approx(time.time() + 30 * 60, abs=60)
    assert why(cluster, first)["remedies"] == []


def test_a_job_is_told_of_licences_dependencies_and_nodes_that_are_out(new_cluster):
    cluster = new_cluster(*SETTINGS)
    holder = cluster.hold("-L fluent")
    failed = cluster.hold("-N1")
    cluster.run("yhcontrol update NodeName=cn3 State=DRAIN Reason=fan")
    expected = {
        "-L fluent:2": "It needs 2 of fluent; the cluster has 2, and 1 is free",
        f"-d afterok:{holder}": f"Job {holder} has yet to succeed",
        f"-d afterok:{failed}": f"Job {failed} had to succeed, and did not",
        "-w cn3": "cn3 is drained: fan",
    }
    jobs = {submit(cluster, f"{options} --wrap true"): fact for options, fact in expected.items()}
    cluster.run(f"yhcancel {failed}")
    cluster.await_job(failed, "CANCELLED")

    for job, fact in jobs.items():
        assert fact in cluster.run(f"yhqueue --why {job}").out
    assert "It waits for nothing: it is running on" in cluster.run(f"yhqueue --why {holder}").out


def test_a_full_partition_with_a_drained_node_is_a_wait_for_resources(new_cluster):
    cluster = new_cluster()
    cluster.hold("-N4 --exclusive")
    cluster.run("yhcontrol update NodeName=cn0 State=DRAIN Reason=fan")

    assert cluster.job(submit(cluster, "-N1 --wrap true"), "%r") == "Resources"


@pytest.mark.parametrize("command", ["sbatch --test-only -N2 --wrap", "srun -N2 --test-only"])
def test_a_trial_says_when_and_where_and_submits_nothing(cluster, command):
    holder = cluster.hold("-w cn[0-2] --exclusive -t 30")

    result = cluster.attempt(f"{command} true", env={"SLURM_TIME_FORMAT": "%s"})

    start = re.fullmatch(
        r"s\w+: Job \d+ to start at (\d+) using 2 processors on nodes cn\[0-1\] "
        r"in partition work\n",
        result.err,
    )[1]
    assert (result.code, result.out) == (0, "")
    assert int(start) == pytest.approx(time.time() + 30 * 60, abs=60)
    assert cluster.queue("%i") == [holder]


def test_a_trial_is_refused_as_the_job_would_be(cluster):
    assert "5 nodes were asked for" in cluster.attempt("srun --test-only -N5 true").complaint
