"""yhcluster --netns: a network namespace for each node, and links of a set rate."""

import os
import re
import signal
import time
from pathlib import Path

import pytest

from harness import ORDINARY_USER
from processes import kill, wait_until

needs_root = pytest.mark.root("to make network namespaces")
WHERE = "readlink /proc/self/ns/net"


def mounts_in(site):
    return re.findall(rf" ({site.home}/\S+) ", Path("/proc/self/mounts").read_text())


def assert_nothing_is_left(site):
    """A namespace ends with its last process and its last mount."""
    assert site.processes() == []
    assert mounts_in(site) == []
    assert list(site.directory.rglob("netns")) == []


@needs_root
def test_each_node_and_the_commands_have_a_network_of_their_own(site):
    script = f"{WHERE}; yhrun -N3 {WHERE}"
    result = site.run(f"yhcluster run --dir {site.directory} --nodes 3 --netns --", script)

    assert len({*result.lines, os.readlink("/proc/self/ns/net")}) == 5
    assert_nothing_is_left(site)


@needs_root
def test_after_up_a_shell_is_told_the_way_in(site):
    assert "yhcluster enter" in site.run("yhcluster up --netns --set TreeWidth=2").out
    source = f". {site.directory}/env"

    assert "yhcluster enter" in site.attempt("", source).err
    assert site.run("yhcluster enter", f"{source}; yhrun -N4 echo ran").lines == ["ran"] * 4
    site.run("yhcluster down")
    assert_nothing_is_left(site)
    assert "is down" in site.attempt("yhcluster enter true").complaint


@needs_root
def test_two_clusters_with_the_same_addresses_keep_apart(site):
    script = "yhcluster run --nodes 3 --netns -- yhinfo -h -o %N; yhinfo -h -o %N"

    assert site.run("yhcluster run --nodes 2 --netns --", script).out == "cn[0-2]\ncn[0-1]\n"


@needs_root
@pytest.mark.parametrize("name", ["ctl", "cn0"])
def test_a_daemon_starts_again_in_its_own_network(site, name):
    site.run("yhcluster up --nodes 1 --netns")
    before = site.run(f"yhcluster enter yhrun {WHERE}").out
    site.run(f"yhcluster stop {name}")
    site.run(f"yhcluster start {name}")

    assert site.run(f"yhcluster enter yhrun -Q {WHERE}").out == before


@needs_root
@pytest.mark.parametrize(
    "script",
    [
        "yhrun -N4 head -c 250000 /dev/zero | wc -c",
        "head -c 250000 /dev/zero | yhrun -N4 wc -c | awk '{ n += $1 } END { print n }'",
    ],
    ids=["inwards", "outwards"],
)
def test_a_link_carries_no_more_than_its_rate_however_many_use_it(site, script):
    site.run("yhcluster up --nodes 4 --netns --rate 8mbit")
    start = time.monotonic()

    assert site.run("yhcluster enter", script).out == "1000000\n"
    assert time.monotonic() - start > 0.95
    for place in "ctl", ".", "cn0":
        queues = site.run(f"nsenter --net={site.directory}/{place}/netns tc -s qdisc").out
        assert "htb" in queues and set(re.findall(r"dropped (\d+)", queues)) == {"0"}


@needs_root
def test_an_interrupted_run_leaves_no_network(site):
    line = f"yhcluster run --dir {site.directory} --nodes 2 --netns -- yhrun -N2 sleep 600"
    command = site.start(line)
    wait_until(lambda: len(site.processes("sleep")) == 2, "the tasks")
    assert len(mounts_in(site)) == 4
    command.signal(signal.SIGTERM)

    assert command.wait().code != 0
    assert_nothing_is_left(site)


@needs_root
def test_an_interrupted_up_leaves_no_network(site):
    command = site.start("yhcluster up --nodes 1024 --netns")
    wait_until(lambda: len(mounts_in(site)) > 3, "some namespaces")
    command.signal(signal.SIGINT)

    assert "interrupted" in command.wait().complaint
    assert_nothing_is_left(site)


@needs_root
@pytest.mark.parametrize(
    "line, cause",
    [
        ("NodeName=odd NodeAddr=127.0.0.1", "NodeAddr=127.0.0.1"),
        ("NodeName=twin NodeAddr=198.18.1.1", "ip failed"),
        ("SlurmdSpoolDir=/dev/null/%n", "cn0 did not start"),
    ],
)
def test_a_failed_up_leaves_no_network(site, line, cause):
    assert cause in site.attempt(f"yhcluster up --netns --set '{line}'").complaint
    assert not site.directory.exists()
    assert_nothing_is_left(site)


@needs_root
def test_down_cleans_up_though_the_network_has_gone(site):
    site.run("yhcluster up --nodes 1 --netns")
    kill(*site.processes())
    site.run(f"umount {' '.join(mounts_in(site))}")

    assert "network has gone" in site.attempt("yhcluster start cn0").complaint
    site.run("yhcluster down")
    assert_nothing_is_left(site)


@pytest.mark.parametrize(
    "options, cause",
    [
        ("--netns", "--netns needs root"),
        ("--rate 50mbit", "--rate needs --netns"),
        ("--netns --rate fast", "'fast' is not"),
    ],
)
def test_a_request_that_cannot_be_met_starts_nothing(site, options, cause):
    assert cause in site.attempt(f"yhcluster up {options}", user=ORDINARY_USER).complaint
    assert not site.directory.exists()


@needs_root
def test_a_node_that_returns_from_a_partition_ends_what_has_moved_elsewhere(site):
    keys = "--set SlurmdTimeout=2 --set MessageTimeout=1 --set KillWait=1 --set ReturnToService=1"
    site.run(f"yhcluster up --netns --nodes 2 {keys}")

    def inside(line):
        return site.run(f"yhcluster enter {line}").out.strip()

    job = inside("yhbatch --parsable --wrap 'echo $$ >pid.$SLURMD_NODENAME; exec sleep 600'")
    wait_until(lambda: len(site.processes("sleep")) == 1, "the script")
    site.run(f"nsenter --net={site.directory}/cn0/netns ip route replace blackhole 198.18.0.1")
    wait_until(lambda: inside(f"yhqueue -h -o %T -j {job}") == "PENDING", "a requeue")
    inside(f"yhcontrol update JobId={job} StartTime=now")
    wait_until(lambda: len(site.processes("sleep")) == 2, "the second run")
    site.run(f"nsenter --net={site.directory}/cn0/netns ip route replace 198.18.0.1 dev eth0")
    wait_until(lambda: len(site.processes("sleep")) == 1, "the end of the first run")
    assert site.processes("sleep") == [int((site.work / "pid.cn1").read_text())]
    wait_until(lambda: inside("yhinfo -h -n cn0 -o %t") == "idle", "the node's return")
