"""An administrator's first steps: --init, --check, --conf-server, and a service manager's part."""

import os
import re
import signal
import socket

import pytest

from harness import SANITIZED
from accounting import free_port
from processes import wait_until


def munge_socket(cluster):
    return re.search(r"socket=([^\s,\"]+)", (cluster.directory / "slurm.conf").read_text())[1]


def verdicts(result):
    return dict(re.findall(r"^(\S+) +(\w+)", result.out, re.MULTILINE))


def test_init_writes_a_configuration_that_runs_a_job(new_cluster):
    lender = new_cluster(nodes=1)  # of a munged, since the machine's own need not run
    conf = lender.work / "new site" / "slurm.conf"
    there = {"env": {"SLURM_CONF": str(conf)}}
    assert "yhrun hostname" in lender.run("yhctld --init", **there).out
    assert lender.run("yhctld --check", **there).out.endswith("0 errors, 0 warnings, 0 notes\n")
    assert list((conf.parent / "state").glob("epoch-1/*.db"))
    on_loopback = re.sub(r"(SlurmctldHost=[^(\s]+)\S*", r"\1(127.0.0.1)", conf.read_text())
    conf.write_text(
        f"NodeName=DEFAULT NodeAddr=127.0.0.1\n{on_loopback}"
        f"AuthInfo=socket={munge_socket(lender)} SlurmctldPort={free_port()}\n"
        f"SlurmdPort={free_port()} CommunicationParameters=NoCtldInAddrAny,NoInAddrAny\n"
    )
    daemons = [lender.start(f"{name} -D", **there) for name in ("yhctld", "yhd")]
    daemons[1].await_error("registered with the controller")
    assert lender.run("yhrun echo hello", **there).out == "hello\n"
    for daemon in reversed(daemons):
        daemon.signal(signal.SIGTERM)
        assert daemon.wait().code == 0


def test_init_replaces_nothing(site):
    (site.work / "slurm.conf").write_text("mine\n")
    result = site.attempt("yhctld --init -f slurm.conf")
    assert result.code == 1 and "exists already" in result.err
    assert (site.work / "slurm.conf").read_text() == "mine\n"


def test_check_passes_a_sound_node(cluster):
    result = cluster.run("yhd --check -N cn1")
    found = verdicts(result)
    assert list(found) == (
        "configuration munge names controller clock cgroups io_uring eBPF verbs CRIU".split()
    )
    assert list(found.values())[:5] == ["ok"] * 5
    assert result.out.count("to mend:") == list(found.values()).count("warning")
    assert (found["eBPF"] == "ok") == (cluster.paths()["usage"] == "ebpf")


def test_check_names_what_is_broken_and_how_to_mend_it(new_cluster):
    cluster = new_cluster(nodes=1)
    assert verdicts(cluster.attempt("yhd --check -N cn7"))["configuration"] == "error"
    slow = cluster.run("yhd --check -N cn0", env={"YH_IO": "epoll"})
    assert verdicts(slow)["io_uring"] == "warning"
    cluster.run("yhcluster stop ctl")
    assert "to mend: start yhctld" in cluster.run("yhd --check -N cn0").out
    cluster.run("yhcluster stop munge")
    result = cluster.attempt("yhd --check -N cn0")
    assert (result.code, verdicts(result)["munge"]) == (1, "error")
    assert "systemctl restart munge" in result.out


def test_check_finds_a_clock_that_is_wrong(cluster):
    if SANITIZED:
        pytest.skip("the sanitizer must be the first library, and so must faketime")
    result = cluster.attempt("faketime -f +200 yhd --check -N cn0")
    assert (result.code, verdicts(result)["clock"]) == (1, "error")
    assert "200.0 s ahead" in result.out or "200.1 s ahead" in result.out


def start_without_file(cluster, user=os.getuid()):
    return cluster.start(
        f"yhd -D -N cn0 --conf-server={user}@127.0.0.1:{cluster.port('ctl')} "
        f"--authinfo=socket={munge_socket(cluster)} --conf-cache=copy",
        env={"SLURM_CONF": "/nonexistent"},
    )


def test_a_node_takes_its_configuration_from_the_controller(new_cluster):
    cluster = new_cluster(nodes=1)
    conf, copy = cluster.directory / "slurm.conf", cluster.work / "copy"
    (cluster.directory / "more.conf").write_text("MailDomain=a\\#b # a comment\r\n")
    (cluster.directory / "cgroup.conf").write_text("ConstrainRAMSpace=no\n")
    conf.write_text(conf.read_text() + "Include more.conf\n")
    cluster.run("yhcontrol reconfigure")
    cluster.run("yhcluster stop cn0")
    daemon = start_without_file(cluster)
    daemon.await_error("registered with the controller")
    assert "MailDomain=a\\#b\n" in (copy / "slurm.conf").read_text()
    assert "ConstrainRAMSpace" in (copy / "cgroup.conf").read_text()
    assert (
        cluster.run("yhrun", "echo $SLURM_CONF; yhinfo -ho %N").out == f"{copy}/slurm.conf\ncn0\n"
    )

    (cluster.directory / "cgroup.conf").unlink()
    (cluster.directory / "more.conf").write_text("KillWait=7\n")
    cluster.attempt("yhcontrol reconfigure")
    assert "KillWait=7" in (copy / "slurm.conf").read_text()
    assert not (copy / "cgroup.conf").exists()

    (cluster.directory / "more.conf").write_text(f"PlugStackConfig={cluster.work}/plugins\n")
    cluster.attempt("yhcontrol reconfigure")
    (cluster.work / "plugins").write_text("optional x.so\n")
    cluster.run("yhcluster stop ctl")
    cluster.run("yhcluster start ctl")
    wait_until((copy / "plugstack.conf").exists, "the new copy")
    cluster.run("yhrun true")
    daemon.signal(signal.SIGQUIT)
    assert daemon.wait().code == 0


@pytest.mark.root("to be a node daemon")
def test_a_controller_that_runs_as_another_user_is_not_believed(cluster):
    result = start_without_file(cluster, "nobody").wait()
    assert result.code == 1 and "agree on SlurmUser" in result.err
    assert not (cluster.work / "copy").exists()


def test_files_that_are_not_copies_are_left_alone(cluster):
    (cluster.work / "copy").mkdir()
    (cluster.work / "copy/slurm.conf").write_text("mine\n")
    assert "is not our copy" in start_without_file(cluster).wait().err
    assert (cluster.work / "copy/slurm.conf").read_text() == "mine\n"


@pytest.mark.parametrize("name, line", [("ctl", "yhctld"), ("cn0", "yhd -N cn0")])
def test_a_daemon_says_when_it_is_ready_and_follows_a_rotated_log(new_cluster, name, line):
    cluster = new_cluster(nodes=1)
    cluster.run(f"yhcluster stop {name}")
    log = cluster.work / "log"
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(str(cluster.work / "notify"))
        manager.settimeout(30)
        env = {"NOTIFY_SOCKET": manager.getsockname()}
        daemon = cluster.start(f"{line} --systemd -L log", env=env)
        assert manager.recv(100) == b"READY=1"
    socket.create_connection(("127.0.0.1", cluster.port(name))).close()
    log.rename(cluster.work / "log.1")
    daemon.signal(signal.SIGUSR2)
    wait_until(log.exists, "the new log")
    daemon.signal(signal.SIGTERM)
    assert daemon.wait().code == 0
    assert "stopping" in log.read_text()
