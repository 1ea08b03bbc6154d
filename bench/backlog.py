"""A long queue: listing it, the controller's memory, and launches that go on meanwhile."""

import contextlib
import functools
import math
import statistics
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import clusters
import machine
from clusters import YHRM, Cluster, Failure, Shape
from report import Row, Samples, Target, ratio_target
from setting import Setting

LIST, LAUNCH, MILLION = CASES = "queue:list", "queue:launch", "queue:million"

SHAPE = Shape(nodes=2, cpus=2)  # launches go to cn0, and the queue waits for cn1
JOBS, MANY_JOBS = 100_000, 1_000_000
JOB = ("--partition=backlog", "--wrap=true")
LIST_SPEEDUP, MOST_MEBIBYTES, MOST_DELAY, MOST_GROWTH = 10, 150, 5, 1.3
LAUNCHES, LEAST_LAUNCHES, LAUNCH_SECONDS, LAUNCH_PAUSE = 500, 20, 30, 0.02
SLURM_SENDERS, SLURM_PORTION = 8, 500

# Slurm would go through the whole queue after each submission. Here that could start nothing, so
# it is spared the work.
SLURM_TUNING = "SLURM_PEER_EXTRA=SchedulerParameters=batch_sched_delay=600,sched_interval=600"


@contextlib.contextmanager
def blocked_partition(cluster: Cluster) -> Iterator[None]:
    cluster.run(["scontrol", "create", "PartitionName=backlog", "Nodes=cn1"])
    cluster.run(["salloc", "--no-shell", "--partition=backlog", "--exclusive", "-J", "blocker"])
    try:
        yield
    finally:
        cluster.run(["scontrol", "update", "PartitionName=backlog", "State=DOWN"])
        cluster.run(["scancel", "--name=blocker"])


@contextlib.contextmanager
def prepared(setting: Setting, with_slurm: bool) -> Iterator[list[Cluster]]:
    managers = [clusters.yhrm(setting.build, f"--set=MaxJobCount={2 * MANY_JOBS}")]
    if with_slurm:
        managers.append(clusters.with_variable(clusters.slurm(setting.tools), SLURM_TUNING))
    with contextlib.ExitStack() as stack:
        running = stack.enter_context(clusters.side_by_side(managers, SHAPE, setting.state))
        for cluster in running:
            setting.note(cluster.describe())
            stack.enter_context(blocked_partition(cluster))
        yield running


def fill(setting: Setting, cluster: Cluster, count: int) -> float:
    """Submits each job in a request of its own. Returns the seconds that it took."""
    print(f"submitting {count:,} jobs to {cluster.manager.name}", file=sys.stderr)
    start = time.perf_counter()
    if cluster.manager.name == YHRM:
        cluster.run([str(setting.build / "bench/bin/fill"), str(count), *JOB])
    else:
        portions = [min(SLURM_PORTION, count - done) for done in range(0, count, SLURM_PORTION)]
        with ThreadPoolExecutor(SLURM_SENDERS) as pool:
            list(pool.map(lambda runs: setting.time(cluster, ["sbatch", *JOB], runs), portions))
    return time.perf_counter() - start


def check_queue(cluster: Cluster, count: int) -> None:
    pending = set(cluster.run(["squeue", "-h", "-t", "PD", "-o", "%i"]).split())
    if len(pending) != count:
        raise Failure(f"queue: {cluster.manager.name} has {len(pending)} of {count} jobs pending")


def time_listing(setting: Setting, cluster: Cluster, count: int) -> float:
    """Beside the queue there are a header and the blocker, and perhaps a few launches."""
    reading = setting.time(cluster, ["squeue"])
    if not count + 2 <= reading.lines <= count + 2 + LAUNCHES:
        raise Failure(f"queue: {cluster.manager.name} listed {reading.lines} of {count} jobs")
    return reading.milliseconds


def time_listings(setting: Setting, running: Sequence[Cluster], count: int) -> Samples:
    samples: Samples = defaultdict(list)
    for turn in range(setting.repeat or 5):
        for cluster in running if turn % 2 == 0 else reversed(running):
            machine.wait_until_quiet()
            samples[cluster.manager.name].append(time_listing(setting, cluster, count))
    return samples


def controller_mebibytes(cluster: Cluster) -> float:
    """The most that it has had resident."""
    pid = int((cluster.directory / cluster.manager.controller_pid).read_text())
    return machine.peak_resident_bytes(pid) / 2**20


def list_rows(setting: Setting, running: Sequence[Cluster], count: int) -> list[Row]:
    times = time_listings(setting, running, count)
    memory = {cluster.manager.name: [controller_mebibytes(cluster)] for cluster in running}
    is_small = Target(f"under {MOST_MEBIBYTES} MiB", memory[YHRM][0] < MOST_MEBIBYTES)
    return [
        Row(LIST, f"list {count:,} pending jobs", "ms", times, ratio_target(times, LIST_SPEEDUP)),
        Row(LIST, "the controller's peak memory", "MiB", memory, is_small),
    ]


def time_launches(setting: Setting, cluster: Cluster) -> list[float]:
    times: list[float] = []
    deadline = time.monotonic() + LAUNCH_SECONDS
    most = max(setting.shrunk(LAUNCHES), LEAST_LAUNCHES)
    while len(times) < LEAST_LAUNCHES or (len(times) < most and time.monotonic() < deadline):
        reading = setting.time(cluster, [cluster.manager.launcher, "-w", "cn0", "/bin/echo"])
        if reading.lines != 1:
            raise Failure(f"{LAUNCH}: {cluster.manager.name} did not run the task once")
        times.append(reading.milliseconds)
        time.sleep(LAUNCH_PAUSE)  # for the node to be released
    return times


def time_launches_while(
    setting: Setting, cluster: Cluster, query: Callable[[], object]
) -> list[float]:
    done = threading.Event()

    def keep_listing() -> None:
        while not done.is_set():
            query()

    machine.wait_until_quiet()
    with ThreadPoolExecutor(1) as pool:
        listing = pool.submit(keep_listing)
        try:
            times = time_launches(setting, cluster)
        finally:
            done.set()
        listing.result()
    return times


def launch_rows(name: str, doing: str, idle: Samples, busy: Samples) -> list[Row]:
    slowest = {
        side: [sorted(times)[math.ceil(len(times) * 0.99) - 1]] for side, times in busy.items()
    }
    delay = {side: [slowest[side][0] / statistics.median(idle[side])] for side in busy}
    counts = " and ".join(str(len(times)) for times in busy.values())
    target = Target(f"at most {MOST_DELAY}x", delay[YHRM][0] <= MOST_DELAY)
    return [
        Row(name, "a 1-node launch, with nothing else going on", "ms", idle, None),
        Row(name, f"the same while another client {doing}", "ms", busy, None),
        Row(name, f"their 99th percentile, of {counts}", "ms", slowest, None),
        Row(name, "that over the first median", "x", delay, target),
    ]


def measure_beside_slurm(names: Sequence[str], setting: Setting) -> Iterator[Row]:
    count = setting.shrunk(JOBS)
    with prepared(setting, setting.with_slurm and LIST in names) as running:
        # Slurm, spared its passes, may leave a launch waiting for minutes behind such a queue.
        launchers = {YHRM: running[0]} if LAUNCH in names else {}
        machine.wait_until_quiet()
        idle = {side: time_launches(setting, cluster) for side, cluster in launchers.items()}
        for cluster in running:
            fill(setting, cluster, count)
            check_queue(cluster, count)
        if LIST in names:
            yield from list_rows(setting, running, count)
        if LAUNCH in names:
            busy = {
                side: time_launches_while(
                    setting, cluster, functools.partial(time_listing, setting, cluster, count)
                )
                for side, cluster in launchers.items()
            }
            yield from launch_rows(LAUNCH, "lists the queue", idle, busy)


def measure_growth(setting: Setting) -> Iterator[Row]:
    few, many = setting.shrunk(JOBS), setting.shrunk(MANY_JOBS)
    rows: dict[str, list[Row]] = defaultdict(list)
    with prepared(setting, with_slurm=False) as (cluster,):
        empty, seconds = controller_mebibytes(cluster), 0.0
        for queued, count in (0, few), (few, many):
            seconds += fill(setting, cluster, count - queued)
            check_queue(cluster, count)
            listings = time_listings(setting, [cluster], count)[YHRM]
            memory = controller_mebibytes(cluster) - empty
            for what, unit, figures in (
                ("submitting", "s", [seconds]),
                ("listing", "ms", listings),
                ("memory", "MiB", [memory]),
            ):
                rows[what].append(
                    Row(MILLION, f"{what}, {count:,} jobs", unit, {YHRM: figures}, None)
                )
    for what, (small, large) in rows.items():
        # Only a shrunken queue can fit in memory that the empty controller had touched.
        growth = large.median(YHRM) / many / (small.median(YHRM) / few or math.nan)
        target = Target(f"at most {MOST_GROWTH}x", growth <= MOST_GROWTH)
        yield from (small, large)
        yield Row(MILLION, f"{what}, growth of a job's cost", "x", {YHRM: [growth]}, target)


def measure(names: Sequence[str], setting: Setting) -> Iterator[Row]:
    """The first two cases share a queue, since filling Slurm's takes minutes."""
    if LIST in names or LAUNCH in names:
        yield from measure_beside_slurm(names, setting)
    if MILLION in names:
        yield from measure_growth(setting)
