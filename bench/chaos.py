"""Mixed jobs on nodes in network namespaces, while daemons are killed, paused and cut off."""

import contextlib
import os
import random
import signal
import subprocess
import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import clusters
import machine
from clusters import YHRM, Cluster, Shape
from report import Row, Target
from setting import Setting

(CHAOS,) = CASES = ("chaos",)

SHAPE, JOBS, ARRAY_SIZE = Shape(nodes=32, cpus=2), 5000, 10
KEYS = (
    "SlurmctldTimeout=3",
    "SlurmdTimeout=4",
    "MessageTimeout=2",
    "KillWait=1",
    "ReturnToService=2",
    "MinJobAge=3600",
    "MaxJobCount=100000",
)
NODES = [f"cn{number}" for number in range(SHAPE.nodes)]
ADDRESSES = {"ctl": "198.18.0.1", "backup": "198.18.0.3"}  # under yhcluster --netns
LONGEST_HARM_SECONDS, SETTLING_SECONDS = 7, 60
LINGER_SECONDS = 8  # for the connections that nodes keep in case they have more to report
MOST_IDLE_BERTHS = 5  # four that are vacant, and the spare supervisor's

NOTE = (
    "echo ${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}.${SLURM_ARRAY_TASK_ID:-0} "
    "${SLURM_RESTART_COUNT:-0} >>ran"
)
KINDS = (  # options, what follows the note, and weight
    ((), "true", 10),
    ((), "sleep 1", 4),
    (("-N3",), "yhrun sleep 0.2", 3),
    (("-n4",), "yhrun -n2 seq 1000 & yhrun -n2 true; wait", 2),
    ((f"--array=0-{ARRAY_SIZE - 1}",), "sleep 0.1", 1),
)


def inside(cluster: Cluster, host: str, *command: str) -> subprocess.CompletedProcess[str]:
    """Runs in a host's network, or with "" in that of the commands."""
    return subprocess.run(
        ["nsenter", f"--net={cluster.directory / host}/netns", *command],
        text=True,
        env=cluster.environment,
        cwd=cluster.directory,
        capture_output=True,
    )


def pid_of(cluster: Cluster, daemon: str) -> int:
    return int((cluster.directory / daemon / "pid").read_text())


class Saboteur:
    """Each of its threads harms one of its daemons at a time, and then mends the harm."""

    def __init__(self, cluster: Cluster) -> None:
        self.cluster, self.enough = cluster, threading.Event()
        self.harms: Counter[str] = Counter()
        # So that a rule can come before the one that delivers to the hub's own addresses.
        self.ip("ctl", "rule add pref 100 table local")
        self.ip("ctl", "rule del pref 0")

    def ip(self, host: str, words: str) -> None:
        inside(self.cluster, host, "ip", *words.split()).check_returncode()

    @contextlib.contextmanager
    def killed(self, daemon: str) -> Iterator[None]:
        os.kill(pid_of(self.cluster, daemon), signal.SIGKILL)
        yield
        # A node that cannot register yet has started all the same.
        clusters.wait_until(lambda: self.start(daemon), f"{daemon} to start", pause=0.2)

    def start(self, daemon: str) -> bool:
        done = subprocess.run(
            ["yhcluster", "start", daemon],
            env=self.cluster.environment,
            capture_output=True,
            text=True,
        )
        return done.returncode == 0 or "already running" in done.stderr

    @contextlib.contextmanager
    def paused(self, daemon: str) -> Iterator[None]:
        pid = pid_of(self.cluster, daemon)
        os.kill(pid, signal.SIGSTOP)
        yield
        os.kill(pid, signal.SIGCONT)

    @contextlib.contextmanager
    def cut_off(self, daemon: str) -> Iterator[None]:
        """A controller can then answer nobody, and still give orders and write the state."""
        host = "ctl" if daemon in ADDRESSES else daemon
        rule = f"from {ADDRESSES[daemon]} sport 6817" if daemon in ADDRESSES else ""
        self.ip(host, f"rule add pref 10 {rule} blackhole")
        yield
        self.ip(host, f"rule del pref 10 {rule} blackhole")

    def harass(self, seed: int, daemons: Sequence[str], calm_seconds: float) -> None:
        chance = random.Random(seed)
        while not self.enough.wait(chance.uniform(0, calm_seconds)):
            daemon = chance.choice(daemons)
            is_munge = daemon == "munge"  # which all share, and which has no network
            harm = chance.choice([self.killed, self.paused, self.cut_off][: 3 - is_munge])
            self.harms["node" if daemon in NODES else daemon] += 1
            with harm(daemon):
                time.sleep(chance.uniform(0.1, 1 if is_munge else LONGEST_HARM_SECONDS))


def submit_all(cluster: Cluster, jobs: int) -> tuple[set[str], int]:
    """Returns the jobs and tasks that were acknowledged, and how many submissions failed."""
    chance, failures = random.Random(0), 0
    acknowledged: set[str] = set()
    while len(acknowledged) < jobs:
        options, work, _ = chance.choices(KINDS, [weight for *_, weight in KINDS])[0]
        done = inside(
            cluster,
            "",
            "yhbatch",
            "--parsable",
            "-o",
            "/dev/null",
            *options,
            f"--wrap={NOTE}; {work}",
        )
        tasks = ARRAY_SIZE if any("array" in option for option in options) else 1
        if done.returncode != 0:
            failures += 1
            time.sleep(0.2)
            continue
        fresh = {f"{done.stdout.strip()}.{task}" for task in range(tasks)}
        if fresh & acknowledged:
            raise clusters.Failure(f"{CHAOS}: the id {done.stdout.strip()} was given twice")
        acknowledged |= fresh
    return acknowledged, failures


def ask(cluster: Cluster, *command: str) -> list[str]:
    done = inside(cluster, "", *command)
    return done.stdout.split() if done.returncode == 0 else [done.stderr]


def has_nearly_drained(cluster: Cluster) -> bool:
    done = inside(cluster, "", "yhqueue", "-h")
    return done.returncode == 0 and done.stdout.count("\n") < SHAPE.nodes


def berths_of(spool: Path) -> set[str]:
    """Each has a socket and cgroups, and a node keeps a few for its next steps."""
    return {path.name for path in (spool / "supervisors").iterdir() if path.name.isdigit()}


def stray_cgroups(spool: Path) -> int:
    berths = berths_of(spool)
    groups = {path.name for path in spool.glob("cgroup*/*")}
    return sum(map(str.isdigit, groups - berths)) + max(len(berths) - MOST_IDLE_BERTHS, 0)


def holdings(cluster: Cluster) -> dict[str, int]:
    """What an idle cluster has of each thing that could leak."""
    networks = {(cluster.directory / node / "netns").stat().st_ino for node in NODES}
    spools = [cluster.directory / node / "spool" for node in NODES]
    processes = 0
    for process in machine.PROC.glob("[0-9]*"):
        with contextlib.suppress(OSError):
            processes += (process / "ns/net").stat().st_ino in networks
    descriptors = sum(
        len(os.listdir(machine.PROC / f"{pid_of(cluster, daemon)}/fd"))
        for daemon in (*NODES, *ADDRESSES)
    )
    return {
        "processes": processes,
        "cgroups": sum(map(stray_cgroups, spools)),
        "descriptors": descriptors - sum(len(berths_of(spool)) for spool in spools),
        "CPUs": int(ask(cluster, "yhinfo", "-h", "-o", "%C")[0].split("/")[0]),
    }


def settle(cluster: Cluster) -> dict[str, int]:
    """Every node runs a job, so that it is as warm as it was for the first count."""
    deadline = time.monotonic() + SETTLING_SECONDS
    while ask(cluster, "yhqueue", "-h", "-o", "%i") and time.monotonic() < deadline:
        time.sleep(0.5)
    for node in NODES:
        inside(
            cluster,
            "",
            "timeout",
            "60",
            "yhbatch",
            "-W",
            "-w",
            node,
            "-o",
            "/dev/null",
            "--wrap=yhrun true",
        )
    time.sleep(LINGER_SECONDS)
    return holdings(cluster)


def verdict(work: str, count: int) -> Row:
    return Row(CHAOS, work, "", {YHRM: [count]}, Target("0", count == 0))


def run_storm(cluster: Cluster, jobs: int) -> Iterator[Row]:
    before, saboteur = settle(cluster), Saboteur(cluster)
    victims = ((["ctl", "ctl", "backup"], 6), (["munge"], 20), (NODES[:16], 1), (NODES[16:], 1))
    with ThreadPoolExecutor(len(victims)) as threads:
        working = [
            threads.submit(saboteur.harass, seed, *each) for seed, each in enumerate(victims)
        ]
        try:
            acknowledged, failures = submit_all(cluster, jobs)
            clusters.wait_until(lambda: has_nearly_drained(cluster), "a short queue", pause=1)
        finally:
            saboteur.enough.set()
        for each in working:
            each.result()
    after = settle(cluster)

    runs = Counter((cluster.directory / "ran").read_text().splitlines())
    lost = acknowledged - {run.split()[0] for run in runs}
    terms = sum(
        (cluster.directory / name / "log").read_text().count(" is listening on ")
        for name in ADDRESSES
    )
    harms = ", ".join(f"{count} of {name}" for name, count in sorted(saboteur.harms.items()))
    yield Row(
        CHAOS,
        f"jobs acknowledged, with faults: {harms}",
        "",
        {YHRM: [len(acknowledged)]},
        None,
        f"{terms - 1} changes of controller, {failures} submissions refused, "
        f"{sum(not run.endswith(' 0') for run in runs)} runs after a requeue",
    )
    yield verdict("of those, jobs that never ran", len(lost))
    yield verdict("runs that began twice", sum(count > 1 for count in runs.values()))
    yield verdict("jobs that have not ended", len(ask(cluster, "yhqueue", "-h", "-o", "%i")))
    for thing in before:
        yield verdict(f"{thing} leaked", max(after[thing] - before[thing], 0))


def measure(names: Sequence[str], setting: Setting) -> Iterator[Row]:
    if CHAOS not in names:
        return
    lines = [f"--set={key}" for key in KEYS]
    manager = clusters.yhrm(setting.build, "--netns", "--backup", *lines)
    with clusters.side_by_side([manager], SHAPE, setting.state) as (cluster,):
        broken = False
        for row in run_storm(cluster, setting.shrunk(JOBS)):
            broken |= bool(row.target and not row.target.is_met)
            yield row
        if broken:
            raise clusters.Failure(f"{CHAOS}: a promise was broken")
