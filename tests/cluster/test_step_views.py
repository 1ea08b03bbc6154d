"""yhqueue -s and yhcontrol show steps."""

import json
import os
import re

import pytest

from harness import FOREVER
from processes import wait_until


@pytest.fixture
def jobs(cluster):
    """The first has two steps, and the second, in another partition, has one."""
    job = cluster.hold("-N2 -n4 -w cn[0-1]")
    cluster.launch(f"--jobid {job} -N2 -n3 -J xhpl -t 5")
    cluster.launch(f"--jobid {job} -N1 -n1 -w cn1 -J post")
    return job, cluster.launch("-p debug -w cn3 -J other").job


def test_the_table_has_the_manuals_columns(cluster, jobs):
    header, *rows = map(str.split, cluster.run("yhqueue -s").out.splitlines())

    assert header == ["STEPID", "NAME", "PARTITION", "USER", "TIME", "NODELIST"]
    assert [(row[0], row[1], row[5]) for row in rows] == [
        (f"{jobs[0]}.0", "xhpl", "cn[0-1]"),
        (f"{jobs[0]}.1", "post", "cn1"),
        (f"{jobs[1]}.0", "other", "cn3"),
    ]


def test_steps_are_chosen_by_id_job_user_partition_and_name(cluster, jobs):
    for options, names in {
        f"-s -j {jobs[0]},{jobs[0]}": ["xhpl", "post"],
        f"-s {jobs[0]}.1,{jobs[1]}": ["post", "other"],
        f"--steps={jobs[0]}.0": ["xhpl"],
        "-s -p debug": ["other"],
        "-s -n post": ["post"],
        f"-s -u {os.getuid()}": ["xhpl", "post", "other"],
        f"-s -u {os.getuid() + 1}": [],
        "-s -t pd": [],
        "-s -j 999999": [],
    }.items():
        assert cluster.queue("%j", options) == names, options
    assert "Invalid job id: 1.x" in cluster.attempt("yhqueue -s 1.x").complaint
    assert "Invalid user" in cluster.attempt("yhqueue -s -u no-such-user").complaint


def test_fields_come_by_letter_by_name_and_as_json(cluster, jobs):
    only = f"-s {jobs[0]}.0"
    (step,) = json.loads(cluster.run(f"yhqueue {only} --json").out)["steps"]

    assert cluster.queue("%A %l", only) == ["3 5:00"]
    assert cluster.run(f"yhqueue {only} -h -O stepname,numtasks").out.split() == ["xhpl", "3"]
    assert (step["job_id"], step["step_id"], step["time_limit_seconds"]) == (int(jobs[0]), 0, 300)


def test_records_show_one_step_a_jobs_or_all(cluster, jobs):
    record = cluster.run(f"yhcontrol show step {jobs[0]}.0").out
    listed = json.loads(cluster.run("yhcontrol --json show steps").out)["steps"]

    assert re.fullmatch(
        rf"StepId={jobs[0]}\.0 UserId={os.getuid()} StartTime=\S+ TimeLimit=\S*5:00\n"
        r"   State=RUNNING Partition=\w+ NodeList=cn\[0-1\]\n"
        r"   Nodes=2 CPUs=4 Tasks=3 Name=xhpl Network=\(null\)\n"
        r"   ResvPorts=\(null\)\n\n",
        record,
    )
    assert len(cluster.run(f"yhcontrol -o show steps {jobs[0]}").lines) == 2
    assert [step["name"] for step in listed] == ["xhpl", "post", "other"]


def test_a_step_that_has_ended_is_not_shown(cluster, jobs):
    cluster.run(f"yhcancel {jobs[0]}.0")

    assert cluster.queue("%j", "-s") == ["post", "other"]
    assert "not found" in cluster.attempt(f"yhcontrol show step {jobs[0]}.0").out


def test_more_steps_than_a_page_holds_come_in_order(cluster):
    job = cluster.hold("-N1")
    for _ in range(130):
        cluster.start(f"yhrun --jobid {job} -n1", FOREVER)

    expected = [f"{job}.{step}" for step in range(130)]
    wait_until(lambda: cluster.queue("%i", "-s") == expected, "all the steps")
