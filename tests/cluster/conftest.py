"""The clusters that tests ask for by name. YH_BUILD names the build under test."""

import contextlib
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("accounting", "harness", "processes", "site_programs")

from accounting import Dbd, MariaDB, daemon_keys, free_port  # noqa: E402
from harness import BUILD, SANITIZED, Cluster, Site  # noqa: E402
from site_programs import Program  # noqa: E402


def pytest_runtest_setup(item):
    for mark in item.iter_markers("root"):
        if os.geteuid() != 0:
            pytest.skip(f"needs root, {mark.args[0]}")


@pytest.fixture(scope="session")
def programs():
    """A copy that other users can reach, and that a rebuild does not disturb."""
    built = BUILD / "bin"
    if not (built / "yhcluster").exists():
        pytest.exit(f"there are no programs in {built}: build them, or set YH_BUILD", 2)
    # Not pytest's own folder, which is private, and too long a path for munged's socket.
    with tempfile.TemporaryDirectory(prefix="yhrm-") as folder:
        copy = shutil.copytree(built, Path(folder).resolve() / "bin", symlinks=True)
        subprocess.run(["chmod", "-R", "a+rX", folder], check=True)
        yield copy


@pytest.fixture
def true_sizes():
    """For a test that depends on how much memory a supervisor takes."""
    if SANITIZED:
        pytest.skip("the sanitizer's own memory would be counted")


@pytest.fixture
def site(programs):
    """The programs, with no cluster."""
    with contextlib.closing(Site(programs)) as made:
        yield made


@pytest.fixture(params=["io_uring", "epoll"])
def io(request):
    return request.param


def start_cluster(programs, stack, *lines, io=None, owner=None, find_leaks=True, **settings):
    cluster = stack.enter_context(contextlib.closing(Cluster(programs, io, owner, find_leaks)))
    cluster.up(*lines, **settings)
    if io == "io_uring" and cluster.paths()["io"] != io:
        pytest.skip("this machine allows no io_uring")
    return cluster


@pytest.fixture
def new_cluster(programs):
    """Makes clusters that a test may harm. See Cluster.up for the arguments."""
    with contextlib.ExitStack() as stack:
        yield lambda *lines, **settings: start_cluster(programs, stack, *lines, **settings)


@pytest.fixture(scope="session")
def lend_cluster(programs):
    """Lends the same cluster to all who ask for the same, unless one of them has spoilt it."""
    kept = {}

    @contextlib.contextmanager
    def lend(*lines, **settings):
        key = repr((lines, settings))
        with contextlib.ExitStack() as stack:
            cluster = kept.pop(key, None)
            if cluster:
                stack.callback(cluster.close)
            else:
                cluster = start_cluster(programs, stack, *lines, **settings)
            yield cluster
            cluster.reset()
            stack.pop_all()
            kept[key] = cluster

    yield lend
    with contextlib.ExitStack() as stack:
        for cluster in kept.values():
            stack.callback(cluster.close)


@pytest.fixture
def cluster(lend_cluster):
    """cn[0-3], with 2 CPUs and 1,024 MB each."""
    with lend_cluster("PartitionName=debug Nodes=cn[2-3] MaxTime=10") as lent:
        yield lent


@pytest.fixture
def tree(lend_cluster, io):
    """
    cn[0-7], with 2 CPUs each, on either backend. A step on all of them has this tree:

        yhrun ─┬─ cn0 ─┬─ cn1
               │       └─ cn2 ── cn3
               └─ cn4 ─┬─ cn5
                       └─ cn6 ── cn7
    """
    with lend_cluster(nodes=8, io=io, TreeWidth=2) as lent:
        yield lent


@pytest.fixture
def program(site):
    """Makes scripts for the daemons to run. See Program for the arguments."""
    with contextlib.ExitStack() as stack:

        def make(*arguments):
            made = Program(site.work, *arguments)
            stack.callback(made.open_gate)
            return made

        yield make


@pytest.fixture(scope="session")
def mariadb():
    with contextlib.closing(MariaDB()) as server:
        yield server


@pytest.fixture(params=["sqlite", "mariadb"])
def accounted(request, new_cluster):
    """As new_cluster, once for each store. `kept` are lines about how long history is kept."""

    def make(*lines, kept=(), **settings):
        if request.param == "sqlite":
            return new_cluster(*lines, *kept, **{"nodes": 2, **settings})
        server, port = request.getfixturevalue("mariadb"), free_port()
        cluster = new_cluster(*lines, **{"nodes": 2, **settings}, **daemon_keys(port))
        Dbd(cluster, server, port, *kept).start()
        return cluster

    return make
