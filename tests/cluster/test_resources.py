"""What jobs and steps are allocated, as their tasks and the views show it."""

import pytest

NODES = "NodeName=cn[0-1] Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 RealMemory=1024"
SETTINGS = (f"{NODES} Gres=gpu:a100:2,gpu:v100:2", "GresTypes=gpu", "DefMemPerNode=200")
GPUS = "echo $SLURMD_NODENAME $SLURM_STEP_GPUS"


@pytest.fixture
def cluster(lend_cluster):
    with lend_cluster(*SETTINGS, nodes=2) as lent:
        yield lent


def lines(cluster, line, script=None):
    return sorted(cluster.run(line, script).out.splitlines())


def test_jobs_on_one_node_get_different_gpus_and_the_views_show_them(cluster):
    job = cluster.hold("-w cn0 --gres=gpu:v100")
    assert lines(cluster, "yhrun -w cn0 --gpus-per-node 3", GPUS) == ["cn0 0,1,3"]
    assert cluster.job(job, "%b") == "gres/gpu:v100:1"
    assert lines(cluster, "yhinfo -h -o %G") == ["gpu:a100:2,gpu:v100:2"]
    assert "Gres=gpu:a100:2,gpu:v100:2 " in cluster.run("yhcontrol show node cn0").out


def test_a_total_of_gpus_takes_as_many_nodes_as_it_needs(cluster):
    assert lines(cluster, "yhrun -G 6", f"{GPUS} $SLURM_GPUS") == ["cn0 0,1,2 6", "cn1 0,1,2 6"]


def test_a_step_has_its_jobs_gpus_unless_it_asks(cluster):
    job = cluster.hold("-G v100:2")
    assert lines(cluster, f"yhrun --jobid {job}", GPUS) == ["cn0 2,3"]
    assert lines(cluster, f"yhrun --jobid {job} -G 1", GPUS) == ["cn0 2"]
    assert lines(cluster, f"yhrun --jobid {job} --gres=none", GPUS) == ["cn0"]


def test_a_step_with_few_gpus_takes_few_of_its_jobs_nodes(cluster):
    assert lines(cluster, "yhalloc -Q -N2 --gpus-per-node=2 yhrun -G1", GPUS) == ["cn0 0"]


def test_a_step_without_gpus_is_not_sized_by_them(cluster):
    step = "yhalloc -Q -G1 --cpus-per-gpu=3 yhrun --gres=none"
    assert lines(cluster, step, "echo $SLURM_CPUS_ON_NODE") == ["3"]
    result = cluster.attempt("yhalloc -Q yhrun --mem-per-gpu=10 true")
    assert result.code and "--mem-per-gpu was given, and job" in result.err


def test_tasks_are_told_their_jobs_gpus_whichever_their_step_has(cluster):
    job = cluster.hold("--gres=gres/GPU:v100:2")
    show, stale = "echo ${SLURM_JOB_GPUS-unset} $SLURM_STEP_GPUS", {"SLURM_JOB_GPUS": "7"}
    assert cluster.run(f"yhrun --jobid {job} -G 1", show, env=stale).out == "2,3 2\n"
    assert cluster.run(f"yhrun --jobid {job} --gres=none", show).out == "2,3\n"
    assert cluster.run("yhrun", show, env=stale).out == "unset\n"


def test_a_step_keeps_to_its_jobs_limits_on_tasks_where_it_can(cluster):
    job = cluster.hold("-N1 -n2 --ntasks-per-core=1")
    step, show = f"yhrun --jobid {job}", "echo $SLURM_NTASKS_PER_CORE $SLURM_CPUS_ON_NODE"
    assert lines(cluster, f"{step} --exact -n1", show) == ["1 2"]
    assert lines(cluster, f"{step} --exact -n1 --ntasks-per-core=2", show) == ["2 1"]
    assert len(lines(cluster, f"{step} -n4", show)) == 4
    job = cluster.hold("-N1 -n2 --ntasks-per-socket=1")
    report = cluster.attempt(f"yhrun --jobid {job} --cpu-bind=verbose true").err
    assert report.count("cpu-bind=sockets") == 2


def test_only_the_variable_for_the_memory_that_applies_is_set(new_cluster):
    cluster = new_cluster("NodeName=cn0 CPUs=4 RealMemory=1024 Gres=gpu", nodes=1,
                          GresTypes="gpu", DefMemPerCPU=100)
    for command, expected in [
        ("yhrun", "SLURM_MEM_PER_CPU=100"),
        ("yhalloc -Q --mem=0", "SLURM_MEM_PER_NODE=0"),
        ("yhalloc -Q -G1 --mem-per-gpu=300 yhrun", "SLURM_MEM_PER_GPU=300"),
        ("yhalloc -Q yhrun --mem=60", "SLURM_MEM_PER_NODE=60"),
        ("yhalloc -Q --mem=300 yhrun --mem-per-cpu=70", "SLURM_MEM_PER_CPU=70"),
    ]:
        found = cluster.run(command, "env | grep SLURM_MEM_PER", env={"SLURM_MEM_PER_CPU": "1"})
        assert found.out.split() == [expected]


def test_steps_inherit_gpus_per_task_and_cpus_per_gpu(cluster):
    step = "yhrun --exact -n1 sh -c 'echo $SLURM_STEP_GPUS $SLURM_CPUS_ON_NODE'"
    result = cluster.attempt(f"yhalloc -n2 --gpus-per-task=1 --cpus-per-gpu=3 {step}")
    assert (result.code, result.out) == (0, "0 3\n")


@pytest.mark.parametrize(
    "options, tasks, cpus",
    [
        ("-G 2 --ntasks-per-gpu=2", 4, "4"),
        ("--gres=gpu:2 --gpus-per-task=1", 2, "2"),
        ("-B 2:2:1", 4, "8"),
        ("-B 2", 1, "2"),
        ("-n3 --hint=nomultithread", 3, "6"),
        ("-n2 --ntasks-per-core=1", 2, "4"),
        ("-n4 --ntasks-per-socket=1", 4, "2(x2)"),
    ],
)
def test_options_make_counts_of_tasks_and_cpus(cluster, options, tasks, cpus):
    assert lines(cluster, f"yhrun {options}", "echo $SLURM_JOB_CPUS_PER_NODE") == [cpus] * tasks


def test_tasks_are_told_the_default_memory_and_their_options(cluster):
    script = "echo $SLURM_MEM_PER_NODE $SLURM_NTASKS_PER_SOCKET $SLURM_NTASKS_PER_CORE"
    assert lines(cluster, "yhrun --ntasks-per-socket=2 --ntasks-per-core=1", script) == ["200 2 1"]


@pytest.mark.parametrize(
    "options, complaint",
    [
        ("--gres=gpu::2", "Invalid generic resource (gres) specification"),
        ("--gres=mic", "mic is not among the cluster's GresTypes (gpu)"),
        ("--gres=gpu:5", "gpu:5 per node was asked for, and partition work has at most 4"),
        ("-G a100:1,v100:1", "only --gres can ask for GPUs of more than one type"),
        ("-G 1 --mem=1 --mem-per-gpu=1", "mutually exclusive"),
        ("-B 1:1:1:1", "is not SOCKETS[:CORES[:THREADS]]"),
    ],
)
def test_a_request_that_cannot_be_met_says_why(cluster, options, complaint):
    result = cluster.attempt(f"yhrun {options} true")
    assert result.code != 0
    assert complaint in result.err


def test_a_restarted_controller_knows_which_gpus_are_held(new_cluster):
    cluster = new_cluster(*SETTINGS, nodes=2)
    cluster.hold("-w cn0 --gres=gpu:a100,gpu:v100")
    cluster.run("yhcluster stop ctl")
    cluster.run("yhcluster start ctl")
    cluster.run("yhcontrol reconfigure")
    assert "GresUsed=gpu:a100:1(IDX:0),gpu:v100:1(IDX:2)" in cluster.run("yhcontrol show node").out
    assert lines(cluster, "yhrun -w cn0 -G 2", GPUS) == ["cn0 1,3"]
