"""Real users' scripts, on a cluster that has what they ask for. All are held, so none runs."""

import re

import pytest

from harness import REPOSITORY
from submitting import refusal_of, submit

SAMPLES = REPOSITORY.parent / "shared" / "samples" / "jobs"
pytestmark = pytest.mark.skipif(not SAMPLES.is_dir(), reason=f"there are no scripts in {SAMPLES}")

NODES = (
    "NodeName=cn[0-31] Sockets=4 CoresPerSocket=48 ThreadsPerCore=2 RealMemory=1000000 "
    "Gres=gpu:V100:8,gpu:volta:1,gpu:RTX_6000:1 "
    "Features=gpu,v100,v100-32g,a100,h100,h200,xeon-g6"
)
REFUSALS = {
    "th-exclude-no-shebang": ":1: this does not look like a batch script",
    "bad-spaces-round-equals": ":4: there must be no blank beside '=': write --ntasks=VALUE",
    "site-options": ":6: unrecognized option '--image'",
    # No cluster has one.
    "array-reservation": "there is no reservation hug",
    "llm-176b": "there is no reservation hug",
}
WARNINGS = {
    "th-late-directives": ":6: this line and 1 more like it are ignored: directives end at",
    "th-space-after-hash": ":2: this line and 7 more like it are ignored: a directive starts",
    "crlf": " has DOS (CRLF) line ends",
}


def sample(name):
    (script,) = SAMPLES.glob(f"*-{name}.sh")
    return script


def scripts():
    """By their names without the number."""
    return {script.stem.partition("-")[2]: script for script in sorted(SAMPLES.glob("*.sh"))}


@pytest.fixture
def cluster(lend_cluster):
    text = "".join(script.read_text() for script in scripts().values())
    lists = re.findall(r"^#SBATCH.*?\s(?:-p|--partition)[ =]([\w,-]+)", text, re.MULTILINE)
    names = sorted({name for names in lists for name in names.split(",")} - {"work"})
    partitions = [f"PartitionName={name} Nodes=ALL" for name in names]
    keys = {"GresTypes": "gpu", "SlurmdParameters": "config_overrides"}
    with lend_cluster(NODES, *partitions, nodes=32, find_leaks=False, **keys) as lent:
        yield lent


def stand_in_for_dependencies(cluster, script):
    """The option that puts jobs of this cluster in place of those that a script names."""
    asked = re.search(r"^#SBATCH (--dependency=\S+)", script.read_text(), re.MULTILINE)
    return re.sub(r"\d+", lambda _: submit(cluster, "-H --wrap true"), asked[1]) if asked else ""


def test_each_script_is_accepted_in_silence_or_with_its_one_warning(cluster):
    faults = {}
    for name, script in scripts().items():
        if name in REFUSALS:
            continue
        result = cluster.attempt(f"sbatch -H {stand_in_for_dependencies(cluster, script)} {script}")
        is_warned = result.err.count("\n") == 1 and f"{script}{WARNINGS.get(name)}" in result.err
        if result.code or not (is_warned if name in WARNINGS else result.err == ""):
            faults[name] = result.err

    assert faults == {}


def test_the_faulty_scripts_get_a_precise_message(cluster):
    for name, message in REFUSALS.items():
        assert message in refusal_of(cluster, f"-H {sample(name)}")


def test_a_reservation_is_all_that_those_scripts_lack(cluster):
    for name in "array-reservation", "llm-176b":
        assert submit(cluster, f"-H --reservation= {sample(name)}").isdigit()


def test_a_script_from_windows_leaves_no_cr_in_a_value(cluster):
    job = cluster.attempt(f"sbatch -H --parsable {sample('crlf')}").out.strip()

    assert cluster.job(job, "%j|%P|%l|%m") == "test|shared|30:00|4000M"
