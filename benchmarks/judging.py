"""Ranks labelled reports one by one, and keeps each result so that a run can resume."""

from collections.abc import Callable
from pathlib import Path

import msgspec
from tqdm import tqdm

from bugsieve.localize.index.snapshot import Snapshot
from bugsieve.localize.metrics import FixRanks
from models.localize.reports import Labelled, replay


class Result(msgspec.Struct):
    id: str
    ranked_fixes: dict[str, FixRanks]
    method_hit: bool | None = None
    """Whether a changed method is among the ten best of all files."""


def judged(
    reports: list[Labelled], clones: Path, path: Path, judge: Callable[[Labelled, Snapshot], Result]
) -> list[Result]:
    """Of the reports whose repository is among the clones."""
    stored = path.read_bytes().rpartition(b"\n")[0] if path.exists() else b""
    done = {result.id: result for result in msgspec.json.Decoder(Result).decode_lines(stored)}
    waiting = [report for report in reports if report.id not in done]
    with path.open("wb") as file:
        file.write(msgspec.json.Encoder().encode_lines(done.values()))
        for report, snapshot in tqdm(
            replay(waiting, clones), path.stem, len(waiting), mininterval=30, disable=not waiting
        ):
            done[report.id] = judge(report, snapshot)
            file.write(msgspec.json.encode(done[report.id]) + b"\n")
    return [done[report.id] for report in reports if report.id in done]
