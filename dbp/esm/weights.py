"""Finding or fetching the published weights, and keeping the graph that is built from them."""

import hashlib
import io
import os
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from dbp.errors import DbpError
from dbp.esm.catalogue import Checkpoint
from dbp.io.atomic import write_bytes
from dbp.paths import cache_folder
from dbp.progress import Progress, silent

_FILE = "model.safetensors"
_GRAPH_VERSION = 1  # raise it when build_graph changes


def graph_bytes(checkpoint: Checkpoint, progress: Progress = silent) -> bytes:
    """The ONNX graph: from the cache if it is there and whole, or else built, and kept if the cache can be written."""
    layers = "-".join(map(str, checkpoint.layers))
    kept = cache_folder() / f"{checkpoint.name}-{checkpoint.sha256[:8]}-{layers}-v{_GRAPH_VERSION}.graph"
    with suppress(OSError), open(kept, "rb") as file:
        checksum, graph = file.read(4), file.read()
        if graph and checksum == _checksum(graph):
            return graph

    from safetensors import safe_open

    from dbp.esm.graph import build_graph

    with safe_open(weights_file(checkpoint, progress), "numpy") as tensors:
        graph = build_graph(tensors.get_tensor, checkpoint.layers)
    with suppress(OSError):
        kept.parent.mkdir(parents=True, exist_ok=True)
        write_bytes(kept, _checksum(graph) + graph)
    return graph


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4, "big")


def weights_file(checkpoint: Checkpoint, progress: Progress = silent) -> Path:
    """The verified safetensors file, from the folder in DBP_WEIGHTS if that is set, and else from Hugging Face."""
    if folder := os.environ.get("DBP_WEIGHTS"):
        candidates = sorted(Path(folder).rglob("*.safetensors"))
        if found := next((path for path in candidates if _is_published(path, checkpoint)), None):
            return found
        raise DbpError(
            f"{folder} holds no whole copy of {checkpoint.repository}'s {_FILE}. "
            f"Get it from https://huggingface.co/{checkpoint.repository} and put it there."
        )
    for again in (False, True):
        path = _download(checkpoint, progress, again)
        if _is_published(path, checkpoint):
            return path
    raise DbpError(f"The download of {checkpoint.repository} does not match its published checksum. Try again later.")


def _is_published(path: Path, checkpoint: Checkpoint) -> bool:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == checkpoint.sha256


def _download(checkpoint: Checkpoint, progress: Progress, again: bool) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache
    from tqdm import tqdm

    class Reporter(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(total=options.get("total"), initial=options.get("initial", 0), file=io.StringIO())

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress(f"Downloading {checkpoint.repository} (MB)", int(self.n) // 10**6, checkpoint.megabytes)

    cached = try_to_load_from_cache(checkpoint.repository, _FILE)
    if isinstance(cached, str) and not again:
        return Path(cached)
    try:
        get_hf_file_metadata(hf_hub_url(checkpoint.repository, _FILE))  # fails at once offline; the download retries
        return Path(hf_hub_download(checkpoint.repository, _FILE, force_download=again, tqdm_class=Reporter))
    except Exception as error:  # the hub, its HTTP client and its transfer library share no narrower base
        raise DbpError(
            f"The language model {checkpoint.repository} ({checkpoint.megabytes} MB) could not be downloaded "
            f"({type(error).__name__}). Check the network and the free disk space, and run `dbp download`. Or copy its "
            f"{_FILE} from https://huggingface.co/{checkpoint.repository} into a folder, and name that with --weights "
            "or DBP_WEIGHTS. The `paper` model (--model paper) and the bundled examples need no download."
        ) from error
