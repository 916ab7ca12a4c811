"""Runs the prepared language model: once over a text, then over many variants that share its beginning."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bugsieve.arrays import Flags, Floats, Ints
from bugsieve.cancelling import check_cancelled
from bugsieve.inference.runtime import Graph, Model, read_manifest, usable_cores

INPUT_FORMAT, ONE_FILE_FORMAT = "language-2", "language-1"
"""Release 0.2.1 wrote the second, whose graph holds its own weights."""
GRAPH, GRAPH_WEIGHTS, TABLES, TOKENIZER = "model.onnx", "weights.bin", "tables.npz", "tokenizer.json"
LIKELIEST = 8
"""How many next tokens a graph names."""
_BATCH = 128
"""Tokens in one run. More would spend the time on masked attention."""
_MOST_THREADS = 4

Branch = tuple[int, Sequence[int]]
"""How many tokens of the text it keeps, and the tokens that it goes on with."""


class LanguageModel:
    def __init__(self, folder: Path, threads: int = 0) -> None:
        import tokenizers

        if read_manifest(folder).input_format == ONE_FILE_FORMAT:
            stored = Model(folder, ONE_FILE_FORMAT, [GRAPH, TABLES, TOKENIZER])
        else:
            stored = Model(folder, INPUT_FORMAT, [GRAPH, GRAPH_WEIGHTS, TABLES, TOKENIZER])
        self.settings = stored.manifest.settings
        self._tokenizer = tokenizers.Tokenizer.from_str(stored.files[TOKENIZER].decode()).compile()
        self._tables = list(np.load(io.BytesIO(stored.files[TABLES])).values())
        weights = {name: data for name, data in stored.files.items() if name == GRAPH_WEIGHTS}
        self._graph = Graph(stored.files[GRAPH], threads or min(usable_cores(), _MOST_THREADS), weights)

    def encode(self, text: str) -> list[int]:
        return [self.settings["start"], *self._tokenizer.encode(text, add_special_tokens=False).ids]

    def decode(self, tokens: Sequence[int]) -> str:
        return self._tokenizer.decode(list(tokens))

    def run(
        self, tokens: Ints, positions: Ints, visible: Flags, past: Sequence[Floats]
    ) -> list[NDArray[Any]]:
        check_cancelled()
        table, scales = self._tables[:2]
        return self._graph(
            embedded=table[tokens] * scales[tokens],
            positions=positions[None],
            mask=np.where(visible, np.float32(0), np.float32(-1e9)),
            **{f"past{number}": np.ascontiguousarray(one) for number, one in enumerate(past)},
        )

    def log_chances(self, states: Floats, totals: Floats, tokens: Sequence[int]) -> Floats:
        """Of each token after the state beside it."""
        table, scales = self._tables[-2:]
        logits: Floats = (states * table[tokens]).sum(1, keepdims=True) * scales[tokens]
        return np.minimum(logits - totals, 0)[:, 0]

    def new_cache(self) -> "Cache":
        return Cache(self)


class Cache:
    """The keys and values of the tokens that a model has run so far, in the order of their runs."""

    def __init__(self, model: LanguageModel) -> None:
        self._model, self._length = model, 0
        self._past = np.zeros(model.settings["past"], np.float32)

    def extend(self, tokens: Ints, positions: Ints, visible: Flags) -> list[NDArray[Any]]:
        """Runs more tokens. `visible` has a row for each, over all earlier tokens and then these.

        Returns their states, their softmax totals, and the chances and ids of the likeliest next tokens.
        """
        start, self._length = self._length, self._length + len(tokens)
        needed = np.flatnonzero(visible.any(0))  # the branches that none of them is on cost no time
        past = [one.take(needed[needed < start], 1) for one in self._past]
        states, totals, chances, best, *new = self._model.run(tokens, positions, visible[:, needed], past)
        if self._length > self._past.shape[2]:
            self._past = np.pad(self._past, [(0, 0), (0, 0), (0, self._length), (0, 0)])
        self._past[:, :, start : self._length] = new
        return [states, totals, chances, best]


class Reading:
    """A text that the model has read."""

    def __init__(self, model: LanguageModel, tokens: list[int]) -> None:
        self._model = model
        self._past = np.zeros(model.settings["past"], np.float32)
        read = []
        for start in range(0, len(tokens), _BATCH):
            part = np.array(tokens[start : start + _BATCH])
            places = np.arange(start + len(part))
            states, totals, chances, best, *new = model.run(
                part, places[start:], places <= places[start:, None], list(self._past)
            )
            self._past = np.concatenate([self._past, np.stack(new)], 2)
            read.append((states, totals, chances, best))
        self._states, self._totals, chances, self.best = map(np.concatenate, zip(*read, strict=True))
        self.best_chances = chances[:-1]
        """Of the likeliest tokens after each but the last, which `best` names."""
        self.chances = np.append(0, model.log_chances(self._states[:-1], self._totals[:-1], tokens[1:]))
        """The log of each token's probability."""

    def write(self, kept: Ints, tokens: Ints, most: int) -> list[list[int]]:
        """Goes on from each beginning and its next token with the likeliest ones, to the end of the line."""
        written, live = [[token] for token in tokens.tolist()], np.arange(len(kept))
        past, owners = list(self._past[:, :, : kept.max()]), live[:0]
        for step in range(most):
            goes_on = np.array(["\n" not in self._model.decode(written[row][-1:]) for row in live])
            if not len(live := live[goes_on]):
                break
            owners = np.append(owners, live)
            visible = np.hstack([np.arange(kept.max()) < kept[live, None], owners == live[:, None]])
            last = np.array([written[row][-1] for row in live])
            _, _, _, best, *new = self._model.run(last, kept[live] + step, visible, past)
            past = [np.concatenate(pair, 1) for pair in zip(past, new, strict=True)]
            for row, token in zip(live, best[:, 0].tolist(), strict=True):
                written[row].append(token)
        return written

    def first_chances(self, branches: Sequence[Branch]) -> Floats:
        """Of each branch's first token, which costs no run."""
        rows = [kept - 1 for kept, _ in branches]
        return self._model.log_chances(
            self._states[rows], self._totals[rows], [new[0] for _, new in branches]
        )

    def branch_chances(self, branches: Sequence[Branch]) -> list[Floats]:
        """Of all their tokens. A beginning that several share is run once."""
        found: dict[int, Floats] = {}
        for nodes, paths in _batches(branches):
            tokens, positions, roots, parents = np.array(nodes).T
            own = np.eye(len(nodes), dtype=bool)
            for node, parent in enumerate(parents):
                own[node] |= own[parent] if parent >= 0 else False
            visible = np.hstack([np.arange(roots.max()) < roots[:, None], own])
            states, totals, *_ = self._model.run(
                tokens, positions, visible, list(self._past[:, :, : roots.max()])
            )
            for number, path in paths.items():
                found[number] = self._model.log_chances(states[path], totals[path], branches[number][1][1:])
        return [np.append(first, found[number]) for number, first in enumerate(self.first_chances(branches))]


def _batches(
    branches: Sequence[Branch],
) -> Iterator[tuple[list[tuple[int, int, int, int]], dict[int, list[int]]]]:
    """Tries of about one batch: each node's token, position, root and parent, and each branch's nodes."""
    nodes: dict[tuple[int, int, int, int], int] = {}
    paths: dict[int, list[int]] = {}
    for number in sorted(range(len(branches)), key=lambda n: (branches[n][0], list(branches[n][1]))):
        if len(nodes) >= _BATCH:
            yield list(nodes), paths
            nodes, paths = {}, {}
        (kept, tokens), path = branches[number], [-1]
        for position, token in enumerate(tokens[:-1], kept):
            path.append(nodes.setdefault((token, position, kept, path[-1]), len(nodes)))
        paths[number] = path[1:]
    if nodes:
        yield list(nodes), paths
