"""SemirFL's network: a CNN for reports, a two-layer CNN for source files, and the fusion."""

import copy

import torch
from torch import Tensor, nn
from torch.nn import functional

from bugsieve.localize.rankers.semirfl import REPORT_WORDS, SIGNALS, STATEMENT_WORDS, STATEMENTS

_WORD_MAPS = {1: 128, 2: 32, 3: 32}
_MAPS = sum(_WORD_MAPS.values())
_STATEMENT_MAPS = {1: _MAPS, 3: 32}
_HIDDEN = 32


class _Convolutions(nn.Module):
    """One-dimensional convolutions with kernels of several sizes, whose feature maps are concatenated."""

    def __init__(self, width: int, maps: dict[int, int]) -> None:
        super().__init__()
        self.sizes = list(maps)
        self.kernels = nn.ModuleList(nn.Linear(size * width, count) for size, count in maps.items())

    def _maps(self, rows: Tensor) -> list[Tensor]:
        width, padded = rows.shape[-1], functional.pad(rows, (0, 0, 0, max(self.sizes) - 1))
        spans = torch.cat([padded[..., by : by + rows.shape[-2], :] for by in range(max(self.sizes))], -1)
        return [
            kernel(spans[..., : size * width]) for kernel, size in zip(self.kernels, self.sizes, strict=True)
        ]

    def forward(self, rows: Tensor) -> Tensor:
        return torch.cat(self._maps(rows), -1).relu()

    def pooled(self, rows: Tensor, present: Tensor) -> Tensor:
        """Max-pools the rows that are present. Pooling before the ReLU trains several times faster."""
        absent = torch.where(present, 0.0, -1e4)[..., None]
        return torch.cat([_max_pool(one + absent.to(one.dtype)) for one in self._maps(rows)], -1).relu()


def _max_pool(rows: Tensor) -> Tensor:
    """Max-pools along the second axis. It avoids `amax`, whose gradient is slow."""
    return rows.max(1).values


def _position_weights(places: int, half: float) -> nn.Parameter:
    """Returns a learned weight for each position, so that a title or a class's declaration can count more."""
    return nn.Parameter((0.4 + 0.6 / (1 + torch.arange(places) / half))[:, None])


class SemirFLNetwork(nn.Module):
    """Both CNNs start with the same weights, so that equal words match from the first step."""

    def __init__(self, word_vectors: Tensor) -> None:
        super().__init__()
        self.words = nn.Embedding(
            len(word_vectors), word_vectors.shape[1], _weight=word_vectors, _freeze=True
        )
        self.report_words = _Convolutions(word_vectors.shape[1], _WORD_MAPS)
        self.statement_words = copy.deepcopy(self.report_words)
        self.statements = _Convolutions(_MAPS, _STATEMENT_MAPS)
        nn.init.eye_(self.statements.get_parameter("kernels.0.weight"))
        self.report_gains, self.statement_gains = (
            _position_weights(REPORT_WORDS, 8),
            _position_weights(STATEMENTS, 1),
        )
        joined = 3 * _MAPS + _STATEMENT_MAPS[3]
        self.compare = nn.Sequential(
            nn.Dropout(0.2), nn.Linear(joined, _HIDDEN), nn.ReLU(), nn.Linear(_HIDDEN, 1)
        )
        self.sharpness = nn.Parameter(torch.tensor(1.0))
        signals = 2 * len(SIGNALS)
        self.plain = nn.Sequential(nn.Linear(signals, _HIDDEN), nn.SiLU(), nn.Linear(_HIDDEN, 1))
        self.fusion = nn.Sequential(nn.Linear(signals + 1, _HIDDEN), nn.SiLU(), nn.Linear(_HIDDEN, 1))

    def report(self, ids: Tensor) -> Tensor:
        maps: Tensor = self.report_words(self.words(ids)) * (ids > 0)[..., None]
        return _max_pool(maps * self.report_gains)

    def source(self, ids: Tensor) -> Tensor:
        """Returns a vector for each file. The axes of `ids` are files, statements and words."""
        flat = ids.reshape(-1, STATEMENT_WORDS)
        statements = self.statement_words.pooled(self.words(flat), flat > 0)
        maps: Tensor = self.statements(statements.reshape(ids.shape[0], -1, _MAPS)) * (ids[..., :1] > 0)
        return _max_pool(maps * self.statement_gains[: ids.shape[1]])

    def match(self, report: Tensor, sources: Tensor) -> Tensor:
        """Returns the semantic score of each report's files."""
        report = functional.layer_norm(report, [_MAPS])[:, None].expand(-1, sources.shape[1], -1)
        similarity = report * functional.layer_norm(sources[..., :_MAPS], [_MAPS])
        compared: Tensor = self.compare(torch.cat([report, sources, similarity], 2))[..., 0]
        return compared + 3 * self.sharpness * similarity.mean(2)

    def fuse(self, inputs: Tensor, semantic_score: Tensor) -> tuple[Tensor, Tensor]:
        """Returns the scores without the CNNs, and with them."""
        plain = self.plain(inputs)[..., 0]
        return plain, plain + semantic_score + self.fusion(
            torch.cat([inputs, semantic_score[..., None]], -1)
        )[..., 0]
