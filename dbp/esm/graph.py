"""ESM-2 as an ONNX Runtime graph, built from the published safetensors."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

HEADS = 20
MAX_TOKENS = 1024
# Without VNNI, int8 products are summed in pairs in 16 bits. 255 * 63 * 2 fits; 255 * 127 * 2 saturates.
WEIGHT_LIMIT = 63
# ESM-2 rescales its embeddings by the share of tokens left unmasked in training.
UNMASKED_SCALE = 0.88


class _Builder:
    """Collects the nodes and constants of one graph."""

    def __init__(self, weights: Callable[[str], np.ndarray]) -> None:
        self.weights = weights
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def constant(self, value: np.ndarray) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(value), name))
        return name

    def node(self, op: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        output = output or f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(op, inputs, [output], **attributes))
        return output

    def fused(self, op: str, *inputs: str, **attributes: Any) -> str:
        return self.node(op, *inputs, domain="com.microsoft", **attributes)

    def norm(self, x: str, name: str) -> str:
        gain, shift = (self.constant(self.weights(f"{name}.{part}")) for part in ("weight", "bias"))
        return self.node("LayerNormalization", x, gain, shift, epsilon=1e-5)

    def dense(self, x: str, name: str) -> str:
        matrix = self.weights(f"{name}.weight").T
        step = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / WEIGHT_LIMIT
        return self.fused(
            "DynamicQuantizeMatMul",
            x,
            self.constant(np.rint(matrix / step).astype(np.int8)),
            self.constant(step.astype(np.float32)),
            "",
            self.constant(self.weights(f"{name}.bias")),
        )


def build_graph(weights: Callable[[str], np.ndarray], layers: Sequence[int]) -> bytes:
    """Serialise a graph from `tokens` (1, n) to the hidden states (1, n, width) after each of `layers`.

    Each residue's state is standardised to mean 0 and variance 1. Layers past the last one asked for are left out.
    """
    graph = _Builder(weights)
    table = weights("esm.embeddings.word_embeddings.weight") * np.float32(UNMASKED_SCALE)
    head_size = table.shape[1] // HEADS
    angles = np.outer(np.arange(MAX_TOKENS), 10000.0 ** (-np.arange(0, head_size, 2) / head_size))
    rotation = [
        graph.constant(np.zeros(1, np.int64)),
        *(graph.constant(wave(angles).astype(np.float32)) for wave in (np.cos, np.sin)),
    ]

    unit_gain = graph.constant(np.ones(table.shape[1], np.float32))
    x = graph.node("Gather", graph.constant(table), "tokens")
    for index in range(max(layers)):
        layer = f"esm.encoder.layer.{index}"
        normed = graph.norm(x, f"{layer}.attention.LayerNorm")
        query, key, value = (graph.dense(normed, f"{layer}.attention.self.{p}") for p in ("query", "key", "value"))
        query, key = (graph.fused("RotaryEmbedding", part, *rotation) for part in (query, key))
        attended = graph.fused("MultiHeadAttention", query, key, value, num_heads=HEADS)
        x = graph.node("Add", x, graph.dense(attended, f"{layer}.attention.output.dense"))
        hidden = graph.fused("Gelu", graph.dense(graph.norm(x, f"{layer}.LayerNorm"), f"{layer}.intermediate.dense"))
        x = graph.node("Add", x, graph.dense(hidden, f"{layer}.output.dense"))
        if index + 1 in layers:
            graph.node("LayerNormalization", x, unit_gain, epsilon=1e-5, output=f"layer{index + 1}")

    body = helper.make_graph(
        graph.nodes,
        "esm2",
        [helper.make_tensor_value_info("tokens", TensorProto.INT64, [1, "n"])],
        [helper.make_tensor_value_info(f"layer{n}", TensorProto.FLOAT, [1, "n", table.shape[1]]) for n in layers],
        graph.constants,
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(body, opset_imports=opsets, ir_version=9).SerializeToString()
