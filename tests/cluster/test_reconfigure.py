"""yhcontrol reconfigure, and SIGHUP."""

import contextlib
import json
import os
import signal

import pytest

from harness import GATE
from links import launch_and_trace, tree_of
from processes import pause, resume, wait_until

MOVE = "NodeAddr=127.0.0.1", "NodeAddr=127.0.0.2"


def edit(cluster, old, new, conf=None):
    conf = conf or cluster.directory / "slurm.conf"
    assert old in conf.read_text()
    conf.write_text(conf.read_text().replace(old, new))


def append(cluster, *lines):
    """Returns the number of the first."""
    conf = cluster.directory / "slurm.conf"
    text = conf.read_text()
    conf.write_text(text + "".join(f"{line}\n" for line in lines))
    return text.count("\n") + 1


def planned_width(cluster):
    return json.loads(cluster.run("yhdiag fanout --tree ALL --json").out)["width"]


def add_prolog(cluster):
    """Has each task learn that its node has read the file again."""
    prolog = cluster.work / "prolog"
    prolog.write_text("#!/bin/sh\necho export NEWS=read\n")
    prolog.chmod(0o755)
    append(cluster, f"TaskProlog={prolog}")


@contextlib.contextmanager
def own_file(cluster, daemon, old="", new=""):
    """Has a daemon run on a copy of the configuration, which it yields."""
    copy = cluster.work / f"{daemon}.conf"
    copy.write_text((cluster.directory / "slurm.conf").read_text().replace(old, new))
    cluster.run(f"yhcluster stop {daemon}")
    program = "yhctld" if daemon == "ctl" else f"yhd -N {daemon}"
    process = cluster.start(f"{program} -D -f {copy}")
    try:
        process.await_error("is listening" if daemon == "ctl" else "registered with")
        yield copy
    finally:
        process.signal(signal.SIGTERM)
        process.wait()


def test_a_new_width_holds_for_new_steps_and_running_jobs_notice_nothing(new_cluster, io):
    cluster = new_cluster(TreeWidth=2, io=io)
    running = cluster.launch("-N4 --exclusive", f"{GATE}; echo done")
    waiting = cluster.enqueue("-N4", "echo late")
    edit(cluster, "TreeWidth=2", "TreeWidth=1")

    assert cluster.run("yhcontrol reconfigure").out == ""
    assert tree_of(cluster, running) == "0(1) 2(3)"
    cluster.open_gate()
    assert running.succeed().lines == ["done"] * 4
    assert waiting.wait().lines == ["late"] * 4
    cluster.await_idle()
    assert launch_and_trace(cluster) == "0(1(2(3)))"


def test_partitions_and_nodes_change_and_a_waiting_job_starts(new_cluster):
    cluster = new_cluster("PartitionName=late Nodes=cn0 State=DOWN")
    waiting = cluster.enqueue("-p late", "echo $SLURMD_NODENAME")
    edit(cluster, "Nodes=cn0 State=DOWN", "Nodes=cn[2-3]")
    append(cluster, "DownNodes=cn2 Reason=fan")
    cluster.run("scontrol reconfig")

    assert waiting.wait().out == "cn3\n"
    assert cluster.run("yhinfo -h -R -o '%N %E'").out == "cn2 fan\n"


@pytest.mark.root("to be another user")
def test_a_new_allow_groups_admits_a_user_who_was_known_before(new_cluster):
    cluster = new_cluster(nodes=1)
    cluster.run("yhrun true", user="nobody")
    append(cluster, "PartitionName=ours Nodes=ALL AllowGroups=nogroup")
    append(cluster, "PartitionName=theirs Nodes=ALL AllowGroups=root")
    cluster.run("yhcontrol reconfigure")

    cluster.run("yhrun -p ours true", user="nobody")
    assert "permission denied" in cluster.attempt("yhrun -p theirs true", user="nobody").complaint


def test_the_nodes_read_theirs_and_every_log_is_opened_anew(new_cluster):
    cluster = new_cluster(TreeWidth=2)
    add_prolog(cluster)
    append(cluster, "SlurmdDebug=verbose")
    for daemon in "ctl", "cn3":
        (cluster.directory / daemon / "log").unlink()
    cluster.run("yhcontrol reconfigure")

    assert cluster.run("yhrun -N4", "echo $NEWS").lines == ["read"] * 4
    assert "starting step" in cluster.log("cn3")
    assert "reconfigured" in cluster.log("ctl")


def test_sighup_reloads_the_controller_and_its_nodes_or_one_node(new_cluster):
    cluster = new_cluster(nodes=2)
    add_prolog(cluster)
    append(cluster, "TreeWidth=3")
    os.kill(cluster.pid("cn1"), signal.SIGHUP)
    wait_until(lambda: "reconfigured" in cluster.log("cn1"), "cn1 to reload")

    assert cluster.run("yhrun -N2 -l", "echo is $NEWS").lines == ["0: is", "1: is read"]
    assert planned_width(cluster) == 16
    os.kill(cluster.pid("ctl"), signal.SIGHUP)
    wait_until(lambda: "reconfigured" in cluster.log("cn0"), "cn0 to reload")
    assert planned_width(cluster) == 3


def test_errors_are_given_with_their_places_and_the_old_configuration_stays(new_cluster):
    cluster = new_cluster(nodes=2)
    line = append(cluster, "MinJobAge=soon", "TreeWidth=3", "TreeWidht=4")
    (cluster.directory / "topology.conf").write_text("# racks\nSwitchName=top Switches=s0\n")
    result = cluster.attempt("yhcontrol reconfigure")
    said = result.err.replace(f"{cluster.directory}/", "").replace("yhcontrol: ", "").splitlines()

    assert result.code == 1
    assert said[0].startswith(f'warning: slurm.conf:{line + 2}: unknown key "TreeWidht"')
    assert said[1].startswith(f"error: slurm.conf:{line}: MinJobAge: ")
    assert said[2:] == [
        "error: topology.conf:2: Switches: no line defines s0",
        "error: the old configuration stays",
    ]
    assert planned_width(cluster) == 16
    assert "reconfigured" not in cluster.log("cn0")
    edit(cluster, "MinJobAge=soon", "")


def test_only_new_warnings_are_spelt_out(new_cluster):
    cluster = new_cluster(nodes=1)
    append(cluster, "AcctGatherInfinibandType=x")
    assert (
        "AcctGatherInfinibandType is not implemented"
        in cluster.attempt("yhcontrol reconfigure").err
    )
    edit(cluster, "AcctGather", "KilWait=3\nAcctGather")
    first, second = (cluster.attempt("yhcontrol reconfigure") for _ in range(2))

    assert (first.code, second.code) == (0, 0)
    assert "did you mean KillWait?\nyhcontrol: warning: yhctld --check lists 1 earlier" in first.err
    assert second.err == "yhcontrol: warning: yhctld --check lists 2 earlier warnings\n"


def test_what_needs_a_restart_is_refused_by_name(new_cluster):
    cluster = new_cluster(nodes=2)
    conf = cluster.directory / "slurm.conf"
    original = conf.read_text()
    edit(cluster, "ctl/state", "ctl/other")
    edit(cluster, "%n/spool", "%n/other")
    edit(cluster, "NodeName=cn[0-1]", "NodeName=cn[1-2]")
    result = cluster.attempt("yhcontrol reconfigure --json")
    conf.write_text(original.replace(*MOVE))
    moved = cluster.attempt("yhcontrol reconfigure")
    conf.write_text(original)
    outcome = json.loads(result.out)

    assert (result.code, outcome["applied"]) == (1, False)
    assert [error.split(" can change ")[1] for error in outcome["errors"]] == [
        "StateSaveLocation",
        "SlurmdSpoolDir",
        "the Port of cn1",
    ]
    assert "can change the NodeAddr, under NoInAddrAny, of cn[0-1]\n" in moved.err
    cluster.run("yhrun -N2 true")


def test_a_node_whose_own_file_is_bad_is_named_and_goes_on(new_cluster):
    cluster = new_cluster(TreeWidth=2)
    with own_file(cluster, "cn3") as own:
        text = own.read_text()
        own.write_text("SlurmdTimeout=never\n" + text)
        bad = cluster.attempt("yhcontrol reconfigure")
        own.write_text(text.replace("%n/spool", "%n/other"))
        moved = cluster.attempt("yhcontrol reconfigure")
        cluster.run("yhrun -N4 true")

    assert (bad.code, moved.code) == (1, 1)
    assert f"error: cn3 kept the old configuration: {own}:1: SlurmdTimeout: " in bad.err
    assert "only a restart of yhd can change SlurmdSpoolDir" in moved.err


def test_a_node_that_missed_it_reads_its_file_when_it_returns(new_cluster):
    cluster = new_cluster(nodes=2, MessageTimeout=3)
    add_prolog(cluster)
    pause(cluster.pid("cn1"))
    result = cluster.attempt("yhcontrol reconfigure")
    resume(cluster.pid("cn1"))

    assert result.code == 0
    assert "warning: no answer from cn1" in result.err
    wait_until(lambda: "reconfigured" in cluster.log("cn1"), "cn1 to catch up")
    assert cluster.run("yhrun -N2", "echo $NEWS").lines == ["read"] * 2


def test_a_node_is_found_at_its_new_address(new_cluster):
    cluster = new_cluster(nodes=1)
    with (
        own_file(cluster, "ctl", "=NoInAddrAny,", "=") as controllers,
        own_file(cluster, "cn0", *MOVE),
    ):
        edit(cluster, *MOVE, controllers)

        assert cluster.attempt("yhcontrol reconfigure").code == 0
        assert cluster.attempt("yhrun echo found").out == "found\n"


def test_many_requests_at_once_are_all_answered_while_jobs_come_and_go(new_cluster):
    cluster = new_cluster(TreeWidth=2)
    commands = [cluster.start(line) for line in ["yhcontrol reconfigure", "yhrun -N4 true"] * 8]

    assert [command.wait().code for command in commands] == [0] * 16
    cluster.await_idle()
