"""Checks that the ocean in strips has the serial model's result and gradient.

usage: check_ocean.py SERIAL_PROGRAM MPIRUN_COMMAND...
"""

import json
import subprocess
import sys

# Enough for the last row to be felt beyond the strip before its own.
OPTIONS = ["--steps", "40", "--json"]


def numbers(command: list[str]) -> list[float]:
    printed = json.loads(subprocess.check_output(command + OPTIONS))
    return [printed["result"], *printed["d_wind"]]


def main() -> int:
    serial = numbers([sys.argv[1], "--nonlinear"])
    strips = numbers(sys.argv[2:])
    scale = max(abs(slope) for slope in serial[1:])
    error = max(abs(a - b) / max(abs(a), scale) for a, b in zip(serial, strips, strict=True))
    print(f"largest relative difference: {error:.2g}")
    return 0 if error < 1e-12 else 1


if __name__ == "__main__":
    sys.exit(main())
