"""No batch job is lost or run twice, whichever daemon is paused, killed or out of disk."""

import random
from collections import Counter

import pytest

from harness import GATE
from processes import kill, pause, resume, wait_until
from scripts import Script
from submitting import submit

QUICK = {"ASAN_OPTIONS": "detect_leaks=0"}


def submit_in_loop(cluster, count, text):
    loop = f"for n in $(seq {count}); do yhbatch --parsable -o none --wrap '{text}' || exit; done"
    return cluster.start("", loop, env=QUICK)


def revive(cluster, daemon):
    kill(cluster.pid(daemon))
    cluster.run(f"yhcluster start {daemon}")


def runs(cluster):
    return Counter((cluster.work / "runs").read_text().split())


@pytest.mark.parametrize(
    "victims, each, seed", [(["ctl"], 500, 1), (["ctl", "cn0", "cn1"], 75, 2)], ids=["ctl", "all"]
)
def test_each_acknowledged_job_runs_once_though_daemons_are_killed(
    new_cluster, victims, each, seed
):
    cluster = new_cluster(nodes=2, cpus=8, find_leaks=False, MinJobAge=3600)
    chance = random.Random(seed)
    lasting = Script(cluster, f"echo begun; {GATE}; echo ended").await_output("begun")
    text = "echo $SLURM_JOB_ID >>runs; exit $((SLURM_JOB_ID % 5))"
    loops = [submit_in_loop(cluster, each, text) for _ in range(4)]

    def acknowledged():
        return [job for loop in loops for job in loop.out.split()]

    for moment in sorted(chance.sample(range(4 * each), 12)):
        wait_until(lambda: len(acknowledged()) >= moment, lambda: f"{moment} jobs from {loops}")
        revive(cluster, chance.choice(victims))
    assert [loop.wait().code for loop in loops] == [0] * 4
    cluster.open_gate()
    assert lasting.succeed() == "begun\nended\n"
    jobs = acknowledged()
    cluster.attempt(f"yhwait {' '.join(jobs)}")

    assert len(set(jobs)) == 4 * each
    assert runs(cluster) == Counter(jobs)
    ends = dict(row.split() for row in cluster.run("yhqueue -h -t all -O JobID,exit_code").lines)
    assert ends == {lasting.job: "0:0"} | {job: f"{int(job) % 5}:0" for job in jobs}


@pytest.mark.parametrize("absent", [["ctl"], ["cn0"], ["ctl", "cn0"]], ids="+".join)
def test_a_script_that_ends_while_daemons_are_away_keeps_its_exit_code(new_cluster, absent):
    cluster = new_cluster(nodes=1)
    script = Script(cluster, f"echo begun; {GATE}; echo ended; exit 7").await_output("begun")
    kill(*map(cluster.pid, absent))
    cluster.open_gate()
    script.await_output("ended")
    for daemon in absent:
        cluster.run(f"yhcluster start {daemon}")

    assert script.wait().code == 7
    assert script.out == "begun\nended\n"
    cluster.await_idle()
    wait_until(
        lambda: not list(cluster.directory.glob("cn0/spool/scripts/slurm*")), "a clear spool"
    )


def test_a_job_whose_supervisor_dies_fails_and_leaves_nothing(cluster):
    script = Script(cluster, "echo begun; exec sleep 600", "-w cn0").await_output("begun")
    kill(cluster.supervisor("cn0"))

    assert "lost its script: its supervisor has died" in script.wait().complaint
    cluster.await_idle()
    assert cluster.processes("sleep") == []


def test_a_loop_of_submissions_outlasts_a_pause_longer_than_the_timeout(new_cluster):
    cluster = new_cluster(nodes=2, MessageTimeout=2, find_leaks=False)
    loop = submit_in_loop(cluster, 500, "echo $SLURM_JOB_ID >>runs")
    loop.await_lines(100)
    pause(cluster.pid("ctl"))
    loop.await_error("warning: the controller does not answer")
    resume(cluster.pid("ctl"))

    assert loop.wait().code == 0
    cluster.await_idle()
    assert loop.out.split() == [str(job) for job in range(1, 501)]
    assert runs(cluster) == Counter(loop.out.split())


def test_a_submission_that_gives_up_makes_no_job(new_cluster):
    cluster = new_cluster(nodes=1, MessageTimeout=2, SlurmctldTimeout=1)
    pause(cluster.pid("ctl"))
    result = cluster.attempt("yhbatch --wrap true")
    resume(cluster.pid("ctl"))

    assert result.code == 1 and "has not answered in 3 s" in result.err
    assert Script(cluster, "true").job == "1"


FULL_DISK = r"""
mkdir small; mount -t tmpfs -o size=8m small small
{ echo '#!/bin/sh'; echo 'touch refused; exit'; seq 400000; } >long
yhcluster run --dir "$YHCLUSTER_DIR" --nodes 1 \
    --set "StateSaveLocation=$PWD/small/state" -- bash -c '
    running=$(yhbatch --parsable --wrap "touch begun; flock -s lock true; exit 7")
    until [[ -e begun ]]; do sleep .02; done
    cat /dev/zero >small/filler 2>/dev/null
    yhbatch -a 1-3 long; echo $?
    yhbatch --wrap "touch refused"; echo $?
    flock -u 9
    rm small/filler
    until yhbatch -QW --wrap "touch accepted" 2>/dev/null; do sleep .1; done
    yhcluster stop ctl; yhcluster start ctl
    yhwait $running 2>/dev/null; echo $?
    yhqueue -h -t pending,running; ls accepted refused 2>/dev/null'
"""


@pytest.mark.root("to mount a small file system")
def test_a_full_state_disk_refuses_submissions_and_recovers(site):
    result = site.attempt("unshare --mount", f"exec 9>lock; flock 9; {FULL_DISK}")

    assert result.out == "1\n1\n7\naccepted\n", result
    assert len(result.err.splitlines()) == 2
    for line in result.err.splitlines():
        assert "cannot save its state" in line and "No space left on device" in line


@pytest.mark.parametrize("option, outcome", [("", "REQUEUED"), ("--no-requeue", "NODE_FAIL")])
def test_a_job_that_fails_with_a_node_is_not_blamed_for_it(new_cluster, option, outcome):
    cluster = new_cluster(nodes=2)
    task = "touch up$SLURM_PROCID; exec sleep 600"
    job = submit(cluster, f"{option} -N2 --wrap 'yhrun bash -c \"{task}\"'".replace("$", "\\$"))
    wait_until((cluster.work / "up1").exists, "the second task")
    cluster.crash("cn1")
    wait_until(
        lambda: cluster.run(f"yhacct -DnPX -o state -j {job}").out.startswith(outcome),
        lambda: cluster.log("ctl"),
    )
    cluster.run("yhcluster start cn1")
