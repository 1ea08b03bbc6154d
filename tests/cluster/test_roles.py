"""Every request of the protocol, from a user with no rights. A new one must be placed here."""

import shutil

import pytest

from harness import BUILD

# These check what is asked of them, job by job or row by row, and have tests of their own for it.
OPEN_TO_ALL = set(
    """ping allocate rehearse explain manage_jobs locate list_jobs await_jobs list_nodes list_steps
    list_settings diagnose plan_tree accounting inspect set_trigger clear_triggers list_triggers
    restart""".split()
)


@pytest.mark.root("to be other users")
def test_each_privileged_request_is_refused_to_an_ordinary_user(new_cluster):
    cluster = new_cluster(nodes=2)
    step = cluster.launch("-N1", user="daemon")
    helper = shutil.copy(BUILD / "tests/bin/ask_all", cluster.work)
    rows = cluster.run(f"{helper} {step.job}", user="nobody").out.splitlines()
    answers = dict(row.split("|", 1) for row in rows)

    assert OPEN_TO_ALL < set(answers)
    privileged = {name: text for name, text in answers.items() if name not in OPEN_TO_ALL}
    assert {name for name, text in privileged.items() if "permission denied" not in text} == set()
    assert cluster.job(step.job) == "RUNNING"
