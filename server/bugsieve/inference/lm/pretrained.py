"""Reads a pretrained Llama or Qwen2 model, from a folder or from the Hugging Face Hub."""

import io
import os
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (it teaches NumPy bfloat16)
import msgspec
import numpy as np
from safetensors import safe_open

from bugsieve.arrays import Floats
from bugsieve.cancelling import Progress
from bugsieve.errors import InputError

_LONGEST_WAIT = 86_400
"""Seconds. A mirror may ask for a time-out of years, on which the Hub's client overflows."""
_FAMILIES = ("llama", "qwen2")
_CONFIG, _WEIGHTS, _SHARDS = "config.json", "model.safetensors", "model.safetensors.index.json"


class Config(msgspec.Struct):
    """What is read of a model's `config.json`, as transformers 4 or 5 writes it."""

    model_type: str
    hidden_size: int = 0
    hidden_act: str = "silu"
    num_hidden_layers: int = 0
    num_attention_heads: int = 1
    num_key_value_heads: int | None = None
    head_dim: int | None = None
    rms_norm_eps: float = 1e-6
    rope_theta: float = 10_000.0
    rope_scaling: dict[str, Any] | None = None
    rope_parameters: dict[str, Any] | None = None
    use_sliding_window: bool = False
    tie_word_embeddings: bool = False
    bos_token_id: int | None = None

    @property
    def head_size(self) -> int:
        return self.head_dim or self.hidden_size // self.num_attention_heads

    @property
    def key_value_heads(self) -> int:
        return self.num_key_value_heads or self.num_attention_heads

    @property
    def start_token(self) -> int:
        return self.bos_token_id or 0

    @property
    def head_name(self) -> str:
        """Of the matrix that turns the last states into logits."""
        return "model.embed_tokens" if self.tie_word_embeddings else "lm_head"

    @property
    def is_supported(self) -> bool:
        rope = self.rope_scaling or self.rope_parameters or {}
        is_plain = rope.get("rope_type", rope.get("type", "default")) == "default"
        is_known = self.model_type in _FAMILIES and self.hidden_act == "silu"
        return is_known and is_plain and not self.use_sliding_window

    def rotations(self, positions: int) -> tuple[Floats, Floats]:
        """The cosines and sines of the rotary embedding, with a row for each position."""
        theta = (self.rope_parameters or {}).get("rope_theta", self.rope_theta)
        steps = float(theta) ** -(np.arange(0, self.head_size, 2) / self.head_size)
        angles = np.outer(np.arange(positions), steps)
        return np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)


class _ShardIndex(msgspec.Struct):
    weight_map: dict[str, str]


def download(model: str, name: str, progress: Progress = lambda *_: None) -> Path | None:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import constants, hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError
    from huggingface_hub.utils import httpx  # type: ignore[attr-defined]
    from tqdm import tqdm

    class Reporting(tqdm):  # type: ignore[type-arg]
        def __init__(self, *args: object, **options: object) -> None:
            wanted = {key: options[key] for key in ("total", "initial") if key in options}
            super().__init__(file=io.StringIO(), **wanted)  # type: ignore[call-overload]

        def display(self, *_: object, **__: object) -> None:
            progress("Downloading, MB", int(self.n) >> 20, int(self.total or 0) >> 20)

    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _LONGEST_WAIT)
    try:
        return Path(hf_hub_download(model, name, tqdm_class=Reporting))
    except RemoteEntryNotFoundError:
        return None
    except (OSError, ValueError, httpx.HTTPError, ImportError) as error:  # a SOCKS proxy needs a package
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise InputError(f"{name} of {model} cannot be downloaded: {cause}") from None


class Pretrained:
    """`name` is a name on the Hub, or a folder with the model's files."""

    def __init__(self, name: str, progress: Progress = lambda *_: None) -> None:
        self.name, self._progress = name, progress
        self.config = msgspec.json.decode(self._file(_CONFIG).read_bytes(), type=Config)
        if not self.config.is_supported:
            raise InputError(f"{name} is not a Llama or Qwen2 model with plain rotary positions")

    def _find(self, name: str) -> Path | None:
        if not Path(self.name).is_dir():
            return download(self.name, name, self._progress)
        return path if (path := Path(self.name, name)).is_file() else None

    def _file(self, name: str) -> Path:
        if (path := self._find(name)) is None:
            raise InputError(f"{self.name} has no {name}")
        return path

    @property
    def tokenizer(self) -> bytes:
        return self._file("tokenizer.json").read_bytes()

    @cached_property
    def _shards(self) -> dict[str, Path]:
        """The file of each tensor."""
        if not self._find(_WEIGHTS) and (index := self._find(_SHARDS)):
            names = msgspec.json.decode(index.read_bytes(), type=_ShardIndex).weight_map
            files = {file: self._file(file) for file in sorted(set(names.values()))}
            return {name: files[file] for name, file in names.items()}
        path = self._file(_WEIGHTS)
        with safe_open(path, "np") as stored:
            return dict.fromkeys(stored.keys(), path)

    def has(self, name: str) -> bool:
        return name in self._shards

    def tensor(self, name: str) -> Floats:
        with safe_open(self._shards[name], "np") as stored:
            return np.asarray(stored.get_tensor(name), np.float32)

    @property
    def fingerprint(self) -> str:
        """Tells which model an adapter belongs to, under any name and in any number of files."""
        gains = sorted(name for name in self._shards if name.endswith("norm.weight"))
        return sha256(b"".join(self.tensor(name).tobytes() for name in gains)).hexdigest()
