"""Saves tiny random models with transformers, and what each makes of the same tokens.

It is a program of its own, since transformers needs an older `tokenizers` than bugsieve does.
"""

import json
import sys
from pathlib import Path

import numpy as np
import torch
from transformers import AutoConfig, AutoModelForCausalLM

SHAPE = {"vocab_size": 200, "hidden_size": 128, "intermediate_size": 192, "num_hidden_layers": 2}
ROPE = {"rope_type": "default", "rope_theta": 50.0}


def save(folder, family, shard_size="1GB", **options):
    config = AutoConfig.for_model(family, num_attention_heads=4, **SHAPE, **options)
    model = AutoModelForCausalLM.from_config(config).eval()
    for name, weight in model.named_parameters():  # as they start, biases and gains would do nothing
        weight.data.normal_(*((1, 0.2) if "norm" in name else (0, 0.12)))
    model.save_pretrained(folder, max_shard_size=shard_size)
    tokens = torch.randint(SHAPE["vocab_size"], (1, 150))
    with torch.no_grad():
        np.savez(folder / "expected.npz", tokens=tokens[0], logs=model(tokens).logits[0].log_softmax(-1))


def main(out):
    torch.manual_seed(0)
    save(out / "llama", "llama", num_key_value_heads=2, rope_parameters=ROPE, tie_word_embeddings=True)
    save(out / "wide heads", "llama", num_key_value_heads=1, head_dim=64)
    save(out / "sharded qwen2", "qwen2", "200KB", num_key_value_heads=2, rope_parameters=ROPE)

    save(out / "older config", "llama", rope_parameters=ROPE)
    path = out / "older config/config.json"
    config = json.loads(path.read_text())
    for key in ("rope_parameters", "num_key_value_heads", "head_dim"):
        del config[key]
    path.write_text(json.dumps(config | {"rope_theta": ROPE["rope_theta"]}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
