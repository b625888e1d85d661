#!/usr/bin/env python3
"""Runs a sample with the flags in a digest file and compares its JSON output with the digest.

A digest describes each result, as computed by JAX in float64, by its size, its L2 norm, its
projections on three fixed pseudo-random vectors, and a few entries.
"""

import argparse
import json
import math
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO, TypedDict

TOLERANCES = {"f32": 1e-4, "f64": 1e-10}
PROBE_BITS = 21
SKIPPED = 77


class Digest(TypedDict):
    size: int
    norm: float
    projections: list[float]
    entries: dict[str, float]


def splitmix64(state: int) -> int:
    state = (state + 0x9E3779B97F4A7C15) % 2**64
    for shift, multiplier in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        state = (state ^ state >> shift) * multiplier % 2**64
    return state ^ state >> 31


def project(values: list[float], probe: int) -> float:
    """The dot product with the vector in [-1, 1) that field `probe` of each index's hash gives."""

    def weight(index: int) -> float:
        field = (splitmix64(index) >> probe * PROBE_BITS) % (1 << PROBE_BITS)
        return math.ldexp(field, 1 - PROBE_BITS) - 1

    return math.fsum(weight(index) * value for index, value in enumerate(values))


def differences(printed: object, digest: Digest, tolerance: float) -> Iterator[str]:
    """Describes each way in which a printed result departs from its digest."""
    items = printed if isinstance(printed, list) else [printed]
    values = [float(v) for v in items if isinstance(v, int | float) and math.isfinite(v)]
    if not len(items) == len(values) == digest["size"]:
        yield f"expected {digest['size']} finite numbers, found {len(values)} in {len(items)} items"
        return

    def compare(what: str, found: float, expected: float, scale: float) -> Iterator[str]:
        if abs(found - expected) > tolerance * scale:
            yield f"{what}: expected {expected!r}, found {found!r}"

    norm = digest["norm"]
    yield from compare("norm", math.hypot(*values), norm, norm)
    for probe, expected in enumerate(digest["projections"]):
        yield from compare(f"projection {probe}", project(values, probe), expected, norm)
    # An entry near zero is a difference of typical ones, and has their rounding error.
    typical = norm / math.sqrt(len(values))
    for index, expected in digest["entries"].items():
        scale = max(abs(expected), typical)
        yield from compare(f"entry {index}", values[int(index)], expected, scale)


def check(digests: Path, program: list[str], flags: list[str], log: TextIO) -> int:
    """Returns 0 if every result matches, and `SKIPPED` if the program cannot use its device."""
    expected = json.loads(digests.read_text(encoding="utf-8"))
    command = [*program, *expected["flags"], *flags, "--json"]
    run = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    if run.returncode == SKIPPED:
        print("Skipped: the sample cannot use its device", file=log)
        return SKIPPED
    run.check_returncode()
    output = json.loads(run.stdout)

    status = 0
    for name, digest in expected["results"].items():
        problems = list(differences(output.get(name), digest, TOLERANCES[expected["precision"]]))
        if problems:
            print(f"{name}: {'; '.join(problems)}", file=log)
            status = 1
    if status == 0:
        print(f"All {len(expected['results'])} results match {digests.name}", file=log)
    return status


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("digests", type=Path, help="a file in expected/")
    parser.add_argument("sample", help="the program to run")
    parser.add_argument("flags", nargs=argparse.REMAINDER, help="more flags for it")
    arguments = parser.parse_args()
    return check(arguments.digests, [arguments.sample], arguments.flags, sys.stdout)


if __name__ == "__main__":
    sys.exit(main())
