"""yhinfo, yhqueue, yhcancel and yhcontrol, and the Slurm names of all commands."""

import json
import os
import pwd
import re
import signal

import pytest

USER = pwd.getpwuid(os.geteuid()).pw_name


def cells(result):
    return [line.split() for line in result.out.splitlines()]


def test_yhinfo_shows_the_manuals_table(cluster):
    cluster.hold("-w cn0 --exclusive")

    assert cluster.run("yhinfo").out.splitlines() == [
        "PARTITION AVAIL  TIMELIMIT  NODES  STATE NODELIST",
        "work*        up   infinite      1  alloc cn0",
        "work*        up   infinite      3   idle cn[1-3]",
        "debug        up      10:00      2   idle cn[2-3]",
    ]


def test_yhinfo_filters_by_partition_node_and_state(cluster):
    cluster.hold("-w cn3")

    assert cells(cluster.run("yhinfo -h -N -p debug")) == [
        ["cn2", "1", "debug", "idle"],
        ["cn3", "1", "debug", "mix"],
    ]
    assert cluster.run("yhinfo -h -t idle -n cn[1-3] -o %N").out == "cn[1-2]\n"
    assert cluster.run("yhinfo -h -R").out == ""


def test_yhqueue_shows_running_and_waiting_jobs(cluster):
    running = cluster.launch("-N4 -n8 -J first")
    waiting = cluster.enqueue("-N2")
    header, *rows = cells(cluster.run("yhqueue"))

    assert header == "JOBID PARTITION NAME USER ST TIME NODES NODELIST(REASON)".split()
    assert [row[:5] + row[6:] for row in rows] == [
        [waiting.job, "work", "bash", USER[:8], "PD", "2", "(Resources)"],
        [running.job, "work", "first", USER[:8], "R", "4", "cn[0-3]"],
    ]


def test_yhqueue_filters_by_id_name_partition_and_state(cluster):
    one, two = cluster.hold("-J one"), cluster.hold("-J two -p debug")

    assert cluster.queue("%i", f"-j {two}") == [two]
    assert cluster.queue("%i", "-n one") == [one]
    assert cluster.queue("%i", "-p debug --me") == [two]
    assert cluster.queue("%i", "-t PD") == []
    assert "Invalid job id specified" in cluster.attempt("yhqueue -j 999999").complaint


def test_tables_come_as_json_too(cluster):
    job = cluster.hold("-N2 -J '天河 \"1\"'")
    (shown,) = json.loads(cluster.run("yhqueue --json").out)["jobs"]

    assert (shown["job_id"], shown["name"], shown["nodes"]) == (int(job), '天河 "1"', "cn[0-1]")
    assert json.loads(cluster.run("yhinfo --json").out)["nodes"]


def test_yhcancel_terminates_the_tasks_and_yhrun_says_who_did_it(cluster):
    step = cluster.launch("-N4")
    cluster.run(f"yhcancel {step.job}")
    result = step.wait()

    assert result.code == 128 + signal.SIGTERM
    assert f"yhrun: error: job {step.job} was cancelled by {USER}\n" in result.err
    cluster.await_job(step.job, "CANCELLED")
    cluster.run(f"yhcancel {step.job}")


def test_tasks_that_ignore_the_cancellation_are_killed_after_killwait(cluster):
    step = cluster.launch("-N2", first="trap '' TERM")
    cluster.run(f"yhcancel {step.job}")

    assert step.wait().code == 128 + signal.SIGKILL


def test_yhcancel_can_end_one_step_and_spare_the_rest(cluster):
    job = cluster.hold("-N2")
    spared, doomed = (cluster.launch(f"--jobid={job}") for _ in range(2))
    cluster.run(f"yhcancel {job}.1")

    assert f"step {job}.1 was cancelled" in doomed.wait().err
    assert spared.is_running() and len(cluster.processes("sleep")) == 2
    assert cluster.job(job) == "RUNNING"


def test_yhcancel_chooses_by_filter(cluster):
    kept = cluster.hold("-J keep")
    cluster.hold("-J drop")
    cluster.hold("-J keep -p debug")
    cluster.run("yhcancel -n drop")
    cluster.run("yhcancel -p debug")

    assert cluster.queue("%i", "-t R") == [kept]


@pytest.mark.parametrize(
    "operand, cause",
    [("", "No job identification"), ("-s 10 9999", "Invalid job id"), ("x1", "Invalid job id: x1")],
)
def test_yhcancel_needs_a_real_job(cluster, operand, cause):
    assert cause in cluster.attempt(f"yhcancel {operand}").complaint


def test_yhcontrol_pings_the_controller(cluster):
    assert cluster.run("yhcontrol ping").out == "Slurmctld(primary) at localhost is UP\n"


def test_yhcontrol_shows_a_node(cluster):
    cluster.hold("-w cn1 -n2")
    words = set(cluster.run("yhcontrol show node cn1").out.split())

    assert {"NodeName=cn1", "CPUAlloc=2", "CPUTot=2", "State=ALLOCATED"} <= words


def test_yhcontrol_converts_host_lists_without_a_cluster(site):
    assert site.run("yhcontrol show hostlist cn0,cn1,cn2,cn3,cn6,cn7").out == "cn[0-3,6-7]\n"
    assert site.run("yhcontrol show hostnames cn[08-10],x").out == "cn08\ncn09\ncn10\nx\n"
    assert "cn[3-" in site.attempt("yhcontrol show hostnames cn[3-").complaint


def test_yhcontrol_lists_the_current_jobs_nodes(cluster):
    assert cluster.run("yhalloc -Q -w cn[1,3] yhcontrol show hostnames").out == "cn1\ncn3\n"


def test_a_script_written_for_slurm_runs(cluster):
    script = """set -e
        scontrol show hostnames
        srun -n1 echo task
        squeue -h -o %T
        sinfo -h -t mix -o %N
        scancel -n nothing"""
    result = cluster.attempt("salloc -N2", script)

    assert (result.code, result.out) == (0, "cn0\ncn1\ntask\nRUNNING\ncn[0-1]\n")
    assert re.findall(r"^\w+", result.err, re.MULTILINE) == ["salloc", "salloc"]


@pytest.mark.parametrize(
    "name", ["srun", "salloc", "sinfo", "squeue", "scancel", "scontrol", "slurmctld", "slurmd"]
)
def test_a_slurm_name_gives_slurms_version_and_complains_under_that_name(site, name):
    assert re.fullmatch(r"slurm 24\.05\.0 \(yhrm [\d.]+\)\n", site.run(f"{name} --version").out)
    assert site.attempt(f"{name} --no-such-option").complaint.startswith(f"{name}: error: ")


def test_the_short_names_work(cluster):
    cluster.hold("-J short")

    assert cluster.run("yhq -h -o %j").out == "short\n"
    assert cluster.run("yhi").out == cluster.run("yhinfo").out
