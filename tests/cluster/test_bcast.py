"""yhbcast: its options, its destinations and the ways that its data takes."""

import os
import pwd
import re
import stat

import pytest

from harness import nodes_named_in
from sending import MB, assert_holds, bytes_sent, copies, folder_for_copies, send, write_random
from terminal import Terminal

ALL = range(4)


@pytest.fixture
def job(cluster):
    return cluster.hold("-N4")


def test_inside_a_job_every_node_gets_the_file_silently(cluster):
    content = write_random(cluster.work / "data", 3 * MB + 1)
    out = folder_for_copies(cluster)
    cluster.run("yhalloc -Q -N4 sbcast data out/%N")
    assert_holds(out, copies(content, *ALL))


@pytest.mark.parametrize(
    "options, size, way",
    [
        ("", 1000, "a tree of width 2"),
        ("", 20 * MB, "a pair of trees"),
        ("--fanout 1", 20 * MB, "a chain"),
        ("-F3 -s 8m", 2 * MB, "a tree of width 3, in chunks of 128 KiB"),
        ("-s 5000", MB, "a pair of trees, in chunks of 4 KiB"),
    ],
)
def test_the_way_suits_the_size_unless_the_user_chooses(tree, options, size, way):
    content = write_random(tree.work / "data", size)
    out = folder_for_copies(tree)
    assert f"to cn[0-7] down {way}" in send(tree, f"-j {tree.hold('-N8')} {options} data out/%N")
    assert_holds(out, copies(content, *range(8)))


def test_dest_takes_node_job_and_user_but_the_sources_name_is_text(cluster, job):
    (cluster.work / "100%N 'é\"").write_text("x")
    out = folder_for_copies(cluster)
    user = pwd.getpwuid(os.getuid()).pw_name
    for number in ALL:
        (out / f"{user}-{job}-cn{number}").mkdir()
    cluster.shell(f"yhbcast -j {job} 100* out/%u-%j-%N")
    assert [path.name for path in out.glob("*/*")] == ["100%N 'é\""] * 4


def test_nothing_else_in_dest_is_special(cluster):
    cluster.shell(rf"echo >data; yhbcast -F0 -t0 -j {cluster.hold('-w cn0')} data 'a\b%s%%%N%'")
    assert (cluster.work / r"a\b%s%cn0%").exists()


def test_a_step_narrows_it_to_that_steps_nodes(cluster, job):
    (cluster.work / "data").write_bytes(b"x")
    out = folder_for_copies(cluster)
    cluster.launch(f"--jobid {job} -w cn[1-2]")
    cluster.run(f"yhbcast -j {job}.0 data out/%N")
    assert_holds(out, copies(b"x", 1, 2))


def test_an_empty_file_arrives(cluster, job):
    (cluster.work / "data").touch()
    out = folder_for_copies(cluster)
    cluster.run(f"yhbcast -j {job} data out/%N")
    assert_holds(out, copies(b"", *ALL))


def test_what_is_there_stays_unless_forced_and_the_other_nodes_are_served(cluster, job):
    content = write_random(cluster.work / "data", MB)
    out = folder_for_copies(cluster)
    (out / "cn0").write_bytes(b"old")
    (out / "cn2").write_bytes(b"old")

    assert cluster.attempt(f"yhbcast -j {job} data out/%N").complaint == (
        f"yhbcast: error: cn[0,2] did not get data: {out}/%N exists already; -f replaces it"
    )
    assert_holds(out, copies(b"old", 0, 2) | copies(content, 1, 3))
    cluster.run(f"yhbcast -j {job} data out/%N", env={"SBCAST_FORCE": "1"})
    assert_holds(out, copies(content, *ALL))


def test_nodes_that_share_dest_need_force(cluster, job):
    content = write_random(cluster.work / "data", MB)
    out = folder_for_copies(cluster)
    complaint = cluster.attempt(f"yhbcast -j {job} data out/one").complaint

    assert len(nodes_named_in(complaint)) == 3 and "need %N or -f" in complaint
    cluster.run(f"yhbcast -f -j {job} data out/one")
    assert_holds(out, {"one": content})


def test_a_file_may_be_sent_onto_itself(cluster, job):
    content = write_random(cluster.work / "data", MB)
    for _ in range(2):
        cluster.run(f"yhbcast -f -j {job} data data")
    assert (cluster.work / "data").read_bytes() == content


@pytest.mark.parametrize("option, mode, keeps_time", [("", 0o750, False), ("-p", 0o775, True)])
def test_preserve_keeps_modes_and_times(cluster, job, option, mode, keeps_time):
    source = cluster.work / "data"
    write_random(source, 100)
    source.chmod(0o4775)
    os.utime(source, ns=(10**18 + 1, 10**18 + 2))
    cluster.shell(f"umask 027; yhbcast {option} -j {job} data copy.%N")
    status = (cluster.work / "copy.cn3").stat()

    assert stat.S_IMODE(status.st_mode) == mode
    assert ((status.st_atime_ns, status.st_mtime_ns) == (10**18 + 1, 10**18 + 2)) == keeps_time


@pytest.mark.parametrize("option", ["-C", "--compress=zstd"])
def test_compression_is_used_only_where_it_pays(cluster, job, option):
    noise = write_random(cluster.work / "data", 2 * MB)
    out = folder_for_copies(cluster)
    assert 2 * MB < bytes_sent(send(cluster, f"{option} -j {job} data out/%N")) < 2.01 * MB
    assert_holds(out, copies(noise, *ALL))

    mixed = noise + b"the same line again\n" * MB
    (cluster.work / "data").write_bytes(mixed)
    assert bytes_sent(send(cluster, f"{option} -f -j {job} data out/%N")) < 7 * MB
    assert_holds(out, copies(mixed, *ALL))


def describe(folder):
    return {
        str(path.relative_to(folder)): (
            path.lstat().st_mode,
            path.lstat().st_mtime_ns,
            os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes(),
        )
        for path in folder.rglob("*")
    }


def test_a_directory_arrives_whole_with_its_links_and_empty_parts(cluster, job):
    source = cluster.work / "src"
    (source / "a/hollow").mkdir(parents=True)
    for number in range(200):
        write_random(source / "a" / f"file {number}", number * 37)
    write_random(source / "big", 5 * MB)
    (source / "link").symlink_to("/nowhere")
    (source / "a").chmod(0o750)
    out = folder_for_copies(cluster)
    cluster.run(f"yhbcast -rp -j {job} src out/%N")

    assert sorted(os.listdir(out)) == ["cn0", "cn1", "cn2", "cn3"]
    assert describe(out / "cn0") == describe(out / "cn3") == describe(source)
    cluster.run(f"yhbcast -r -j {job} src/ out/%N/")
    assert (out / "cn1/src/big").read_bytes() == (source / "big").read_bytes()


def test_forcing_a_directory_adds_to_the_one_there_and_loses_nothing_else(cluster):
    job = cluster.hold("-w cn0")
    cluster.shell("mkdir -p src/{a,b} dest/a; echo new | tee src/{a,b}/f")
    cluster.shell("echo old | tee dest/a/{f,g}")

    assert "-f adds to it" in cluster.attempt(f"yhbcast -r -j {job} src dest").complaint
    cluster.run(f"yhbcast -rf -j {job} src dest")
    assert cluster.shell("grep -r . dest").lines == ["dest/a/f:new", "dest/a/g:old", "dest/b/f:new"]

    cluster.shell("echo newer >src/a/f; mkdir src/a/g")
    assert "dest/a/g is not a directory" in cluster.attempt(f"yhbcast -rf -j {job} src dest").err
    assert (cluster.work / "dest/a/f").read_text() == "new\n"
    assert list(cluster.work.glob(".yhbcast*")) == []


@pytest.mark.parametrize(
    "line, words",
    [
        ("data", "name one SOURCE and its DEST"),
        ("data x", "not inside a job: name one with -j"),
        ("-j 9999 data x", "cannot send to job 9999: Invalid job id specified"),
        ("-j JOB.5 data x", "has no running step 5"),
        ("-j JOB missing x", "cannot read missing: No such file"),
        ("-j JOB . x", ". is a directory: -r sends one"),
        ("-j JOB /dev/null x", "/dev/null is not a regular file"),
        ("-j JOB data none/x", "none/x: its directory does not exist"),
        ("-j JOB data data/x", "data/x: Not a directory"),
        ("-j JOB -f data pipe", "pipe is not a regular file"),
        ("-j JOB --compress=gzip data x", "'gzip' is not lz4, zstd or none"),
        ("-j JOB -s 3q data x", "'3q' is not a size"),
        ("-j JOB -F many data x", "fanout"),
        ("-j JOB --exclude=lib data x", "neither an absolute path nor NONE"),
    ],
)
def test_bad_input_is_one_line_with_the_cause(cluster, job, line, words):
    cluster.shell("echo x >data; mkfifo pipe")
    assert words in cluster.attempt(f"yhbcast {line.replace('JOB', job)}").complaint
    assert not (cluster.work / "x").exists()


@pytest.mark.root("to act as other users")
def test_files_are_written_as_the_jobs_user_and_by_nobody_else(cluster):
    job = cluster.hold("-N4", user="nobody")
    write_random(cluster.work / "data", MB)
    (cluster.work / "closed").mkdir(mode=0o755)
    cluster.run(f"yhbcast -j {job} data copy.%N", user="nobody")
    assert (cluster.work / "copy.cn2").owner() == "nobody"

    assert cluster.attempt(f"yhbcast -j {job} data closed/%N").complaint.endswith(
        f"cn[0-3] did not get data: cannot write {cluster.work}/closed/%N: Permission denied"
    )
    assert os.listdir(cluster.work / "closed") == []
    assert "belongs to nobody" in cluster.attempt(f"yhbcast -j {job} data x", user="daemon").err


@pytest.mark.root("to act as other users")
def test_a_directory_may_be_added_to_through_a_link_and_below_a_closed_one(cluster):
    cluster.shell("mkdir -p src/sub local/own; echo x >src/sub/f; ln -s own local/link")
    cluster.shell("chown nobody: local/own; chmod 2755 local/own")
    job = cluster.hold("-w cn0", user="nobody")
    cluster.run(f"yhbcast -rf -j {job} src local/link", user="nobody")

    assert cluster.shell("cd local/own; find . | sort").lines == [".", "./sub", "./sub/f"]
    assert (cluster.work / "local/own/sub").stat().st_mode & stat.S_ISGID


def test_a_terminal_shows_a_progress_bar(cluster, job):
    write_random(cluster.work / "data", 2_000_000)
    with Terminal(cluster, f"yhbcast -j {job} data copy.%N") as terminal:
        assert terminal.command.wait().code == 0
        assert re.search(r"\r\[=+] 100%  2.0 of 2.0 MB  [\d.]+ MB/s\x1b\[K\n$", terminal.screen())


def test_the_configuration_gives_defaults_that_options_overrule(new_cluster, programs):
    home = programs.parent / f"dest{os.getpid()}"
    home.mkdir()
    cluster = new_cluster(f"BcastParameters=DestDir={home},Compression=zstd,CacheSize=0", nodes=1)
    job = cluster.hold("-N1")
    (cluster.work / "data").write_bytes(bytes(MB))

    assert bytes_sent(send(cluster, f"-j {job} data one")) in range(1, MB // 100)
    assert bytes_sent(send(cluster, f"-j {job} --compress=none data two")) > MB
    assert_holds(home, {"one": bytes(MB), "two": bytes(MB)})
