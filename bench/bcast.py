"""Broadcasts of a file: on loopback beside sbcast, on slow links, and what memory they take."""

import contextlib
import shutil
import statistics
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import clusters
import machine
import scratch
from clusters import YHRM, Cluster, Failure, Shape
from report import FLOOR, Row, Samples, Target, ratio_target
from scratch import Scratch
from setting import Setting

MB = 1_000_000
TMPFS = Path("/dev/shm")
REPEAT = 5

LOOPBACK_BYTES, SPEEDUP = 100 * MB, 3
LINK_BYTES, LINK_MEGABITS, LINK_LIMIT, AGAIN_PARTS = 20 * MB, 50, 1.3, 5
LINK_MILLISECONDS = LINK_BYTES * 8 / LINK_MEGABITS / 1000
FIRST_NODE_ADDRESS = "198.18.1.1"  # under yhcluster --netns
LARGE_BYTES, LARGE_NODES, MEMORY_LIMIT_MB = 5_000 * MB, 3, 32
WATCH_PAUSE_SECONDS = 0.02


class Job:
    """An allocation of all of a cluster's nodes. It ends with the cluster."""

    def __init__(self, cluster: Cluster, files: Scratch) -> None:
        self.cluster, self.files = cluster, files
        cluster.run(["salloc", "--no-shell", f"-N{cluster.shape.nodes}"])
        self.id = cluster.run(["squeue", "-h", "-o", "%i"]).strip()

    def broadcast_command(self, name: str, *more: str) -> list[str]:
        manager = self.cluster.manager
        program, *options = manager.broadcaster
        path = shutil.which(program, path=self.cluster.environment["PATH"])
        if not path:
            raise Failure(f"{self.cluster.directory}/env does not put {program} on PATH")
        destination = self.files.root / manager.own_folder / name
        return [path, *options, *more, "-j", self.id, str(self.files.source), str(destination)]


@contextlib.contextmanager
def jobs_on(files: Scratch, setting: Setting, *options: str,
            with_slurm: bool = False) -> Iterator[list[Job]]:
    """yhrm's comes first. Its nodes keep their caches beside their copies, as under one /tmp."""
    managers = [clusters.yhrm(setting.build, f"--set=TmpFS={files.root}/%n", *options)]
    if with_slurm:
        managers.append(clusters.slurm(setting.tools, files.root))
    with clusters.side_by_side(managers, Shape(len(files.folders), 2), setting.state) as running:
        for cluster in running:
            setting.note(cluster.describe())
        yield [Job(cluster, files) for cluster in running]


class Stopwatch:
    def __init__(self, setting: Setting) -> None:
        self.program = str(setting.build / "bench/bin/stopwatch")
        self.disturbed = 0

    def time(self, cluster: Cluster, command: Sequence[str]) -> float:
        """Milliseconds, in the cluster's environment and network."""
        self.disturbed += not machine.wait_until_quiet()
        return int(cluster.run([self.program, "1", *command]).split()[0]) / 1e6

    def time_broadcast(self, job: Job, name: str, *options: str) -> float:
        milliseconds = self.time(job.cluster, job.broadcast_command(name, *options))
        job.files.check(name)
        return milliseconds

    def caveat(self) -> str:
        return f"{self.disturbed} runs began on a busy machine" if self.disturbed else ""


def time_local_copies(watch: Stopwatch, job: Job) -> float:
    """One `cp` for each node, as many at a time as there are CPUs."""
    files = job.files
    listing = files.root / "copies"
    listing.write_text("".join(f"{folder}/copy\n" for folder in files.folders))
    command = ["/usr/bin/xargs", f"--arg-file={listing}", "--max-args=1",
               f"--max-procs={machine.cpu_count()}", "cp", str(files.source)]
    milliseconds = watch.time(job.cluster, command)
    files.check("copy")
    return milliseconds


def on_loopback(nodes: int, setting: Setting) -> list[Row]:
    watch = Stopwatch(setting)
    with (scratch.made(TMPFS, nodes, LOOPBACK_BYTES) as files,
          jobs_on(files, setting, with_slurm=setting.with_slurm) as jobs):
        sides = {job.cluster.manager.name: partial(watch.time_broadcast, job, "copy")
                 for job in jobs}
        sides[FLOOR] = partial(time_local_copies, watch, jobs[0])
        samples: Samples = {side: [] for side in sides}
        for turn in range(setting.repeat or REPEAT):
            for side in sides if turn % 2 == 0 else reversed(sides):
                files.renew()
                samples[side].append(sides[side]())
    return [Row(f"bcast:{nodes}", f"{LOOPBACK_BYTES // MB} MB to {nodes} nodes, on tmpfs", "ms",
                samples, ratio_target(samples, SPEEDUP), watch.caveat())]


def time_one_link(watch: Stopwatch, job: Job, setting: Setting) -> float:
    """A plain TCP copy from the commands' namespace to the first node's."""
    cluster, files = job.cluster, job.files
    milliseconds = watch.time(cluster, [
        str(setting.build / "bench/bin/pour"), str(files.source), str(files.folders[0] / "poured"),
        str(cluster.directory / "cn0/netns"), FIRST_NODE_ADDRESS])
    files.check("poured", nodes=1)
    return milliseconds


def on_links(nodes: int, setting: Setting) -> list[Row]:
    watch = Stopwatch(setting)
    first, again, elsewhere, floor = [], [], [], []
    with (scratch.made(TMPFS, nodes, LINK_BYTES, copies=2) as files,
          jobs_on(files, setting, "--netns", f"--rate={LINK_MEGABITS}mbit") as (job,)):
        for _ in range(setting.repeat or REPEAT):
            files.renew()
            first.append(watch.time_broadcast(job, "copy"))
            again.append(watch.time_broadcast(job, "copy", "--force"))
            elsewhere.append(watch.time_broadcast(job, "again"))
            floor.append(time_one_link(watch, job, setting))

    name, usual = f"bcast:links-{nodes}", statistics.median(first)
    return [
        Row(name, f"{LINK_BYTES // MB} MB to {nodes} nodes, on {LINK_MEGABITS} Mbit/s links", "ms",
            {YHRM: first, FLOOR: floor},
            Target(f"within {LINK_LIMIT}x of {LINK_MILLISECONDS:,.0f} ms",
                   is_met=usual <= LINK_LIMIT * LINK_MILLISECONDS), watch.caveat()),
        *(Row(name, f"the same file again, {where}", "ms", {YHRM: repeats},
              Target(f"1/{AGAIN_PARTS} of the first",
                     is_met=statistics.median(repeats) <= usual / AGAIN_PARTS))
          for where, repeats in (("over itself", again), ("to a new name", elsewhere))),
    ]


def watch_supervisors(job: Job) -> float:
    """Broadcasts, and returns the greatest peak, in MB, of the supervisors that write a copy."""
    peaks: dict[int, int] = {}
    served: set[Path] = set()
    with ThreadPoolExecutor() as background:
        broadcast = background.submit(job.cluster.run, job.broadcast_command("copy"))
        while not broadcast.done():
            for process in machine.processes_in_namespace():
                if process.name != job.cluster.manager.supervisor:
                    continue
                with contextlib.suppress(OSError, IndexError):  # it has just ended
                    folders = {file.parent for file in machine.open_files(process.pid)}
                    if (own := folders.intersection(job.files.folders)) or process.pid in peaks:
                        peaks[process.pid] = machine.peak_resident_bytes(process.pid)
                        served |= own
            time.sleep(WATCH_PAUSE_SECONDS)
        broadcast.result()
    if len(served) != len(job.files.folders):
        raise Failure(f"bcast: saw a supervisor write on only {len(served)} nodes")
    return max(peaks.values()) / MB


def in_memory(setting: Setting) -> list[Row]:
    peaks = []
    with (scratch.made(setting.state, LARGE_NODES, LARGE_BYTES) as files,
          jobs_on(files, setting) as (job,)):
        for _ in range(setting.repeat or 1):
            files.renew()
            peaks.append(watch_supervisors(job))
            files.check("copy")
    work = f"supervisor's peak resident size, {LARGE_BYTES / 1e9:g} GB to {LARGE_NODES} nodes"
    return [Row("bcast:memory", work, "MB", {YHRM: peaks},
                Target(f"under {MEMORY_LIMIT_MB} MB", is_met=max(peaks) < MEMORY_LIMIT_MB))]


CASES: dict[str, Callable[[Setting], list[Row]]] = {
    **{f"bcast:{nodes}": partial(on_loopback, nodes) for nodes in (16, 64)},
    **{f"bcast:links-{nodes}": partial(on_links, nodes) for nodes in (16, 64)},
    "bcast:memory": in_memory,
}


def measure(name: str, setting: Setting) -> list[Row]:
    print(f"measuring {name}", file=sys.stderr)
    return CASES[name](setting)
