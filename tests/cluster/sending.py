"""What the tests of broadcasts share."""

import os
import random
import re

MB = 1 << 20


def write_random(path, size):
    """Content that no cache has seen, and that does not compress."""
    content = random.Random(str(path)).randbytes(size)
    path.write_bytes(content)
    return content


def folder_for_copies(cluster):
    folder = cluster.work / "out"
    folder.mkdir()
    folder.chmod(0o777)
    return folder


def contents_of(folder):
    """Of every name in it, hidden ones too."""
    return {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}


def copies(content, *numbers):
    return {f"cn{number}": content for number in numbers}


def assert_holds(folder, expected):
    found = contents_of(folder)
    assert sorted(found) == sorted(expected)
    assert [name for name in found if found[name] != expected[name]] == []


def send(cluster, line, **options):
    """Runs yhbcast -v, which must succeed, and returns what it says."""
    result = cluster.attempt(f"yhbcast -v {line}", **options)
    assert result.code == 0, result
    return result.err


def bytes_sent(said):
    return int(re.search(r"(\d+) bytes were sent", said)[1])


def cache_of(cluster, node):
    return cluster.directory / node / "tmp" / f"yhrm-cache-{node}-{os.getuid()}"
