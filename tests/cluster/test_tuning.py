"""Trees that follow the switches, keep suspects at their leaves and take a width; and yhdiag."""

import json

import pytest

from links import children_called_by, launch_and_trace, tree_in
from processes import kill, pause, resume, wait_until
from sending import MB, assert_holds, copies, folder_for_copies, write_random

PLAIN = "0(1 2(3)) 4(5 6(7))"
ODD_AND_EVEN = """\
SwitchName=even Nodes=cn[0,2,4,6]
SwitchName=odd Nodes=cn[1,3,5,7]
SwitchName=top Switches=even,odd
"""


def plan(cluster, options="ALL"):
    return json.loads(cluster.run(f"yhdiag fanout --json --tree {options}").out)


def suspects(cluster):
    return {node["name"]: node["suspect"] for node in plan(cluster)["nodes"] if node["suspect"]}


def wire(cluster, topology):
    (cluster.directory / "topology.conf").write_text(topology)
    return cluster.attempt("yhcontrol reconfigure")


@pytest.fixture
def eight(new_cluster):
    return new_cluster(nodes=8, TreeWidth=2)


def test_a_steps_links_follow_the_switches_and_its_ranks_do_not(eight):
    assert launch_and_trace(eight) == PLAIN
    assert wire(eight, ODD_AND_EVEN).err == ""

    assert launch_and_trace(eight) == tree_in(plan(eight)) == "0(2 4(6)) 1(3 5(7))"
    ranks = eight.run("yhrun -N8 -l", "echo $SLURMD_NODENAME").lines
    assert ranks == [f"{rank}: cn{rank}" for rank in range(8)]


def test_attaching_follows_the_switches_too(eight):
    step = eight.launch("-N8", first="echo ready")
    wire(eight, ODD_AND_EVEN)
    watcher = eight.start(f"yhattach {step.job}.0")
    watcher.await_lines(8)

    assert children_called_by(eight, watcher.pid) == [0, 1]
    assert children_called_by(eight, step.pid) == [0, 4]


def test_the_controllers_own_trees_follow_the_switches(eight):
    wire(eight, ODD_AND_EVEN)
    pause(eight.pid("cn7"))
    command = eight.start("yhcontrol reconfigure")

    wait_until(lambda: 7 in children_called_by(eight, eight.pid("cn5")), "cn5 to call cn7")
    resume(eight.pid("cn7"))
    command.succeed()


def test_nodes_that_no_switch_lists_still_run_steps(eight):
    result = wire(eight, "SwitchName=rack Nodes=cn[5-7]\n")

    assert result.code == 0
    assert result.err.endswith("taken to share one of their own: cn[0-4]\n")
    assert launch_and_trace(eight) == "0(1(2) 3(4)) 5(6 7)"


def test_one_run_takes_a_width_of_its_own(eight):
    assert launch_and_trace(eight, "--tree-width=4") == "0(1) 2(3) 4(5) 6(7)"
    assert launch_and_trace(eight, "--treewidth off") == "0 1 2 3 4 5 6 7"
    assert launch_and_trace(eight) == PLAIN
    job = eight.hold("-N8")
    assert launch_and_trace(eight, f"--jobid={job} --tree-width=1") == "0(1(2(3(4(5(6(7)))))))"
    assert "--tree-width" in eight.attempt("yhrun --tree-width=0 true").complaint


def test_a_node_that_lately_failed_is_a_leaf(eight):
    kill(eight.pid("cn4"))
    assert "no answer from cn4" in eight.attempt("yhcontrol reconfigure").err
    assert suspects(eight) == {"cn4": "silent"}
    eight.run("yhcluster start cn4")
    eight.await_idle()

    assert suspects(eight) == {"cn4": "restarted"}
    assert launch_and_trace(eight) == "0(1 2(3)) 5(4 6(7))"


@pytest.mark.parametrize(
    "slow, below, tree",
    [("cn0", "cn1", "1(0 2(3)) 4(5 6(7))"), ("cn6", "cn7", "0(1 2(3)) 4(5 7(6))")],
)
def test_a_node_that_was_slow_is_a_leaf(eight, slow, below, tree):
    pause(eight.pid(slow))
    command = eight.start("yhcontrol reconfigure")
    wait_until(lambda: "reconfigured" in eight.log(below), f"{slow} to be bypassed")
    resume(eight.pid(slow))
    command.succeed()

    assert suspects(eight) == {slow: "slow"}
    assert launch_and_trace(eight) == tree


def test_a_broadcast_reaches_every_node_of_a_planned_tree(eight):
    wire(eight, ODD_AND_EVEN)
    eight.run("yhcluster stop cn0")
    eight.run("yhcluster start cn0")
    eight.await_idle()
    content = write_random(eight.work / "data", 20 * MB)
    out = folder_for_copies(eight)
    eight.run(f"yhbcast -j {eight.hold('-N8')} data out/%N")

    assert suspects(eight) == {"cn0": "restarted"}
    assert_holds(out, copies(content, *range(8)))


def test_what_a_step_suffers_makes_no_suspect(eight):
    step = eight.launch("-N8")
    kill(eight.supervisor("cn0"))

    assert step.wait().code != 0
    eight.await_idle()
    assert suspects(eight) == {}


def test_the_tree_is_drawn_with_switches_and_suspects(eight):
    wire(eight, ODD_AND_EVEN)
    eight.run("yhcluster stop cn1")
    eight.run("yhcluster start cn1")
    eight.await_idle()

    assert eight.run("sdiag fanout --tree cn[0-7] --width 3").out == (
        "8 nodes, width 3, depth 2\n"
        "yhrun\n"
        "├─ cn0  on even\n"
        "│  └─ cn[2,4,6]\n"
        "└─ cn3  on odd\n"
        "   ├─ cn1  (restarted)\n"
        "   └─ cn[5,7]\n"
    )


def test_timing_covers_each_width_and_leaves_a_running_job_alone(eight):
    step = eight.launch("-N8 --exclusive", "flock -s gate echo done")
    times = json.loads(eight.run("yhdiag fanout --json").out)
    drawn = eight.run("yhdiag fanout --width 3,5 --rounds 2 -w cn[0-5]").out.splitlines()
    eight.open_gate()

    assert step.succeed().lines == ["done"] * 8
    assert [(row["width"], row["depth"]) for row in times["widths"]] == [(2, 3), (4, 2), (8, 1)]
    assert all(0 < row["low_us"] <= row["median_us"] <= row["high_us"] for row in times["widths"])
    assert times["usual_delay_us"] > 0
    assert (times["node_count"], times["tree_width"], times["silent"]) == (8, 2, "")
    assert times["recommended_width"] in (2, 4, 8)
    assert drawn[0] == "Milliseconds to reach 6 nodes and hear back, over 2 rounds:"
    assert [line.split()[0] for line in drawn[2:6]] == ["WIDTH", "2", "3", "5"]
    assert drawn[3].endswith(" current")
    assert drawn[-1] == "These are too few rounds to recommend a width."


def test_timing_names_a_silent_node_and_goes_on_without_it(eight):
    kill(eight.pid("cn4"))
    drawn = eight.run("yhdiag fanout").out

    assert "to reach 7 nodes" in drawn
    assert "Silent nodes, which were left out: cn4\n" in drawn
    assert eight.attempt("yhdiag fanout -w cn4").complaint.endswith("no answer from cn4")


def test_one_timing_runs_at_a_time_and_ends_with_its_caller(eight):
    pause(eight.pid("cn0"))
    rivals = [eight.start("yhdiag fanout --rounds 1000") for _ in range(2)]
    (refused,) = wait_until(lambda: [one for one in rivals if not one.is_running()], "a refusal")

    assert "is being timed already" in refused.wait().complaint
    for rival in rivals:
        rival.discard()
    resume(eight.pid("cn0"))
    wait_until(lambda: eight.attempt("yhdiag fanout --rounds 1").code == 0, "another timing")


@pytest.mark.parametrize(
    "arguments, complaint",
    [
        ("fanuot", "unknown command 'fanuot'; did you mean fanout?"),
        ("fanout --tree cn9", "there is no node named cn9"),
        ("fanout --tree ,", "A tree needs at least one node"),
        ("fanout --tree ALL --width 2,4", "--tree takes only one width"),
        ("fanout --tree ALL --rounds 4", "it takes no --rounds"),
        ("fanout --width 5000", "must be from 1 to 1024"),
        ("fanout --width wide", "--width"),
        ("fanout --rounds 5000", "must be from 1 to 1000"),
    ],
)
def test_misuse_is_explained(cluster, arguments, complaint):
    assert complaint in cluster.attempt(f"yhdiag {arguments}").complaint


def test_yhdiags_help_says_what_it_offers(site):
    assert "\n  fanout " in site.run("yhdiag --help").out
    assert site.run("yhdiag fanout --help").out.startswith("Usage: yhdiag fanout [OPTION]")


@pytest.mark.root("to be another user")
def test_anyone_may_see_a_tree_but_not_time_or_reconfigure(cluster):
    assert cluster.run("yhdiag fanout --tree cn0", user="nobody").out.endswith("└─ cn0\n")
    for command in "yhdiag fanout", "yhcontrol reconfigure":
        assert "permission denied" in cluster.attempt(command, user="nobody").complaint
