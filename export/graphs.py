"""PyTorch functions and scikit-learn estimators as ONNX graphs."""

import io
import logging
import os
import tempfile
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor, nn

os.environ["ORT_DISABLE_TELEMETRY"] = "1"


class _FunctionModule(nn.Module):
    def __init__(self, owner: nn.Module, function: Callable[..., Any]) -> None:
        super().__init__()
        self.owner, self.function = owner, function

    def forward(self, *inputs: Tensor) -> Any:
        return self.function(*inputs)


def trace(
    owner: nn.Module,
    function: Callable[..., Any],
    inputs: Mapping[str, Tensor],
    outputs: Sequence[str],
    dynamic_axes: Mapping[str, Sequence[int]],
) -> bytes:
    """Returns the ONNX graph of a function that uses `owner`'s weights. `dynamic_axes` vary in size."""
    written = io.BytesIO()
    axes = {name: {axis: f"{name}_{axis}" for axis in listed} for name, listed in dynamic_axes.items()}
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")  # of tracing in general; the parity checks judge the result
        torch.onnx.export(
            _FunctionModule(owner, function).eval(),
            tuple(inputs.values()),
            written,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes=axes,
            opset_version=17,
            dynamo=False,
        )
    return written.getvalue()


def quantize(graph: bytes) -> bytes:
    """Returns the graph with int8 matrices. Seven bits of range keep CPUs without VNNI from saturating."""
    from onnxruntime.quantization import QuantType, quantize_dynamic

    logging.disable(logging.WARNING)
    try:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "graph.onnx")
            model = onnx.load_from_string(graph)
            weights = {tensor.name for tensor in model.graph.initializer}
            lookups = [
                n.name for n in model.graph.node if n.op_type == "Gather" and n.input[0] not in weights
            ]
            quantize_dynamic(
                model,
                path,
                ["MatMul", "Gather", "LSTM"],
                per_channel=True,
                reduce_range=True,
                weight_type=QuantType.QInt8,
                nodes_to_exclude=lookups,
            )
            return path.read_bytes()
    finally:
        logging.disable(logging.NOTSET)


def from_sklearn(classifier: Any) -> bytes:
    """Returns a classifier's graph. Its input is `inputs`; its second output has each class's probability."""
    from skl2onnx import convert_sklearn
    from skl2onnx.common.data_types import FloatTensorType

    inputs = [("inputs", FloatTensorType([None, classifier.n_features_in_]))]
    model = convert_sklearn(classifier, "classifier", inputs, options={"zipmap": False}, target_opset=17)
    graph: bytes = model.SerializeToString()
    return graph


def largest_difference(ours: Any, theirs: Any) -> float:
    return float(np.abs(np.asarray(ours) - np.asarray(theirs)).max())
