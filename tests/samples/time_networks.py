#!/usr/bin/env python3
"""Times the samples lenet_penalty and fno, beside the same models in PyTorch if it is at hand.

A program is timed only once it has matched its digest on that device. Exits with 77 if the samples
cannot use the device.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

from check_digest import SKIPPED, check

HERE = Path(__file__).resolve().parent
# The default sizes measure little more than a GPU's latency.
LARGER = {"lenet_penalty": "--batch 1024", "fno": "--batch 32 --points 1024"}


def is_usable(command: list[str], name: str, device: str) -> bool:
    """False if the device is not there. Wrong results end the run."""
    status = check(HERE / f"expected/{name}.json", command, ["--device", device], sys.stderr)
    if status not in (0, SKIPPED):
        sys.exit(f"error: {' '.join(command)} does not match its digest")
    return status == 0


def print_row(workload: str, tool: str, primal: str, derivative: str) -> None:
    print(f"{workload:32}{tool:10}{primal:>12}{derivative:>16}", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", type=Path, nargs="+", help="the built programs")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cuda")
    arguments = parser.parse_args()

    runs = []
    for sample in arguments.samples:
        name = sample.name
        if name not in LARGER:
            parser.error(f"{sample} is neither lenet_penalty nor fno")
        tools = {"Adjoin": [str(sample.resolve())]}
        if not is_usable(tools["Adjoin"], name, arguments.device):
            return SKIPPED
        in_torch = [sys.executable, "-B", str(HERE / "torch_networks.py"), name]
        if is_usable(in_torch, name, arguments.device):
            tools["PyTorch"] = in_torch
        runs += [(name, size, *tool) for size in ["", LARGER[name]] for tool in tools.items()]

    print_row(f"on {arguments.device}", "", "primal, ms", "derivative, ms")
    for name, size, tool, command in runs:
        flags = [*size.split(), "--device", arguments.device, "--time"]
        times = json.loads(subprocess.check_output(command + flags))
        print_row(
            f"{name} {size}", tool, f"{times['primal_ms']:.2f}", f"{times['derivative_ms']:.2f}"
        )
    return 0


if __name__ == "__main__":
    sys.exit(main())
