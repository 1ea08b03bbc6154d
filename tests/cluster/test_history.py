"""yhacct and yhreport (manual, chapter 16), on each store."""

import json
import re
import time
from html.parser import HTMLParser

import pytest

from accounting import history, listed, manage, refused
from harness import FOREVER, GATE
from processes import wait_until
from submitting import submit


def finish(cluster, options):
    job = submit(cluster, options)
    cluster.attempt(f"yhwait {job}")
    return job


def test_jobs_steps_tasks_and_runs(accounted):
    cluster = accounted(MinJobAge=2)
    failed = finish(cluster, "-J two -N2 --wrap 'yhrun -J a true; yhrun -n1 -J b false; exit 3'")
    assert history(cluster, "jobid,jobname,state,exitcode,nodelist,ntasks", f"-j {failed}") == [
        f"{failed}|two|FAILED|3:0|cn[0-1]|",
        f"{failed}.batch|batch|FAILED|3:0|cn0|1",
        f"{failed}.0|a|COMPLETED|0:0|cn[0-1]|2",
        f"{failed}.1|b|FAILED|1:0|cn0|1",
    ]
    assert history(cluster, "jobid", f"-j {failed}.1") == [f"{failed}.1"]
    assert cluster.run(f"yhacct -Xj {failed}").out.splitlines() == [
        "JobID           JobName  Partition    Account  AllocCPUS      State ExitCode ",
        "------------ ---------- ---------- ---------- ---------- ---------- -------- ",
        f"{failed:12}        two       work {history(cluster, 'account', '-X')[0]:>10}"
        "          2     FAILED      3:0 ",
    ]

    array = submit(cluster, f"-a 1-7,9%2 --wrap '{GATE}'")
    assert history(cluster, "jobid,state", f"-Xj {array}") == [
        f"{array}_1|RUNNING",
        f"{array}_2|RUNNING",
        f"{array}_[3-7,9%2]|PENDING",
    ]
    assert history(cluster, "jobid", f"-X -j {array}_2 -j {array}_9") == [
        f"{array}_2",
        f"{array}_9",
    ]
    assert len(history(cluster, "jobid", f"-X --array -j {array}")) == 8
    cluster.run(f"yhcancel {array}")
    uid = cluster.run("id -u").out.strip()
    assert set(history(cluster, "state", f"-Xj {array}")) == {f"CANCELLED by {uid}"}

    again = submit(cluster, f"--wrap '{FOREVER}'")
    cluster.await_job(again, "RUNNING")
    cluster.run(f"yhcontrol requeuehold {again}")
    assert history(cluster, "state", f"-Xj {again}") == ["PENDING"]
    assert history(cluster, "state,restarts", f"-DXj {again}") == ["REQUEUED|0", "PENDING|1"]
    het = finish(cluster, "-n1 : -n2 --wrap true")
    assert history(cluster, "jobid,ncpus", f"-Xj {het}") == [f"{het}+0|1", f"{het}+1|2"]

    # It outlives the controller's memory of it, and the controller.
    wait_until(lambda: failed not in cluster.queue("%i", "-t all"), "MinJobAge to pass")
    cluster.run("yhcluster stop ctl")
    cluster.run("yhcluster start ctl")
    assert history(cluster, "state,exitcode", f"-Xj {failed}") == ["FAILED|3:0"]


def test_a_job_is_known_as_soon_as_it_is_submitted(accounted):
    script = "for _ in {1..20}; do sacct -Xn -o jobid -j $(sbatch --parsable --wrap :); done"
    assert accounted().shell(script).out.split() == [str(job) for job in range(1, 21)]


def test_filters(accounted):
    cluster = accounted("PartitionName=other Nodes=cn1", TrackWCKey="yes")
    manage(cluster, "add qos high")
    first = finish(cluster, "-J one -A a -w cn0 -t 5 --wckey k --wrap true")
    second = finish(cluster, "-J two -A b -p other -q high -n2 -t 9 --wrap false")
    running = submit(cluster, f"-N2 --wrap '{FOREVER}'")
    held = submit(cluster, "-H --wrap true")
    everything = [first, second, running, held]
    for options, jobs in [
        ("", everything),
        ("-A a", [first]),
        ("-A a,b --name two", [second]),
        ("-r other", [second]),
        ("-q high", [second]),
        ("-W k", [first]),
        ("-N cn1", [second, running]),
        ("-s F,CD", [first, second]),
        ("-s R", [running]),
        ("-s PD", [held]),
        ("-s R -S today -E now", [first, second, running]),
        ("-i 2", [running]),
        ("-I 2-4", [second, running]),
        ("-k 5 -K 9", [first, second]),
        ("-S now", [running, held]),
        ("-S 2001-01-01 -E 2001-02-01", []),
        ("-u daemon", []),
        ("-g $(id -g) -u $(id -u) -M all", everything),
        (f"--job {held},{first},999", [first, held]),
    ]:
        start = "" if "-S" in options or "-s" in options else "-S now-1hour"
        found = cluster.shell(f"sacct -nX -o jobid {start} {options}".replace("today", "now-1hour"))
        assert found.out.split() == jobs, options
    for options, cause in [
        ("-j 1x", "Invalid job id"),
        ("-S never", "not a date"),
        ("-S now -E 2001-01-01", "before the start"),
        ("-s DONE", "Invalid job state"),
        ("-o JobId,Elapsd", "did you mean Elapsed"),
        ("-M elsewhere", "No cluster 'elsewhere'"),
    ]:
        assert cause in refused(cluster, f"yhacct {options}")


@pytest.mark.root("to act as another user")
def test_users_see_their_own_jobs_unless_they_ask(accounted):
    cluster = accounted()
    roots, own = submit(cluster, "-H --wrap :"), submit(cluster, "-H --wrap :", user="nobody")
    assert history(cluster, "jobid", user="nobody") == [own]
    assert history(cluster, "jobid", "-a", user="nobody") == [roots, own]


def test_what_other_programs_ask(accounted):
    cluster = accounted()
    job = finish(cluster, "--mem=512 -t 90 --wrap 'sleep 1'")
    names = cluster.run("sacct --helpformat").out.split()
    lines = cluster.run(
        f"sacct --format={','.join(names)} --parsable --jobs={job}"
    ).out.splitlines()
    assert lines[0].split("|") == [*names, ""]
    assert {line.count("|") for line in lines} == {len(names)}
    fields = "ReqMem,Timelimit,ReqTRES,ElapsedRaw"
    row = cluster.run(f"sacct -P --delimiter ';' -n --units G -X -o {fields}").out
    assert row == "0.50G;01:30:00;cpu=1,mem=0.50G,node=1;1\n"
    (end,) = history(cluster, "end", "-X", env={"SLURM_TIME_FORMAT": "%s"})
    assert abs(int(end) - time.time()) < 60
    assert cluster.run(f"sacct -j {job} -nX -o nodelist%-9").out == "cn0       \n"
    whole, script = json.loads(cluster.run(f"yhacct --json -j {job}").out)["jobs"]
    assert (whole["State"], whole["ReqMem"], whole["End"]) == ("COMPLETED", 512 << 20, int(end))
    assert whole["MaxRSS"] is None and script["MaxRSS"] > 0


def test_truncation_counts_only_the_time_asked_about(accounted):
    cluster = accounted()
    job = finish(cluster, "--wrap 'sleep 3'")
    epoch = {"SLURM_TIME_FORMAT": "%s"}
    start = int(history(cluster, "start", f"-Xj {job}", env=epoch)[0])
    first, last = (time.strftime("%FT%T", time.localtime(start + n)) for n in (1, 2))
    row = history(cluster, "start,end,elapsed", f"-XT -S {first} -E {last}", env=epoch)
    assert row == [f"{start + 1}|{start + 2}|00:00:01"]


def test_memory_is_the_true_peak_without_file_cache(new_cluster, true_sizes):
    cluster = new_cluster(nodes=1)
    writer = finish(cluster, "--mem=900 --wrap 'dd if=/dev/zero of=f bs=1M count=200'")
    spike = finish(cluster, "--mem=900 -c2 --wrap 'dd if=/dev/zero of=/dev/null bs=500M count=1'")
    (small,) = history(cluster, "maxrss", f"-j {writer}.batch --units=M")
    (large,) = history(cluster, "maxrss", f"-j {spike}.batch --units=M")
    assert float(small[:-1]) < 20 and 500 <= float(large[:-1]) < 520
    assert history(cluster, "totalcpu", f"-Xj {spike}")[0] != "00:00:00"
    review = cluster.run(f"yhacct --efficiency {spike}").out
    assert re.search(r"Memory +5\d%  peaked at 5\d\dM of 900M", review)
    assert re.search(r"Next time, try:.* --mem=6\d\dM --time=00:01:00\n", review)


def test_old_history_is_archived_and_can_be_loaded_again(accounted, site):
    folder = site.work
    cluster = accounted(kept=["PurgeJobAfter=1hour", "ArchiveJobs=yes", f"ArchiveDir={folder}"])
    job = finish(cluster, "--wrap true")
    assert cluster.run("yhacctmgr archive dump").out == " Purged 0 records\n"
    (cluster.work / "old").write_bytes(archive_of_job(7000, ended=1_000_000_000))
    manage(cluster, "archive load old")
    assert history(cluster, "jobid,user,state", "-j 7000") == ["7000|ann|COMPLETED"]
    assert cluster.run("yhacctmgr archive dump").out == " Purged 1 record\n"
    assert history(cluster, "jobid", "-aX -S 2001-01-01") == [job]
    (archive,) = (path for path in folder.iterdir() if "job" in path.name)
    manage(cluster, f"archive load {archive}", f"archive load {archive}")
    assert history(cluster, "jobid", "-aDX -S 2001-01-01") == [job, "7000"]
    (cluster.work / "junk").write_text("no archive")
    assert "no archive of yhrm's" in refused(cluster, "yhacctmgr archive load junk")


def archive_of_job(job, *, ended, seconds=3600, cpus=4, user="ann", account="a", wckey=""):
    """Annals, as wire/proto/history.proto has them. This pins the format of archives."""

    def number(value):
        return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + number(value >> 7)

    def field(tag, value):
        if isinstance(value, int):
            return number(tag << 3) + number(value)
        value = value.encode() if isinstance(value, str) else value
        return number(tag << 3 | 2) + number(len(value)) + value

    began = (ended - seconds) * 10**6
    values = [job, began, 0, 1000, 1000, user, "work", 2, "None", 0, seconds, 1, began, began]
    values += [ended * 10**6, field(1, "old"), 1, cpus, 0, 0, cpus, "/"]
    body = b"".join(field(tag, value) for tag, value in enumerate(values, start=1))
    return field(1, field(2, body + field(28, account) + field(30, wckey)))


def report(cluster, words):
    return cluster.run(f"yhreport -nP {words}").out.splitlines()


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        assert not {"src", "href"} & dict(attributes).keys()

    def handle_data(self, data):
        self.texts.append(data)


def test_reports_sum_what_was_used_within_the_period(accounted):
    cluster = accounted()
    manage(cluster, "add account science", "add account a,b parent=science")
    noon = int(time.mktime((2020, 3, 2, 12, 0, 0, 0, 0, -1)))
    script = "<script>x</script>"
    (cluster.work / "old").write_bytes(
        archive_of_job(1, ended=noon, wckey="k")
        + archive_of_job(2, ended=noon, user="bob", cpus=60)
        + archive_of_job(3, ended=noon - 11 * 3600, seconds=7200, account="b", cpus=1)
        + archive_of_job(4, ended=noon, account=script, cpus=2)
        + archive_of_job(5, ended=noon + 86400)
    )
    manage(cluster, "archive load old")
    day = "start=2020-03-02 end=2020-03-03 -t hours"
    assert report(cluster, f"cluster AccountUtil {day} tree format=account,login,used") == [
        "root||67",
        f" {script}||2",
        f"  {script}|ann|2",
        " science||65",
        "  a||64",
        "   a|ann|4",
        "   a|bob|60",
        "  b||1",
        "   b|ann|1",
    ]
    top = f"user top {day} format=login,used"
    assert report(cluster, f"{top} group") == ["bob|60", "ann|7"]
    assert report(cluster, f"{top} topcount=1 accounts=b") == ["ann|1"]
    assert "local|k|ann||4" in report(cluster, f"cluster WCKeyUtil {day}")
    sizes = f"job sizes {day} accounts=science grouping=10"
    assert report(cluster, sizes) == ["local|a|4|60|95.52%", "local|b|1|0|1.49%"]
    assert report(cluster, f"{sizes} printjobcount")[0] == "local|a|1|1|95.52%"
    cluster.run(f"yhreport --html page {day}")
    page = Page((cluster.work / "page").read_text())
    assert {"svg", "table"} <= page.tags and "script" not in page.tags and script in page.texts


def test_utilisation_counts_nodes_that_were_out(accounted):
    cluster = accounted()
    cluster.run("yhcontrol update NodeName=cn1 State=DRAIN Reason='bad <fan>'")
    finish(cluster, "-n1 --wrap 'sleep 2'")
    cluster.run("yhcontrol update NodeName=cn1 State=RESUME")
    (event,) = listed(cluster, "event format=nodename,state,reason,end")
    assert re.fullmatch(r"cn1\|DRAIN\|bad <fan>\|\d{4}-.*", event)
    fields = "format=allocated,down,idle,reported"
    (row,) = report(cluster, f"cluster utilization start=now-1hour -t seconds {fields}")
    allocated, down, idle, reported = map(int, row.split("|"))
    assert 2 <= allocated <= down / 2 + 1 and down >= 4 and idle >= 2
    assert abs(allocated + down + idle - reported) <= 2
