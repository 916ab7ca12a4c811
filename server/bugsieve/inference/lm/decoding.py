"""Scores and writes the repair model's answers to one prompt, in a tree that runs each beginning once."""

import heapq
import math
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from bugsieve.arrays import Floats
from bugsieve.inference.lm.model import LanguageModel
from bugsieve.inference.lm.prompt import END, Prompt

_READ_AT_ONCE, _WRITTEN_AT_ONCE = 128, 32
"""Tokens in one run. Fewer follow the best branch more closely, and spend more time reading the weights."""
_RUN_COST = 10
"""Reading the weights for one run takes about as long as so many tokens do."""
_DRAFT = 8
"""So many tokens of the old line are run ahead, where an answer seems to be copying it."""
_LONGEST = 112
_PATIENCE = 0.5
"""The share of the likeliest token's cost that each step is forgiven, so that begun answers get finished."""
_FINISHED = re.compile(rf"\n[a-zA-Z]{re.escape(END)}\Z")


@dataclass(eq=False)
class _Node:
    """An answer's beginning."""

    tokens: tuple[int, ...]
    parent: "_Node | None"
    children: dict[int, "_Node"] = field(default_factory=dict)
    slot: int = -1
    """Its place in the cache, once its last token is in a run."""
    state: Floats = field(init=False)
    total: Floats = field(init=False)
    likeliest: list[tuple[int, float]] = field(init=False)
    """Next tokens, with the logs of their probabilities."""

    def child(self, token: int) -> "_Node":
        if token not in self.children:
            self.children[token] = _Node((*self.tokens, token), self)
        return self.children[token]

    def path(self, tokens: Sequence[int]) -> list["_Node"]:
        """This node, and those that the tokens lead through."""
        nodes = [self]
        for token in tokens:
            nodes.append(nodes[-1].child(token))
        return nodes


class AnswerTree:
    def __init__(self, model: LanguageModel, prompt: Prompt) -> None:
        self._model, self._prompt, self._cache = model, prompt, model.new_cache()
        self._root = _Node((), None)
        tokens = model.encode(prompt.text())
        for start in range(0, len(tokens), _READ_AT_ONCE):
            part = np.array(tokens[start : start + _READ_AT_ONCE])
            places = np.arange(start + len(part))
            states, totals, *_ = self._cache.extend(part, places[start:], places <= places[start:, None])
        self._root.state, self._root.total, self._root.slot = states[-1], totals[-1], len(tokens) - 1
        self._prompt_length = self._length = len(tokens)

    def _encode(self, text: str) -> list[int]:
        return self._model.encode(text)[1:]

    def _run(self, nodes: Sequence[_Node]) -> None:
        """Each node's parent has run, or stands before it."""
        visible = np.zeros((len(nodes), self._length + len(nodes)), bool)
        visible[:, : self._prompt_length] = True
        for row, node in enumerate(nodes):
            node.slot = self._length + row
            above = node
            while above.parent:
                visible[row, above.slot], above = True, above.parent
        self._length += len(nodes)
        tokens = np.array([node.tokens[-1] for node in nodes])
        positions = np.array([self._prompt_length + len(node.tokens) - 1 for node in nodes])
        states, totals, chances, best = self._cache.extend(tokens, positions, visible)
        logs = np.log(np.maximum(chances, 1e-30))
        for row, node in enumerate(nodes):
            node.state, node.total = states[row], totals[row]
            node.likeliest = list(zip(best[row].tolist(), logs[row].tolist(), strict=True))

    def _log_chances(self, nodes: Sequence[_Node], tokens: Sequence[int]) -> Floats:
        states, totals = np.stack([node.state for node in nodes]), np.stack([node.total for node in nodes])
        return self._model.log_chances(states, totals, list(tokens))

    def score(self, answers: Sequence[str]) -> list[float]:
        """Returns the probability of each answer."""
        encoded = [self._encode(answer) for answer in answers]
        paths = [self._root.path(tokens[:-1]) for tokens in encoded]
        waiting = list(dict.fromkeys(node for path in paths for node in path if node.slot < 0))
        for start in range(0, len(waiting), _READ_AT_ONCE):
            self._run(waiting[start : start + _READ_AT_ONCE])
        return [math.exp(self._log_chances(*pair).sum()) for pair in zip(paths, encoded, strict=True)]

    def _old_line(self, line: int) -> list[int]:
        """An answer that would write the line as it is, without its end."""
        prompt = self._prompt
        return self._encode(f"{prompt.label(line)} {prompt.lines[line].text}\n{prompt.label(line + 1)}")

    def write(
        self, line_weights: Mapping[int, float], budget: int, deadline: float
    ) -> Iterator[tuple[str, float]]:
        """Yields answers with their probabilities, roughly best first, for the time of `budget` tokens.

        An answer starts on one of the lines in `line_weights`, and is sought that much more or less.
        """
        old_lines = [self._old_line(line) for line in line_weights]
        by_label = {tokens[0]: tokens for tokens in old_lines}
        firsts = self._log_chances([self._root] * len(by_label), list(by_label)).tolist()
        order = count()
        frontier = [
            (-log - math.log(weight), next(order), log, self._root, label)
            for label, log, weight in zip(by_label, firsts, line_weights.values(), strict=True)
        ]
        heapq.heapify(frontier)
        while frontier:
            batch: dict[_Node, None] = {}
            waiting = []
            while frontier and len(batch) < _WRITTEN_AT_ONCE:
                cost, _, log, parent, token = entry = heapq.heappop(frontier)
                node = parent.child(token)
                if node.slot >= 0:
                    forgiven = _PATIENCE * node.likeliest[0][1]
                    for following, step in node.likeliest if len(node.tokens) < _LONGEST else ():
                        heapq.heappush(
                            frontier, (cost - step + forgiven, next(order), log + step, node, following)
                        )
                elif _FINISHED.search(self._model.decode(node.tokens[-3:])):
                    yield self._model.decode(node.tokens), math.exp(log)
                else:
                    batch |= dict.fromkeys(node.path(_draft(node.tokens, by_label[node.tokens[0]])))
                    waiting.append(entry)
            if not batch or budget <= 0 or time.monotonic() > deadline:
                return
            self._run(list(batch))
            budget -= len(batch) + _RUN_COST
            for entry in waiting:
                heapq.heappush(frontier, entry)


def _draft(written: tuple[int, ...], old_line: list[int]) -> list[int]:
    """What follows the last two written tokens in the old line."""
    last = list(written[-2:])
    for end in range(len(last), len(old_line)):
        if old_line[end - len(last) : end] == last:
            return old_line[end : end + _DRAFT]
    return []
