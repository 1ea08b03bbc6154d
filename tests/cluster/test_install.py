"""Installations from a fresh clone, which is then removed. `tools/test --install` runs them."""

import shutil
import subprocess

import pytest

from guest import run_in_guest
from harness import REPOSITORY

pytestmark = [pytest.mark.install, pytest.mark.timeout(1800)]


def in_fresh_clone(site, script):
    clone = site.work / "clone"
    subprocess.run(["git", "clone", "--quiet", REPOSITORY, clone], check=True)
    subprocess.run(["bash", "-ec", script], cwd=clone, check=True, stdout=subprocess.DEVNULL)
    shutil.rmtree(clone)


def test_cmake_installs_what_runs_an_mpi_job(site):
    prefix = site.home / "prefix"
    in_fresh_clone(
        site,
        f"cmake -B build -DCMAKE_INSTALL_PREFIX={prefix}; cmake --build build -j$(nproc); "
        "cmake --install build",
    )
    examples = prefix / "share/doc/yhrm/examples"
    env = {
        "PATH": f"{prefix}/bin:/usr/bin:/usr/sbin",
        "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig",
        "PERL5LIB": f"{prefix}/lib/yhrm/perl",
    }
    result = site.run(
        "",
        f"""set -e
        mpicc.mpich -o pi {examples}/pi.c -lm
        cc -o client {examples}/api/run_and_wait.c $(pkg-config --cflags --libs yhrm) \
            -Wl,-rpath,{prefix}/lib
        cc -shared -fPIC $(pkg-config --cflags yhrm) -o {prefix}/lib/yhrm/plugins/renice.so \
            {examples}/spank/renice.c
        yhcluster -Q up --nodes 2
        cp {examples}/etc/plugstack.conf $YHCLUSTER_DIR
        yhcontrol reconfigure
        srun -N2 -n4 --renice=3 ./pi
        ./client
        perl -MYHRM -e 'print scalar(() = YHRM::nodes()), " nodes\\n"'
        """,
        env=env,
    )
    assert "3.14159" in result.out and result.out.splitlines()[-2:] == [
        "COMPLETED on cn0",
        "2 nodes",
    ]


def test_the_packages_make_a_cluster_under_systemd(site, programs):
    packages = site.work / "packages"
    in_fresh_clone(site, f"tools/package {packages}")
    site.run(f"mpicc.mpich -o pi {REPOSITORY}/examples/pi.c -lm")
    script = REPOSITORY / "tests/cluster/programs/packages.sh"
    said = run_in_guest("/usr/sbin", script, packages, site.work / "pi")
    assert said["units"].split() == ["active"] * 3
    assert "error" not in said["check"]
    assert "3.14159" in said["mpi"]
    assert "/system.slice/yhd-jobs.service/" in said["cgroup"]
    assert said["memory"].strip() == "OUT_OF_MEMORY"
    assert said["after restarts"].split() == ["RUNNING", "COMPLETED"]
    assert said["rotated"].split() == ["yhctld.log", "yhd.log"]
    assert said["without files"].split() == ["/run/yhrm/conf/slurm.conf"]
    assert said["perl"].split() == ["guest"]
    assert said["removed"] == ""
