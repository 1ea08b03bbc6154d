"""yhsim, on traces that can be worked out by hand, on a site's history, and on a published one."""

import json
from pathlib import Path

import pytest

from accounting import refused

KTH = Path(__file__).resolve().parents[3] / "shared/samples/traces/KTH-SP2-filtered.swf"


def job(submit, run, cpus, limit, user=1):
    return f"1 {submit} -1 {run} {cpus} -1 -1 {cpus} {limit} -1 1 {user} {user} -1 -1 -1 -1 -1\n"


# The third fits before the second, by its limit. The fourth would by its run time alone.
SMALL = (
    "; MaxProcs: 4\n"
    + job(0, 100, 2, 100)
    + job(10, 50, 4, 60)
    + job(20, 30, 1, 80)
    + job(30, 10, 1, 500)
)


def simulate(cluster, options, trace=SMALL):
    (cluster.work / "trace.swf").write_bytes(trace.encode())
    return json.loads(cluster.run(f"yhsim --json {options} trace.swf").out)


@pytest.mark.parametrize("policy, waits", [("easy", [0, 90, 0, 120]), ("fifo", [0, 90, 130, 120])])
def test_the_figures_are_those_of_the_schedule(cluster, policy, waits):
    result = simulate(cluster, f"--nodes 4 --policy {policy}")
    runs = [100, 50, 30, 10]
    end = max(submit + wait + run for submit, wait, run in zip((0, 10, 20, 30), waits, runs))
    assert (result["jobs"], result["mean_wait"], result["max_wait"]) == (
        4,
        sum(waits) / 4,
        max(waits),
    )
    assert result["utilization"] == pytest.approx(440 / (4 * end))
    assert result["mean_bounded_slowdown"] == pytest.approx(
        sum(1 + w / r for w, r in zip(waits, runs)) / 4
    )


def test_a_policy_is_only_the_lines_that_it_prints(cluster):
    preset = simulate(cluster, "--policy fifo")
    spelt = simulate(cluster, " ".join(f"--set {line}" for line in preset["settings"]))
    assert {**spelt, "policy": "fifo"} == preset
    assert "  SchedulerType=sched/builtin\n" in cluster.run("yhsim --policy fifo trace.swf").out
    assert "did you mean SchedulerType" in refused(cluster, "yhsim --set SchedulerTyp=x trace.swf")


def test_fair_share_can_be_tried_on_a_traces_users(cluster):
    trace = job(0, 9000, 1, 9000) + job(1, 1000, 1, 1000) + job(2, 10, 1, 10, user=2)
    assert simulate(cluster, "-N1", trace)["max_wait"] == 9998
    assert simulate(cluster, "-N1 --set PriorityWeightFairshare=100000", trace)["max_wait"] == 9009


def test_ordinary_variants_of_a_trace_read_the_same(cluster):
    header, *jobs = SMALL.splitlines()
    untidy = "\ufeff" + "\r\n\r\n".join(
        [header, *("\t" + line.replace(" ", "  ") for line in reversed(jobs))]
    )
    assert simulate(cluster, "", untidy) == simulate(cluster, "")
    assert cluster.shell("cat trace.swf | yhsim -").out == cluster.run("yhsim trace.swf").out


def test_what_cannot_be_replayed_is_said(cluster):
    for line, complaint in {
        "5 40 -1 7\n": "bad.swf:6: it has 4 fields",
        job(40, "long", 1, 9): 'bad.swf:6: field 4 (run time) is "long"',
        job(-5, 1, 1, 9): "bad.swf:6: field 2 (submit time) is -5",
    }.items():
        (cluster.work / "bad.swf").write_text(SMALL + line)
        assert complaint in refused(cluster, "yhsim bad.swf")
    (cluster.work / "odd.swf").write_text(SMALL + job(40, -1, 1, 9) + job(50, 5, 9, 9))
    result = cluster.attempt("yhsim odd.swf")
    assert (
        result.code == 0
        and "left out 1 job" in result.err
        and "refused, first line 7" in result.err
    )


def test_the_sites_own_history_is_replayed_and_drawn(new_cluster):
    cluster = new_cluster()
    cluster.shell("for n in 8 8 2; do yhrun -Q -t 1 -n $n sleep 0.1; done")
    result = json.loads(cluster.run("yhsim --history now-1hour --json --html page.html").out)
    assert result["jobs"] == 3 and result["utilization"] > 0
    assert (cluster.work / "page.html").read_text().count("<svg") >= 3
    assert simulate(cluster, f"--conf {cluster.directory}/slurm.conf")["max_wait"] == 0


@pytest.mark.skipif(not KTH.exists(), reason=f"there is no trace {KTH}")
def test_the_published_figures_of_the_kth_trace(cluster):
    easy, short = (
        json.loads(cluster.run(f"yhsim --nodes 100 --json --policy {policy} {KTH}").out)
        for policy in ("easy", "short-first")
    )
    assert easy["jobs"] == short["jobs"] == 28481
    assert easy["mean_bounded_slowdown"] == pytest.approx(92.58, rel=0.01)
    assert short["mean_bounded_slowdown"] <= 55 and short["max_wait"] <= 1.3 * easy["max_wait"]
