"""yhbatch's options, and those that yhrun and yhalloc share with it."""

import grp
import pwd
import re

import pytest

from harness import GATE
from submitting import output_of, refusal_of, submit, write_script

needs_root = pytest.mark.root("to act as other users")


def test_the_manuals_first_script_runs(cluster):
    script = write_script(cluster, "#SBATCH -N 4 -t 100 -n 4 -c 2", "yhrun -n 4 hostname")

    assert len(output_of(cluster, script).splitlines()) == 4


def test_a_script_comes_from_a_file_or_stdin_or_wrap_with_its_arguments(cluster):
    script = write_script(cluster, 'echo "$SLURM_JOB_NAME $#: $*"')

    def piped(options):
        with open(cluster.work / script) as text:
            return output_of(cluster, options, stdin=text)

    assert output_of(cluster, f"{script} -N 'a  b' '$x'") == "job.sh 3: -N a  b $x\n"
    assert piped("") == "yhbatch 0: \n"
    assert piped("/dev/stdin a") == "stdin 1: a\n"
    assert output_of(cluster, "--wrap 'echo $SLURM_JOB_NAME; echo 2'") == "wrap\n2\n"


def test_a_script_from_windows_runs_with_one_warning(cluster):
    text = "\ufeff#!/bin/sh\r\n#SBATCH -o out\r\necho one\r\necho two\r\n"
    (cluster.work / "job.sh").write_bytes(text.encode())
    result = cluster.attempt("yhbatch --wait job.sh")

    assert (result.code, result.err.count("\n")) == (0, 1)
    assert "job.sh has DOS (CRLF) line ends" in result.err
    assert (cluster.work / "out").read_bytes() == b"one\ntwo\n"


@pytest.mark.parametrize("command, code", [("true", 0), ("exit 3", 3), ("kill -9 $$", 137)])
def test_wait_exits_as_the_job_did(cluster, command, code):
    assert cluster.attempt(f"yhbatch --wait --wrap '{command}'").code == code


def test_wait_prints_the_id_at_once_and_fails_if_the_job_is_cancelled(cluster):
    waiter = cluster.start(f"yhbatch --wait --parsable --wrap '{GATE}'")
    waiter.await_lines(1)
    cluster.run(f"yhcancel {waiter.out}")

    assert "cancelled" in waiter.wait().complaint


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


def test_a_job_starts_by_itself_once_its_begin_time_has_come(cluster):
    began, started = cluster.shell(
        "date +%s; yhbatch -QW --begin=now+1 -o out --wrap 'date +%s'; cat out"
    ).out.split()

    assert int(started) > int(began)


def test_a_job_that_can_no_longer_keep_its_deadline_ends(cluster):
    job = submit(cluster, "--hold -t 1 --deadline=now+62 --wrap true")

    cluster.await_job(job, "DEADLINE")


def test_the_environment_may_have_2_mib_and_a_variable_128_kib(cluster):
    def with_variables(count):
        fill = f"for n in $(seq {count}); do export V$n=$(printf %0100000d 0); done"
        job = "yhbatch -QW -o out --wrap 'echo ${#V9}'"
        return cluster.attempt("", f"ulimit -s 32768; {fill}; {job} && cat out")

    assert with_variables(15).out == "100000\n"
    assert "2 MiB" in with_variables(22).complaint
    script = write_script(cluster, f"#SBATCH --export=LONG={'x' * (128 << 10)}")
    assert "is longer than 128 KiB" in refusal_of(cluster, script)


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
    line = f"-p closed --uid nobody --gid daemon --wrap '{who}'"
    assert output_of(cluster, line) == "nobody nobody daemon 0\n"
    assert [file.owner() for file in cluster.work.glob("slurm-*.out")] == ["nobody"]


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
