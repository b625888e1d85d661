"""Five samples in jitted JAX, with their inputs, flags and JSON output."""

from collections.abc import Callable
from typing import Any

import jax
import numpy as np
from jax import Array, lax, nn
from jax import numpy as jnp

from workload import Flags, Inputs, Model, Results, run

Arrays = dict[str, Array]


def compiled(function: Callable[..., Results], *arguments: Any) -> Callable[[], Results]:
    """Every array is an argument, so that the compiler cannot do the work in advance."""
    jitted, on_device = jax.jit(function), jax.device_put(arguments)
    return lambda: jax.block_until_ready(jitted(*on_device))


def with_gradient(
    name: str, function: Callable[..., Array], prefix: str = "d_"
) -> Callable[..., Arrays]:
    def results(parameters: Arrays, *constants: Array) -> Arrays:
        value, slopes = jax.value_and_grad(function)(parameters, *constants)
        return {name: value} | {prefix + key: slope for key, slope in slopes.items()}

    return results


def dense(parameters: Arrays, name: str, x: Array) -> Array:
    return jnp.inner(x, parameters[f"{name}_w"]) + parameters[f"{name}_b"]


def ocean(flags: Flags) -> Model:
    def result(parameters: Arrays) -> Array:
        wind = parameters["wind"]
        drag = jnp.arange(1, 17) / 8

        def step(state: tuple[Array, Array], t: Array) -> tuple[tuple[Array, Array], Array]:
            u, v = state
            v = lax.dynamic_update_slice(v, v[7:70, 7:70, 7:23] + u, (7, 7, 7))
            u = v[8:71, 6:69, 7:23].at[:, :, 1].set(v[8:71, 6:69, 14])
            level = v[7:70, 7:70, 8]
            if flags.nonlinear:
                u = 0.5 * u / (1 + drag * abs(u))
                level = 0.5 * level + jnp.cos(0.1 * t) * wind
            v = lax.dynamic_update_slice(v, jnp.broadcast_to(level[..., None], u.shape), (7, 7, 7))
            return (u, v), jnp.vdot(u, u)

        v = jnp.zeros((78, 78, 31)).at[7:70, 7:70, 14].set(wind)
        (u, _), energies = lax.scan(step, (jnp.zeros((63, 63, 16)), v), jnp.arange(flags.steps))
        return energies.mean() if flags.nonlinear else u.sum()

    wind = Inputs(flags.seed).array(0, [63, 63], 1) if flags.nonlinear else np.ones((63, 63))
    return Model(compiled(with_gradient("result", result), {"wind": wind}))


def batched_jacobian(flags: Flags) -> Model:
    def outputs(parameters: Arrays) -> Arrays:
        def network(x: Array) -> tuple[Array, Array]:
            y = jnp.tanh(dense(parameters, "fc2", jnp.tanh(dense(parameters, "fc1", x))))
            return y, y

        jacobian, y = jax.vmap(jax.jacrev(network, has_aux=True))(parameters["x"])
        return {"jacobian": jacobian, "y": y}

    def loss(parameters: Arrays, target: Array) -> Array:
        return jnp.square(outputs(parameters)["jacobian"] - target).sum((1, 2)).mean()

    inputs = Inputs(flags.seed)
    parameters = {"x": inputs.array(0, [flags.batch, 6], 1)}
    parameters |= inputs.layer("fc1", 2, [flags.hidden, 6], 1)
    parameters |= inputs.layer("fc2", 4, [6, flags.hidden], 0.25)
    target = inputs.array(1, [6, 6], 0.25)
    return Model(
        compiled(with_gradient("loss", loss), parameters, target), compiled(outputs, parameters)
    )


def mlp_hessian(flags: Flags) -> Model:
    def loss(theta: Array, x: Array, y: Array) -> Array:
        w1, b1, w2, b2 = jnp.split(theta, [16, 24, 32])
        hidden = nn.softplus(jnp.inner(x, w1.reshape(8, 2)) + b1)
        return jnp.square(hidden @ w2 + b2 - y).mean()

    def hessian(*arrays: Array) -> Arrays:
        return {"hessian": jax.hessian(loss)(*arrays)}

    def others(*arrays: Array) -> Arrays:
        return {"loss": loss(*arrays), "d_theta": jax.grad(loss)(*arrays)}

    inputs = Inputs(flags.seed)
    x, y = inputs.array(0, [flags.samples, 2], 2), inputs.array(1, [flags.samples], 2)
    theta = inputs.array(2, [33], 1)
    return Model(compiled(hessian, theta, x, y), compiled(others, theta, x, y))


def lenet_penalty(flags: Flags) -> Model:
    def pooled(parameters: Arrays, name: str, images: Array) -> Array:
        """Channels come last, as XLA prefers on a CPU."""
        weights, layout = parameters[f"{name}_w"], ("NHWC", "OIHW", "NHWC")
        h = lax.conv_general_dilated(images, weights, (1, 1), "VALID", dimension_numbers=layout)
        h = nn.relu(h + parameters[f"{name}_b"])
        count, side, _, channels = h.shape
        return h.reshape(count, side // 2, 2, side // 2, 2, channels).max((2, 4))

    def loss(images: Array, parameters: Arrays, labels: Array) -> Array:
        h = pooled(parameters, "conv2", pooled(parameters, "conv1", images))
        h = h.transpose(0, 3, 1, 2).reshape(-1, 256)
        h = nn.relu(dense(parameters, "fc2", nn.relu(dense(parameters, "fc1", h))))
        scores = nn.log_softmax(dense(parameters, "fc3", h))
        return -jnp.where(labels, scores[:, 1], scores[:, 0]).mean()

    def terms(parameters: Arrays, images: Array, target: Array, labels: Array) -> Arrays:
        value, slope = jax.value_and_grad(loss)(images, parameters, labels)
        return {"loss": value, "dloss_x": slope, "penalty": jnp.square(slope - target).mean()}

    def objective(*arguments: Any) -> Array:
        found = terms(*arguments)
        return found["loss"] + (2**20 if flags.balanced else 1) * found["penalty"]

    def others(*arguments: Any) -> Arrays:
        penalty = with_gradient("penalty", lambda *given: terms(*given)["penalty"], "dpenalty_")
        return terms(*arguments) | penalty(*arguments)

    inputs = Inputs(flags.seed, "float32")
    shape = [flags.batch, 28, 28, 1]
    arguments = (
        inputs.layer("conv1", 3, [6, 1, 5, 5], 0.5)
        | inputs.layer("conv2", 5, [16, 6, 5, 5], 0.125)
        | inputs.layer("fc1", 7, [128, 256], 0.125)
        | inputs.layer("fc2", 9, [84, 128], 0.125)
        | inputs.layer("fc3", 11, [2, 84], 0.25),
        inputs.array(0, shape, 2),
        inputs.array(1, shape, 2**-10 if flags.balanced else 2),
        inputs.array(2, [flags.batch], 1) >= 0,
    )
    return Model(
        compiled(with_gradient("objective", objective), *arguments), compiled(others, *arguments)
    )


def fno(flags: Flags) -> Model:
    modes, blocks = 16, [f"block{k}" for k in range(4)]

    def loss(parameters: Arrays, x: Array) -> Array:
        h = dense(parameters, "lift", x)
        for block in blocks:
            low = jnp.fft.fft(h, axis=1)[:, :modes]
            mixed = jnp.einsum("nmc,moc->nmo", low, parameters[f"{block}_r"])
            h = nn.gelu(dense(parameters, block, h) + jnp.fft.ifft(mixed, flags.points, 1).real)
        return jnp.square(dense(parameters, "fc2", nn.gelu(dense(parameters, "fc1", h)))).sum()

    inputs, width = Inputs(flags.seed, "float32"), flags.width
    parameters: dict[str, Any] = inputs.layer("lift", 1, [width, 2], 1)
    for k, block in enumerate(blocks):
        parameters |= inputs.layer(block, 3 + 3 * k, [width, width], 0.25)
        parts = inputs.array(5 + 3 * k, [modes, width, 2 * width], 0.125)
        parameters[f"{block}_r"] = parts.view(np.complex64)
    parameters |= inputs.layer("fc1", 15, [128, width], 0.25)
    parameters |= inputs.layer("fc2", 17, [1, 128], 0.125)
    x = inputs.array(0, [flags.batch, flags.points, 2], 2)
    derivative = compiled(with_gradient("loss", loss), parameters, x)
    # JAX's complex gradients are the conjugates of Adjoin's. Converting them is not timed.
    return Model(derivative, lambda: {name: a.conj() for name, a in derivative().items()})


if __name__ == "__main__":
    jax.config.update("jax_platforms", "cpu")
    jax.config.update("jax_enable_x64", True)
    run(__doc__, ocean, batched_jacobian, mlp_hessian, lenet_penalty, fno)
