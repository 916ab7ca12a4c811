"""Reads the two sets of bugs that nothing is tuned on: Defects4J and HumanEval-Java."""

import json
import lzma
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from bugsieve.java.diff import shared_start
from bugsieve.java.source import Method, Source


class Bug(NamedTuple):
    name: str
    method: Method | None
    """None if the fix is not one change to one method that can be parsed. It counts as missed."""
    right: tuple[str, ...]
    """The tokens of the fixed method."""
    path: Path | None = None
    line: int | None = None
    """The first line that the fix changes."""


def defects4j(path: Path) -> Iterator[Bug]:
    """Yields each bug, with its method wrapped in an otherwise empty class."""
    with lzma.open(path, "rt") as lines:
        for row in map(json.loads, lines):
            buggy, fixed = (
                Source(f"class Bug {{\n{row[side]}\n}}\n".encode()).methods for side in ("buggy", "fixed")
            )
            is_parsed = bool(buggy and fixed and not buggy[0].broken)
            equal_lines = shared_start(
                *([line.strip() for line in row[side].split("\n")] for side in ("buggy", "fixed"))
            )
            yield Bug(
                row["id"],
                buggy[0] if is_parsed else None,
                fixed[0].words if fixed else (),
                None,
                equal_lines + 2,
            )


def humaneval(root: Path) -> Iterator[Bug]:
    for path in sorted(root.resolve().glob("src/main/java/humaneval/buggy/*.java")):
        buggy, correct = (
            Source(one.read_bytes()).methods for one in (path, path.parents[1] / "correct" / path.name)
        )
        changed = [(a, b) for a, b in zip(buggy, correct, strict=False) if a.words != b.words]
        innermost = [
            (a, b) for a, b in changed if not any(a.start < inner.start < a.end for inner, _ in changed)
        ]
        is_single = len(innermost) == 1 and len(buggy) == len(correct)
        yield Bug(
            path.stem,
            innermost[0][0] if is_single else None,
            innermost[0][1].words if is_single else (),
            path,
        )
