"""How yhbatch reads a script and its #SBATCH lines. The jobs are held, and never run."""

import re

import pytest

from submitting import refusal_of, submit, write_script


def test_the_command_line_overrules_variables_and_they_overrule_directives(cluster):
    script = write_script(cluster, "#SBATCH -H -J written -t 1", "#SBATCH -p debug -N 2", "true")
    inherited = {"SBATCH_JOB_NAME": "inherited", "SBATCH_TIMELIMIT": "2"}

    def shown(options, **more):
        return cluster.job(submit(cluster, f"{options} {script}", **more), "%j %l %P %D")

    assert shown("") == "written 1:00 debug 2"
    assert shown("", env=inherited) == "inherited 2:00 debug 2"
    assert shown("-J typed -N1", env=inherited) == "typed 2:00 debug 1"


def test_an_option_overrules_its_rival_among_the_directives(cluster):
    script = write_script(cluster, "#SBATCH -H --mem-per-cpu=10 --exclusive")

    assert cluster.job(submit(cluster, f"--mem=30 --oversubscribe {script}"), "%m") == "30M"
    assert "mutually exclusive" in refusal_of(cluster, f"--mem=1 --mem-per-cpu=1 {script}")


@pytest.mark.parametrize(
    "line, name",
    [
        ("#SBATCH --job-name='two words'", "two words"),
        ('#SBATCH -J "a#b" # a remark', "a#b"),
        ("#SBATCH\t-Jglued#remark", "glued"),
        ("#SBATCH -J\u3000作业\u00a0# 名字", "作业"),
        ("#SBATCH -J $(id)`id`", "$(id)`id`"),
        ("#SBATCH -J first\n\n# prose\n##SBATCH -J off\n#SBATCH --job last", "last"),
    ],
)
def test_a_directive_is_split_into_words_and_nothing_is_expanded(cluster, line, name):
    script = write_script(cluster, line)
    job = submit(cluster, f"-H {script}")

    assert cluster.job(job, "%j") == name


@pytest.mark.parametrize(
    "line, message",
    [
        ("#SBATCH --ntasks = 1", "there must be no blank beside '='"),
        ("#SBATCH --partion=debug", "did you mean '?--partition"),
        ("#SBATCH -J 'open", "a quote .* is not closed"),
        ("#SBATCH -N many", '"many" is not a whole number'),
        ("#SBATCH -N 1 2", "'2'"),
        ("#SBATCH -t", "needs a value"),
    ],
)
def test_a_bad_directive_is_refused_with_its_line(cluster, line, message):
    script = write_script(cluster, "# about", line)

    assert re.search(f"job.sh:3: .*{message}", refusal_of(cluster, script))


@pytest.mark.parametrize(
    "lines, warning",
    [
        (
            ["set -e", "#SBATCH -J x"],
            "3: this line is ignored: directives end at the first command",
        ),
        (["# SBATCH -J x", " #SBATCH -N2"], "2: this line and 1 more like it are ignored"),
        (["#PBS -N x"], "2: this line is ignored: only #SBATCH lines are read"),
    ],
)
def test_a_directive_that_is_ignored_draws_a_warning_with_its_line(cluster, lines, warning):
    result = cluster.attempt(f"yhbatch -H --parsable {write_script(cluster, *lines)}")

    assert (result.code, result.err.count("\n")) == (0, 1)
    assert f"warning: job.sh:{warning}" in result.err
    assert cluster.job(result.out.strip(), "%j %D") == "job.sh 1"


def test_the_directives_of_a_script_that_is_being_written_draw_no_warning(cluster):
    script = write_script(cluster, "cat >next.sh <<END", "#SBATCH -J next", "END")

    assert cluster.job(submit(cluster, f"-H {script}"), "%j") == "job.sh"


@pytest.mark.parametrize(
    "text, message",
    [
        (b"", "the batch script is empty"),
        (b"hostname\n", "job.sh:1: this does not look like a batch script"),
        (b"\n\n#!/bin/sh\n", "job.sh:3: #! must be the script's first two characters"),
        (b"#!/bin/sh\n\0\n", "job.sh:2: the script has a NUL byte"),
        ("#!/bin/sh\n".encode("utf-16"), "save it as UTF-8"),
        (b"\x7fELF\2\1\1\0", "is a program, not a script"),
    ],
)
def test_what_is_no_script_is_refused(cluster, text, message):
    (cluster.work / "job.sh").write_bytes(text)

    assert message in refusal_of(cluster, "job.sh")
