"""pam_yhrm.so (manual, §5.2), through pamtester with a PAM folder of the test's own."""

import pytest

from harness import BUILD, SANITIZED
from processes import read_proc, wait_until

pytestmark = pytest.mark.root("as sshd is")


@pytest.fixture
def login(cluster):
    """Logs a user in on a node. pam_exec stands for the session, whose script runs as root."""
    if SANITIZED:
        pytest.skip("pamtester cannot load a module that has the sanitizer")
    if cluster.attempt("unshare --mount true").code or cluster.paths()["cgroup"] != "v2":
        pytest.skip("this machine allows no mount namespaces or cgroups")
    folder = cluster.work / "pam.d"
    folder.mkdir()

    def start(user, node, session="true"):
        (cluster.work / "session").write_text(session)
        module = f"{BUILD}/lib/pam_yhrm.so program={cluster.home}/bin/yhadopt "
        module += f"conf={cluster.directory}/slurm.conf node={node}"
        (folder / "login").write_text(
            f"account required {module}\nsession required {module}\n"
            f"session required pam_exec.so stdout /bin/sh {cluster.work}/session\n"
        )
        return cluster.start(
            "unshare --mount",
            f"mount --bind {folder} /etc/pam.d && "
            f"exec pamtester login {user} acct_mgmt open_session",
        )

    return start


def test_only_root_and_users_with_a_job_there_get_in(cluster, login):
    cluster.hold("-w cn0", user="nobody")
    assert login("nobody", "cn0").wait().code == 0
    assert login("root", "cn1").wait().code == 0
    for user, node in ("nobody", "cn1"), ("daemon", "cn0"):
        result = login(user, node).wait()
        assert result.code == 1 and f"you have no running job on {node}" in result.err


def test_a_session_is_in_the_job_and_ends_with_it(cluster, login):
    step = cluster.launch("-w cn1 --mem=100", first="cat /proc/self/cgroup >task", user="nobody")
    task = (cluster.work / "task").read_text()
    note = cluster.work / "pid"
    login("nobody", "cn1", f"setsid sleep 600 >/dev/null 2>&1 & echo $! >{note}").succeed()
    stray = int(note.read_text())

    def job_groups(text):
        return [
            line.split("yhrm-")[1].split("/")[:2] for line in text.splitlines() if "yhrm-" in line
        ]

    assert job_groups(read_proc(stray, "cgroup").decode()) == job_groups(task) != []
    login("nobody", "cn1").succeed()
    assert cluster.run(f"yhqueue -hs -j {step.job} -o %j").out.split().count("login") == 1
    cluster.run(f"yhcancel {step.job}")
    wait_until(lambda: not read_proc(stray, "cmdline"), "the end of what the session has left")
    assert login("nobody", "cn1").wait().code == 1


def test_a_login_leaves_a_batch_jobs_result_alone(cluster, login):
    line = "yhbatch --parsable -w cn2 -o /dev/null --wrap='flock -s gate true'"
    job = cluster.run(line, user="nobody").out.strip()
    cluster.await_job(job, "RUNNING")
    login("nobody", "cn2").succeed()
    cluster.run(f"yhcancel -s USR1 {job}")
    assert cluster.run(f"yhqueue -hs -j {job} -o %j").out.split().count("login") == 1
    cluster.open_gate()
    cluster.await_job(job, "COMPLETED")


def test_it_finds_the_component_of_a_heterogeneous_job(cluster, login):
    cluster.hold("-w cn0 : -w cn3", user="nobody")
    assert "/tasks" in login("nobody", "cn3", "cat /proc/self/cgroup").succeed().out
