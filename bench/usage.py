"""What accounting costs: a live query, one sample of many processes, and a job full of forks."""

import contextlib
import ctypes
import json
import os
import platform
import shutil
import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator

import clusters
import idle
import machine
from clusters import TIMEOUT_SECONDS, YHRM, Cluster, Failure, Shape, with_variable
from report import FLOOR, Row, Samples, Target, ratio_target
from setting import Setting

NODES, PROCESSES, FORKS = 64, 1000, 3000
QUERY_SPEEDUP, SAMPLE_SPEEDUP, MOST_SLOWDOWN = 5, 20, 0.01
ONE_NODE = Shape(nodes=1, cpus=2)


def stopwatch(setting: Setting) -> str:
    return str(setting.build / "bench/bin/stopwatch")


@contextlib.contextmanager
def one_node(setting: Setting, source: str) -> Iterator[Cluster]:
    manager = with_variable(clusters.yhrm(setting.build), f"YH_USAGE={source}")
    with clusters.side_by_side([manager], ONE_NODE, setting.state) as (cluster,):
        if f"usage={source}" not in cluster.describe():
            raise Failure(f"stat: the node does not use {source}: {cluster.describe()}")
        yield cluster


def query_of(cluster: Cluster, field: str) -> list[str]:
    """The command that shows one field of the only running step."""
    job = cluster.run(["squeue", "-h", "-t", "R", "-o", "%i"]).strip()
    program = shutil.which("sstat", path=cluster.environment["PATH"]) or "sstat"
    return [program, "-n", "-P", "-o", field, "-j", f"{job}.0"]


def measure_query(setting: Setting) -> list[Row]:
    managers = [clusters.yhrm(setting.build)]
    if setting.with_slurm:
        gathering = "SLURM_PEER_EXTRA=JobAcctGatherType=jobacct_gather/linux"
        managers.append(with_variable(clusters.slurm(setting.tools), gathering))
    samples: Samples = defaultdict(list)
    with contextlib.ExitStack() as stack:
        running = stack.enter_context(
            clusters.side_by_side(managers, Shape(NODES, 2), setting.state))
        for cluster in running:
            setting.note(cluster.describe())
            stack.enter_context(idle.sleeping_step(cluster))
        queries = [(cluster, query_of(cluster, "NTasks")) for cluster in running]
        for cluster, query in queries:
            if (tasks := cluster.run(query).strip()) != str(NODES):
                raise Failure(f"stat: {cluster.manager.name} counted '{tasks}' of {NODES} tasks")
        for turn in range(setting.repeat or 15):
            for cluster, query in queries if turn % 2 == 0 else reversed(queries):
                machine.wait_until_quiet()
                figures = cluster.run([stopwatch(setting), "1", *query])
                samples[cluster.manager.name].append(int(figures.split()[0]) / 1e6)
    return [Row("stat:query", f"live usage of a step on {NODES} nodes", "ms", samples,
                ratio_target(samples, QUERY_SPEEDUP))]


@contextlib.contextmanager
def sleepers(cluster: Cluster, count: int) -> Iterator[None]:
    """One task, with so many children."""
    script = f"for _ in {{1..{count}}}; do sleep {TIMEOUT_SECONDS} & done; wait"
    with subprocess.Popen(cluster.launch_command(1, 1, ["bash", "-c", script]),
                          env=cluster.environment, cwd=cluster.directory,
                          stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as launcher:
        def all_sleep() -> bool:
            if launcher.poll() is not None:
                raise Failure(f"stat: the step of sleepers ended with {launcher.returncode}")
            return sum(each.name == "sleep" for each in machine.processes_in_namespace()) == count

        try:
            clusters.wait_until(all_sleep, f"{count} processes", pause=0.1)
            yield
        finally:
            launcher.terminate()
    cluster.wait_until_idle()


def daemon_costs(cluster: Cluster, processes: int, repeat: int) -> list[float]:
    """The milliseconds of CPU that yhd spends on each query."""
    daemon = int((cluster.directory / "cn0/pid").read_text())
    costs = []
    with sleepers(cluster, processes):
        query = query_of(cluster, "MaxRSS")
        for _ in range(repeat):
            machine.wait_until_quiet()
            before = machine.cpu_nanoseconds(daemon)
            cluster.run(query)
            costs.append((machine.cpu_nanoseconds(daemon) - before) / 1e6)
    return costs


def measure_sample(setting: Setting) -> list[Row]:
    costs = {}
    for source in "ebpf", "proc":
        with one_node(setting, source) as cluster:
            costs[source] = daemon_costs(cluster, PROCESSES, setting.repeat or 15)
    speedup = statistics.median(costs["proc"]) / statistics.median(costs["ebpf"])
    work = f"yhd's CPU time for one query of {PROCESSES:,} processes"
    return [
        Row("stat:sample", f"{work}, by eBPF", "ms", {YHRM: costs["ebpf"]},
            Target(f"{SAMPLE_SPEEDUP}x /proc", speedup >= SAMPLE_SPEEDUP), f"{speedup:.1f}x"),
        Row("stat:sample", "the same by /proc", "ms", {YHRM: costs["proc"]}, None),
    ]


@contextlib.contextmanager
def timing_of_programs() -> Iterator[None]:
    """The kernel times eBPF programs for as long as a descriptor from BPF_ENABLE_STATS is open."""
    bpf, enable_stats = {"x86_64": 321, "aarch64": 280}[platform.machine()], 32
    run_time = ctypes.c_uint32(0)
    holder = ctypes.CDLL(None, use_errno=True).syscall(bpf, enable_stats, ctypes.byref(run_time), 4)
    if holder < 0:
        raise Failure(f"cannot time eBPF programs: {os.strerror(ctypes.get_errno())}")
    try:
        yield
    finally:
        os.close(holder)


def nanoseconds_in_programs() -> int:
    listed = subprocess.run(["bpftool", "--json", "prog", "show"], check=True, capture_output=True)
    return sum(program.get("run_time_ns", 0) for program in json.loads(listed.stdout)
               if program.get("name", "").startswith("yhrm"))


def measure_forks(setting: Setting) -> list[Row]:
    """Runs vary by far more than 1%, so the verdict goes by the kernel's timing of the programs.
    They run for the whole kernel, so each run has a cluster that is alone on it."""
    sides = [(YHRM, "ebpf"), (FLOOR, "proc")]
    samples: Samples = defaultdict(list)
    shares = []
    for turn in range(setting.repeat or 15):
        for side, source in sides if turn % 2 == 0 else reversed(sides):
            with one_node(setting, source) as cluster, timing_of_programs():
                machine.wait_until_quiet()
                job = cluster.launch_command(1, 1, [stopwatch(setting), str(FORKS), "/bin/true"])
                before = nanoseconds_in_programs()
                duration = int(cluster.run(job).split()[0])
                samples[side].append(duration / 1e6)
                if side == YHRM:
                    shares.append(100 * (nanoseconds_in_programs() - before) / duration)
    if min(shares) <= 0:
        raise Failure("the kernel counted no time in the eBPF programs")
    work = f"a task that runs true {FORKS:,} times; the floor has no eBPF"
    is_met = statistics.median(shares) < 100 * MOST_SLOWDOWN
    return [Row("stat:forks", work, "ms", samples, None),
            Row("stat:forks", "the share of that time spent in the eBPF programs", "%",
                {YHRM: shares}, Target(f"under {MOST_SLOWDOWN:.0%}", is_met))]


CASES = {"stat:query": measure_query, "stat:sample": measure_sample, "stat:forks": measure_forks}


def measure(name: str, setting: Setting) -> list[Row]:
    print(f"measuring {name}", file=sys.stderr)
    return CASES[name](setting)
