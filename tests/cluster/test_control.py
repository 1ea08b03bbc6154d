"""yhcancel and yhcontrol on jobs that wait or run: choosing, holding, changing, pausing them."""

import pytest

from harness import FOREVER, GATE
from processes import is_stopped, pause, wait_until
from site_programs import restart, update
from submitting import submit, write_script


def await_text(file, text, count=1):
    def read():
        return file.read_text() if file.exists() else ""

    wait_until(lambda: read().count(text) >= count, lambda: f"{text!r} in {read()!r}")
    return read()


def start_script(cluster, options, *lines):
    """Returns the job and its output file, once that has the word "ready"."""
    job = submit(cluster, f"{options} {write_script(cluster, *lines)}")
    output = cluster.work / f"slurm-{job}.out"
    await_text(output, "ready")
    return job, output


def held(cluster, options=""):
    return submit(cluster, f"-H {options} --wrap true")


def await_reason(cluster, job, reason):
    wait_until(lambda: cluster.job(job, "%r") == reason, lambda: cluster.job(job, "%T %r"))


def test_each_filter_cancels_its_own_jobs(cluster):
    kept = held(cluster)
    for option in "-A physics", "--qos=low", "--wckey=mine", "-p debug":
        job = held(cluster, option)
        cluster.run(f"yhcancel {option}")
        assert cluster.job(job) == "CANCELLED"
    near, far = cluster.hold("-w cn0"), cluster.hold("-w cn3")
    cluster.run("yhcancel -w cn[0-1]")
    cluster.run(f"yhcancel {kept} {far} --state=suspended")

    cluster.await_job(near, "CANCELLED")
    assert sorted(cluster.queue("%i")) == sorted([kept, far])
    assert "Invalid user: no-such-user" in cluster.attempt("yhcancel -u no-such-user").complaint
    assert "Invalid node name" in cluster.attempt("yhcancel -w cn99").complaint


def test_some_tasks_of_an_array_are_cancelled_and_the_others_run(cluster):
    job = submit(cluster, "-H -a 0-7 --wrap 'touch ran$SLURM_ARRAY_TASK_ID'")
    cluster.run(f"yhcancel {job}_1 {job}_[3-5,7],{job}_0")
    cluster.run(f"yhcontrol release {job}")
    cluster.await_idle()

    assert sorted(file.name for file in cluster.work.glob("ran*")) == ["ran2", "ran6"]


def test_an_unknown_id_among_many_is_only_a_warning(cluster):
    job = held(cluster)
    result = cluster.attempt(f"yhcancel 999999 {job}")

    assert (result.code, result.out) == (0, "")
    assert "Invalid job id specified" in result.err
    assert cluster.job(job) == "CANCELLED"


def test_interactive_cancelling_asks_about_each_job(cluster):
    first, second = held(cluster, "-J one"), held(cluster, "-J two")
    asked = cluster.shell(f"printf 'n\\nwhat\\nyes\\n' | yhcancel -i {first} {second}").out

    assert asked.startswith(f"Cancel job_id={first} name=one partition=work [y/n]? ")
    assert cluster.queue("%i") == [first]


def test_a_signal_is_for_the_steps_or_the_script_or_both(cluster):
    listen = 'for s in USR1 USR2 HUP; do trap "echo $1 $s" $s; done'
    write_script(cluster, listen, "echo $1 ready", "while :; do read x <>pipe; done", name="ear")
    cluster.run("mkfifo pipe")
    job, output = start_script(
        cluster, "", "(trap '' HUP; exec yhrun sh ear step) &", "exec sh ear script"
    )
    await_text(output, "ready", 2)
    cluster.run(f"yhcancel -s usr1 {job}")
    await_text(output, "step USR1")
    cluster.run(f"yhcancel {job} -b --signal SIGUSR2")
    heard = await_text(output, "script USR2")

    assert "script USR1" not in heard and "step USR2" not in heard
    cluster.run(f"yhcancel -f -s hup {job}")
    await_text(output, "script HUP")
    await_text(output, "step HUP")


def test_a_pending_job_is_moved_and_resized_and_a_bad_update_changes_nothing(cluster):
    job = submit(cluster, "-H -t 30 --wrap 'echo $SLURM_JOB_NODELIST $SLURM_JOB_NAME'")
    refusal = cluster.attempt(f"yhcontrol update jobid={job} partition=debug name=lost").complaint

    assert "Requested time limit is invalid" in refusal
    assert cluster.job(job, "%P %j") == "work wrap"
    cluster.run(f"scontrol update job {job} PartitionName=debug timel=5 NumNodes=2 Name=moved")
    cluster.run("yhcontrol release JobName=moved")
    await_text(cluster.work / f"slurm-{job}.out", "cn[2-3] moved\n")


@pytest.mark.parametrize(
    "words, cause",
    [
        ("update JobId={} TimeLimt=5", "did you mean TimeLimit?"),
        ("update JobId={} TimeLimit=soon", "Invalid TimeLimit value"),
        ("update JobId={} Features=gpu", "Job is no longer pending execution"),
        ("update JobId={}", "No changes specified"),
        ("update JobId=999999 Comment=x", "Invalid job id specified for job 999999"),
        ("requeue {}", "Only batch jobs"),
        ("resume {}", "Job is not suspended"),
        ("hold", "No job identification"),
    ],
)
def test_what_cannot_be_done_is_refused_with_the_cause(cluster, words, cause):
    job = cluster.hold("-N1")

    assert cause in cluster.attempt(f"yhcontrol {words.format(job)}").complaint


def test_a_lowered_time_limit_ends_a_step_and_then_its_job(cluster):
    job = cluster.hold("-N1 -t 10")
    step = cluster.launch(f"--jobid {job}")
    cluster.run(f"yhcontrol update StepId={job}.0 TimeLimit=0:01")

    assert "time limit" in step.wait().err
    cluster.run(f"yhcontrol update JobId={job} TimeLimit-=9:59")
    cluster.await_job(job, "TIMEOUT")


def test_a_script_is_warned_ahead_of_its_time_limit(cluster):
    lines = "trap 'echo saved; exit 0' USR2", "echo ready", "sleep 600 & wait"
    job, output = start_script(cluster, "-t 20 --signal=B:USR2@600", *lines)
    cluster.run(f"yhcontrol update JobId={job} TimeLimit=10:01")

    cluster.await_job(job, "COMPLETED")
    assert output.read_text() == "ready\nsaved\n"


def test_a_job_requeues_itself_and_runs_again(cluster):
    lines = "echo ready ${SLURM_RESTART_COUNT:-0}", "[ $SLURM_RESTART_COUNT ] && exit"
    job, output = start_script(cluster, "", *lines, "scontrol requeue $SLURM_JOB_ID", FOREVER)
    await_reason(cluster, job, "BeginTime")
    cluster.run(f"yhcontrol update JobId={job} StartTime=now")

    cluster.await_job(job, "COMPLETED")
    assert "ready 1" in output.read_text()
    cluster.run(f"yhcontrol requeuehold {job}")
    assert cluster.job(job, "%T %r") == "PENDING JobHeldAdmin"


def test_a_message_reaches_yhrun_and_a_scripts_output(cluster):
    step = cluster.launch("-n1")
    job, output = start_script(cluster, "-w cn1", "echo ready", FOREVER)
    cluster.run(f"yhcontrol notify {step.job},{job} hi, this is a test message")

    step.await_error("yhrun: hi, this is a test message\n")
    await_text(output, "slurmd[cn1]: hi, this is a test message\n")


def test_a_suspended_job_stands_still_and_lends_its_cpus_across_a_restart(new_cluster):
    cluster = new_cluster(nodes=1)
    task = f"yhrun -n1 sh -c 'echo $$ ready; {GATE}'"
    job, output = start_script(cluster, "-n2", "echo $$", task, "echo went on")
    pids = [int(word) for word in output.read_text().split()[:2]]
    cluster.run(f"yhcontrol suspend {job}")
    wait_until(lambda: all(map(is_stopped, pids)), "the script and the task to stop")
    restart(cluster, "ctl")

    assert cluster.job(job) == "SUSPENDED"
    cluster.await_node("cn0", "idle")
    assert cluster.attempt("yhrun -n2 true").code == 0
    cluster.open_gate()
    cluster.run(f"yhcontrol resume {job}")
    cluster.await_job(job, "COMPLETED")
    assert output.read_text().endswith("ready\nwent on\n")


def test_a_failed_node_requeues_or_fails_or_spares_its_jobs_as_they_asked(new_cluster):
    cluster = new_cluster(nodes=2, cpus=4)
    again, once, tough = (
        start_script(
            cluster, f"-N2 {option}", "echo ready", GATE, "yhrun -N1 -n1 printenv SLURMD_NODENAME"
        )[0]
        for option in ("", "--no-requeue", "--no-kill")
    )
    update(cluster, "cn1", "DOWN", "smoke")

    cluster.await_job(once, "NODE_FAIL")
    cluster.await_job(again, "PENDING")
    assert cluster.job(tough, "%T %D") == "RUNNING 1"
    cluster.open_gate()
    cluster.await_job(tough, "COMPLETED")
    assert (cluster.work / f"slurm-{tough}.out").read_text() == "ready\ncn0\n"


def test_a_failed_prolog_sends_a_script_to_another_node(new_cluster, program):
    cluster = new_cluster(nodes=2, Prolog=program("prolog", "[ $SLURMD_NODENAME != cn0 ]"))
    job = submit(cluster, "--wrap 'echo $SLURMD_NODENAME >>ran'")
    await_reason(cluster, job, "BeginTime")
    cluster.run(f"yhcontrol update JobId={job} StartTime=now")

    cluster.await_job(job, "COMPLETED")
    assert (cluster.work / "ran").read_text() == "cn1\n"


def test_mail_gets_a_users_text_as_text(new_cluster, program, site):
    box = site.work / "box"
    mailer = program("mailer", f'cat; echo "$#|$1|$2|$3" >>{box}')
    cluster = new_cluster(nodes=1, MailProg=mailer, MailDomain="example.invalid")
    options = "--mail-type=ALL --mail-user=alice -J '$(touch x)\nBcc: eve'"
    job = submit(cluster, f"{options} --wrap 'exit 3'")
    began, failed = sorted(await_text(box, "\n", 2).splitlines())

    start = f"3|-s|Slurm Job_id={job} Name=$(touch x)?Bcc: eve"
    assert began.startswith(f"{start} Began, Queued time")
    assert failed.startswith(f"{start} Failed, Run time")
    assert failed.endswith("FAILED, ExitCode 3|alice@example.invalid")
    refusal = cluster.attempt("yhbatch --mail-type=END --mail-user=-Cfile --wrap true")
    assert "Invalid mail address" in refusal.complaint


def test_inactive_limit_ends_an_allocation_only_if_its_command_is_silent(new_cluster):
    cluster = new_cluster(nodes=1, InactiveLimit=3)
    lively, stopped = (cluster.start("yhalloc", FOREVER) for _ in range(2))
    kept, lost = (
        each.await_error(r"Granted job allocation (\d+)")[1] for each in (lively, stopped)
    )
    pause(stopped.pid)

    cluster.await_job(lost, "TIMEOUT")
    assert cluster.job(kept) == "RUNNING"


@pytest.mark.root("to act as another user")
def test_users_have_less_say_than_administrators(cluster):
    job = cluster.hold("-N1 -t 10", user="nobody")
    waiting = submit(cluster, "-H --wrap true", user="nobody")
    cluster.run(f"yhcontrol hold {waiting}")
    for words in f"suspend {job}", f"release {waiting}", f"update job {job} TimeLimit=11":
        refusal = cluster.attempt(f"yhcontrol {words}", user="nobody")
        assert "Access/permission denied" in refusal.complaint
    assert "belongs to" in cluster.attempt(f"yhcontrol hold {job}", user="daemon").complaint

    cluster.run(f"yhcontrol uhold {waiting}")
    cluster.run(f"yhcontrol release {waiting}", user="nobody")
    cluster.await_job(waiting, "COMPLETED")
