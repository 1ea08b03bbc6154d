"""What a node's daemon and a supervisor cost while a step does nothing: memory and wake-ups."""

import contextlib
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence

import machine
from clusters import TIMEOUT_SECONDS, YHRM, Cluster, Failure, Shape, wait_until
from report import Row, Samples, Target, ratio_target

SHAPE = Shape(nodes=64, cpus=2)
SETTLE_SECONDS = 5
# The controller's pings are further apart than all the windows together, so they can fall into
# only one of them, which the median leaves out.
WINDOWS, WINDOW_SECONDS = 3, 10

DAEMON, SUPERVISOR = "node daemon", "supervisor"


def find_processes(cluster: Cluster) -> dict[str, list[int]]:
    """The pids in each role. A supervisor that is kept ready, with no task, is the daemon's."""
    manager = cluster.manager
    processes = machine.processes_in_namespace()
    parents_of_tasks = {process.parent for process in processes if process.name == "sleep"}
    roles: dict[str, list[int]] = {DAEMON: [], SUPERVISOR: []}
    for process in processes:
        if process.name == manager.supervisor and process.pid in parents_of_tasks:
            roles[SUPERVISOR].append(process.pid)
        elif process.name in (manager.node_daemon, manager.supervisor):
            roles[DAEMON].append(process.pid)
    return roles


@contextlib.contextmanager
def sleeping_step(cluster: Cluster) -> Iterator[None]:
    nodes = cluster.shape.nodes
    command = cluster.launch_command(nodes, nodes, ["sleep", str(TIMEOUT_SECONDS)])
    with subprocess.Popen(command, env=cluster.environment, cwd=cluster.directory,
                          stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as launcher:
        def is_running() -> bool:
            if launcher.poll() is not None:
                raise Failure(f"idle: '{' '.join(command)}' ended with {launcher.returncode}")
            return len(find_processes(cluster)[SUPERVISOR]) == nodes

        try:
            wait_until(is_running, f"a task on each of {cluster.manager.name}'s nodes", pause=0.1)
            yield
            if not is_running():
                raise Failure(f"idle: {cluster.manager.name}'s step lost tasks")
        finally:
            launcher.terminate()


def observe(running: Sequence[Cluster]) -> tuple[dict[str, Samples], dict[str, Samples]]:
    """For each role, and per node: megabytes, and wake-ups in a window."""
    groups = [(cluster, role, pids)
              for cluster in running for role, pids in find_processes(cluster).items()]
    memory: dict[str, Samples] = defaultdict(lambda: defaultdict(list))
    wakeups: dict[str, Samples] = defaultdict(lambda: defaultdict(list))
    for cluster, role, pids in groups:
        if len(pids) < cluster.shape.nodes:
            raise Failure(f"idle: found only {len(pids)} of {cluster.manager.name}'s {role}s")
    for _ in range(WINDOWS):
        before = [machine.context_switches(pids) for _, _, pids in groups]
        time.sleep(WINDOW_SECONDS)
        for (cluster, role, pids), earlier in zip(groups, before):
            name, nodes = cluster.manager.name, cluster.shape.nodes
            wakeups[role][name].append((machine.context_switches(pids) - earlier).total() / nodes)
            memory[role][name].append(sum(map(machine.proportional_bytes, pids)) / nodes / 1e6)
    return memory, wakeups


def measure(running: Sequence[Cluster]) -> list[Row]:
    print("measuring idle", file=sys.stderr)
    with contextlib.ExitStack() as steps:
        for cluster in running:
            steps.enter_context(sleeping_step(cluster))
        time.sleep(SETTLE_SECONDS)
        memory, wakeups = observe(running)

    rows = []
    for role in DAEMON, SUPERVISOR:
        never_woke = Target("0", is_met=statistics.median(wakeups[role][YHRM]) == 0)
        rows += [
            Row("idle", f"{role}, proportional set size", "MB", memory[role],
                ratio_target(memory[role], 1)),
            Row("idle", f"{role}, wake-ups in {WINDOW_SECONDS} s", "", wakeups[role], never_woke),
        ]
    return rows
