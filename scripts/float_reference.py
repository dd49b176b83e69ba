"""ESM-2 in transformers, as the reference for the int8 encoder. Running it rewrites the tests' vectors."""

from functools import cache
from typing import Any

import numpy as np
import torch
from transformers import AutoTokenizer, EsmModel

from dbp.esm.catalogue import CHECKPOINTS, Checkpoint
from dbp.esm.encoder import windows
from dbp.esm.pooling import Embedding, join_windows, pool_window
from dbp.examples import EXAMPLE_FASTA
from dbp.io.reading import read_proteins
from scripts.public_data import ROOT


@cache
def published(checkpoint: Checkpoint, dtype: torch.dtype = torch.float32) -> tuple[Any, Any]:
    model = EsmModel.from_pretrained(checkpoint.repository, add_pooling_layer=False, dtype=dtype)
    return AutoTokenizer.from_pretrained(checkpoint.repository), model.eval()


@torch.inference_mode()
def float_embedding(checkpoint: Checkpoint, sequence: str) -> Embedding:
    tokenizer, model = published(checkpoint)
    states: list[np.ndarray] = []

    def keep(module: Any, inputs: Any, output: Any) -> None:
        hidden = (output[0] if isinstance(output, tuple) else output)[0, 1:-1]
        states.append(torch.nn.functional.layer_norm(hidden, hidden.shape[1:]).numpy())

    hooks = [model.encoder.layer[layer - 1].register_forward_hook(keep) for layer in checkpoint.layers]
    pooled = []
    for window in windows(sequence):
        states.clear()
        model(**tokenizer(window, return_tensors="pt"))
        pooled.append(pool_window(checkpoint, states))
    for hook in hooks:
        hook.remove()
    return join_windows(checkpoint, sequence, pooled)


if __name__ == "__main__":
    data = ROOT / "tests" / "data"
    sequences = [
        p.sequence for p in read_proteins([data / "inputs" / "fasta" / "reference.fasta", EXAMPLE_FASTA]).proteins
    ]
    sequences.append("".join(sequences[:11]))  # two windows
    views: dict[str, Any] = {
        name: np.array([float_embedding(checkpoint, s).views for s in sequences], np.float16)
        for name, checkpoint in CHECKPOINTS.items()
    }
    np.savez_compressed(data / "float32_views.npz", sequences=sequences, **views)
