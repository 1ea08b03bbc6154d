"""Which task runs where, and which program it runs: the manual's §5.1.6 and §5.1.7."""

import pytest

WHERE = "echo $SLURM_PROCID $SLURMD_NODENAME"


@pytest.fixture
def quad(lend_cluster):
    """The manual's cn[0-3], with four CPUs each."""
    with lend_cluster(cpus=4) as lent:
        yield lent


def ranks_by_node(result):
    ranks = {}
    for rank, node in sorted((int(rank), node) for rank, node in map(str.split, result.lines)):
        ranks.setdefault(node, []).append(rank)
    return [ranks[node] for node in sorted(ranks)]


def test_cyclic_deals_the_ranks_round_the_nodes(quad):
    result = quad.run("yhrun -N4 -n16 -m cyclic", WHERE)
    assert ranks_by_node(result) == [list(range(node, 16, 4)) for node in range(4)]


def test_planes_take_no_notice_of_the_cpus(quad):
    result = quad.run("yhrun -N4 -n16 -m plane=3", WHERE)
    assert ranks_by_node(result) == [[0, 1, 2, 12, 13, 14], [3, 4, 5, 15], [6, 7, 8], [9, 10, 11]]


@pytest.mark.parametrize("options, expected", [
    ("-n16 -m cyclic", [[0, 4, 8, 10, 12], [1, 5, 13], [2, 6, 14], [3, 7, 9, 11, 15]]),
    ("-n16 -m block", [[0, 1, 2, 3, 4], [5, 6, 7], [8, 9, 10], [11, 12, 13, 14, 15]]),
    ("-n10 -m block", [[0, 1, 2], [3, 4], [5, 6], [7, 8, 9]]),
])
def test_uneven_nodes_follow_the_manuals_tables(quad, options, expected):
    job = quad.hold("-m arbitrary -w " + ",".join(["cn0"] * 4 + ["cn1,cn2"] * 2 + ["cn3"] * 4))
    assert ranks_by_node(quad.run(f"yhrun --jobid={job} -N4 -O {options}", WHERE)) == expected


@pytest.mark.parametrize("start, line_end", [("", "\n"), ("\ufeff", " \r\n")])
def test_a_host_file_places_each_rank(quad, start, line_end):
    nodes = [0, 1, 0, 1, 0, 1, 2, 3, 2, 3, 2, 3, 0, 1, 2, 3]
    text = start + "".join(f"cn{node}{line_end}" for node in nodes)
    (quad.work / "hostlist").write_bytes(text.encode())
    result = quad.run("yhrun -N4 -n16 -w ./hostlist -m arbitrary", WHERE)

    assert result.lines == sorted(f"{rank} cn{node}" for rank, node in enumerate(nodes))


@pytest.mark.parametrize("text, options, cause", [
    ("cn0\ncn1\ncn[2\n", "", "./hosts:3:"),
    ("cn0\ncn1\n", "-n3", "3 tasks were asked for, and the list of nodes places 2"),
    ("cn0\n" * 5, "", "Requested node configuration is not available"),
])
def test_a_bad_host_file_is_refused(quad, text, options, cause):
    (quad.work / "hosts").write_text(text)
    assert cause in quad.attempt(f"yhrun -m arbitrary -w ./hosts {options} true").complaint


def test_a_failure_names_the_nodes_of_a_cyclic_layout(quad):
    result = quad.attempt("yhrun -N4 -n8 -m cyclic", "((SLURM_PROCID % 4 != 1))")
    assert result.complaint == "yhrun: error: cn1: tasks 1,5: Exited with exit code 1"


def test_a_step_inside_a_placed_step_is_not_refused(quad):
    script = "((SLURM_PROCID)) || yhrun -n1 echo inner"
    assert quad.run("yhrun -m arbitrary -w cn1,cn0", script).out == "inner\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_each_task_runs_its_own_program(quad, line_end):
    lines = ["# the manual's", "0 echo a 'a  bc'", "1\techo b %t", "2,5,7-9  echo c %o", "* echo d"]
    (quad.work / "mp.conf").write_bytes(line_end.join(lines).encode())
    expected = {0: "a a  bc", 1: "b 1", 2: "c 0", 5: "c 1", 7: "c 2", 8: "c 3", 9: "c 4"}
    result = quad.run("yhrun -l -n16 --multi-prog mp.conf")

    assert result.lines == sorted(f"{rank:2}: {expected.get(rank, 'd')}" for rank in range(16))


def test_the_file_gives_the_number_of_tasks(quad):
    (quad.work / "mp.conf").write_text("0-2 echo %t\n")
    assert quad.run("yhrun --multi-prog mp.conf x").lines == ["0 x", "1 x", "2 x"]


@pytest.mark.parametrize("text, cause", [
    ("0 true\n\n1\n", "mp.conf:3: there is no program"),
    ("0 true\nx true\n", "mp.conf:2: bad list of tasks"),
    ("0-1 true\n1 true\n", "mp.conf:2: a task from 1 to 1 has a program already"),
    ("0-4 true\n", "mp.conf:1: there is no task 4"),
    ("0 echo 'a\n", "mp.conf:1: a quote is not closed"),
    ("* true\n0 true\n", "mp.conf:2: no task is left"),
    ("0 true\n", "mp.conf has no program for tasks 1"),
])
def test_a_bad_multi_program_file_names_its_line(quad, text, cause):
    (quad.work / "mp.conf").write_text(text)
    assert cause in quad.attempt("yhrun -n2 --multi-prog mp.conf").complaint
