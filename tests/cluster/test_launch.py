"""Starting tasks: where they run, what they inherit, and how their ends are reported."""

import re

import pytest

from harness import GATE, nodes_named_in

WHERE = "echo $SLURM_PROCID $SLURMD_NODENAME"


def layout(cluster, options):
    """The node's number for each rank, as in "0 0 1"."""
    nodes = dict(line.split() for line in cluster.run(f"yhrun {options}", WHERE).lines)
    return " ".join(nodes[str(rank)].removeprefix("cn") for rank in range(len(nodes)))


def test_every_node_of_a_deep_tree_runs_its_tasks_once(tree):
    expected = sorted(f"{rank} cn{rank // 2}" for rank in range(16))
    assert tree.run("yhrun -N8 -n16", WHERE).lines == expected


def test_the_nodes_use_the_backend_that_was_asked_for(tree, io):
    assert tree.paths()["io"] == io


@pytest.mark.parametrize(
    "options, nodes",
    [
        ("", "0"),
        ("-N3", "0 1 2"),
        ("-n2", "0 0"),
        ("-n5", "0 0 1 1 2"),
        ("-N4 -n6", "0 0 1 1 2 3"),
        ("-N2-3", "0 1 2"),
        ("-N2-9", "0 1 2 3"),
        ("-N1-4 -n2", "0 1"),
        ("-n3 -c2", "0 1 2"),
        ("-N2 --ntasks-per-node=2", "0 0 1 1"),
        ("-n3 --ntasks-per-node=1", "0 1 2"),
        ("-N2 -n7 -O", "0 0 0 0 1 1 1"),
        ("-w cn[1,3]", "1 3"),
        ("-N2 -w cn3", "0 3"),
        ("-N2 -x cn[0,2]", "1 3"),
        ("-N2 -p debug", "2 3"),
        ("--nodes 2 --ntasks=3 --exclud=cn0", "1 1 2"),
    ],
)
def test_options_decide_the_block_layout(cluster, options, nodes):
    assert layout(cluster, options) == nodes


def test_unequal_nodes_get_the_manuals_block_layouts(new_cluster):
    sizes = {"cn1": 2, "cn2": 2, "cn3": 4}
    lines = (f"NodeName={name} CPUs={cpus} RealMemory=1024" for name, cpus in sizes.items())
    cluster = new_cluster(*lines, nodes=1, cpus=4)
    job = cluster.hold("-N4 --exclusive")

    assert layout(cluster, f"--jobid {job} -N4 -n10") == "0 0 0 1 1 2 2 3 3 3"
    assert layout(cluster, f"--jobid {job} -N4 -n16 -O") == "0 0 0 0 0 1 1 1 2 2 2 3 3 3 3 3"


def test_more_nodes_than_tasks_draw_a_warning(cluster):
    result = cluster.attempt("yhrun -N4 -n2 printenv SLURM_JOB_NODELIST")

    assert (result.code, result.lines) == (0, ["cn[0-1]"] * 2)
    assert result.err == "yhrun: warning: --nodes=4 is lowered to 2, the number of tasks\n"


def test_a_file_can_list_the_nodes(cluster):
    (cluster.work / "hosts").write_text("cn1\ncn2\n")
    assert layout(cluster, "-w ./hosts") == "1 2"


def test_a_node_runs_hundreds_of_tasks(tree):
    result = tree.run("yhrun -N1 -n200 -O printenv SLURM_LOCALID")
    assert sorted(map(int, result.lines)) == list(range(200))


def test_arguments_arrive_as_typed(tree):
    result = tree.run("""yhrun -w cn3 printf '<%s>' -N2 'a  b' '' '$HOME' 天河 --help""")
    assert result.out == "<-N2><a  b><><$HOME><天河><--help>"


def test_a_program_is_found_by_the_callers_path_and_directory(cluster):
    program = cluster.work / "mine"
    program.write_text("#!/bin/sh\necho mine\n")
    program.chmod(0o755)
    path = f"{cluster.work}:{cluster.environment['PATH']}"

    assert cluster.run("yhrun ./mine").out == "mine\n"
    assert cluster.run("yhrun mine", cwd="/", env={"PATH": path}).out == "mine\n"


def test_tasks_inherit_the_umask(tree):
    assert tree.run("yhrun -N8", "umask", umask=0o027).lines == ["0027"] * 8


def test_tasks_start_with_no_signal_blocked_or_ignored(tree):
    result = tree.run("yhrun grep -E ^Sig(Blk|Ign) /proc/self/status")
    assert [int(line.split()[1], 16) for line in result.lines] == [0, 0]


def test_tasks_inherit_no_descriptor_but_stdio_and_pmi(tree):
    lines = tree.run("yhrun -N8 -n16", "exec {PMI_FD}>&-; ls /proc/$$/fd; true").lines
    assert lines == sorted("012" * 16)


def test_tasks_run_in_the_callers_directory_or_the_chosen_one(cluster):
    (cluster.work / "below").mkdir()

    assert cluster.run("yhrun -N2 pwd").lines == [str(cluster.work)] * 2
    assert cluster.run("yhrun -D /usr pwd").out == "/usr\n"
    assert cluster.run("yhrun --chdir=below pwd").out == f"{cluster.work}/below\n"


@pytest.mark.root("to give nodes their own host names")
def test_each_node_has_its_own_host_name(cluster):
    if cluster.attempt("unshare --uts true").code != 0:
        pytest.skip("this machine allows no UTS namespace")
    assert cluster.run("yhrun -N4 hostname").lines == ["cn0", "cn1", "cn2", "cn3"]


def test_the_exit_code_is_the_highest_of_any_task(tree):
    result = tree.attempt("yhrun -N8", "codes=(0 3 3 42 0 0 0 7); exit ${codes[SLURM_PROCID]}")

    assert result.code == 42
    assert "yhrun: error: cn3: task 3: Exited with exit code 42\n" in result.err
    assert nodes_named_in(result.err) == {1, 2, 3, 7}


def test_a_task_killed_by_a_signal_counts_as_128_more(tree):
    result = tree.attempt("yhrun -N8", "((SLURM_PROCID == 7)) && kill -TERM $$; exit 0")

    assert result.code == 143
    assert result.complaint == "yhrun: error: cn7: task 7: Terminated"


def test_a_failing_task_is_reported_while_the_others_run_on(tree):
    step = tree.launch("-N8", f"((SLURM_PROCID == 3)) && exit 5; {GATE}; echo done")
    step.await_error("cn3: task 3: Exited with exit code 5")
    tree.open_gate()
    result = step.wait()

    assert (result.code, result.lines) == (5, ["done"] * 7)
    tree.await_job(step.job, "FAILED")


def test_timing_accounts_for_the_launch_and_names_the_slowest_nodes(tree):
    result = tree.attempt("yhrun --timing -N8 echo out")
    phases = dict(re.findall(r"yhrun:   ([a-z ]+?) +([\d.]+|none)(?: ms)?\n", result.err))

    assert (result.code, result.lines) == (0, ["out"] * 8)
    assert list(phases) == ["allocate", "fan out", "spawn", "first fence", "exit", "total"]
    assert phases.pop("first fence") == "none"
    assert "none" not in phases.values(), result.err
    total = float(phases.pop("total"))
    assert sum(map(float, phases.values())) == pytest.approx(total, abs=0.05)
    assert len(nodes_named_in(result.err.split("slowest nodes:")[1])) == 3


def test_many_launches_at_once_all_succeed(tree):
    steps = [tree.start(f"yhrun -Q -N{1 + i % 8} echo {i}") for i in range(12)]
    for i, step in enumerate(steps):
        assert step.succeed().lines == [str(i)] * (1 + i % 8)
