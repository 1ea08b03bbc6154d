"""Requests that cannot be met fail at once, in one line, and leave nothing behind."""

import pytest


@pytest.mark.parametrize(
    "options, cause",
    [
        ("-N5", "5 nodes were asked for, and partition work has 4"),
        ("-n9", "9 CPUs were asked for, and partition work has 8"),
        ("-c3", "3 CPUs per node were asked for"),
        ("-N1 -n3", "do not fit on 1 node"),
        ("--mem=2G", "2048 MB of memory per node were asked for"),
        ("-N4 -x cn0", "has 3 besides those excluded"),
        ("-N2 -n3 --ntasks-per-node=1", "a node may run 1"),
        ("-N1 -n513 -O", "MaxTasksPerNode"),
        ("-p nowhere", "Invalid partition name specified: nowhere"),
        ("-p debug -w cn0", "cn0 is not in partition debug"),
        ("-p debug -t 11", "Requested time limit is invalid"),
        ("-w cn9", "cn9"),
        ("-w cn1 -x cn1", "cn1 is both required and excluded"),
        ("-w cn[2-", "cn[2-"),
        ("-w ./absent", "No such file or directory"),
        ("--jobid=999999", "Invalid job id specified"),
        ("-N3-2", "the most is below the least"),
        ("-N0", "--nodes"),
        ("-n -1", "--ntasks"),
        ("-n 99999999999", "--ntasks"),
        ("-t soon", "soon"),
        ("--mem=lots", "lots"),
        ("--nodelsit=cn0", "did you mean --nodelist?"),
    ],
)
def test_an_impossible_request_is_refused_with_the_reason(cluster, options, cause):
    result = cluster.attempt(f"yhrun {options} echo ran")

    assert result.complaint.startswith("yhrun: error: ")
    assert cause in result.complaint
    assert result.code in (1, 255) and (result.out, cluster.queue("%i")) == ("", [])


def test_yhrun_needs_a_program(cluster):
    assert "no program to run" in cluster.attempt("yhrun -N2").complaint


def test_a_missing_program_is_one_line_for_all_the_tasks(tree):
    result = tree.attempt("yhrun -N8 -n16 absent")

    assert result.complaint == (
        "yhrun: error: cn[0-7]: tasks 0-15: execve(): absent: No such file or directory"
    )
    tree.await_idle()


@pytest.mark.parametrize("program", ["./gate", "/usr"])
def test_what_cannot_be_executed_says_why(cluster, program):
    assert f"{program}: Permission denied" in cluster.attempt(f"yhrun {program}").complaint


def test_a_missing_working_directory_runs_nothing(tree):
    result = tree.attempt("yhrun -N8 -D absent echo ran")

    assert f"working directory {tree.work}/absent: No such file" in result.complaint
    assert result.out == ""


def test_a_current_directory_that_was_removed_is_an_error(cluster):
    result = cluster.attempt("", "mkdir gone; cd gone; rmdir ../gone; yhrun true")
    assert "cannot find the current directory" in result.complaint


@pytest.mark.parametrize("line", ["yhrun true", "yhalloc true", "yhinfo", "yhqueue", "yhcancel 1"])
def test_a_missing_configuration_is_named(site, line):
    assert f"{site.directory}/slurm.conf" in site.attempt(line).complaint
