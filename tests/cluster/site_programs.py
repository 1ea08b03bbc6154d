"""Scripts that play the site's prolog, epilog and the like, and what tests ask about nodes."""

import fcntl
import shlex

from processes import wait_until


class Program:
    """A script that notes each run in a log. `$GATE` in it waits until the test opens the gate."""

    def __init__(self, folder, name, body=""):
        self.path = folder / name
        self._log = folder / f"{name}.log"
        self._log.touch()
        self._log.chmod(0o666)
        self._gate = open(folder / f"{name}.gate", "w")
        fcntl.flock(self._gate, fcntl.LOCK_EX)
        self.path.write_text(
            "#!/bin/bash\n"
            f"GATE='flock -s {self._gate.name} true'\n"
            f"echo $SLURMD_NODENAME $SLURM_JOB_ID >>{self._log}\n"
            f"{body}\n"
        )
        self.path.chmod(0o755)

    def __str__(self):
        return str(self.path)

    def open_gate(self):
        self._gate.close()

    def runs(self):
        """As in ["cn0 7", "cn1 7"]."""
        return sorted(self._log.read_text().splitlines())

    def await_runs(self, count):
        wait_until(lambda: len(self.runs()) >= count, lambda: f"{count} runs, not {self.runs()}")


def reasons(cluster):
    rows = cluster.run("yhinfo -h -R -N -o '%N|%E'").out.splitlines()
    return dict(row.split("|") for row in rows)


def await_reasons(cluster, expected):
    wait_until(lambda: reasons(cluster) == expected, lambda: f"{expected}, not {reasons(cluster)}")


def update(cluster, nodes, state, reason=None):
    because = shlex.quote(f"Reason={reason}") if reason else ""
    cluster.run(f"yhcontrol update NodeName={nodes} State={state} {because}")


def edit_conf(cluster, old, new):
    path = cluster.directory / "slurm.conf"
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def restart(cluster, daemon):
    cluster.run(f"yhcluster stop {daemon}")
    cluster.run(f"yhcluster start {daemon}")
