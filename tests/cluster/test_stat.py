"""What steps have used, by eBPF and by /proc: live, final, and against wait4's own figures."""

import contextlib
import json
import re
import shlex
import socket
import tempfile
from pathlib import Path

import pytest

from harness import FOREVER, GATE, Cluster
from processes import children_of, kill, pause, read_proc, resume, wait_until
from terminal import Terminal

MB = 1 << 20

# Many short lives, a spike of memory and some writing. Then it prints what wait4 has counted.
WORKLOAD = """
import json, os, resource, tempfile
for _ in range(200):
    if not os.fork():
        os._exit(sum(range(20000)) < 0)
    os.wait()
if not os.fork():
    os._exit(not b"x" * (64 << 20))
os.wait()
with tempfile.TemporaryFile(dir="/var/tmp") as file:
    file.write(b"x" * (8 << 20))
both = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
print(json.dumps({
    "MaxCPU": sum(part.ru_utime + part.ru_stime for part in both) * 1e6,
    "MaxRSS": max(part.ru_maxrss for part in both) * 1024,
    "MaxMinorFaults": sum(part.ru_minflt for part in both),
    "MaxDiskWrite": sum(part.ru_oublock for part in both) * 512,
    "MaxSwitches": sum(part.ru_nvcsw + part.ru_nivcsw for part in both),
}), flush=True)
os._exit(0)
"""


def python(code):
    return f"/usr/bin/python3 -c {shlex.quote(code)}"


def touch(megabytes):
    """A process that is gone as soon as it has touched its memory."""
    return f"dd if=/dev/zero of=/dev/null bs={megabytes}M count=1 status=none"


def hold(megabytes):
    """A process that stays in the background with its memory, once this has returned."""
    code = f"import time; kept = b'x' * ({megabytes} << 20); print(flush=True); time.sleep(600)"
    return f"read < <(exec {python(code)})"


def stat(cluster, options):
    return json.loads(cluster.run(f"yhstat --json {options}").out)["steps"]


def run_and_stat(cluster, options, script):
    job, *lines = cluster.run(
        f"yhrun {options}", f"[[ $SLURM_PROCID != 0 ]] || echo $SLURM_JOB_ID; {script}"
    ).out.splitlines()
    (step,) = stat(cluster, f"-j {job}.0")
    return step, lines


@contextlib.contextmanager
def cluster_on(source, programs, **settings):
    with contextlib.closing(Cluster(programs)) as cluster:
        cluster.environment["YH_USAGE"] = cluster.source = source
        cluster.up(**settings)
        if cluster.paths()["usage"] != source:
            pytest.skip("this machine allows no eBPF")
        yield cluster


@pytest.fixture(scope="module", params=["ebpf", "proc"])
def source(request):
    return request.param


@pytest.fixture(scope="module")
def shared(programs, source):
    with cluster_on(source, programs, nodes=3, TreeWidth=1, SlurmctldDebug="verbose") as cluster:
        yield cluster


@pytest.fixture
def metered(shared):
    """cn[0-2] in a chain, on either source."""
    yield shared
    shared.reset()


def test_final_figures_agree_with_wait4(metered):
    step, (line,) = run_and_stat(metered, "", f"exec {python(WORKLOAD)}")
    known = json.loads(line)

    assert (step["Source"], step["NTasks"], step["NRunning"]) == (metered.source, 1, 0)
    assert step["MaxRSS"] == known["MaxRSS"] > 64 * MB
    assert step["MaxDiskWrite"] == pytest.approx(known["MaxDiskWrite"], abs=MB)
    assert step["MaxMinorFaults"] == pytest.approx(known["MaxMinorFaults"], rel=0.02)
    # eBPF last sees a process before it has made its last switch.
    assert known["MaxSwitches"] / 4 < step["MaxSwitches"] < 2 * known["MaxSwitches"]
    assert known["MaxCPU"] <= step["MaxCPU"] < 2 * known["MaxCPU"]
    assert step["TotalCPU"] == pytest.approx(step["MaxCPU"], rel=0.2)


def test_a_spike_is_not_missed_and_is_laid_to_its_task(metered):
    script = f"[[ $SLURM_PROCID != 4 ]] || {touch(500)}"
    step, _ = run_and_stat(metered, "-N3 -n6", script)

    assert 500 * MB < step["MaxRSS"] < 510 * MB
    assert (step["MaxRSSTask"], step["MaxRSSNode"]) == (4, "cn2")
    assert step["AveRSS"] < 100 * MB
    assert (step["NTasks"], step["NNodes"]) == (6, 3)
    assert step["TotalCPU"] > 0
    if metered.source == "ebpf":
        assert 500 * MB < step["MaxVMSize"] < 600 * MB


def test_file_cache_is_not_resident_memory(metered):
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        write = f"dd if=/dev/zero of={Path(folder, 'file')} bs=1M count=100 status=none"
        step, _ = run_and_stat(metered, "--mem=500M", write)

    assert step["MaxRSS"] < 20 * MB
    assert step["MaxDiskWrite"] >= 100 * MB
    if metered.paths()["limits"] != "none":
        assert step["FileCache"] > 50 * MB


def test_a_running_step_is_sampled_when_asked(metered):
    first = f"[[ $SLURM_PROCID != 1 ]] || {{ {hold(60)}; {hold(60)}; }}"
    running = metered.launch("-N3 -m cyclic -n6", first=first)
    (step,) = stat(metered, f"-j {running.job}")

    assert (step["JobID"], step["NRunning"]) == (f"{running.job}.0", 6)
    assert (step["MaxRSSTask"], step["MaxRSSNode"], step["Source"]) == (1, "cn1", metered.source)
    assert 110 * MB < step["MaxRSS"] <= step["TotalRSS"] + 10 * MB  # both processes together
    assert step["MaxVMSize"] > 120 * MB


@pytest.mark.parametrize("ending", ["", "os.fork() and os._exit(0); "], ids=["task", "orphan"])
def test_a_lone_process_is_found_whether_or_not_it_is_the_task(metered, ending):
    code = f"import os, time; {ending}kept = b'x' * (60 << 20); print(flush=True); time.sleep(600)"
    script = f"[[ $SLURM_PROCID = 0 ]] && exec sleep 600; exec {python(code)}"
    running = metered.launch("-N1 -n2", script)
    running.await_lines(1)

    assert 55 * MB < stat(metered, f"-j {running.job}")[0]["TotalRSS"] < 100 * MB


def test_memory_is_counted_once_after_the_first_thread_has_exited(metered):
    code = (
        "import ctypes, threading, time; kept = b'x' * (60 << 20); "
        "[threading.Thread(target=time.sleep, args=[600]).start() for _ in range(3)]; "
        "ctypes.CDLL(None).pthread_exit(0)"
    )
    running = metered.launch("", f"exec {python(code)}", first="echo $$ >pid")
    pid = int((metered.work / "pid").read_text())
    wait_until(lambda: b"State:\tZ" in read_proc(pid, "status"), "the first thread's exit")

    assert 55 * MB < stat(metered, f"-j {running.job}")[0]["TotalRSS"] < 100 * MB


def test_no_cell_of_the_usual_table_is_blank(metered):
    step, _ = run_and_stat(metered, "", "true")
    header, _, row = metered.run(f"yhstat -j {step['JobID']}").out.splitlines()

    assert len(row.split()) == len(header.split())


def test_the_controller_gets_one_sum_from_each_child(metered):
    job = metered.launch("-N3 -n6").job

    def is_added_up():  # on a busy machine, a node passes on what it has before its child answers
        assert metered.run(f"yhstat -nP -o NTasks,Nodelist -j {job}").out == "6|cn[0-2]\n"
        return f"job {job}: 1 samples came up the tree" in metered.log("ctl")

    wait_until(is_added_up, "a single sum")


def test_a_node_is_counted_once_while_only_some_have_been_released(metered):
    job = metered.hold("-N3")
    running = metered.launch(f"--jobid={job} -N3")
    straggler = metered.supervisor("cn2")
    pause(straggler)
    kill(running.pid)

    def has_asked_again():
        assert metered.run(f"yhstat -nP -o NTasks,NNodes -j {job}").out == "3|3\n"
        return f"sampling job {job} again" in metered.log("ctl")

    wait_until(has_asked_again, "a sum that overlaps the final figures")
    resume(straggler)


def test_pids_are_listed_for_each_node(metered):
    job = metered.hold("-N2")
    metered.run(f"yhrun --jobid={job} -N2 true")
    first = "sleep 600 & echo $$ $! >pids.$SLURMD_NODENAME"
    metered.launch(f"--jobid={job} -N2", "wait", first=first)
    rows = [line.split("|") for line in metered.run(f"sstat -i -nP -j {job}").lines]

    assert [row[:2] for row in rows] == [[f"{job}.1", "cn0"], [f"{job}.1", "cn1"]]
    for _, node, pids in rows:
        assert pids.split(",") == (metered.work / f"pids.{node}").read_text().split()
    assert metered.run(f"sstat -o pids -nP -j {job}").lines == sorted(row[2] for row in rows)


def test_tres_lists_restate_the_other_fields(metered):
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        write = f"dd if=/dev/zero of={Path(folder, 'file')} bs=30M count=1 status=none"
        step, _ = run_and_stat(metered, "-N3 -n3", f"[[ $SLURM_PROCID != 1 ]] || {write}")

    assert re.fullmatch(
        rf"cpu=00:00:0\d,energy=0,fs/disk={step['MaxDiskRead']},mem={step['MaxRSS'] // 1024}K,"
        rf"pages={step['MaxPages']},vmem=(0|\d+K)",
        step["TRESUsageInMax"],
    )
    assert ",mem=cn1," in step["TRESUsageInMaxNode"] and ",mem=1," in step["TRESUsageInMaxTask"]
    assert step["TRESUsageOutTot"] == f"energy=0,fs/disk={step['TotalDiskWrite']}"
    assert step["TRESUsageOutMaxNode"] == "fs/disk=cn1"
    assert step["ConsumedEnergy"] is None
    fields = "job,tresusageoutmaxt,ConsumedEnergy,AveCPUFreq,ReqCPUFreq,MaxDiskWrite"
    assert metered.run(f"sstat -nP -o {fields} -j {step['JobID']}").lines == [
        f"{step['JobID']}|fs/disk=1|0|0|Unknown|{step['MaxDiskWrite']}"
    ]


def test_a_step_that_ran_out_of_memory_shows_its_peak(metered):
    if metered.paths()["limits"] == "none":
        pytest.skip("this machine allows no limits")
    running = metered.launch("--mem=50M", f"{touch(200)}; true")

    assert running.wait().code != 0
    metered.await_job(running.job, "OUT_OF_MEMORY")
    assert 40 * MB < stat(metered, f"-j {running.job}")[0]["MaxRSS"] < 60 * MB


def test_a_job_shows_its_running_step_or_with_a_all_of_them(metered):
    job = metered.hold("-N2")
    assert "no task of that job has started" in metered.attempt(f"yhstat -j {job}").complaint
    metered.run(f"yhrun --jobid={job} -N2 {touch(30)}")
    running = metered.launch(f"--jobid={job} -N1 -n1", GATE)
    fields = "-n -P -o JobID,NTasks,NRunning"

    assert metered.run(f"sstat {fields} -j {job}").lines == [f"{job}.1|1|1"]
    assert metered.run(f"sstat {fields} -a -j {job}").lines == [f"{job}.0|2|0", f"{job}.1|1|1"]
    metered.open_gate()
    running.succeed()
    metered.run(f"yhcancel {job}")
    metered.await_idle()
    assert metered.run(f"sstat {fields} -a -j {job}").lines == [f"{job}.0|2|0", f"{job}.1|1|0"]


def test_figures_outlast_yhd_and_the_controller(programs, source):
    with cluster_on(source, programs, nodes=1) as cluster:
        # The task waits on a pipe, so that it can go on while yhd is away.
        script = f"{touch(80)}; mkfifo fifo; {GATE}; {touch(120)}; echo >touched; read <fifo"
        running = cluster.launch("", script)
        kill(cluster.pid("cn0"))
        cluster.open_gate()
        wait_until((cluster.work / "touched").exists, "the second spike")
        cluster.run("yhcluster start cn0")
        assert stat(cluster, f"-j {running.job}")[0]["Source"] == source

        (cluster.work / "fifo").write_text("\n")
        running.succeed()
        cluster.await_idle()
        before = stat(cluster, f"-j {running.job}")
        assert (before[0]["Source"], before[0]["MaxRSS"] // (10 * MB)) == (source, 12)
        cluster.run("yhcluster stop ctl")
        cluster.run("yhcluster start ctl")
        assert stat(cluster, f"-j {running.job}") == before


def test_stored_figures_keep_their_nodes_when_the_cluster_grows(new_cluster):
    cluster = new_cluster(nodes=2)
    step, _ = run_and_stat(cluster, "-N2", "true")
    cluster.await_idle()
    cluster.run("yhcluster stop ctl")
    conf = cluster.directory / "slurm.conf"
    with socket.socket() as unused:  # for a node whose name sorts first
        unused.bind(("127.0.0.1", 0))
        newcomer = f"NodeName=an0 NodeAddr=127.0.0.1 Port={unused.getsockname()[1]}\n"
        conf.write_text(conf.read_text().replace("NodeName=cn", newcomer + "NodeName=cn"))
        cluster.run("yhcluster start ctl")
        shown = cluster.run(f"yhstat -nP -o Nodelist,NTasks -j {step['JobID']}").out

    assert shown == "cn[0-1]|2\n"


def test_a_step_that_ends_while_yhd_is_away_keeps_its_figures(new_cluster):
    cluster = new_cluster(nodes=1)
    job = cluster.hold("")
    running = cluster.launch(f"--jobid={job}", f"{GATE}; {touch(80)}")
    kill(cluster.pid("cn0"))
    cluster.open_gate()
    running.succeed()
    cluster.run("yhcluster start cn0")

    def has_figures():
        result = cluster.attempt(f"yhstat --json -j {job}.0")
        return result.code == 0 and json.loads(result.out)["steps"]

    assert wait_until(has_figures, "the step's figures")[0]["MaxRSS"] // (10 * MB) == 8


def test_sampling_finds_the_peak_of_a_sum_that_nobody_asked_for(new_cluster):
    cluster = new_cluster(nodes=1, JobAcctGatherFrequency="task=1")
    running = cluster.launch("", first=f"{hold(60)}; {hold(60)}")
    spool = cluster.directory / "cn0/spool/supervisors"

    def sampled_peak():  # the next to last word of the only task's line
        lines = (roll.read_bytes() for roll in spool.glob("*.roll"))
        return max(int.from_bytes(line[88:96], "little") for line in lines)

    wait_until(lambda: sampled_peak() > 110 * MB, "a sample")
    kill(*children_of(cluster.supervisor("cn0")))
    running.wait()
    assert stat(cluster, f"-j {running.job}")[0]["MaxRSS"] > 110 * MB


def test_tables_are_laid_out_as_sstats(cluster):
    job = cluster.launch("-N2").job

    assert cluster.run(f"yhstat -j {job}.0 -o jobid,NTasks%7,MinCPUNode%2").out.split("\n")[:2] == [
        "JobID         NTasks M+ ",
        "------------ ------- -- ",
    ]
    assert cluster.run(f"yhstat -p -o JobID,NTasks {job}").out == f"JobID|NTasks|\n{job}.0|2|\n"
    assert re.fullmatch(
        r"\d+K\|00:0\d\.\d{3}\n", cluster.run(f"yhstat -nP -o MaxRSS,AveCPU -j {job}").out
    )
    header = cluster.run(f"yhstat -j {job}").out.split()
    assert header[:3] == ["JobID", "MaxVMSize", "MaxVMSizeNode"]
    places = [header.index(name) for name in ("NTasks", "MaxDiskRead", "TRESUsageOutTot", "Source")]
    assert places == [17, 23, 46, 47]
    listed = [line.split()[0] for line in cluster.run("yhstat --helpformat").out.splitlines()]
    assert listed == list(stat(cluster, f"-j {job}")[0])


@pytest.mark.parametrize("options, complaint", [
    ("", "name a job or step"),
    ("-j 999999", "999999: Invalid job id specified"),
    ("-j {job}.7", "has no step 7"),
    ("-j {job} -o MaxRS", "did you mean MaxRSS?"),
    ("-j {job} -o AllocTRES", "not supported"),
    ("-j {job} -i", "no task of that job is running"),
    ("-j {job} -o MaxRSS%x", "the width of MaxRSS"),
    ("-j {job} --watch --json", "--watch takes one step"),
])
def test_what_cannot_be_shown_is_refused(cluster, options, complaint):
    job = cluster.hold("")
    assert complaint in cluster.attempt("yhstat " + options.format(job=job)).complaint


@pytest.mark.root("to be two users")
def test_only_the_owner_and_root_may_look(cluster):
    job = cluster.launch("", user="nobody").job

    assert cluster.run(f"yhstat -nP -o NTasks -j {job}", user="nobody").out == "1\n"
    assert cluster.run(f"yhstat -nP -o NTasks -j {job}").out == "1\n"
    assert "belongs to nobody" in cluster.attempt(f"yhstat -j {job}", user="daemon").complaint


def test_a_node_that_does_not_answer_is_named(new_cluster):
    cluster = new_cluster(nodes=2, MessageTimeout=2)
    job = cluster.launch("-N2").job
    kill(cluster.pid("cn1"))

    result = cluster.attempt(f"yhstat -nP -o NNodes -j {job}")
    assert (result.code, result.out) == (0, "1\n")
    assert "no answer from cn1" in result.err
    cluster.run("yhcluster start cn1")


def test_watch_outlasts_a_restart_of_the_only_nodes_daemon(new_cluster):
    cluster = new_cluster(nodes=1)
    running = cluster.launch("", GATE)

    with Terminal(cluster, f"yhstat --watch -j {running.job}") as terminal:
        terminal.await_text("1 of 1 tasks running")
        kill(cluster.pid("cn0"))
        terminal.await_text("No answer from cn0")
        cluster.run("yhcluster start cn0")
        cluster.open_gate()
        assert terminal.command.wait().code == 0


def test_watch_names_the_outlier_and_ends_with_the_step(cluster):
    running = cluster.launch("-N3", FOREVER, first=f"[[ $SLURM_PROCID != 2 ]] || {hold(60)}")

    with Terminal(cluster, f"yhstat --watch -j {running.job}") as terminal:
        terminal.await_text("3 of 3 tasks running on 3 nodes", times=2)
        terminal.await_text("%")
        cluster.run(f"yhcancel {running.job}")
        assert terminal.command.wait().code == 0
        screen = terminal.screen()
    assert "Outlier: task 2 on cn2: memory" in screen
    assert re.search(r"^cn2 +\d+% +\S+ +\d\d\.\dM +#+ ", screen, re.MULTILINE)
    assert screen.endswith(f"Step {running.job}.0 has ended.\n")
