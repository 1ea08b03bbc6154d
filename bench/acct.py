"""Accounting: queries of a long history, launches meanwhile, and jobs under limits."""

import statistics
import sys
from collections.abc import Iterator, Sequence

import backlog
import batch
import clusters
import machine
from clusters import YHRM, Cluster, Failure, Shape
from report import Row, Target, ratio_target
from setting import Setting

QUERY, LIMITS = CASES = "acct:query", "acct:limits"

JOBS, FIRST_ID = 1_000_000, 1_000_000
MOST_OVER_PING, MOST_GROWTH = 3, 1.3
MONTH = ("-S", "2025-06-01", "-E", "2025-07-01")
ACCOUNTS, USERS_EACH = 500, 19  # with the accounts' own, 10,000 associations


def fill_history(setting: Setting, cluster: Cluster, count: int) -> None:
    print(f"loading {count:,} finished jobs", file=sys.stderr)
    cluster.run([str(setting.build / "bench/bin/annals"), str(count)])
    for archive in sorted(cluster.directory.glob("archive-*")):
        cluster.run(["yhacctmgr", "archive", "load", archive.name])
        archive.unlink()


def time_command(setting: Setting, cluster: Cluster, command: Sequence[str],
                 runs: int) -> tuple[list[float], int]:
    """Milliseconds for one run, several times over, and the lines that it prints."""
    machine.wait_until_quiet()
    readings = [setting.time(cluster, command, runs) for _ in range(setting.repeat or 7)]
    return [reading.milliseconds / runs for reading in readings], readings[0].lines // runs


def by_id(setting: Setting, cluster: Cluster, count: int) -> Iterator[Row]:
    pings, _ = time_command(setting, cluster, ["yhcontrol", "ping"], 100)
    times, lines = time_command(setting, cluster, ["yhacct", f"-nj{FIRST_ID + count // 2}"], 100)
    if lines != 2:
        raise Failure(f"{QUERY}: a job with one step came as {lines} lines")
    over = statistics.median(times) / statistics.median(pings)
    yield Row(QUERY, "yhcontrol ping", "ms", {YHRM: pings}, None)
    yield Row(QUERY, f"one job of {count:,} by its id", "ms", {YHRM: times}, None)
    yield Row(QUERY, "that over the ping", "x", {YHRM: [over]},
              Target(f"under {MOST_OVER_PING}x", over < MOST_OVER_PING))


def by_user(setting: Setting, cluster: Cluster) -> Iterator[Row]:
    costs = []
    for user in "few", "some", "many":
        times, lines = time_command(setting, cluster, ["yhacct", "-nX", "-u", user, *MONTH], 5)
        costs.append(statistics.median(times) / max(lines, 1))
        yield Row(QUERY, f"one user's month, of {lines:,} jobs", "ms", {YHRM: times}, None)
    growth = max(costs[1] / costs[0], costs[2] / costs[1])
    yield Row(QUERY, "the most that a row's cost grows tenfold", "x", {YHRM: [growth]},
              Target(f"at most {MOST_GROWTH}x", growth <= MOST_GROWTH))


def launches(setting: Setting, cluster: Cluster) -> Iterator[Row]:
    machine.wait_until_quiet()
    idle = backlog.time_launches(setting, cluster)
    busy = backlog.time_launches_while(
        setting, cluster, lambda: setting.time(cluster, ["yhacct", "-a", *MONTH]))
    yield from backlog.launch_rows(QUERY, "reads everyone's month", {YHRM: idle}, {YHRM: busy})


def measure_queries(setting: Setting) -> Iterator[Row]:
    count = setting.shrunk(JOBS)
    managers = [clusters.yhrm(setting.build)]
    with clusters.side_by_side(managers, Shape(nodes=2, cpus=2), setting.state) as (cluster,):
        fill_history(setting, cluster, count)
        yield from by_id(setting, cluster, count)
        yield from by_user(setting, cluster)
        yield from launches(setting, cluster)


def impose_limits(cluster: Cluster) -> None:
    """Every association has limits, and jobs run five accounts deep. None of them holds jobs back,
    but each job is held against each."""
    limits = "GrpTRES=cpu=9999:GrpTRESMins=cpu=99999999:GrpJobs=9999:MaxJobs=9999:MaxWall=60"
    lines = ["Cluster - local"]
    for account in range(ACCOUNTS):
        lines += [f"Parent - {f'a{account // 4 - 1}' if account >= 4 else 'root'}",
                  f"Account - a{account}:{limits}", f"Parent - a{account}"]
        lines += [f"User - u{account}x{user}:{limits}" for user in range(USERS_EACH)]
    lines.append(f"User - root:DefaultAccount=a{ACCOUNTS - 1}:{limits}")
    (cluster.directory / "tree").write_text("\n".join(lines))
    cluster.run(["yhacctmgr", "-iQ", "load", "tree"])
    if len(cluster.run(["yhacctmgr", "-n", "list", "assoc"]).splitlines()) < 10_000:
        raise Failure(f"{LIMITS}: the associations have not all been loaded")


def measure_limits(setting: Setting) -> Row:
    count = setting.shrunk(batch.JOBS)
    strict = clusters.yhrm(setting.build, "--set=AccountingStorageEnforce=limits,qos")
    samples = batch.take_turns(
        setting, 3, lambda cluster: batch.time_jobs(setting, cluster, count, as_array=False),
        ours=strict, prepare=impose_limits)
    return Row(LIMITS, f"{count:,} jobs, under limits on 10,000 associations", "ms", samples,
               ratio_target(samples, 6))


def measure(names: Sequence[str], setting: Setting) -> Iterator[Row]:
    if QUERY in names:
        yield from measure_queries(setting)
    if LIMITS in names:
        yield measure_limits(setting)
