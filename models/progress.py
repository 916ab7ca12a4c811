"""How far a training run has got: the time that it has used, and its checkpoint on disk."""

import io
from pathlib import Path
from time import process_time
from typing import Any

import torch

from bugsieve.workspace.folders import write_whole


class CpuBudget:
    """Counts a run's CPU time, including that before it was resumed. Without `minutes` there is no limit."""

    def __init__(self, minutes: float | None, spent: float = 0.0) -> None:
        self._limit, self._origin = 60 * (minutes or float("inf")), process_time() - spent

    @property
    def seconds(self) -> float:
        return process_time() - self._origin

    @property
    def share(self) -> float:
        """The share of the time limit that is used up."""
        return self.seconds / self._limit


def save_checkpoint(path: Path, checkpoint: dict[str, Any]) -> None:
    torch.save(checkpoint, data := io.BytesIO())
    write_whole(path, data.getvalue())
