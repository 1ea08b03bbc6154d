"""The timed cases, with the ratio to Slurm that each should reach."""

from collections.abc import Sequence
from dataclasses import dataclass

from clusters import YHRM, Shape
from report import Row, Target

LINE_BYTES = 80
OUTPUT_LINES = 128_000_000 // LINE_BYTES
SCALING_FROM, SCALING_TO, SCALING_LIMIT = 64, 1024, 1.3


@dataclass(frozen=True)
class Mpi:
    name: str
    slurm_kind: str  # for srun's --mpi
    launcher: tuple[str, ...]  # its own, up to the number of ranks


MPICH = Mpi("mpich", "pmi2", ("/usr/bin/mpiexec.hydra", "-launcher", "fork", "-n"))
OPEN_MPI = Mpi("openmpi", "pmix",
               ("/usr/bin/mpirun.openmpi", "--oversubscribe", "--bind-to", "none", "-n"))


@dataclass(frozen=True)
class Case:
    name: str
    work: str
    shape: Shape  # of the cluster; cases of one shape share it
    nodes: int
    tasks: int
    speedup: float | None  # the target
    repeat: int
    helper: tuple[str, ...] = ()  # a program of helpers/ and its arguments, in place of `true`
    lines: int = 0  # that all tasks together write
    labelled: bool = False
    uses_pmi: bool = False
    mpi: Mpi | None = None
    burst: int = 1  # launches in a row; more than one are timed until every node is idle again


def launch(nodes: int, speedup: float | None, repeat: int) -> Case:
    return Case(f"launch:{nodes}", f"true on {nodes:,} node{'s' * (nodes > 1)}", Shape(nodes, 2),
                nodes, nodes, speedup, repeat)


def output(nodes: int, tasks: int, labelled: bool) -> Case:
    flag = "-l" * labelled
    return Case(f"output:{tasks}{flag}", f"128 MB from {tasks} task{'s' * (tasks > 1)} {flag}",
                Shape(16, 64), nodes, tasks, speedup=10, repeat=5,
                helper=("lines", str(OUTPUT_LINES // tasks)), lines=OUTPUT_LINES, labelled=labelled)


def start_mpi(mpi: Mpi, ranks: int) -> Case:
    """On one node, which is all that the library's own launcher has here."""
    return Case(f"mpi:{mpi.name}-{ranks}", f"{ranks} ranks, MPI_Init to MPI_Finalize",
                Shape(16, 64), nodes=1, tasks=ranks, speedup=None, repeat=5,
                helper=(f"world-{mpi.name}", str(ranks)), mpi=mpi)


CASES = [
    launch(1, speedup=8, repeat=31),
    launch(16, speedup=10, repeat=15),
    launch(64, speedup=None, repeat=9),
    launch(256, speedup=10, repeat=7),
    launch(1024, speedup=10, repeat=5),
    Case("launch:burst", "20 in a row on 64 nodes, until idle", Shape(64, 2),
         nodes=64, tasks=64, speedup=8, repeat=5, burst=20),
    Case("dense", "1,024 tasks on 16 nodes", Shape(16, 64),
         nodes=16, tasks=1024, speedup=4, repeat=7),
    output(nodes=1, tasks=1, labelled=False),
    output(nodes=1, tasks=1, labelled=True),
    output(nodes=16, tasks=64, labelled=False),
    output(nodes=16, tasks=64, labelled=True),
    Case("pmi", "1,024 ranks on 64 nodes: put, fence, 16 gets", Shape(64, 16),
         nodes=64, tasks=1024, speedup=5, repeat=5, helper=("exchange", "1024"), uses_pmi=True),
    *(start_mpi(mpi, ranks) for mpi in (MPICH, OPEN_MPI) for ranks in (4, 16, 64)),
]


def scaling(rows: Sequence[Row]) -> list[Row]:
    """The cost of a node in the largest launch over that in a small one, if both were measured."""
    by_name = {row.name: row for row in rows}
    small, large = by_name.get(f"launch:{SCALING_FROM}"), by_name.get(f"launch:{SCALING_TO}")
    if not small or not large:
        return []
    growth = {
        side: [large.median(side) / SCALING_TO / (small.median(side) / SCALING_FROM)]
        for side in large.samples
    }
    target = Target(f"at most {SCALING_LIMIT}x", is_met=growth[YHRM][0] <= SCALING_LIMIT)
    work = f"cost per node at {SCALING_TO:,} over that at {SCALING_FROM}"
    return [Row("launch", work, "x", growth, target)]
