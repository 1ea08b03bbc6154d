"""MetricsPort."""

import http.client
import socket
import subprocess

from accounting import free_port
from harness import REPOSITORY
from processes import wait_until


def get(port, path="/metrics"):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=20)
    connection.request("GET", path)
    response = connection.getresponse()
    return response.status, response.read().decode()


def test_the_metrics_are_true_and_pass_promtool(new_cluster):
    port = free_port()
    cluster = new_cluster(nodes=3, MetricsPort=port)
    cluster.run("yhrun true")
    cluster.hold("-n1")
    cluster.run("yhbatch -H --array=1-5 --wrap=true")
    cluster.run("yhcontrol update nodename=cn2 state=drain reason=test")
    expected = {
        'yhrm_jobs{state="pending"} 5',
        'yhrm_jobs{state="running"} 1',
        'yhrm_job_events_total{event="completed"} 1',
        'yhrm_nodes{state="idle"} 1',
        'yhrm_nodes{state="mixed"} 1',
        'yhrm_nodes{state="drained"} 1',
        "yhrm_cpus 6",
        "yhrm_cpus_allocated 1",
    }
    wait_until(lambda: expected < set(get(port)[1].splitlines()), lambda: get(port)[1])
    promtool = subprocess.check_output(
        [REPOSITORY / "tools/unpack-program", "prometheus", "promtool"], text=True
    )
    subprocess.run(
        [promtool.strip(), "check", "metrics"], input=get(port)[1], text=True, check=True
    )


def test_idle_and_confused_callers_keep_nobody_out(new_cluster):
    port = free_port()
    new_cluster(nodes=1, MetricsPort=port)
    idlers = [socket.create_connection(("127.0.0.1", port)) for _ in range(40)]
    idlers[-1].sendall(b"\0x" * 10000)
    assert get(port, "/metricsx")[0] == 404
    assert get(port, "/metrics?a=b")[0] == 200
    for idler in idlers:
        idler.close()


def test_they_are_off_by_default(cluster):
    rows = cluster.run("ss -Hltnp").out.splitlines()
    addresses = [row.split()[3] for row in rows if f"pid={cluster.pid('ctl')}," in row]
    assert addresses == [f"127.0.0.1:{cluster.port('ctl')}"]
