"""Jobs and steps that are made of components. The partition debug has cn2 and cn3."""

import subprocess
from pathlib import Path

import pytest

from test_mpi import LOOPBACK
from test_pmix import OPEN_MPI

SOURCES = Path(__file__).parent / "programs"

WHERE = "printenv SLURMD_NODENAME"


def say(text):
    return f"sh -c 'echo {text}'"


def submit(cluster, text, options=""):
    (cluster.work / "job.sh").write_text(f"#!/bin/bash\n{text}\n")
    return cluster.run(f"yhbatch --parsable {options} job.sh").out.strip()


def output_of(cluster, job):
    cluster.run(f"yhwait {job}")
    return (cluster.work / f"slurm-{job}.out").read_text().splitlines()


def test_ranks_follow_the_components_and_each_has_its_own_program_and_limits(cluster):
    facts = "$SLURMD_NODENAME $SLURM_JOB_PARTITION $SLURM_CPUS_PER_TASK $SLURM_MEM_PER_NODE"
    first, second = say(f"a {facts} $SLURM_NTASKS"), say(f"b {facts} $SLURM_HET_SIZE")

    result = cluster.run(
        f"yhrun -l -p debug -c2 --mem=100 {first} : -N2 -n3 -c1 --mem=200 -m cyclic {second}"
    )

    assert result.lines == [
        "0: a cn2 debug 2 100 4",
        "1: b cn0 work 1 200 2",
        "2: b cn1 work 1 200 2",
        "3: b cn0 work 1 200 2",
    ]


@pytest.mark.parametrize(
    "compiler, sources, variables",
    [("mpicc.mpich", [], LOOPBACK), ("mpicc.openmpi", [SOURCES / "loopback.c"], OPEN_MPI)],
    ids=["MPICH", "Open MPI"],
)
def test_components_share_one_mpi_world(cluster, compiler, sources, variables):
    program = cluster.work / "app"
    subprocess.run([compiler, "-o", program, SOURCES / "mpi_appnum.c", *sources], check=True)

    result = cluster.run("yhrun -p debug ./app sea : -n2 ./app air : ./app ice", env=variables)

    assert result.lines == [
        "0 is sea in 0, sum 6",
        "1 is air in 1, sum 6",
        "2 is air in 1, sum 6",
        "3 is ice in 2, sum 6",
    ]


def test_some_options_pass_onward_and_some_hold_for_all(cluster):
    tell = say("$SLURM_JOB_NAME $SLURM_JOB_ACCOUNT $SLURMD_NODENAME $COLOUR")

    result = cluster.run(f"yhrun -J a -x cn0 --export=ALL,COLOUR=red : -J b : -A sea -l {tell}")

    assert result.lines == ["0: a sea cn1 red", "1: b sea cn2 red", "2: b sea cn3 red"]


def test_a_component_may_have_an_output_file_of_its_own(cluster):
    assert cluster.run("yhrun echo a : -N2 -o second echo b").out == "a\n"
    assert (cluster.work / "second").read_text() == "b\nb\n"


def test_a_colon_is_an_argument_at_the_very_end_and_in_the_command_of_yhalloc(cluster):
    assert cluster.run("yhrun echo :").out == ":\n"
    assert cluster.run("yhalloc -Q -N1 : -N1 echo a : b").out == "a : b\n"


def test_steps_choose_among_an_allocations_components(cluster):
    result = cluster.run(
        "yhalloc -Q -p debug -n1 -c2 : -N2 -n4 -m cyclic",
        f"""
        echo $SLURM_HET_SIZE $SLURM_JOB_NODELIST $SLURM_JOB_NODELIST_HET_GROUP_1 \
            $SLURM_NTASKS_HET_GROUP_1 $SLURM_JOB_PARTITION_HET_GROUP_0
        on() {{ yhrun -l "$@" | sort | cut -d' ' -f2- | xargs; }}
        on {WHERE}
        on --het-group=1 {WHERE}
        on --pack-group=0,1 {WHERE}
        on -n1 echo a : -n1 {WHERE}
        on --het-group=1 -n1 -w cn1 {WHERE} : --het-group=0 {WHERE}
        on --het-group=1 -n1 printenv SLURM_JOB_NODELIST
        yhrun --het-group=1 -n1 yhrun {WHERE}
        """,
    )

    assert result.out.splitlines() == [
        "2 cn2 cn[0-1] 4 debug",
        "cn2",
        "cn0 cn1 cn0 cn1",
        "cn2 cn0 cn1 cn0 cn1",
        "a cn0",
        "cn1 cn2",
        "cn[0-1]",
        "cn2",
    ]


def test_an_ordinary_allocation_is_divided_among_a_steps_components(cluster):
    result = cluster.run("yhalloc -Q -N3 -n6", f"yhrun -l {WHERE} : -n4 {WHERE}")

    assert result.lines == ["0: cn0", "1: cn1", "2: cn1", "3: cn2", "4: cn2"]


def test_a_job_submitted_from_a_heterogeneous_one_inherits_none_of_its_components(cluster):
    result = cluster.run("yhalloc -Q -N1 : -N1 yhalloc -Q -N1 env")

    assert "SLURM_JOB_ID=" in result.out
    assert "_HET_" not in result.out


@pytest.mark.parametrize("separator", ["hetjob", "packjob"])
def test_a_script_runs_on_its_first_component_and_the_command_line_overrules_each(
    cluster, separator
):
    job = submit(
        cluster,
        f"#SBATCH -p debug\n#SBATCH {separator}\n#SBATCH -N1\n"
        "echo $SLURMD_NODENAME $SLURM_JOB_NODELIST_HET_GROUP_1\n"
        f"srun -l {WHERE} : {WHERE} | sort",
        ": -N2",
    )

    assert output_of(cluster, job) == ["cn2 cn[0-1]", "0: cn2", "1: cn0", "2: cn1"]


def test_no_component_starts_before_all_can_and_later_jobs_do_not_overtake_them(cluster):
    blocker = cluster.hold("-w cn3 --exclusive")
    step = cluster.enqueue("-N1 : -p debug -N2", "true")
    behind = cluster.enqueue("-w cn[0-1] --exclusive")
    assert set(cluster.queue("%r", f"-j {step.job}")) == {"Resources"}
    assert cluster.job(behind.job, "%r") == "Priority"
    assert cluster.node_states()["cn0"] == "idle"

    cluster.run(f"yhcancel {blocker}")

    assert (step.wait().code, behind.wait().code) == (0, 0)


@pytest.mark.parametrize(
    "line, complaint",
    [
        ("yhbatch -N1 : -a 1-3 --wrap true", "a heterogeneous job cannot be an array"),
        ("yhbatch -L a : -L b --wrap true", "components 0 and 1 differ in --licenses"),
        ("yhrun : -p nowhere true", "component 1: Invalid partition name specified"),
        ("yhrun : -p work,debug true", "component 1: it can have only one partition"),
        ("yhrun -N3 : -N2 true", "components cannot share a node"),
        ("yhrun --het-group=0 true", "--het-group needs a job"),
        ("yhrun --het-group=x true", "'x' is not a list such as"),
        ("yhrun --bcast true : false", "--bcast sends one program"),
        ("yhrun true : -n1", "component 1: no program to run"),
        ("yhalloc -Q yhrun --het-group=1 true", "is not heterogeneous"),
        ("yhalloc -Q : yhrun true : true : true", "has no component 2: its last is 1"),
        pytest.param("yhrun" + " :" * 128 + " true", "at most 128 components", id="too many"),
    ],
)
def test_what_cannot_be_combined_is_refused(cluster, line, complaint):
    result = cluster.attempt(line)

    assert result.code == 1
    assert complaint in result.err
