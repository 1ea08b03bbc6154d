"""Prolog and Epilog (manual, §4.5 and §5.2), also across a restart of yhd."""

import os
import pwd
import re
import signal

import pytest
from harness import GATE, ORDINARY_USER, nodes_named_in
from processes import kill, wait_until
from site_programs import await_reasons, reasons, update

ONLY_CN1 = '[ "$SLURMD_NODENAME" = cn1 ] || exit 0'


def test_the_prolog_runs_once_where_a_job_launches_and_the_epilog_on_all_its_nodes(
    new_cluster, program, io
):
    prolog, epilog = program("prolog"), program("epilog")
    cluster = new_cluster(nodes=3, io=io, Prolog=prolog, Epilog=epilog)
    job = cluster.hold("-N3")
    for _ in range(2):
        cluster.run(f"yhrun --jobid {job} -N2 -w cn[0-1] true")
    assert prolog.runs() == [f"cn0 {job}", f"cn1 {job}"]
    assert epilog.runs() == []
    cluster.run(f"yhcancel {job}")
    cluster.await_idle()
    assert epilog.runs() == [f"cn{node} {job}" for node in range(3)]


@pytest.mark.parametrize("key", ["Prolog", "Epilog"])
def test_they_run_as_the_daemon_with_a_fixed_environment(new_cluster, program, key):
    script = program("script", "env -u PWD -u SHLVL -u _ >$0.env; id -u >$0.uid")
    cluster = new_cluster(nodes=1, **{key: script})
    account = pwd.getpwnam(ORDINARY_USER) if ORDINARY_USER else pwd.getpwuid(os.getuid())
    job = cluster.run("yhrun -J 'a b' printenv SLURM_JOB_ID", user=ORDINARY_USER).out.strip()
    cluster.await_idle()
    lines = script.path.with_suffix(".env").read_text().splitlines()
    assert dict(line.split("=") for line in lines) == {
        "PATH": "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
        "SLURM_SCRIPT_CONTEXT": f"{key.lower()}_slurmd",
        "SLURM_CLUSTER_NAME": "local",
        "SLURM_CONF": str(cluster.directory / "slurm.conf"),
        "SLURMD_NODENAME": "cn0",
        "SLURM_JOB_ID": job,
        "SLURM_JOBID": job,
        "SLURM_JOB_NAME": "a b",
        "SLURM_JOB_PARTITION": cluster.job(job, "%P"),
        "SLURM_JOB_USER": account.pw_name,
        "SLURM_JOB_UID": str(account.pw_uid),
        "SLURM_UID": str(account.pw_uid),
        "SLURM_JOB_GID": str(account.pw_gid),
    }
    assert int(script.path.with_suffix(".uid").read_text()) == os.getuid()


def test_a_node_in_its_prolog_relays_for_others_and_holds_back_its_own_tasks(new_cluster, program):
    prolog = program("prolog", '[ "$SLURMD_NODENAME" != cn0 ] || $GATE')
    cluster = new_cluster(nodes=3, TreeWidth=1, Prolog=prolog)
    step = cluster.start("yhrun -N3", "touch ran.$SLURMD_NODENAME")
    wait_until(lambda: len(list(cluster.work.glob("ran.cn[12]"))) == 2, "the others' tasks")
    assert not (cluster.work / "ran.cn0").exists()
    prolog.open_gate()
    step.succeed()
    assert (cluster.work / "ran.cn0").exists()


def test_a_broadcast_waits_for_the_prolog(new_cluster, program):
    prolog = program("prolog", "$GATE; mkdir $0.$SLURMD_NODENAME")
    cluster = new_cluster(nodes=2, Prolog=prolog)
    (cluster.work / "data").write_text("cargo")
    sending = cluster.start(f"yhbcast -j {cluster.hold('-N2')} data {prolog}.%N/data")
    prolog.await_runs(2)
    prolog.open_gate()
    sending.succeed()
    assert (prolog.path.with_suffix(".cn1") / "data").read_text() == "cargo"


def test_a_failed_prolog_starts_nothing_names_the_node_and_sets_it_down(new_cluster, program):
    prolog, epilog = program("prolog", f"{ONLY_CN1}; exit 3"), program("epilog")
    cluster = new_cluster(nodes=2, Prolog=prolog, Epilog=epilog)
    result = cluster.attempt("yhrun -N2", "touch ran.$SLURMD_NODENAME; sleep 600")
    reason = f"Prolog failed for job 1: {prolog} exited with 3"
    told = [line for line in result.err.splitlines() if reason in line]
    assert result.code and nodes_named_in("\n".join(told)) == {1}, result
    assert not (cluster.work / "ran.cn1").exists()
    wait_until(lambda: not cluster.queue("%i"), "the job's end")
    assert cluster.node_states() == {"cn0": "idle", "cn1": "down"}
    assert reasons(cluster) == {"cn1": reason}
    assert cluster.job(1) == "NODE_FAIL"
    assert epilog.runs() == ["cn0 1", "cn1 1"]
    update(cluster, "cn1", "RESUME")
    cluster.await_idle()


def test_a_job_that_ends_before_word_of_its_failed_prolog_is_node_fail_too(new_cluster, program):
    prolog = program("prolog", "$GATE; exit 3")
    cluster = new_cluster(nodes=1, Prolog=prolog)
    job = cluster.start("yhalloc -Q", f"yhrun true & {GATE}; exit 5")
    prolog.await_runs(1)
    cluster.open_gate()
    assert job.wait().code == 5
    prolog.open_gate()
    cluster.await_job(1, "NODE_FAIL")
    assert cluster.job(1, "%r") == "NodeDown"


def test_a_sent_program_waits_for_the_prolog_and_hears_of_its_failure(new_cluster, program):
    prolog = program("prolog", f"{ONLY_CN1}; [ $SLURM_JOB_ID = 1 ]")
    cluster = new_cluster(nodes=2, Prolog=prolog)
    assert cluster.run("yhrun -N2 --bcast /bin/echo sent").out == "sent\nsent\n"
    result = cluster.attempt("yhrun -N2 --bcast /bin/echo sent")
    assert result.code and not result.out and "Prolog failed for job 2" in result.err


def test_a_node_without_cgroups_does_not_take_them_for_strays(new_cluster, program):
    prolog, epilog = program("prolog", "[ $SLURM_JOB_ID = 2 ] || $GATE"), program("epilog")
    cluster = new_cluster(nodes=1, owner=ORDINARY_USER, Prolog=prolog, Epilog=epilog)
    first = cluster.start("yhrun true")
    prolog.await_runs(1)
    cluster.run("yhrun true")
    cluster.await_job(2, "COMPLETED")
    prolog.open_gate()
    first.succeed()
    cluster.await_idle()
    assert epilog.runs() == ["cn0 1", "cn0 2"]


def test_a_missing_prolog_is_named(new_cluster):
    cluster = new_cluster(nodes=1, Prolog="/no/such/prolog")
    assert "cannot run /no/such/prolog: No such file" in cluster.attempt("yhrun true").err
    cluster.await_node("cn0", "down")


def test_a_failed_epilog_sets_the_node_down_before_another_job_gets_it(new_cluster, program):
    epilog = program("epilog", "exit 1")
    cluster = new_cluster(nodes=1, cpus=1, Epilog=epilog)
    first = cluster.launch("", GATE)
    second = cluster.enqueue("")
    cluster.open_gate()
    first.succeed()
    await_reasons(cluster, {"cn0": f"Epilog error for job {first.job}: {epilog} exited with 1"})
    assert cluster.job(first.job) == "COMPLETED"
    assert cluster.job(second.job) == "PENDING"


def test_a_slow_epilog_holds_only_its_own_node_and_the_queue_says_so(new_cluster, program):
    epilog = program("epilog", '[ "$SLURMD_NODENAME" != cn0 ] || $GATE')
    cluster = new_cluster(nodes=2, TreeWidth=1, Epilog=epilog)
    job = cluster.hold("-N2")
    cluster.run(f"yhcancel {job}")
    wait_until(lambda: cluster.queue("%t %R %r") == ["CG cn0 Epilog"], "the epilog as the cause")
    assert cluster.node_states() == {"cn0": "comp", "cn1": "idle"}
    cluster.run("yhrun -w cn1 --exclusive true")
    epilog.open_gate()
    cluster.await_idle()


def test_an_epilog_that_never_ends_is_killed_and_the_job_ends(new_cluster, program):
    epilog = program("epilog", f"{ONLY_CN1}; sleep 600")
    cluster = new_cluster(nodes=2, Epilog=epilog, PrologEpilogTimeout=2)
    job = cluster.hold("-N2")
    cluster.run(f"yhcancel {job}")
    cluster.await_job(job, "CANCELLED")
    assert reasons(cluster) == {
        "cn1": f"Epilog error for job {job}: {epilog} did not end within 2 s"
    }


def test_a_job_cancelled_in_its_prolog_runs_no_task_and_then_its_epilog(new_cluster, program):
    prolog = program("prolog", "$GATE; touch $0.over")
    epilog = program("epilog", f"test -e {prolog}.over")
    cluster = new_cluster(nodes=1, Prolog=prolog, Epilog=epilog)
    step = cluster.start("yhrun touch ran")
    prolog.await_runs(1)
    cluster.run("yhcancel 1")
    assert step.wait().code
    assert cluster.job(1) == "COMPLETING"
    prolog.open_gate()
    cluster.await_idle()
    assert epilog.runs() == ["cn0 1"] and not (cluster.work / "ran").exists()


def test_an_epilog_can_end_a_login_once_its_user_has_no_job_left(new_cluster, program):
    epilog = program("epilog", ". $0.body")
    cluster = new_cluster(nodes=1, Epilog=epilog)
    login = cluster.start("sleep 600")
    epilog.path.with_suffix(".body").write_text(
        f"PATH={cluster.home}/bin:$PATH\n"
        'jobs=$(yhqueue -h -t running -u "$SLURM_JOB_USER" -o %N) || exit\n'
        'xargs -rn1 yhcontrol show hostnames <<<"$jobs" | grep -qx "$SLURMD_NODENAME" && exit\n'
        f"kill -9 {login.pid}\n"
    )
    first, second = cluster.hold("-n1"), cluster.hold("-n1")
    cluster.run(f"yhcancel {first}")
    cluster.await_job(first, "CANCELLED")
    assert login.pid in cluster.processes("sleep")
    cluster.run(f"yhcancel {second}")
    assert login.wait().code == -signal.SIGKILL


def kill_and_restart(cluster, node):
    kill(cluster.pid(node))
    cluster.run(f"yhcluster start {node}")


def test_yhd_killed_in_the_prolog_the_step_and_the_epilog_loses_and_repeats_nothing(
    new_cluster, program
):
    prolog, epilog = program("prolog", "$GATE"), program("epilog", "$GATE")
    cluster = new_cluster(nodes=2, TreeWidth=1, Prolog=prolog, Epilog=epilog)
    job = cluster.hold("-N2")
    step = cluster.start(
        f"yhrun --jobid {job} -N2 -l",
        "dd if=/dev/zero of=/dev/null bs=$((80 - 40 * SLURM_PROCID))M count=1 status=none; "
        f"echo before; touch up.$SLURM_PROCID; {GATE}; echo after; exit $((7 - SLURM_PROCID))",
    )
    prolog.await_runs(2)
    kill_and_restart(cluster, "cn0")
    prolog.open_gate()
    wait_until(lambda: len(list(cluster.work.glob("up.*"))) == 2, "the tasks")
    kill_and_restart(cluster, "cn0")
    cluster.run(f"yhrun --jobid {job} -N2 true")
    cluster.open_gate()
    result = step.wait()
    assert result.code == 7
    assert sorted(result.out.splitlines()) == ["0: after", "0: before", "1: after", "1: before"]

    cluster.run(f"yhcancel {job}")
    epilog.await_runs(2)
    kill_and_restart(cluster, "cn0")
    assert cluster.job(job) == "COMPLETING"
    epilog.open_gate()
    cluster.await_idle()
    assert prolog.runs() == epilog.runs() == [f"cn0 {job}", f"cn1 {job}"]
    usage = cluster.run(f"yhstat -nP -o NTasks,MaxRSSNode,MaxRSS,MinRSS -j {job}.0").out
    assert re.fullmatch(r"2\|cn0\|8\d{4}K\|4\d{4}K\n", usage)


def test_a_prolog_that_fails_while_yhd_is_away_still_counts(new_cluster, program):
    prolog = program("prolog", "$GATE; exit 4")
    cluster = new_cluster(nodes=1, Prolog=prolog)
    step = cluster.start("yhrun touch ran")
    prolog.await_runs(1)
    kill(cluster.pid("cn0"))
    prolog.open_gate()
    cluster.run("yhcluster start cn0")
    assert step.wait().code and not (cluster.work / "ran").exists()
    await_reasons(cluster, {"cn0": f"Prolog failed for job 1: {prolog} exited with 4"})
