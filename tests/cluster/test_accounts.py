"""yhacctmgr (manual, chapters 14 and 15), on each store."""

import json
import shlex

import pytest

from accounting import history, listed, manage, refused
from harness import FOREVER
from submitting import refusal_of, submit

PROMPT = "Would you like to commit changes? (You have 30 seconds to decide)\n(N/y): "
OTHERS = pytest.mark.root("to act as other users")


def test_the_manuals_session(accounted):
    cluster = accounted()
    manage(
        cluster,
        "add qos standby",
        "add cluster name=testcluster classification=*capacity grpjobs=16 grpnodes=64",
        "modify cluster where name=testcluster set maxjobs=8 maxnodes=32 classification=capability",
    )
    fields = "format=cluster,class,grpjobs,grpnodes,maxjobs,maxnodes"
    assert listed(cluster, f"cluster testcluster {fields}") == ["testcluster|Capability|16|64|8|32"]
    manage(
        cluster,
        "delete cluster testcluster",
        "add account test",
        "add account name=ioc organization=ioc descr='institute of computer' parent=test"
        " cluster=local fairshare=5 qos=standby",
        "modify account where name=ioc set grpnodes=20",
        "add user testuser accounts=test wckey=research adminlevel=none qoslevel=standby",
        "add user test605 account=test",
        "add coord names=test605 account=test",
        "modify users where name=testuser set maxjobs=8 maxcpus=16",
        "add qos testqos where grpjobs=16",
        "modify qos testqos set maxnodes=100",
    )
    assert listed(cluster, "cluster format=cluster,controlport") == [f"local|{cluster.port('ctl')}"]
    assert cluster.run("yhacctmgr list account ioc").out.splitlines() == [
        "   Account                Descr                  Org ",
        "---------- -------------------- -------------------- ",
        "       ioc institute of comput+                  ioc ",
    ]
    assert listed(cluster, "account ioc withassoc") == [
        "ioc|institute of computer|ioc|local|test||5||20|||||||||||standby"
    ]
    assert listed(cluster, "account test withcoord") == ["test|test|test|test605"]
    assert listed(cluster, "users withassoc testuser") == [
        "testuser|test|research|None|local|test||1|8||16||||standby"
    ]
    assert listed(cluster, "qos testqos") == ["testqos|0||16||||100||"]
    manage(cluster, "delete qos testqos", "delete user testuser", "delete account ioc")
    assert listed(cluster, "assoc tree format=account,user") == [
        "root|",
        " root|root",
        " test|",
        "  test|test605",
    ]
    assert listed(cluster, "wckey") == []


def test_nothing_changes_without_a_yes(accounted):
    cluster = accounted()
    for answer in "", "n", "maybe":
        result = cluster.attempt("", f"echo {answer} | yhacctmgr add account physics")
        assert result.out.startswith(" Adding Account(s)\n  physics\n") and PROMPT in result.out
        assert (result.code, listed(cluster, "account physics")) == (1, [])
    cluster.shell("echo y | yhacctmgr add account physics")
    assert "Nothing new added" in refused(cluster, "yhacctmgr -i add account physics")
    assert "--readonly" in refused(cluster, "yhacctmgr -ir delete account physics")
    # What was shown is no longer what would be done.
    racer = "{ until grep -q N/y shown; do sleep .05; done; yhacctmgr -Qi add qos x; echo y; }"
    result = cluster.attempt("", f": >shown; {racer} | yhacctmgr delete account physics >shown")
    assert "Someone else has made a change" in result.err
    assert listed(cluster, "account physics format=account") == ["physics"]


def test_bad_changes_are_refused_whole(accounted):
    cluster = accounted(AccountingStorageEnforce="associations")
    manage(cluster, "add account a", "add account b parent=a", "add user root account=b")
    job = submit(cluster, f"-A b --wrap '{FOREVER}'")
    before = listed(cluster, "assoc format=all")
    for words, cause in [
        ("modify account a set parent=b", "cannot be below b"),
        ("modify account a set parent=a", "itself"),
        ("add account c,d parent=nowhere", "nowhere does not exist"),
        ("delete account b", f"job {job} of root on account b"),
        ("delete account a", "b is below a"),
        ("delete user", "Say which"),
        ("delete user name=", "takes a list"),
        ("delete account root", "root"),
        ("modify account a set grpcpus=4 maxjobs=many", "many"),
        ("modify account a set grpcpu_s=4", "did you mean GrpCPUs"),
        ("modify account a set qos=unheard", "unheard"),
        ("modify account a set grptres=cpu=4,tape=1", "tape"),
        (f"add account {'x' * 129}", "128"),
        ("list account format=acount", "did you mean Account"),
    ]:
        assert cause in refused(cluster, f"yhacctmgr -i {words}"), words
    assert listed(cluster, "assoc format=all") == before
    cluster.run(f"yhcancel {job}")
    manage(cluster, "delete account b")
    assert "may not use account b" in refusal_of(cluster, "-A b --wrap true")
    assert history(cluster, "account", f"-Xj {job}") == ["b"]


def test_text_stays_text(accounted):
    cluster = accounted()
    text = "x'); DROP TABLE jobs;-- \"<b>\\ é:#"
    manage(cluster, f"add account \"o'neil\" {shlex.quote('description=' + text)}")
    quoted = shlex.quote(text)
    submit(cluster, f'--wait -A "o\'neil" -J {quoted} --comment {quoted} --wrap true')
    assert history(cluster, "account,jobname,comment", f"-X --name {quoted}") == [
        f"o'neil|{text}|{text}"
    ]
    manage(cluster, "dump local file=saved", 'delete account "o\'neil"', "load saved")
    shown = json.loads(cluster.run('yhacctmgr --json list account "o\'neil"').out)
    assert shown["accounts"][0]["Description"] == text


SLURMS_FILE = """\
# To edit this file start with a cluster line for the new cluster
Cluster - 'tux':Fairshare=1:QOS='normal':MaxTRESPerJob=node=15
Parent - 'root'
User - 'root':DefaultAccount='root':AdminLevel='Administrator':Fairshare=1
Account - 'cs':Description='Computer Science':Organization='LC':Fairshare=399:MaxWall=1:30:00
Parent - 'cs'
Account - test:GrpTRES=cpu=64,gres/gpu=4:GrpTRESMins=cpu=1000:Fairshare=2147483647
User - 'ann':DefaultAccount='test':Coordinator='cs':WCKeys='a,b':DefaultWCKey='b':MaxJobs=4
Parent - 'test'
User - 'ann':Partition='gpu':DefaultAccount='test':MaxWallDurationPerJob=60
"""
TREE = "assoc cluster=tux format=account,user,partition,share,grptres,maxtres,maxwall,maxjobs"


def test_a_site_brings_its_tree_along(accounted):
    cluster = accounted()
    (cluster.work / "tux").write_text(SLURMS_FILE)
    manage(cluster, "load file=tux")
    tree = listed(cluster, TREE)
    assert tree == [
        "root|||1||node=15||",
        "root|root||1||node=15||",
        "cs|||399||node=15|01:30:00|",
        "cs|ann||1||node=15|01:30:00|4",
        "test|||parent|cpu=64,gres/gpu=4|node=15|01:30:00|",
        "test|ann|gpu|1||node=15|01:00:00|",
    ]
    assert listed(cluster, "user ann withcoord") == ["ann|test|b|None|cs"]
    manage(cluster, "dump tux file=first", "add account extra", "modify account cs set grpjobs=1")
    manage(cluster, "load first clean", "dump tux file=second")
    assert (cluster.work / "first").read_text() == (cluster.work / "second").read_text()

    spaced = SLURMS_FILE.replace(" - ", "\t-  ").replace(":F", " : f").replace("\n", " \r\n")
    (cluster.work / "odd").write_text("\ufeff" + spaced.replace("Parent", "PARENT"))
    manage(cluster, "load odd cluster=copy")
    assert listed(cluster, TREE.replace("tux", "copy")) == tree


def test_a_bad_file_changes_nothing_and_its_line_is_named(accounted):
    cluster = accounted()
    for line, cause in [
        ("Acount - 'x'", "must begin with"),
        ("Account - 'x", "not closed"),
        ("Account - x:MaxJobs", "not KEY=VALUE"),
        ("Account - x:MaxJobs=-7", "-7"),
        ("Account - x:GrpJobsAccrue=1", "Unknown option"),
        ("Account - cs", "cannot be below test"),
    ]:
        (cluster.work / "bad").write_text(SLURMS_FILE + line)
        complaint = refused(cluster, "yhacctmgr -i load bad")
        assert "bad: line 11" in complaint and cause in complaint
    assert listed(cluster, "cluster format=cluster") == ["local"]


@OTHERS
def test_each_level_can_do_what_the_manual_says_and_no_more(accounted):
    cluster = accounted(PrivateData="jobs,users,accounts")
    manage(
        cluster,
        "add account a,other maxjobs=10",
        "add account b parent=a",
        "add user nobody account=a",
        "add user daemon account=b",
    )
    job = submit(cluster, f"--wrap '{FOREVER}'", user="daemon")

    def can(words):
        result = cluster.attempt(f"yhacctmgr -i {words}", user="nobody")
        assert result.code == 0 or "denied" in result.err, result
        return result.code == 0

    def sees_job():
        live = cluster.run("yhqueue -h -o %i", user="nobody").out.split()
        assert live == history(cluster, "jobid", "-aX", user="nobody")
        return live == [job]

    assert not can("modify user daemon set maxjobs=1") and not sees_job()
    assert listed(cluster, "user format=user", user="nobody") == ["nobody"]
    manage(cluster, "modify user nobody set adminlevel=operator")
    assert not can("modify user daemon set maxjobs=1") and sees_job()
    assert len(listed(cluster, "user", user="nobody")) == 3
    manage(cluster, "modify user nobody set adminlevel=none", "add coord nobody account=a")
    assert can("modify user daemon set maxjobs=1 fairshare=3") and sees_job()
    assert can("modify account b set grpcpus=4")
    for words in [
        "modify account a set maxjobs=20",
        "modify account b set maxjobs=11",
        "modify account other set maxjobs=1",
        "modify account b set parent=other",
        "modify user nobody set adminlevel=admin",
        "modify qos normal set maxjobs=1",
        "add account c parent=a",
        "delete user daemon",
        "archive dump",
    ]:
        assert not can(words), words
    manage(cluster, "modify user nobody set adminlevel=superuser")
    assert can("add account c") and can("delete account other")


def test_jobs_get_their_defaults_and_only_what_they_may_use(accounted):
    cluster = accounted(
        "PartitionName=closed Nodes=ALL DenyAccounts=a",
        "PartitionName=fast Nodes=ALL AllowQos=high",
        AccountingStorageEnforce="limits,qos,wckeys",
    )
    manage(cluster, "add qos high,low", "add account a qos=high,normal", "add account b")
    me = cluster.run("id -un").out.strip()
    manage(cluster, f"add user {me} account=a wckey=k", f"modify user {me} set defaultaccount=a")
    manage(cluster, f"add user {me} account=b partition=closed")
    job = submit(cluster, "-H -p fast --wrap true")
    assert history(cluster, "account,qos,wckey", f"-j {job}") == ["a|high|k"]
    for options, cause in [
        ("-q low", "Invalid qos specification"),
        ("--wckey other", "Invalid wckey specification"),
        ("-A b", "Invalid account or account/partition combination"),
        ("-p closed", "closed denies a"),
        ("-p fast -q normal", "fast allows only high"),
    ]:
        assert cause in refusal_of(cluster, f"{options} --wrap true")
    submit(cluster, "--wait -A B -p closed --wrap true")
    assert "Invalid qos" in refused(cluster, f"yhcontrol update JobId={job} QOS=low")
    # As Snakemake and Open OnDemand ask.
    assert "a" in cluster.run(f"sacctmgr -n -s list user {me} format=account%256").out.split()
    line = f"sacctmgr -nP show users withassoc format=account,qos where user={me} cluster=local"
    assert "a|high,normal" in cluster.run(line).out.splitlines()


def test_a_waiting_job_names_its_limit_and_starts_when_that_is_raised(accounted):
    cluster = accounted(AccountingStorageEnforce="limits")
    me = cluster.run("id -un").out.strip()
    manage(cluster, "add account a grptres=cpu=3", "add account b parent=a")
    manage(cluster, f"add user {me} account=b")
    submit(cluster, f"-A b -n2 --wrap '{FOREVER}'")
    job = submit(cluster, "-A b -n2 --wrap true")
    assert cluster.job(job, "%r") == "AssociationResourceLimit"
    said = "GrpCPUs of account a is 3; its other jobs have 2, and this one needs 2"
    assert said in cluster.run(f"yhqueue --why {job}").out
    manage(cluster, "modify account a set grpcpus=-1")
    cluster.run(f"yhwait {job}")
