"""yhbatch's options, and those that yhrun and yhalloc share with it."""

import grp
import pwd
import re

import pytest

from submitting import refusal_of, submit, write_script

needs_root = pytest.mark.root("to act as other users")


def test_the_id_is_announced_as_programs_expect(cluster):
    name = re.search(r"ClusterName=(\S+)", (cluster.directory / "slurm.conf").read_text())[1]
    for options, answer in [
        ("", r"Submitted batch job \d+\n"),
        ("--parsable", r"\d+\n"),
        (f"-M {name}", rf"Submitted batch job \d+ on cluster {name}\n"),
        (f"--parsable --clusters={name}", rf"\d+;{name}\n"),
        ("--quiet", ""),
    ]:
        assert re.fullmatch(answer, cluster.run(f"sbatch -H {options} --wrap true").out)


@pytest.mark.parametrize(
    "line",
    ["yhbatch {} -H --wrap true", "yhrun {} true", "yhalloc -Q {} true", "yhqueue {}", "yhinfo {}",
     "yhcontrol ping {}", "yhcancel -n none {}"],
)
def test_every_command_takes_all_clusters_and_refuses_one_that_it_cannot_reach(cluster, line):
    cluster.run(line.format("-M all"))

    assert "there is no cluster 'far'" in cluster.attempt(line.format("--clusters=far")).complaint


@pytest.mark.parametrize(
    "options, size",
    [
        ("-N 4", "4 4"),
        ("-n 8", "4 8"),
        ("-N 2-3 -n 2 -c 2", "2 4"),
        ("-N 2 -n 128 -O", "2 2"),
        ("--ntasks-per-node=2 -n 6", "3 6"),
    ],
)
def test_a_job_is_sized_as_in_the_manual(cluster, options, size):
    job = submit(cluster, f"-H {options} {write_script(cluster)}")

    assert cluster.job(job, "%D %C") == size


@pytest.mark.parametrize(
    "options, message",
    [
        ("absent.sh", "Unable to open file absent.sh: No such file"),
        (".", "Is a directory"),
        ("--wrap sleep 1", "quote the whole command"),
        ("--wrap true -p absent", "Invalid partition name specified: absent"),
        ("--wrap true -N 5", "Batch job submission failed: "),
        ("--wrap true --begin=soonish", "soonish"),
        ("--wrap true --deadline=now+1minute -t 2", "cannot end before its deadline"),
        ("--wrap true --signal=B:USR9@30", "USR9"),
        ("--wrap true --mail-type=BEGIN,SOMETIMES", "'SOMETIMES' is not NONE, BEGIN"),
        ("--wrap true --get-user-env=X", "'X' is not L"),
        ("--wrap true --reservation=night", "there is no reservation night"),
        ("--wrap true --array=5-1", "Invalid job array specification"),
        ("--wrap true -d afterok:99999", "Job dependency problem: there is no job 99999"),
        ("--wrap true -I", "--immediate is for yhrun and yhalloc"),
    ],
)
def test_a_request_that_cannot_be_met_is_refused_with_the_cause(cluster, options, message):
    assert message in refusal_of(cluster, options)


def test_a_held_or_early_job_waits_and_says_why(cluster):
    held = submit(cluster, "--hold --wrap true")
    early = submit(cluster, "--begin=now+1hour --deadline=now+1day -t 5 --wrap true")

    assert cluster.job(held, "%T %r") == "PENDING JobHeldUser"
    assert cluster.job(early, "%T %r") == "PENDING BeginTime"


def test_a_script_may_have_4_mib_and_no_more(cluster):
    script = cluster.work / "job.sh"
    script.write_bytes(b"#!/bin/sh\n".ljust(4 << 20, b"#"))
    assert cluster.job(submit(cluster, "-H job.sh")) == "PENDING"

    script.write_bytes(b"#!/bin/sh\n".ljust((4 << 20) + 1, b"#"))
    assert "job.sh is too large: a script may have 4 MiB" in refusal_of(cluster, "job.sh")
    with open("/dev/zero", "rb") as endless:
        assert "stdin is too large" in refusal_of(cluster, "", stdin=endless)


def test_arrays_and_the_queue_have_the_configured_limits(new_cluster):
    cluster = new_cluster(nodes=1, MaxArraySize=100, MaxJobCount=150)

    assert "MaxArraySize" in refusal_of(cluster, "--array=0-100 --wrap true")
    assert "MaxArraySize" in refusal_of(cluster, "--array=1-4000000000 --wrap true")
    first = submit(cluster, "-H --array=0-99 --wrap true")
    submit(cluster, "-H --array=1-50 --wrap true")
    assert "The queue is full: MaxJobCount is 150" in refusal_of(cluster, "--wrap true")
    cluster.run(f"yhcancel {first}")
    assert cluster.job(submit(cluster, "-H --wrap true")) == "PENDING"


@needs_root
@pytest.mark.parametrize(
    "option", ["--uid=daemon", "--gid=0", "--jobid=70000", "--priority=9", "--nice=-5"]
)
def test_some_options_are_not_for_everyone(cluster, option):
    for line in f"yhbatch {option} --wrap true", f"yhalloc {option} true":
        assert "permission denied: only root" in cluster.attempt(line, user="nobody").complaint


@needs_root
def test_root_runs_a_job_for_a_user_in_a_partition_that_is_closed_to_the_user(new_cluster):
    cluster = new_cluster("PartitionName=closed Nodes=cn0 RootOnly=YES AllowGroups=root", nodes=1)
    usual = grp.getgrgid(pwd.getpwnam("nobody").pw_gid).gr_name
    who = "echo $(id -un) $(id -run) $(id -gn) $(id -G | grep -cw 0)"

    assert "permission denied" in refusal_of(cluster, "-p closed --wrap true", user="nobody")
    for command in "yhrun", "yhalloc -Q":
        line = f"{command} -p closed --uid nobody"
        assert cluster.run(line, who).out == f"nobody nobody {usual} 0\n"
        assert cluster.run(f"{line} --gid daemon", who).out == "nobody nobody daemon 0\n"


@needs_root
def test_root_chooses_an_id_that_no_job_has_had_even_across_a_restart(new_cluster):
    cluster = new_cluster(nodes=1)

    assert submit(cluster, "-H --jobid=500 --wrap true") == "500"
    assert submit(cluster, "-H --wrap true") == "501"
    assert cluster.hold("--jobid=7") == "7"
    cluster.run("yhcluster stop ctl")
    cluster.run("yhcluster start ctl")
    for used in 7, 500, 501:
        assert "Duplicate job id" in refusal_of(cluster, f"--jobid={used} --wrap true")
    assert "there is no job 8" in refusal_of(cluster, "-d afterany:8 --wrap true")
    assert submit(cluster, "-H --jobid=8 --wrap true") == "8"
    assert submit(cluster, "-H --wrap true") == "502"
