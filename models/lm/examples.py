"""Turns cleaned fixes into the prompts and answers that the adapter learns from, as BASE's tokens."""

import pickle
import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

import click
import numpy as np
import tokenizers
from joblib import Parallel, delayed
from numpy.typing import NDArray

from bugsieve.inference.lm.pretrained import Pretrained
from bugsieve.inference.lm.prompt import Prompt
from models import options
from models.lm.settings import Settings
from models.mining.fixes import Fix, read_fixes
from models.mining.pairs import Pair
from models.repair.injection import inject

_ISSUE_KEY = re.compile(r"\[?\b[A-Z][A-Z\d]+-\d+\b\]?:?|\(?#\d+\)?|https?://\S+")
_SHORT_ANSWER = 24
"""In tokens. A longer answer weighs less, since more of it is chance."""
_SHARED_COMMIT, _INJECTED = 0.6, 0.6
"""The weights of a fix that is only a part of its commit, and of a made-up bug."""
_JITTER = 200
"""How many Java tokens a long method's window may be off its fix."""
_CHUNK = 500


class Example(NamedTuple):
    tokens: NDArray[np.int32]
    answer_length: int
    """The answer is the end of `tokens`."""
    weight: float


def read_examples(folder: Path, split: str) -> list[Example]:
    return [Example(*fields) for fields in pickle.loads((folder / f"{split}.pickle").read_bytes())]


class _Encoder:
    def __init__(self, tokenizer: bytes, start_token: int, settings: Settings, seed: int) -> None:
        self._tokenizer = tokenizers.Tokenizer.from_str(tokenizer.decode()).compile()
        self._start_token, self._settings, self._dice = start_token, settings, Random(seed)

    def _encode(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def example(self, pair: Pair, fixed: Sequence[str], place: int, report: str = "") -> Example | None:
        """Returns None if the fix, which starts at the token `place`, is too large."""
        if (method := pair.method(pair.buggy)) is None:
            return None
        for centre in (place + self._dice.randint(-_JITTER, _JITTER), place):
            prompt = Prompt(method, centre, report)
            if answer := prompt.answer(fixed):
                break
        if not answer or len(prompt.changes(fixed)) > self._settings.most_hunks:
            return None
        read, written = [self._start_token, *self._encode(prompt.text())], self._encode(answer)
        if len(read) > self._settings.prompt_tokens or len(written) > self._settings.answer_tokens:
            return None
        weight = min(_SHORT_ANSWER / len(written), 1) ** 0.5
        return Example(np.array(read + written, np.int32), len(written), weight)

    def training_examples(self, pair: Pair, fixed: Sequence[str], place: int) -> Iterator[Example]:
        """The real fix, and now and then a bug injected into the fixed method."""
        settings, dice = self._settings, self._dice
        report = _ISSUE_KEY.sub("", pair.subject) if dice.random() < settings.reported else ""
        if real := self.example(pair, fixed, place, report):
            yield real._replace(weight=real.weight * (_SHARED_COMMIT if pair.methods_changed > 1 else 1))
        bug = inject(pair, dice) if dice.random() < settings.injected else None
        if bug and (made := self.example(bug.pair, bug.fixed, bug.hunks[0].start)):
            yield made._replace(weight=made.weight * _INJECTED)


def _encode_chunk(
    fixes: Sequence[tuple[Pair, Sequence[str], int]],
    tokenizer: bytes,
    start_token: int,
    split: str,
    seed: int,
) -> list[tuple[object, ...]]:
    encoder = _Encoder(tokenizer, start_token, Settings(), seed)
    if split == "train":
        return [tuple(example) for fix in fixes for example in encoder.training_examples(*fix)]
    return [tuple(example) for fix in fixes if (example := encoder.example(*fix))]


def _write_split(fixes: Sequence[Fix], base: Pretrained, split: str, out: Path, jobs: int) -> None:
    tokenizer, start_token = base.tokenizer, base.config.start_token
    plain = [(fix.pair, fix.fixed, fix.hunks[0].start) for fix in fixes]
    work = (
        delayed(_encode_chunk)(plain[start : start + _CHUNK], tokenizer, start_token, split, start)
        for start in range(0, len(plain), _CHUNK)
    )
    examples = [example for chunk in Parallel(jobs)(work) for example in chunk]
    (out / f"{split}.pickle").write_bytes(pickle.dumps(examples))
    click.echo(f"{split}: {len(examples)} examples from {len(fixes)} fixes")


@click.command(help=__doc__)
@click.argument("fixes", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@options.base
@click.option("--jobs", default=1, help="Processes at once.")
def main(fixes: Path, out: Path, base: str, jobs: int) -> None:
    out.mkdir(parents=True, exist_ok=True)
    shutil.copy(fixes / "projects.tsv", out)
    for split in ("valid", "train"):
        _write_split(read_fixes(fixes, split), Pretrained(base), split, out, jobs)


if __name__ == "__main__":
    main()
