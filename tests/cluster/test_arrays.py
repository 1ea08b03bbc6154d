"""Job arrays, from their submission to their end."""

from harness import GATE
from processes import wait_until
from submitting import submit, write_script

VARIABLES = " ".join(
    f"$SLURM_ARRAY_{name}"
    for name in ("JOB_ID", "TASK_ID", "TASK_COUNT", "TASK_MIN", "TASK_MAX", "TASK_STEP")
)


def outputs(cluster):
    return {file.name: file.read_text() for file in cluster.work.glob("[!.]*.out")}


def test_each_task_runs_once_and_knows_its_place(cluster):
    array = submit(cluster, f"--wait --array=1-7:3 --wrap 'echo {VARIABLES}'")

    assert outputs(cluster) == {
        f"slurm-{array}_{task}.out": f"{array} {task} 3 1 7 3\n" for task in (1, 4, 7)
    }


def test_each_task_is_a_job_with_steps_of_its_own(cluster):
    step = "yhrun -o %A_%a_%t.out printenv SLURM_ARRAY_TASK_ID SLURM_JOB_ID"
    array = submit(cluster, write_script(cluster, "#SBATCH -W -a 0,5 -N2 -o /dev/null", step))
    found = {name: text.split() for name, text in outputs(cluster).items()}

    assert {name: task for name, (task, _) in found.items()} == {
        f"{array}_{task}_{rank}.out": task for task in "05" for rank in "01"
    }
    assert len({job for _, job in found.values()}) == 2


def test_a_throttled_array_is_one_record_but_for_the_tasks_that_have_started(cluster):
    array = submit(cluster, f"--array=0-9999%2 --wrap '{GATE}'")
    expected = [
        f"{array}_0 R None",
        f"{array}_1 R None",
        f"{array}_[2-9999%2] PD JobArrayTaskLimit",
    ]

    wait_until(
        lambda: sorted(cluster.queue("%i %t %r")) == expected, lambda: cluster.queue("%i %t %r")
    )
    cluster.run(f"yhcancel {array}")
    cluster.await_idle()


def test_no_more_tasks_run_at_once_than_the_throttle_allows(cluster):
    submit(cluster, "--wait --array=1-12%1 --wrap 'flock -n lock echo $SLURM_ARRAY_TASK_ID >>log'")

    assert (cluster.work / "log").read_text().split() == [str(task) for task in range(1, 13)]


def test_wait_gives_the_highest_code_of_all_tasks(cluster):
    result = cluster.attempt("yhbatch -W --parsable -a 0,7,2 --wrap 'exit $SLURM_ARRAY_TASK_ID'")

    assert result.code == 7
    assert f"job {result.out.strip()}_7 failed with exit code 7" in result.err


def test_an_array_carries_on_through_a_restart_of_the_controller(new_cluster):
    cluster = new_cluster(nodes=1)
    script = f"echo $SLURM_ARRAY_TASK_ID >>log; {GATE}"
    waiter = cluster.start(f"yhbatch --wait --array=0-9%2 --wrap '{script}'")
    wait_until(lambda: len(outputs(cluster)) == 2, "two tasks")
    cluster.run("yhcluster stop ctl")
    cluster.open_gate()
    cluster.run("yhcluster start ctl")

    assert waiter.wait().code == 0
    assert sorted((cluster.work / "log").read_text().split()) == list("0123456789")
