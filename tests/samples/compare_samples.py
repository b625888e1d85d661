#!/usr/bin/env python3
"""Runs two samples in double precision with the same flags, and compares all that they print."""

import argparse
import json
import subprocess
import sys

from check_digest import TOLERANCES


def results(sample: str, flags: list[str]) -> dict[str, list[float]]:
    printed = json.loads(subprocess.check_output([sample, *flags, "--json"]))
    return {name: value if isinstance(value, list) else [value] for name, value in printed.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reference", help="the program to trust")
    parser.add_argument("sample", help="the program to check")
    parser.add_argument("flags", nargs=argparse.REMAINDER, help="flags for both")
    arguments = parser.parse_args()

    found = results(arguments.sample, arguments.flags)
    for name, values in results(arguments.reference, arguments.flags).items():
        allowed = TOLERANCES["f64"] * max(map(abs, values))
        for index, (value, expected) in enumerate(zip(found[name], values, strict=True)):
            # What is not finite is printed as null.
            if value is None or abs(value - expected) > allowed:
                sys.exit(f"{name}[{index}]: expected {expected!r}, found {value!r}")
        print(f"{name}: all {len(values)} numbers match")


if __name__ == "__main__":
    main()
