"""Open MPI and plain PMIx programs, and the server that is started for them."""

import re
import subprocess
from pathlib import Path

import pytest

from harness import FOREVER, GATE, ORDINARY_USER
from processes import arguments_of, children_of, kill, read_proc, wait_until
from terminal import Terminal

SOURCES = Path(__file__).parent / "programs"

OPEN_MPI = {
    "OMPI_MCA_btl": "self,vader,tcp",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl_tcp_if_include": "lo",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_mpi_yield_when_idle": "1",  # there are more ranks than real CPUs
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
}
DIRECTORY = "$OMPI_MCA_btl_vader_backing_directory"


@pytest.fixture(scope="session")
def built(programs):
    folder = programs.parent / "built-pmix"
    folder.mkdir()
    pmix = subprocess.check_output(["pkg-config", "--cflags", "--libs", "pmix"], text=True).split()
    for compiler, name, *flags in (
        ("mpicc.openmpi", "mpi_ranks", SOURCES / "loopback.c"),
        ("cc", "loopback", "-shared", "-fPIC"),
        ("cc", "pmix_values", *pmix),
    ):
        subprocess.run([compiler, "-o", folder / name, SOURCES / f"{name}.c", *flags], check=True)
    return folder


def world(size):
    return sorted(f"{rank} of {size}, sum {sum(range(size))}" for rank in range(size))


def preloading(cluster, built):
    """Keeps mpirun and its daemons on loopback, as linking does for mpi_ranks."""
    sanitizer = cluster.environment["ASAN_OPTIONS"] + ":verify_asan_link_order=0"
    return {**OPEN_MPI, "LD_PRELOAD": f"{built}/loopback", "ASAN_OPTIONS": sanitizer}


def offered(cluster, options=""):
    names = re.findall(r"^(PMI_FD|PMIX_RANK)=", cluster.run(f"yhrun {options} env").out, re.M)
    return " ".join(sorted(names))


def servers(cluster):
    return [
        child
        for supervisor in cluster.processes("yhstepd")
        for child in children_of(supervisor)
        if arguments_of(child)[:1] == ["yhpmixd"]
    ]


def test_open_mpi_ranks_form_one_world_with_no_mpi_option(cluster, built):
    assert cluster.run(f"yhrun -N4 -n8 {built}/mpi_ranks", env=OPEN_MPI).lines == world(8)


@pytest.mark.parametrize("layout", ["cyclic", "plane=2", "arbitrary -w cn[2,0-2,0]"])
def test_open_mpi_ranks_find_each_other_under_every_layout(cluster, built, layout):
    result = cluster.run(f"yhrun -N3 -n5 -m {layout} {built}/mpi_ranks", env=OPEN_MPI)
    assert result.lines == world(5)


def test_a_single_rank_is_a_world_of_one(cluster, built):
    assert cluster.run(f"yhrun {built}/mpi_ranks", env=OPEN_MPI).lines == world(1)


def test_open_mpi_runs_on_a_cluster_without_privilege(new_cluster, built):
    cluster = new_cluster(nodes=2, owner=ORDINARY_USER)
    assert cluster.run(f"yhrun -N2 -n3 {built}/mpi_ranks", env=OPEN_MPI).lines == world(3)


@pytest.mark.root("to run a step as another user")
def test_the_server_runs_as_the_user_and_hangs_up_on_anyone_else(cluster, built):
    script = f"((SLURM_PROCID)) && {GATE}; exec {built}/pmix_values collect 1"
    first = "((SLURM_PROCID)) || echo ${PMIX_SERVER_URI4##*:} >port"
    step = cluster.launch("-N1 -n2", script, first=first, user="nobody")
    (server,) = wait_until(lambda: servers(cluster), lambda: "a server")

    def port_of_server():
        return re.findall(rf":(\d+) .*pid={server},", cluster.run("ss -Hltnp").out)

    ports = wait_until(port_of_server, lambda: "the server's port")
    for port in *ports, (cluster.work / "port").read_text().strip():
        call = f"exec 3<>/dev/tcp/127.0.0.1/{port}; printf x >&3; timeout 10 cat <&3; echo $?"
        assert cluster.attempt("", f"trap '' PIPE; {call}").out in ("0\n", "1\n")
    assert b"Uid:\t65534\t65534" in read_proc(server, "status")
    cluster.open_gate()
    assert len(step.succeed().lines) == 2


@pytest.mark.parametrize("how, size", [("collect", 300_000), ("ask", 1000)])
def test_values_reach_every_rank_of_a_deep_tree(tree, built, how, size):
    result = tree.run(f"yhrun -N8 -n10 -m cyclic {built}/pmix_values {how} {size}")

    peers = ["0,8", "1,9", *"234567"]
    assert result.lines == [f"{r} of 10 on cn{r % 8} with {peers[r % 8]}" for r in range(10)]


def test_mpi_abort_ends_the_step_with_its_code_and_leaves_no_files(cluster, built):
    script = f"echo {DIRECTORY} >>directories; exec {built}/mpi_ranks abort 3"
    result = cluster.attempt("yhrun -N2 -n4", script, env=OPEN_MPI)

    assert result.code == 17
    assert "yhrun: error: cn1: task 3: Aborted with exit code 17" in result.err
    assert "PMIx server" not in result.err
    assert cluster.processes("mpi_ranks") == servers(cluster) == []
    directories = set((cluster.work / "directories").read_text().split())
    assert [Path(directory).exists() for directory in directories] == [False, False]


def test_a_rank_that_exits_without_finalising_ends_the_step(cluster, built):
    result = cluster.attempt(f"yhrun -N2 {built}/mpi_ranks leave 1", env=OPEN_MPI)

    assert result.code != 0
    assert "cn1: task 1: left without finalising MPI" in result.err


@pytest.mark.parametrize("nodes", [1, 2])
def test_a_rank_that_exits_without_joining_is_named(cluster, built, nodes):
    script = f"((SLURM_PROCID == 1)) || exec {built}/pmix_values collect 1"
    result = cluster.attempt(f"yhrun -N{nodes} -n2", script)

    assert result.code != 0
    assert re.search("task 1: exited (without joining|while the others wait)", result.err)


def test_the_death_of_a_server_ends_the_step(cluster, built):
    step = cluster.launch("-N1 -n2", f"(($SLURM_PROCID)) || {built}/pmix_values ask 1; {FOREVER}")
    kill(*wait_until(lambda: servers(cluster), lambda: "a server"))

    assert "the node's PMIx server has failed" in step.wait().err


def test_a_sigterm_for_every_process_spares_the_server(cluster, built):
    script = f"((SLURM_PROCID)) && {GATE}; exec {built}/pmix_values collect 1"
    step = cluster.launch("-N1 -n2", script, first="trap '' TERM")
    wait_until(lambda: servers(cluster), lambda: "a server")
    cluster.run(f"yhcancel -s TERM {step.job}")
    cluster.open_gate()

    assert len(step.succeed().lines) == 2


def test_a_step_that_never_connects_has_no_server_and_leaves_no_directory(cluster):
    step = cluster.launch("-N1", f"ls -d {DIRECTORY}; {GATE}")
    assert servers(cluster) == []
    cluster.open_gate()

    (directory,) = step.succeed().lines
    assert not Path(directory).exists()


def test_a_step_within_a_step_has_its_own_pmix(cluster, built):
    inner = f"yhrun --overlap -N2 -n2 {built}/pmix_values collect 1"
    result = cluster.run("yhrun -N2", f"((SLURM_PROCID)) || {inner}")

    assert result.lines == ["0 of 2 on cn0 with 0", "1 of 2 on cn1 with 1"]


def test_mpirun_starts_its_daemons_through_srun(cluster, built):
    # The nodes share a host, so its shared memory and its /tmp would not keep them apart.
    env = {**preloading(cluster, built), "OMPI_MCA_btl": "self,tcp", "TMPDIR": str(cluster.work)}
    line = f"yhalloc -Q -N2 -n4 mpirun.openmpi --bind-to none {built}/mpi_ranks"

    assert cluster.run(line, env=env).lines == world(4)


def test_mpirun_works_from_a_batch_script(cluster, built):
    env = {**preloading(cluster, built), "OMPI_MCA_btl": "self,tcp", "TMPDIR": str(cluster.work)}
    script = f"mpirun.openmpi --bind-to none {built}/mpi_ranks"
    cluster.run(f"yhbatch -W -N2 -n4 -o out --wrap '{script}'", env=env)

    assert sorted((cluster.work / "out").read_text().splitlines()) == world(4)


def test_mpirun_works_from_an_interactive_shell(cluster, built):
    env = {**preloading(cluster, built), "OMPI_MCA_btl": "self,tcp", "TMPDIR": str(cluster.work)}
    line = "yhrun -N2 --pty bash --norc"
    with Terminal(cluster, line, env={**env, "PS1": "ready>"}) as terminal:
        terminal.await_text("ready>")
        terminal.type(f"mpirun.openmpi --bind-to none {built}/mpi_ranks </dev/null; exit\r")
        terminal.await_text("of 2, sum 1", times=2)

        assert terminal.command.wait().code == 0


def test_mpi4py_ranks_form_one_world(cluster, built):
    (cluster.work / "world.py").write_text(
        "from mpi4py.MPI import COMM_WORLD as world\n"
        "print(f'{world.rank} of {world.size}, sum {world.allreduce(world.rank)}')\n"
    )
    line = f"yhrun -N3 -n4 env LD_PRELOAD={built}/loopback /usr/bin/python3 world.py"
    assert cluster.run(line, env=OPEN_MPI).lines == world(4)


def test_hpcc_runs_to_its_own_success_line(cluster, built):
    hpl = [
        "", "", "HPL.out", 8, 1, 200, 1, 40, 0, 1, 2, 2, 16.0,  # one problem, on 2 by 2 ranks
        1, 2, 1, 4, 1, 2, 1, 1, 1, 1, 1, 1, 2, 64, 0, 0, 1, 8, "", 0, 100, 0, 10,
    ]
    (cluster.work / "hpccinf.txt").write_text("".join(f"{value}\n" for value in hpl))
    cluster.run(f"yhrun -N2 -n4 env LD_PRELOAD={built}/loopback hpcc", env=OPEN_MPI)
    report = (cluster.work / "hpccoutf.txt").read_text().splitlines()

    assert {"Success=1", "CommWorldProcs=4", "HPL_N=200"} <= set(report)


def test_a_rank_that_sleeps_before_mpi_init_is_named(new_cluster, built):
    cluster = new_cluster(nodes=2, MessageTimeout=4)
    script = f"((SLURM_PROCID == 3)) && {GATE}; exec {built}/mpi_ranks"
    step = cluster.start("yhrun -N2 -n4", script, env=OPEN_MPI)
    step.await_error("warning: cn1: task 3: has not yet joined the others in PMIx")
    cluster.open_gate()

    assert step.wait().lines == world(4)


def test_a_task_may_be_mpirun_itself(cluster, built):
    line = f"yhrun -n1 -c2 mpirun.openmpi --bind-to none --oversubscribe -n 2 {built}/mpi_ranks"
    assert cluster.run(line, env=preloading(cluster, built)).lines == world(2)


def test_tasks_may_run_one_open_mpi_program_after_another(cluster, built):
    result = cluster.run("yhrun -N2 -n3", f"{built}/mpi_ranks && {built}/mpi_ranks", env=OPEN_MPI)
    assert result.lines == sorted(world(3) * 2)


def test_pmi_and_pmix_fences_may_take_turns(cluster, built):
    script = f"""pmi() {{ echo "cmd=$*" >&$PMI_FD; read -r reply <&$PMI_FD; }}
        pmi init pmi_version=1 pmi_subversion=1; pmi barrier_in
        {built}/pmix_values collect 1; pmi barrier_in; echo $reply; pmi finalize"""
    lines = cluster.run("yhrun -N2", script).lines

    assert lines[:2] == ["0 of 2 on cn0 with 0", "1 of 2 on cn1 with 1"]
    assert [line.split()[0] for line in lines[2:]] == ["cmd=barrier_out"] * 2


def test_the_mpi_option_chooses_what_is_offered(cluster):
    assert offered(cluster) == "PMIX_RANK PMI_FD"
    assert offered(cluster, "--mpi=none") == ""
    assert offered(cluster, "--mpi=pmi2") == "PMI_FD"
    assert offered(cluster, "--mpi=pmix") == offered(cluster, "--mpi=pmix_v4") == "PMIX_RANK"
    assert "\tpmix\n" in cluster.run("yhrun --mpi=list").out
    assert "see --mpi=list" in cluster.attempt("yhrun --mpi=pmixx true").err


@pytest.mark.parametrize(
    "default, names", [("none", "PMIX_RANK PMI_FD"), ("pmi2", "PMI_FD"), ("pmix_v3", "PMIX_RANK")]
)
def test_mpi_default_holds_until_the_option_overrides_it(new_cluster, default, names):
    cluster = new_cluster(nodes=1, MpiDefault=default)

    assert offered(cluster) == names
    assert offered(cluster, "--mpi=pmi2") == "PMI_FD"


def test_ranks_know_their_nodes_when_the_names_have_gaps_and_differ_in_width(new_cluster, built):
    result = new_cluster(nodes=12).run(f"yhrun -w cn[1,9-11] -N4 {built}/pmix_values ask 1")

    assert result.lines == [f"{r} of 4 on cn{n} with {r}" for r, n in enumerate((1, 9, 10, 11))]
