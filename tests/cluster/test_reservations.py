"""Chapter 13 of the manual, with its examples as they are typed there."""

import json
import os
import re
from datetime import datetime, timedelta

import pytest

from accounting import history, refused
from processes import wait_until
from submitting import submit

SLEEP = "--wrap 'sleep 600'"


@pytest.fixture
def cluster(new_cluster):
    return new_cluster(Licenses="x:4")


@pytest.fixture
def me(cluster):
    return cluster.run("id -un").out.strip()


def create(cluster, words):
    out = cluster.attempt(f"yhcontrol create reservation {words}")
    assert out.code == 0, out
    return re.fullmatch(r"Reservation created: (\S+)\n", out.out)[1]


def record(cluster, words):
    return dict(pair.split("=", 1) for pair in cluster.run(f"yhcontrol show {words}").out.split())


def test_maintenance_is_created_changed_and_deleted(cluster):
    start = (datetime.now() + timedelta(days=2)).strftime("%Y-%m-%dT16:00:00")
    name = create(
        cluster, f"starttime={start} duration=120 user=root flags=maint,ignore_jobs nodes=ALL"
    )
    assert name == "root_1"
    assert (
        record(cluster, "reservation").items()
        >= {
            "StartTime": start,
            "EndTime": start.replace("T16", "T18"),
            "Duration": "120",
            "Nodes": "ALL",
            "NodeCnt": "4",
            "Features": "(null)",
            "Flags": "MAINT,SPEC_NODES,IGNORE_JOBS",
            "Users": "root",
            "Accounts": "(null)",
        }.items()
    )

    update = f"yhcontrol update reservationname={name}"
    assert cluster.run(f"{update} duration=150 users=daemon").out == "Reservation updated.\n"
    cluster.run(f"{update} users+=bin flags-=ignore_jobs Nodes-=cn0")
    cluster.run("yhcluster stop ctl")
    cluster.run("yhcluster start ctl")
    shown = record(cluster, f"reservationname={name}")
    assert shown["EndTime"] == start.replace("T16:00", "T18:30")
    assert (shown["Users"], shown["Flags"], shown["Nodes"]) == (
        "daemon,bin",
        "MAINT,SPEC_NODES",
        "cn[1-3]",
    )
    assert cluster.run("sinfo -Th").out.split()[:3] == [name, "INACTIVE", start]
    cluster.run(f"yhcontrol delete reservationname={name}")
    assert cluster.run("yhcontrol show res").out == "No reservations in the system\n"


def test_a_node_is_set_aside_for_diagnosis_and_others_every_noon(cluster):
    create(cluster, "user=root starttime=now duration=infinite flags=maint nodes=cn0")
    assert cluster.run("yhinfo -h -n cn0 -o %t").out == "maint\n"
    assert cluster.run("yhrun printenv SLURMD_NODENAME").out == "cn1\n"
    name = create(cluster, "user=alan,brenda starttime=noon duration=60 flags=daily nodecnt=2")
    shown = json.loads(cluster.run(f"yhcontrol --json show res {name}").out)["reservations"][0]
    assert (name, shown["nodes"], shown["flags"], shown["partition"]) == (
        "alan_2",
        "cn[1-2]",
        "DAILY",
        "work",
    )
    assert "is not among the users" in refused(cluster, f"yhbatch --reservation={name} {SLEEP}")


def test_a_job_runs_within_its_reservation_and_ends_with_it(cluster, me):
    create(
        cluster,
        f"ReservationName=own StartTime=now Duration=5 Users={me} Nodes=cn[2-3] Licenses=x:3",
    )
    assert cluster.run("yhinfo -h -t resv -o %N").out == "cn[2-3]\n"
    outsider = submit(cluster, f"-L x:2 {SLEEP}")
    job = submit(cluster, f"--reservation=own -N2 -L x:2 {SLEEP}")
    wait_until(lambda: f"{job} cn[2-3]" in cluster.queue("%i %R"), "the job to start")
    assert f"{outsider} (Licenses)" in cluster.queue("%i %R")
    assert "Total=4 Used=2 Free=2 Reserved=3" in cluster.run("yhcontrol show lic").out
    assert f"job {job} is running in it" in refused(cluster, "yhcontrol delete reservation own")

    cluster.run("yhcontrol update reservation=own EndTime=now+2")
    cluster.attempt(f"yhwait {job}")
    assert history(cluster, "state,reservation", f"-Xj {job}") == ["TIMEOUT|own"]
    wait_until(lambda: cluster.queue("%i %t") == [f"{outsider} R"], "the licences to be free")


def test_a_waiting_job_is_told_of_the_maintenance_and_not_of_a_drained_node(cluster):
    cluster.run("yhcontrol update nodename=cn3 state=drain reason=disk")
    cluster.hold("-N3 --exclusive -t 20")
    plain = submit(cluster, f"-t 10 {SLEEP}")
    create(cluster, "name=firmware user=root starttime=now+3630 duration=60 flags=maint nodes=ALL")
    lengthy = submit(cluster, f"-t 120 {SLEEP}")

    assert cluster.run(f"yhqueue -hj {plain} -o %R").out == "(Resources)\n"
    reason = cluster.run(f"yhqueue -hj {lengthy} -o %R").out
    assert re.match(r"\(Reservation, Maintenance firmware .* limit of 1:00:00 would fit", reason)
    assert f"JobId={lengthy} TimeLimit=1:00:00" in cluster.run(f"yhqueue --why {lengthy}").out


def test_unused_time_is_shared_by_its_users_and_maintenance_is_planned_down(cluster):
    times = "starttime=now endtime=now+3"
    create(cluster, f"{times} users=daemon,bin nodes=cn[0-1]")
    create(cluster, f"{times} users=root nodes=cn2 flags=maint")
    wait_until(lambda: "No reservations" in cluster.run("yhinfo -T").out, "their end")

    def report(words):
        out = cluster.run(f"yhreport -nP -t seconds {words} Start=now-1hour End=now+1hour").out
        return [row.split("|") for row in out.splitlines()]

    [[maintained, reserved, down]] = report("cluster utilization format=PlannedDown,Reserved,Down")
    assert (
        3 <= int(maintained) <= 6 and abs(int(reserved) - 2 * int(maintained)) <= 3 and down == "0"
    )
    users = dict(report("user top format=Login,Used"))
    assert users["daemon"] == users["bin"] and abs(2 * int(users["bin"]) - int(reserved)) <= 1


def test_a_faulty_reservation_is_refused_by_its_field(cluster):
    good = "starttime=now duration=5 users=root nodes=cn0"
    for words, complaint in {
        "duration=5 users=root nodes=cn0": "needs a StartTime",
        "starttime=now users=root nodes=cn0": "needs an EndTime or a Duration",
        "starttime=now duration=5 nodes=cn0": "needs Users or Accounts",
        "starttime=now duration=5 users=root": "needs Nodes, NodeCnt or Licenses",
        f"{good} starttime=soon": "Invalid StartTime value: 'soon'",
        f"{good} starttime=2009-02-06T16:00:00": "would be over already",
        f"{good} duration=long": "Invalid Duration value",
        f"{good} nodes=cn9": "Invalid Nodes value",
        f"{good} flags=hourly": "Invalid Flags value: 'hourly'",
        f"{good} duration=2-0 flags=daily": "come again before it ends",
        f"{good} licenses=y": "no license 'y'",
        f"{good} partition=none": "there is no partition none",
        f"{good} features=gpu": "cn0 lacks the features gpu",
        f"{good} usres=ann": "did you mean Users?",
    }.items():
        assert complaint in refused(cluster, f"yhcontrol create reservation {words}")
    if os.getuid() == 0:
        assert "only root" in refused(cluster, f"yhcontrol create res {good}", user="nobody")
    assert cluster.run("yhinfo -T").out == "No reservations in the system\n"
