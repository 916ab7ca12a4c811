"""Writes a model's files with the manifest that the server checks them against."""

from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec

from bugsieve.runtime import MANIFEST, Manifest


def write_model(
    folder: Path,
    name: str,
    input_format: str,
    files: Mapping[str, bytes],
    trained_on: list[dict[str, str]],
    figures: dict[str, float],
    settings: dict[str, Any],
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for file, data in files.items():
        (folder / file).write_bytes(data)
    checksums = {file: sha256(data).hexdigest() for file, data in files.items()}
    manifest = Manifest(name, input_format, checksums, trained_on, figures, settings)
    (folder / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest), indent=1) + b"\n")
