"""Jobs that wait for other jobs."""

import pytest

from harness import GATE
from processes import wait_until
from submitting import submit


def follow(cluster, dependency, options="", command="true"):
    return submit(cluster, f"-d '{dependency}' {options} --wrap '{command}'")


def await_reason(cluster, job, reason):
    wait_until(
        lambda: cluster.job(job, "%r") == reason, lambda: f"{reason}, not {cluster.job(job, '%r')}"
    )


def test_each_kind_follows_the_outcome_of_its_jobs(cluster):
    good = submit(cluster, f"--wrap '{GATE}'")
    bad = submit(cluster, f"--wrap '{GATE}; false'")
    met = [
        f"afterok:{good}",
        f"afternotok:{bad}",
        f"afterany:{good}:{bad}",
        f"afterok:{good},afternotok:{bad}",
        f"afterok:{bad}?afterok:{good}",
    ]
    unmet = [
        f"afterok:{good}:{bad}",
        f"afternotok:{good}",
        f"afterany:{good},afterok:{bad}",
        f"afterok:{bad}?afternotok:{good}",
    ]
    jobs = {dependency: follow(cluster, dependency) for dependency in met + unmet}

    assert cluster.queue("%r", f"-j {','.join(jobs.values())}") == ["Dependency"] * len(jobs)
    cluster.open_gate()
    for dependency in met:
        cluster.await_job(jobs[dependency], "COMPLETED")
    for dependency in unmet:
        await_reason(cluster, jobs[dependency], "DependencyNeverSatisfied")


def test_after_waits_only_for_the_start(cluster):
    blocker = cluster.hold("-N4 --exclusive")
    first = submit(cluster, f"--wrap '{GATE}'")
    second = follow(cluster, f"after:{first}")

    assert cluster.job(second, "%r") == "Dependency"
    cluster.run(f"yhcancel {blocker}")
    cluster.await_job(second, "COMPLETED")
    assert cluster.job(first) == "RUNNING"


def test_a_chain_that_asks_for_it_is_cancelled_when_its_head_fails(cluster):
    chain = [submit(cluster, f"--wrap '{GATE}; false'")]
    for _ in range(2):
        chain.append(follow(cluster, f"afterok:{chain[-1]}", "--kill-on-invalid-dep=yes"))
    cluster.open_gate()

    cluster.await_job(chain[-1], "CANCELLED")


def test_singletons_of_one_name_run_in_turn(cluster):
    for turn in "123":
        last = follow(cluster, "singleton", "-J turns", f"{GATE}; flock -n lock echo {turn} >>log")
    cluster.await_job(follow(cluster, "singleton", "-J other"), "COMPLETED")

    assert sorted(cluster.queue("%t %r", "-n turns")) == ["PD Dependency"] * 2 + ["R None"]
    cluster.open_gate()
    cluster.await_job(last, "COMPLETED")
    assert (cluster.work / "log").read_text().split() == ["1", "2", "3"]


def test_aftercorr_lets_each_task_follow_its_counterpart(cluster):
    script = f"case $SLURM_ARRAY_TASK_ID in 1) false ;; 2) {GATE} ;; esac"
    first = submit(cluster, f"--array=0-2 --wrap '{script}'")
    second = follow(cluster, f"aftercorr:{first}", "--array=0-2")
    whole = follow(cluster, f"afterany:{first}")

    cluster.await_job(f"{second}_0", "COMPLETED")
    await_reason(cluster, f"{second}_1", "DependencyNeverSatisfied")
    assert [cluster.job(job, "%r") for job in (f"{second}_2", whole)] == ["Dependency"] * 2
    cluster.open_gate()
    for job in f"{second}_2", whole:
        cluster.await_job(job, "COMPLETED")


@pytest.mark.parametrize("command", ["yhrun", "yhalloc"])
def test_an_interactive_job_waits_for_its_dependency_too(cluster, command):
    first = submit(cluster, f"--wrap '{GATE}; echo done >result'")
    second = cluster.start(f"{command} -d afterok:{first} cat result")
    second.await_error("queued and waiting|Pending job allocation")
    cluster.open_gate()

    assert second.wait().out == "done\n"
