"""Groups examples of about one length, and has the model score their answers."""

from collections.abc import Sequence
from random import Random

import numpy as np
import torch
from torch import Tensor

from models.lm.examples import Example
from models.lm.model import RepairModel

_PADDING = 16
"""Rows are a multiple of this long, which matrix units like."""


def _width(example: Example) -> int:
    return -(-len(example.tokens) // _PADDING) * _PADDING


def batches(examples: Sequence[Example], tokens: int, dice: Random) -> list[list[Example]]:
    """Each example once, in random order, with at most `tokens` in a batch of several."""
    found: list[list[Example]] = []
    for example in sorted(dice.sample(examples, len(examples)), key=_width):
        if not found or (len(found[-1]) + 1) * _width(example) > tokens:
            found.append([])
        found[-1].append(example)
    dice.shuffle(found)
    return found


def answer_scores(model: RepairModel, batch: Sequence[Example]) -> Tensor:
    """The log of the probability of each answer's tokens, one answer after another."""
    width = max(map(_width, batch))
    rows = np.stack([np.pad(one.tokens, (0, width - len(one.tokens))) for one in batch])
    ends = [row * width + len(one.tokens) for row, one in enumerate(batch)]
    places = np.concatenate(
        [np.arange(end - one.answer_length, end) for end, one in zip(ends, batch, strict=True)]
    )
    scores: Tensor = model(*(torch.tensor(array).long().to(model.device) for array in (rows, places)))
    return scores
