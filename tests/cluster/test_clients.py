"""Programs written for Slurm, unmodified. `tools/test --clients` installs and runs them."""

import os
import textwrap

import pytest

pytestmark = pytest.mark.clients
PYTHON = f"{os.environ.get('YH_CLIENTS')}/bin/python"


def run_python(cluster, program):
    (cluster.work / "main.py").write_text(textwrap.dedent(program))
    result = cluster.attempt(f"{PYTHON} main.py", env={"HOME": str(cluster.work), "USER": "root"})
    logs = [
        file.read_text() for file in cluster.work.glob("logs/*") if file.suffix in (".err", ".out")
    ]
    assert result.code == 0, (result.err, logs)
    return result.out.splitlines()


def test_submitit_runs_a_function_on_several_tasks(cluster):
    assert (
        run_python(
            cluster,
            """
        import submitit
        executor = submitit.AutoExecutor(folder="logs")
        executor.update_parameters(timeout_min=5, nodes=2, tasks_per_node=2, mem_gb=0.5, name="add")
        job = executor.submit(lambda a: a + submitit.JobEnvironment().global_rank, 10)
        print(executor.cluster, job.results())
        """,
        )
        == ["slurm [10, 11, 12, 13]"]
    )


def test_submitit_maps_an_array_and_sees_its_states(cluster):
    assert (
        run_python(
            cluster,
            """
        import time, submitit
        executor = submitit.AutoExecutor(folder="logs")
        executor.update_parameters(timeout_min=5, slurm_array_parallelism=2)
        jobs = executor.map_array(pow, [2, 3, 4], [2, 2, 2])
        print([job.result() for job in jobs], [job.job_id.split("_")[1] for job in jobs])
        while jobs[2].get_info("force")["State"] != "COMPLETED":
            time.sleep(0.1)
        executor.update_parameters(slurm_additional_parameters={"begin": "tomorrow"})
        waiting = executor.map_array(abs, range(4))
        print({job.get_info("force")["State"] for job in waiting})
        waiting[1].cancel()
        print([job.get_info("force")["State"].split()[0] for job in waiting])
        """,
        )
        == [
            "[4, 9, 16] ['0', '1', '2']",
            "{'PENDING'}",
            "['PENDING', 'CANCELLED', 'PENDING', 'PENDING']",
        ]
    )


def test_submitit_requeues_a_job_that_runs_out_of_time(cluster):
    assert (
        run_python(
            cluster,
            """
        import os, time, submitit

        class Work(submitit.helpers.Checkpointable):
            saved = False

            def __call__(self):
                if not self.saved:
                    self.saved = True
                    time.sleep(600)
                return os.environ["SLURM_RESTART_COUNT"]

        executor = submitit.AutoExecutor(folder="logs", slurm_max_num_timeout=2)
        executor.update_parameters(timeout_min=1, slurm_signal_delay_s=50)
        job = executor.submit(Work())
        print(job.result(), "Job has timed out" in job.stdout())
        """,
        )
        == ["1 True"]
    )


def test_dask_scales_up_computes_and_scales_down(cluster):
    assert (
        run_python(
            cluster,
            """
        import os
        from dask.distributed import Client
        from dask_jobqueue import SLURMCluster

        with SLURMCluster(cores=2, processes=1, memory="900MB", walltime="00:05:00", interface="lo",
                          job_mem="1G", log_directory="logs",
                          scheduler_options={"dashboard_address": "127.0.0.1:0"}) as workers:
            workers.scale(jobs=2)
            with Client(workers) as client:
                client.wait_for_workers(2)
                print(sum(client.gather(client.map(lambda x: x * x, range(10)))))
                print(sorted(client.run(lambda: os.environ["SLURMD_NODENAME"]).values()))
        """,
        )
        == ["285", "['cn0', 'cn1']"]
    )
    cluster.await_idle()


def test_snakemake_runs_a_workflow_and_reports_a_failure(new_cluster):
    cluster = new_cluster()
    cluster.run("yhacctmgr -Qi add account lab")
    cluster.run(f"yhacctmgr -Qi add user {os.environ.get('USER', 'root')} account=lab")
    (cluster.work / "Snakefile").write_text(
        textwrap.dedent(
            """
            rule all:
                input: "a.part", "b.part"
                output: "whole"
                shell: "cat {input} >{output}"
            rule part:
                output: "{name}.part"
                threads: 2
                shell: "echo {wildcards.name} $SLURM_JOB_ACCOUNT $SLURM_CPUS_PER_TASK >{output}"
            rule broken:
                output: "never"
                shell: "exit 3"
            """
        )
    )
    line = "snakemake --slurm -j2 --default-resources mem_mb=500 runtime=5 slurm_account=lab --"
    env = {"HOME": str(cluster.work), "USER": os.environ.get("USER", "root")}
    result = cluster.start(f"{line} whole", env=env).wait(200)  # it looks every 30 s
    assert result.code == 0, result.err
    assert (cluster.work / "whole").read_text() == "a lab 2\nb lab 2\n"
    result = cluster.start(f"{line} never", env=env).wait(200)
    assert result.code == 1 and "Error in rule broken" in result.err
