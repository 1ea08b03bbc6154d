"""Examples and statements of the Tianhe-2 manual that no other file tries, in its order."""

import re
import signal
from datetime import date, timedelta

import pytest

from accounting import history, listed, manage, refused
from harness import GATE
from processes import wait_until
from site_programs import reasons, update
from submitting import output_of, submit

SLEEP = "--wrap 'sleep 600'"
LATELY = "Start=now-1hour End=now+1hour"


def record(cluster, words):
    return dict(re.findall(r"(\S+?)=(\S*)", cluster.run(f"yhcontrol show {words}").out))


def report(cluster, words, **more):
    out = cluster.run(f"yhreport -nP -t seconds {words} {LATELY}", **more).out
    return [row.split("|") for row in out.splitlines()]


@pytest.fixture
def me(site):
    return site.run("id -un").out.strip()


def test_a_node_list_may_have_two_ranges_in_a_name(site):
    names = site.run("yhcontrol show hostnames cn0,cn[2-3,13],r[0-1]n[8-9]").out.split()
    assert names == ["cn0", "cn2", "cn3", "cn13", "r0n8", "r0n9", "r1n8", "r1n9"]


@pytest.mark.parametrize(
    "word, hour", [("midnight", 0), ("noon", 12), ("teatime", 16), ("tomorrow", 0)]
)
def test_a_moment_may_have_a_name(cluster, word, hour):
    today = date.today()
    start = cluster.job(submit(cluster, f"--hold --begin={word} {SLEEP}"), "%S")
    assert start in [f"{today + timedelta(days)}T{hour:02}:00:00" for days in range(3)]


def test_a_failing_node_finishes_its_job_and_completing_names_what_a_job_still_holds(
    new_cluster, program
):
    epilog = program("epilog", "$GATE")
    cluster = new_cluster(nodes=1, Epilog=epilog)
    job = cluster.hold("")
    update(cluster, "cn0", "FAIL", "fan")
    assert cluster.node_states() == {"cn0": "failg"} and reasons(cluster) == {"cn0": "fan"}
    cluster.run(f"yhcancel {job}")
    epilog.await_runs(1)
    cluster.run(f"yhcancel {job}")
    assert cluster.run("yhcontrol completing").out.startswith(f"JobId={job} Nodes(COMPLETING)=cn0")
    epilog.open_gate()
    cluster.await_node("cn0", "fail")


def test_an_allocation_runs_several_steps_of_its_own_sizes(cluster):
    steps = "yhrun -n 4 printenv SLURMD_NODENAME; yhrun -n 2 echo two"
    result = cluster.attempt(f"yhalloc -N 2 -n 4 -c 1 -t 100 /bin/sh -c '{steps}'")
    assert result.lines == ["cn0", "cn0", "cn1", "cn1", "two", "two"]
    assert re.fullmatch(
        r"yhalloc: Granted job allocation (\d+)\nyhalloc: Relinquishing job allocation \1\n",
        result.err,
    )


def test_the_sites_task_hooks_enclose_the_users(new_cluster, program):
    cluster = new_cluster(
        nodes=1,
        TaskProlog=program("first", "echo print site; echo export A=1; echo unset B; echo noise"),
        TaskEpilog=program("last", "echo site >>ends"),
    )
    prolog, epilog = program("second", "echo print user $A"), program("third", "echo user >>ends")
    line = f"yhrun --task-prolog={prolog} --task-epilog={epilog}"
    assert cluster.run(line, "echo task $A $B", env={"B": "2"}).out == "site\nuser 1\ntask 1\n"
    assert (cluster.work / "ends").read_text() == "user\nsite\n"


def test_tasks_are_told_where_their_images_go(cluster):
    show = "printenv SLURM_CHECKPOINT_IMAGE_DIR"
    steps = f"--wrap 'yhrun {show}; yhrun --checkpoint-dir=/own {show}'"
    assert output_of(cluster, f"--checkpoint-dir=kept {steps}") == f"{cluster.work}/kept\n/own\n"
    of_another_job = {"SLURM_CHECKPOINT_IMAGE_DIR": "/old"}
    assert "CHECKPOINT" not in cluster.run("yhrun env", env=of_another_job).out


def test_a_waiting_job_takes_the_manuals_names_for_its_parameters(cluster):
    job = submit(cluster, f"--hold {SLEEP}")
    cluster.run(
        f"yhcontrol update jobid={job} name=myjob PartitionName=debug ReqNodes=1-2 ReqProcs=2 "
        "MinMemoryCPU=10 Contiguous=yes ExcNodeList=cn2 EligibleTime=2037-01-02T03:04:05"
    )
    expected = {
        "JobName": "myjob",
        "Partition": "debug",
        "NumTasks": "2",
        "MinMemoryCPU": "10M",
        "Contiguous": "1",
        "ExcNodeList": "cn2",
        "EligibleTime": "2037-01-02T03:04:05",
    }
    assert expected.items() <= record(cluster, f"job {job}").items()


def test_a_node_is_set_down_with_no_reason_and_made_idle_again(new_cluster):
    cluster = new_cluster(nodes=1)
    job = submit(cluster, f"--no-requeue {SLEEP}")
    cluster.await_job(job, "RUNNING")
    cluster.run("yhcontrol update nodename=cn0 state=down")
    cluster.await_job(job, "NODE_FAIL")
    assert cluster.job(job, "%r") == "NodeDown"
    cluster.run("yhcontrol update nodename=cn0 state=idle")
    cluster.await_idle()


def test_a_node_daemon_started_by_hand_replaces_the_one_that_runs(new_cluster):
    cluster = new_cluster(nodes=1)
    step = cluster.launch("", f"{GATE}; echo alive")
    old = cluster.pid("cn0")
    daemon = cluster.start("slurmd -D -vvvvvvv -N cn0")
    daemon.await_error("registered with the controller")
    assert f"stopping the yhd that runs as process {old}" in daemon.err
    assert cluster.pid("cn0") != old
    cluster.open_gate()
    assert step.succeed().out == "alive\n"
    daemon.signal(signal.SIGINT)
    assert daemon.wait().code == 0


def test_a_stale_pid_file_costs_no_bystander_its_life(new_cluster):
    cluster = new_cluster(nodes=1)
    cluster.run("yhcluster stop cn0")
    bystander = cluster.start("sleep 600")
    (cluster.directory / "cn0" / "pid").write_text(f"{bystander.pid}\n")
    cluster.run("yhcluster start cn0")
    assert bystander.is_running() and cluster.pid("cn0") != bystander.pid


def test_a_reservation_of_so_many_nodes_follows_its_partition(new_cluster, me):
    cluster = new_cluster("PartitionName=debug Nodes=cn[2-3]")
    times = f"user={me} starttime=now+1day duration=60"
    cluster.run(f"yhcontrol create reservation reservationname=some nodecnt=2 {times}")
    cluster.run("yhcontrol update reservationname=some partitionname=debug")
    assert record(cluster, "reservationname=some")["Nodes"] == "cn[2-3]"
    cluster.run(f"yhcontrol create reservation reservationname=named nodes=cn0 {times}")
    line = "yhcontrol update reservationname=named partitionname=debug"
    assert "cn0 is not in partition debug" in refused(cluster, line)


def test_a_reservation_that_is_over_is_found_in_history_with_what_was_used(new_cluster, me):
    cluster = new_cluster(nodes=2)
    times = "starttime=now duration=60"
    cluster.run(f"yhcontrol create reservation=course users={me},daemon nodes=cn0 {times}")
    cluster.run(f"yhcontrol create reservation=repair users={me} nodes=cn1 flags=maint {times}")
    job = cluster.hold("--reservation=course")
    wait_until(
        lambda: int(report(cluster, "reservation utilization format=Allocated")[0][0]),
        "a second's use",
    )
    cluster.run(f"yhcancel {job}")
    cluster.await_node("cn0", "resv")
    for name in "course", "repair":
        cluster.run(f"yhcontrol delete reservationname={name}")

    assert listed(cluster, "reservations format=Name,State,CPUs,Users") == [
        f"course|RESERVED|2|{me},daemon",
        f"repair|MAINT|2|{me}",
    ]
    assert "Unknown" not in listed(cluster, "reservations names=course format=Start,End")[0]
    assert listed(cluster, "reservations names=other") == listed(cluster, "events") == []
    course, repair = report(cluster, "reservation utilization format=Name,Allocated,Idle")
    assert course[0] == "course" and 1 <= int(course[1]) <= int(course[2])
    assert repair[:2] == ["repair", "0"] and int(repair[2]) >= 1
    assert [row[-1] for row in report(cluster, "job sizes")] == ["100.00%"]


@pytest.mark.root("to ask as another user")
def test_private_reservations_stay_private_in_history(new_cluster):
    cluster = new_cluster(nodes=1, PrivateData="reservations")
    cluster.run("yhcontrol create reservation=secret user=root nodes=cn0 starttime=now duration=9")
    assert listed(cluster, "reservations format=Name") == ["secret"]
    assert "are private" in refused(cluster, "yhacctmgr list reservations", user="nobody")
    result = cluster.attempt(f"yhreport reservation utilization {LATELY}", user="nobody")
    assert "secret" not in result.out and "PrivateData is set" in result.err


def test_yhacctmgr_takes_commands_and_answers_from_its_input(new_cluster):
    cluster = new_cluster(nodes=1)
    (cluster.work / "typed").write_text(
        "add account ioc descr='institute of computer'\ny\n"
        "add account dropped\nn\n"
        "\n# a comment\nfrobnicate\nlist 'account\n"
        "-i add qos standby\n"
        "-nP list account ioc format=Account,Descr\n"
        "list qos standby format=Name\n"
        "quit\n-i add account late\n"
    )
    result = cluster.attempt("", "yhacctmgr <typed")
    assert result.code == 1
    assert re.fullmatch(r".*Discarded\n.*keyword: frobnicate.*\n.*quote is missing\n", result.err)
    assert re.search(r"\nioc\|institute of computer\n +Name \n-+ \n +standby \n$", result.out)
    assert listed(cluster, "account format=Account") == ["ioc", "root"]


def test_a_job_outlives_its_qos_but_keeps_its_user_from_being_deleted(new_cluster, me):
    cluster = new_cluster(nodes=1, AccountingStorageEnforce="associations,limits,qos")
    manage(cluster, "add qos standby", "add account test")
    manage(cluster, f"add user {me} account=test qos=standby,normal")
    step = cluster.launch("-A test --qos=standby", GATE)
    manage(cluster, "delete qos standby")
    line = f"yhacctmgr -i delete user {me} account=test"
    assert f"job {step.job} of {me}" in refused(cluster, line)
    cluster.open_gate()
    step.succeed()
    cluster.await_idle()
    assert history(cluster, "QOS,State", f"-X -j {step.job}") == ["standby|COMPLETED"]


def test_a_job_gets_the_default_qos_or_else_the_first_that_it_may_use(new_cluster, me):
    cluster = new_cluster(nodes=1, AccountingStorageEnforce="qos")
    manage(cluster, "add qos standby,emergency", "add account test")
    manage(cluster, f"add user {me} account=test qos=standby,emergency")
    line = "yhrun -A test printenv SLURM_JOB_QOS"
    assert cluster.run(line).out == "standby\n"
    manage(cluster, f"modify user {me} account=test set DefaultQOS=emergency")
    assert cluster.run(line).out == "emergency\n"
