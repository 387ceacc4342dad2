"""The Muon optimizer (Jordan et al. 2024), in float32: torch's works in bfloat16, which is slow on most CPUs."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import torch


class Muon(torch.optim.AdamW):
    """AdamW in which each matrix instead steps along its orthogonalised momentum, scaled to the size of Adam's step."""

    def __init__(self, params: Iterable[Any], lr: float = 1e-3, weight_decay: float = 0.0) -> None:
        super().__init__(params, lr=lr, betas=(0.9, 0.99), weight_decay=weight_decay, foreach=True)

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = closure() if closure else None
        with torch.no_grad():
            for group in self.param_groups:
                alike = defaultdict(list)
                for weights in group["params"]:
                    if weights.grad is not None and weights.ndim == 2 and min(weights.shape) >= 8:
                        alike[weights.shape].append(weights)
                for matrices in alike.values():
                    self._step_matrices(matrices, group["lr"], group["weight_decay"])
        super().step()  # for the weights that still have a gradient
        return loss

    def _step_matrices(self, matrices: list[torch.Tensor], lr: float, weight_decay: float) -> None:
        directions = []
        for weights in matrices:
            gradient, weights.grad = weights.grad, None
            assert gradient is not None
            state = self.state[weights]
            state.setdefault("step", torch.zeros(()))  # AdamW looks for one in every state that it loads
            momentum = state.setdefault("momentum", torch.zeros_like(weights)).lerp_(gradient, 0.05)
            directions.append(gradient.lerp(momentum, 0.95))
        for weights, step in zip(matrices, _orthogonalised(torch.stack(directions)), strict=True):
            weights.mul_(1 - lr * weight_decay).sub_(step, alpha=lr * 0.2 * max(weights.shape) ** 0.5)


def _orthogonalised(matrices: torch.Tensor) -> torch.Tensor:
    """Bring all singular values near 1, by five Newton-Schulz steps."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalised(matrices.mT).mT
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(5):
        gram = matrices @ matrices.mT
        matrices = matrices.baddbmm(gram.baddbmm(gram, gram, beta=-4.775, alpha=2.0315), matrices, beta=3.4445)
    return matrices
