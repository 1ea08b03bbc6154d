"""Sending programs and their libraries: yhrun --bcast, and --send-libs."""

import os
import signal

import pytest

from harness import GATE
from sending import folder_for_copies

BUILD = r"""
mkdir bin lib
echo 'const char *word(void) { return "found"; }' | cc -shared -fPIC -o lib/libword.so -xc -
cc -o bin/speak -xc - -Llib -lword <<'END'
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
const char *word(void);
int main(int argc, char **argv) {
    Dl_info library;
    dladdr(word(), &library);
    return !printf("%s %s %s\n", argv[0], library.dli_fname, argv[argc - 1]);
}
END
"""


@pytest.fixture
def built(cluster):
    """The variables with which `speak` runs here."""
    cluster.shell(BUILD)
    return {
        "PATH": f"{cluster.work}/bin:{cluster.environment['PATH']}",
        "LD_LIBRARY_PATH": f"{cluster.work}/lib",
    }


def left_in_tmpfs(cluster):
    return [path for path in cluster.directory.glob("*/tmp/*") if "yhrm-cache" not in path.name]


def test_each_node_runs_its_own_copy_with_its_own_libraries_and_keeps_neither(cluster, built):
    job = cluster.hold("-N4 -n8")
    result = cluster.run(f"yhrun --jobid {job} --bcast --send-libs speak word", env=built)
    copies = [f"{cluster.directory}/cn{n}/tmp/slurm_bcast_{job}.0_cn{n}" for n in range(4)]

    assert result.lines == sorted([f"{copy} {copy}_libs/libword.so word" for copy in copies] * 2)
    assert left_in_tmpfs(cluster) == []


@pytest.mark.parametrize(
    "option, name", [("out/%N.x", "out/cn0.x"), ("out/", "out/slurm_bcast_"), ("out/x", "out/x")]
)
def test_dest_names_the_copy_or_its_directory_even_one_that_nodes_share(cluster, option, name):
    out = folder_for_copies(cluster)
    result = cluster.run(f"yhrun -N4 --bcast={option} sh -c 'echo $0'")

    assert len(result.lines) == 4 and result.lines[0].startswith(f"{cluster.work}/{name}")
    assert os.listdir(out) == []


def test_a_program_that_is_its_own_dest_is_not_removed(cluster):
    before = cluster.shell("cp /bin/echo mine; chmod 775 mine; stat -c '%a %y' mine").out
    assert cluster.run("yhrun -N2 --bcast=mine ./mine hello").out == "hello\n" * 2
    assert cluster.shell("stat -c '%a %y' mine").out == before


def test_steps_that_share_dest_leave_it_to_the_last(cluster):
    job = cluster.hold("-w cn0 -n2")
    first = cluster.launch(f"--jobid {job} -n1 --bcast=shell", GATE)
    cluster.run(f"yhrun --jobid {job} -n1 --bcast=shell", ":")
    assert (cluster.work / "shell").exists()
    cluster.open_gate()
    first.succeed()
    assert not (cluster.work / "shell").exists()


def test_a_file_that_has_taken_the_programs_place_is_not_removed(cluster):
    cluster.run("yhrun --bcast=shell", "echo mine >new; mv new shell")
    assert (cluster.work / "shell").read_text() == "mine\n"


def test_stdin_follows_the_program_and_a_second_run_sends_nothing(tree):
    for words in "down a tree of width 2", "nothing to send to cn[0-7]":
        result = tree.attempt("", "seq 200000 | yhrun -v -N8 --bcast --compress wc -l")
        assert (result.code, result.out) == (0, "200000\n" * 8) and words in result.err


def test_the_copy_goes_however_the_step_ends(cluster):
    assert cluster.attempt("yhrun -N4 --bcast false").code == 1
    assert left_in_tmpfs(cluster) == []
    step = cluster.launch("-N4 --bcast")
    assert len(left_in_tmpfs(cluster)) == 4
    step.signal(signal.SIGKILL)
    cluster.await_idle()
    assert left_in_tmpfs(cluster) == []


def test_one_node_that_cannot_store_it_fails_the_step_before_any_task_starts(cluster):
    cluster.shell("mkdir cn0 cn1 cn3")
    complaint = cluster.attempt("yhrun -N4 --bcast=%N/x touch ran").complaint

    assert complaint.startswith("yhrun: error: cn2 did not get /usr/bin/touch: cannot write")
    assert cluster.shell("find . -type f -name '[a-z]*' ! -name gate").out == ""


@pytest.mark.parametrize(
    "line, words",
    [
        ("--bcast absent", "there is no executable file absent here"),
        ("--bcast --multi-prog gate", "cannot go with --multi-prog"),
    ],
)
def test_what_cannot_be_sent_is_refused(cluster, line, words):
    assert words in cluster.attempt(f"yhrun {line}").complaint


def test_yhbcast_sends_the_libraries_that_are_not_excluded(cluster, built):
    line = f"yhbcast -j {cluster.hold('-w cn0')} --send-libs"
    cluster.run(f"{line} bin/speak one", env=built)
    cluster.run(f"{line} --exclude=NONE bin/speak two", env=built)
    cluster.run(f"{line} --exclude=/lib,{cluster.work}/ bin/speak three", env=built)
    cluster.run(f"{line} gate four")

    assert cluster.shell("ls -d *_libs/*").lines == [
        "one_libs/libword.so", "two_libs/libc.so.6", "two_libs/libword.so",
    ]
    assert "needs libword.so, which is not found" in cluster.attempt(f"{line} bin/speak five").err


@pytest.mark.root("to act as other users")
def test_libraries_never_go_into_another_users_directory(cluster, built):
    cluster.shell("mkdir -m 777 copy_libs")
    result = cluster.attempt("yhrun --bcast=copy --send-libs speak", env=built, user="nobody")
    assert "copy_libs belongs to another user" in result.complaint
