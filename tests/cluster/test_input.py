"""yhrun's standard input on its way down to the tasks."""

import hashlib
import random
import subprocess

from harness import GATE
from processes import wait_until
from terminal import Terminal


def write_data(cluster, size):
    data = random.Random(1).randbytes(size)
    (cluster.work / "data").write_bytes(data)
    return f"{hashlib.md5(data).hexdigest()}  -"


def test_every_task_gets_all_of_the_input(tree):
    assert tree.shell("printf 'a\\nb\\n' | yhrun -N8 -n16 cat").lines == ["a"] * 16 + ["b"] * 16


def test_empty_input_ends_at_once(tree):
    assert tree.shell("true | yhrun -N8 wc -c").lines == ["0"] * 8
    assert tree.shell("yhrun -N8 wc -c </dev/null").lines == ["0"] * 8


def test_many_megabytes_arrive_intact_from_a_file(tree):
    digest = write_data(tree, 20_000_000)
    assert tree.shell("yhrun -N8 md5sum <data").lines == [digest] * 8


def test_yhrun_serves_as_a_filter(tree):
    write_data(tree, 20_000_000)
    tree.shell("cat data | yhrun cat | cmp - data")


def test_tasks_that_leave_or_close_their_input_do_not_hold_up_the_rest(tree):
    digest = write_data(tree, 20_000_000)
    script = """case $SLURM_PROCID in
        15) md5sum; touch read;;
        0) exec <&-; until [ -e read ]; do sleep 0.05; done;;
    esac"""
    with open(tree.work / "data") as data:
        assert tree.run("yhrun -N8 -n16", script, stdin=data).lines == [digest]


def test_one_rank_can_read_a_large_input_while_the_others_wait_for_it(tree):
    digest = write_data(tree, 4_000_000)
    step = tree.start("", f"yhrun -N8 bash -c '((SLURM_PROCID)) || md5sum; {GATE}' <data")
    step.await_lines(1)
    tree.open_gate()

    assert step.succeed().lines == [digest]


def test_endless_input_that_nobody_reads_does_not_keep_the_step_alive(tree):
    assert tree.shell("yhrun -N8 echo done < <(yes)").lines == ["done"] * 8


def test_input_that_stays_open_does_not_keep_the_step_alive(tree):
    assert tree.run("yhrun -N8 echo done", stdin=subprocess.PIPE).lines == ["done"] * 8


def test_each_line_is_delivered_as_it_is_written(tree):
    step = tree.start("yhrun -N8 cat", stdin=subprocess.PIPE, bufsize=0)
    for count in 8, 16:
        step.process.stdin.write(b"line\n")
        step.await_lines(count)
    step.process.stdin.close()

    assert step.succeed().lines == ["line"] * 16


def test_a_prompt_shows_on_a_terminal_before_it_is_answered(tree):
    script = '((SLURM_PROCID)) || { printf "Intervals: "; read n; echo "got $n"; }; cat >/dev/null'
    with Terminal(tree, "yhrun -N4", script) as terminal:
        terminal.await_text("Intervals: ")
        terminal.type("12\n")
        terminal.await_text("got 12")
        terminal.type("\x04")

        assert terminal.command.wait().code == 0


def test_a_step_in_the_background_leaves_the_terminal_to_the_shell(tree):
    script = 'set -m; yhrun flock -s gate echo ran & read line; echo "shell got $line"; wait $!'
    with Terminal(tree, "", script) as terminal:
        wait_until(lambda: tree.processes("flock"), "the task to start")
        terminal.type("this\n")
        terminal.await_text("shell got this")
        tree.open_gate()
        terminal.await_text("ran")

        assert terminal.command.wait().code == 0
