"""Three samples in eager PyTorch, with their inputs, flags and JSON output.

The two networks are in tests/samples/torch_networks.py, which also runs them on a GPU.
"""

import math

import torch
from torch import Tensor
from torch.nn import functional

from workload import Flags, Inputs, Model, run

Tensors = dict[str, Tensor]


def with_gradient(name: str, value: Tensor, parameters: Tensors) -> Tensors:
    slopes = torch.autograd.grad(value, list(parameters.values()))
    return {name: value.detach()} | {f"d_{k}": s for k, s in zip(parameters, slopes, strict=True)}


def ocean(flags: Flags) -> Model:
    wind = torch.tensor(Inputs(flags.seed).array(0, [63, 63], 1))
    wind = (wind if flags.nonlinear else torch.ones_like(wind)).requires_grad_()
    twice_drag = torch.arange(1, 17, dtype=wind.dtype) / 4

    def derivative() -> Tensors:
        u, v, energy = wind.new_zeros(63, 63, 16), wind.new_zeros(78, 78, 31), wind.new_zeros(())
        v[7:70, 7:70, 14] = wind
        for t in range(flags.steps):
            v[7:70, 7:70, 7:23].add_(u)
            u = v[8:71, 6:69, 7:23].clone()
            u[..., 1] = u[..., 7]
            level = v[7:70, 7:70, 8].clone()
            if flags.nonlinear:
                u = u / (twice_drag * u.abs()).add_(2)
                energy = energy + u.view(-1).dot(u.view(-1))
                level = torch.add(0.5 * level, wind, alpha=math.cos(0.1 * t))
            v[7:70, 7:70, 7:23] = level[..., None]
        result = energy / flags.steps if flags.nonlinear else u.sum()
        return with_gradient("result", result, {"wind": wind})

    return Model(derivative)


def batched_jacobian(flags: Flags) -> Model:
    inputs = Inputs(flags.seed)
    arrays = {"x": inputs.array(0, [flags.batch, 6], 1)}
    arrays |= inputs.layer("fc1", 2, [flags.hidden, 6], 1)
    arrays |= inputs.layer("fc2", 4, [6, flags.hidden], 0.25)
    parameters = {name: torch.tensor(array, requires_grad=True) for name, array in arrays.items()}
    x, w1, b1, w2, b2 = parameters.values()
    target = torch.tensor(inputs.array(1, [6, 6], 0.25))
    seeds = torch.eye(6, dtype=x.dtype)[:, None].expand(-1, flags.batch, -1)

    def derivative() -> Tensors:
        y = functional.linear(functional.linear(x, w1, b1).tanh(), w2, b2).tanh()
        rows = torch.autograd.grad(y, x, seeds, create_graph=True, is_grads_batched=True)[0]
        loss = (rows - target[:, None]).square().sum() / flags.batch
        outputs = {"y": y.detach(), "jacobian": rows.detach().transpose(0, 1)}
        return outputs | with_gradient("loss", loss, parameters)

    return Model(derivative)


def mlp_hessian(flags: Flags) -> Model:
    inputs = Inputs(flags.seed)
    x = torch.tensor(inputs.array(0, [flags.samples, 2], 2))
    y = torch.tensor(inputs.array(1, [flags.samples], 2))
    theta = torch.tensor(inputs.array(2, [33], 1), requires_grad=True)

    def loss(theta: Tensor) -> Tensor:
        w1, b1, w2, b2 = theta.split([16, 8, 8, 1])
        hidden = functional.softplus(functional.linear(x, w1.view(8, 2), b1))
        return functional.mse_loss(functional.linear(hidden, w2.view(1, 8), b2).squeeze(1), y)

    return Model(
        lambda: {"hessian": torch.autograd.functional.hessian(loss, theta)},
        lambda: with_gradient("loss", loss(theta), {"theta": theta}),
    )


if __name__ == "__main__":
    run(__doc__, ocean, batched_jacobian, mlp_hessian)
