"""Turns the weights of a Llama or Qwen2 model into an int8 ONNX graph that reads tokens under any mask."""

from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from bugsieve.arrays import Floats
from bugsieve.cancelling import Progress
from bugsieve.inference.lm.adapter import Adapter, to_int8
from bugsieve.inference.lm.model import GRAPH, GRAPH_WEIGHTS, LIKELIEST
from bugsieve.inference.lm.pretrained import Pretrained

_POSITIONS = 8192
_RUNTIME = "com.microsoft"
_BLOCK = 64
_INLINE_BYTES, _ALIGNMENT = 1024, 64


class _Builder:
    def __init__(self, base: Pretrained, adapter: Adapter | None) -> None:
        self.config, self._base, self._adapter = base.config, base, adapter
        self.nodes: list[Any] = []
        self.constants: list[TensorProto] = []
        self.weights = bytearray()
        """The large constants. They stand apart, since a graph's own file can hold 2 GB at most."""
        self._turns = [self.constant(table) for table in self.config.rotations(_POSITIONS)]

    def weight(self, name: str) -> Floats:
        matrix = self._base.tensor(f"{name}.weight")
        return self._adapter.merged(name, matrix) if self._adapter else matrix

    def constant(self, value: Any) -> str:
        tensor = numpy_helper.from_array(np.asarray(value), f"c{len(self.constants)}")
        if len(data := tensor.raw_data) > _INLINE_BYTES:
            tensor = TensorProto(name=tensor.name, data_type=tensor.data_type, dims=tensor.dims)
            tensor.data_location = TensorProto.EXTERNAL
            for key, entry in {
                "location": GRAPH_WEIGHTS,
                "offset": len(self.weights),
                "length": len(data),
            }.items():
                tensor.external_data.add(key=key, value=str(entry))
            self.weights += data + bytes(-len(data) % _ALIGNMENT)
        self.constants.append(tensor)
        return tensor.name

    def op(self, kind: str, *inputs: str, name: str = "", **attributes: Any) -> str:
        name = name or f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [name], **attributes))
        return name

    def shaped(self, values: str, *shape: int) -> str:
        return self.op("Reshape", values, self.constant(np.array(shape, np.int64)))

    def normalize(self, states: str, name: str, output: str = "") -> str:
        gain, epsilon = self.constant(self.weight(name)), self.config.rms_norm_eps
        return self.op("SimplifiedLayerNormalization", states, gain, name=output, epsilon=epsilon)

    def linear(self, states: str, name: str, factor: float = 1) -> str:
        """The inputs are scaled block by block too: a few are huge, and would drown the others."""
        matrix = self.weight(name) * np.float32(factor)
        outputs, inputs = matrix.shape
        values, scales = to_int8(matrix.reshape(outputs, -1, _BLOCK))
        packed = self.constant(values.view(np.uint8) ^ 0x80), self.constant(scales.ravel())
        settings = {"K": inputs, "N": outputs, "bits": 8, "block_size": _BLOCK, "accuracy_level": 4}
        product = self.op("MatMulNBits", states, *packed, domain=_RUNTIME, **settings)
        if not self._base.has(f"{name}.bias"):
            return product
        return self.op("Add", product, self.constant(self._base.tensor(f"{name}.bias") * np.float32(factor)))

    def _heads(self, values: str, count: int, turned: bool = True) -> str:
        size = self.config.head_size
        if turned:
            values = self.shaped(values, 1, -1, count * size)
            values = self.op("RotaryEmbedding", values, "positions", *self._turns, domain=_RUNTIME)
        return self.op("Transpose", self.shaped(values, -1, count, size), perm=[1, 0, 2])

    def attention(self, states: str, layer: int) -> str:
        config, name = self.config, f"model.layers.{layer}.self_attn"
        heads, shared, size = config.num_attention_heads, config.key_value_heads, config.head_size
        queries = self._heads(self.linear(states, f"{name}.q_proj", size**-0.5), heads)
        seen = []
        for number, kind in enumerate("kv", 2 * layer):
            new = self._heads(self.linear(states, f"{name}.{kind}_proj"), shared, turned=kind == "k")
            self.op("Identity", new, name=f"new{number}")
            seen.append(self.op("Concat", f"past{number}", new, axis=1))
        scores = self.op(
            "FusedMatMul", self.shaped(queries, shared, -1, size), seen[0], domain=_RUNTIME, transB=1
        )
        read = self.op("MatMul", self.op("Softmax", self.op("Add", scores, "masks")), seen[1])
        joined = self.op("Transpose", self.shaped(read, heads, -1, size), perm=[1, 0, 2])
        return self.linear(self.shaped(joined, -1, heads * size), f"{name}.o_proj")

    def feed(self, states: str, layer: int) -> str:
        name = f"model.layers.{layer}.mlp"
        gate = self.op("QuickGelu", self.linear(states, f"{name}.gate_proj"), domain=_RUNTIME, alpha=1.0)
        return self.linear(self.op("Mul", gate, self.linear(states, f"{name}.up_proj")), f"{name}.down_proj")


def build_graph(base: Pretrained, adapter: Adapter | None, progress: Progress) -> dict[str, bytes]:
    """Returns the files of the graph, with the adapter merged into its weights.

    It takes embedded tokens, their `positions`, a `mask` over the past and themselves, and each `past`.
    It gives each token's last state, the log of its softmax's denominator, the likeliest next tokens after
    their chances, and the new keys and values.
    """
    config, graph, states = base.config, _Builder(base, adapter), "embedded"
    group = config.num_attention_heads // config.key_value_heads
    graph.op("Concat", *["mask"] * group, name="masks", axis=0)
    for layer in range(config.num_hidden_layers):
        progress("Converting", layer, config.num_hidden_layers)
        for norm, block in (("input", graph.attention), ("post_attention", graph.feed)):
            normal = graph.normalize(states, f"model.layers.{layer}.{norm}_layernorm")
            states = graph.op("Add", states, block(normal, layer))
    logits = graph.linear(graph.normalize(states, "model.norm", "states"), config.head_name)
    count = graph.constant(np.array([LIKELIEST], np.int64))
    graph.nodes.append(helper.make_node("TopK", [graph.op("Softmax", logits), count], ["chances", "best"]))
    top, share = (graph.op("ReduceMax", values, axes=[1]) for values in (logits, "chances"))
    graph.op("Sub", top, graph.op("Log", share), name="totals")

    def floats(*names: str) -> list[Any]:
        return [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in names]

    caches = range(2 * config.num_hidden_layers)
    inputs = floats("embedded", "mask", *(f"past{number}" for number in caches))
    inputs.append(helper.make_tensor_value_info("positions", TensorProto.INT64, None))
    outputs = [
        *floats("states", "totals", "chances"),
        helper.make_tensor_value_info("best", TensorProto.INT64, None),
    ]
    outputs += floats(*(f"new{number}" for number in caches))
    model = helper.make_model(
        helper.make_graph(graph.nodes, "lm", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)],
        ir_version=8,
    )
    return {GRAPH: model.SerializeToString(), GRAPH_WEIGHTS: bytes(graph.weights)}
