"""yhcontrol's changes to partitions, nodes and daemons (manual, chapter 10)."""

import re
import shlex
import signal
import socket

import pytest

from harness import GATE, ORDINARY_USER
from processes import kill, pause, resume, wait_until


def partitions(cluster, fields="%P %a %N"):
    return cluster.run(f"yhinfo -h -a -o '{fields}'").out.splitlines()


def restart_controller(cluster):
    kill(cluster.pid("ctl"))
    cluster.run("yhcluster start ctl")


def edit(cluster, pattern, replacement):
    conf = cluster.directory / "slurm.conf"
    text, count = re.subn(pattern, replacement, conf.read_text())
    assert count
    conf.write_text(text)


class Roll:
    """Rewrites which of a cluster's nodes its file has."""

    def __init__(self, cluster):
        self.cluster, self.port = cluster, cluster.port("cn0")

    def keep(self, *numbers):
        lines = "".join(
            f"NodeName=cn{n} CPUs=2 RealMemory=1024 NodeAddr=127.0.0.1 Port={self.port + n}\n"
            for n in numbers
        )
        edit(self.cluster, r"(NodeName=.*\n)+", lines)


def test_the_manuals_partition_is_created_updated_and_deleted(cluster):
    before = partitions(cluster)
    cluster.run("yhcontrol create partitionname=test nodes=cn[0-1]")
    assert partitions(cluster) == before + ["test up cn[0-1]"]
    assert cluster.run("yhrun -p test -N2", "echo $SLURMD_NODENAME").lines == ["cn0", "cn1"]

    cluster.run("yhcontrol update partitionname=test nodes=cn[2-3] state=down")
    assert partitions(cluster) == before + ["test down cn[2-3]"]
    waiting = cluster.enqueue("-p test", "echo $SLURMD_NODENAME")
    assert cluster.job(waiting.job, "%r") == "PartitionDown"
    cluster.run("scontrol update State=UP Partition=test")
    assert waiting.wait().out == "cn2\n"

    cluster.run("yhcontrol delete partitionname=test")
    assert partitions(cluster) == before


def test_commands_are_read_from_input_and_settings_last_until_quit(cluster):
    lines = "quiet", "oneliner", "sho n cn[0-1]", "nonsense", "show hostname a[1-2]", "quit", "ping"
    result = cluster.attempt("", f"printf '%s\\n' {shlex.join(lines)} | yhcontrol -q")

    assert [line.split()[0] for line in result.out.splitlines()] == [
        "NodeName=cn0",
        "NodeName=cn1",
        "a1",
        "a2",
    ]
    assert result.code == 1 and "invalid keyword 'nonsense'" in result.err


def test_a_partition_in_use_is_deleted_only_by_force(cluster):
    cluster.run("yhcontrol create PartitionName=doomed Nodes=cn0")
    running = cluster.launch("-p doomed --exclusive")
    waiting = cluster.enqueue("-p doomed")
    refused = cluster.attempt("yhcontrol delete PartitionName=doomed")
    assert refused.code == 1
    assert f"doomed has jobs {running.job}-{waiting.job}" in refused.err

    cluster.run("yhcontrol delete PartitionName=doomed force=YES")
    for step in running, waiting:
        assert "deleted partition doomed" in step.wait().err
        wait_until(lambda: cluster.job(step.job, "%T %r") == "FAILED PartitionDown", "its failure")


@pytest.mark.parametrize(
    "words, complaint",
    [
        ("create PartitionName=work", "Partition work already exists"),
        ("create PartitionName=a,b", "A partition's name has no blanks"),
        ("update PartitionName=nowhere State=UP", "Invalid partition name specified: nowhere"),
        ("update PartitionName=work State=DOWN MaxTime=soon", "MaxTime: "),
        ("update PartitionName=work State=DOWN Nodes=cn[0-9]", "Invalid node name specified"),
        ("update PartitionName=work State=DOWN MaxTmie=5", "did you mean MaxTime?"),
        ("update PartitionName=work State=DOWN LLN=YES", "LLN=YES is not implemented"),
        ("delete PartitionName=work Force=maybe", "takes Force=yes or Force=no"),
        ("update NodeName=cn0 State=RESUME", "cn0: RESUME is for a node that is down"),
        ("update NodeName=cn0 Weight=heavy", "Weight: "),
        ("setdebug 10", "a number from 0 to 9"),
        ("schedloglevel 1", "set SlurmSchedLogFile"),
        ("shut", "must be typed in full"),
        ("shutdown cn0", "takes slurmctld or nothing"),
    ],
)
def test_a_bad_command_says_why_and_changes_nothing(cluster, words, complaint):
    result = cluster.attempt(f"yhcontrol {words}")

    assert result.code == 1 and complaint in result.err
    assert partitions(cluster)[0] == "work* up cn[0-3]"


@pytest.mark.root("to be another user")
@pytest.mark.parametrize(
    "words", ["create PartitionName=mine", "setdebug 9", "schedloglevel 0", "shutdown", "abort"]
)
def test_only_an_administrator_may(cluster, words):
    result = cluster.attempt(f"yhcontrol {words}", user=ORDINARY_USER)

    assert result.code == 1 and "only root and SlurmUser" in result.err


@pytest.mark.root("to be another user")
def test_a_partitions_rules_of_access_hold_as_soon_as_they_are_set(cluster):
    def refusal(settings, options="", user="nobody"):
        cluster.run(f"yhcontrol create PartitionName=club Nodes=cn0 {settings}")
        result = cluster.attempt(f"yhrun -p club {options} true", user=user)
        cluster.run("yhcontrol delete PartitionName=club Force=yes")
        assert bool(result.code) == bool(result.err)
        return result.err

    assert refusal("") == refusal("AllowGroups=adm,nogroup") == ""
    assert "is for the groups adm" in refusal("AllowGroups=adm")
    assert "is for root only" in refusal("RootOnly=YES")
    assert "takes no jobs from root" in refusal("DisableRootJobs=YES", user="root")
    assert "takes jobs from ln[0-1]" in refusal("AllocNodes=ln[0-1]")
    assert refusal(f"AllocNodes=ln0,{socket.gethostname()}") == ""
    assert "club allows only physics" in refusal("AllowAccounts=physics", "-A art")
    assert refusal("AllowAccounts=physics", "-A physics") == ""
    assert "club denies low" in refusal("DenyQos=low", "--qos low")
    assert "takes no new jobs" in refusal("State=DRAIN")
    assert refusal("State=DRAIN Alternate=work") == ""


def test_edits_outlast_a_crash_and_a_reconfigure_until_their_line_changes(new_cluster):
    cluster = new_cluster("PartitionName=debug Nodes=cn1", nodes=2)
    commands = """
        create PartitionName=new Nodes=cn0 Default=YES   # a comment
        update PartitionName=work MaxTime=30
        delete PartitionName=debug
        update NodeName=cn0 Weight=9
        update NodeName=cn1 State=FAIL Reason="bad DIMM"
    """
    cluster.shell(f"yhcontrol <<'END'\n{commands}\nEND")
    restart_controller(cluster)
    cluster.run("yhcontrol reconfigure")
    assert partitions(cluster, "%P %l") == ["work 30:00", "new* infinite"]
    assert cluster.run("yhinfo -h -R -o '%N %E'").out == "cn1 bad DIMM\n"

    edit(cluster, "PartitionName=work", "PartitionName=work State=UP")
    cluster.run("yhcontrol reconfigure")
    assert partitions(cluster, "%P %l") == ["work infinite", "new* infinite"]
    cluster.run("yhcontrol update NodeName=cn1 State=RESUME")
    assert cluster.run("yhrun -p work", "echo $SLURMD_NODENAME").out == "cn1\n"


def test_nodes_come_and_go_beneath_running_and_waiting_jobs(new_cluster):
    cluster = new_cluster(nodes=6, TreeWidth=1)
    roll = Roll(cluster)
    running = cluster.launch("-w cn[2,4] --exclusive", f"{GATE}; echo $SLURMD_NODENAME")

    roll.keep(1, 3, 4)
    refused = cluster.attempt("yhcontrol reconfigure")
    assert refused.code == 1
    assert f"cn2 cannot be removed while in use by job {running.job}" in refused.err
    assert len(cluster.node_states()) == 6

    roll.keep(1, 2, 4)
    cluster.run("yhcontrol reconfigure")
    assert cluster.node_states() == {"cn1": "idle", "cn2": "alloc", "cn4": "alloc"}
    waiting = cluster.enqueue("-N3", "echo $SLURMD_NODENAME")

    # cn1 must pass the launch on to cn5, of which it had never heard.
    roll.keep(0, 1, 2, 4, 5)
    cluster.run("yhcontrol reconfigure")
    assert waiting.wait().lines == ["cn0", "cn1", "cn5"]
    assert f"{running.job}.0" in cluster.run(f"yhstat -j {running.job}").out
    cluster.open_gate()
    assert running.succeed().lines == ["cn2", "cn4"]
    cluster.await_idle()
    roll.keep(*range(6))


def test_a_node_is_added_before_its_daemon_starts_and_a_restart_removes_another(new_cluster):
    cluster = new_cluster(nodes=3, MessageTimeout=3)
    roll = Roll(cluster)
    cluster.run("yhcluster stop cn0")
    roll.keep(1, 2)
    cluster.run("yhcontrol reconfigure")
    running = cluster.launch("-w cn2", f"{GATE}; echo done")

    roll.keep(0, 1, 2)
    assert "no answer from cn0" in cluster.attempt("yhcontrol reconfigure").err
    cluster.run("yhcluster start cn0")
    cluster.run("yhrun -N3 true")

    roll.keep(0, 2)
    restart_controller(cluster)
    assert cluster.attempt("yhrun -N2", "echo $SLURMD_NODENAME").lines == ["cn0", "cn2"]
    cluster.open_gate()
    assert running.wait().out == "done\n"
    roll.keep(0, 1, 2)


def test_a_hung_node_is_removed_while_its_release_is_on_the_way(new_cluster):
    cluster = new_cluster(nodes=3, MessageTimeout=3)
    roll = Roll(cluster)
    job = cluster.hold("-N3")
    pause(cluster.pid("cn0"))
    cluster.run(f"yhcancel {job}")
    roll.keep(1, 2)
    assert "cannot be removed" in cluster.attempt("yhcontrol reconfigure").err

    cluster.run("yhcontrol update NodeName=cn0 State=DOWN")
    cluster.run("yhcontrol reconfigure")
    resume(cluster.pid("cn0"))
    cluster.await_idle()
    assert cluster.run("yhrun -N2", "echo $SLURMD_NODENAME").lines == ["cn1", "cn2"]
    roll.keep(0, 1, 2)


def test_the_logs_say_more_and_less_on_request(new_cluster):
    cluster = new_cluster(nodes=1)
    log = cluster.work / "sched.log"
    edit(cluster, "ClusterName", f"SlurmSchedLogFile={log}\nClusterName")
    cluster.run("yhcontrol reconfigure")
    cluster.run("yhcontrol setdebug error")
    unlogged = cluster.hold("--exclusive")
    cluster.run("scontrol update SlurmctldDebug=3")
    cluster.run("yhcontrol schedloglevel enable")
    logged = cluster.enqueue("")
    cluster.run(f"yhcancel {unlogged}")
    logged.wait()
    cluster.run("yhcontrol schedloglevel 0")
    cluster.run("yhrun true")

    assert f"job {unlogged} of " not in cluster.log("ctl")
    assert f"job {logged.job} of " in cluster.log("ctl")
    assert re.findall(r"sched: JobId=(\d+) .* (\w+: \S+)", log.read_text()) == [
        (logged.job, "waits: Reason=Resources"),
        (logged.job, "starts: NodeList=cn0"),
    ]


def test_shutdown_stops_the_controller_or_every_daemon_and_jobs_go_on(new_cluster):
    cluster = new_cluster(TreeWidth=1)
    running = cluster.launch("-N4", f"{GATE}; echo done")
    cluster.run("yhcontrol shutdown slurmctld")
    wait_until(lambda: not cluster.processes("yhctld"), "the controller to end")
    assert len(cluster.processes("yhd")) == 4

    cluster.run("yhcluster start ctl")
    cluster.run("yhcontrol shutdown")
    wait_until(lambda: not cluster.processes("yhd") + cluster.processes("yhctld"), "all to end")
    for daemon in "ctl", "cn0", "cn1", "cn2", "cn3":
        cluster.run(f"yhcluster start {daemon}")
    cluster.open_gate()
    assert running.wait().lines == ["done"] * 4


def test_abort_ends_the_controller_by_the_signal_that_dumps_core(new_cluster):
    cluster = new_cluster(nodes=1)
    cluster.run("yhcluster stop ctl")
    controller = cluster.start("prlimit --core=0 yhctld -D")
    controller.await_error("is listening")
    cluster.run("yhcontrol abort")

    assert controller.wait().code == -signal.SIGABRT
    cluster.run("yhcluster start ctl")
