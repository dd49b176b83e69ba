"""Embedding many proteins on all cores."""

from collections.abc import Sequence
from contextlib import closing

from dbp.esm.catalogue import Checkpoint
from dbp.esm.encoder import load_encoder, windows
from dbp.esm.pooling import Embedding, join_windows, pool_window
from dbp.esm.store import EmbeddingStore
from dbp.parallel import thread_map
from dbp.paths import ASSETS
from dbp.progress import Progress, silent

STAGE = "Reading residues with the language model"
EXAMPLES = EmbeddingStore(ASSETS / "examples" / "embeddings")  # so that the examples need no download


def embed(
    sequences: Sequence[str], checkpoint: Checkpoint, progress: Progress = silent, store: EmbeddingStore | None = None
) -> list[Embedding]:
    found: dict[str, Embedding] = {}
    pieces: dict[str, list[str]] = {}
    for sequence in dict.fromkeys(sequences):
        if kept := EXAMPLES.get(checkpoint, sequence) or (store and store.get(checkpoint, sequence)):
            found[sequence] = kept
        else:
            pieces[sequence] = windows(sequence)
    if pieces:
        encoder = load_encoder(checkpoint, progress)
        # Longest first, so that the cores finish together.
        order = sorted(pieces, key=lambda sequence: -len(pieces[sequence][0]))
        tasks = [window for sequence in order for window in pieces[sequence]]
        done, total = 0, sum(map(len, tasks))
        with closing(thread_map(lambda window: pool_window(checkpoint, encoder.states(window)), tasks)) as results:
            for sequence in order:
                pooled = []
                for window in pieces[sequence]:
                    pooled.append(next(results))
                    done += len(window)
                    progress(STAGE, done, total)
                found[sequence] = join_windows(checkpoint, sequence, pooled)
                if store:
                    store.put(checkpoint, sequence, found[sequence])
    return [found[sequence] for sequence in sequences]
