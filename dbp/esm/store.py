"""Embeddings kept on disk, one small file a protein. A store that cannot be read or written only costs time."""

import io
import zlib
from contextlib import suppress
from pathlib import Path

import numpy as np

from dbp.esm.catalogue import Checkpoint
from dbp.esm.pooling import Embedding
from dbp.io.atomic import write_bytes
from dbp.paths import cache_folder
from dbp.protein import digest

KEPT_FILES = 60_000  # about 1 GB


class EmbeddingStore:
    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or cache_folder() / "embeddings"

    def _path(self, checkpoint: Checkpoint, sequence: str) -> Path:
        definition = " ".join([checkpoint.sha256, *(pooling.name for pooling in checkpoint.poolings)])
        return self.folder / f"{checkpoint.name}-{digest(definition + sequence)}.bin"

    def get(self, checkpoint: Checkpoint, sequence: str) -> Embedding | None:
        try:
            values = np.load(io.BytesIO(zlib.decompress(self._path(checkpoint, sequence).read_bytes())))
        except (OSError, zlib.error):  # zlib's checksum finds damage
            return None
        return Embedding(values[: -len(sequence)].reshape(-1, checkpoint.width), values[-len(sequence) :])

    def put(self, checkpoint: Checkpoint, sequence: str, embedding: Embedding) -> None:
        buffer = io.BytesIO()
        np.save(buffer, np.concatenate([embedding.views.ravel(), embedding.site_logits]))
        with suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            write_bytes(self._path(checkpoint, sequence), zlib.compress(buffer.getvalue(), 0), durable=False)

    def trim(self) -> None:
        """Drop the oldest files past KEPT_FILES."""
        with suppress(OSError):
            files = list(self.folder.glob("*.bin"))
            if len(files) > KEPT_FILES:
                for path in sorted(files, key=lambda path: path.stat().st_mtime)[:-KEPT_FILES]:
                    path.unlink()
