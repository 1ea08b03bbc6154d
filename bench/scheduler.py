"""The scheduler: a backfill pass over a long queue, and launches while such passes go on."""

import statistics
import subprocess
from collections.abc import Iterator, Sequence

import backlog
import clusters
import machine
from clusters import YHRM, Failure, Shape
from report import Row, Target
from setting import Setting

PASS, LAUNCH = CASES = "sched:pass", "sched:launch"

NODES, JOBS, MOST_MILLISECONDS = 16_000, 10_000, 100
BACKLOG = ("--set=PartitionName=work Nodes=cn0 Default=YES",
           "--set=PartitionName=backlog Nodes=cn[1-7]")


def measure_pass(setting: Setting) -> Iterator[Row]:
    jobs = setting.shrunk(JOBS)
    command = [str(word) for word in (setting.build / "bench/bin/pass", NODES, jobs,
                                      setting.repeat or 9)]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    times, slices, planned = zip(*(map(float, line.split()) for line in output.splitlines()))
    if set(planned) != {jobs}:
        raise Failure(f"{PASS}: only {min(planned):.0f} of {jobs} jobs were given a start")
    yield Row(PASS, f"CPU time to plan {jobs:,} jobs on {NODES:,} nodes", "ms", {YHRM: list(times)},
              Target(f"under {MOST_MILLISECONDS} ms", statistics.median(times) < MOST_MILLISECONDS))
    yield Row(PASS, "its longest slice, for which a request may wait", "ms",
              {YHRM: list(slices)}, None)


def measure_launches(setting: Setting) -> Iterator[Row]:
    """Each change of the running job's time limit has the whole queue planned anew."""
    managers = [clusters.yhrm(setting.build, *BACKLOG)]
    with clusters.side_by_side(managers, Shape(nodes=8, cpus=2), setting.state) as (cluster,):
        machine.wait_until_quiet()
        idle = backlog.time_launches(setting, cluster)
        submit = ["yhbatch", "--parsable", "-p", "backlog", "--exclusive", "--wrap", "sleep 3000"]
        running = cluster.run([*submit, "-N7", "-t60"]).strip()
        for kind in range(20):
            setting.time(cluster, [*submit, f"-N{1 + kind % 7}", f"-t{5 + 7 * kind}"],
                         runs=setting.shrunk(JOBS // 20))
        disturb = f"yhcontrol update JobId={running} TimeLimit=+1; sleep 0.01"
        busy = backlog.time_launches_while(setting, cluster,
                                           lambda: setting.time(cluster, ["sh", "-c", disturb]))
        yield from backlog.launch_rows(LAUNCH, "has 10,000 jobs planned again and again",
                                       {YHRM: idle}, {YHRM: busy})


def measure(names: Sequence[str], setting: Setting) -> Iterator[Row]:
    if PASS in names:
        yield from measure_pass(setting)
    if LAUNCH in names:
        yield from measure_launches(setting)
