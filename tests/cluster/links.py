"""The links of a running tree, as the sockets of its processes show them."""

import contextlib
import os
from pathlib import Path

from processes import read_proc


def _connections(pid):
    """The local and remote ports of a process's established TCP sockets."""
    held = set()
    for descriptor in Path(f"/proc/{pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            held.add(os.readlink(descriptor))
    rows = (line.split() for line in read_proc(pid, "net/tcp").decode().splitlines()[1:])
    return {
        (int(row[1].split(":")[1], 16), int(row[2].split(":")[1], 16))
        for row in rows
        if row[3] == "01" and f"socket:[{row[9]}]" in held
    }


def children_called_by(cluster, pid):
    """The numbers of the nodes whose ports a process is connected to."""
    first, count = cluster.port("cn0"), len(cluster.node_states())
    return sorted(port - first for _, port in _connections(pid) if 0 <= port - first < count)


def _number(name):
    return name and int(name.removeprefix("cn"))


def _write(children, parent):
    return " ".join(
        f"{node}({_write(children, node)})" if children.get(node) else str(node)
        for node in sorted(children[parent])
    )


def tree_of(cluster, step):
    """As in "0(1 2) 3", where cn0 relays for cn1 and cn2. The step must be the only one."""
    children = {None: children_called_by(cluster, step.pid)}
    for name in cluster.node_states():
        children[_number(name)] = children_called_by(cluster, cluster.supervisor(name))
    return _write(children, None)


def tree_in(planned):
    """The same, from what `yhdiag fanout --tree --json` has printed."""
    children = {}
    for node in planned["nodes"]:
        children.setdefault(_number(node["parent"]), []).append(_number(node["name"]))
    return _write(children, None)


def launch_and_trace(cluster, options=""):
    """The tree of a step on every node, which it then ends."""
    step = cluster.launch(f"-N{len(cluster.node_states())} {options}")
    tree = tree_of(cluster, step)
    cluster.run(f"yhcancel {step.job}")
    step.wait()
    cluster.await_idle()
    return tree
