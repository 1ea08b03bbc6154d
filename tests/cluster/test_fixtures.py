"""The states that earlier versions have stored, as tests/fixtures/make records them."""

import gzip
import shutil

import pytest

from harness import REPOSITORY
from site_programs import reasons


@pytest.mark.root("to run the stored jobs, which are root's")
@pytest.mark.parametrize(
    "state", sorted(REPOSITORY.glob("tests/fixtures/*/state")), ids=lambda path: path.parent.name
)
def test_a_stored_state_opens_whole(new_cluster, state):
    cluster = new_cluster(nodes=2)
    cluster.run("yhcluster stop ctl")
    epoch = cluster.directory / "ctl/state/epoch-1"
    shutil.rmtree(epoch)
    epoch.mkdir(0o700)
    for packed in state.glob("epoch-1/*.gz"):
        (epoch / packed.stem).touch(0o600)
        (epoch / packed.stem).write_bytes(gzip.decompress(packed.read_bytes()))
    cluster.run("yhcluster start ctl")

    assert sorted(cluster.queue("%i %j %r")) == ["2 held JobHeldUser", "3_[1-3] tasks Dependency"]
    assert reasons(cluster) == {"cn1": "fan"}
    assert "Nodes=cn0" in cluster.run("yhcontrol show partition added").out
    assert "StartTime=209" in cluster.run("yhcontrol show reservation later").out
    assert cluster.run("yhtrigger --get -N").out.split()[3::3] == ["up", "PERM"]
    assert "physics" in cluster.run("yhacctmgr -nP list account").out
    assert "1.0|COMPLETED" in cluster.run("yhacct -nP -o jobid,state -j 1").lines
    cluster.run("yhcontrol update JobId=2,3 TimeLimit=1")
    cluster.run("yhcontrol release 2")
    cluster.run("yhwait 2 3")
