"""Real MPI and PMI-2 programs on a deep tree, and ranks that let the others down."""

import re
import subprocess
from pathlib import Path

import pytest

from harness import FOREVER, GATE, REPOSITORY, nodes_named_in

SOURCES = Path(__file__).parent / "programs"

# MPICH's transport would otherwise listen on every interface.
LOOPBACK = {"UCX_NET_DEVICES": "lo"}

PMI1 = """
pmi() { echo "cmd=$*" >&$PMI_FD; read -r reply <&$PMI_FD; }
init() { pmi init pmi_version=1 pmi_subversion=1; }
"""


@pytest.fixture(scope="session")
def built(programs):
    folder = programs.parent / "built"
    folder.mkdir()
    for compiler, source, *libraries in (
        ("mpicc.mpich", REPOSITORY / "examples" / "pi.c"),
        ("mpicc.mpich", SOURCES / "mpi_ranks.c"),
        ("cc", SOURCES / "pmi2_rounds.c", "-lpmi2"),
    ):
        subprocess.run([compiler, "-o", folder / source.stem, source, *libraries], check=True)
    return folder


def test_mpich_ranks_form_one_world_with_no_mpi_option(tree, built):
    result = tree.run(f"yhrun -N8 -n11 {built}/mpi_ranks", env=LOOPBACK)
    assert result.lines == sorted(f"{rank} of 11, sum 55" for rank in range(11))


@pytest.mark.parametrize("layout", ["cyclic", "plane=2", "arbitrary -w cn[3,0-3,0-3,1,1] -O"])
def test_mpich_ranks_find_each_other_under_every_layout(cluster, built, layout):
    result = cluster.run(f"yhrun -N4 -n11 -O -m {layout} {built}/mpi_ranks", env=LOOPBACK)
    assert result.lines == sorted(f"{rank} of 11, sum 55" for rank in range(11))


@pytest.mark.parametrize("launcher", ["yhrun", "mpiexec.hydra -localhost 127.0.0.1"])
def test_a_batch_script_starts_mpich_on_all_its_nodes(cluster, built, launcher):
    line = f"yhbatch -W -N3 -n6 -o out --wrap '{launcher} {built}/mpi_ranks'"
    cluster.run(line, env=LOOPBACK)

    ranks = sorted((cluster.work / "out").read_text().splitlines())
    assert ranks == sorted(f"{rank} of 6, sum 15" for rank in range(6))


def test_hydra_starts_its_proxies_through_srun(cluster, built):
    line = f"yhalloc -Q -N3 -n6 mpiexec.hydra -localhost 127.0.0.1 {built}/mpi_ranks"
    result = cluster.run(line, env=LOOPBACK)

    assert result.lines == sorted(f"{rank} of 6, sum 15" for rank in range(6))


def test_a_single_mpich_rank_is_a_world_of_one(tree, built):
    assert tree.run(f"yhrun {built}/mpi_ranks", env=LOOPBACK).out == "0 of 1, sum 0\n"


def test_the_example_computes_pi(cluster, built):
    result = cluster.run(f"yhrun -N4 -n8 {built}/pi", env=LOOPBACK)

    assert "rank 7 of 8 ran on cn3\n" in result.out
    assert result.out.endswith("by 8 ranks: correct\n")


def test_pmi2_ranks_see_each_others_values_after_every_fence(tree, built):
    result = tree.run(f"yhrun -N8 -n43 -O {built}/pmi2_rounds 3")

    mapping = "(vector,(0,3,6),(3,5,5))"
    assert result.lines == sorted(f"{rank} of 43, {mapping}" for rank in range(43))


def test_two_steps_at_once_keep_their_values_apart(tree, built):
    job = tree.hold("-N8 -n16")
    steps = {n: tree.start(f"yhrun --jobid={job} -n{n} {built}/pmi2_rounds 20") for n in (9, 16)}

    assert {n: len(step.succeed().lines) for n, step in steps.items()} == {9: 9, 16: 16}


def test_timing_includes_the_first_fence(tree, built):
    result = tree.attempt(f"yhrun --timing -N8 {built}/pmi2_rounds 1")

    assert result.code == 0
    assert re.search(r"first fence +[\d.]+ ms", result.err)


def test_a_fence_holds_until_the_last_rank_comes(tree):
    script = f"""{PMI1} init
        ((SLURM_PROCID == 7)) && {{ {GATE}; touch late; }}
        pmi barrier_in; ls late; pmi finalize"""
    step = tree.launch("-N8", script)
    tree.open_gate()

    assert step.succeed().lines == ["late"] * 8


def test_mpi_abort_ends_the_step_with_its_code(tree, built):
    result = tree.attempt(f"yhrun -N4 {built}/mpi_ranks abort 3", env=LOOPBACK)

    assert result.code == 17
    assert "yhrun: error: cn3: task 3: Aborted with exit code 17" in result.err
    assert tree.processes("mpi_ranks") == []


def test_an_abort_code_that_no_exit_code_can_hold_is_still_a_failure(tree):
    script = f"{PMI1} init; ((SLURM_PROCID == 3)) && pmi abort exitcode=256; {FOREVER}"
    assert "task 3: Aborted with exit code 256" in tree.attempt("yhrun -N4", script).complaint


def test_a_pmi2_abort_shows_its_message(tree, built):
    result = tree.attempt(f"yhrun -N8 {built}/pmi2_rounds 1 7")

    assert result.code != 0
    assert re.search("cn7: task 7: Aborted.*the mesh is torn", result.err)
    assert nodes_named_in(result.err) == {7}


def test_a_rank_that_exits_without_finalising_ends_the_step(tree, built):
    result = tree.attempt(f"yhrun -N4 {built}/mpi_ranks leave 3", env=LOOPBACK)

    assert result.code != 0
    assert "cn3: task 3: left without finalising MPI" in result.err
    assert tree.processes("mpi_ranks") == []


@pytest.mark.parametrize("late", ["SLURM_PROCID == 7", "SLURM_PROCID != 7"])
def test_a_rank_that_exits_instead_of_entering_a_fence_is_named(tree, built, late):
    script = f"(({late})) && sleep 0.3; ((SLURM_PROCID == 7)) || exec {built}/pmi2_rounds 1"
    result = tree.attempt("yhrun -N8", script)

    assert result.code != 0
    assert "cn7: task 7: exited while the others wait in a PMI fence" in result.err
    assert nodes_named_in(result.err) == {7}


def test_a_rank_that_has_finalised_may_leave_before_the_others(tree):
    script = f"""{PMI1} init; pmi barrier_in
        ((SLURM_PROCID == 7)) && {{ pmi finalize; exit 4; }}
        {GATE}; pmi finalize; echo done"""
    step = tree.launch("-N8", script)
    step.await_error("task 7: Exited with exit code 4")
    tree.open_gate()

    assert (step.wait().code, step.out) == (4, "done\n" * 7)


@pytest.mark.parametrize(
    "garbage",
    [
        "echo hello there",
        "printf 'cmd=\\0\\377\\n'",
        "echo cmd=barrier_in",
        "head -c 200000 /dev/zero | tr '\\0' x",
        "printf 'cmd=init pmi_version=2 pmi_subversion=0\\n-1    cmd=x;'",
        "yes cmd=init pmi_version=1 pmi_subversion=1",
    ],
)
def test_garbage_on_the_pmi_socket_ends_the_step_and_names_the_task(tree, garbage):
    script = f"((SLURM_PROCID == 3)) && {{ {garbage}; }} >&$PMI_FD 2>/dev/null; {FOREVER}"
    result = tree.attempt("yhrun -N4", script)

    assert re.fullmatch("yhrun: error: cn3: task 3: .*PMI.*", result.complaint)
