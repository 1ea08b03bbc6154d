"""yhcluster itself. Closing a site checks that no process or cgroup is left."""

import signal
from pathlib import Path

import pytest

from harness import ORDINARY_USER
from processes import arguments_of, kill, wait_until


def test_up_gives_a_shell_an_idle_cluster_and_down_keeps_only_the_logs(site):
    site.run("yhcluster up --nodes 3 --cpus 5 --mem 77")
    script = f". {site.directory}/env; sinfo -h -o '%P %N %c %m %t'; yhrun -N3 echo ran"
    result = site.run("env -u SLURM_CONF -u YHCLUSTER_DIR PATH=/usr/bin:/bin", script)
    assert result.out == "work* cn[0-2] 5 77 idle\n" + "ran\n" * 3
    site.run("yhcluster down")

    assert site.processes() == []
    assert "registered" in (site.directory / "cn2" / "log").read_text()
    site.run("yhcluster down")


def test_a_directory_serves_again_after_down_but_not_before(new_cluster):
    cluster = new_cluster(nodes=2)
    cluster.hold("-N2")
    assert "is running" in cluster.attempt("yhcluster up").complaint
    cluster.run("yhcluster down")
    cluster.up(nodes=3)

    assert cluster.queue("%i") == []
    assert cluster.run("yhrun -N3 echo ran").lines == ["ran"] * 3


@pytest.mark.parametrize("owner", [None, ORDINARY_USER], ids=["own", "unprivileged"])
def test_down_ends_running_tasks_even_on_a_stopped_node(new_cluster, owner):
    cluster = new_cluster(nodes=2, owner=owner)
    cluster.launch("-N2", first="trap '' TERM")
    cluster.run("yhcluster stop cn1")
    cluster.run("yhcluster down")

    assert cluster.processes("sleep") + cluster.processes("yhstepd") == []
    assert cluster.cgroups() == []


@pytest.mark.parametrize("name", ["ctl", "munge", "cn0"])
def test_a_daemon_can_be_stopped_or_killed_and_started_again(new_cluster, name):
    cluster = new_cluster(nodes=1)
    first = cluster.pid(name)
    cluster.run(f"yhcluster stop {name}")
    assert arguments_of(first) == []
    cluster.run(f"yhcluster start {name}")
    kill(cluster.pid(name))
    cluster.run(f"yhcluster start {name}")

    assert cluster.run("yhrun -Q echo ran").out == "ran\n"


def test_each_node_has_scratch_space_that_all_users_can_write(cluster):
    assert f"TmpFS={cluster.directory}/%n/tmp\n" in (cluster.directory / "slurm.conf").read_text()
    assert cluster.shell(f"stat -c %a {cluster.directory}/cn*/tmp").lines == ["1777"] * 4


def test_stop_and_start_refuse_what_makes_no_sense(cluster):
    assert "there is no 'cn9'" in cluster.attempt("yhcluster stop cn9").complaint
    assert "with --backup" in cluster.attempt("yhcluster stop backup").complaint
    assert "cn0 is already running" in cluster.attempt("yhcluster start cn0").complaint


def test_run_passes_on_the_exit_code_and_removes_its_directory(site):
    script = "echo $YHCLUSTER_DIR; srun -N2 echo ran; exit 6"
    result = site.attempt("env -u YHCLUSTER_DIR yhcluster run --nodes 2 --", script)
    directory, *rest = result.out.splitlines()

    assert (result.code, rest, result.err) == (6, ["ran", "ran"], "")
    assert not Path(directory).exists()
    assert site.processes() == []


def test_run_cleans_up_after_a_signal(site):
    command = site.start(f"yhcluster run --dir {site.directory} --nodes 2 -- yhrun -N2 sleep 600")
    wait_until(lambda: len(site.processes("sleep")) == 2, "the tasks")
    command.signal(signal.SIGTERM)

    assert command.wait().code != 0
    assert site.processes() == []


@pytest.mark.parametrize(
    "options, cause",
    [("--nodes 1025", "1024"), ("--cpus 0", "--cpus"), ("--set TreeWidth=wide", "TreeWidth")],
)
def test_a_bad_request_starts_nothing(site, options, cause):
    assert cause in site.attempt(f"yhcluster up {options}").complaint
    assert not site.directory.exists()
    assert site.processes() == []


def test_a_directory_with_other_things_in_it_is_left_alone(site):
    site.directory.mkdir()
    (site.directory / "thesis").write_text("mine")

    assert str(site.directory) in site.attempt("yhcluster up").complaint
    assert [file.name for file in site.directory.iterdir()] == ["thesis"]
