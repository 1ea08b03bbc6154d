"""The variables that tasks and yhalloc's command are given (manual, §4.4 and §5.1.5)."""

import collections
import hashlib


def variables_by_rank(cluster, line, **options):
    tasks = collections.defaultdict(dict)
    for row in cluster.run(f"{line} -l env", **options).lines:
        rank, variable = row.split(": ", 1)
        name, value = variable.split("=", 1)
        assert name not in tasks[int(rank)]
        tasks[int(rank)][name] = value
    return tasks


def assert_has(variables, **expected):
    assert {name: variables.get(name) for name in expected} == expected


def test_a_task_is_told_of_its_job(cluster):
    task = variables_by_rank(cluster, "yhrun -N2 -n3 -J trial -p debug --mem=100")[2]

    assert cluster.job(task["SLURM_JOB_ID"], "%j") == "trial"
    assert_has(
        task,
        SLURM_JOBID=task["SLURM_JOB_ID"],
        SLURM_JOB_NAME="trial",
        SLURM_JOB_PARTITION="debug",
        SLURM_JOB_NODELIST="cn[2-3]",
        SLURM_NODELIST="cn[2-3]",
        SLURM_JOB_NUM_NODES="2",
        SLURM_JOB_CPUS_PER_NODE="2,1",
        SLURM_MEM_PER_NODE="100",
        SLURM_SUBMIT_DIR=str(cluster.work),
    )


def test_a_task_is_told_of_its_step_and_its_place_in_it(cluster):
    tasks = variables_by_rank(cluster, "yhrun -N3 -n5 -x cn0")

    assert_has(
        tasks[3],
        SLURM_STEPID="0",
        SLURM_NPROCS="5",
        SLURM_NTASKS="5",
        SLURM_NNODES="3",
        SLURM_TASKS_PER_NODE="2(x2),1",
        SLURM_DISTRIBUTION="block",
        SLURM_LABELIO="1",
        SLURM_LAUNCH_NODE_IPADDR="127.0.0.1",
        SLURM_PROCID="3",
        SLURM_LOCALID="1",
        SLURM_NODEID="1",
        SLURM_GTIDS="2,3",
        SLURM_CPUS_ON_NODE="2",
        SLURMD_NODENAME="cn2",
        SLURM_SRUN_COMM_PORT=None,
    )
    assert_has(tasks[4], SLURM_LOCALID="0", SLURM_NODEID="2", SLURM_CPUS_ON_NODE="1")


def test_options_show_in_variables_only_when_given(cluster):
    given = variables_by_rank(cluster, "yhrun -c2 -O --ntasks-per-node=3")[0]
    plain = variables_by_rank(cluster, "yhrun")[0]

    assert_has(given, SLURM_CPUS_PER_TASK="2", SLURM_OVERCOMMIT="1", SLURM_NTASKS_PER_NODE="3")
    assert_has(plain, SLURM_CPUS_PER_TASK=None, SLURM_OVERCOMMIT=None, SLURM_NTASKS_PER_NODE=None)


def test_a_task_is_told_its_own_pid(cluster):
    pairs = [line.split() for line in cluster.run("yhrun -n4", "echo $$ $SLURM_TASK_PID").lines]

    assert len(pairs) == 4
    assert all(own == told for own, told in pairs)


def test_the_callers_variables_arrive_unchanged(tree):
    value = "two\nlines = 天河 \udcff"
    result = tree.run("yhrun -N8", 'printf %s "$abc" | od -An -tx1 -w99', env={"abc": value})

    expected = " " + value.encode(errors="surrogateescape").hex(" ")
    assert result.lines == [expected] * 8


def test_a_megabyte_of_environment_arrives(tree):
    variables = {f"BIG{i}": str(i) * 100_000 for i in range(10)}
    digest = hashlib.md5("".join(f"{value}\n" for value in variables.values()).encode())
    result = tree.run("yhrun -N8", f"printenv {' '.join(variables)} | md5sum", env=variables)

    assert result.lines == [f"{digest.hexdigest()}  -"] * 8


def test_the_daemons_environment_does_not_reach_tasks(cluster):
    task = variables_by_rank(cluster, "env -u YHCLUSTER_DIR -u LC_ALL yhrun")[0]
    assert_has(task, YHCLUSTER_DIR=None, LC_ALL=None)


def test_an_enclosing_tasks_variables_are_replaced(cluster):
    stale = dict.fromkeys(["SLURM_PROCID", "SLURM_NODEID", "SLURM_LOCALID", "PMI_RANK"], "9")
    task = variables_by_rank(cluster, "yhrun", env=stale)[0]

    assert_has(task, **dict.fromkeys(stale, "0"))


def test_yhallocs_command_is_told_of_its_job(cluster):
    result = cluster.run("yhalloc -Q -N2 -n4 env")
    variables = dict(line.split("=", 1) for line in result.lines)

    assert cluster.job(variables["SLURM_JOB_ID"], "%j") == "env"
    assert_has(
        variables,
        SLURM_JOBID=variables["SLURM_JOB_ID"],
        SLURM_NODELIST="cn[0-1]",
        SLURM_JOB_NODELIST="cn[0-1]",
        SLURM_NNODES="2",
        SLURM_JOB_NUM_NODES="2",
        SLURM_NPROCS="4",
        SLURM_TASKS_PER_NODE="2(x2)",
        SLURM_JOB_CPUS_PER_NODE="2(x2)",
        SLURM_SUBMIT_DIR=str(cluster.work),
        SLURM_PROCID=None,
    )
