"""The four data sets, as methods that the product's learners can read."""

import lzma
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import click
import msgspec

from benchmarks.fixfilterfix.abstraction import Abstraction
from benchmarks.fixfilterfix.bfp_format import BfpFormat, parse_tokens, to_java
from bugsieve.java.source import Method
from models.mining.clean import method_words

Words = tuple[str, ...]
DATASETS = SMALL, MEDIUM, REAL, ABSTRACT = "bfp-small", "bfp-medium", "codrep-real", "codrep-abstract"
BFP = SMALL, MEDIUM
HELD_OUT = 600
"""The number of BFP's validation pairs that are never trained on."""


class DatasetRow(msgspec.Struct):
    buggy: str
    fixed: str
    codebert: str = ""


class RepairTask(NamedTuple):
    method: Method | None
    """None if the input cannot be parsed. It still counts as a bug."""
    row: DatasetRow
    """The pair in the data set's own format. A prediction is correct if it equals `fixed`."""


class Datasets:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @cached_property
    def bfp_format(self) -> BfpFormat:
        lines = (line for name in BFP for line in self._read(f"{name}-vocabulary.txt").decode().splitlines())
        return BfpFormat(line.split()[0] for line in lines)

    def _read(self, file: str) -> bytes:
        if not (path := self._folder / file).is_file():
            raise click.ClickException(f"{path}: no such file")
        return path.read_bytes()

    def rows(self, file: str) -> list[DatasetRow]:
        data = lzma.decompress(self._read(f"{file}.jsonl.xz"))
        return msgspec.json.Decoder(DatasetRow).decode_lines(data)

    def _split(self, name: str, split: str) -> list[DatasetRow]:
        if name not in BFP:
            return self.rows(f"codrep-{split}")
        rows = self.rows(f"{name}-{'test' if split == 'test' else 'valid'}")
        held = min(HELD_OUT, len(rows) // 4)
        return {"train": rows[held:], "valid": rows[:held], "test": rows}[split]

    def _words(self, name: str, row: DatasetRow) -> tuple[Words, Words]:
        if name in BFP:
            return to_java(row.buggy), to_java(row.fixed)
        buggy, fixed = tuple(method_words(row.buggy)), tuple(method_words(row.fixed))
        if name == ABSTRACT and (before := parse_tokens(buggy)) and (after := parse_tokens(fixed)):
            return Abstraction(self.bfp_format.idioms).pair(before, after)
        return buggy, fixed

    def pairs(self, name: str, split: str) -> list[tuple[Words, Words]]:
        return [self._words(name, row) for row in self._split(name, split)]

    def tasks(self, name: str, split: str) -> list[RepairTask]:
        return [
            RepairTask(
                parse_tokens(buggy), row if name in BFP else DatasetRow(" ".join(buggy), " ".join(fixed))
            )
            for row in self._split(name, split)
            for buggy, fixed in [self._words(name, row)]
        ]

    def format_tokens(self, name: str, words: Sequence[str]) -> str:
        """Returns a prediction's tokens as text in the data set's own format."""
        return self.bfp_format.from_java(words) if name in BFP else " ".join(words)
