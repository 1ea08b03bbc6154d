"""Several users on one cluster."""

import os
import pwd

import pytest

from harness import GATE

pytestmark = pytest.mark.root("to act as other users")


def groups_of(account):
    return sorted(os.getgrouplist(account.pw_name, account.pw_gid))


def test_tasks_run_as_their_user_with_all_the_users_groups_and_no_privilege(cluster):
    others = (account for account in pwd.getpwall() if account.pw_uid != 0)
    account = max(others, key=lambda account: len(groups_of(account)))
    result = cluster.run("yhrun cat /proc/self/status", user=account.pw_name)
    status = {name: rest for name, *rest in map(str.split, result.lines)}

    assert status["Uid:"] == [str(account.pw_uid)] * 4
    assert status["Gid:"] == [str(account.pw_gid)] * 4
    assert sorted(map(int, status["Groups:"])) == groups_of(account)
    assert int(status["CapPrm:"][0], 16) == 0


def test_variables_do_not_decide_who_the_user_is(cluster):
    claims = {"USER": "root", "SLURM_JOB_USER": "root", "SLURM_JOB_UID": "0"}
    result = cluster.run("yhrun", "id -un; echo $SLURM_JOB_USER", user="nobody", env=claims)

    assert result.out == "nobody\nnobody\n"


def test_a_directory_that_is_closed_to_the_user_is_closed_to_the_tasks(cluster):
    (cluster.work / "private").mkdir(mode=0o700)
    result = cluster.attempt("yhrun -D private pwd", user="nobody")

    assert "private: Permission denied" in result.complaint


def test_a_current_directory_that_the_node_cannot_enter_gives_way_to_tmp(cluster):
    (cluster.work / "private").mkdir(mode=0o700)
    result = cluster.attempt("yhrun pwd", user="nobody", cwd=cluster.work / "private")

    assert (result.code, result.out) == (0, "/tmp\n")
    assert "Permission denied; running in /tmp" in result.err


def test_one_user_cannot_cancel_anothers_job_or_step(cluster):
    step = cluster.launch("-N2", GATE, user="nobody")
    for target in step.job, f"{step.job}.0", "-u nobody":
        refusal = cluster.attempt(f"yhcancel {target}", user="daemon")
        assert "Access/permission denied" in refusal.complaint
    cluster.run("yhcancel -p work", user="daemon")

    assert cluster.job(step.job, "%u %T") == "nobody RUNNING"
    cluster.open_gate()
    step.succeed()


def test_one_user_cannot_launch_into_anothers_job(cluster):
    job = cluster.hold("-N2", user="nobody")
    refusal = cluster.attempt(f"yhrun --jobid={job} echo ran", user="daemon")

    assert f"Access/permission denied: job {job} belongs to nobody" in refusal.complaint
    assert refusal.out == ""
    assert cluster.run(f"yhrun --jobid={job} id -un", user="nobody").lines == ["nobody"] * 2


def test_the_owner_and_root_can_cancel(cluster):
    first, second = (cluster.hold("-n1", user="nobody") for _ in range(2))
    cluster.run(f"yhcancel {first}", user="nobody")
    cluster.run(f"yhcancel {second}")

    cluster.await_job(first, "CANCELLED")
    cluster.await_job(second, "CANCELLED")
