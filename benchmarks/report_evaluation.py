"""Ranks labelled reports one by one, and keeps each result so that a run can resume."""

from collections.abc import Callable
from pathlib import Path

import msgspec
from tqdm import tqdm

from bugsieve.localize.index.snapshot import Snapshot
from bugsieve.localize.metrics import FixRanks
from models.localize.reports import LabelledReport, replay


class ReportResult(msgspec.Struct):
    id: str
    ranked_fixes: dict[str, FixRanks]
    method_hit: bool | None = None
    """True if a changed method is among the ten best methods of all files."""


def evaluate_reports(
    reports: list[LabelledReport],
    clones: Path,
    path: Path,
    evaluate: Callable[[LabelledReport, Snapshot], ReportResult],
) -> list[ReportResult]:
    """Returns the result of each report whose repository is among the clones. `path` stores them."""
    stored = path.read_bytes().rpartition(b"\n")[0] if path.exists() else b""
    done = {result.id: result for result in msgspec.json.Decoder(ReportResult).decode_lines(stored)}
    pending = [report for report in reports if report.id not in done]
    with path.open("wb") as file:
        file.write(msgspec.json.Encoder().encode_lines(done.values()))
        for report, snapshot in tqdm(
            replay(pending, clones), path.stem, len(pending), mininterval=30, disable=not pending
        ):
            done[report.id] = evaluate(report, snapshot)
            file.write(msgspec.json.encode(done[report.id]) + b"\n")
    return [done[report.id] for report in reports if report.id in done]
