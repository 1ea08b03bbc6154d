"""yhtrigger: each event of the manual's §8.1, offsets, owners, and a restart."""

import time

import pytest

from harness import GATE, ORDINARY_USER
from processes import wait_until
from site_programs import restart, update
from submitting import submit


class Bell:
    """A program that notes its arguments."""

    def __init__(self, cluster, body='echo "$@"'):
        self.cluster, self.path, self.log = cluster, cluster.work / "bell", cluster.work / "rung"
        self.path.write_text(f"#!/bin/sh\n{{ {body}; }} >>{self.log}\n")
        self.path.chmod(0o755)
        self.log.touch()
        self.log.chmod(0o666)

    def set(self, options, label="", **more):
        self.cluster.run(f"yhtrigger --set {options} '--program={self.path} {label}'", **more)

    def expect(self, *lines):
        wait_until(
            lambda: self.log.read_text().splitlines() == list(lines),
            lambda: f"{lines}, not {self.log.read_text()!r}",
        )


@pytest.fixture
def bell(new_cluster):
    return Bell(new_cluster(nodes=3))


def triggers(cluster, options=""):
    return [row.split() for row in cluster.run(f"yhtrigger --get -N {options}").out.splitlines()]


def test_a_node_trigger_fires_once_with_the_nodes_and_a_permanent_one_each_time(bell):
    bell.set("--node --down", "once")
    bell.set("--node=cn[1-2] --up --flags=PERM", "up")
    update(bell.cluster, "cn[0-1]", "DOWN", "broken")
    bell.expect("once cn[0-1]")
    update(bell.cluster, "cn[0-1]", "RESUME")
    bell.expect("once cn[0-1]", "up cn1")
    update(bell.cluster, "cn2", "DOWN", "broken")
    update(bell.cluster, "cn2", "RESUME")
    bell.expect("once cn[0-1]", "up cn1", "up cn2")
    assert [row[:4] + row[6:7] for row in triggers(bell.cluster)] == [
        ["2", "node", "cn[1-2]", "up", "PERM"]
    ]


def test_a_node_is_drained_only_once_its_job_has_left(bell):
    step = bell.cluster.launch("-w cn0", GATE)
    bell.set("--node --drained", "drained")
    bell.set(f"--jobid={step.job} --fail", "fail")
    update(bell.cluster, "cn0", "FAIL", "fan")
    bell.expect(f"fail {step.job}")
    update(bell.cluster, "cn0", "DRAIN", "fan")
    assert len(triggers(bell.cluster)) == 1
    bell.cluster.open_gate()
    bell.expect(f"fail {step.job}", "drained cn0")


def test_a_jobs_triggers_tell_of_its_node_and_its_end_and_then_go(bell):
    job = submit(bell.cluster, f"--no-requeue -w cn1 --wrap '{GATE}'")
    bell.cluster.await_job(job, "RUNNING")
    bell.set(f"--jobid={job} --down", "down")
    bell.set(f"--jobid={job} --fini --offset=1", "fini")
    bell.set(f"--jobid={job} --drained", "never")
    update(bell.cluster, "cn0", "DOWN", "another's")
    assert len(triggers(bell.cluster, f"--jobid={job}")) == 3
    update(bell.cluster, "cn1", "DOWN", "broken")
    bell.expect(f"down {job}", f"fini {job}")
    assert triggers(bell.cluster) == []


def test_time_counts_back_from_the_limit_as_it_is_now(bell):
    step = bell.cluster.launch("-t 60")
    bell.set(f"--jobid={step.job} --time --offset=-598")
    assert triggers(bell.cluster)[0][1:5] == ["job", step.job, "time", "-598"]
    bell.cluster.run(f"yhcontrol update JobId={step.job} TimeLimit=10")
    bell.expect(step.job)


def test_idle_names_the_nodes_that_have_had_no_job_for_the_offset(bell):
    bell.cluster.launch("-w cn1")
    began = time.monotonic()
    bell.set("--node --idle --offset=1")
    bell.expect("cn[0,2]")
    assert time.monotonic() - began >= 1


def test_triggers_and_events_that_wait_for_their_offset_survive_a_restart(bell):
    bell.set("--reconfig")
    bell.set("--node --down --offset=2", "late")
    update(bell.cluster, "cn2", "DOWN", "broken")
    restart(bell.cluster, "ctl")
    bell.expect("late cn2")
    bell.cluster.run("yhcontrol reconfigure")
    bell.expect("late cn2", "reconfig")
    bell.set("--reconfig")
    assert [row[0] for row in triggers(bell.cluster)] == ["3"]


@pytest.mark.root("to be another user")
def test_a_program_runs_as_its_owner_who_can_clear_only_their_own(new_cluster):
    bell = Bell(cluster := new_cluster(nodes=1), "id -un; id -G")
    bell.set("--node --up")
    bell.set("--node --up", user=ORDINARY_USER)
    assert "denied" in cluster.attempt("yhtrigger --clear --id=1", user=ORDINARY_USER).complaint
    cluster.run(f"yhtrigger --clear --user={ORDINARY_USER}", user=ORDINARY_USER)
    assert [row[0] for row in triggers(cluster)] == ["1"]
    bell.set("--reconfig", user=ORDINARY_USER)
    cluster.run("yhcontrol reconfigure")
    bell.expect(ORDINARY_USER, cluster.run(f"id -G {ORDINARY_USER}").out.strip())


@pytest.mark.root("to be other users")
def test_only_administrators_set_triggers_where_the_controller_is_not_root(new_cluster):
    cluster = new_cluster(nodes=1, owner=ORDINARY_USER)
    cluster.directory.chmod(0o755)
    line = "yhtrigger --set --reconfig --program=/bin/true"
    assert "cannot run a program as you" in cluster.attempt(line, user="daemon").complaint
    cluster.run(line)


@pytest.mark.parametrize(
    "options, cause",
    [
        ("", "one of --set, --get and --clear"),
        ("--set --down", "needs --program"),
        ("--set -p /bin/true", "needs an event"),
        ("--set --down -p true", "absolute path"),
        ("--set --fini -p /bin/true", "need --jobid"),
        ("--set --fini -j 99999 -p /bin/true", "Invalid job id"),
        ("--set --down --node=cn9 -p /bin/true", "cn9"),
        ("--set --down --offset=-5 -p /bin/true", "negative offset"),
        ("--clear", "needs --id, --jobid or --user"),
        ("--clear --id=99", "no such trigger"),
    ],
)
def test_a_trigger_that_could_never_work_is_refused(cluster, options, cause):
    assert cause in cluster.attempt(f"yhtrigger {options}").complaint
