"""Broadcasts that go wrong midway. None may leave part of a file, under any name."""

import os
import signal

import pytest

from choke import Choke
from harness import nodes_named_in
from processes import arguments_of, kill, pause, peak_megabytes, resume, wait_until
from sending import MB, assert_holds, copies, folder_for_copies, write_random

NODES = 6


class Transfer:
    """24 MB on its way to cn[0-5], and held up at cn1, which forwards in either shape."""

    def __init__(self, cluster, choke):
        self.cluster, self.choke = cluster, choke
        self.source = cluster.work / "data"
        self.content = write_random(self.source, 24 * MB)
        self.out = folder_for_copies(cluster)
        self.job = cluster.hold(f"-N{NODES}")

    def start(self, options="", line=None):
        self.command = self.cluster.start(
            line or f"yhbcast -t 40 {options} -j {self.job} data out/%N"
        )
        self.choke.await_flow()
        return self.command

    def receiver(self, node):
        """The supervisor that has a file open among the copies."""
        def find():
            for pid in self.cluster.processes("yhstepd"):
                if arguments_of(pid)[1:2] == [node]:
                    with_files = [f"/proc/{pid}/fd/{fd}" for fd in os.listdir(f"/proc/{pid}/fd")]
                    if any(os.path.realpath(fd).startswith(f"{self.out}/") for fd in with_files):
                        return pid

        return wait_until(find, f"{node} to write")

    def assert_failed_on(self, number, words):
        complaint = self.command.wait().complaint
        assert nodes_named_in(complaint) == {number} and words in complaint
        assert_holds(self.out, copies(self.content, *set(range(NODES)) - {number}))


@pytest.fixture
def transfer(new_cluster):
    cluster = new_cluster(nodes=NODES, TreeWidth=2)
    with Choke(cluster, "cn1") as choke:
        yield Transfer(cluster, choke)


shapes = pytest.mark.parametrize("shape", ["", "--fanout=1"], ids=["pair", "chain"])


@shapes
def test_those_behind_a_node_that_dies_still_get_the_file(transfer, shape):
    transfer.start(shape)
    kill(transfer.cluster.pid("cn1"), transfer.receiver("cn1"))
    transfer.choke.release()
    transfer.assert_failed_on(1, "did not get data")


@shapes
def test_those_behind_a_node_that_stalls_still_get_the_file(transfer, shape):
    transfer.start(f"{shape} -t 3")
    stalled = transfer.receiver("cn1")
    pause(stalled)
    transfer.choke.release()
    transfer.assert_failed_on(1, "no answer in 3 s")
    resume(stalled)
    wait_until(lambda: not arguments_of(stalled), "the stalled supervisor's end")
    assert_holds(transfer.out, copies(transfer.content, 0, 2, 3, 4, 5))


def test_a_node_whose_daemon_was_stopped_beforehand_is_named(transfer):
    transfer.choke.release()
    pause(transfer.cluster.pid("cn3"))
    transfer.start("-t 3")
    transfer.assert_failed_on(3, "no answer in 3 s")
    resume(transfer.cluster.pid("cn3"))


def test_a_restart_of_a_nodes_daemon_does_no_harm(transfer):
    command = transfer.start()
    transfer.receiver("cn0")
    kill(transfer.cluster.pid("cn0"))
    transfer.cluster.run("yhcluster start cn0")
    transfer.choke.release()
    command.succeed()
    assert_holds(transfer.out, copies(transfer.content, *range(NODES)))


@shapes
def test_an_altered_chunk_is_neither_stored_nor_passed_on(transfer, shape):
    transfer.start(shape)
    transfer.choke.release(altering=True)
    transfer.assert_failed_on(1, "altered on the way")


@pytest.mark.parametrize(
    "offset, hides_it", [(0, False), (23 * MB, True)], ids=["sent part", "time put back"]
)
def test_a_source_that_changes_meanwhile_reaches_nobody(transfer, offset, hides_it):
    command = transfer.start()
    before = transfer.source.stat()
    with open(transfer.source, "r+b") as source:
        source.seek(offset)
        source.write(b"changed")
    if hides_it:
        os.utime(transfer.source, ns=(before.st_atime_ns, before.st_mtime_ns))
    transfer.choke.release()

    assert command.wait().complaint == "yhbcast: error: data changed while it was being sent"
    assert_holds(transfer.out, {})


def test_ctrl_c_leaves_nothing_and_spares_what_would_have_been_replaced(transfer):
    (transfer.out / "cn4").write_bytes(b"old")
    command = transfer.start("-f")
    command.signal(signal.SIGINT)
    result = command.wait()

    assert result.code == 130 and "interrupted" in result.complaint
    assert_holds(transfer.out, copies(b"old", 4))


def test_a_killed_yhbcast_leaves_nothing_of_a_directory(transfer):
    transfer.cluster.shell("mkdir folder; echo whole >folder/a; mv data folder/")
    command = transfer.start(line=f"yhbcast -r -j {transfer.job} folder out/%N")
    assert len(os.listdir(transfer.out)) == NODES  # the hidden ones
    command.signal(signal.SIGKILL)
    transfer.choke.release()
    wait_until(lambda: not os.listdir(transfer.out), "the nodes to clear up")


def test_the_next_broadcast_clears_up_after_a_killed_supervisor(transfer):
    transfer.cluster.shell("mkdir folder; mv data folder/")
    command = transfer.start(line=f"yhbcast -r -t 40 -j {transfer.job} folder out/%N")
    kill(transfer.receiver("cn0"))
    transfer.choke.release()
    assert nodes_named_in(command.wait().complaint) == {0}
    assert [path.name for path in transfer.out.glob(".*/**/*")] == ["new"]

    transfer.cluster.run(f"yhbcast -rf -j {transfer.job} folder out/%N")
    assert sorted(os.listdir(transfer.out)) == [f"cn{number}" for number in range(NODES)]


def test_the_end_of_the_job_ends_its_broadcast(transfer):
    command = transfer.start()
    transfer.cluster.run(f"yhcancel {transfer.job}")
    transfer.cluster.await_idle()
    transfer.choke.release()

    assert command.wait().complaint.endswith("cn[0-5] did not get data: the job has ended")
    assert_holds(transfer.out, {})


def test_a_step_whose_program_does_not_reach_a_node_starts_nowhere(transfer):
    transfer.source.write_bytes(b"#!/bin/sh\ntouch ran; exit\n" + transfer.content)
    transfer.source.chmod(0o755)
    step = transfer.start(line=f"yhrun --jobid {transfer.job} --bcast=out/%N ./data")
    kill(transfer.receiver("cn1"))
    transfer.choke.release()

    assert nodes_named_in(step.wait().complaint) == {1}
    assert_holds(transfer.out, {})
    assert not (transfer.cluster.work / "ran").exists()


def test_no_task_starts_while_a_node_still_lacks_the_programs_last_part(transfer):
    transfer.source.write_bytes(b"#!/bin/sh\ntouch ran; exit\n" + transfer.content[: 2 * MB])
    transfer.source.chmod(0o755)
    step = transfer.start(line=f"yhrun --jobid {transfer.job} --bcast=out/%N ./data")
    wait_until(lambda: (transfer.out / "cn5").exists(), "another node to have it all")
    step.signal(signal.SIGTERM)
    step.await_error("forcing job termination")
    transfer.choke.release()

    assert step.wait().code != 0
    assert_holds(transfer.out, {})
    assert not (transfer.cluster.work / "ran").exists()


def test_a_held_up_node_does_not_make_the_others_hoard_the_file(true_sizes, new_cluster):
    cluster = new_cluster(nodes=NODES)
    with Choke(cluster, "cn1", limit=60 * MB) as choke:
        transfer = Transfer(cluster, choke)
        os.truncate(transfer.source, 300 * MB)
        transfer.start()
        assert max(peak_megabytes(transfer.receiver(f"cn{n}")) for n in range(NODES)) < 32


FULL_DISK = r"""
mkdir -p out/cn{0..3}; mount -t tmpfs -o size=3m small out/cn1
yhcluster run --dir "$YHCLUSTER_DIR" --set "BcastParameters=CacheDir=$PWD/out/%n" -- \
    yhalloc -Q -N4 bash -c '
        yhbcast --fanout=1 big out/%N/big; echo $?; echo out/*/big out/*/.yh*
        yhbcast a out/%N/a; rm out/*/a; yhbcast b out/%N/b; echo out/*/b'
"""


@pytest.mark.root("to mount a small file system")
def test_a_full_disk_fails_one_node_but_never_because_of_the_cache(site):
    for name, size in ("big", 12), ("a", 2), ("b", 2):
        write_random(site.work / name, size * MB)
    result = site.attempt("unshare --mount", FULL_DISK)

    assert result.err == (
        f"yhbcast: error: cn1 did not get big: cannot write {site.work}/out/%N/big: "
        "No space left on device\n"
    )
    assert result.out.splitlines() == [
        "1", "out/cn0/big out/cn2/big out/cn3/big out/*/.yh*",
        "out/cn0/b out/cn1/b out/cn2/b out/cn3/b",
    ]
