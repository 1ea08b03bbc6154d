"""The nodes' caches: nothing is sent twice, nothing wrong is served, and nothing is copied."""

import mmap
import os
import tempfile
from pathlib import Path

import pytest

from sending import (
    MB, assert_holds, bytes_sent, cache_of, copies, folder_for_copies, send, write_random,
)


@pytest.fixture
def sent(cluster):
    """A job on cn[0-1], which has had `data` as out/%N."""
    content = write_random(cluster.work / "data", 3 * MB)
    out = folder_for_copies(cluster)
    job = cluster.hold("-w cn[0-1]")
    assert bytes_sent(send(cluster, f"-j {job} data out/%N")) > 3 * MB
    return job, out, content


def test_the_same_content_is_not_sent_again_even_by_another_job_or_name(cluster, sent):
    _, out, content = sent
    (cluster.work / "other").write_bytes(content)
    said = send(cluster, f"-j {cluster.hold('-N4 -n4')} other again.%N")

    assert "nothing to send to cn[0-1]" in said and "bytes to cn[2-3] down" in said
    assert [(cluster.work / f"again.cn{n}").read_bytes() == content for n in range(4)] == [True] * 4
    assert not (cluster.work / "again.cn0").samefile(out / "cn0")


def test_the_cache_is_no_second_copy_and_outlasts_the_first(cluster, sent):
    job, out, content = sent
    assert (out / "cn0").stat().st_nlink == 2
    cluster.shell("rm out/*")

    assert bytes_sent(send(cluster, f"-j {job} data out/%N")) == 0
    assert bytes_sent(send(cluster, f"-f -j {job} data out/%N")) == 0
    assert_holds(out, copies(content, 0, 1))


@pytest.mark.parametrize("restores_time", [False, True])
def test_a_copy_that_its_user_has_altered_is_not_served(cluster, sent, restores_time):
    job, out, content = sent
    before = (out / "cn1").stat()
    with open(out / "cn1", "r+b") as copy:
        copy.write(b"spoilt")
    if restores_time:
        os.utime(out / "cn1", ns=(before.st_atime_ns, before.st_mtime_ns))

    assert "bytes to cn1 down" in send(cluster, f"-f -j {job} data out/%N")
    assert_holds(out, copies(content, 0, 1))


def test_nor_is_one_altered_through_a_mapping_which_leaves_no_trace(cluster):
    content = write_random(cluster.work / "data", MB)
    job = cluster.hold("-w cn0")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as far:
        send(cluster, f"-j {job} data {far}/one")
        with open(f"{far}/one", "r+b") as copy, mmap.mmap(copy.fileno(), 0) as mapping:
            mapping[0] ^= 1
        send(cluster, f"-f -j {job} data {far}/one")
        assert_holds(Path(far), {"one": content})


def test_a_writer_of_a_removed_copy_cannot_reach_the_next(cluster, sent):
    job, out, content = sent
    with open(out / "cn0", "ab") as straggler:
        cluster.shell("rm out/*")
        assert bytes_sent(send(cluster, f"-j {job} data out/%N")) == 0
        straggler.write(b"junk")
    assert_holds(out, copies(content, 0, 1))


def test_a_compressed_file_can_be_unpacked_where_it_lands(cluster):
    job = cluster.hold("-w cn0")
    script = f"echo $PWD | gzip >a.gz; yhbcast -j {job} a.gz b.gz && gunzip b.gz && cat b"
    assert cluster.shell(script).out == f"{cluster.work}\n"


def test_a_copy_on_another_file_system_serves_for_as_long_as_it_is_there(cluster):
    content = write_random(cluster.work / "data", MB)
    job = cluster.hold("-w cn0")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as far:
        send(cluster, f"-j {job} data {far}/one")
        assert bytes_sent(send(cluster, f"-j {job} data {far}/two")) == 0
        assert_holds(Path(far), {"one": content, "two": content})
    assert bytes_sent(send(cluster, f"-j {job} data three")) > MB


def test_the_least_recently_used_goes_when_the_cache_is_full(new_cluster):
    cluster = new_cluster("BcastParameters=CacheSize=5M", nodes=1)
    job = cluster.hold("-N1")
    for name, size in ("a", 2), ("b", 2), ("c", 2), ("huge", 6):
        write_random(cluster.work / name, size * MB)

    def is_cached(name):
        said = send(cluster, f"-j {job} {name} copy")
        (cluster.work / "copy").unlink()
        assert sum(path.lstat().st_size for path in cache_of(cluster, "cn0").iterdir()) <= 5 * MB
        return bytes_sent(said) == 0

    assert [is_cached(name) for name in "abacab"] == [False, False, True, False, True, False]
    assert [is_cached(name) for name in ("huge", "huge", "b")] == [False, False, True]


@pytest.mark.root("to act as other users")
def test_users_share_no_cache_and_cannot_plant_one(cluster, sent):
    planted = cluster.directory / "cn0/tmp/yhrm-cache-cn0-1"
    planted.mkdir(mode=0o777)
    planted.chmod(0o777)
    job = cluster.hold("-w cn0", user="daemon")

    assert bytes_sent(send(cluster, f"-j {job} data theirs", user="daemon")) > 3 * MB
    assert os.listdir(planted) == []
    planted.rmdir()
