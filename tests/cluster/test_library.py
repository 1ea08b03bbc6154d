"""libyhrm, and the Perl module over it (manual, §1.2)."""

import subprocess

import pytest

from harness import BUILD, REPOSITORY, SANITIZED


def test_the_example_runs_a_job_and_hears_of_mistakes(cluster):
    flags = [f"-I{BUILD}/include", f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-lyhrm"]
    flags += ["-fsanitize=address,undefined"] * SANITIZED
    source = REPOSITORY / "examples/api/run_and_wait.c"
    subprocess.run(["cc", "-o", cluster.work / "example", source, *flags], check=True)
    assert cluster.run("./example -N2 -o out").out == "COMPLETED on cn0\nCOMPLETED on cn1\n"
    assert len((cluster.work / "out").read_text().split()) == 2
    for words, cause in (
        ("--nodez=1", "did you mean --nodes"),
        ("-N99", "node"),
        ("--help", "for commands"),
        ("x", "not an option"),
    ):
        result = cluster.attempt(f"./example {words}")
        assert (result.code, result.out) == (1, "") and cause in result.complaint.lower()


def test_it_exports_only_its_own_calls():
    rows = subprocess.check_output(
        ["nm", "-D", "--defined-only", BUILD / "lib/libyhrm.so"], text=True
    )
    assert {row.split()[2][:5] for row in rows.splitlines() if " T " in row} == {"yhrm_"}


@pytest.fixture
def perl(cluster):
    if SANITIZED:
        pytest.skip("perl cannot load a module that has the sanitizer")

    def run(program):
        (cluster.work / "test.pl").write_text(f"use v5.10; use warnings; use YHRM; {program}")
        return cluster.run(f"perl -I{BUILD}/lib/perl test.pl").out.splitlines()

    return run


def test_perl_follows_a_job_through_its_life(perl):
    assert (
        perl(
            r"""
        my $id = YHRM::submit("#!/bin/sh\r\n#SBATCH -J first -H\r\nexit 3\r\n", "-t", 5);
        YHRM::update($id, "Comment=a 'b'", "TimeLimit=7");
        my ($job) = YHRM::jobs($id);
        say join "|", @$job{qw(JobName JobState Comment TimeLimit)}, $job->{Reservation} // "none";
        YHRM::release($id);
        say YHRM::wait($id);
        $id = YHRM::submit("#!/bin/sh\nsleep 600\n", "--array=1-3", "--begin=tomorrow");
        YHRM::hold("${id}_2");
        YHRM::cancel($id);
        say YHRM::wait($id) ? "failed" : "succeeded";
        """
        )
        == ["first|PENDING|a 'b'|00:07:00|none", "3", "failed"]
    )


def test_perl_sees_nodes_partitions_and_host_lists(perl):
    assert (
        perl(
            """
        say join " ", map { "$_->{NodeName}:$_->{State}" } YHRM::nodes("cn[1-2]");
        say scalar(() = YHRM::nodes());
        say((YHRM::partitions("debug"))[0]{Nodes});
        say join " ", YHRM::expand("a[08-10],b");
        say YHRM::fold(qw(a1 a2 a3 b));
        """
        )
        == ["cn1:IDLE cn2:IDLE", "4", "cn[2-3]", "a08 a09 a10 b", "a[1-3],b"]
    )


@pytest.mark.parametrize(
    "call, cause",
    [
        ("cancel(999999)", "Invalid job id"),
        ("jobs('x')", "job id"),
        ("nodes('cn9')", "cn9 not found"),
        ("submit('true')", "#!"),
        ("submit(qq(#!/bin/sh\\n), '--hint=help')", "is for commands"),
        ("expand('a[')", "a["),
        ("fold('a,b')", "not a host's name"),
    ],
)
def test_perl_dies_with_the_cause(perl, call, cause):
    assert cause in perl(f"eval {{ YHRM::{call} }}; print $@")[0]
