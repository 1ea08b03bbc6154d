"""Starts, drives and stops a local cluster of either resource manager."""

import contextlib
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

YHRM, SLURM = "yhrm", "Slurm"
TIMEOUT_SECONDS = 600

# A launch carries its environment to every node, so the caller's must not leak into the figures.
ENVIRONMENT = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "HOME": "/", "LANG": "C"}


class Failure(Exception):
    """Something did not do its work, so no figure would mean anything."""


@dataclass(frozen=True)
class Shape:
    nodes: int
    cpus: int


@dataclass(frozen=True)
class Manager:
    """All that differs between the two."""
    name: str
    up: Callable[[Path, Shape], list[str]]
    down: Callable[[Path], list[str]]
    launcher: str
    pmi_options: tuple[str, ...]
    broadcaster: tuple[str, ...]  # with its options
    own_folder: str  # in a broadcast's destination: each node's own among the scratch folders
    way_in: Callable[[Path], list[str]]  # goes before a command, to take it to the nodes' network
    controller_pid: str  # a file in the cluster's folder
    node_daemon: str
    supervisor: str
    about: tuple[tuple[str, ...], ...]  # commands whose output describes a running cluster


def yhrm(build: Path, *options: str) -> Manager:
    """`options` are for yhcluster."""
    tool = str(build / "bin/yhcluster")
    return Manager(
        name=YHRM,
        up=lambda directory, shape: [tool, "up", "--dir", str(directory), *options,
                                     "--nodes", str(shape.nodes), "--cpus", str(shape.cpus)],
        down=lambda directory: [tool, "down", "--dir", str(directory)],
        launcher="yhrun", pmi_options=(), node_daemon="yhd", supervisor="yhstepd",
        broadcaster=("yhbcast",), own_folder="%N", controller_pid="ctl/pid",
        way_in=lambda directory: [tool, "enter", f"--dir={directory}"] * ("--netns" in options),
        about=(("yhinfo", "--version"), ("yhinfo", "-h", "-O", "paths:200")),
    )


def slurm(tools: Path, scratch: Path | None = None) -> Manager:
    tool = str(tools / "slurm-peer")
    up = ["env", f"SLURM_PEER_SCRATCH={scratch or ''}", tool, "up"]
    return Manager(
        name=SLURM,
        up=lambda directory, shape: [*up, str(directory), str(shape.nodes), str(shape.cpus)],
        down=lambda directory: [tool, "down", str(directory)],
        launcher="srun", pmi_options=("--mpi=pmi2",), node_daemon="slurmd",
        supervisor="slurmstepd", about=(("sinfo", "--version"),), controller_pid="slurmctld.pid",
        # A narrow tree measured faster than the default one, and no other block size did.
        broadcaster=("sbcast", "--fanout=2"), own_folder="own", way_in=lambda directory: [],
    )


def with_variable(manager: Manager, assignment: str) -> Manager:
    return replace(
        manager, up=lambda directory, shape: ["env", assignment, *manager.up(directory, shape)])


def run(command: Sequence[str], environment: dict[str, str], directory: Path) -> str:
    """The command's output. It goes through files, since a daemon might keep a pipe open."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        status = subprocess.run(command, env=environment, cwd=directory, stdin=subprocess.DEVNULL,
                                stdout=output, stderr=errors, timeout=TIMEOUT_SECONDS).returncode
        if status != 0:
            errors.seek(0)
            raise Failure(f"'{' '.join(command)}' ended with {status}:\n{errors.read(2000)}")
        output.seek(0)
        return output.read()


def wait_until(condition: Callable[[], bool], what: str, pause: float) -> None:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise Failure(f"gave up waiting for {what}")
        time.sleep(pause)


class Cluster:
    """One that is up."""

    def __init__(self, manager: Manager, shape: Shape, directory: Path) -> None:
        self.manager, self.shape, self.directory = manager, shape, directory
        listing = run(["bash", "-c", ". ./env && exec env -0"], ENVIRONMENT, directory)
        self.environment = dict(item.split("=", 1) for item in listing.split("\0") if item)

    def run(self, command: Sequence[str]) -> str:
        way_in = self.manager.way_in(self.directory)
        return run([*way_in, *command], self.environment, self.directory)

    def launch_command(self, nodes: int, tasks: int, words: Sequence[str]) -> list[str]:
        launcher = shutil.which(self.manager.launcher, path=self.environment["PATH"])
        if not launcher:
            raise Failure(f"{self.directory}/env does not put {self.manager.launcher} on PATH")
        # Left to choose, a manager may fill the first nodes and give the rest one task each.
        return [launcher, f"-N{nodes}", f"-n{tasks}", f"--ntasks-per-node={tasks // nodes}", *words]

    def wait_until_idle(self) -> None:
        def is_idle() -> bool:
            states = self.run(["sinfo", "-h", "-o", "%D %T"])
            return states.split() == [str(self.shape.nodes), "idle"]

        wait_until(is_idle, f"{self.manager.name}'s nodes to be idle", pause=0.002)

    def describe(self) -> str:
        return "; ".join(" ".join(self.run(command).split()) for command in self.manager.about)


@contextlib.contextmanager
def started(manager: Manager, shape: Shape, directory: Path) -> Iterator[Cluster]:
    print(f"starting {manager.name} on {shape.nodes} nodes of {shape.cpus} CPUs", file=sys.stderr)
    os.sync()  # or what an earlier row has left to write would slow this one's commits
    try:
        run(manager.up(directory, shape), ENVIRONMENT, directory.parent)
        yield Cluster(manager, shape, directory)
    finally:
        # If `up` failed there may be nothing to stop, and its failure is the one to show.
        subprocess.run(manager.down(directory), env=ENVIRONMENT, stdout=subprocess.DEVNULL)


@contextlib.contextmanager
def side_by_side(managers: Sequence[Manager], shape: Shape, state: Path) -> Iterator[list[Cluster]]:
    """A cluster of each manager. Their folder is kept, for its logs, if anything goes wrong."""
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))  # srun needs one a node
    parent = Path(tempfile.mkdtemp(prefix="yhrm-bench-", dir=state))
    os.chmod(parent, 0o755)  # munged insists that everyone can reach its socket
    try:
        with contextlib.ExitStack() as stack:
            yield [stack.enter_context(started(manager, shape, parent / manager.name))
                   for manager in managers]
    except BaseException:
        print(f"the clusters' logs are in {parent}", file=sys.stderr)
        raise
    shutil.rmtree(parent)
