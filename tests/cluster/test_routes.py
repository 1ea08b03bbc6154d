"""--input, --output, --error and --pty: the manual's §5.1.3."""

import signal

import pytest

from harness import GATE
from terminal import Terminal

BOTH = "echo out$SLURM_PROCID; echo err$SLURM_PROCID >&2"


def lines_of(cluster, name):
    return sorted((cluster.work / name).read_text().splitlines())


def test_one_file_takes_all_output_and_errors(cluster):
    (cluster.work / "result").write_text("old\n")
    assert cluster.run("yhrun -N2 -o result", BOTH).out == ""
    assert lines_of(cluster, "result") == ["err0", "err1", "out0", "out1"]


@pytest.mark.parametrize("name, pattern", [("log", "log"), ("log0", "log%t")])
def test_append_keeps_what_was_there(cluster, name, pattern):
    (cluster.work / name).write_text("old\n")
    cluster.run(f"yhrun --open-mode=append -o {pattern} echo new")
    assert (cluster.work / name).read_text() == "old\nnew\n"


def test_each_task_can_have_files_of_its_own_in_a_new_folder(tree):
    job = tree.hold("-N2 -n4 -J name")
    tree.run(f"yhrun --jobid={job} -o new/%x/%J-%3t.%n -e %N%%", BOTH)

    assert lines_of(tree, f"new/name/{job}.0-003.1") == ["out3"]
    assert lines_of(tree, "cn1%") == ["err2", "err3"]


def test_labels_go_into_files_on_the_nodes(cluster):
    (cluster.work / "cn1").write_text("old\n")
    cluster.run("yhrun -N2 -n4 -l -o %N", BOTH)
    assert lines_of(cluster, "cn1") == ["2: err2", "2: out2", "3: err3", "3: out3"]


def test_output_can_come_from_one_task_or_none(cluster):
    result = cluster.attempt("yhrun -n3 -o 1 -e none", BOTH)
    assert (result.code, result.out, result.err) == (0, "out1\n", "")


def test_input_can_go_to_one_task_however_long_the_others_wait(tree):
    script = f"wc -c; {GATE}"
    step = tree.start("", f"head -c 100000000 /dev/zero | yhrun -N4 -i 3 bash -c '{script}'")
    step.await_lines(4)
    tree.open_gate()
    assert step.succeed().lines == ["0", "0", "0", "100000000"]


def test_input_may_be_longer_than_32_bits_can_count(cluster):
    size = 2**32 + 1
    assert cluster.shell(f"head -c {size} /dev/zero | yhrun wc -c").out == f"{size}\n"


def test_input_can_come_from_files_or_nowhere(cluster):
    for name in "in", "in0", "in1":
        (cluster.work / name).write_text(f"{name}\n")
    assert cluster.run("yhrun -N2 -i in cat").lines == ["in", "in"]
    assert cluster.run("yhrun -N2 -i in%t cat").lines == ["in0", "in1"]
    assert cluster.shell("yhrun -N2 --input none cat <in").out == ""


@pytest.mark.parametrize("options, cause", [
    ("-N2 -o /dev/null/%j", "cannot open /dev/null/"),
    ("-w cn1 -o /dev/null/%t", "cn1: task 0: cannot open /dev/null/0: Not a directory"),
    ("-i missing", "/missing: No such file or directory"),
    ("-n2 -o 2", "there is no task 2"),
    ("--pty -o x", "--pty cannot go with"),
])
def test_a_route_that_cannot_be_taken_is_named(cluster, options, cause):
    assert cause in cluster.attempt(f"yhrun {options} true").complaint
    cluster.await_idle()


def test_unbuffered_output_does_not_wait_for_the_lines_end(cluster):
    with Terminal(cluster, "yhrun -n2 -u -i none", f"printf part; {GATE}") as terminal:
        terminal.await_text("part", times=2)
        assert terminal.command.is_running()


def test_only_task_0_has_the_terminal(cluster):
    result = cluster.run("yhrun -n2 --pty", "tty; echo $SLURM_PTY_WIN_COL >/dev/tty; true")
    assert result.out.startswith("/dev/pts/") and result.out.endswith("\r\n80\r\n")


def test_a_shell_on_a_terminal_gets_keys_and_sizes_and_can_run_steps(tree):
    with Terminal(tree, "yhrun -N2 --pty bash --norc", env={"PS1": "ready>"}) as terminal:
        terminal.await_text("ready>")
        terminal.type("yhrun --exclusive -i none -l echo $SLURM_JOB_NAME\r")
        terminal.await_text("1: bash")
        terminal.resize(rows=31, columns=97)
        terminal.command.signal(signal.SIGWINCH)
        terminal.type("until stty size | grep '1 9'; do sleep 0.1; done\r")
        terminal.await_text("31 97")
        terminal.type("bash -c 'echo $((6 * 7))th; exec sleep 600'\r")
        terminal.await_text("42th")
        prompts = terminal.screen().count("ready>")
        terminal.type("\x03")
        terminal.await_text("ready>", times=prompts + 1)
        terminal.type("exit 5\r")

        assert terminal.command.wait().code == 5
        assert terminal.echoes()
