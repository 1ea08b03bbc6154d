"""PrologSlurmctld and EpilogSlurmctld (manual, §4.5.1 and §4.5.2)."""

import grp
import os

from processes import wait_until
from site_programs import reasons, restart

RECORD = "env >$0.new; mv $0.new $0.env"


def environment_of(script):
    path = script.path.with_suffix(".env")
    wait_until(path.exists, f"{script} to run")
    return dict(line.split("=", 1) for line in path.read_text().splitlines())


def test_no_task_starts_before_the_prolog_has_ended_and_both_are_told_of_the_job(
    new_cluster, program
):
    prolog, epilog = program("prolog", f"$GATE; {RECORD}"), program("epilog", RECORD)
    cluster = new_cluster(nodes=2, PrologSlurmctld=prolog, EpilogSlurmctld=epilog)
    step = cluster.start("yhrun -N2 -J story", f"test -e {prolog}.env && exit 3")
    prolog.await_runs(1)
    assert cluster.job(1, "%T %r") == "CONFIGURING Prolog"
    assert epilog.runs() == []
    prolog.open_gate()
    result = step.wait()
    assert result.code == 3 and "queued" not in result.err
    facts = {
        "SLURM_JOB_ID": "1",
        "SLURM_JOB_NAME": "story",
        "SLURM_JOB_PARTITION": "work",
        "SLURM_JOB_NODELIST": "cn[0-1]",
        "SLURM_JOB_UID": str(os.getuid()),
        "SLURM_JOB_GROUP": grp.getgrgid(os.getgid()).gr_name,
    }
    assert facts.items() <= environment_of(prolog).items()
    assert (facts | {"SLURM_JOB_EXIT_CODE2": "3:0"}).items() <= environment_of(epilog).items()


def test_a_failed_prolog_ends_the_job_and_spares_its_nodes(new_cluster, program):
    prolog, epilog = program("prolog", "exit 9"), program("epilog")
    cluster = new_cluster(nodes=1, PrologSlurmctld=prolog, EpilogSlurmctld=epilog)
    result = cluster.attempt("yhrun touch ran")
    assert result.code and f"PrologSlurmctld failed: {prolog} exited with 9" in result.err
    assert not (cluster.work / "ran").exists()
    cluster.await_idle()
    assert cluster.job(1, "%T %r") == "FAILED PrologFailure" and reasons(cluster) == {}
    epilog.await_runs(1)


def test_a_restarted_controller_runs_an_unfinished_prolog_again(new_cluster, program):
    prolog = program("prolog", "$GATE")
    cluster = new_cluster(nodes=1, PrologSlurmctld=prolog)
    allocation = cluster.start("yhalloc --no-shell")
    prolog.await_runs(1)
    restart(cluster, "ctl")
    prolog.await_runs(2)
    assert allocation.is_running()
    prolog.open_gate()
    assert "Granted job allocation 1" in allocation.wait().err
    cluster.run("yhrun --jobid 1 true")
