#!/usr/bin/env python3
"""The samples lenet_penalty and fno in eager PyTorch, with their inputs, flags and JSON output.

Like them, it keeps full single precision on a GPU, and exits with 77 if it cannot use the device.
"""

import argparse
import json
import math
import sys
import time
from collections.abc import Callable
from typing import Protocol

from check_digest import SKIPPED, splitmix64

try:
    import torch
    from torch import Tensor
    from torch.nn import functional
except ImportError as error:
    print(f"error: cannot import PyTorch: {error}", file=sys.stderr)
    sys.exit(SKIPPED)

Results = dict[str, Tensor]


class Inputs:
    """What samples/support/inputs.h and layer.h make, and the parameters among it."""

    def __init__(self, seed: int, device: str) -> None:
        self.seed = seed
        self.device = device
        self.parameters: Results = {}

    def tensor(self, number: int, shape: list[int], scale: float) -> Tensor:
        stream = splitmix64(splitmix64(self.seed) + number)
        bits = [splitmix64(stream + index) >> 40 for index in range(math.prod(shape))]
        values = torch.tensor(bits, dtype=torch.float32, device=self.device)
        return (values / 2**23 - 1).mul(scale).reshape(shape)

    def parameter(self, name: str, values: Tensor) -> Tensor:
        self.parameters[name] = values.requires_grad_()
        return values

    def layer(self, name: str, number: int, shape: list[int], scale: float) -> list[Tensor]:
        return [
            self.parameter(f"{name}_w", self.tensor(number, shape, scale)),
            self.parameter(f"{name}_b", self.tensor(number + 1, shape[:1], 0.125)),
        ]

    def gradient(self, value: Tensor, prefix: str) -> Results:
        slopes = torch.autograd.grad(value, list(self.parameters.values()))
        return {prefix + name: slope for name, slope in zip(self.parameters, slopes, strict=True)}


class Network(Protocol):
    def primal(self) -> object: ...
    def derivative(self) -> Results: ...
    def results(self) -> Results: ...


class LenetPenalty:
    def __init__(self, inputs: Inputs, flags: argparse.Namespace) -> None:
        self.inputs = inputs
        shape = [flags.batch, 1, 28, 28]
        self.images = inputs.tensor(0, shape, 2).requires_grad_()
        self.target = inputs.tensor(1, shape, 2**-10 if flags.balanced else 2)
        self.labels = (inputs.tensor(2, [flags.batch], 1) >= 0).long()
        self.weight = 2**20 if flags.balanced else 1
        self.convolutions = [
            inputs.layer("conv1", 3, [6, 1, 5, 5], 0.5),
            inputs.layer("conv2", 5, [16, 6, 5, 5], 0.125),
        ]
        self.hidden = [
            inputs.layer("fc1", 7, [128, 256], 0.125),
            inputs.layer("fc2", 9, [84, 128], 0.125),
        ]
        self.last = inputs.layer("fc3", 11, [2, 84], 0.25)

    def terms(self, is_differentiated: bool) -> Results:
        h = self.images
        for weights, bias in self.convolutions:
            h = functional.max_pool2d(functional.relu(functional.conv2d(h, weights, bias)), 2)
        h = h.flatten(1)
        for weights, bias in self.hidden:
            h = functional.relu(functional.linear(h, weights, bias))
        loss = functional.cross_entropy(functional.linear(h, *self.last), self.labels)
        slope = torch.autograd.grad(loss, self.images, create_graph=is_differentiated)[0]
        penalty = functional.mse_loss(slope, self.target)
        objective = loss + self.weight * penalty
        return {"objective": objective, "loss": loss, "penalty": penalty, "dloss_x": slope}

    def primal(self) -> object:
        return self.terms(is_differentiated=False)

    def derivative(self) -> Results:
        terms = self.terms(is_differentiated=True)
        return terms | self.inputs.gradient(terms["objective"], "d_")

    def results(self) -> Results:
        penalty = self.terms(is_differentiated=True)["penalty"]
        return self.derivative() | self.inputs.gradient(penalty, "dpenalty_")


class Fno:
    MODES = 16

    def __init__(self, inputs: Inputs, flags: argparse.Namespace) -> None:
        self.inputs = inputs
        width = flags.width
        self.x = inputs.tensor(0, [flags.batch, flags.points, 2], 2)
        self.lift = inputs.layer("lift", 1, [width, 2], 1)
        self.blocks = []
        for k in range(4):
            dense = inputs.layer(f"block{k}", 3 + 3 * k, [width, width], 0.25)
            parts = inputs.tensor(5 + 3 * k, [self.MODES, width, width, 2], 0.125)
            mixing = inputs.parameter(f"block{k}_r", torch.view_as_complex(parts))
            self.blocks.append((dense, mixing))
        self.fc1 = inputs.layer("fc1", 15, [128, width], 0.25)
        self.fc2 = inputs.layer("fc2", 17, [1, 128], 0.125)

    def loss(self) -> Tensor:
        h = functional.linear(self.x.transpose(0, 1), *self.lift)
        for dense, mixing in self.blocks:
            mixed = torch.fft.fft(h, dim=0)[: self.MODES] @ mixing.mT
            spectral = torch.fft.ifft(mixed, n=len(h), dim=0).real
            h = functional.gelu(functional.linear(h, *dense) + spectral, approximate="tanh")
        h = functional.gelu(functional.linear(h, *self.fc1), approximate="tanh")
        return functional.linear(h, *self.fc2).square().sum()

    def primal(self) -> object:
        with torch.no_grad():
            return self.loss()

    def derivative(self) -> Results:
        loss = self.loss()
        return {"loss": loss} | self.inputs.gradient(loss, "d_")

    def results(self) -> Results:
        return self.derivative()


def least_times(network: Network, device: str) -> dict[str, float]:
    """As in samples/support/timing.cpp. The first round warms up."""

    def milliseconds(call: Callable[[], object]) -> float:
        start = time.perf_counter()
        call()
        if device == "cuda":
            torch.cuda.synchronize()
        return 1000 * (time.perf_counter() - start)

    def one_round() -> tuple[float, float]:
        return milliseconds(network.primal), milliseconds(network.derivative)

    one_round()
    rounds: list[tuple[float, float]] = []
    deadline = time.perf_counter() + 2
    while len(rounds) < 5 or time.perf_counter() < deadline:
        rounds.append(one_round())
    primal, derivative = zip(*rounds, strict=True)
    return {"primal_ms": min(primal), "derivative_ms": min(derivative)}


def flat(values: Tensor) -> list[float]:
    reals = torch.view_as_real(values.resolve_conj()) if values.is_complex() else values
    return list(reals.flatten().tolist())


def parse_flags() -> argparse.Namespace:
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument("--seed", type=int, default=23)
    common.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    output = common.add_mutually_exclusive_group(required=True)
    output.add_argument("--json", action="store_true", help="print every result")
    output.add_argument("--time", action="store_true", help="print milliseconds")

    parser = argparse.ArgumentParser(description=__doc__)
    samples = parser.add_subparsers(required=True)
    lenet = samples.add_parser("lenet_penalty", parents=[common])
    lenet.set_defaults(network=LenetPenalty)
    lenet.add_argument("--batch", type=int, default=32)
    lenet.add_argument("--balanced", action="store_true")
    fno = samples.add_parser("fno", parents=[common])
    fno.set_defaults(network=Fno)
    fno.add_argument("--batch", type=int, default=5)
    fno.add_argument("--points", type=int, default=32)
    fno.add_argument("--width", type=int, default=64)
    return parser.parse_args()


def main() -> int:
    flags = parse_flags()
    if flags.device == "cuda" and not torch.cuda.is_available():
        print(f"error: PyTorch {torch.__version__} cannot use a GPU", file=sys.stderr)
        return SKIPPED
    torch.backends.cudnn.allow_tf32 = False  # For products, that is the default.

    network: Network = flags.network(Inputs(flags.seed, flags.device), flags)
    if flags.time:
        print(json.dumps(least_times(network, flags.device)))
    else:
        print(json.dumps({name: flat(values) for name, values in network.results().items()}))
    return 0


if __name__ == "__main__":
    sys.exit(main())
