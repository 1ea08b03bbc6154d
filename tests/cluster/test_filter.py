"""JobSubmitPlugins=lua."""

import pytest

from harness import REPOSITORY

EXAMPLE = REPOSITORY / "examples/etc/job_submit.lua"


@pytest.fixture
def filtered(lend_cluster):
    with lend_cluster("PartitionName=debug Nodes=cn[2-3]", JobSubmitPlugins="lua") as lent:
        yield lent


def install(cluster, submit="", modify="", top=""):
    (cluster.directory / "job_submit.lua").write_text(
        f"""{top} function slurm_job_submit(job, partitions, uid) {submit}
          return slurm.SUCCESS end
        function slurm_job_modify(job, old, partitions, uid) {modify}
          return slurm.SUCCESS end"""
    )


def held(cluster, options=""):
    return cluster.run(f"yhbatch --parsable -H --wrap=true {options}").out.strip()


def test_the_example_routes_short_jobs_and_demands_a_time_limit(filtered):
    (filtered.directory / "job_submit.lua").write_text(EXAMPLE.read_text())
    result = filtered.attempt("yhbatch --wrap=true")
    assert result.code == 1
    assert "Time limit specification required, but not provided: say how long" in result.err
    result = filtered.attempt("yhrun -t5", "echo $SLURM_JOB_PARTITION")
    assert (result.out, result.err) == ("debug\n", "yhrun: a job of 5 minutes goes to debug\n")
    assert filtered.job(held(filtered, "-t90"), "%P") != "debug"


def test_it_reads_a_job_in_slurms_units(filtered):
    install(
        filtered,
        """slurm.log_user("%s %u %u %u %s %s %s %u %s %s", job.name, job.time_limit, job.min_nodes,
          job.pn_min_memory, job.account, job.cpus_per_task == slurm.NO_VAL16,
          job.environment.COLOUR, partitions.debug.flag_default, job.script:find("true") ~= nil,
          uid == job.user_id)""",
    )
    result = filtered.attempt(
        "yhbatch -HJ '%s' -t2:00:00 -N2 --mem=1G --wrap=true", env={"COLOUR": "red"}
    )
    assert result.err == "yhbatch: %s 120 2 1024 nil true red 0 true true\n"


def test_it_changes_a_job(filtered):
    install(
        filtered,
        """job.time_limit = 7; job.comment = "seen"; job.min_nodes = 2; job.priority = 0
        job.pn_min_memory = slurm.MEM_PER_CPU | 20; job.partition = "debug" """,
    )
    job = filtered.run("yhbatch --parsable --mem=5 --wrap=true").out.strip()
    assert filtered.job(job, "%l %k %D %P %m %r") == "7:00 seen 2 debug 20M JobHeldUser"


def test_it_sees_each_component(filtered):
    install(filtered, 'if job.num_tasks == 2 then job.partition = "debug" end')
    result = filtered.run("yhrun -n1 : -n2", "echo $SLURM_PROCID $SLURMD_NODENAME")
    assert sorted(result.out.splitlines()) == ["0 cn0", "1 cn2", "2 cn2"]


def test_it_refuses_and_amends_updates(filtered):
    install(
        filtered,
        modify="""if job.partition then slurm.log_user("stay in %s", old.partition) return -1 end
        if job.name then job.comment = old.name .. " was renamed"; job.time_limit = 3 end""",
    )
    job = held(filtered, "-J first -p debug")
    result = filtered.attempt(f"yhcontrol update job={job} partition=work")
    assert result.code == 1 and "filter refuses it: stay in debug" in result.err
    filtered.run(f"yhcontrol update job={job} name=second")
    assert filtered.job(job, "%j|%k|%l") == "second|first was renamed|3:00"


@pytest.mark.parametrize(
    "body, cause",
    [
        ("error('boom')", "job_submit.lua:1: boom"),
        ("while true do pcall(function() while true do end end) end", "more than a second"),
        ("local s = ('x'):rep(1 << 30)", "not enough memory"),
        ("job.user_id = 0", "user_id cannot be set"),
        ("job.time_limit = 'long'", "number expected"),
        ("job.environment.A = 'b'", "cannot be changed"),
        ("job.nice = 100", "nice counts from 2147483648"),
        ("job.name = nil", "string expected"),
        ("do return end", "returned no code"),
    ],
)
def test_a_fault_refuses_the_job_and_says_where_it_is(filtered, body, cause):
    install(filtered, body)
    result = filtered.attempt("yhbatch --wrap=true")
    assert result.code == 1 and "filter is faulty" in result.err and cause in result.err
    assert filtered.queue("%i") == []


def test_it_sees_a_field_that_an_update_clears(filtered):
    install(filtered, "job.pn_min_memory = job.pn_min_memory", "if job.comment then return -1 end")
    job = held(filtered, "--comment=mine")
    assert "refuses" in filtered.attempt(f"yhcontrol update job={job} comment=").err


def test_a_script_with_strict_globals_and_no_function_is_only_an_error(filtered):
    text = "setmetatable(_G, {__index = function(_, name) error(name) end})"
    (filtered.directory / "job_submit.lua").write_text(text)
    assert "has no function slurm_job_submit" in filtered.attempt("yhctld --check").out


def test_a_job_that_it_has_kept_cannot_be_touched(filtered):
    install(filtered, "if kept then kept.name = 'x' end kept = job")
    held(filtered)
    assert "cannot be kept" in filtered.attempt("yhbatch --wrap=true").err


def test_after_a_bad_edit_the_old_script_stays(filtered):
    install(filtered, "job.comment = 'old'")
    held(filtered)
    install(filtered, "if then")
    assert filtered.job(held(filtered), "%k") == "old"
    result = filtered.attempt("yhctld --check")
    assert result.code == 1 and "job_submit.lua:1:" in result.out


def test_without_its_file_no_job_gets_through(new_cluster):
    cluster = new_cluster(nodes=1, JobSubmitPlugins="lua")
    result = cluster.attempt("yhrun true")
    assert result.code == 1 and "cannot open" in result.err
    assert "without which every job is refused" in cluster.run("yhctld --check").out
