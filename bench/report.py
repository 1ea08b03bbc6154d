"""Results, and the Markdown table that shows them."""

import statistics
import sys
from collections.abc import Sequence
from dataclasses import dataclass

from clusters import SLURM, YHRM

FLOOR = "Floor"
SIDES = (YHRM, SLURM, FLOOR)
HEADINGS = ("Name", "Work", *SIDES, "Ratio", "Target", "Result")
LEGEND = ("Each figure is a median, with the least and the greatest. The ratio is Slurm's over "
          "yhrm's.\nThe floor is the same processes with no resource manager: for MPI, under "
          "its own launcher; for a broadcast, cp for each node, or one TCP copy on slow links.")

# By side. Less is always better.
Samples = dict[str, list[float]]


@dataclass(frozen=True)
class Target:
    text: str
    is_met: bool | None  # None if it is a ratio and Slurm did not run


def ratio(samples: Samples) -> float | None:
    if SLURM not in samples or statistics.median(samples[YHRM]) == 0:
        return None
    return statistics.median(samples[SLURM]) / statistics.median(samples[YHRM])


def ratio_target(samples: Samples, least: float) -> Target:
    reached = ratio(samples)
    return Target(f"{least:g}x", None if reached is None else reached >= least)


def fastest_target(samples: Samples) -> Target:
    best = min(statistics.median(times) for times in samples.values())
    return Target("the fastest", statistics.median(samples[YHRM]) == best)


def format_number(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


@dataclass(frozen=True)
class Row:
    name: str
    work: str
    unit: str
    samples: Samples
    target: Target | None
    caveat: str = ""

    def median(self, side: str) -> float:
        return statistics.median(self.samples[side])

    def format_side(self, side: str) -> str:
        if side not in self.samples:
            return ""
        text = f"{format_number(self.median(side))} {self.unit}".strip()
        least, greatest = min(self.samples[side]), max(self.samples[side])
        if least == greatest:
            return text
        return f"{text} ({format_number(least)}-{format_number(greatest)})"

    def cells(self) -> list[str]:
        reached = ratio(self.samples)
        target = self.target or Target("", None)
        verdict = {True: "met", False: "MISSED", None: ""}[target.is_met]
        return [self.name, self.work, *map(self.format_side, SIDES),
                "" if reached is None else f"{reached:.2f}x", target.text,
                "; ".join(filter(None, (verdict, self.caveat)))]


class Table:
    def __init__(self) -> None:
        self.notes: list[str] = []
        self.rows: list[Row] = []

    def note(self, *notes: str) -> None:
        """Adds lines about the setting, each only once."""
        self.notes += [note for note in notes if note not in self.notes]

    def add(self, *rows: Row) -> None:
        """Also shows them at once, since a whole run is long."""
        for row in rows:
            print("  " + " | ".join(row.cells()), file=sys.stderr)
        self.rows += rows

    def format(self) -> str:
        families = [row.name.partition(":")[0] for row in self.rows]
        rows = sorted(self.rows, key=lambda row: families.index(row.name.partition(":")[0]))
        grid: list[Sequence[str]] = [HEADINGS, *(row.cells() for row in rows)]
        widths = [max(map(len, column)) for column in zip(*grid)]
        grid.insert(1, ["-" * width for width in widths])
        lines = ["| " + " | ".join(map(str.ljust, cells, widths)) + " |" for cells in grid]
        compares = any(len(row.samples) > 1 for row in rows)
        return "\n".join([*self.notes, "", *lines, *(["", LEGEND] if compares else [])])
