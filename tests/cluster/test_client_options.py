"""The command lines that workflow tools and MPI launchers write. All must pass in silence."""

import re

import pytest

from submitting import output_of, write_script

NODES = "NodeName=cn[0-1] Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 RealMemory=8192 TmpDisk=10"
SETTINGS = (
    f"{NODES} Gres=gpu:a100:2 Features=a,b,c",
    "GresTypes=gpu",
    "Licenses=lic:4",
    "SlurmdParameters=config_overrides",
)

# What the manual gives to all three commands.
SHARED = [
    "-N 1-2 -n 2 -c 2 -O -t 100 -p work -J name -A account --qos=normal --wckey=key",
    "--mem-per-cpu=10 --tmp=5 --mincpus=2 --license lic*2 --contiguous -C a*1&b*1 -N2",
    "-w cn1 -x cn0 -B 1:2:1 -C [a|b] --exclusive -k --begin=now --nice 10",
    "-F nodes --sockets-per-node=1 --cores-per-socket=1 --threads-per-core=1 --share",
    "--mail-type=NONE --mail-user=ann --comment='a b' --work-dir=/ -d singleton",
]
DIRECTIVES = {
    "submitit": "--job-name=s --time=5 --nodes=1 --output=%j_%t.out --open-mode=append "
    "--signal=USR2@90 --wckey=submitit --cpus-per-gpu=2 --gpus-per-node=1 --mem=4GB "
    "--comment='a b' --exclude=cn0 --exclusive --array=0-3%2",
    "submitit with GPUs": "--ntasks-per-node=2 --gpus-per-task=1 --mem-per-gpu=512MB --qos=q",
    "dask": "-J d -e d-%J.err -o d-%J.out -p work -A a -n 1 -N 1 --cpus-per-task=2 --mem=954M "
    "-t 00:30:00",
    "Parsl": "--ntasks-per-node=1 --exclusive --clusters=all --gres=gpu:1 --mem=2g",
    "Snakemake": "--export=ALL --comment rule --requeue --gpus=a100:2 --ntasks-per-gpu=1 -D /tmp",
    "Nextflow": "-J nf -o log --no-requeue --signal B:USR2@30 -c 2 -t 01:00:00 --mem-per-cpu 10M",
    "AiiDA": "--mail-type=BEGIN --mail-type=FAIL --job-name=\"aiida-1\" --get-user-env --nice=5 "
    "--time=1-00:00:00 --mem=0",
    "ReFrame": "--ntasks=4 --ntasks-per-core=1 --ntasks-per-socket=2 --time=0:10:0 --nodelist=cn0 "
    "--hint=nomultithread --constraint=(a)&(b|c)",
    "OnDemand": "-i /dev/null --begin 2037-01-31T10:00:00 -a 1-3 --export NONE --mail-type ALL",
    "JupyterHub": "--chdir=/tmp --export=PATH,TOKEN --get-user-env=L",
}
STEPS = [
    "--unbuffered --output %j_%t.out --error %j_%t.err",
    "--exclusive --nodes 1 -l",
    "-n1 --cpu-bind=q --cpus-per-task=2",
    "-n1 --cpu-bind=q --cpus-per-gpu=2",
    "--nodelist cn0,cn1 -N 2 -n 2 --input none",
    "--external-launcher --ntasks-per-node=1 --kill-on-bad-exit --mpi=none --cpu-bind=none "
    "--jobid=$SLURM_JOB_ID --nodes=2 --nodelist=cn0,cn1 --ntasks=2",
    "--no-kill --kill-on-bad-exit=0 --export=ALL --job-name=r --time=0:10:0 --hint=multithread",
    "--ntasks=2 --ntasks-per-core=1 --ntasks-per-socket=1",
]


@pytest.fixture
def cluster(lend_cluster):
    with lend_cluster(*SETTINGS, nodes=2) as lent:
        yield lent


@pytest.mark.parametrize("options", SHARED)
def test_the_manuals_options_serve_all_three_commands(cluster, options):
    (cluster.work / "nodes").write_text("cn0\ncn1\n")
    cluster.run(f"yhbatch --wait -o /dev/null {options} --wrap true")
    cluster.run(f"yhrun -Q {options} true")
    cluster.run(f"yhalloc -Q {options} true")


@pytest.mark.parametrize("client", DIRECTIVES)
def test_a_clients_directives_are_accepted(cluster, client):
    script = write_script(cluster, f"#SBATCH {DIRECTIVES[client]}")

    assert re.match(r"Submitted batch job \d+", cluster.run(f"sbatch -H {script}").out)


def test_clients_steps_run_in_a_batch_job(cluster):
    script = write_script(cluster, "set -e", *(f"srun {options} true" for options in STEPS))

    assert output_of(cluster, f"-N2 --exclusive --gres=gpu:1 {script}") == ""


def test_a_plain_step_passes_on_the_variables_that_its_job_was_given(cluster):
    line = "--export=PATH,TOKEN --get-user-env=L --wrap 'srun printenv TOKEN'"

    assert output_of(cluster, line, env={"TOKEN": "secret"}) == "secret\n"


def test_gpus_may_be_asked_for_twice_if_both_ways_agree(cluster):
    agreed = cluster.run("yhrun --gres=gpu:2 --gpus-per-node=2 printenv SLURM_STEP_GPUS")
    refusal = cluster.attempt("yhbatch --gres=gpu:2 --gpus-per-node=1 --wrap true")

    assert agreed.out == "0,1\n"
    assert "--gres has already said" in refusal.complaint


def test_prrte_grows_its_machine_with_an_allocation_that_has_no_shell(cluster):
    job = cluster.hold(
        "--exclusive --job-name=dvm --account=a --partition=work --qos=q --chdir=/tmp "
        "--mem-per-cpu=10 --time=5 --nodes=1 --nodelist=cn1 --threads-per-core=1"
    )

    assert cluster.job(job, "%j %N") == "dvm cn1"
