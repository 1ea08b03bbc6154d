"""What the tests of yhbatch's options share."""


def write_script(cluster, *lines, name="job.sh"):
    (cluster.work / name).write_text("\n".join(("#!/bin/sh", *lines, "")))
    return name


def submit(cluster, options, **more):
    """Returns the job's id."""
    return cluster.run(f"yhbatch --parsable {options}", **more).out.strip()


def output_of(cluster, options, **more):
    """Runs a job to its end, and returns what it has printed."""
    job = submit(cluster, f"--wait {options}", **more)
    return (cluster.work / f"slurm-{job}.out").read_text()


def refusal_of(cluster, options, **more):
    """The one line of a submission that has failed and left no job."""
    before = cluster.queue("%i")
    result = cluster.attempt(f"yhbatch {options}", **more)
    assert result.code in (1, 255) and not result.out, result
    assert cluster.queue("%i") == before
    return result.complaint
