"""A model of launches far larger than this machine: the real tree code, on a simulated network."""

import json
import sys
from dataclasses import dataclass
from pathlib import Path

import clusters
from clusters import YHRM
from report import Row, Target

SIZES = (1_000, 10_000, 100_000)
TASKS_PER_NODE, WIDTH = 32, 16
GIGABITS = 10
LATENCY, ADMIT_COST, CALL_COST, TASK_COST = 50, 700, 100, 500  # microseconds

# Some numbers in each child's messages grow with the nodes. They are varints, and as the sizes span
# less than a factor of 128, each can gain one byte at most. That byte is not counted as growth.
NUMBERS_OUT = 6  # the subtree's ends, the tree's size, and the credential's two runs and length
NUMBERS_IN = 6  # the ends of three ranges: nodes that started, nodes that finished, and ranks

SETTING = (
    f"scale is a model, not a measurement: TreeWidth={WIDTH}, {TASKS_PER_NODE} tasks a node, "
    f"{LATENCY} us of latency, a round trip to connect, and one {GIGABITS} Gbit/s link a host. "
    f"A node takes {ADMIT_COST} us to admit a launch, {CALL_COST} us for each child that it calls, "
    f"and then {TASK_COST} us for each task.")


@dataclass(frozen=True)
class Result:
    """As in simulation/launch.h."""
    depth: int
    root_calls: int
    payload_bytes: int
    bytes_out: int
    bytes_in: int
    name_bytes: int
    reached: int
    gathered: int


def simulate(nodes: int, helpers: Path) -> Result:
    """The program fails unless every node started and every task's exit came back."""
    print(f"simulating {nodes:,} nodes", file=sys.stderr)
    numbers = (nodes, TASKS_PER_NODE, WIDTH, LATENCY, GIGABITS * 10**9 // 8,
               ADMIT_COST, CALL_COST, TASK_COST)
    output = clusters.run([str(helpers / "scale"), *map(str, numbers)], {}, helpers)
    return Result(**json.loads(output))


def describe(nodes: int, result: Result) -> list[Row]:
    figures = [
        (f"depth of {nodes:,} nodes", result.depth, ""),
        (f"until the last has the {result.payload_bytes:,}-byte request",
         result.reached / 1000, "ms"),
        ("until the root has every exit", result.gathered / 1000, "ms"),
        ("out of the root", result.bytes_out, "B"),
        ("of that, node names", result.name_bytes, "B"),
        ("into the root", result.bytes_in, "B"),
    ]
    return [Row(f"scale:{nodes}", work, unit, {YHRM: [figure]}, None, "model" * (unit == "ms"))
            for work, figure, unit in figures]


def growth(what: str, byte_counts: list[int], allowance: int) -> Row:
    grown = max(byte_counts) - byte_counts[0]
    target = Target(f"none but {allowance} B of varints", is_met=grown <= allowance)
    work = f"growth from {SIZES[0]:,} nodes on, {what}"
    return Row("scale", work, "B", {YHRM: [grown]}, target)


def measure(helpers: Path) -> list[Row]:
    results = [simulate(nodes, helpers) for nodes in SIZES]
    calls = results[0].root_calls
    return [
        *(row for nodes, result in zip(SIZES, results) for row in describe(nodes, result)),
        growth("out, names aside", [result.bytes_out - result.name_bytes for result in results],
               NUMBERS_OUT * calls),
        growth("in", [result.bytes_in for result in results], NUMBERS_IN * calls),
    ]
