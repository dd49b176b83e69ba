"""From a stretch of residues to the language model's state for each."""

import threading

import numpy as np

from dbp.esm.catalogue import Checkpoint
from dbp.esm.weights import graph_bytes
from dbp.progress import Progress, silent
from dbp.protein import ascii_codes, letter_table, without_his_tag

WINDOW = 1022
_START, _END = 0, 2
_TOKENS = letter_table("LAGVSERTIDPKQNFYMHWC") + 4  # any other letter becomes ESM-2's X, token 24


def windows(sequence: str) -> list[str]:
    """The sequence, less any His tag, in the fewest equal pieces that the model can take."""
    core = sequence[without_his_tag(sequence)]
    count = -(-len(core) // WINDOW)
    return [core[len(core) * k // count : len(core) * (k + 1) // count] for k in range(count)]


def tokens(window: str) -> np.ndarray:
    return np.concatenate([[_START], _TOKENS[ascii_codes(window)], [_END]]).astype(np.int64)[None]


class Encoder:
    """Runs one window at a time on the calling thread, so that no result depends on any other protein."""

    def __init__(self, checkpoint: Checkpoint, progress: Progress = silent) -> None:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # a plan for each length would be kept for ever
        graph = graph_bytes(checkpoint, progress)
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

    def states(self, window: str) -> list[np.ndarray]:
        """A (length, width) array for each of the checkpoint's layers."""
        return [layer[0, 1:-1] for layer in self._session.run(None, {"tokens": tokens(window)})]


_loaded: dict[Checkpoint, Encoder] = {}
_loading = threading.Lock()


def load_encoder(checkpoint: Checkpoint, progress: Progress = silent) -> Encoder:
    with _loading:
        if checkpoint not in _loaded:
            _loaded[checkpoint] = Encoder(checkpoint, progress)
        return _loaded[checkpoint]
