"""The files of a broadcast: a source, and a folder for each node's copies and its cache."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import clusters
from clusters import Failure

PIECE_BYTES = 10_000_000


class Scratch:
    def __init__(self, root: Path, nodes: int, size: int) -> None:
        self.root, self.size, self.source = root, size, root / "source"
        self.folders = [root / f"cn{number}" for number in range(nodes)]
        for folder in self.folders:
            folder.mkdir()

    def renew(self) -> None:
        """Removes every copy, cached or not, and gives the source bytes that nobody has seen."""
        for file in [path for path in self.root.rglob("*") if path.is_file()]:
            file.unlink()
        with self.source.open("wb") as source:
            for done in range(0, self.size, PIECE_BYTES):
                source.write(os.urandom(min(PIECE_BYTES, self.size - done)))

    def check(self, name: str, nodes: int | None = None) -> None:
        """Fails unless each node, or each of the first so many, has a true copy of its own."""
        copies = [folder / name for folder in self.folders[:nodes]]
        for copy in copies:
            clusters.run(["cmp", str(self.source), str(copy)], clusters.ENVIRONMENT, self.root)
        if len({path.stat().st_ino for path in [self.source, *copies]}) != 1 + len(copies):
            raise Failure(f"some copies in {self.root} are one file under several names")


@contextlib.contextmanager
def made(parent: Path, nodes: int, size: int, copies: int = 1) -> Iterator[Scratch]:
    needed = size * (1 + nodes * copies)
    if shutil.disk_usage(parent).free < needed:
        raise Failure(f"a broadcast to {nodes} nodes needs {needed / 1e9:.1f} GB in {parent}")
    with tempfile.TemporaryDirectory(prefix="yhrm-bench-", dir=parent) as root:
        os.chmod(root, 0o755)
        yield Scratch(Path(root), nodes, size)
