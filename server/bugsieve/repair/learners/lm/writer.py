"""Has the fine-tuned language model score the other learners' candidates, and write its own."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from bugsieve.inference.lm.decoding import AnswerTree
from bugsieve.inference.lm.model import LanguageModel
from bugsieve.inference.lm.prompt import Prompt
from bugsieve.java.diff import diff, patch
from bugsieve.java.source import Method
from bugsieve.repair.candidates import OFF_HINT, Candidate

Words = tuple[str, ...]
_HUNK_GAP = 2


class Writer:
    """The model, once it has read a method. A score is its probability that a candidate is the fix."""

    def __init__(self, model: LanguageModel, method: Method, centre: int, report: str = "") -> None:
        """Of a long method it reads the lines around the token `centre`."""
        self._method, self._prompt = method, Prompt(method, centre, report)
        self._tree = AnswerTree(model, self._prompt)
        self._answers: dict[Words, dict[str, float]] = defaultdict(dict)
        """For each fixed method, the answers that give it, with their probabilities."""

    def _answered(self, candidates: Sequence[Candidate]) -> Iterator[tuple[Words, str]]:
        for candidate in candidates:
            words = patch(self._method.words, candidate.hunks)
            if answer := self._prompt.answer(words):
                yield words, answer

    def score(self, candidates: Sequence[Candidate], count: int) -> None:
        """Takes in the first `count` of those that lie in the lines that it has read."""
        answered = dict(islice(self._answered(candidates), count))
        for (words, answer), chance in zip(
            answered.items(), self._tree.score([*answered.values()]), strict=True
        ):
            self._answers[words][answer] = chance

    def write(self, hint: range | None, tokens: int, deadline: float = math.inf) -> None:
        """Writes fixes for as long as so many tokens take, or until the deadline, mostly at the hint."""
        prompt = self._prompt
        hinted = range(prompt.line_of(hint.start), prompt.line_of(hint[-1]) + 1) if hint else prompt.window
        weights = {line: 1 if line in hinted else OFF_HINT for line in prompt.window if line}
        for answer, chance in self._tree.write(weights, tokens, deadline) if weights else ():
            if (words := prompt.words_after(answer)) and words != self._method.words:
                self._answers[words][answer] = chance

    def candidates(self) -> list[Candidate]:
        """Those that it has scored or written."""
        return [
            Candidate(diff(self._method.words, words, _HUNK_GAP), min(sum(answers.values()), 1.0))
            for words, answers in self._answers.items()
        ]
