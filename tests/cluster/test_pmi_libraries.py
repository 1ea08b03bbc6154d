"""Programs that link our libpmi and libpmi2, in steps and alone."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import REPOSITORY, SANITIZED

SOURCES = Path(__file__).parent / "programs"
BUILD = Path(os.environ.get("YH_BUILD", REPOSITORY / "build"))


def output_of(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@pytest.fixture(scope="session")
def linked(programs):
    """The programs, beside a copy of the libraries."""
    folder = shutil.copytree(BUILD / "lib", programs.parent / "linked", symlinks=True)
    flags = [f"-I{BUILD}/include", f"-L{folder}", f"-Wl,-rpath,{folder}"]
    if SANITIZED:
        flags.append("-fsanitize=address,undefined")
    for name, library in ("pmi1_calls", "pmi"), ("pmi2_calls", "pmi2"), ("pmi2_rounds", "pmi2"):
        source = SOURCES / f"{name}.c"
        subprocess.run(["cc", *flags, "-o", folder / name, source, f"-l{library}"], check=True)
        assert f"{folder}/lib{library}.so.0" in output_of("ldd", folder / name)
    subprocess.run(["chmod", "-R", "a+rX", folder], check=True)
    return folder


@pytest.mark.parametrize("name", ["pmi", "pmi2"])
def test_a_library_exports_its_headers_functions_and_nothing_else(linked, name):
    header = (BUILD / "include" / "slurm" / f"{name}.h").read_text()
    exported = output_of("nm", "-D", "--defined-only", "-j", linked / f"lib{name}.so.0").split()

    assert sorted(exported) == sorted(re.findall(r"^int (\w+)\(", header, re.MULTILINE))


def test_pmi1_ranks_exchange_values_and_know_their_nodes_ranks(cluster, linked):
    result = cluster.run(f"yhrun -N2 -n4 -m cyclic {linked}/pmi1_calls")

    assert result.lines == [f"{rank} of 4 with {rank % 2} {rank % 2 + 2}" for rank in range(4)]


def test_pmi2_ranks_see_each_others_values_after_every_fence(tree, linked):
    result = tree.run(f"yhrun -N8 -n19 -O {linked}/pmi2_rounds 3")

    assert result.lines == sorted(f"{rank} of 19, (vector,(0,3,3),(3,5,2))" for rank in range(19))


def test_pmi2_ranks_share_node_attributes_and_form_a_ring(cluster, linked):
    assert cluster.run(f"yhrun -N2 -n4 {linked}/pmi2_calls").lines == [
        f"{rank} between {(rank - 1) % 4} and {(rank + 1) % 4}, led by {rank // 2 * 2}"
        for rank in range(4)
    ]


@pytest.mark.parametrize("program, code", [("pmi1_calls 2", 7), ("pmi2_rounds 1 2", 1)])
def test_an_abort_ends_the_step_with_its_message(cluster, linked, program, code):
    # A leak check that is killed half way leaves a report.
    env = {"ASAN_OPTIONS": cluster.environment["ASAN_OPTIONS"] + ":detect_leaks=0"}
    result = cluster.attempt(f"yhrun -N2 -n4 {linked}/{program}", env=env)

    assert result.code == code
    assert "the mesh is torn" in result.err


def test_without_a_launcher_a_program_is_a_world_of_one(site, linked):
    assert site.run(f"{linked}/pmi1_calls").out == "0 of 1 with 0\n"
    assert site.run(f"{linked}/pmi2_calls").out == "0 between 0 and 0, led by 0\n"
    assert site.run(f"{linked}/pmi2_rounds 2").out == "0 of 1, (vector,(0,1,1))\n"
    aborted = site.attempt(f"{linked}/pmi1_calls 0")
    assert (aborted.code, aborted.err) == (7, "aborted: the mesh is torn\n")


@pytest.mark.parametrize("fd", ["99", "1", "x", ""])
def test_a_pmi_fd_that_is_no_socket_fails_the_init(site, linked, fd):
    assert "init failed" in site.attempt(f"{linked}/pmi2_rounds 1", env={"PMI_FD": fd}).complaint
