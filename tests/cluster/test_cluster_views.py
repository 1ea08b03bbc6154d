"""yhinfo's fields, orders and variables, yhcontrol's records of the cluster, and yhdiag."""

import json
import os
import platform
import re
import time

import pytest
from processes import wait_until

LINES = (
    "PartitionName=debug Nodes=cn[2-3] MaxTime=90 DefaultTime=5 MinNodes=1 MaxNodes=2"
    " Shared=FORCE:2 Priority=7 Alternate=work DefMemPerCPU=100 AllocNodes=ln[0-1]",
    "PartitionName=attic Nodes=cn3 Hidden=YES State=INACTIVE RootOnly=YES AllowGroups=root",
    "PartitionName=bare",
)


@pytest.fixture
def cluster(lend_cluster):
    with lend_cluster(*LINES, MinJobAge=77) as lent:
        yield lent


def rows(cluster, line, **options):
    return [" ".join(row.split()) for row in cluster.run(line, **options).out.splitlines()]


def records(cluster, line):
    return [dict(word.split("=", 1) for word in row.split()) for row in rows(cluster, line)]


def picked(record, expected):
    """Both as "Key=Value ...", so that they can be compared."""
    keys = [word.split("=")[0] for word in expected.split()]
    return " ".join(f"{key}={record.get(key)}" for key in keys)


def test_the_manuals_format_works_as_typed(cluster):
    assert cluster.run('yhinfo --format "%10P%20N" -p work').out.splitlines() == [
        "PARTITION NODELIST            ",
        "work*     cn[0-3]             ",
    ]


def test_the_long_table_has_a_date_and_the_partitions_limits(cluster):
    date, *table = rows(cluster, "yhinfo -l -p debug,attic")

    assert time.strptime(date)
    assert table == [
        "PARTITION AVAIL TIMELIMIT JOB_SIZE ROOT OVERSUBS GROUPS NODES STATE NODELIST",
        "debug up 1:30:00 1-2 no FORCE:2 all 2 idle cn[2-3]",
        "attic inact infinite 1-infinite yes NO root 1 idle cn3",
    ]


def test_the_other_layouts(cluster):
    cluster.hold("-w cn0")

    assert rows(cluster, "yhinfo -hs -p work") == ["work* up infinite 1/3/0/4 cn[0-3]"]
    assert rows(cluster, "yhinfo -hNl -n cn0") == ["cn0 1 work* mixed 2 2:1:1 1024 0 1 (null) none"]
    assert rows(cluster, "yhinfo -lR")[1:] == ["REASON USER TIMESTAMP STATE NODELIST"]
    assert rows(cluster, "yhinfo -T") == ["No reservations in the system"]


def test_every_field_that_the_help_lists_has_a_value_for_each_row(cluster):
    names = [
        line[4:].split()[0] for line in cluster.run("yhinfo --helpformat").out.splitlines()[1:]
    ]
    table = rows(cluster, "yhinfo -a -O " + ",".join(f"'{name.upper()}:|'" for name in names))

    assert table[-1].startswith("bare|bare|up|infinite||0|")
    assert {row.count("|") for row in table} == {len(names)}
    assert [row + "|" for row in rows(cluster, "yhinfo -a -O all")] == table


def test_rows_are_sorted_as_asked(cluster):
    assert rows(cluster, "yhinfo -aho %R -S P") == ["attic", "bare", "debug", "work"]
    assert rows(cluster, "yhinfo -aho %R -S -#P") == ["bare", "attic", "debug", "work"]
    assert rows(cluster, "yhinfo -hNo '%N %R' -n cn[1-2] --sort=-N,+l") == [
        "cn2 debug",
        "cn2 work",
        "cn1 work",
    ]


def test_variables_stand_for_options_and_yield_to_them(cluster):
    env = {"SINFO_FORMAT": "%R", "SINFO_ALL": "1", "SINFO_SORT": "P"}
    only_debug = {**env, "SINFO_PARTITION": "debug"}

    assert rows(cluster, "sinfo -h", env=env) == ["attic", "bare", "debug", "work"]
    assert rows(cluster, "sinfo -h --hide -S -P", env=env) == ["work", "debug", "bare"]
    assert rows(cluster, "sinfo -h -O nodelist", env=only_debug) == ["cn[2-3]"]
    assert rows(cluster, "sinfo -hs", env=only_debug) == ["debug up 1:30:00 0/2/0/2 cn[2-3]"]
    assert rows(cluster, "sinfo -h -p work", env=only_debug) == ["work"]


def test_a_repeated_table_follows_the_cluster(cluster):
    cluster.start("", "exec yhinfo -i 1 -n cn0 -o %T >seen")
    seen = cluster.work / "seen"
    wait_until(lambda: seen.exists() and "\nSTATE\nidle\n\n" in seen.read_text(), "the first table")
    cluster.hold("-w cn0")

    wait_until(lambda: "\nSTATE\nmixed\n\n" in seen.read_text(), "a later table")


def test_reservations_are_repeated_too(cluster):
    cluster.start("", "exec yhinfo -T -i 1 >seen")
    seen = cluster.work / "seen"

    wait_until(lambda: seen.exists() and seen.read_text().count("No reserv") > 1, "a second table")


@pytest.mark.parametrize(
    "arguments, complaint",
    [
        ("yhinfo -t idel", "unknown state 'idel'; try idle"),
        ("yhinfo -t 'idle&drain,mix'", "not with both"),
        ("yhinfo -S P,q", "there is no field 'q'"),
        ("yhinfo -O freemen", "did you mean FreeMem?"),
        ("yhinfo -i 0", "--iterate"),
        ("yhqueue --why 1 -l", "leave out --long"),
        ("yhqueue --follow -S i", "leave out --sort"),
        ("yhctld --check --init", "--check by itself"),
        ("yhinfo -o %n -n 'cn[1'", "cn[1"),
    ],
)
def test_a_mistake_is_named(cluster, arguments, complaint):
    assert complaint in cluster.attempt(arguments).complaint


def test_open_ondemands_calls(cluster):
    cluster.hold("-w cn1 --exclusive")
    name = re.search(r"ClusterName=(\S+)", (cluster.directory / "slurm.conf").read_text())[1]
    nodes = rows(cluster, "sinfo -ahNO nodehost:100,gres:512,gresused:512,statelong")
    listed = cluster.run("sinfo -ho '\x1e%c\x1f%n\x1f%f' -n cn0").out

    # It passes one argument, so the blank is part of the format.
    assert cluster.run(f"sinfo '-aho %F/%C' -M {name}").out == " 1/3/0/4/2/6/0/8\n"
    assert [row.split()[1:] for row in nodes[:2]] == [
        ["(null)", "(null)", "idle"],
        ["(null)", "(null)", "allocated"],
    ]
    assert listed == f"\x1e2\x1f{nodes[0].split()[0]}\x1f(null)\n"
    for partition in records(cluster, f"scontrol show part -o -M {name}"):
        assert all(partition.values())
        assert (partition["AllowAccounts"], partition["AllowQos"]) == ("ALL", "ALL")


def test_snakemakes_calls(cluster):
    config = cluster.run("scontrol show config").out
    work = cluster.run("scontrol show partition").out.split("\n\n")[0].split()

    assert cluster.run("sinfo -o %P").out == "PARTITION\nwork*\ndebug\nbare\n"
    assert re.search(r"^MinJobAge += 77 sec$", config, re.M)
    assert re.search(r"^MaxArraySize += 100001$", config, re.M)
    assert {"MaxTime=UNLIMITED", "MaxNodes=UNLIMITED", "TotalCPUs=8", "TotalNodes=4"} < set(work)
    assert "TRES=cpu=8,mem=4G,node=4,billing=8" in work


def test_reframes_calls(cluster):
    partitions = records(cluster, "scontrol -a show -o partitions")
    nodes = records(cluster, "scontrol -a show -o nodes cn[1,3]")

    assert [each["PartitionName"] for each in partitions if each["Default"] == "YES"] == ["work"]
    assert [(each["NodeName"], each["Partitions"], each["State"]) for each in nodes] == [
        ("cn1", "work", "IDLE"),
        ("cn3", "work,debug,attic", "IDLE"),
    ]
    assert nodes[0]["ActiveFeatures"] == "(null)"
    assert rows(cluster, "scontrol show res") == ["No reservations in the system"]


def test_a_partitions_record_has_todays_keys_and_the_manuals(cluster):
    (debug,) = records(cluster, "yhcontrol -o show partition debug")
    (attic,) = records(cluster, "yhcontrol -o show PartitionName=attic")
    expected = (
        "AllocNodes=ln[0-1] AllowGroups=ALL Default=NO DefaultTime=00:05:00 DisableRootJobs=NO"
        " Hidden=NO MaxNodes=2 MaxTime=01:30:00 MinNodes=1 Nodes=cn[2-3] Priority=7 RootOnly=NO"
        " Shared=FORCE:2 State=UP TotalCPUs=4 TotalNodes=2 PriorityTier=7 OverSubscribe=FORCE:2"
        " Alternate=work DefMemPerCPU=100 MaxMemPerNode=UNLIMITED"
    )

    assert picked(debug, expected) == expected and "DefMemPerNode" not in debug
    assert (attic["State"], attic["Hidden"], attic["RootOnly"]) == ("INACTIVE", "YES", "YES")
    assert "attic" not in cluster.run("yhcontrol show partitions").out


def test_a_nodes_record_says_what_it_is_and_what_it_holds(cluster):
    cluster.hold("-w cn1 --mem=512")
    (node,) = records(cluster, "yhcontrol -o show node cn1")
    expected = (
        f"Arch={platform.machine()} CoresPerSocket=1 CPUAlloc=1 CPUErr=0 CPUTot=2 Features=(null)"
        " OS=Linux RealMemory=1024 Sockets=2 State=MIXED ThreadsPerCore=1 TmpDisk=0 Weight=1"
        f" Port={cluster.port('cn1')} CfgTRES=cpu=2,mem=1G,billing=2 AllocTRES=cpu=1,mem=512M"
    )

    assert picked(node, expected) == expected
    assert node["BootTime"] <= node["SlurmdStartTime"] and "io=" in node["Paths"]
    assert float(node["CPULoad"]) >= 0 and int(node["FreeMem"]) > 0


def test_records_come_as_json(cluster):
    def shown(what):
        return json.loads(cluster.run(f"yhcontrol --json show {what}").out)

    (debug,), (node,) = shown("partition debug")["partitions"], shown("node cn2")["nodes"]

    assert (debug["time_limit_seconds"], debug["max_memory_per_node"]) == (5400, None)
    assert (node["name"], node["cpus"], node["reason"]) == ("cn2", 2, None)
    assert shown("config")["config"]["MinJobAge"] == "77"
    assert shown("reservations") == {"reservations": []}


def test_the_configuration_is_the_controllers_and_not_the_callers(cluster):
    own = cluster.work / "slurm.conf"
    own.write_text((cluster.directory / "slurm.conf").read_text().replace("Age=77", "Age=88"))
    config = rows(cluster, "yhcontrol show config", env={"SLURM_CONF": str(own)})

    assert "MinJobAge = 77 sec" in config and "SlurmdTimeout = 300 sec" in config


def test_a_new_controller_learns_the_nodes_figures_again(cluster):
    before = records(cluster, "yhcontrol -o show nodes")
    cluster.run("yhcluster stop ctl")
    cluster.run("yhcluster start ctl")

    def facts(nodes):
        return [(node["SlurmdStartTime"], node["Version"]) for node in nodes]

    wait_until(lambda: facts(records(cluster, "yhcontrol -o show nodes")) == facts(before), "them")


def test_yhdiag_counts_jobs_requests_and_commits_since_its_reset(cluster):
    cluster.run("yhdiag --reset")
    cluster.run("yhrun true")
    cluster.attempt("yhrun -p cellar true")
    cluster.run(f"yhcancel {cluster.hold('')}")
    cluster.await_idle()
    figures = json.loads(cluster.run("yhdiag --json").out)
    (allocate,) = (row for row in figures["requests_by_type"] if row["type"] == "allocate")
    (user,) = figures["requests_by_user"]
    counts = [figures["jobs"][key] for key in ("submitted", "started", "completed", "cancelled")]

    assert counts == [2, 2, 1, 1]
    assert (allocate["count"], allocate["refused"]) == (3, 1)
    assert user["uid"] == os.geteuid()
    assert user["count"] == sum(row["count"] for row in figures["requests_by_type"])
    for work in "loop_turns_us", "scheduling_passes_us", "commits_us":
        spread = figures[work]
        assert spread["count"] and spread["median"] <= spread["percentile_99"] <= spread["max"]
    assert re.search(r"^Jobs submitted: 2$", cluster.run("sdiag").out, re.M)


@pytest.mark.root("to be another user")
def test_anyone_reads_the_statistics_but_only_an_administrator_resets_them(cluster):
    assert "denied" in cluster.attempt("yhdiag -r", user="nobody").complaint
    assert re.search(r"^nobody\(\d+\) +1 +1 ", cluster.run("yhdiag", user="nobody").out, re.M)


def test_a_partitions_record_has_its_lists_and_its_grace(new_cluster):
    cluster = new_cluster("PartitionName=few Nodes=cn0 DenyAccounts=a AllowQos=b OverTimeLimit=3")

    words = cluster.run("yhcontrol -o show partition few").out.split()

    assert {"DenyAccounts=a", "AllowQos=b", "OverTimeLimit=3"} <= set(words)
    assert "AllowAccounts=ALL" not in words
