"""A frozen Llama or Qwen2 model in PyTorch, with a low-rank adapter on each matrix of its layers."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

from bugsieve.arrays import Floats
from bugsieve.inference.lm.pretrained import Pretrained

_POSITIONS = 2048
_DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


def _frozen(base: Pretrained, name: str) -> Tensor:
    return torch.tensor(base.tensor(name), device=_DEVICE)


class AdaptedLinear(nn.Module):
    def __init__(self, base: Pretrained, name: str, rank: int, dtype: torch.dtype) -> None:
        super().__init__()
        self.name, self.weight = name, _frozen(base, f"{name}.weight").to(dtype)
        self.bias = _frozen(base, f"{name}.bias").to(dtype) if base.has(f"{name}.bias") else None
        outputs, inputs = self.weight.shape
        self.down = nn.Parameter(torch.randn(rank, inputs, device=_DEVICE) / (3 * inputs) ** 0.5)
        self.up = nn.Parameter(torch.zeros(rank, outputs, device=_DEVICE))

    def forward(self, states: Tensor) -> Tensor:
        states = states.to(self.weight.dtype)
        narrow = functional.linear(states, self.down.to(states.dtype))
        return functional.linear(states, self.weight, self.bias) + narrow @ self.up.to(states.dtype)


def _rotated(heads: Tensor, cosines: Tensor, sines: Tensor) -> Tensor:
    first, second = heads.chunk(2, -1)
    return torch.cat([first * cosines - second * sines, second * cosines + first * sines], -1).to(heads.dtype)


class Layer(nn.Module):
    def __init__(self, base: Pretrained, name: str, rank: int, dtype: torch.dtype) -> None:
        super().__init__()
        self.head_size, self.epsilon = base.config.head_size, base.config.rms_norm_eps
        self.attention_gain = _frozen(base, f"{name}.input_layernorm.weight")
        self.feed_gain = _frozen(base, f"{name}.post_attention_layernorm.weight")
        self.query, self.key, self.value, self.output = (
            AdaptedLinear(base, f"{name}.self_attn.{kind}_proj", rank, dtype) for kind in "qkvo"
        )
        self.gate, self.widen, self.narrow = (
            AdaptedLinear(base, f"{name}.mlp.{kind}_proj", rank, dtype) for kind in ("gate", "up", "down")
        )

    def heads(self, states: Tensor, cosines: Tensor, sines: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The queries, keys and values."""
        normal = functional.rms_norm(states, self.feed_gain.shape, self.attention_gain, self.epsilon)
        normal = normal.to(self.query.weight.dtype)
        queries, keys, values = (
            linear(normal).unflatten(-1, (-1, self.head_size)).transpose(1, 2)
            for linear in (self.query, self.key, self.value)
        )
        return _rotated(queries, cosines, sines), _rotated(keys, cosines, sines), values

    def finish(self, states: Tensor, read: Tensor) -> Tensor:
        """Adds what the attention has read, and then the feed-forward block."""
        states = states + self.output(read.transpose(1, 2).flatten(2))
        normal = functional.rms_norm(states, self.feed_gain.shape, self.feed_gain, self.epsilon)
        normal = normal.to(self.gate.weight.dtype)
        return torch.add(states, self.narrow(functional.silu(self.gate(normal)) * self.widen(normal)))

    def forward(self, states: Tensor, cosines: Tensor, sines: Tensor) -> Tensor:
        heads = self.heads(states, cosines, sines)
        read = functional.scaled_dot_product_attention(*heads, is_causal=True, enable_gqa=True)
        return self.finish(states, read)


class RepairModel(nn.Module):
    """On a GPU if there is one. Products are in bfloat16 where the processor has it."""

    def __init__(self, base: Pretrained, rank: int, dtype: torch.dtype | None = None) -> None:
        super().__init__()
        config, self.device = base.config, _DEVICE
        torch.backends.cuda.enable_cudnn_sdp(False)  # it would plan anew for each shape of batch
        if dtype is None:
            is_fast = _DEVICE.type == "cuda" or torch.cpu._is_avx512_bf16_supported()
            dtype = torch.bfloat16 if is_fast else torch.float32
        self.embeddings = _frozen(base, "model.embed_tokens.weight")
        self.head = _frozen(base, f"{config.head_name}.weight").to(dtype)
        self.gain, self.epsilon = _frozen(base, "model.norm.weight"), config.rms_norm_eps
        self.rotations = [torch.tensor(table, device=_DEVICE) for table in config.rotations(_POSITIONS)]
        self.layers = nn.ModuleList(
            Layer(base, f"model.layers.{number}", rank, dtype) for number in range(config.num_hidden_layers)
        )

    def predict(self, states: Tensor) -> tuple[Tensor, Tensor]:
        """The last layer's states once normalized, and the logits of the next tokens."""
        normal = functional.rms_norm(states, self.gain.shape, self.gain, self.epsilon)
        return normal, functional.linear(normal.to(self.head.dtype), self.head).float()

    def forward(self, tokens: Tensor, places: Tensor) -> Tensor:
        """The log of the probability of the tokens at `places`, which count through all rows."""
        states = self.embeddings[tokens].requires_grad_(
            torch.is_grad_enabled()
        )  # so all layers compile alike
        cosines, sines = (table[: tokens.shape[1]] for table in self.rotations)
        for layer in self.layers:
            states = layer(states, cosines, sines)
        _, logits = self.predict(states.flatten(0, 1)[places - 1])
        return -functional.cross_entropy(logits, tokens.flatten()[places], reduction="none")

    def _factors(self) -> dict[str, Tensor]:
        linears = [module for module in self.modules() if isinstance(module, AdaptedLinear)]
        return {f"{one.name}.{side}": factor for one in linears for side, factor in one.named_parameters()}

    def factors(self) -> dict[str, Floats]:
        """The adapter's weights, named as `Adapter.factors` names them."""
        return {name: factor.numpy(force=True) for name, factor in self._factors().items()}

    def load_factors(self, factors: Mapping[str, Floats]) -> None:
        for name, factor in self._factors().items():
            factor.data.copy_(torch.tensor(factors[name]))
