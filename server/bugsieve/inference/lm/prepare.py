"""Converts a pretrained language model for onnxruntime, with an adapter or without."""

import io
from pathlib import Path

import msgspec
import numpy as np
from safetensors import SafetensorError

from bugsieve.cancelling import Progress
from bugsieve.errors import InputError
from bugsieve.inference.lm.adapter import Adapter, to_int8
from bugsieve.inference.lm.graph import build_graph
from bugsieve.inference.lm.model import INPUT_FORMAT, TABLES, TOKENIZER
from bugsieve.inference.lm.pretrained import Pretrained
from bugsieve.inference.runtime import write_model


def _tables(base: Pretrained) -> bytes:
    """The embeddings, and the head if it is another matrix."""
    names = dict.fromkeys(["model.embed_tokens", base.config.head_name])
    np.savez(
        data := io.BytesIO(), *(part for name in names for part in to_int8(base.tensor(f"{name}.weight")))
    )
    return data.getvalue()


def _adapter_for(base: Pretrained, folder: Path) -> Adapter:
    if not (adapter := Adapter(folder)).fits(base):
        raise InputError(
            f"the adapter in {folder} is for {adapter.manifest.settings['base']}, not {base.name}"
        )
    return adapter


def prepare(model: str, folder: Path, progress: Progress, adapter_folder: Path | None = None) -> None:
    """`model` is a name on the Hub, or a folder with its files."""
    try:
        base = Pretrained(model, progress)
        adapter = _adapter_for(base, adapter_folder) if adapter_folder else None
        files = {TOKENIZER: base.tokenizer, TABLES: _tables(base), **build_graph(base, adapter, progress)}
    except (msgspec.DecodeError, SafetensorError, KeyError, ValueError) as error:
        raise InputError(f"{model} cannot be converted: {error}") from None
    config = base.config
    settings = {
        "model": model,
        "start": config.start_token,
        "past": [2 * config.num_hidden_layers, config.key_value_heads, 0, config.head_size],
        "prompt": adapter and adapter.manifest.input_format,
    }
    write_model(
        folder, "lm", INPUT_FORMAT, files, adapter.manifest.trained_on if adapter else [], {}, settings
    )
