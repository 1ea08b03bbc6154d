"""
The verbs transport: over Soft-RoCE in one QEMU boot, and on a host without a device. The guest's
steps have this tree:

    yhrun ─┬─ cn0 ── cn1
           └─ cn2 ── cn3
"""

import collections
import re
from pathlib import Path

import pytest

from guest import PATIENT, run_in_guest
from harness import nodes_named_in

pytestmark = PATIENT

LINKS = 4
PACKET = 1024  # the most data in one
MEBIBYTE = 1 << 20

SCRIPT = r"""
counters=/sys/class/infiniband/rxe0/ports/1/hw_counters
nobody='setpriv --reuid=nobody --regid=nogroup --clear-groups'
packets() { cat $counters/rcvd_pkts; }

# part NAME TRANSPORT COMMAND...: its output, its status, and the packets that the device took.
part() {
    local before=$(packets)
    echo "== $1"
    YH_TRANSPORT=$2 "${@:3}" 2>&1
    echo "-- $? $(($(packets) - before))"
}

inheritance='echo ${#FILLER} bytes, $(ls -l /proc/$$/fd | grep -c infiniband) descriptors'
loaded='cat >/dev/null; grep -q libibverbs /proc/$PPID/maps && echo loaded || echo unloaded'
fence='
    pmi() { echo "cmd=$*" >&$PMI_FD; read -r reply <&$PMI_FD; }
    pmi init pmi_version=1 pmi_subversion=1
    pmi get_my_kvsname; space=kvsname=${reply##*kvsname=}
    pmi put $space key=k$PMI_RANK value=from$PMI_RANK
    pmi barrier_in
    pmi get $space key=k$(((PMI_RANK + 1) % PMI_SIZE)); echo $PMI_RANK ${reply##*value=}
    pmi finalize'

echo_back() {
    head -n 2048 mebibyte >lines
    $nobody yhrun -N4 -l cat <lines >echoed || return
    for rank in 0 1 2 3; do sed -n "s/^$rank: //p" echoed | cmp - lines || return; done
}

# It feeds on until links have moved, however long that takes them here.
stream_until_moved() {
    local enough=$(($(packets) + 2048))
    for _ in {1..20}; do
        (($(packets) > enough)) || cat mebibyte
    done | tee sent | $nobody yhrun -v -N4 cksum && cksum <sent
}

crash_a_relay() {
    yhrun -N4 bash -c 'echo $PPID >supervisor$SLURM_PROCID; exec yes $SLURM_PROCID' | {
        grep -qx 1 && grep -qx 0 && kill -KILL $(<supervisor0)
        cat >/dev/null
    }
}

# broadcast SOURCE OPTIONS: says which nodes have the file.
broadcast() {
    $as yhalloc -Q -N${nodes-4} sh -c 'echo $$ >sender; exec yhbcast "$@"' - "${@:2}" $1 copy.%N
    local code=$?
    for copy in copy.*; do cmp $1 $copy && echo $copy; done
    rm sender copy.*
    return $code
}

# The sender is held while the relay is found: of cn1's supervisors, the one that is not the spare.
crash_a_broadcast() {
    local enough=$(($(packets) + 512)) count sender maps
    broadcast bulk --fanout=1 &
    until read -r count <$counters/rcvd_pkts; ((count > enough)) || ! kill -0 $!; do :; done
    read -r sender <sender
    kill -STOP $sender
    maps=$(pgrep -f '^[^ ]*yhstepd cn1' | xargs -I@ grep -ls libibverbs /proc/@/maps)
    kill -KILL ${maps//[^0-9]}
    kill -CONT $sender
    wait $!
}

# With small socket buffers, little is queued on TCP ahead of an upgrade.
sysctl -q net.ipv4.tcp_{r,w}mem='4096 131072 131072'
set -o pipefail
mkdir -m 777 work; cd work
seq -f %0127g 8192 >mebibyte
cat mebibyte mebibyte >bulk
cat bulk{,,,} >large
# These come before any connection whose last packets they might count.
part little auto yhrun -N1 bash -c "$loaded"
part tcp tcp yhrun -N1 bash -c "$loaded" <bulk
nodes=2 part tcp_broadcast tcp broadcast bulk
part launch verbs env FILLER="$(head -c 100000 bulk)" yhrun -v -N4 bash -c "$inheritance"
part fence verbs $nobody env YH_IO=epoll yhrun -N4 bash -c "$fence"
part echo verbs echo_back
part crash verbs crash_a_relay
part locked verbs prlimit --memlock=49152 $nobody env YH_IO=epoll yhrun -N1 true
part bulk auto stream_until_moved
as=$nobody part broadcast verbs broadcast mebibyte
nodes=1 part auto_broadcast auto broadcast large -v
part broken_broadcast verbs crash_a_broadcast

# From here cn2 sees no device.
yhcluster stop cn2
unshare --mount sh -c 'mount -t tmpfs none /sys/class/infiniband_verbs; yhcluster start cn2'
part paths auto yhinfo -h -N -O nodelist:5,paths:80
part lacking verbs yhrun -N4 bash -c 'touch ran-$SLURMD_NODENAME'
part ran auto ls
part mixed auto yhrun -v -w cn2 wc -c <bulk
part unready auto cat $counters/{rcvd,send}_rnr_err
"""

Part = collections.namedtuple("Part", "text code packets")


def read_part(output):
    text, code, packets = re.match(r"(.*?)^-- (\d+) (\d+)$", output, re.M | re.DOTALL).groups()
    return Part(text, int(code), int(packets))


@pytest.fixture(scope="module")
def guest(programs):
    parts = run_in_guest(
        programs, "yhcluster", "run", "--set", "NodeName=cn[0-3] CPUs=1 NodeAddr=192.0.2.1",
        "--set", "TreeWidth=2", "--set", "MessageTimeout=60",
        "--set", "BcastParameters=CacheSize=0", "--", "bash", "-c", SCRIPT,
    )
    return {name: read_part(text) for name, text in parts.items()}


def results(part):
    """The sorted lines of a part that has succeeded, without the command's own."""
    assert part.code == 0, part.text
    return sorted(line for line in part.text.splitlines() if not line.startswith("yh"))


def moved_links(part):
    return sorted(re.findall(r"the link to (\w+) is on verbs", part.text))


def test_the_launch_request_goes_by_verbs_and_tasks_inherit_nothing_of_them(guest):
    assert results(guest["launch"]) == ["100000 bytes, 0 descriptors"] * 4
    assert moved_links(guest["launch"]) == ["cn0", "cn2"]
    assert guest["launch"].packets > LINKS * 100000 / PACKET


def test_an_ordinary_users_ranks_pass_a_fence(guest):
    assert results(guest["fence"]) == [f"{rank} from{(rank + 1) % 4}" for rank in range(4)]
    assert guest["fence"].packets > 0


def test_stdin_and_output_go_by_verbs(guest):
    """A copy goes down each link. Up, those of cn1 and cn3 cross two."""
    assert results(guest["echo"]) == []
    assert guest["echo"].packets > (LINKS + 6) * (MEBIBYTE / 4) / PACKET


def test_a_relay_that_is_killed_in_mid_stream_is_the_only_node_named(guest):
    """So cn1 has been adopted, has had the order to end, and has answered."""
    assert guest["crash"].code != 0
    assert nodes_named_in(guest["crash"].text) == {0}
    assert "it closed the connection" in guest["crash"].text


def test_too_little_lockable_memory_is_given_as_the_cause(guest):
    assert guest["locked"].code != 0
    assert "cannot register memory, with ulimit -l at 48 KiB" in guest["locked"].text


def test_auto_moves_bulk_data_to_verbs_intact(guest):
    assert results(guest["bulk"]) == results(guest["bulk"])[:1] * 5
    assert moved_links(guest["bulk"]) == ["cn0", "cn2"]
    assert guest["bulk"].packets > 2 * MEBIBYTE / PACKET


@pytest.mark.parametrize("name", ["little", "tcp"])
def test_nothing_is_loaded_or_sent_for_little_data_or_with_tcp(guest, name):
    assert guest[name] == Part("unloaded\n", code=0, packets=0)


def test_an_ordinary_users_broadcast_goes_by_verbs(guest):
    assert results(guest["broadcast"]) == [f"copy.cn{node}" for node in range(4)]
    assert guest["broadcast"].packets > 4 * MEBIBYTE / PACKET


def test_auto_moves_a_broadcast_to_verbs_and_tcp_does_not(guest):
    assert results(guest["auto_broadcast"]) == ["copy.cn0"]
    assert moved_links(guest["auto_broadcast"]) == ["cn0"]
    assert guest["auto_broadcast"].packets > MEBIBYTE / PACKET
    assert guest["tcp_broadcast"] == Part("copy.cn0\ncopy.cn1\n", code=0, packets=0)


def test_nodes_behind_one_that_is_killed_in_mid_broadcast_get_the_file(guest):
    complaint, *copies = guest["broken_broadcast"].text.splitlines()

    assert guest["broken_broadcast"].code != 0
    assert nodes_named_in(complaint) == {1}
    assert copies == ["copy.cn0", "copy.cn2", "copy.cn3"]


def test_yhinfo_shows_which_nodes_have_a_device(guest):
    found = re.findall(r"(cn\d) .*verbs=(\w+)", guest["paths"].text)
    assert found == [("cn0", "yes"), ("cn1", "yes"), ("cn2", "no"), ("cn3", "yes")]


def test_verbs_names_a_node_without_a_device_and_starts_no_task_there(guest):
    assert guest["lacking"].code != 0
    assert guest["lacking"].text.endswith(
        "failed on cn2: it cannot use verbs: there is no verbs device\n"
    )
    assert "ran-cn2" not in results(guest["ran"])


def test_auto_reaches_a_node_without_a_device_by_tcp_and_says_so(guest):
    assert results(guest["mixed"]) == [str(2 * MEBIBYTE)]
    assert "the link to cn2 stays on TCP: cn2: there is no verbs device" in guest["mixed"].text


def test_no_message_ever_finds_its_receiver_not_ready(guest):
    assert results(guest["unready"]) == ["0", "0"]


without_device = pytest.mark.skipif(
    any(Path("/sys/class/infiniband_verbs").glob("uverbs*")), reason="this host has a verbs device"
)


@without_device
def test_verbs_fails_without_a_device_before_any_job_is_made(cluster):
    jobs = set(cluster.queue("%i", "-t all"))
    complaint = cluster.attempt("yhrun true", env={"YH_TRANSPORT": "verbs"}).complaint

    assert "YH_TRANSPORT is verbs, which this host cannot use" in complaint
    assert "there is no verbs device" in complaint
    assert set(cluster.queue("%i", "-t all")) <= jobs


@without_device
def test_the_variable_overrides_the_configuration_which_the_controller_ignores(new_cluster):
    cluster = new_cluster(nodes=2, FanoutTransport="verbs")

    assert "FanoutTransport is verbs" in cluster.attempt("yhrun true").complaint
    assert cluster.run("yhrun -N2 echo ran", env={"YH_TRANSPORT": "tcp"}).lines == ["ran"] * 2
    cluster.await_idle()


@without_device
def test_auto_carries_bulk_data_without_a_device_and_says_how(cluster):
    result = cluster.attempt(f"yhrun -v -w cn1 head -c {4 * MEBIBYTE} /dev/zero")

    assert (result.code, len(result.out)) == (0, 4 * MEBIBYTE)
    assert "the link to cn1 stays on TCP: this host: there is no verbs device" in result.err
    assert cluster.paths()["verbs"] == "no"


def test_an_unknown_transport_is_refused(cluster):
    complaint = cluster.attempt("yhrun true", env={"YH_TRANSPORT": "udp"}).complaint

    assert 'YH_TRANSPORT is "udp": it must be auto, tcp or verbs' in complaint
