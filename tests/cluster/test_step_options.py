"""A step's share of its job, its tasks' surroundings, its hooks, and what ends it."""

import signal

import pytest

from harness import FOREVER, GATE
from processes import wait_until

NODE = "printenv SLURMD_NODENAME"


def write_program(cluster, name, script):
    (cluster.work / name).write_text(f"#!/bin/bash\n{script}\n")
    (cluster.work / name).chmod(0o755)


def test_relative_counts_from_the_jobs_first_node(cluster):
    job = cluster.hold("-w cn[1-3]")
    assert cluster.run(f"yhrun --jobid={job} -r1 -N1 {NODE}").lines == ["cn2"]
    assert cluster.run(f"yhrun --jobid={job} -r1 {NODE}").lines == ["cn2", "cn3"]
    assert "no node at place 3" in cluster.attempt(f"yhrun --jobid={job} -r3 true").complaint


@pytest.mark.parametrize("size", ["-n2", "-n1 --mem-per-cpu=600"])
def test_an_exact_step_waits_for_cpus_or_memory_and_says_who_has_them(cluster, size):
    job = cluster.hold("-N1 -n2 --mem=1000")
    first = cluster.launch(f"--jobid={job} --exact {size}", GATE)
    second = cluster.start(f"yhrun --jobid={job} --exact {size} true")
    second.await_error(rf"in use by step {job}\.0")
    overlapping = cluster.run(f"yhrun --jobid={job} --exact --overlap -n1 env")
    assert "SLURM_CPUS_ON_NODE=1" in overlapping.lines
    cluster.open_gate()

    assert (first.wait().code, second.wait().code) == (0, 0)


def test_memory_per_cpu_limits_how_many_tasks_share_a_node(cluster):
    assert cluster.run(f"yhrun -n2 --mem-per-cpu=600 {NODE}").lines == ["cn0", "cn1"]
    assert "2048 MB" in cluster.attempt("yhrun --mem-per-cpu=2G true").complaint


@pytest.mark.parametrize("command", ["yhrun -I", "yhalloc --immediate=1"])
def test_immediate_gives_up_and_withdraws(cluster, command):
    job = cluster.hold("-N4 --exclusive")
    result = cluster.attempt(f"{command} true")

    assert result.code == 1 and "Requested nodes are busy" in result.err
    assert cluster.queue("%i") == [job]


def test_kill_command_signals_the_command_of_a_revoked_job(cluster):
    script = f"yhcancel $SLURM_JOB_ID; {FOREVER}"
    assert cluster.attempt("yhalloc --kill-command=usr1", script).code == 128 + signal.SIGUSR1


def test_kill_on_bad_exit_ends_the_rest_and_keeps_the_code(cluster):
    result = cluster.attempt("yhrun -N4 -K", f"((SLURM_PROCID == 2)) && exit 7; {FOREVER}")
    assert result.code == 7
    assert result.complaint == "yhrun: error: cn2: task 2: Exited with exit code 7"


def test_wait_ends_the_rest_some_time_after_the_first_exit(cluster):
    result = cluster.attempt("yhrun -N2 -W1", f"((SLURM_PROCID)) && {FOREVER}; true")
    assert "the first task exited 1 s ago" in result.complaint


def test_ctrl_c_can_go_straight_to_the_tasks_or_end_the_step(cluster):
    step = cluster.launch("-X", "sleep 600 & wait", first="trap 'echo caught; kill $!; exit' INT")
    step.signal(signal.SIGINT)
    result = step.wait()
    assert result.out == "caught\n" and "interrupt" not in result.err

    step = cluster.launch("--quit-on-interrupt")
    step.signal(signal.SIGINT)
    assert "sending Ctrl-C" in step.wait().err


@pytest.mark.parametrize("export, expected", [
    ("NONE", "--"), ("A", "1--"), ("ALL,C=3", "1-2-3"), ("B,A=9", "9-2-"),
])
def test_export_chooses_the_variables(cluster, export, expected):
    script = "echo $A-$B-$C $SLURM_PROCID"
    result = cluster.run(f"yhrun --export={export}", script, env={"A": "1", "B": "2"})
    assert result.out == f"{expected} 0\n"


def test_limits_travel_unless_others_are_chosen(cluster):
    def limits(options):
        show = "bash -c 'ulimit -l; ulimit -n'"
        return cluster.shell(f"ulimit -Sl 16 -Sn 99; yhrun {options} {show}")

    assert limits("").out == "16\n99\n"
    memory, files = limits("--propagate MEMLOCK").out.split()
    assert memory == "16" and files != "99"


def test_nice_lowers_the_tasks_priority(cluster):
    assert cluster.run("yhrun --nice 19 -n2 nice").lines == ["19", "19"]


def test_variables_are_defaults_for_options(cluster):
    variables = {"SLURM_NTASKS": "2", "SLURM_LABELIO": "1"}
    assert cluster.run("yhrun echo x", env=variables).lines == ["0: x", "1: x"]
    assert cluster.run("yhrun -n1 echo x", env=variables).lines == ["0: x"]
    assert "SLURM_WAIT" in cluster.attempt("yhrun true", env={"SLURM_WAIT": "soon"}).complaint


def test_mpich_is_told_which_pmi_to_take_unless_its_user_has_chosen(cluster):
    line = "yhrun printenv MPIR_CVAR_PMI_VERSION"
    assert cluster.run(line).out == "1\n"
    assert cluster.run(line, env={"MPIR_CVAR_PMI_VERSION": "x"}).out == "x\n"


def test_mpi_none_offers_no_pmi(cluster):
    assert "PMI_" not in cluster.run("yhrun --mpi=none env").out
    assert "\tpmi2" in cluster.run("yhrun --mpi=list").out


def test_the_configuration_gives_hooks_and_defaults(new_cluster):
    cluster = new_cluster(
        nodes=1, TaskProlog="./site-before", TaskEpilog="./site-after", SrunProlog="./first",
        SrunEpilog="./last", PropagatePrioProcess=1, PropagateResourceLimitsExcept="MEMLOCK",
        SallocDefaultCommand='"echo by default"',
    )
    for name in "site-after", "user-after", "first", "last":
        write_program(cluster, name, f"echo {name} $SLURM_PROCID $1 >>order")
    write_program(cluster, "site-before", "echo print hello; echo export A=1 2; echo export B=2")
    write_program(cluster, "user-before", "echo other; echo unset B; echo export C=$A")
    result = cluster.shell(
        "ulimit -Sl 16; nice -n19 yhrun --task-prolog=./user-before --task-epilog=./user-after "
        "bash -c 'echo $A-$B-$C; nice; (($$ == SLURM_TASK_PID)) && ulimit -l'"
    )

    *shown, memory = result.out.splitlines()
    assert shown == ["hello", "1 2--1 2", "19"] and memory != "16"
    order = (cluster.work / "order").read_text().splitlines()
    assert order == ["first bash", "user-after 0", "site-after 0", "last bash"]
    assert cluster.run("yhalloc -Q").out == "by default\n"


def test_a_task_whose_prolog_fails_does_not_run(cluster):
    result = cluster.attempt("yhrun --task-prolog=false echo ran")
    assert (result.code, result.out) == (1, "")
    assert "the task prolog failed: false exited with 1" in result.err


def test_a_stalled_fence_names_who_has_not_come(new_cluster):
    cluster = new_cluster(MessageTimeout=3)
    talk = 'echo "cmd=$1" >&$PMI_FD; read -r <&$PMI_FD'
    step = cluster.start("yhrun -N4 -n8", f"""
        pmi() {{ {talk}; }}
        ((SLURM_PROCID == 5)) && {GATE}
        pmi 'init pmi_version=1 pmi_subversion=1'; pmi barrier_in; pmi finalize""")
    wait_until(lambda: "warning: cn2: task 5: not yet in the PMI fence" in step.err, step)
    cluster.open_gate()
    assert step.wait().code == 0


def test_variables_that_stand_for_options_with_text_keep_it(cluster):
    variables = {"SLURM_PARTITION": "debug", "SLURM_STDOUTMODE": "said", "SLURM_REMOTE_CWD": "."}
    cluster.run("yhrun printenv SLURM_JOB_PARTITION", env=variables)
    assert (cluster.work / "said").read_text() == "debug\n"
