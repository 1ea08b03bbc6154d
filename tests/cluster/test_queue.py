"""yhqueue, yhwait and the records of jobs, as people and programs call them."""

import json
import re

import pytest

from harness import GATE
from processes import wait_until
from scripts import Script
from submitting import submit

ONDEMAND_FIELDS = (
    "Account JobID BatchHost MinCpus NumCPUs MinTmpDisk NumNodes EndTime Dependency Feature "
    "ArrayJobID GroupName GroupID OverSubscribe Sockets JobArrayID Cores Name Threads Comment "
    "ArrayTaskID TimeLimit TimeLeft MinMemory TimeUsed ReqNodes NodeList Command Contiguous QOS "
    "Partition PriorityLong Reason StartTime StateCompact State UserName UserID Reservation "
    "SubmitTime WCKey Licenses ExcNodes CoreSpec Nice SchedNodes SCT WorkDir tres-alloc "
    "tres-per-node"
).split()


def held(cluster, options=""):
    return submit(cluster, f"-H {options} --wrap true")


def running(cluster, options=""):
    script = Script(cluster, f"echo up; {GATE}", options).await_output("up")
    return script.job


def test_open_ondemand_gets_each_of_its_fields(cluster):
    job = running(cluster, "-J 'a b' -t 5 --mem=512 -N2")
    fields = ",".join(f"{name}:\x1f" for name in ONDEMAND_FIELDS)

    shown = cluster.run(f"squeue --all --states=all --noconvert -O {fields} -j {job}")
    _, row, _ = shown.out.split("\n")
    values = dict(zip(ONDEMAND_FIELDS + ["end"], row.split("\x1f"), strict=True))

    assert values["JobID"] == values["ArrayJobID"] == values["JobArrayID"] == job
    assert (values["Name"], values["State"], values["NodeList"]) == ("a b", "RUNNING", "cn[0-1]")
    assert (values["TimeLimit"], values["MinMemory"]) == ("5:00", "512M")
    assert values["Comment"] == values["Dependency"] == "(null)"


def test_aiida_gets_its_fields_and_a_job_that_is_named_twice_comes_once(cluster):
    job = held(cluster, "-t 1-02:03:00 -N2 -J mine")
    letters = "^^^".join(f"%{letter}" for letter in "itrBuDCRPlMSjV")

    (row,) = cluster.run(
        f"squeue --noheader -o {letters} --jobs={job},{job}", env={"SLURM_TIME_FORMAT": "standard"}
    ).lines

    *values, submitted = row.split("^^^")
    assert values[:3] + values[5:] == [
        job, "PD", "JobHeldUser", "2", "2", "(JobHeldUser)", "work", "1-02:03:00", "0:00", "N/A",
        "mine",
    ]  # fmt: skip
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d", submitted)


def test_one_unknown_id_fails_but_a_list_of_them_does_not(cluster):
    alone = cluster.attempt("squeue -h -j 999999")

    assert (alone.code, alone.err) == (1, "slurm_load_jobs error: Invalid job id specified\n")
    assert cluster.run("squeue -h -j 999999,999999").out == ""


@pytest.mark.parametrize(
    "wanted, chosen_by",
    [
        ("-J needle", "--name needle"),
        ("-A physics", "-A physics,other"),
        ("-q high", "--qos=high"),
        ("-p debug", "-p debug"),
        ("--wckey=k", "--wckey k"),
    ],
)
def test_a_filter_finds_its_own_jobs(cluster, wanted, chosen_by):
    held(cluster)
    job = held(cluster, wanted)

    assert cluster.queue("%i", chosen_by) == [job]


def test_jobs_are_found_by_node_and_state_and_sorted_as_asked(cluster):
    first, second, third = running(cluster, "-w cn1"), held(cluster, "-N3"), held(cluster, "-N2")

    assert cluster.queue("%i", "-w cn[1-2]") == cluster.queue("%i", "-t r") == [first]
    assert cluster.queue("%i", "") == [second, third, first]
    assert cluster.queue("%i", "--sort=D") == [first, third, second]
    assert cluster.queue("%i", "--sort=-i") == [third, second, first]


def test_like_jobs_keep_their_own_figures_among_unlike_ones(cluster):
    asked = [("a", 1), ("a", 2), ("a", 3), ("b", 2), ("b", 1), ("a", 4), ("a", 4)]
    jobs = [held(cluster, f"-J {name} -N{nodes}") for name, nodes in asked]
    rows = [f"{job}:{name}:{nodes}:PD" for job, (name, nodes) in zip(jobs, asked)]

    assert cluster.queue("%i:%j:%D:%t") == rows
    assert cluster.queue("%i", "--sort=-j,D") == [jobs[i] for i in (4, 3, 0, 1, 2, 5, 6)]


def test_an_array_is_one_row_or_a_row_for_each_task(cluster):
    job = held(cluster, "--array=1-3,7%2")

    assert cluster.queue("%i") == [f"{job}_[1-3,7%2]"]
    assert cluster.queue("%i", "-r") == [f"{job}_{task}" for task in (1, 2, 3, 7)]
    assert cluster.queue("%i", f"-j {job}_7") == [f"{job}_7"]


def test_a_heterogeneous_job_has_a_row_for_each_component(cluster):
    job = submit(cluster, "-H -n1 : -p debug -N2 --wrap true")

    assert cluster.queue("%i %P %D", "-S i") == [f"{job}+0 work 1", f"{job}+1 debug 2"]
    assert cluster.queue("%i", f"-j {job}+1 -p debug") == [f"{job}+1"]
    cluster.run(f"yhcancel {job}+1")
    assert cluster.queue("%i") == []


def test_a_hostile_name_stays_text(cluster):
    job = held(cluster, '--comment="\x1b[2J\'; \\"x"')

    (listed,) = json.loads(cluster.run(f"yhqueue --json -j {job}").out)["jobs"]

    assert listed["comment"] == "\x1b[2J'; \"x"
    assert cluster.job(job, "%k") == "?[2J'; \"x"
    assert "\x1b" not in cluster.run(f"yhcontrol show job {job}").out


def test_a_jobs_record_has_the_manuals_keys_and_todays(cluster):
    job = running(cluster, "-N2 -t 100 --time-min=50 --no-requeue")

    record = dict(re.findall(r"(\S+?)=(\S*)", cluster.run(f"yhcontrol -o show job {job}").out))
    (same,) = json.loads(cluster.run(f"scontrol show job {job} --json").out)["jobs"]

    assert (record["JobState"], record["Requeue"], record["BatchFlag"]) == ("RUNNING", "0", "1")
    assert (record["TimeLimit"], record["TimeMin"]) == ("01:40:00", "00:50:00")
    assert record["StdOut"] == f"{cluster.work}/slurm-{job}.out"
    assert (same["job_id"], same["nodes"]) == (int(job), record["NodeList"])


def test_yhwait_gives_the_worst_outcome_of_several_jobs(cluster):
    good, bad = (Script(cluster, f"{GATE}; exit {code}").job for code in (0, 3))
    waiter = cluster.start(f"yhwait {good} {bad}")

    cluster.open_gate()

    assert waiter.wait().code == 3
    assert cluster.attempt(f"yhwait {good}").code == 0
    assert "Invalid job id" in cluster.attempt("yhwait 999999").complaint


def test_following_streams_each_change_and_neither_it_nor_yhwait_polls(cluster):
    job = held(cluster)
    follower = cluster.start(f"yhqueue --follow -h -o '%i %T' -j {job},{job}")
    follower.await_lines(1)
    cluster.run("yhdiag --reset")
    waiter = cluster.start(f"yhwait {job}")

    cluster.run(f"yhcontrol release {job}")

    waiter.succeed()
    wait_until(lambda: "COMPLETED" in follower.out, lambda: f"the end in {follower}")
    assert follower.out.split()[1::2] == ["PENDING", "RUNNING", "COMPLETING", "COMPLETED"]
    counts = dict(re.findall(r"^(\w+_jobs) +(\d+)", cluster.run("yhdiag").out, re.MULTILINE))
    assert counts == {"await_jobs": "1", "manage_jobs": "1"}


def test_polling_a_long_queue_holds_up_neither_a_submission_nor_a_launch(new_cluster):
    cluster = new_cluster(nodes=1, find_leaks=False)
    array = held(cluster, "--array=1-10000")
    poll = f"squeue -h -j {array}_7 >/dev/null || exit; touch polled.$$"
    pollers = [cluster.start("", f"until [ -e enough ]; do {poll}; done") for _ in range(50)]
    cluster.shell("until [ $(ls | grep -c polled) = 50 ]; do sleep 0.1; done")

    assert cluster.run("srun echo launched").out == "launched\n"
    assert Script(cluster, "echo ran").succeed() == "ran\n"

    (cluster.work / "enough").touch()
    for poller in pollers:
        poller.succeed()
