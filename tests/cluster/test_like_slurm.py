"""Output and exit codes as Slurm 22.05 has them, which tools/side-by-side has shown."""

import re

import pytest

from submitting import output_of, submit, write_script


def held(cluster, options=""):
    return submit(cluster, f"-H {options} --wrap true")


def record(cluster, job):
    return set(cluster.run(f"yhcontrol show job {job}").out.split())


def test_nodes_are_listed_by_their_flags_and_then_from_busy_to_down(new_cluster):
    cluster = new_cluster()
    cluster.hold("-w cn1")
    cluster.run("yhcontrol update NodeName=cn0 State=DOWN Reason=x")
    cluster.run("yhcontrol update NodeName=cn3 State=DRAIN Reason=y")

    assert cluster.run("yhinfo -h -o %t").out.split() == ["drain", "mix", "idle", "down"]
    assert cluster.run("yhinfo -h -o %t -S t").out.split() == ["down", "idle", "mix", "drain"]
    assert cluster.run("yhinfo -hRN").out.split() == "cn0 1 work* down cn3 1 work* drain".split()
    assert " down 2    " in cluster.run("yhinfo -hNl -n cn0").out


def test_all_fields_come_in_the_order_of_their_letters(cluster):
    jobs = cluster.run("yhqueue -o %all").out.rstrip("\n").split("|")

    assert (len(jobs), jobs[0], jobs[8], jobs[19]) == (52, "ACCOUNT", "JOBID", "ST")
    assert cluster.run("yhinfo -o %all").out.startswith("AVAIL|ACTIVE_FEATURES|CPUS|TMP_DISK|")


def test_the_long_queue_begins_with_the_date(cluster):
    assert re.match(r"\w{3} \w{3} .* \d{4}\n +JOBID", cluster.run("yhqueue -l").out)
    assert cluster.run("yhqueue -lh").out == ""


def test_fields_that_were_not_given_have_slurms_blanks(cluster):
    job = held(cluster)
    names = "NTPerNode", "NTPerCore", "MaxNodes", "MaxCPUs", "cpus-per-tres", "Reboot", "Network"
    fields = ",".join(f"{name}:|" for name in names)

    assert cluster.job(job, "%n|%x|%o") == "||(null)"
    assert cluster.run(f"yhqueue -h -O '{fields}'").out == "0|N/A|1|1|N/A|0|(null)|\n"


def test_a_pending_record_has_slurms_values(cluster):
    expected = {"NumNodes=2-2", "NodeList=", "ReqB:S:C:T=0:0:*:*", "Reboot=0", "Command=(null)"}

    assert expected <= record(cluster, held(cluster, "-N2"))


def test_jobs_may_be_named_by_a_step_or_not_at_all(cluster):
    first, second = held(cluster), held(cluster)

    assert cluster.queue("%i", "-j") == [first, second]
    assert cluster.queue("%i", f"-j {second}.0") == [second]


def test_a_task_that_its_array_lacks_is_no_error(cluster):
    array = held(cluster, "-a 1-5%2")

    assert cluster.queue("%i", f"-j {array}_7") == []
    assert cluster.queue("%i", f"-j {array}_2,{array}_3") == [f"{array}_[2-3]"]
    assert "Invalid job id" in cluster.attempt("yhqueue -j 999999_7").complaint


@pytest.mark.parametrize(
    "tasks, shown", [("0-15:4", "0,4,8,12"), ("1-11:2", "1,3,5,7,9,11"), ("0-15:3", "0-15:3")]
)
def test_only_a_long_list_of_tasks_has_a_stride(cluster, tasks, shown):
    assert cluster.job(held(cluster, f"-a {tasks}"), "%K") == shown


@pytest.mark.parametrize(
    "words, line",
    [
        ("node cn[3-4]", "Node cn4 not found"),
        ("partition cellar", "Partition cellar not found"),
        ("reservation night", "Reservation night not found"),
        ("step 999999.0", "Job step 999999.0 not found"),
    ],
)
def test_what_is_not_found_is_said_on_stdout_unless_that_is_json(cluster, words, line):
    result = cluster.attempt(f"yhcontrol show {words}")

    assert (result.code, result.out.splitlines()[-1], result.err) == (1, line, "")
    assert line in cluster.attempt(f"yhcontrol --json show {words}").complaint


def test_licences_and_an_empty_list_of_steps_read_as_in_slurm(new_cluster):
    cluster = new_cluster(Licenses="a:2,b", nodes=1)
    figures = "LicenseName={}\n    Total={n} Used=0 Free={n} Reserved=0 Remote=no\n".format

    assert cluster.run("yhcontrol show lic").out == figures("a", n=2) + figures("b", n=1)
    assert cluster.run("yhcontrol show step").out == "No job steps in the system\n"


def test_wait_job_returns_once_the_job_has_been_prepared(new_cluster, program):
    prolog = program("prolog", "$GATE")
    cluster = new_cluster(nodes=1, PrologSlurmctld=prolog)
    job = submit(cluster, "--wrap 'sleep 600'")
    prolog.await_runs(1)
    waiter = cluster.start(f"yhcontrol wait_job {job}")

    assert cluster.attempt(f"timeout 0.3 yhcontrol wait_job {job}").code == 124
    prolog.open_gate()
    waiter.succeed()
    assert "is not running" in cluster.attempt(f"yhcontrol wait_job {held(cluster)}").complaint


def test_cancelling_a_forgotten_job_succeeds(cluster):
    result = cluster.attempt("yhcancel 999999")

    assert result.code == 0 and "warning: job id 999999: Invalid job id" in result.err
    cluster.run("yhcancel -Q 999999")


@pytest.mark.parametrize("command", ["yhbatch", "yhrun", "yhalloc"])
def test_an_option_that_cannot_be_read_exits_with_255(cluster, command):
    words = "--wrap true" if command == "yhbatch" else "true"
    codes = [
        cluster.attempt(f"{command} {bad} {words}").code for bad in ("--bogus", "-t 1h", "-p x")
    ]

    assert codes == [255, 255, 1]


def test_empty_values_are_taken_as_none(cluster):
    job = submit(cluster, "-H --wrap '' -J '' -o '' --array= --export=")

    assert cluster.job(job, "%j %K") == "wrap N/A"


@pytest.mark.parametrize("option", ["--gres-flags=enforce-binding", "--gpu-freq=high", "-S 1"])
def test_a_job_goes_on_without_what_only_tunes_it(cluster, option):
    result = cluster.attempt(f"yhrun {option} echo ran")

    assert (result.code, result.out) == (0, "ran\n") and "going on without it" in result.err


def test_exclusive_to_a_user_takes_whole_nodes(cluster):
    result = cluster.attempt("yhrun --exclusive=user printenv SLURM_JOB_CPUS_PER_NODE")

    assert result.out == "2\n" and "is taken as --exclusive" in result.err


def test_the_old_mark_begins_a_directive(cluster):
    script = write_script(
        cluster, "#SLURM -J old", "#SLURM settings end here", "echo $SLURM_JOB_NAME"
    )

    assert output_of(cluster, script) == "old\n"


@pytest.mark.parametrize("size", ["-N1", "-n1"])
def test_a_list_of_too_many_nodes_is_cut(cluster, size):
    result = cluster.attempt(f"yhrun {size} -w cn[1-2] printenv SLURM_JOB_NODELIST")

    assert result.out == "cn1\n" and "is cut to cn1" in result.err


def test_preserve_env_keeps_the_jobs_sizes(cluster):
    names = "SLURM_NNODES SLURM_NTASKS SLURM_TASKS_PER_NODE SLURM_STEP_NUM_TASKS"
    result = cluster.run(f"yhalloc -Q -N2 -n4 yhrun -E -N1 -n1 printenv {names}")

    assert result.out.split() == ["2", "4", "2(x2)", "1"]


def test_tasks_have_the_name_that_their_step_was_given(cluster):
    steps = "yhrun printenv SLURM_JOB_NAME; yhrun -J inner printenv SLURM_JOB_NAME"

    assert cluster.run("yhalloc -Q -J outer", steps).out == "outer\ninner\n"


def test_variables_name_and_size_a_new_job(cluster):
    variables = {"SLURM_JOB_NAME": "named", "SLURM_JOB_NUM_NODES": "2"}

    assert cluster.run("yhrun printenv SLURM_JOB_NAME", env=variables).out == "named\nnamed\n"


def test_tasks_know_the_address_of_their_launcher(cluster):
    assert cluster.run("yhrun printenv SLURM_SRUN_COMM_HOST").out.startswith("127.")


def test_a_step_that_repeats_its_jobs_node_count_has_its_tasks_too(cluster):
    script = "for size in -N2 -N1 '-N2 -n2'; do yhrun $size echo | wc -l; done"

    assert cluster.run("yhalloc -Q -N2 -n4", script).out.split() == ["4", "1", "2"]


def test_quotes_keep_a_comma_in_an_exported_value(cluster):
    write_script(cluster, "printenv L M N", "yhrun printenv L")
    options = """--export='ALL,L="a,b",M=5",N="c' job.sh"""

    assert output_of(cluster, options).split() == ['"a,b"', '5"', '"c', '"a,b"']


def test_the_caller_chooses_the_codes_of_a_commands_own_failures(cluster):
    env = {"SLURM_EXIT_ERROR": "9", "SLURM_EXIT_IMMEDIATE": "8"}

    for command in "yhrun", "yhalloc", "yhbatch --wrap":
        for mistake in " -p nosuch ", " --nosuch ":
            line = f"{command} true".replace(" ", mistake, 1)
            assert cluster.attempt(line, env=env).code == 9
    assert cluster.attempt("yhrun false", env=env).code == 1
    unusable = cluster.attempt("yhrun -p nosuch true", env={"SLURM_EXIT_ERROR": "256"})
    assert unusable.code == 1 and "from 1 to 255" in unusable.err
    cluster.hold("--exclusive -w cn0")
    assert cluster.attempt("yhrun -I -w cn0 true", env=env).code == 8
    assert cluster.attempt("yhalloc -I -w cn0 true", env=env).code == 8


def test_a_jobs_script_is_written_out(cluster):
    text = (cluster.work / write_script(cluster, "echo mine")).read_text()
    job = submit(cluster, "-H job.sh")
    shell = cluster.hold("-N1")
    write = f"yhcontrol write batch_script {job}"

    assert cluster.run(f"{write} -").out == text
    for operand, name in ("", f"slurm-{job}.sh"), ("copy", "copy"):
        assert cluster.run(f"{write} {operand}").out.endswith(f" {name}\n")
        assert (cluster.work / name).read_text() == text
    assert "cannot create" in cluster.attempt(f"{write} nosuch/copy").err
    assert "no script" in cluster.attempt(f"yhcontrol write batch_script {shell}").err
    assert "Invalid job id" in cluster.attempt("yhcontrol write batch_script 999999").err


def test_the_configuration_has_slurms_capitals_and_units(cluster):
    lines = cluster.run("yhcontrol show config").out.splitlines()

    assert "SelectTypeParameters    = CR_CPU_MEMORY" in lines
    assert "OverTimeLimit           = 0 min" in lines


def test_a_host_learns_its_nodes_and_daemons_from_the_file(cluster):
    file = cluster.work / "other.conf"
    nodes = "NodeName=a NodeHostname=localhost\nNodeName=b NodeHostname=far.example\n"
    env = {"SLURM_CONF": str(file)}

    for controller, daemons in ("localhost", "slurmctld slurmd\n"), ("far", "slurmd\n"):
        file.write_text(f"ClusterName=x\nSlurmctldHost={controller}\n{nodes}")
        assert cluster.run("yhcontrol show daemons", env=env).out == daemons
    assert cluster.run("yhcontrol show aliases", env=env).out == "a\n"
    assert cluster.run("yhcontrol show aliases far", env=env).out == "b\n"


def test_a_waiting_job_is_given_a_number_of_cpus(cluster):
    job = held(cluster, "-c2")
    cluster.run(f"yhcontrol update JobId={job} NumCPUs=4")

    assert {"NumCPUs=4", "NumTasks=2"} <= record(cluster, job)
    assert "multiple" in cluster.attempt(f"yhcontrol update JobId={job} NumCPUs=3").err
    assert "NumCPUs=4" in record(cluster, job)
