"""What a row needs that starts clusters of its own."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import clusters
from clusters import Cluster, Failure, Manager


@dataclass(frozen=True)
class Reading:
    """What helpers/stopwatch.c says of all its runs together."""
    milliseconds: float
    lines: int


@dataclass(frozen=True)
class Setting:
    build: Path
    tools: Path
    state: Path
    with_slurm: bool
    repeat: int | None
    note: Callable[[str], None]
    shrink: int

    def managers(self) -> list[Manager]:
        return [clusters.yhrm(self.build), *[clusters.slurm(self.tools)] * self.with_slurm]

    def shrunk(self, jobs: int) -> int:
        return max(jobs // self.shrink, 1)

    def time(self, cluster: Cluster, command: Sequence[str], runs: int = 1) -> Reading:
        program = shutil.which(command[0], path=cluster.environment["PATH"])
        if not program:
            raise Failure(f"{cluster.directory}/env does not put {command[0]} on PATH")
        stopwatch = str(self.build / "bench/bin/stopwatch")
        nanoseconds, _, lines = cluster.run([stopwatch, str(runs), program, *command[1:]]).split()
        return Reading(int(nanoseconds) / 1e6, int(lines))
