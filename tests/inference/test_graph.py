"""The hand-built graph and the training model, against transformers on tiny random models."""

import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pytest
import torch

from bugsieve.errors import InputError
from bugsieve.inference.lm.adapter import write_adapter
from bugsieve.inference.lm.model import LanguageModel, Reading
from bugsieve.inference.lm.prepare import prepare
from bugsieve.inference.lm.pretrained import Pretrained, download
from bugsieve.workspace.settings import UserSettings
from models.lm.model import RepairModel

TRANSFORMERS = "transformers==5.27.1"
MODELS = ["llama", "wide heads", "sharded qwen2", "older config"]
INT8_ERROR = 0.08
"""In nats a token. A wrong rotation or head gives ten times as much."""


@pytest.fixture(scope="module")
def references(request, tmp_path_factory):
    packages, out = request.config.cache.mkdir(TRANSFORMERS), tmp_path_factory.mktemp("references")
    if not (packages / "transformers").exists():
        install = "-m", "pip", "install", "--quiet", "--no-compile", "--target", packages, TRANSFORMERS
        subprocess.run([sys.executable, *install], check=True)
    program = Path(__file__).with_name("transformers_reference.py")
    subprocess.run([sys.executable, program, out], env=os.environ | {"PYTHONPATH": str(packages)}, check=True)
    for name in MODELS:
        shutil.copy(download(UserSettings().lm_model, "tokenizer.json"), out / name)
    return out


def expected(folder):
    """Some tokens, and the log of each one's probability after the first."""
    stored = np.load(folder / "expected.npz")
    tokens = stored["tokens"]
    return tokens, stored["logs"][np.arange(len(tokens) - 1), tokens[1:]]


def by_graph(base, folder, tokens, adapter=None):
    prepare(str(base), folder, lambda *_: None, adapter)
    return Reading(LanguageModel(folder), tokens.tolist()).chances[1:]


def by_pytorch(model, tokens):
    rows = torch.tensor(tokens, device=model.device)[None]
    return model(rows, torch.arange(1, len(tokens), device=model.device)).numpy(force=True)


@pytest.mark.parametrize("name", MODELS)
def test_both_agree_with_transformers(references, name, tmp_path):
    tokens, logs = expected(references / name)
    assert np.abs(by_graph(references / name, tmp_path, tokens) - logs).mean() < INT8_ERROR
    model = RepairModel(Pretrained(str(references / name)), 4, torch.float32)
    assert np.abs(by_pytorch(model, tokens) - logs).max() < 1e-3


def test_the_graph_keeps_its_weights_apart_and_reads_shards(references, tmp_path):
    assert len(list((references / "sharded qwen2").glob("*.safetensors"))) > 2
    prepare(str(references / "sharded qwen2"), tmp_path, lambda *_: None)
    assert (tmp_path / "model.onnx").stat().st_size < 30_000 < (tmp_path / "weights.bin").stat().st_size


def test_a_merged_adapter_does_what_it_did_in_training_and_fits_no_other_model(references, tmp_path):
    tokens, plain = expected(references / "llama")
    base, dice = Pretrained(str(references / "llama")), np.random.default_rng(0)
    model = RepairModel(base, 4, torch.float32)
    model.load_factors({name: dice.normal(0, 0.15, one.shape) for name, one in model.factors().items()})
    write_adapter(tmp_path / "adapter", base, model.factors(), [], {}, {})
    merged = by_graph(base.name, tmp_path / "lm", tokens, tmp_path / "adapter")
    assert np.abs(merged - by_pytorch(model, tokens)).mean() < INT8_ERROR < np.abs(merged - plain).mean() / 5
    with pytest.raises(InputError, match=r"is for .*llama, not .*wide heads"):
        by_graph(references / "wide heads", tmp_path / "lm", tokens, tmp_path / "adapter")


@pytest.mark.parametrize(
    "change",
    [
        {"rope_parameters": {"rope_type": "llama3", "rope_theta": 5e5}},
        {"rope_scaling": {"type": "linear", "factor": 2}},
        {"use_sliding_window": True},
    ],
)
def test_what_the_graph_cannot_do_is_refused(tmp_path, change):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "llama", **change}))
    with pytest.raises(InputError, match="plain rotary positions"):
        Pretrained(str(tmp_path))


class RefusingProxy(BaseHTTPRequestHandler):
    def do_CONNECT(self):
        self.send_error(407, "Log in first")


def test_a_proxy_that_refuses_is_named_in_one_line(tmp_path):
    with HTTPServer(("127.0.0.1", 0), RefusingProxy) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        address = f"127.0.0.1:{proxy.server_port}"
        own = {
            "https_proxy": f"http://{address}",
            "HF_ENDPOINT": f"https://{address}",
            "HF_HOME": str(tmp_path),
        }
        kept = {key: value for key, value in os.environ.items() if not key.lower().endswith("_proxy")}
        command = [sys.executable, "-m", "bugsieve", "learners", "add", "lm", "--model", "some/model"]
        ran = subprocess.run(command, env=kept | own, capture_output=True, text=True)
        proxy.shutdown()
    assert ran.returncode == 2 and ran.stderr.count("\n") == 1
    assert "cannot be downloaded: 407 Log in first" in ran.stderr
