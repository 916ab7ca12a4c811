"""Runs a network in PyTorch, as the beam search runs its export."""

import torch

from bugsieve.arrays import Floats, Ints
from bugsieve.java.windows import Window
from bugsieve.repair.learners.neural.beam import Decoder
from models.repair.network import RepairNetwork


@torch.inference_mode()
def read(network: RepairNetwork, window: Window) -> Decoder:
    rows = torch.from_numpy(window.rows)[None]
    memory, keys, pointer_keys, _ = network.encode(rows)
    cache = torch.zeros(1, *network.decoder.cache_shape)

    @torch.inference_mode()
    def step(steps: Ints, parents: Ints) -> Floats:
        nonlocal cache
        past = cache[torch.from_numpy(parents)]
        probabilities, cache = network.step(
            torch.from_numpy(steps), past, rows[..., 0], memory, keys, pointer_keys
        )
        return probabilities.numpy()

    return step
