"""SPANK plugins (manual, §4.5)."""

import os
import pwd
import subprocess

import pytest

from harness import BUILD, REPOSITORY
from processes import wait_until

RENICE = REPOSITORY / "examples/spank/renice.c"
TRACE = REPOSITORY / "tests/cluster/programs/spank_trace.c"


def build(cluster, source, *flags):
    library = cluster.work / f"{source.stem}.so"
    subprocess.run(
        ["cc", "-shared", "-fPIC", f"-I{BUILD}/include", *flags, "-o", library, source], check=True
    )
    return library


def configure(cluster, text):
    (cluster.directory / "plugstack.conf").write_text(text)
    cluster.run("yhcontrol reconfigure")


@pytest.fixture
def plain(lend_cluster):
    with lend_cluster(nodes=2, MailDomain="spank") as lent:
        yield lent
        (lent.directory / "plugstack.conf").unlink(missing_ok=True)


def trace(cluster, kind="required", failing="", *flags):
    log = cluster.work / "trace"
    log.touch()
    log.chmod(0o666)
    configure(cluster, f"{kind} {build(cluster, TRACE, *flags)} {log} {failing}\n")
    return log


def test_the_example_adds_an_option_to_each_command(plain):
    configure(plain, f"\ufeff# ours\r\nREQUIRED  {build(plain, RENICE)} most=15\r\n")
    script = "echo $(nice) $RENICED_TO"
    assert plain.run("yhrun -N2 --export=NONE --renice=7", script).out == "7 7\n7 7\n"
    assert plain.run("yhrun -n1 --renice 3 : -n1", script).out == "3 3\n3 3\n"
    assert plain.attempt("yhalloc --renice=4 yhrun", script).out == "4 4\n"
    (plain.work / "job").write_text("#!/bin/sh\n#SBATCH --renice=5\nnice; srun --renice=6 nice\n")
    plain.run("yhbatch -W -o out job")
    assert (plain.work / "out").read_text() == "5\n6\n"
    assert "--renice=N" in plain.run("yhbatch --help").out
    result = plain.attempt("yhrun --renice=16 true")
    assert result.code == 255 and "from 0 to 15" in result.err


@pytest.mark.root("to see who runs each hook")
def test_the_hooks_come_in_order(plain):
    log = trace(plain)
    result = plain.attempt(
        "yhrun -n1",
        "echo $SLURM_JOB_ID ${!SET_IN*} $UNWANTED; exit 3",
        user="nobody",
        env={"UNWANTED": "x"},
    )
    job, *names = result.out.split()
    assert set(names) == {
        f"SET_IN_{hook}" for hook in ("init", "init_post_opt", "user_init", "task_init")
    }
    user = f"uid={pwd.getpwnam('nobody').pw_uid}"
    rows = log.read_text().splitlines()
    assert [row for row in rows if row.startswith("run")] == [
        f"run {hook} {user} job={known} rank=9 status=-1"
        for hook, known in [
            ("init", 0),
            ("init_post_opt", 0),
            ("local_user_init", job),
            ("exit", job),
        ]
    ]
    assert f"node task_post_fork {user} job={job} rank=0 status=-1" in rows
    assert [row for row in rows if row.startswith("node") and "post_fork" not in row] == [
        f"node init uid=0 job={job} rank=9 status=-1",
        f"node init_post_opt {user} job={job} rank=9 status=-1",
        f"node user_init {user} job={job} rank=9 status=-1",
        f"node task_init {user} job={job} rank=0 status=-1",
        f"node task_exit {user} job={job} rank=0 status={3 << 8}",
        f"node exit {user} job={job} rank=9 status=-1",
    ]


@pytest.mark.parametrize(
    "hook", ["run:init", "run:local_user_init", "node:init", "node:user_init", "node:task_init"]
)
def test_a_required_plugin_that_fails_stops_the_step(plain, hook):
    trace(plain, "required", hook)
    result = plain.attempt("yhrun echo ran")
    assert result.code and result.out == ""
    assert "not today" in result.err and f"failed in slurm_spank_{hook.split(':')[1]}" in result.err


def test_an_optional_one_only_draws_a_warning(plain):
    trace(plain, "optional", "node:user_init")
    result = plain.attempt("yhrun echo ran")
    assert (result.code, result.out) == (0, "ran\n") and "not today" in result.err


@pytest.mark.parametrize("hook", ["init", "user_init"])
def test_what_a_plugin_says_early_reaches_a_scripts_output(plain, hook):
    trace(plain, "optional", f"node:{hook}")
    plain.run("yhbatch -W -o out --wrap=true")
    assert "not today" in (plain.work / "out").read_text()


def test_a_task_that_cannot_start_still_says_why(plain):
    trace(plain)
    assert "execve(): absent: No such file" in plain.attempt("yhrun absent").err


def test_what_cannot_be_loaded_is_named(plain):
    trace(plain, "required", "", "-DPRIVILEGED")
    assert "needs slurm_spank_task_init_privileged" in plain.attempt("yhrun true").err
    configure(plain, "optional /absent.so\n")
    plain.run("yhrun true")
    configure(plain, "required /absent.so\n")
    assert "/absent.so: cannot open" in plain.attempt("yhbatch --wrap=true").err
    (plain.directory / "plugstack.conf").write_text("\nneeded x.so\n")
    assert "plugstack.conf:2: a line starts with" in plain.attempt("yhrun true").err


def test_a_user_cannot_leave_a_plugin_out_on_the_node(plain):
    trace(plain, "required", "node:init")
    own = plain.work / "slurm.conf"
    own.write_text(f"Include {plain.directory}/slurm.conf\n")
    assert "not today" in plain.attempt("yhrun true", env={"SLURM_CONF": str(own)}).err


def test_prologs_and_epilogs_get_options_and_variables(site, new_cluster):
    hook, seen = site.work / "hook", site.work / "seen"
    hook.write_text(
        f"#!/bin/sh\necho $SPANK_COLOUR $SPANK__SLURM_SPANK_OPTION_trace_mark >>{seen}\n"
    )
    os.chmod(hook, 0o755)
    cluster = new_cluster(nodes=1, Prolog=hook, Epilog=hook, PrologSlurmctld=hook)
    trace(cluster)
    cluster.run("yhrun -Q --mark=x true")
    wait_until(lambda: seen.read_text() == "red x\n" * 3, seen.read_text)
