"""MariaDB and yhdbd for a test's cluster, and what the tests of accounting share."""

import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from processes import wait_until


class MariaDB:
    """Debian's server, on a private socket and no port."""

    def __init__(self):
        if not shutil.which("mariadbd", path="/usr/sbin"):
            pytest.skip("needs MariaDB, which tools/test installs")
        self.folder = Path(tempfile.mkdtemp(prefix="yhrm-db-"))
        self.socket = self.folder / "socket"
        self._options = ["--no-defaults", f"--datadir={self.folder}/data"]
        self._options += ["--innodb-log-file-size=8M", "--innodb-buffer-pool-size=32M"]
        self._process = None
        install = ["mariadb-install-db", *self._options, "--skip-test-db", "--skip-name-resolve"]
        install += ["--auth-root-authentication-method=normal"]
        subprocess.run(install, check=True, capture_output=True)
        self.start()
        self.sql("CREATE USER yhrm@localhost IDENTIFIED BY 'secret';")
        self.sql("GRANT ALL ON `test\\_%`.* TO yhrm@localhost")

    def _client(self, text):
        command = ["mariadb", "--no-defaults", "-NB", "-uroot", f"-S{self.socket}", "-e", text]
        return subprocess.run(command, capture_output=True, text=True)

    def sql(self, text):
        done = self._client(text)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def start(self):
        command = ["/usr/sbin/mariadbd", *self._options, f"--socket={self.socket}"]
        command += ["--skip-networking", f"--user={self.folder.owner()}"]
        with open(self.folder / "log", "a") as log:
            self._process = subprocess.Popen(command, stdout=log, stderr=log)
        wait_until(lambda: self._client("SELECT 1").returncode == 0, "MariaDB to answer")

    def kill(self):
        self._process.kill()
        self._process.wait()

    def close(self):
        self.kill()
        shutil.rmtree(self.folder)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def daemon_keys(port):
    """For slurm.conf."""
    return {
        "AccountingStorageType": "accounting_storage/slurmdbd",
        "AccountingStorageHost": "127.0.0.1",
        "AccountingStorageBackupHost": "127.0.0.2",
        "AccountingStoragePort": port,
    }


class Dbd:
    """yhdbd, with a database that is the cluster's own. It ends when the cluster does."""

    def __init__(self, cluster, mariadb, port, *lines, address="127.0.0.1"):
        self.cluster = cluster
        self.conf = cluster.home / f"slurmdbd-{address}.conf"
        self.database = f"test_{cluster.home.name}"
        lines += (
            f"DbdAddr={address}",
            f"DbdPort={port}",
            f"AuthInfo=socket={cluster.directory}/munge/socket",
            f"PidFile={cluster.home}/dbd-{address}.pid",
            f"StorageHost={mariadb.socket}",
            f"StorageLoc={self.database}",
            "StorageUser=yhrm",
            "StoragePass=secret",
        )
        self.conf.touch(0o600)
        self.conf.write_text("\n".join(lines) + "\n")

    def start(self):
        self.command = self.cluster.start(f"yhdbd -D -f {self.conf}")
        self.command.await_error("is listening")
        return self

    def kill(self):
        self.command.signal(9)
        self.command.wait()


def manage(cluster, *commands, **more):
    for command in commands:
        cluster.run(f"yhacctmgr -i {command}", **more)


def listed(cluster, words, **more):
    return cluster.run(f"yhacctmgr -nP list {words}", **more).out.splitlines()


def history(cluster, fields, options="", **more):
    return cluster.run(f"yhacct -nP -o {fields} {options}", **more).out.splitlines()


def refused(cluster, line, **more):
    """What a command says as it fails."""
    result = cluster.attempt(line, **more)
    assert result.code == 1, result
    return result.complaint
