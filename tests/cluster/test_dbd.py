"""yhdbd: outages, its backup, several clusters, and the move to it."""

import shutil

import pytest

from accounting import Dbd, daemon_keys, free_port, history, listed, manage, refused
from processes import kill, wait_until
from submitting import refusal_of, submit

JOBS = "for _ in {1..5}; do yhbatch -Q --wait --wrap 'yhrun true'; done"


@pytest.fixture
def served(new_cluster, mariadb):
    port = free_port()
    cluster = new_cluster(nodes=2, AccountingStorageEnforce="limits", **daemon_keys(port))
    cluster.dbd = Dbd(cluster, mariadb, port).start()
    cluster.backup = Dbd(cluster, mariadb, port, address="127.0.0.2")
    me = cluster.run("id -un").out.strip()
    manage(cluster, "add account a maxnodes=1", f"add user {me} account=a")
    cluster.environment["SBATCH_ACCOUNT"] = "a"
    return cluster


def assert_history_has_once(cluster, count):
    rows = [
        f"{job}{step}|COMPLETED" for job in range(1, count + 1) for step in ("", ".batch", ".0")
    ]
    assert history(cluster, "jobid,state", "-D -S now-1hour") == rows


def restart_controller(cluster):
    kill(cluster.pid("ctl"))
    cluster.run("yhcluster start ctl")


def test_jobs_run_under_the_last_known_limits_while_yhdbd_is_away(served):
    served.shell(JOBS)
    served.dbd.kill()
    served.shell(JOBS)
    assert "Unable to contact yhdbd" in refused(served, "yhacct")
    restart_controller(served)
    served.shell(JOBS)
    assert "MaxNodesPerJob" in refusal_of(served, "-N2 --wrap true")
    served.dbd.start()
    assert_history_has_once(served, 15)
    restart_controller(served)
    assert_history_has_once(served, 15)


def test_nothing_is_lost_when_mariadb_is_killed(served, mariadb):
    work = served.start("", f"{JOBS}; {JOBS}")
    wait_until(lambda: history(served, "jobid"), "a first job")
    mariadb.kill()
    try:
        work.succeed()
        served.shell(JOBS)
        assert "MariaDB" in refused(served, "yhacctmgr list account")
    finally:
        mariadb.start()
    assert_history_has_once(served, 15)


def test_the_backup_serves_while_the_primary_is_away(served):
    served.backup.start()
    served.shell(JOBS)
    served.dbd.kill()
    served.shell(JOBS)
    manage(served, "modify account a set maxnodes=2")
    assert_history_has_once(served, 10)
    served.dbd.start()
    served.backup.kill()
    assert listed(served, "assoc account=a format=maxnodes") == ["2", "2"]


def test_a_controller_restored_from_a_copy_is_still_heard(served):
    state = served.directory / "ctl/state"
    served.run("yhcluster stop ctl")
    shutil.copytree(state, served.work / "copy")
    served.run("yhcluster start ctl")
    served.shell(JOBS)
    assert_history_has_once(served, 5)
    served.run("yhcluster stop ctl")
    shutil.copytree(served.work / "copy", state, dirs_exist_ok=True)
    served.run("yhcluster start ctl")
    submit(served, "-H -J later --wrap true")
    assert history(served, "state", "--name later") == ["PENDING"]


def test_two_clusters_share_accounts_and_history(served, new_cluster):
    port = served.run("", "grep -oP 'AccountingStoragePort=\\K.*' $SLURM_CONF").out.strip()
    munge = f"socket={served.directory}/munge/socket"
    keys = {"ClusterName": "Far", "AuthInfo": munge, "AccountingStorageEnforce": "limits"}
    far = new_cluster(nodes=1, **keys, **daemon_keys(port))
    assert listed(far, "cluster format=cluster") == ["far", "local"]
    me = served.run("id -un").out.strip()
    manage(served, "add account b cluster=far", f"add user {me} account=b")
    wait_until(lambda: far.attempt("yhbatch -H -A b --wrap true").code == 0, "the news to spread")
    assert "may not use account b" in refusal_of(served, "-A b --wrap true")
    submit(served, "-H --wrap true")
    assert history(far, "cluster,account") == ["far|b"]
    assert history(served, "cluster,account", "-L") == ["far|b", "local|a"]
    assert history(served, "cluster", "-M far") == ["far"]


def test_one_command_moves_the_embedded_store_to_mariadb(new_cluster, mariadb):
    cluster, port = new_cluster(nodes=2), free_port()
    manage(cluster, "add qos high maxwall=5", "add account a qos=high", "add user ann account=a")
    cluster.shell(JOBS)
    views = "yhacctmgr list assoc; yhacctmgr list qos; yhacct -l -S now-1hour"
    before = cluster.shell(views).out
    dbd = Dbd(cluster, mariadb, port)
    move = f"yhdbd -f {dbd.conf} --import {cluster.directory}/ctl/state"
    assert "is using it" in refused(cluster, move)
    cluster.run("yhcluster stop ctl")
    assert cluster.run(move).out == cluster.run(move).out
    with open(cluster.directory / "slurm.conf", "a") as conf:
        conf.writelines(f"{key}={value}\n" for key, value in daemon_keys(port).items())
    dbd.start()
    cluster.run("yhcluster start ctl")
    assert cluster.shell(views).out == before
    assert mariadb.sql(f"SELECT COUNT(*) FROM `{dbd.database}`.jobs") == "5\n"


def test_a_password_that_others_can_read_is_refused(served):
    served.backup.conf.chmod(0o644)
    assert "give it mode 600" in refused(served, f"yhdbd -D -f {served.backup.conf}")
