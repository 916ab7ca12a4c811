"""The transformer's and the recurrent network's layers, behind one interface.

An encoder gives the memory. A decoder turns it into keys once, then reads them step by step with a cache.
The names of the layers' attributes are the keys of stored checkpoints, so they cannot change.
"""

import torch
from torch import Tensor, nn

from models.repair.settings import TrainingSettings


def _split_heads(values: Tensor, heads: int, width: int) -> Tensor:
    return values.reshape(values.shape[0], -1, heads, width // heads).transpose(1, 2)


def _attend(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor | None) -> Tensor:
    """Scaled dot-product attention. PyTorch's fused kernel is several times slower on a CPU in bfloat16."""
    scores: Tensor = (queries * int(queries.shape[3]) ** -0.5) @ keys.transpose(2, 3)
    if bias is not None:
        scores = scores + bias.to(scores.dtype)
    return (scores.softmax(3) @ values).transpose(1, 2).flatten(2)


class ChannelDropout(nn.Module):
    """Dropout with one mask for all the rows of an example, since a CPU draws random numbers slowly."""

    def __init__(self, settings: TrainingSettings) -> None:
        super().__init__()
        self.share = settings.noise

    def forward(self, states: Tensor) -> Tensor:
        if not (self.training and self.share):
            return states
        return states * nn.functional.dropout(torch.ones_like(states[:, :1]), self.share)


class _FeedForward(nn.Sequential):
    def __init__(self, settings: TrainingSettings) -> None:
        width, hidden = settings.width, settings.hidden
        super().__init__(
            nn.LayerNorm(width),
            nn.Linear(width, hidden),
            nn.ReLU(),
            nn.Linear(hidden, width),
            ChannelDropout(settings),
        )


class _SelfAttention(nn.Module):
    def __init__(self, settings: TrainingSettings) -> None:
        super().__init__()
        self.heads, self.width = settings.heads, settings.width
        self.norm = nn.LayerNorm(settings.width)
        self.project = nn.Linear(settings.width, 3 * settings.width, bias=False)
        self.out = nn.Linear(settings.width, settings.width, bias=False)
        self.noise = ChannelDropout(settings)

    def forward(
        self, states: Tensor, bias: Tensor | None, past: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        split = _split_heads(self.project(self.norm(states)), 3 * self.heads, 3 * self.width)
        queries, keys_values = torch.split(split, [self.heads, 2 * self.heads], 1)
        if past is not None:
            keys_values = torch.cat([past, keys_values], 2)
        keys, values = torch.split(keys_values, [self.heads, self.heads], 1)
        return self.noise(self.out(_attend(queries, keys, values, bias))), keys_values


class TransformerEncoder(nn.Module):
    """Four heads have a fixed attention bias: three to near tokens, and one to uses of the same name."""

    slopes: Tensor
    sameness: Tensor

    def __init__(self, settings: TrainingSettings) -> None:
        super().__init__()
        self.attention = nn.ModuleList(_SelfAttention(settings) for _ in range(settings.encoder_layers))
        self.feed = nn.ModuleList(_FeedForward(settings) for _ in range(settings.encoder_layers))
        biases = torch.zeros(2, settings.heads, 1, 1)
        biases[0, :3, 0, 0], biases[1, 3] = torch.tensor([0.7, 0.25, 0.06]), 4.0
        self.register_buffer("slopes", biases[0].clone(), persistent=False)
        self.register_buffer("sameness", biases[1].clone(), persistent=False)

    def forward(self, states: Tensor, ids: Tensor, padding: Tensor) -> Tensor:
        positions = torch.arange(ids.shape[1], device=ids.device)
        distance = (positions[:, None] - positions).abs().float()
        same = ((ids[:, None, :, None] == ids[:, None, None]) & (distance > 0)).to(states.dtype)
        bias = same * self.sameness.to(states.dtype) + (padding - distance * self.slopes).to(states.dtype)
        for attention, feed in zip(self.attention, self.feed, strict=True):
            states = states + attention(states, bias)[0]
            states = states + feed(states)
        return states


class _DecoderLayer(nn.Module):
    def __init__(self, settings: TrainingSettings) -> None:
        super().__init__()
        self.own = _SelfAttention(settings)
        self.norm = nn.LayerNorm(settings.width)
        self.ask = nn.Linear(settings.width, settings.width, bias=False)  # cross-attention queries
        self.remember = nn.Linear(settings.width, 2 * settings.width, bias=False)  # its keys and values
        self.out = nn.Linear(settings.width, settings.width, bias=False)
        self.feed = _FeedForward(settings)


class TransformerDecoder(nn.Module):
    def __init__(self, settings: TrainingSettings) -> None:
        super().__init__()
        self.heads, self.width = settings.heads, settings.width
        self.layers = nn.ModuleList(_DecoderLayer(settings) for _ in range(settings.decoder_layers))
        self.cache_shape = (2 * self.heads * settings.decoder_layers, 0, self.width // self.heads)

    def _layers(self) -> list[_DecoderLayer]:
        return [layer for layer in self.layers if isinstance(layer, _DecoderLayer)]

    def keys(self, memory: Tensor) -> Tensor:
        return torch.cat(
            [_split_heads(one.remember(memory), 2 * self.heads, 2 * self.width) for one in self._layers()], 1
        )

    def forward(
        self, states: Tensor, keys: Tensor, padding: Tensor | None, cache: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        """With a cache, each row of `states` is one step of a beam over the same window."""
        causal_mask = None
        if cache is None:
            positions = torch.arange(states.shape[1], device=states.device)
            causal_mask = torch.where(positions[:, None] >= positions, 0.0, -1e4)
        keys_and_values = torch.split(keys, self.heads, 1)
        pasts = [None] * len(self.layers) if cache is None else torch.split(cache, 2 * self.heads, 1)
        caches = []
        for number, (layer, past) in enumerate(zip(self._layers(), pasts, strict=True)):
            own, keys_values = layer.own(states, causal_mask, past)
            states = states + own
            queries = layer.ask(layer.norm(states)).reshape(keys.shape[0], -1, self.width)
            read = _attend(
                _split_heads(queries, self.heads, self.width),
                keys_and_values[2 * number],
                keys_and_values[2 * number + 1],
                padding,
            )
            states = states + layer.out(read).reshape(states.shape)
            states = states + layer.feed(states)
            caches.append(keys_values)
        return states, torch.cat(caches, 1)


class RecurrentEncoder(nn.Module):
    def __init__(self, settings: TrainingSettings) -> None:
        super().__init__()
        self.forwards = nn.LSTM(settings.width, settings.width, settings.encoder_layers, batch_first=True)
        self.backwards = nn.LSTM(settings.width, settings.width, settings.encoder_layers, batch_first=True)
        self.feed = _FeedForward(settings)

    def forward(self, states: Tensor, ids: Tensor, padding: Tensor) -> Tensor:
        # Each row is reversed inside its own length, so that padding never comes first.
        positions, length = torch.arange(ids.shape[1], device=ids.device), (ids > 0).sum(1, keepdim=True)
        reversed_positions = torch.where(positions < length, length - 1 - positions, positions)[
            ..., None
        ].expand_as(states)
        states = (
            states
            + self.forwards(states)[0]
            + self.backwards(states.gather(1, reversed_positions))[0].gather(1, reversed_positions)
        )
        result: Tensor = states + self.feed(states)
        return result


class RecurrentDecoder(nn.Module):
    """An LSTM with Luong's attention."""

    def __init__(self, settings: TrainingSettings) -> None:
        super().__init__()
        self.heads, self.width = settings.heads, settings.width
        self.cell = nn.LSTM(settings.width, settings.width, batch_first=True)
        self.ask = nn.Linear(settings.width, settings.width, bias=False)  # cross-attention queries
        self.feed = _FeedForward(settings)
        self.cache_shape = (2, 1, self.width)

    def keys(self, memory: Tensor) -> Tensor:
        return _split_heads(memory, self.heads, self.width)

    def forward(
        self, states: Tensor, keys: Tensor, padding: Tensor | None, cache: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        before = None if cache is None else (cache[:, 0].transpose(0, 1), cache[:, 1].transpose(0, 1))
        read, after = self.cell(states, before)
        states = states + read
        queries = _split_heads(
            self.ask(states).reshape(keys.shape[0], -1, self.width), self.heads, self.width
        )
        states = states + _attend(queries, keys, keys, padding).reshape(states.shape)
        return states + self.feed(states), torch.stack(after, 1).permute(2, 1, 0, 3)
