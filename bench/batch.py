"""Batch jobs: how fast they are taken, and how fast they are run."""

import sys
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import clusters
import timed
from clusters import Cluster, Failure, Manager, Shape, wait_until
from report import Row, Samples, ratio_target
from setting import Setting

# Slurm starts about one round of jobs in a second, so fewer CPUs would hold it back.
SHAPE = Shape(nodes=16, cpus=4)
SUBMISSIONS, JOBS = 500, 1000

# The least that leaves a trace of each job. It is built into the shell.
SIGN = ("--output=roll", "--open-mode=append", "--wrap=echo $SLURM_JOB_ID")


def count_lines(file: Path) -> int:
    return file.read_bytes().count(b"\n") if file.exists() else 0


def wait_until_empty(cluster: Cluster) -> None:
    wait_until(lambda: not cluster.run(["squeue", "-h", "-o", "%i"]),
               f"{cluster.manager.name}'s queue to be empty", pause=0.002)


def time_submissions(setting: Setting, cluster: Cluster, count: int) -> float:
    """Milliseconds for each."""
    reading = setting.time(cluster, ["sbatch", "--hold", "--wrap=true"], runs=count)
    held = cluster.run(["squeue", "-h", "-t", "PD", "-o", "%i"]).split()
    if (reading.lines, len(held)) != (count, count):
        raise Failure(f"submit: of {count} jobs, {cluster.manager.name} acknowledged "
                      f"{reading.lines} and holds {len(held)}")
    cluster.run(["scancel", *held])
    wait_until_empty(cluster)
    return reading.milliseconds / count


def time_jobs(setting: Setting, cluster: Cluster, count: int, as_array: bool) -> float:
    """Milliseconds from the first submission until the last job has left the queue."""
    roll = cluster.directory / "roll"
    roll.unlink(missing_ok=True)
    start = time.perf_counter()
    if as_array:
        setting.time(cluster, ["sbatch", f"--array=1-{count}", *SIGN])
    else:
        setting.time(cluster, ["sbatch", *SIGN], runs=count)
    # Watching the file costs the controller nothing, as asking it would.
    wait_until(lambda: count_lines(roll) >= count, f"{cluster.manager.name}'s jobs", pause=0.005)
    wait_until_empty(cluster)
    milliseconds = (time.perf_counter() - start) * 1000

    ids = roll.read_text().splitlines()
    if len(ids) != count or len(set(filter(str.isdigit, ids))) != count:
        raise Failure(f"jobs: {cluster.manager.name} did not run each of {count} once; see {roll}")
    return milliseconds


def take_turns(setting: Setting, repeat: int, run: Callable[[Cluster], float],
               ours: Manager | None = None,
               prepare: Callable[[Cluster], None] = lambda cluster: None) -> Samples:
    """`ours` stands in for yhrm at its defaults, and `prepare` is for that cluster alone."""
    samples: Samples = defaultdict(list)
    usual, *peers = setting.managers()
    with clusters.side_by_side([ours or usual, *peers], SHAPE, setting.state) as running:
        prepare(running[0])
        for cluster in running:
            setting.note(cluster.describe())
            time_jobs(setting, cluster, SHAPE.nodes * SHAPE.cpus, as_array=True)  # to warm it up
        for turn in range(setting.repeat or repeat):
            for cluster in running if turn % 2 == 0 else reversed(running):
                timed.settle(running)
                samples[cluster.manager.name].append(run(cluster))
    return samples


def measure_submit(setting: Setting, name: str) -> Row:
    count = setting.shrunk(SUBMISSIONS)
    samples = take_turns(setting, 5, lambda cluster: time_submissions(setting, cluster, count))
    return Row(name, f"each of {count:,} in a row", "ms", samples, ratio_target(samples, 3))


def measure_single(setting: Setting, name: str) -> Row:
    count = setting.shrunk(JOBS)
    samples = take_turns(setting, 3, lambda cluster: time_jobs(setting, cluster, count, False))
    return Row(name, f"{count:,} jobs, submission to end", "ms", samples, ratio_target(samples, 6))


def measure_array(setting: Setting, name: str) -> Row:
    count = setting.shrunk(JOBS)
    samples = take_turns(setting, 3, lambda cluster: time_jobs(setting, cluster, count, True))
    return Row(name, f"an array of {count:,} tasks", "ms", samples, ratio_target(samples, 10))


CASES = {"submit": measure_submit, "jobs:single": measure_single, "jobs:array": measure_array}


def measure(name: str, setting: Setting) -> Row:
    print(f"measuring {name}", file=sys.stderr)
    return CASES[name](setting, name)
