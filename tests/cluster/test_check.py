"""yhctld --check."""

import re

import pytest

from harness import REPOSITORY

SITES = REPOSITORY.parent / "shared" / "samples" / "conf"

GOOD = """\
ClusterName=trial
SlurmctldHost=head.invalid
SlurmUser=no-such-user
NodeName=DEFAULT CPUs=4
NodeName=cn[1-16]
PartitionName=work Nodes=ALL Default=YES
"""


def check(site, text):
    (site.work / "slurm.conf").write_text(text)
    return site.attempt("yhctld --check", env={"SLURM_CONF": f"{site.work}/slurm.conf"})


def test_a_good_file_passes_without_its_users_or_hosts_and_nothing_starts(site):
    result = check(site, GOOD + f"StateSaveLocation={site.work}/state\n")

    assert (result.code, result.err) == (0, "")
    assert result.out.endswith(": 16 nodes, 1 partition; 0 errors, 0 warnings, 0 notes\n")
    assert site.processes() == []
    assert not (site.work / "state").exists()


def test_a_misspelt_key_is_a_warning_with_the_nearest_match(site):
    result = check(site, GOOD + "KilWait=5\n")

    assert result.code == 0
    assert 'slurm.conf:7: unknown key "KilWait" is ignored; did you mean KillWait?' in result.out


def test_every_error_is_given_with_its_file_and_line(site):
    (site.work / "more.conf").write_text("# nodes\nNodeName=cn4\n")
    result = check(site, GOOD + "Include more.conf\nKillWait=soon\n")
    errors = [line.split(": ")[1] for line in result.lines if line.startswith("error: ")]

    assert result.code == 1
    assert errors == [f"{site.work}/more.conf:2", f"{site.work}/slurm.conf:8"]


def test_a_missing_file_is_an_error(site):
    for result in site.attempt("yhctld --check -f absent"), check(site, GOOD + "Include absent"):
        assert result.code == 1
        assert re.search("^error: .*absent: .*No such file or directory", result.out)


def test_the_configurations_of_real_sites_pass(site):
    files = sorted(SITES.glob("*/slurm.conf"))
    if not files:
        pytest.skip(f"there are no sample configurations in {SITES}")
    for file in files:
        result = site.run("yhctld --check", env={"SLURM_CONF": str(file)})
        assert "; 0 errors, " in result.out, file


def test_the_topology_is_checked_too(site):
    topology = site.work / "topology.conf"
    topology.write_text("SwitchName=a Nodes=cn[1-8]\nSwitchName=b Nodes=cn[9-16]\n")
    assert ": 16 nodes, 2 switches, 1 partition; 0 errors, 0 warn" in check(site, GOOD).out

    topology.write_text("SwitchName=a Nodes=cn[1-8]\nSwitchName=b Nodes=cn[9-16\n")
    result = check(site, GOOD)
    assert result.code == 1
    assert result.out.startswith(f"error: {topology}:2: Nodes: ")
