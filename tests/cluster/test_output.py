"""The tasks' output on its way up the tree, to readers that are quick, slow or gone."""

import collections
import os
import random
import signal
import subprocess
import time

from harness import GATE
from processes import peak_megabytes, read_proc, wait_until

MEGABYTE = 1 << 20


def await_stall(cluster, program, count):
    """Waits until all the tasks that run `program` have stopped getting rid of their output."""

    def written():
        return [read_proc(pid, "io") for pid in cluster.processes(program)]

    def is_stalled():
        before = written()
        time.sleep(0.2)
        return len(before) == count and written() == before

    wait_until(is_stalled, "the tasks to be held up")


def test_stdout_and_stderr_stay_apart(tree):
    result = tree.attempt("yhrun -N8", "echo out; echo err >&2")
    assert (result.code, result.out, result.err) == (0, "out\n" * 8, "err\n" * 8)


def test_lines_written_in_pieces_come_out_whole(tree):
    step = tree.launch("-N8 -n16", f"{GATE}; echo -$SLURM_PROCID", first="printf $SLURM_PROCID")
    tree.open_gate()

    assert step.succeed().lines == sorted(f"{rank}-{rank}" for rank in range(16))


def test_each_tasks_lines_keep_their_order_and_their_label(tree):
    by_label = collections.defaultdict(list)
    for line in tree.run("yhrun -N8 -n16 -l seq 20000").out.splitlines():
        label, number = line.split(": ")
        by_label[label].append(int(number))

    assert by_label == {f"{rank:2}": list(range(1, 20001)) for rank in range(16)}


def test_labels_go_on_stderr_and_on_empty_lines_too(tree):
    result = tree.attempt("yhrun -n2 -l", "echo; echo err >&2")

    assert result.lines == ["0: ", "1: "]
    assert sorted(result.err.splitlines()) == ["0: err", "1: err"]


def test_lines_longer_than_a_pipe_are_not_mixed(tree):
    script = "for i in 1 2 3; do head -c 100000 /dev/zero | tr '\\0' $SLURM_PROCID; echo; done"
    lines = tree.run("yhrun -N8", script).lines

    assert [(set(line), len(line)) for line in lines] == [
        ({str(rank)}, 100_000) for rank in range(8) for _ in range(3)
    ]


def test_a_line_of_megabytes_is_labelled_once(tree):
    out = tree.run("yhrun -l", "head -c 3000000 /dev/zero; echo").out
    assert (out.replace("\0", ""), len(out)) == ("0: \n", 3_000_004)


def test_binary_output_of_the_deepest_task_is_intact(tree):
    (tree.work / "data").write_bytes(random.Random(1).randbytes(8 * MEGABYTE))
    tree.shell("yhrun -N8 bash -c '((SLURM_PROCID != 7)) || cat data' | cmp - data")


def test_a_last_line_without_a_newline_is_kept_as_it_is(tree):
    assert tree.run("yhrun printf end").out == "end"
    assert tree.run("yhrun -N8 printf end").out == "end" * 8


def test_labelled_last_lines_are_ended_so_that_labels_stay_in_front(tree):
    assert tree.run("yhrun -N8 -l printf end").lines == [f"{rank}: end" for rank in range(8)]


def test_output_comes_while_the_tasks_run(tree):
    step = tree.launch("-N8", first="echo early")
    step.await_lines(8)

    assert step.out == "early\n" * 8


def test_a_script_that_logs_through_tee_loses_no_output(tree):
    result = tree.run("yhrun -N8", "exec > >(tee log$SLURM_PROCID); echo last words")
    assert result.lines == ["last words"] * 8


def test_output_is_appended_where_the_shell_says(tree):
    result = tree.shell("echo first >log; yhrun echo next >>log; echo last >>log; cat log")
    assert result.out == "first\nnext\nlast\n"


def test_a_reader_that_leaves_ends_the_step_without_a_word(tree):
    result = tree.shell("yhrun -N8 yes | head -n2; echo ${PIPESTATUS[0]}")

    assert result.out == f"y\ny\n{128 + signal.SIGPIPE}\n"
    tree.await_idle()
    assert tree.processes("yes") == []


def test_a_full_disk_is_an_error(tree):
    with open("/dev/full", "w") as full:
        result = tree.attempt("yhrun -N8 echo lost", stdout=full)

    assert "cannot write the tasks' output: No space left on device" in result.complaint


def test_closed_standard_descriptors_do_no_harm(tree):
    tree.shell("yhrun -N8 bash -c 'echo out; touch ran$SLURM_PROCID' <&- >&- 2>&-")
    assert len(list(tree.work.glob("ran*"))) == 8


def test_a_slow_reader_costs_neither_memory_nor_output(tree):
    each = 32 * MEGABYTE
    step = tree.launch("-N8", f"{GATE}; exec head -c {each} /dev/zero", stdout=subprocess.PIPE)
    relays = [step.pid] + [tree.supervisor(f"cn{node}") for node in range(8)]
    before = [peak_megabytes(pid) for pid in relays]
    tree.open_gate()
    await_stall(tree, "head", 8)

    assert max(peak_megabytes(pid) - was for pid, was in zip(relays, before)) < 48
    assert int(tree.run("wc -c", stdin=step.process.stdout).out) == 8 * each
    step.succeed()


def test_a_signal_overtakes_output_that_nobody_reads(tree):
    trap = "trap 'touch got$SLURM_PROCID' USR1"
    script = "(trap '' USR1; exec yes) & wait"
    step = tree.launch("-N8", script, first=trap, stdout=subprocess.PIPE)
    await_stall(tree, "yes", 8)
    step.signal(signal.SIGUSR1)

    wait_until(lambda: len(list(tree.work.glob("got*"))) == 8, "the signal to reach all tasks")


def test_a_step_whose_output_nobody_reads_can_be_terminated(tree):
    step = tree.launch("-N8", "exec yes", stdout=subprocess.PIPE)
    await_stall(tree, "yes", 8)
    step.signal(signal.SIGTERM)

    assert step.wait().code != 0
    tree.await_idle()
    assert tree.processes("yes") == []


def test_a_reader_slower_than_every_timeout_still_gets_everything(new_cluster, io):
    cluster = new_cluster(io=io, TreeWidth=2, MessageTimeout=2, SlurmdTimeout=2)
    result = cluster.shell("yhrun -N4 head -c 20000000 /dev/zero | (sleep 3; wc -c)")

    assert int(result.out) == 80_000_000


def test_a_reader_that_made_its_pipe_non_blocking_gets_everything(cluster):
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    step = cluster.start(f"yhrun head -c {64 * MEGABYTE} /dev/zero", stdout=writing)
    os.close(writing)
    with open(reading, "rb") as pipe:
        await_stall(cluster, "head", 1)
        assert len(pipe.read()) == 64 * MEGABYTE
    step.succeed()
