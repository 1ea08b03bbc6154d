"""Batch jobs as tests submit them, and what they leave behind."""

import shlex

from processes import wait_until


class Script:
    """A submitted job, whose output is in the usual file."""

    def __init__(self, cluster, text, options="", **more):
        self._cluster = cluster
        line = f"yhbatch --parsable {options} --wrap {shlex.quote(text)}"
        self.job = cluster.run(line, **more).out.strip()
        self._file = cluster.work / f"slurm-{self.job}.out"

    @property
    def out(self):
        return self._file.read_text() if self._file.exists() else ""

    def await_output(self, text):
        wait_until(lambda: text in self.out, lambda: f"{text!r} in {self.out!r}")
        return self

    def wait(self):
        """Returns yhwait's result."""
        return self._cluster.attempt(f"yhwait {self.job}")

    def succeed(self):
        """Returns its output."""
        assert self.wait().code == 0, self.out
        return self.out


def variables_of(cluster, options="", **more):
    return parse_variables(Script(cluster, "/usr/bin/env -0", options, **more).succeed())


def parse_variables(text):
    return dict(variable.split("=", 1) for variable in text.split("\0")[:-1])
