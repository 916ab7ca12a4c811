"""Downloads a language model from the Hugging Face Hub, and converts it for onnxruntime."""

import io
import os
from pathlib import Path

import ml_dtypes  # noqa: F401  (it teaches NumPy bfloat16)
import msgspec
import numpy as np
from safetensors import SafetensorError, safe_open

from bugsieve.arrays import Floats
from bugsieve.cancelling import Progress
from bugsieve.errors import InputError
from bugsieve.inference.lm.graph import Config, build_graph, head_name, to_int8
from bugsieve.inference.lm.model import GRAPH, INPUT_FORMAT, TABLES, TOKENIZER
from bugsieve.inference.runtime import write_model

_FAMILIES = ("llama", "qwen2")
_CONFIG, _WEIGHTS = "config.json", "model.safetensors"


def _fetch(model: str, name: str, progress: Progress) -> Path:
    if Path(model).is_dir():
        return Path(model, name)
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    class Reporting(tqdm):  # type: ignore[type-arg]
        def __init__(self, *args: object, **options: object) -> None:
            wanted = {key: options[key] for key in ("total", "initial") if key in options}
            super().__init__(file=io.StringIO(), **wanted)  # type: ignore[call-overload]

        def display(self, *_: object, **__: object) -> None:
            progress("Downloading, MB", int(self.n) >> 20, int(self.total or 0) >> 20)

    try:
        return Path(hf_hub_download(model, name, tqdm_class=Reporting))
    except (OSError, ValueError) as error:
        raise InputError(
            f"{name} of {model} cannot be downloaded: {str(error).strip().splitlines()[0]}"
        ) from None


def _config(model: str, progress: Progress) -> Config:
    config = msgspec.json.decode(_fetch(model, _CONFIG, progress).read_bytes(), type=Config)
    if config.model_type not in _FAMILIES or config.rope_scaling:
        raise InputError(f"{model} is not a Llama or Qwen2 model with plain rotary positions")
    return config


def _convert(config: Config, weights: Path, progress: Progress) -> dict[str, bytes]:
    with safe_open(weights, "np") as stored:
        names = set(stored.keys())

        def read(name: str) -> Floats | None:
            return np.asarray(stored.get_tensor(name), np.float32) if name in names else None

        graph = build_graph(config, read, lambda done: progress("Converting", done, config.num_hidden_layers))
        tables = io.BytesIO()
        matrices = [
            stored.get_tensor(f"{name}.weight")
            for name in dict.fromkeys(["model.embed_tokens", head_name(config)])
        ]
        np.savez(tables, *(part for matrix in matrices for part in to_int8(np.asarray(matrix, np.float32))))
    return {GRAPH: graph, TABLES: tables.getvalue()}


def prepare(model: str, folder: Path, progress: Progress) -> None:
    """`model` is a name on the Hub, or a folder with its files."""
    try:
        config = _config(model, progress)
        files = {TOKENIZER: _fetch(model, TOKENIZER, progress).read_bytes()}
        files |= _convert(config, _fetch(model, _WEIGHTS, progress), progress)
    except (msgspec.DecodeError, SafetensorError, KeyError, ValueError) as error:
        raise InputError(f"{model} cannot be converted: {error}") from None
    settings = {
        "model": model,
        "start": config.bos_token_id,
        "past": [2 * config.num_hidden_layers, config.num_key_value_heads, 0, config.head_size],
    }
    write_model(folder, "lm", INPUT_FORMAT, files, [], {}, settings)
