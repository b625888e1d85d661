"""What the peers share with the samples: flags, inputs, JSON output and the way of timing."""

import argparse
import json
import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Flags = argparse.Namespace
Results = Mapping[str, Any]  # Arrays that NumPy can read.

DEFAULTS: dict[str, dict[str, int]] = {
    "ocean": {"steps": 3, "nonlinear": False},
    "batched_jacobian": {"batch": 1, "hidden": 16},
    "mlp_hessian": {"samples": 10_000},
    "lenet_penalty": {"batch": 32, "balanced": False},
    "fno": {"batch": 5, "points": 32, "width": 64},
}


@dataclass(frozen=True)
class Model:
    derivative: Callable[[], Results]  # What the sample times. It returns when the work is done.
    others: Callable[[], Results] = dict  # The rest of what the digest describes.


def splitmix64(state: NDArray[np.uint64]) -> NDArray[np.uint64]:
    state = state + np.uint64(0x9E3779B97F4A7C15)
    for shift, multiplier in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        state = (state ^ state >> np.uint64(shift)) * np.uint64(multiplier)
    return state ^ state >> np.uint64(31)


@dataclass(frozen=True)
class Inputs:
    """What samples/support/inputs.h and layer.h make."""

    seed: int
    precision: str = "float64"

    def array(self, number: int, shape: list[int], scale: float) -> NDArray[np.floating]:
        stream = splitmix64(splitmix64(np.full(1, self.seed, np.uint64)) + np.uint64(number))
        bits = splitmix64(stream + np.arange(math.prod(shape), dtype=np.uint64)) >> np.uint64(40)
        return np.asarray((bits / 2**23 - 1) * scale, self.precision).reshape(shape)

    def layer(
        self, name: str, number: int, shape: list[int], scale: float
    ) -> dict[str, NDArray[np.floating]]:
        return {
            f"{name}_w": self.array(number, shape, scale),
            f"{name}_b": self.array(number + 1, shape[:1], 0.125),
        }


def least_milliseconds(call: Callable[[], object]) -> float:
    """As in samples/support/timing.cpp. The first call warms up, and compiles if it must."""
    call()
    times: list[float] = []
    deadline = time.perf_counter() + 2
    while len(times) < 5 or time.perf_counter() < deadline:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return 1000 * min(times)


def flat(values: Any) -> list[float]:
    """Each complex number becomes its two parts."""
    array = np.ravel(np.asarray(values))
    return list(array.view(array.real.dtype).tolist())


def run(description: str | None, *makers: Callable[[Flags], Model]) -> None:
    """The main function of a peer. Each maker has the name of its sample."""
    parser = argparse.ArgumentParser(description=description)
    samples = parser.add_subparsers(required=True)
    for make in makers:
        sample = samples.add_parser(make.__name__)
        sample.set_defaults(make=make)
        for name, default in {"seed": 23, **DEFAULTS[make.__name__]}.items():
            if default is False:
                sample.add_argument(f"--{name}", action="store_true")
            else:
                sample.add_argument(f"--{name}", type=int, default=default)
        output = sample.add_mutually_exclusive_group(required=True)
        output.add_argument("--json", action="store_true", help="print every result")
        output.add_argument("--time", action="store_true", help="print milliseconds")

    flags = parser.parse_args()
    model: Model = flags.make(flags)
    if flags.time:
        print(json.dumps({"derivative_ms": least_milliseconds(model.derivative)}))
    else:
        results = {**model.derivative(), **model.others()}
        print(json.dumps({name: flat(values) for name, values in results.items()}))
