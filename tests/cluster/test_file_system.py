"""cfs_stat, cfs_mask and cfs_mount (manual, chapter 17). The first two meet a stand-in for lctl."""

import shutil
import signal

import pytest

from harness import REPOSITORY

pytestmark = pytest.mark.root("since the tools are root's")


@pytest.fixture
def servers(site, new_cluster):
    """mds0 has the MGS and an MDT, and ost0 and ost1 have three OSTs each."""
    devices = {"mds0": ["mgs MGS", "mdt YHFS-MDT0000", "osp YHFS-OST0000-osc-MDT0000"]}
    for server in 0, 1:
        devices[f"ost{server}"] = ["ost OSS"] + [
            f"obdfilter YHFS-OST000{3 * server + i}" for i in range(3)
        ]
    for server, rows in devices.items():
        folder = site.work / server
        folder.mkdir()
        shutil.copy(REPOSITORY / "tests/cluster/programs/lctl", folder)
        (folder / "devices").write_text(
            "".join(f"{i:3} UP {row} x_UUID 5\n" for i, row in enumerate(rows))
        )
        (folder / "health_check").write_text("healthy\n")
        for row in rows:
            stem = row.replace(" ", ".")
            (folder / f"{stem}.num_exports").write_text("47\n" if server == "mds0" else "48\n")
            (folder / f"{stem}.recovery_status").write_text("status: COMPLETE\n")
    cluster = new_cluster("NodeName=mds0,ost[0-1] CPUs=1", nodes=2, CfsLctl=site.work / "%n/lctl")
    cluster.servers = site.work
    return cluster


def test_stat_prints_what_the_manual_shows(servers):
    second = (
        "ost1: YHFS-OST0003: 48 running(healthy) YHFS-OST0004: 48 running(healthy)\n"
        "      YHFS-OST0005: 48 running(healthy)\n"
    )
    assert servers.run("cfs_stat").out == (
        "mds0: YHFS-MDT0000: 47 running(healthy)\n"
        "ost0: YHFS-OST0000: 48 running(healthy) YHFS-OST0001: 48 running(healthy)\n"
        "      YHFS-OST0002: 48 running(healthy)\n" + second
    )
    assert servers.run("cfs_stat -o ost[1-1]").out == second


def test_stat_tells_of_trouble_and_folds_equal_answers(servers):
    folder = servers.servers / "ost0"
    (folder / "obdfilter.YHFS-OST0000.recovery_status").write_text("status: RECOVERING\n")
    (folder / "health_check").write_text("device YHFS-OST0001 reported unhealthy\nNOT HEALTHY\n")
    assert servers.run("cfs_stat -o ost0").out == (
        "ost0: YHFS-OST0000: 48 recovery YHFS-OST0001: 48 running(unhealthy)\n"
        "      YHFS-OST0002: 48 running(healthy)\n"
    )
    for server in "ost0", "ost1":
        (servers.servers / server / "devices").write_text("")
    servers.run("yhcluster stop mds0")
    result = servers.attempt("cfs_stat")
    assert (result.code, result.out) == (1, "ost[0-1]: stopped\n")
    assert "mds0: no answer" in result.err


def test_mask_drives_lctl_on_the_metadata_server(servers):
    for word in "off", "on", "de", "en":
        assert servers.run(f"cfs_mask -o YHFS-OST0000 -t {word}").out.startswith(
            "mds0: YHFS-OST0000 "
        )
    for target, cause in [
        ("'*'", "not the name"),
        ("'a-OST0000 b'", "not the name"),
        ("YHFS-OST0009", "no metadata server"),
    ]:
        result = servers.attempt(f"cfs_mask -o {target} -t de")
        assert result.code == 1 and cause in result.err
    assert (servers.servers / "mds0/changes").read_text().splitlines() == [
        "conf_param YHFS-OST0000.osc.active=0",
        "conf_param YHFS-OST0000.osc.active=1",
        "set_param osp.YHFS-OST0000-osc-MDT*.max_create_count=0",
        "set_param osp.YHFS-OST0000-osc-MDT*.max_create_count=20000",
    ]


def test_mount_acts_on_the_named_nodes_alone(site, new_cluster):
    if site.attempt("unshare --mount true").code:
        pytest.skip("this machine allows no mount namespaces")
    point = site.work / "vol6"
    point.mkdir()
    (site.work / "link").symlink_to("vol6")
    cluster = new_cluster(
        nodes=3,
        CfsDevice="vol6",
        CfsType="tmpfs",
        CfsOptions="size=1m",
        CfsMountPoint=site.work / "link",
    )
    daemons = []
    for node in "cn0", "cn1", "cn2":
        cluster.run(f"yhcluster stop {node}")
        daemons.append(cluster.start(f"unshare --mount yhd -D -N {node}"))
        daemons[-1].await_error("registered with the controller")

    def mounted():
        script = f"! mountpoint -q {point} || echo $SLURMD_NODENAME"
        return sorted(cluster.run("yhrun -N3", script).out.split())

    assert cluster.run("cfs_mount -cn cn0").out == "cn0: mounted\n"
    assert mounted() == ["cn0"]
    assert cluster.run("cfs_mount -cn cn[0-2]").out == "cn0: already mounted\ncn[1-2]: mounted\n"
    cluster.launch("-w cn2", first=f"cd {point}")
    result = cluster.attempt("cfs_mount -umount cn[1-2]")
    assert (result.code, result.out) == (1, "cn1: unmounted\n")
    assert "cn2: umount:" in result.err and "busy" in result.err
    assert mounted() == ["cn0", "cn2"] and not point.is_mount()
    for daemon in daemons:
        daemon.signal(signal.SIGQUIT)
        daemon.wait()


@pytest.mark.parametrize(
    "line, user, cause",
    [
        ("cfs_stat", "nobody", "only root"),
        ("cfs_mount -cn cn0", "nobody", "only root"),
        ("cfs_stat", None, "No server is known"),
        ("cfs_stat -o cn[0-1]", None, "cn[0-1]: cannot run lctl"),
        ("cfs_mount -cn cn[0-3]", None, "cn[0-3]: set CfsMountPoint"),
        ("cfs_mount -cn cn9", None, "cn9"),
        ("cfs_mount", None, "either -cn"),
        ("cfs_mask -o YHFS-OST0000 -t up", None, "not off, on, de or en"),
    ],
)
def test_a_refusal_names_its_cause(cluster, line, user, cause):
    result = cluster.attempt(line, user=user)
    assert result.code == 1 and cause in result.err
