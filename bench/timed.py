"""Times a case on each cluster and on none, in turns, and checks that every run did its work."""

import re
import sys
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import clusters
import machine
from cases import LINE_BYTES, Case
from clusters import Cluster, Failure
from report import FLOOR, Row, fastest_target, ratio_target

# Alike for every launcher: there is only loopback, and there are more ranks than CPUs.
MPI_ENVIRONMENT = {
    "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,vader", "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
}


@dataclass(frozen=True)
class Contender:
    name: str
    command: list[str]
    cluster: Cluster | None  # the floor has none


def find_contenders(case: Case, running: Sequence[Cluster], helpers: Path) -> list[Contender]:
    program = [str(helpers / case.helper[0]), *case.helper[1:]] if case.helper else ["/bin/true"]
    contenders = []
    for cluster in running:
        options = ["-l"] if case.labelled else []
        if case.uses_pmi:
            options += cluster.manager.pmi_options
        if case.mpi and cluster.manager.name == clusters.SLURM:
            options.append(f"--mpi={case.mpi.slurm_kind}")
        command = cluster.launch_command(case.nodes, case.tasks, options + program)
        contenders.append(Contender(cluster.manager.name, command, cluster))
    if case.mpi:
        contenders.append(Contender(FLOOR, [*case.mpi.launcher, str(case.tasks), *program], None))
    elif not case.uses_pmi:  # nobody would serve it
        command = [str(helpers / "spawn"), str(case.tasks), *program]
        contenders.append(Contender(FLOOR, command, None))
    return contenders


def check_layout(case: Case, cluster: Cluster) -> None:
    """`true` leaves no trace, so first show that the same request starts every rank in place."""
    script = 'echo "$SLURM_PROCID $SLURMD_NODENAME"'
    output = cluster.run(cluster.launch_command(case.nodes, case.tasks, ["sh", "-c", script]))
    places = re.findall(r"^(\d+) (\S+)$", output, re.M)
    ranks = sorted(int(rank) for rank, _ in places)
    tasks_by_node = list(Counter(node for _, node in places).values())
    if ranks != list(range(case.tasks)) or tasks_by_node != [case.tasks // case.nodes] * case.nodes:
        raise Failure(f"{case.name}: {cluster.manager.name} started {len(ranks)} tasks "
                      f"as {tasks_by_node}, not {case.tasks} evenly on {case.nodes} nodes")


def check_output(case: Case, contender: Contender, byte_count: int, line_count: int) -> None:
    if case.labelled and contender.cluster:
        # Slurm now and then breaks a line in two, and labels both parts.
        label_bytes = byte_count - line_count - case.lines * (LINE_BYTES - 1)
        is_whole = (line_count >= case.lines
                    and len("0: ") <= label_bytes / line_count <= len(f"{case.tasks}: "))
    else:
        is_whole = (line_count, byte_count) == (case.lines, case.lines * LINE_BYTES)
    if not is_whole:
        raise Failure(f"{case.name}: {contender.name} delivered {line_count} lines "
                      f"in {byte_count} bytes; {case.lines} lines were written")


def time_once(case: Case, contender: Contender, helpers: Path) -> float:
    """Milliseconds."""
    cluster = contender.cluster
    command = [str(helpers / "stopwatch"), str(case.burst), *contender.command]
    forks_before = machine.fork_count()
    environment = cluster.environment if cluster else {}
    if case.mpi:
        environment = {**clusters.ENVIRONMENT, **environment, **MPI_ENVIRONMENT}
    figures = clusters.run(command, environment, cluster.directory if cluster else helpers)
    nanoseconds, byte_count, line_count = map(int, figures.split())
    if cluster and case.burst > 1:
        start = time.perf_counter_ns()
        cluster.wait_until_idle()
        nanoseconds += time.perf_counter_ns() - start

    if machine.fork_count() - forks_before < case.tasks * case.burst:
        raise Failure(f"{case.name}: {contender.name} made fewer processes than there are tasks")
    check_output(case, contender, byte_count, line_count)
    return nanoseconds / 1e6


def settle(running: Sequence[Cluster]) -> bool:
    """Keeps what one run left to do out of the next. False if the machine would not go quiet."""
    for cluster in running:
        cluster.wait_until_idle()
    return machine.wait_until_quiet()


def measure(case: Case, running: Sequence[Cluster], helpers: Path, repeat: int | None) -> Row:
    print(f"measuring {case.name}", file=sys.stderr)
    for cluster in running:
        check_layout(case, cluster)  # which also warms it up
    contenders = find_contenders(case, running, helpers)
    samples: dict[str, list[float]] = {contender.name: [] for contender in contenders}
    disturbed = 0
    for turn in range(repeat or case.repeat):
        for contender in contenders if turn % 2 == 0 else reversed(contenders):
            disturbed += not settle(running)
            samples[contender.name].append(time_once(case, contender, helpers))

    target = ratio_target(samples, case.speedup) if case.speedup else None
    if case.mpi:
        target = fastest_target(samples)
    caveat = f"{disturbed} runs began on a busy machine" if disturbed else ""
    return Row(case.name, case.work, "ms", samples, target, caveat)
