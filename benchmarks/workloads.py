"""Times five samples, and the same models in JAX and PyTorch where this Python has them."""

import json
import os
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from check_digest import SKIPPED, check

ROOT = Path(__file__).resolve().parent.parent

# Each sample is timed with the flags of the digest that it must first match.
DIGESTS = {
    "ocean": "ocean-nonlinear",
    "batched_jacobian": "batched_jacobian-large",
    "mlp_hessian": "mlp_hessian",
    "lenet_penalty": "lenet_penalty",
    "fno": "fno",
}

# Adjoin's caches stay in its pool between calls. These spare the peers page faults too.
KEEP_FREED_MEMORY = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(2**40)}


class WrongResults(Exception):
    pass


def installed_peers() -> dict[str, str]:
    """Maps each package to its name and version, such as "torch" to "PyTorch 2.13"."""
    peers = {}
    for package, name in {"jax": "JAX", "torch": "PyTorch"}.items():
        try:
            peers[package] = f"{name} {'.'.join(metadata.version(package).split('.')[:2])}"
        except metadata.PackageNotFoundError:
            print(f"benchmark: skipping {name}, which {sys.executable} lacks", file=sys.stderr)
    return peers


def peer_command(package: str, sample: str) -> list[str]:
    script = ROOT / f"benchmarks/peers/in_{package}.py"
    if package == "torch" and sample in ("lenet_penalty", "fno"):
        script = ROOT / "tests/samples/torch_networks.py"
    return [sys.executable, str(script), sample]


def milliseconds(command: list[str], sample: str) -> float:
    digest = ROOT / f"tests/samples/expected/{DIGESTS[sample]}.json"
    if status := check(digest, command, [], sys.stderr):
        fault = "cannot run" if status == SKIPPED else f"does not match {digest.name}"
        raise WrongResults(f"{' '.join(command)} {fault}")
    flags = json.loads(digest.read_text(encoding="utf-8"))["flags"]
    output = subprocess.check_output(
        [*command, *flags, "--time"], env=os.environ | KEEP_FREED_MEMORY
    )
    return float(json.loads(output)["derivative_ms"])


def time_workloads(build: Path, samples: list[str]) -> dict[str, dict[str, float]]:
    """Milliseconds by sample, then by tool. Adjoin comes first."""
    peers = installed_peers()
    times = {}
    for sample in samples:
        commands = {"Adjoin": [str(build / "samples" / sample)]}
        commands |= {name: peer_command(package, sample) for package, name in peers.items()}
        times[sample] = {tool: milliseconds(command, sample) for tool, command in commands.items()}
    return times
