"""Damaged frames at the controller's and a node's ports are refused, and the daemons carry on."""

import contextlib
import shutil
import socket
import struct

import pytest

from harness import BUILD
from processes import PATIENCE

SEALED = 1 << 31


def header(message_size, body_size=0):
    return struct.pack(">II", message_size, body_size)


def connect(cluster, daemon):
    return socket.create_connection(("127.0.0.1", cluster.port(daemon)), timeout=PATIENCE)


def read_until_closed(connection):
    with connection, connection.makefile("rb") as stream:
        return stream.read()


def assert_carries_on(cluster):
    assert cluster.run("yhrun -w cn0 echo ran").out == "ran\n"


@pytest.fixture(params=["ctl", "cn0"])
def daemon(request):
    return request.param


def test_oversized_frames_are_refused_on_sight_of_their_header(tree, daemon):
    refusal = b"longer than the limit" if daemon == "ctl" else b"too long"
    for sizes in (3 << 20, 0), (SEALED - 1, 0), (1, 0xFFFFFFFF), (0xFFFFFFFF, 0xFFFFFFFF):
        connection = connect(tree, daemon)
        connection.sendall(header(*sizes))
        assert refusal in read_until_closed(connection), sizes
    assert_carries_on(tree)


def test_malformed_frames_are_refused(tree, daemon):
    refusal = b"does not speak yhrm's protocol" if daemon == "ctl" else b"malformed"
    for frame in header(0), header(16) + b"\xff" * 16, header(SEALED | 4) + b"abcd":
        connection = connect(tree, daemon)
        connection.sendall(frame)
        assert refusal in read_until_closed(connection), frame
    assert_carries_on(tree)


def test_truncated_frames_are_dropped(tree, daemon):
    for frame in b"", header(100)[:5], header(100), header(100) + b"x" * 99, header(1, 9) + b"xy":
        connection = connect(tree, daemon)
        connection.sendall(frame)
        connection.shutdown(socket.SHUT_WR)
        answer = read_until_closed(connection)
        assert answer == b"" or b"cut short" in answer, frame
    assert_carries_on(tree)


def test_callers_that_stop_in_mid_frame_hold_up_nobody_and_are_dropped(new_cluster):
    cluster = new_cluster(nodes=1, MessageTimeout=2)
    callers = {daemon: connect(cluster, daemon) for daemon in ("ctl", "cn0")}
    for connection in callers.values():
        connection.sendall(header(100) + b"half")
    assert_carries_on(cluster)

    assert b"did not say who it is in time" in read_until_closed(callers["ctl"])
    assert b"cut short" in read_until_closed(callers["cn0"])


def test_idle_connections_cannot_use_up_a_daemons_descriptors(new_cluster, daemon):
    cluster = new_cluster(nodes=1, MessageTimeout=60)
    cluster.run(f"yhcluster stop {daemon}")
    cluster.run(f"prlimit --nofile=400:400 yhcluster start {daemon}")
    with contextlib.ExitStack() as stack:
        for _ in range(600):
            stack.enter_context(connect(cluster, daemon)).sendall(header(100))
        assert_carries_on(cluster)


@pytest.mark.root("to be other users")
def test_one_user_cannot_take_all_of_the_controllers_connections(new_cluster):
    cluster = new_cluster(nodes=1)
    cluster.run("yhcluster stop ctl")
    cluster.run("prlimit --nofile=64:64 yhcluster start ctl")
    for _ in range(16):
        cluster.enqueue("--hold", user="nobody")
    assert "may have 16 connections" in cluster.attempt("yhqueue", user="nobody").err
    assert cluster.run("yhrun echo ran", user="daemon").out == "ran\n"


@pytest.mark.root("to be other users")
def test_a_flood_of_requests_starves_nobody(new_cluster):
    cluster = new_cluster(nodes=1)
    program = shutil.copy(BUILD / "tests/bin/flood", cluster.work)
    flood = cluster.start(program, user="nobody")
    flood.await_error("flooding")
    for _ in range(3):
        assert cluster.run("yhrun echo ran", user="daemon").out == "ran\n"
    assert flood.is_running()
