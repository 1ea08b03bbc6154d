"""A real local cluster, and the ways in which tests use it, look into it and harm it."""

import fcntl
import itertools
import os
import pwd
import re
import shlex
import shutil
import tempfile
from pathlib import Path

from processes import Command, arguments_of, children_of, kill, read_proc, wait_until

REPOSITORY = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("YH_BUILD", REPOSITORY / "build"))
SANITIZED = "YH_SANITIZE:BOOL=ON" in (BUILD / "CMakeCache.txt").read_text()

# In a task's script, this waits until the test calls Cluster.open_gate.
GATE = "flock -s gate true"
FOREVER = "exec sleep 600"

# The owner of a cluster that has no privilege. None stands for whoever runs the tests.
ORDINARY_USER = "nobody" if os.geteuid() == 0 else None


def nodes_named_in(text):
    """The numbers of all the nodes that a message mentions."""
    numbers = set()
    for ranges in re.findall(r"\bcn(\d+|\[[\d,-]+\])", text):
        for first, last in re.findall(r"(\d+)(?:-(\d+))?", ranges):
            numbers.update(range(int(first), int(last or first) + 1))
    return numbers


def own_cgroups():
    """Where this process's cgroups may be: under either layout of the v2 tree, and on v1."""
    groups = Path("/proc/self/cgroup").read_text()
    match = re.search(r"^0::/(.*)", groups, re.MULTILINE)
    mounts = "/sys/fs/cgroup", "/sys/fs/cgroup/unified"
    on_v1 = re.findall(r"^\d+:(memory|cpuset|devices):/(.*)", groups, re.MULTILINE)
    on_v2 = [Path(mount, match[1]) for mount in mounts] if match else []
    return on_v2 + [Path(mounts[0], *parts) for parts in on_v1]


class Site:
    """
    A folder with the programs in it, and a user's shell there. Every process that comes of it has
    the folder's name in its arguments or its environment, and is found by that.
    """

    def __init__(self, programs, io=None, owner=None, find_leaks=True):
        self.home = Path(tempfile.mkdtemp(dir=programs.parent))
        self.home.chmod(0o755)
        self.owner = owner
        if owner:
            shutil.chown(self.home, owner)
        shutil.copytree(programs, self.home / "bin", symlinks=True, copy_function=os.link)
        self.directory = self.home / "cluster"
        self._reports = self._make_folder("reports")
        self._serial = itertools.count()
        self._commands = []
        self._enter_new_folder()
        # gcc's UBSan ignores log_path beside ASan, so it aborts, and ASan reports that.
        log = f"log_path={self._reports}/report"
        self.environment = {
            "PATH": f"{self.home}/bin:{self.home}/bin/slurm:/usr/bin:/bin:/usr/sbin",
            "LC_ALL": "C",
            "SLURM_CONF": str(self.directory / "slurm.conf"),
            "YHCLUSTER_DIR": str(self.directory),
            "ASAN_OPTIONS": f"{log}:handle_abort=1:quarantine_size_mb=8",
            "UBSAN_OPTIONS": f"{log}:abort_on_error=1:print_stacktrace=1",
            **({"YH_IO": "epoll"} if io == "epoll" else {}),
        }
        self._no_leak_check = {"ASAN_OPTIONS": self.environment["ASAN_OPTIONS"] + ":detect_leaks=0"}
        if not find_leaks:
            self.environment.update(self._no_leak_check)

    def _make_folder(self, name):
        folder = self.home / name
        folder.mkdir()
        folder.chmod(0o777)
        return folder

    def _enter_new_folder(self):
        self.work = self._make_folder(f"work{next(self._serial)}")
        self._gate = open(self.work / "gate", "w")
        os.fchmod(self._gate.fileno(), 0o644)
        fcntl.flock(self._gate, fcntl.LOCK_EX)

    def open_gate(self):
        self._gate.close()

    def start(self, line, script=None, *, user=None, env=None, **options):
        """Starts a command line. A `script` is added to it as the program, for bash to run."""
        arguments = shlex.split(line) + (["bash", "-c", script] if script else [])
        options = {"cwd": self.work, "env": {**self.environment, **(env or {})}, **options}
        if user or self.owner:
            account = pwd.getpwnam(user or self.owner)
            options.update(user=account.pw_uid, group=account.pw_gid, extra_groups=[])
        self._commands.append(Command(arguments, self.work / f".{next(self._serial)}", **options))
        return self._commands[-1]

    def attempt(self, line, script=None, **options):
        return self.start(line, script, **options).wait()

    def run(self, line, script=None, **options):
        """Runs a command that must succeed and be silent on stderr."""
        return self.start(line, script, **options).succeed()

    def shell(self, script, **options):
        return self.run("", f"set -o pipefail; {script}", **options)

    def processes(self, program=None):
        mark = os.fsencode(f"{self.home}/")
        return [
            pid
            for pid in (int(name) for name in os.listdir("/proc") if name.isdigit())
            if (not program or read_proc(pid, "comm") == f"{program}\n".encode())
            and (mark in read_proc(pid, "cmdline") or mark in read_proc(pid, "environ"))
        ]

    def cgroups(self):
        """The nodes' own, which yhd names for its spool."""
        spools = [spool.stat() for spool in self.directory.glob("*/spool")]
        endings = tuple(f"-{spool.st_dev:x}.{spool.st_ino:x}" for spool in spools)
        groups = (group for parent in own_cgroups() for group in parent.glob("yhrm-*"))
        return [group for group in groups if group.name.endswith(endings)]

    def _end_commands(self):
        while self._commands:
            self._commands.pop().discard()
        self.open_gate()

    def _check_sanitizers(self):
        reports = "\n".join(file.read_text(errors="replace") for file in self._reports.iterdir())
        # The leak checker says this when its process is killed, and it is no finding.
        reports = re.sub(r"==\d+==Unable to get registers from thread \d+\.", "", reports).strip()
        assert not reports, f"a sanitizer reports:\n{reports}"

    def close(self):
        """Ends whatever runs, and fails if anything is left or a sanitizer has spoken."""
        try:
            self._end_commands()
            if (self.directory / "yhcluster.nodes").exists():
                self.run("yhcluster down")
            wait_until(
                lambda: not self.processes(),
                lambda: f"the end of {[arguments_of(pid) for pid in self.processes()]}",
            )
            assert self.cgroups() == []
        finally:
            kill(*self.processes())
            self._check_sanitizers()
        shutil.rmtree(self.home)


class Cluster(Site):
    def up(self, *lines, nodes=4, cpus=2, backup=False, **keys):
        """`lines` and `keys` go into slurm.conf."""
        lines += tuple(f"{key}={value}" for key, value in {"KillWait": 1, **keys}.items())
        settings = shlex.join(f"--set={line}" for line in lines)
        self.run(f"yhcluster up --nodes {nodes} --cpus {cpus} {'--backup' * backup} {settings}")
        return self

    def reset(self):
        """Makes it ready for the next test."""
        self._end_commands()
        if jobs := self.queue("%i"):
            self.run(f"yhcancel {' '.join(jobs)}")
            self.await_idle()
        self._check_sanitizers()
        self._enter_new_folder()

    def hold(self, options, **more):
        """Allocates a job that does nothing until it is cancelled, and returns its id."""
        result = self.attempt(f"yhalloc --no-shell {options}", **more)
        assert result.code == 0, result
        return re.fullmatch(r"yhalloc: Granted job allocation (\d+)\n", result.err)[1]

    def launch(self, options, script=FOREVER, *, first=":", **more):
        """Starts yhrun, and returns it, with its `job`, once all tasks are past `first`."""
        roll = self.work / f"roll{next(self._serial)}"
        roll.touch()
        roll.chmod(0o666)
        answer = f"echo $SLURM_JOB_ID $SLURM_NTASKS >>{roll}"
        step = self.start(f"yhrun {options}", f"{first}\n{answer}\n{script}", **more)

        def complete_roll():
            rows = re.findall(r"(\d+) (\d+)\n", roll.read_text())
            return rows if rows and len(rows) == int(rows[0][1]) else None

        step.job = wait_until(complete_roll, lambda: f"the tasks of {step}")[0][0]
        return step

    def enqueue(self, options, script="true", **more):
        """Starts yhrun, and returns it, with its `job`, once it says that it has to wait."""
        step = self.start(f"yhrun {options}", script, **more)
        step.job = step.await_error(r"job (\d+) queued and waiting for resources\n")[1]
        return step

    def _look(self, line):
        """Tests ask so often that looking for leaks here would take much of their time."""
        return self.run(line, env=self._no_leak_check).out.splitlines()

    def queue(self, fields, options=""):
        return self._look(f"yhqueue -h -o '{fields}' {options}")

    def job(self, job, fields="%T"):
        (row,) = self.queue(fields, f"-t all -j {job}")
        return row

    def await_job(self, job, state):
        wait_until(lambda: self.job(job) == state, lambda: f"{state}, not {self.job(job)}")

    def node_states(self):
        return dict(row.split() for row in self._look("yhinfo -h -N -o '%N %t'"))

    def await_node(self, node, state):
        wait_until(
            lambda: self.node_states()[node] == state,
            lambda: f"{node} to be {state} in {self.node_states()}",
        )

    def await_idle(self):
        wait_until(
            lambda: set(self.node_states().values()) == {"idle"} and not self.queue("%i"),
            lambda: f"an idle cluster, not {self.node_states()} with {self.queue('%i %T')}",
        )

    def paths(self):
        """Which fast paths or fallbacks the nodes use, as in {"io": "epoll"}."""
        (row,) = self._look("yhinfo -h -O paths:80")
        return dict(pair.split("=") for pair in row.strip().split(","))

    def pid(self, daemon):
        return int((self.directory / daemon / "pid").read_text())

    def log(self, daemon):
        return (self.directory / daemon / "log").read_text()

    def port(self, daemon):
        """Of the controller, or of a node that --nodes made."""
        conf = (self.directory / "slurm.conf").read_text()
        if daemon == "ctl":
            return int(re.search(r"SlurmctldPort=(\d+)", conf)[1])
        return int(re.search(r" Port=\[?(\d+)", conf)[1]) + int(daemon.removeprefix("cn"))

    def supervisor(self, node):
        """The one that has tasks, and not the spare."""
        (pid,) = (
            pid
            for pid in self.processes("yhstepd")
            if arguments_of(pid)[1:2] == [node] and children_of(pid)
        )
        return pid

    def crash(self, node):
        """Ends a node's daemon, supervisor and tasks at once, as a power cut would."""
        supervisor = self.supervisor(node)
        kill(self.pid(node), supervisor, *children_of(supervisor))
