"""The default ranker: a linear score, and small networks that each learn a correction to it."""

import torch
from torch import Tensor, nn

ENSEMBLE_SIZE, _HIDDEN = 4, 40


class RankerEnsemble(nn.Module):
    mean: Tensor
    spread: Tensor
    linear: Tensor

    def __init__(self, mean: Tensor, spread: Tensor, linear: Tensor) -> None:
        super().__init__()
        for name, values in (("mean", mean), ("spread", spread), ("linear", linear)):
            self.register_buffer(name, values.float())
        self.members = nn.ModuleList(
            nn.Sequential(
                nn.Linear(len(mean), _HIDDEN),
                nn.SiLU(),
                nn.Linear(_HIDDEN, _HIDDEN // 2),
                nn.SiLU(),
                nn.Linear(_HIDDEN // 2, 1),
            )
            for _ in range(ENSEMBLE_SIZE)
        )

    def member(self, number: int, inputs: Tensor, dropout_mask: Tensor | float = 1.0) -> Tensor:
        """Returns the scores of one member of the ensemble. `dropout_mask` drops some inputs in training."""
        scaled = (inputs - self.mean) / self.spread
        correction: Tensor = self.members[number](scaled * dropout_mask)[..., 0]
        return scaled @ self.linear + correction

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.stack([self.member(number, inputs) for number in range(ENSEMBLE_SIZE)]).mean(0)
