"""Muon (Jordan et al., 2024): momentum, with each matrix's step made nearly orthogonal.

PyTorch's own always works in bfloat16, which takes longer than the rest of a step on many processors.
"""

from collections.abc import Iterable
from concurrent.futures import Executor

import torch
from torch import Tensor

MOMENTUM = 0.95
ADAMW_RMS = 0.2  # steps are scaled to the size of AdamW's, so that the two share a learning rate


def _orthogonalised(matrix: Tensor) -> Tensor:
    """Five Newton-Schulz steps, which bring every singular value near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    x: Tensor = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor], weight_decay: float, dtype: torch.dtype) -> None:
        super().__init__(matrices, {"lr": 0.0, "weight_decay": weight_decay})
        self.dtype = dtype

    @torch.no_grad()
    def _update(self, matrix: Tensor) -> None:
        (group,) = self.param_groups
        assert matrix.grad is not None
        momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
        direction = matrix.grad.lerp(momentum.lerp_(matrix.grad, 1 - MOMENTUM), MOMENTUM).to(self.dtype)
        matrix.mul_(1 - group["lr"] * group["weight_decay"])
        matrix.sub_(_orthogonalised(direction), alpha=group["lr"] * ADAMW_RMS * max(matrix.shape) ** 0.5)

    def step_on(self, threads: Executor) -> None:
        list(threads.map(self._update, self.param_groups[0]["params"]))
