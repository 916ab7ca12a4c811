"""The only module that uses onnxruntime. It checks a model against its manifest at each load."""

import os
from collections.abc import Collection, Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec
from numpy.typing import NDArray

from bugsieve.errors import InputError

WEIGHTS = Path(__file__).parents[1] / "weights"
MANIFEST = "manifest.json"


class Manifest(msgspec.Struct, frozen=True):
    name: str
    input_format: str
    """Names the encoding of the inputs that the model was trained on."""
    checksums: dict[str, str]
    """The SHA-256 of each file."""
    trained_on: list[dict[str, str]]
    figures: dict[str, float] = {}
    settings: dict[str, Any] = {}


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Graph:
    def __init__(self, data: bytes, threads: int = 1, weights: Mapping[str, bytes] | None = None) -> None:
        """`weights` holds the files of external data that the graph names."""
        # Late, since most commands need no model. Without the variable the import turns on usage
        # reports, and writes a device id to the user's cache.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.inter_op_num_threads = threads, 1
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # none is burnt waiting
        options.enable_cpu_mem_arena = threads > 1  # it would keep far more than a small model needs
        options.log_severity_level = 3
        for name, file in (weights or {}).items():
            options.add_external_initializers_from_files_in_memory([name], [file], [len(file)])
        self._session = onnxruntime.InferenceSession(data, options, providers=["CPUExecutionProvider"])

    def __call__(self, **inputs: NDArray[Any]) -> list[NDArray[Any]]:
        outputs: list[NDArray[Any]] = self._session.run(None, inputs)
        return outputs


def read_manifest(folder: Path) -> Manifest:
    try:
        return msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Manifest)
    except (OSError, msgspec.DecodeError) as error:
        raise InputError(f"the model in {folder} cannot be read: {error}") from None


class Model:
    """A folder of files that match their manifest."""

    def __init__(self, folder: Path, input_format: str, needed: Collection[str]) -> None:
        self.manifest = read_manifest(folder)
        try:
            self.files: Mapping[str, bytes] = {n: (folder / n).read_bytes() for n in needed}
        except OSError as error:
            raise InputError(f"the model in {folder} cannot be read: {error}") from None
        if self.manifest.input_format != input_format:
            raise InputError(f"the model in {folder} was trained for another version of bugsieve")
        for name, data in self.files.items():
            if sha256(data).hexdigest() != self.manifest.checksums.get(name):
                raise InputError(f"{folder / name} is damaged: its checksum differs from the manifest's")

    def graph(self, name: str) -> Graph:
        return Graph(self.files[name])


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
