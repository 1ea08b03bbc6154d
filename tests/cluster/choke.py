"""A stretch of network before one node, which a test can hold up or have alter a byte."""

import contextlib
import re
import socket
import threading

from processes import wait_until


class Choke:
    """Each connection to the node stops after `limit` bytes, until `release`."""

    def __init__(self, cluster, node, limit=1 << 20):
        self._limit = limit
        self._reached, self._released = threading.Event(), threading.Event()
        self._alters = False
        public = cluster.port(node)
        cluster.run(f"yhcluster stop {node}")
        self._listener = socket.create_server(("127.0.0.1", public))
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()
        self._start_on_own_port(cluster, node, self._port - public)
        # A node that has restarted would be made a leaf, until the controller forgets that.
        cluster.shell("yhcluster stop ctl && yhcluster start ctl")
        cluster.await_idle()
        assert "(" not in cluster.run("yhdiag fanout --tree ALL").out

    @staticmethod
    def _start_on_own_port(cluster, node, shift):
        """Only this node's daemon reads the other ports."""
        conf = cluster.directory / "slurm.conf"
        text = conf.read_text()
        first, last = (int(port) + shift for port in re.search(r"\[(\d{4,})-(\d+)]", text).groups())
        conf.write_text(re.sub(r" Port=\S+", f" Port=[{first}-{last}]", text))
        cluster.run(f"yhcluster start {node}")
        conf.write_text(text)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.release()
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def await_flow(self):
        wait_until(self._reached.is_set, "data for the node")

    def release(self, altering=False):
        self._alters = altering
        self._released.set()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                caller, _ = self._listener.accept()
                threading.Thread(target=self._connect, args=(caller,), daemon=True).start()

    def _connect(self, caller):
        with caller, contextlib.suppress(OSError):
            with socket.create_connection(("127.0.0.1", self._port)) as node:
                back = threading.Thread(target=self._copy, args=(node, caller), daemon=True)
                back.start()
                self._copy(caller, node, self._limit)
                back.join()

    def _copy(self, source, sink, limit=None):
        with contextlib.suppress(OSError):
            while data := bytearray(source.recv(limit or 1 << 16)):
                if limit and not (limit := limit - len(data)):
                    self._reached.set()
                    self._released.wait()
                    data[-1] ^= self._alters
                sink.sendall(data)
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_WR)
