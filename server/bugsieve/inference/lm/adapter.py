"""A low-rank adapter as it is stored: what it adds to the matrices of one pretrained model."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from bugsieve.arrays import Floats
from bugsieve.inference.lm.pretrained import Pretrained
from bugsieve.inference.lm.prompt import FORMAT
from bugsieve.inference.runtime import Model, write_model

_FILE = "adapter.safetensors"


def to_int8(matrix: Floats) -> tuple[NDArray[np.int8], Floats]:
    """With a scale for each row."""
    scales = np.abs(matrix).max(-1, keepdims=True) / 127 + 1e-12
    return np.rint(matrix / scales).astype(np.int8), scales


class Adapter:
    def __init__(self, folder: Path) -> None:
        stored = Model(folder, FORMAT, [_FILE])
        tensors = safetensors.numpy.load(stored.files[_FILE])
        self.manifest = stored.manifest
        self.factors: dict[str, Floats] = {
            name: values * tensors[f"{name}.scales"]
            for name, values in tensors.items()
            if not name.endswith(".scales")
        }
        """`NAME.down` and `NAME.up` for each matrix, both with a row for each rank."""

    def fits(self, base: Pretrained) -> bool:
        return bool(self.manifest.settings["fingerprint"] == base.fingerprint)

    def merged(self, name: str, matrix: Floats) -> Floats:
        if f"{name}.up" not in self.factors:
            return matrix
        return matrix + self.factors[f"{name}.up"].T @ self.factors[f"{name}.down"]


def write_adapter(
    folder: Path,
    base: Pretrained,
    factors: Mapping[str, Floats],
    trained_on: list[dict[str, str]],
    figures: dict[str, float],
    settings: Mapping[str, object],
) -> None:
    tensors: dict[str, NDArray[np.int8] | Floats] = {}
    for name, factor in factors.items():
        tensors[name], tensors[f"{name}.scales"] = to_int8(factor)
    described = {"base": base.name, "fingerprint": base.fingerprint, **settings}
    write_model(
        folder, "adapter", FORMAT, {_FILE: safetensors.numpy.save(tensors)}, trained_on, figures, described
    )
