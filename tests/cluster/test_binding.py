"""Binding, as the kernel reports it inside the tasks. test_guest.py has a larger machine."""

import os
import re

import pytest

CPUS = sorted(os.sched_getaffinity(0))
FIRST, LAST = CPUS[0], CPUS[-1]
ALLOWED = "$(sed -n 's/^Cpus_allowed_list:\\t//p' /proc/self/status)"
POLICY = "$(awk '{ print $2; exit }' /proc/self/numa_maps)"

pytestmark = pytest.mark.skipif(len(CPUS) < 2, reason="needs two CPUs")
needs_numa = pytest.mark.skipif(
    not os.path.exists("/proc/self/numa_maps"), reason="needs a kernel with NUMA"
)


def expand(text):
    ranges = re.findall(r"(\d+)(?:-(\d+))?", text)
    return [cpu for first, last in ranges for cpu in range(int(first), int(last or first) + 1)]


def by_rank(cluster, command, words, **more):
    rows = cluster.run(command, f'echo "$SLURM_PROCID {words}"', **more).out.splitlines()
    return [text for _, text in sorted((int(row.split()[0]), row.split(" ", 1)[1]) for row in rows)]


def cpus_of(cluster, command, **more):
    return [expand(text) for text in by_rank(cluster, command, ALLOWED, **more)]


@pytest.fixture
def host(new_cluster):
    """Makes a cluster of one node that has this machine's CPUs."""
    return lambda *lines, **keys: new_cluster(*lines, nodes=1, cpus=len(CPUS), **keys)


def test_yhd_prints_a_line_that_the_controller_accepts(site):
    line = site.run("yhd -C").out
    assert f" CPUs={len(CPUS)} " in line
    (site.work / "slurm.conf").write_text(
        f"ClusterName=c\nSlurmctldHost=head\n{line}PartitionName=p Nodes=ALL Default=YES\n"
    )
    report = site.run("yhctld --check -f slurm.conf").out
    assert "1 node, 1 partition; 0 errors, 0 warnings" in report


def test_hwloc_stays_out_of_the_daemon_and_the_supervisor(host):
    cluster = host()
    cluster.launch("-n1")
    for pid in cluster.pid("cn0"), cluster.supervisor("cn0"):
        with open(f"/proc/{pid}/maps") as maps:
            assert "hwloc" not in maps.read()


def test_an_mpi_launchers_daemon_may_use_all_of_the_jobs_cpus(host):
    cluster = host()
    job = f"yhalloc -Q -n{len(CPUS)} -c1 --ntasks-per-socket={len(CPUS)} --hint=compute_bound"
    assert len(cpus_of(cluster, f"{job} yhrun -n1")[0]) == 1
    assert cpus_of(cluster, f"{job} env SLURM_EXTERNAL_LAUNCHER=1 yhrun -n1") == [CPUS]


def test_tasks_are_bound_as_they_ask(host):
    cluster = host()
    whole = f"yhrun -n{len(CPUS)}"
    assert cpus_of(cluster, whole) == [CPUS] * len(CPUS)
    for how in "--cpu-bind=threads", "--cpu_bind=rank", "-m block:cyclic", "--hint=multithread":
        assert sorted(cpus_of(cluster, f"{whole} {how}")) == [[cpu] for cpu in CPUS]
    job = f"yhalloc -Q -n{len(CPUS)} --cpu_bind=threads yhrun"
    assert sorted(cpus_of(cluster, job)) == [[cpu] for cpu in CPUS]
    two = "yhrun --exclusive -n2"
    assert cpus_of(cluster, f"{two} --cpu-bind=map_cpu:{LAST},{FIRST}") == [[LAST], [FIRST]]
    masks = {"SLURM_CPU_BIND": f"mask_cpu:{1 << LAST | 1 << FIRST:x},{1 << LAST:#x}"}
    assert cpus_of(cluster, two, env=masks) == [[FIRST, LAST], [LAST]]


def test_tasks_are_told_of_their_binding_and_a_nested_step_does_not_inherit_it(host):
    cluster = host()
    step = f"yhrun --exclusive -n1 --cpu-bind=verbose,map_cpu:{LAST}"
    show = "echo $SLURM_CPU_BIND $SLURM_CPU_BIND_TYPE $SLURM_CPU_BIND_LIST"
    done = cluster.attempt(step, f"{show}; yhrun -n1 bash -c '{show}; nproc'")
    assert done.out == f"verbose,map_cpu:{LAST} map_cpu: {LAST}\n\n{len(CPUS)}\n"
    assert done.err == f"cpu-bind=map_cpu - cn0, task 0 0: CPU {LAST}, mask {1 << LAST:#x}\n"
    layout = "$SLURM_DISTRIBUTION $SLURM_DIST_LLLP"
    assert by_rank(cluster, "yhrun -m cyclic:block", layout) == ["cyclic:block block"]


def test_a_binding_that_cannot_be_had_starts_no_task(host):
    cluster = host()
    done = cluster.attempt(f"yhrun --exclusive -n2 --cpu-bind=map_cpu:{FIRST},60000 echo ran")
    assert (done.code, done.out) == (1, "")
    assert "--cpu-bind names CPU 60000, but on this node the step has CPU" in done.err
    done = cluster.attempt("yhrun --cpu-bind=cors true")
    assert done.code and "'cors' is no kind of binding" in done.err
    assert "map_ldom:LIST" in cluster.run("yhrun --cpu-bind=help").out


@needs_numa
def test_memory_is_bound_as_the_step_or_its_job_asks(host):
    cluster = host()
    for command, policy in [
        ("yhrun", "default"),
        ("yhrun --mem-bind=local", "bind:"),
        ("yhalloc -Q --mem-bind=prefer,rank yhrun", "prefer:"),
    ]:
        assert by_rank(cluster, command, POLICY)[0].startswith(policy)
    done = cluster.attempt("yhrun --mem-bind=map_mem:999 echo ran")
    assert done.code and not done.out
    assert "cannot use the NUMA nodes that --mem-bind names" in done.err


def test_task_affinity_pins_tasks_that_pair_off_with_cpus(host):
    cluster = host(TaskPlugin="task/cgroup,task/affinity")
    whole = f"yhrun -n{len(CPUS)}"
    assert sorted(cpus_of(cluster, whole)) == [[cpu] for cpu in CPUS]
    assert cpus_of(cluster, f"{whole} --cpu-bind=none") == [CPUS] * len(CPUS)


def test_nodes_folded_onto_too_few_cpus_pin_only_on_request(new_cluster):
    cluster = new_cluster(nodes=2, cpus=len(CPUS), TaskPlugin="task/affinity")
    assert cpus_of(cluster, "yhrun -N2") == [CPUS, CPUS]
    first, second = cpus_of(cluster, "yhrun -N2 --cpu-bind=threads")
    assert len(first) == len(second) == 1


def test_a_job_keeps_off_the_cpus_of_another(host):
    cluster = host()
    cluster.hold("-n1")
    (cpus,) = cpus_of(cluster, f"yhrun -c{len(CPUS) - 1}")
    assert len(cpus) == len(CPUS) - 1 and FIRST not in cpus


def test_tasks_part_the_cpus_that_come_with_their_gpus(new_cluster):
    cluster = new_cluster(f"NodeName=cn0 CPUs={len(CPUS)} Gres=gpu", nodes=1, GresTypes="gpu")
    gpu = f"-G1 --cpus-per-gpu={len(CPUS)}"
    for step in f"yhrun {gpu}", f"yhalloc -Q {gpu} yhrun":
        assert cpus_of(cluster, f"{step} --cpu-bind=threads") == [CPUS]
        assert cpus_of(cluster, f"{step} --cpu-bind=threads -c1") == [[FIRST]]


def write_gres(cluster, *lines):
    """Plain files stand for the devices, so no cgroup hides any."""
    for number in range(4):
        (cluster.directory / f"gpu{number}").touch()
    text = "".join(f"Name=gpu {line}\n" for line in lines)
    (cluster.directory / "gres.conf").write_text(text.replace("@", f"{cluster.directory}/gpu"))
    return cluster.attempt("yhcontrol reconfigure")


def test_tasks_are_shown_only_their_own_gpus(new_cluster):
    cluster = new_cluster("NodeName=cn0 CPUs=4 Gres=gpu:4", nodes=1, GresTypes="gpu")
    assert write_gres(cluster, "File=@[0-3]").code == 0
    cluster.hold("--gres=gpu:1")
    names = "$CUDA_VISIBLE_DEVICES $ROCR_VISIBLE_DEVICES $SLURM_STEP_GPUS $SLURM_GPUS_ON_NODE"
    assert by_rank(cluster, "yhrun --gres=gpu:2", names) == ["1,2 1,2 1,2 2"]
    own = "$(tr '\\0' '\\n' </proc/$$/environ | sed -n 's/^CUDA_VISIBLE_DEVICES=/:/p')"
    for options, expected in [
        ("-n1", [":"]),
        ("-n3 --gpus-per-task=1", [":1", ":2", ":3"]),
        ("-n2 --gpus-per-task=1 --gpu-bind=none", [":1,2", ":1,2"]),
        ("-n2 --ntasks-per-gpu=2", [":1", ":1"]),
        ("-n2 -G3 --gpu-bind=mask_gpu:5,2", [":1,3", ":2"]),
    ]:
        stale = {"CUDA_VISIBLE_DEVICES": "0"}
        assert by_rank(cluster, f"yhrun {options}", own, env=stale) == expected


def test_gres_conf_is_matched_to_the_nodes_types_whatever_its_order(new_cluster):
    cluster = new_cluster("NodeName=cn0 Gres=gpu:old:1,gpu:new:2", nodes=1, GresTypes="gpu")
    done = write_gres(cluster, "Type=new File=@[0-1] Flags=amd_gpu_env", "Type=old File=@2")
    assert done.code == 0
    names = "$ROCR_VISIBLE_DEVICES ${CUDA_VISIBLE_DEVICES-unset}"
    assert by_rank(cluster, "yhrun --gres=gpu:old:1", names) == ["2 unset"]
    assert by_rank(cluster, "yhrun --gres=gpu:new:2", names) == ["0,1 unset"]
    for lines, complaint in [
        (["Type=new File=@[0-1]"], "has files for only 2 of this node's 3"),
        (["File=@[0-1]", "File=@1"], "gpu1 twice"),
        (["File=@[0-2] Cores=0-63"], "Cores names core 63, and this node has"),
        (["File=@[2-4]"], "gpu4: No such file"),
    ]:
        done = write_gres(cluster, *lines)
        assert done.code and complaint in done.err
