"""Priorities, backfill, preemption and switches, through the commands."""

import json
import re
from datetime import datetime, timedelta

import pytest

from accounting import history, manage, refused
from processes import wait_until
from submitting import submit, write_script

SLEEP = "--wrap 'sleep 600'"


def field(cluster, job, name):
    return cluster.run(f"yhqueue -h -t all -j {job} -O {name}:").out.strip()


def await_field(cluster, job, name, value):
    wait_until(lambda: field(cluster, job, name) == value, f"job {job}'s {name} to be {value}")


def moment(cluster, job, name):
    return datetime.fromisoformat(field(cluster, job, name))


def shares(cluster):
    rows = json.loads(cluster.run("yhshare -a --json").out)["shares"]
    return {row["Account"]: row for row in rows if row["User"]}


@pytest.fixture
def me(cluster):
    return cluster.run("id -un").out.strip()


def test_a_short_job_is_backfilled_and_a_long_one_is_told_what_would_do(cluster):
    running = submit(cluster, f"-N2 --exclusive -t 30 {SLEEP}")
    wide = submit(cluster, f"-N4 --exclusive -t 10 {SLEEP}")
    lengthy = submit(cluster, f"-t 60 {SLEEP}")
    assert cluster.run("yhrun -t 5 echo backfilled").out == "backfilled\n"

    end = moment(cluster, running, "EndTime")
    rows = cluster.run("yhqueue --start -h -o '%i %S %Y'").out.splitlines()
    assert rows[0] == f"{wide} {end.isoformat()} cn[0-3]"
    assert moment(cluster, lengthy, "StartTime") == end + timedelta(minutes=10)
    assert f"to start at {(end + timedelta(minutes=10)).isoformat()}" in (
        cluster.attempt(f"yhbatch --test-only -t 60 {SLEEP}").err
    )
    assert f"it starts at {end.isoformat()} on cn[0-3]" in cluster.run(f"yhqueue --why {wide}").out

    advice = cluster.run(f"yhqueue --why {lengthy}").out
    cluster.run(re.search(r"yhcontrol update JobId=\d+ TimeLimit=29:00", advice)[0])
    await_field(cluster, lengthy, "State", "RUNNING")
    flexible = submit(cluster, f"-t 60 --time-min 5 {SLEEP}")
    await_field(cluster, flexible, "TimeLimit", "29:00")


def test_yhprio_shows_what_a_priority_is_made_of(new_cluster, me):
    cluster = new_cluster(
        PriorityWeightQOS=1000, PriorityWeightJobSize=400, PriorityWeightFairshare=200
    )
    manage(cluster, "add qos high priority=10", "add qos some priority=5", "add account a")
    manage(cluster, f"add user {me} account=a qos=high,some")
    cluster.hold("-N4 --exclusive")
    lesser = submit(cluster, f"-A a -q some -N4 --nice=30 {SLEEP}")
    greater = submit(cluster, f"-A a -q high -N1 {SLEEP}")

    header, *rows = (line.split() for line in cluster.run("sprio").out.splitlines())
    assert header == ["JOBID", "PARTITION", "PRIORITY", "SITE", "FAIRSHARE", "JOBSIZE", "QOS"]
    assert rows == [
        [lesser, "work", "1020", "0", "150", "400", "500"],
        [greater, "work", "1250", "0", "150", "100", "1000"],
    ]
    assert cluster.queue("%i %Q %r")[:2] == [f"{greater} 1250 Resources", f"{lesser} 1020 Priority"]
    assert cluster.run(f"yhprio -hn -j {lesser} -o '%q %N'").out == "0.5000000 30\n"
    assert cluster.run("yhprio -hw").out.split() == ["Weights", "1", "200", "400", "1000"]
    assert json.loads(cluster.run("yhprio --json").out)["jobs"][1]["qos_part"] == 1000
    assert "only those that wait" in refused(cluster, "yhprio -j 1")


@pytest.mark.parametrize("flags", ["", "FAIR_TREE"])
def test_usage_lowers_an_account_and_survives_a_restart(new_cluster, me, flags):
    cluster = new_cluster(
        PriorityWeightFairshare=10**6, PriorityFlags=flags, PriorityDecayHalfLife=60
    )
    manage(cluster, "add account busy,idle fairshare=10", f"add user {me} account=busy,idle")
    cluster.run("yhrun -A busy -n8 sleep 1")
    cluster.run("yhcluster stop ctl")
    cluster.run("yhcluster start ctl")

    rows = shares(cluster)
    assert 8 <= rows["busy"]["RawUsage"] < 80 and rows["idle"]["RawUsage"] == 0
    assert rows["busy"]["FairShare"] < rows["idle"]["FairShare"]
    cluster.hold("-N4 --exclusive")
    jobs = [submit(cluster, f"-A {account} {SLEEP}") for account in ("busy", "idle")]
    assert [field(cluster, job, "Reason") for job in jobs] == ["Priority", "Resources"]
    accounts = cluster.run("sshare -U --format Account%256 --noheader").out.split()
    assert {"busy", "idle"} <= set(accounts)


def test_a_qos_preempts_through_another_and_after_a_warning(new_cluster):
    cluster = new_cluster(nodes=1, PreemptType="preempt/qos", PreemptMode="CANCEL")
    manage(
        cluster, "add qos low gracetime=0:0:2", "add qos mid preempt=low", "add qos top preempt=mid"
    )
    write_script(cluster, "trap 'echo warned' TERM; touch ready; while :; do sleep 0.1; done")
    victim = submit(cluster, "-q low --exclusive --wrap 'srun -n1 sh job.sh'")
    wait_until((cluster.work / "ready").exists, "the victim's task")
    ahead = submit(cluster, f"-q low --exclusive {SLEEP}")

    assert cluster.attempt("yhrun -q top echo first").out == "first\n"
    output = (cluster.work / f"slurm-{victim}.out").read_text()
    assert output.index("warned") < output.index("DUE TO PREEMPTION")
    assert history(cluster, "state,why", f"-Xj {victim}") == ["PREEMPTED|was preempted by job 3"]
    await_field(cluster, ahead, "State", "RUNNING")


def test_partitions_requeue_and_suspend_as_each_is_configured(new_cluster):
    cluster = new_cluster(
        "PartitionName=again Nodes=cn0 PreemptMode=REQUEUE",
        "PartitionName=pause Nodes=cn1 PreemptMode=SUSPEND",
        "PartitionName=urgent Nodes=ALL PriorityTier=9",
        nodes=2,
        PreemptType="preempt/partition_prio",
    )
    again, pause = (submit(cluster, f"-p {name} -n2 {SLEEP}") for name in ("again", "pause"))
    urgent = submit(cluster, f"-p urgent -n4 {SLEEP}")
    await_field(cluster, urgent, "State", "RUNNING")
    assert field(cluster, again, "RestartCnt") == "1"
    assert f"made way for job {urgent}" in cluster.run(f"yhqueue --why {pause}").out
    cluster.run(f"yhcancel {urgent}")
    await_field(cluster, pause, "State", "RUNNING")
    assert "PreemptMode=SUSPEND" in cluster.run("yhcontrol show partition pause").out


def test_jobs_get_the_fewest_switches_and_may_wait_for_fewer(new_cluster):
    cluster = new_cluster(nodes=12, cpus=1)
    leaves = "".join(f"SwitchName=s{i} Nodes=cn[{3 * i}-{3 * i + 2}]\n" for i in range(4))
    upper = (
        "SwitchName=a Switches=s[0-1]\nSwitchName=b Switches=s[2-3]\nSwitchName=top Switches=a,b\n"
    )
    (cluster.directory / "topology.conf").write_text(leaves + upper)
    cluster.run("yhcontrol reconfigure")
    assert cluster.run("yhcontrol show topology cn4").out.splitlines() == [
        "SwitchName=s1 Level=0 LinkSpeed=1 Nodes=cn[3-5]",
        "SwitchName=a Level=1 LinkSpeed=1 Nodes=cn[0-5] Switches=s[0-1]",
        "SwitchName=top Level=2 LinkSpeed=1 Nodes=cn[0-11] Switches=a,b",
    ]

    def nodes_for(options):
        return cluster.run(f"yhrun {options} -l printenv SLURM_JOB_NODELIST").out.split()[1]

    cluster.hold("-w cn[0-1,3]")
    for count, nodes in (2, "cn[4-5]"), (3, "cn[6-8]"), (4, "cn[6-9]"):
        wait_until(lambda: len(cluster.queue("%i")) == 1, "the last job to leave")
        assert nodes_for(f"-N{count}") == nodes
    cluster.hold("-w cn9")
    last = cluster.hold("-w cn6")
    patient = submit(cluster, f"-N3 --switches=1 {SLEEP}")
    assert "under at most 1 switch" in cluster.run(f"yhqueue --why {patient}").out
    cluster.run(f"yhcancel {last}")
    await_field(cluster, patient, "NodeList", "cn[6-8]")
    await_field(cluster, submit(cluster, f"-N4 --switches=1@0:1 {SLEEP}"), "State", "RUNNING")
