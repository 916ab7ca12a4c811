"""The encoder-decoder of all four learners. It generates words, copies them, and points at positions."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from bugsieve.java.features import PIECES, ROLES, USES
from bugsieve.java.windows import MAX_INPUT, PAD, Vocabulary
from bugsieve.repair.learners.neural.outputs import STATES
from models.repair.layers import (
    ChannelDropout,
    RecurrentDecoder,
    RecurrentEncoder,
    TransformerDecoder,
    TransformerEncoder,
)
from models.repair.settings import TrainingSettings

_NAME_WIDTH = 48
_POINTER_WIDTH = 64


def _gather_rows(rows: Tensor, places: Tensor) -> Tensor:
    """Returns, for each item of the batch, its rows at the given places, concatenated."""
    offsets = torch.arange(rows.shape[0], device=rows.device)[:, None, None] * rows.shape[1]
    return functional.embedding(places + offsets, rows.flatten(0, 1)).flatten(2)


class RepairNetwork(nn.Module):
    """A pointer-generator network. Its attributes' names are the keys of stored checkpoints."""

    def __init__(self, settings: TrainingSettings, vocabulary: Vocabulary) -> None:
        super().__init__()
        width = settings.width
        self.settings, self.vocabulary = settings, vocabulary
        self.ids = nn.Embedding(vocabulary.size, width)
        self.pieces = nn.Embedding(PIECES, _NAME_WIDTH)
        self.spelling = nn.Linear(3 * _NAME_WIDTH, width, bias=False)
        self.uses = nn.Embedding(USES, width)
        self.roles = nn.Embedding(ROLES, width)
        self.places = nn.Embedding(MAX_INPUT, width)
        self.states = nn.Embedding(STATES, width)
        self.neighbours = nn.Linear(3 * width, width, bias=False)
        self.encoder = RecurrentEncoder(settings) if settings.recurrent else TransformerEncoder(settings)
        self.decoder = RecurrentDecoder(settings) if settings.recurrent else TransformerDecoder(settings)
        self.noise = ChannelDropout(settings)
        self.memory_norm, self.final_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.read = nn.Linear(3 * width, width, bias=False)
        self.offer = nn.Linear(width, 3 * _POINTER_WIDTH)  # the pointer's keys
        self.choose = nn.Linear(width, 3 * _POINTER_WIDTH)  # the pointer's queries
        self.write = nn.Linear(width, vocabulary.first_slot)  # the output projection
        self.follow = nn.Linear(width, 2)  # biases the pointer towards the cursor and the anchor
        for module in self.modules():
            if isinstance(module, nn.Embedding):
                nn.init.normal_(module.weight, std=0.1 if module in (self.places, self.roles) else 0.4)

    def encode(self, rows: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Returns the encoder's states, the decoder's keys, the pointer's keys, and the padding's bias."""
        ids = rows[..., 0]
        spelled = self.spelling(self.pieces(rows[..., 1:4]).flatten(2))
        states = self.ids(ids) + self.uses(rows[..., 4]) + self.places(rows[..., 6]) + spelled
        if self.settings.output == "edits":  # the paper's learners read tokens or the tree, and nothing else
            states = states + self.roles(rows[..., 5])
        states = self.noise(states.to(spelled.dtype))
        padded = functional.pad(states * (ids != PAD)[..., None], (0, 0, 1, 1))
        states = states + self.neighbours(torch.cat([padded[:, :-2], states, padded[:, 2:]], 2))
        padding = torch.where(ids == PAD, -1e4, 0.0)[:, None, None]
        memory = self.memory_norm(self.encoder(states, ids, padding))
        pointer_keys = self.offer(memory).reshape(ids.shape[0], -1, 3, _POINTER_WIDTH).permute(0, 2, 3, 1)
        return memory, self.decoder.keys(memory), pointer_keys / _POINTER_WIDTH**0.5, padding

    def _inputs(self, steps: Tensor, memory: Tensor) -> Tensor:
        read: Tensor = self.read(_gather_rows(memory, steps[..., 1:4]))
        last: Tensor = self.ids(steps[..., 0]) + self.states(steps[..., 4])
        return read + last.to(read.dtype)

    def _logits(self, states: Tensor, steps: Tensor, pointer_keys: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Returns the logits for generating each word, for copying each row, and for pointing at each row."""
        states = self.noise(self.final_norm(states))
        choices = (
            self.choose(states).reshape(states.shape[0], -1, 3, _POINTER_WIDTH).transpose(1, 2) @ pointer_keys
        )
        rows = torch.arange(pointer_keys.shape[3], device=pointer_keys.device)
        expected, anchored = (rows == steps[..., 2:3]).float(), (rows == steps[..., 3:4]).float()
        follow = self.follow(states) * 4
        hint = expected * follow[..., :1] + anchored * follow[..., 1:]
        ending = (steps[..., 4:5] // 8 == 1).float()
        return self.write(states), choices[:, 0] + hint, choices[:, 1] + ending * (choices[:, 2] + hint)

    def forward(self, rows: Tensor, steps: Tensor, targets: Tensor) -> Tensor:
        """Returns the negative log-likelihood of each target symbol, and 0 for padding."""
        memory, keys, pointer_keys, padding = self.encode(rows)
        states, _ = self.decoder(self._inputs(steps, memory), keys, padding, None)
        write, copy, point = self._logits(states, steps, pointer_keys)
        wanted, size, kept = targets[..., None], self.vocabulary.size, self.vocabulary.first_slot
        copy, point = copy.float() + padding[:, 0], point.float() + padding[:, 0]
        target_logits = [
            write.gather(2, wanted.clamp(max=kept - 1)).float().masked_fill(wanted >= kept, -1e4),
            copy.masked_fill(rows[:, None, :, 0] != wanted, -1e4),
        ]
        all_logits = [write.float().logsumexp(2, keepdim=True), copy]
        if self.settings.output == "edits":
            target_logits.append(
                point.gather(2, (wanted - size).clamp(min=0)).masked_fill(wanted < size, -1e4)
            )
            all_logits.append(point)
        return (torch.cat(all_logits, 2).logsumexp(2) - torch.cat(target_logits, 2).logsumexp(2)) * (
            targets != PAD
        )

    def step(
        self, steps: Tensor, cache: Tensor, ids: Tensor, memory: Tensor, keys: Tensor, pointer_keys: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Returns the next symbol's probabilities and the new cache, for a beam over one window."""
        states, cache = self.decoder(self._inputs(steps[None], memory).transpose(0, 1), keys, None, cache)
        write, copy, point = (
            logits[0] for logits in self._logits(states.transpose(0, 1), steps[None], pointer_keys)
        )
        size, kept = self.vocabulary.size, self.vocabulary.first_slot
        if self.settings.output != "edits":
            point = torch.full_like(copy, -1e4)
        probabilities = torch.cat(
            [functional.pad(write, (0, size - kept), value=-1e4), point, copy], 1
        ).softmax(1)
        direct, copied = probabilities[:, : size + ids.shape[1]], probabilities[:, size + ids.shape[1] :]
        return direct.scatter_add(1, ids.expand_as(copied), copied), cache
