"""A batch script on its node: its variables, its files, its steps and its end."""

import os
import pwd
import re

import pytest

from harness import FOREVER, GATE, ORDINARY_USER
from scripts import Script, parse_variables, variables_of


def test_a_script_is_told_about_its_job(cluster):
    told = variables_of(cluster, "-w cn[1-2] -N2 --ntasks-per-node=2 -c1 -J name -A lab --mem=99")
    expected = {
        "SLURM_JOBID": told["SLURM_JOB_ID"],
        "SLURM_JOB_NAME": "name",
        "SLURM_JOB_ACCOUNT": "lab",
        "SLURM_NODELIST": "cn[1-2]",
        "SLURM_JOB_NODELIST": "cn[1-2]",
        "SLURM_NNODES": "2",
        "SLURM_JOB_NUM_NODES": "2",
        "SLURM_NTASKS": "4",
        "SLURM_NPROCS": "4",
        "SLURM_NTASKS_PER_NODE": "2",
        "SLURM_TASKS_PER_NODE": "2(x2)",
        "SLURM_JOB_CPUS_PER_NODE": "2(x2)",
        "SLURM_CPUS_ON_NODE": "2",
        "SLURM_CPUS_PER_TASK": "1",
        "SLURM_MEM_PER_NODE": "99",
        "SLURM_SUBMIT_DIR": str(cluster.work),
        "SLURMD_NODENAME": "cn1",
        "SLURM_PROCID": "0",
        "SLURM_LOCALID": "0",
        "SLURM_NODEID": "0",
        "SLURM_STEP_ID": None,
        "SLURM_CPU_BIND": None,
        "SLURM_RESTART_COUNT": None,
    }
    assert {name: told.get(name) for name in expected} == expected


def test_an_arrays_tasks_and_their_steps_know_which_they_are(cluster):
    script = Script(cluster, "yhrun -o step-%A-%a env -0; echo $SLURM_ARRAY_TASK_ID", "-a 3-9:3")
    script.succeed()

    for task in 3, 6, 9:
        assert (cluster.work / f"slurm-{script.job}_{task}.out").read_text() == f"{task}\n"
        told = parse_variables((cluster.work / f"step-{script.job}-{task}").read_text())
        names = "JOB_ID", "TASK_ID", "TASK_COUNT", "TASK_MIN", "TASK_MAX", "TASK_STEP"
        values = " ".join(told[f"SLURM_ARRAY_{name}"] for name in names)
        assert values == f"{script.job} {task} 3 3 9 3"


def test_a_job_that_a_step_submits_inherits_nothing_of_that_job(cluster):
    inner = "yhrun -n1 yhbatch -W -o inner --wrap 'env -0'"
    Script(cluster, inner, "-a 1 --ntasks-per-node=1 --mem=50").succeed()

    told = parse_variables((cluster.work / "inner").read_text())
    assert not [name for name in told if re.search("_ARRAY_|_STEP|_NTASKS|_MEM_|^PMI_", name)]


@pytest.mark.parametrize(
    "option, expected",
    [
        ("", ["a", "b\n$(c)"]),
        ("--export=ALL,ONE=new", ["new", "b\n$(c)"]),
        ("--export=ONE", ["a", None]),
        ("--export=NONE", [None, None]),
        ("--export-file=variables", [None, "x,\ny"]),
    ],
)
def test_export_chooses_the_variables(cluster, option, expected):
    (cluster.work / "variables").write_text("TWO=x,\ny\0")
    told = variables_of(cluster, option, env={"ONE": "a", "TWO": "b\n$(c)"})

    assert [told.get("ONE"), told.get("TWO")] == expected
    assert told["SLURM_CONF"] == cluster.environment["SLURM_CONF"]


def test_the_users_login_fills_in_what_was_not_passed_on(cluster):
    home = pwd.getpwuid(os.geteuid()).pw_dir

    assert variables_of(cluster, "--export=NONE")["HOME"] == home
    assert "HOME" not in variables_of(cluster, "--export=NIL")
    told = variables_of(cluster, "--get-user-env", env={"LOGNAME": "mine"})
    assert (told["HOME"], told["LOGNAME"]) == (home, "mine")


def test_a_bad_or_huge_environment_is_refused(cluster):
    (cluster.work / "bad").write_text("A=1\0word\0")
    (cluster.work / "huge").write_text("".join(f"V{n}={'x' * 1000}\0" for n in range(3000)))

    for name, words in ("bad", "'word'"), ("huge", "too large"), ("absent", "No such file"):
        assert words in cluster.attempt(f"yhbatch --export-file={name} --wrap true").complaint
    assert cluster.queue("%i") == []


def test_a_script_runs_as_it_was_submitted_with_its_arguments_umask_and_limits(cluster):
    (cluster.work / "job").write_text('#!/bin/bash\nprintf "[%s]" "$@" $(umask) $(ulimit -Ss)\n')
    cluster.shell(
        f"""
        umask 027; ulimit -Ss 4000
        first=$(yhbatch --parsable -o first --wrap '{GATE}')
        yhbatch --parsable -d $first -o out job 'a b' '' -c >id; rm job
        """
    )
    cluster.open_gate()
    cluster.shell("yhwait $(<id)")

    assert (cluster.work / "out").read_text() == "[a b][][-c][0027][4000]"
    assert (cluster.work / "out").stat().st_mode & 0o777 == 0o640


def test_files_are_named_by_patterns_in_directories_that_are_made(cluster):
    (cluster.work / "in").write_text("words\n")
    options = "-w cn1 -J name -i in -o new/dir/%x.%8j.%J.%N.%n.%2t.%s.%u -e err"
    script = Script(cluster, "cat; echo trouble >&2", options)
    script.succeed()

    user = pwd.getpwuid(os.geteuid()).pw_name
    name = f"new/dir/name.{script.job:0>8}.{script.job}.cn1.0.00.batch.{user}"
    assert (cluster.work / name).read_text() == "words\n"
    assert (cluster.work / "err").read_text() == "trouble\n"


def test_output_replaces_a_file_unless_it_is_to_be_appended(cluster):
    for word, options in ("one", ""), ("two", ""), ("three", "--open-mode=append"):
        Script(cluster, f"echo {word}", f"-o out {options}").succeed()
    assert (cluster.work / "out").read_text() == "two\nthree\n"


def test_a_scripts_steps_append_if_it_does(cluster):
    (cluster.work / "log").write_text("old\n")
    cluster.run("yhbatch -W --open-mode=append --wrap 'srun -o log echo new'")
    assert (cluster.work / "log").read_text() == "old\nnew\n"


def test_a_file_that_the_user_cannot_write_is_named_in_the_jobs_reason(cluster):
    (cluster.work / "closed").mkdir(mode=0o555)
    script = Script(cluster, "touch ran", "-o closed/new/out", user=ORDINARY_USER)

    assert re.search("closed/new.*Permission denied", script.wait().complaint)
    assert cluster.job(script.job, "%T %r").startswith("FAILED JobLaunchFailure")
    assert not (cluster.work / "ran").exists()


@pytest.mark.root("to act as another user")
def test_a_script_is_its_users_alone(cluster):
    script = Script(cluster, "id -un; stat -c '%U %a' $0", user=ORDINARY_USER)

    assert script.succeed() == f"{ORDINARY_USER}\n{ORDINARY_USER} 500\n"
    assert (cluster.work / f"slurm-{script.job}.out").owner() == ORDINARY_USER


def test_a_missing_interpreter_is_named(cluster):
    (cluster.work / "job").write_text("#!/no/such/shell\ntrue\n")

    assert "#!/no/such/shell" in cluster.attempt("yhbatch -W -o out job").complaint
    assert "#!/no/such/shell" in (cluster.work / "out").read_text()


def test_a_job_ends_as_its_script_does(cluster):
    assert Script(cluster, "exit 3").wait().code == 3
    assert "was killed by signal 9" in Script(cluster, "kill -9 $$").wait().complaint


def test_a_scripts_end_takes_its_steps_along(cluster):
    text = (
        "yhrun sh -c 'touch on$SLURM_NODEID; exec sleep 600' & until [ -e on1 ]; do sleep .05; done"
    )
    Script(cluster, text, "-N2").succeed()
    cluster.await_idle()
    assert cluster.processes("sleep") == []


def test_a_cancelled_script_is_told_then_terminated_then_killed(cluster):
    text = "trap 'echo caught' TERM; echo ready; while :; do sleep 1 & wait; done"
    script = Script(cluster, text, "-w cn2").await_output("ready")
    cluster.run(f"yhcancel {script.job}")
    script.wait()

    line = rf"\*\*\* JOB {script.job} ON cn2 CANCELLED AT [-\dT:]+ \*\*\*"
    assert re.fullmatch(f"ready\nyhstepd: error: {line}\ncaught\n", script.out)
    cluster.await_job(script.job, "CANCELLED")


def test_yhstat_shows_the_script_unless_a_step_runs(cluster):
    script = Script(cluster, f"echo ready; {GATE}; yhrun sh -c 'echo step; {FOREVER}'")

    def shown(arguments):
        return cluster.run(f"yhstat -nP -o JobID,NTasks {arguments}").out.split()

    script.await_output("ready")
    assert shown(f"-j {script.job}") == [f"{script.job}.batch|1"]
    cluster.open_gate()
    script.await_output("step")
    assert shown(f"-j {script.job}") == [f"{script.job}.0|1"]
    assert shown(f"-j {script.job}.batch") == [f"{script.job}.batch|1"]
    cluster.run(f"yhcancel {script.job}")
    cluster.await_idle()
    assert shown(f"-a -j {script.job}") == [f"{script.job}.batch|1", f"{script.job}.0|1"]


def test_a_script_has_its_gpus_and_comes_between_the_sites_programs(program, new_cluster):
    first, prolog, epilog = program("first", "$GATE"), program("prolog", "$GATE"), program("epilog")
    cluster = new_cluster(
        "NodeName=cn[0-1] Gres=gpu:2",
        nodes=2,
        GresTypes="gpu",
        PrologSlurmctld=first,
        Prolog=prolog,
        Epilog=epilog,
    )
    script = Script(cluster, "echo $CUDA_VISIBLE_DEVICES", "--gres=gpu:2")
    first.await_runs(1)
    assert prolog.runs() == []
    first.open_gate()
    prolog.await_runs(1)
    assert script.out == ""
    prolog.open_gate()

    assert script.succeed() == "0,1\n"
    assert prolog.runs() == epilog.runs() == [f"cn0 {script.job}"]
