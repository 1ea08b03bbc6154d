"""Two controllers on one state: taking over, handing back, fencing, and backups of that state."""

import shutil

import pytest

from harness import GATE, ORDINARY_USER
from processes import kill, pause, resume, wait_until
from submitting import submit


@pytest.fixture
def pair(new_cluster):
    return new_cluster(nodes=2, backup=True, SlurmctldTimeout=3)


def terms(cluster, daemon):
    return cluster.log(daemon).count(" is listening on port ")


def await_term(cluster, daemon, count):
    wait_until(lambda: terms(cluster, daemon) == count, lambda: cluster.log(daemon))


def epochs(cluster):
    return sorted(path.name for path in (cluster.directory / "ctl/state").iterdir())


def test_ping_shows_both_controllers(pair):
    both = "Slurmctld(primary) at ctl is UP\nSlurmctld(backup) at backup is UP\n"
    assert pair.run("yhcontrol ping").out == both
    pair.run("yhcluster stop backup")
    out = pair.run("yhcontrol ping").out
    assert "(backup) at backup is DOWN\n" in out and "RESTORE SLURMCTLD" in out
    pair.run("yhcluster stop ctl")
    assert pair.attempt("yhcontrol ping").code == 1


@pytest.mark.parametrize("harm", [kill, pause])
def test_the_backup_takes_over_and_running_work_notices_nothing(pair, harm):
    step = pair.launch("-N2 -n2", f"{GATE}; echo done")
    script = submit(pair, f"--wrap '{GATE}; echo $SLURM_JOB_ID >>ran'")
    held = submit(pair, "--hold --wrap true")
    pair.await_job(script, "RUNNING")
    primary = pair.pid("ctl")
    harm(primary)
    await_term(pair, "backup", 1)
    # By the time that this has run, the successor would have ended a lease with no holder.
    pair.run("yhrun -N1 sleep 4")
    assert pair.queue("%i %T") == [f"{held} PENDING", f"{step.job} RUNNING", f"{script} RUNNING"]
    pair.open_gate()
    assert step.succeed().out == "done\ndone\n"
    pair.run(f"yhwait {script}")
    assert (pair.work / "ran").read_text() == f"{script}\n"
    assert pair.run(f"yhacct -nPX -o state -j {step.job}").out == "COMPLETED\n"
    if harm is pause:
        kill(primary)


def test_a_primary_that_was_paused_acknowledges_nothing_and_then_takes_its_place_back(pair):
    pause(pair.pid("ctl"))
    # This is in the primary's socket, and is then sent to the backup as well.
    first = submit(pair, "--wrap 'echo $SLURM_JOB_ID >>ran'")
    second = submit(pair, "--hold --wrap true")
    resume(pair.pid("ctl"))
    await_term(pair, "ctl", 2)
    assert "another controller has taken over" in pair.log("ctl")
    pair.run(f"yhwait {first}")
    assert sorted(pair.queue("%i", "-t all")) == [first, second]
    assert (pair.work / "ran").read_text() == f"{first}\n"
    wait_until(lambda: pair.log("backup").count("is standing by") == 2, "the backup to stand by")
    assert epochs(pair) == ["epoch-3"]


def test_takeover_is_at_once_and_the_primary_stays_away_until_it_is_started(new_cluster):
    cluster = new_cluster(nodes=2, backup=True)
    cluster.run("yhacctmgr -i add account physics")
    step = cluster.launch("-N2", GATE)
    cluster.run("yhcontrol takeover")
    assert terms(cluster, "backup") == 1
    wait_until(lambda: len(cluster.processes("yhctld")) == 1, "the primary to end")
    job = submit(cluster, "--hold --wrap true")
    cluster.run("yhcluster start ctl")
    assert cluster.job(job) == "PENDING"
    assert "physics" in cluster.run("yhacctmgr -nP list account").out
    cluster.open_gate()
    step.succeed()
    assert cluster.run("yhrun -N2 echo ran").out == "ran\nran\n"
    assert (terms(cluster, "ctl"), terms(cluster, "backup")) == (2, 1)


def test_a_successor_reads_the_configuration_as_it_is_now(pair):
    with open(pair.directory / "slurm.conf", "a") as conf:
        conf.write("PartitionName=later Nodes=cn0\n")
    pair.run("yhcontrol reconfigure")
    job = submit(pair, "--hold -p later --wrap true")
    pair.run("yhcontrol takeover")
    assert pair.job(job, "%P %T") == "later PENDING"


def test_shutdown_stops_both(pair):
    pair.run("yhcontrol shutdown slurmctld")
    wait_until(lambda: not pair.processes("yhctld"), "both controllers to end")


def test_takeover_needs_a_backup(cluster):
    assert "there is no backup controller" in cluster.attempt("yhcontrol takeover").complaint


@pytest.mark.root("to be another user")
def test_an_ordinary_user_can_neither_order_a_takeover_nor_stop_the_backup(pair):
    for verb in "takeover", "shutdown", "backup /tmp/never":
        assert "denied" in pair.attempt(f"yhcontrol {verb}", user=ORDINARY_USER).complaint
    assert len(pair.processes("yhctld")) == 2 and terms(pair, "backup") == 0


def test_a_damaged_state_is_refused_by_a_successor_and_left_as_it_is(pair):
    pair.run("yhcontrol shutdown slurmctld")
    wait_until(lambda: not pair.processes("yhctld"), "both controllers to end")
    live = pair.directory / "ctl/state/epoch-1/live.db"
    live.with_name("live.db-wal").unlink()
    live.write_bytes(damaged := b"x" * 8192)
    for _ in range(2):
        assert f"{live} is damaged" in pair.attempt("yhcluster start ctl").complaint
    assert live.read_bytes() == damaged


def test_a_backup_of_a_busy_controller_restores_its_jobs_accounts_and_history(pair):
    pair.run("yhacctmgr -i add account physics")
    ended = submit(pair, "--wait --wrap true")
    held = submit(pair, "--hold --wrap 'echo restored >ran'")
    busy = pair.start("", "while [ ! -e stop ]; do yhbatch -Q -H --wrap true; done")
    wait_until(lambda: len(pair.queue("%i")) > 3, "submissions")
    pair.run("yhcontrol backup copy")
    (pair.work / "stop").touch()
    busy.succeed()
    assert "File exists" in pair.attempt("yhcontrol backup copy").complaint

    # The nodes come to know a later epoch than the copy's.
    pair.run("yhcontrol takeover")
    pair.run("yhrun -N2 true")
    pair.run(f"yhcancel {held}")
    pair.run("yhcluster stop backup")
    pair.run("yhcluster stop ctl")
    shutil.rmtree(pair.directory / "ctl/state")
    shutil.copytree(pair.work / "copy", pair.directory / "ctl/state")
    pair.run("yhcluster start ctl")

    assert "physics" in pair.run("yhacctmgr -nP list account").out
    assert pair.run(f"yhacct -nPX -o state -j {ended}").out == "COMPLETED\n"
    assert pair.run("yhacct -nPX -o jobid").lines == sorted(pair.queue("%i", "-t all"))
    pair.run(f"yhcontrol release {held}")
    pair.run(f"yhwait {held}")
    assert (pair.work / "ran").read_text() == "restored\n"


def test_a_backup_that_sees_no_state_stands_by(pair):
    pair.run("yhcluster stop ctl")
    state = pair.directory / "ctl/state"
    away = state.rename(state.with_name("away"))
    assert "sees no state" in pair.attempt("yhcontrol takeover").err
    wait_until(lambda: "sees no state" in pair.log("backup"), lambda: pair.log("backup"))
    assert not state.exists()
    away.rename(state)
    await_term(pair, "backup", 1)


def test_the_backup_answers_in_the_moment_after_it_has_handed_back(pair):
    pair.run("yhcontrol takeover")
    pair.run("yhcluster start ctl")
    assert "DOWN" not in pair.run("yhcontrol ping").out


def hold_jobs_and_end_controller(cluster, crashes):
    jobs = [submit(cluster, "--hold --wrap true") for _ in range(20)]
    if crashes:
        kill(cluster.pid("ctl"))
    cluster.run("yhcluster stop ctl")
    return jobs, cluster.directory / "ctl/state/epoch-1/live.db-wal"


@pytest.mark.parametrize("offset", [16, 30000])
def test_a_damaged_log_is_refused_and_kept(new_cluster, offset):
    cluster = new_cluster(nodes=1)
    _, log = hold_jobs_and_end_controller(cluster, crashes=True)
    damaged = bytearray(log.read_bytes())
    damaged[offset] ^= 1
    log.write_bytes(damaged)
    assert "is damaged" in cluster.attempt("yhcluster start ctl").err
    assert log.read_bytes() == damaged


def test_after_a_clean_stop_the_database_needs_no_log(new_cluster):
    cluster = new_cluster(nodes=1)
    jobs, log = hold_jobs_and_end_controller(cluster, crashes=False)
    log.unlink()
    cluster.run("yhcluster start ctl")
    assert cluster.queue("%i") == jobs
