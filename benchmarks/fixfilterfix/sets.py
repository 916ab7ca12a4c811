"""The four data sets, as methods that the product's learners can read."""

import lzma
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import click
import msgspec

from benchmarks.fixfilterfix.abstraction import Abstraction
from benchmarks.fixfilterfix.form import Form, parsed, to_java
from bugsieve.java.source import Method
from models.mining.clean import method_words

Words = tuple[str, ...]
SETS = SMALL, MEDIUM, REAL, ABSTRACT = "bfp-small", "bfp-medium", "codrep-real", "codrep-abstract"
BFP = SMALL, MEDIUM
HELD_OUT = 600
"""So many of BFP's validation pairs are never trained on."""


class Row(msgspec.Struct):
    buggy: str
    fixed: str
    codebert: str = ""


class Problem(NamedTuple):
    method: Method | None
    """Nothing if the input cannot be parsed. It still counts."""
    row: Row
    """As the set writes its tokens. An answer is right if it equals `fixed`."""


class Sets:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @cached_property
    def form(self) -> Form:
        lines = (line for name in BFP for line in self._read(f"{name}-vocabulary.txt").decode().splitlines())
        return Form(line.split()[0] for line in lines)

    def _read(self, file: str) -> bytes:
        if not (path := self._folder / file).is_file():
            raise click.ClickException(f"{path}: no such file")
        return path.read_bytes()

    def rows(self, file: str) -> list[Row]:
        data = lzma.decompress(self._read(f"{file}.jsonl.xz"))
        return msgspec.json.Decoder(Row).decode_lines(data)

    def _split(self, name: str, split: str) -> list[Row]:
        if name not in BFP:
            return self.rows(f"codrep-{split}")
        rows = self.rows(f"{name}-{'test' if split == 'test' else 'valid'}")
        held = min(HELD_OUT, len(rows) // 4)
        return {"train": rows[held:], "valid": rows[:held], "test": rows}[split]

    def _words(self, name: str, row: Row) -> tuple[Words, Words]:
        if name in BFP:
            return to_java(row.buggy), to_java(row.fixed)
        buggy, fixed = tuple(method_words(row.buggy)), tuple(method_words(row.fixed))
        if name == ABSTRACT and (before := parsed(buggy)) and (after := parsed(fixed)):
            return Abstraction(self.form.idioms).pair(before, after)
        return buggy, fixed

    def pairs(self, name: str, split: str) -> list[tuple[Words, Words]]:
        return [self._words(name, row) for row in self._split(name, split)]

    def problems(self, name: str, split: str) -> list[Problem]:
        return [
            Problem(parsed(buggy), row if name in BFP else Row(" ".join(buggy), " ".join(fixed)))
            for row in self._split(name, split)
            for buggy, fixed in [self._words(name, row)]
        ]

    def written(self, name: str, words: Sequence[str]) -> str:
        """An answer, as the set writes its tokens."""
        return self.form.from_java(words) if name in BFP else " ".join(words)
