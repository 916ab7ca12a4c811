"""Writes the folder `0.2.1` by running that release: `python make_0_2_1.py CHECKOUT OUT`.

CHECKOUT is the release's source, with its own `.venv`. The tests never run this.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from hashlib import sha256
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

ISSUES = [
    {
        "number": 7,
        "title": "Zeppelin overheats at dawn",
        "body": "The gondola smells of marzipan.\nSeen in Zürich and 東京.",
        "createdAt": "2020-09-01T10:00:00Z",
    },
    {"number": 8, "title": "Submarine periscope fogs up", "body": ""},
]
WIDTH, HIDDEN = 64, 64


def run(*command, cwd):
    subprocess.run(list(map(str, command)), cwd=cwd, check=True)


def write_repository(root):
    """Each fix turns `flush` into `drain`."""
    root.mkdir()
    git = ("git", "-c", "user.name=test", "-c", "user.email=test@example.com")
    run(*git, "init", "-q", cwd=root)
    for call, message in (("flush", "Add"), ("drain", "Fix lost data in")):
        for name in ("redBox", "oldCup", "bigPen", "hotMap", "newBox", "redCup"):
            method = f"void close(Sink {name}) {{ {name}.{call}(); {name}.close(); }}"
            (root / f"{name}.java").write_text(f"class A {{\n{method}\n}}\n")
            run(*git, "add", "-A", cwd=root)
            run(*git, "commit", "-q", "-m", f"{message} {name}", cwd=root)


def write_llama(folder):
    """One layer of random weights, and a token for each byte."""
    folder.mkdir()
    # Byte-level BPE spells the 68 unprintable bytes as the characters from U+0100 on.
    tokens = ["<s>", *map(chr, [*range(33, 127), *range(161, 173), *range(174, 256 + 68)])]
    byte_level = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": True}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": byte_level,
        "decoder": byte_level,
        "model": {"type": "BPE", "vocab": {token: n for n, token in enumerate(tokens)}, "merges": []},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    config = {
        "model_type": "llama",
        "vocab_size": len(tokens),
        "hidden_size": WIDTH,
        "intermediate_size": HIDDEN,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
        "num_key_value_heads": 1,
        "rms_norm_eps": 1e-5,
        "rope_theta": 10000.0,
        "max_position_embeddings": 8192,
        "tie_word_embeddings": True,
        "bos_token_id": 0,
        "eos_token_id": 0,
    }
    (folder / "config.json").write_text(json.dumps(config))
    shapes = {
        "embed_tokens": (len(tokens), WIDTH),
        "norm": (WIDTH,),
        "layers.0.input_layernorm": (WIDTH,),
        "layers.0.post_attention_layernorm": (WIDTH,),
        **{f"layers.0.self_attn.{name}_proj": (WIDTH, WIDTH) for name in "qo"},
        **{f"layers.0.self_attn.{name}_proj": (WIDTH // 2, WIDTH) for name in "kv"},
        **{f"layers.0.mlp.{name}_proj": (HIDDEN, WIDTH) for name in ("gate", "up")},
        "layers.0.mlp.down_proj": (WIDTH, HIDDEN),
    }
    random = np.random.default_rng(0)
    weights = {f"model.{name}.weight": random.normal(0, 0.3, shape) for name, shape in shapes.items()}
    save_file({name: one.astype(np.float32) for name, one in weights.items()}, folder / "model.safetensors")


def main(checkout, out, work):
    python, bugsieve = checkout / ".venv/bin/python", checkout / ".venv/bin/bugsieve"
    for kind in ("data", "cache", "config"):
        os.environ[f"BUGSIEVE_{kind.upper()}_DIR"] = str(work / kind)
    write_repository(work / "shop")
    write_llama(work / "tiny-llama")
    (work / "export.json").write_text(json.dumps(ISSUES))

    run(bugsieve, "issues", "import", "export.json", "--repo", "shop", cwd=work)
    run(bugsieve, "learners", "add", "lm", "--model", "tiny-llama", cwd=work)
    run(python, "-m", "models.mining.own", work / "shop", work / "fixes", cwd=checkout)
    training = ("edit", work / "fixes", work / "team.pt", "--tiny", "--steps", 100)
    run(python, "-m", "models.repair.train", *training, cwd=checkout)
    run(python, "-m", "export.learner", work / "team.pt", work / "team", "--name", "team", cwd=checkout)
    run(bugsieve, "learners", "add", "team", cwd=work)

    # The file's name depends on where the repository is, so the test derives it again in the same way.
    name = sha256(os.fsencode(work / "shop" / ".git")).hexdigest()[:20]
    shutil.copytree(work / "data" / "learners", out / "learners")
    shutil.copyfile(work / "data" / "issues" / f"{name}.json", out / "issues.json")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(*(Path(path).resolve() for path in (*sys.argv[1:], scratch)))
