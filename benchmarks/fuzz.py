"""Coverage-guided fuzzing of the readers: python -m benchmarks.fuzz TARGET -max_total_time=60

Any exception but a DbpError is a fault.
"""

import io
import sys
import zipfile
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import atheris

with atheris.instrument_imports(include=["dbp"]):
    from dbp.errors import DbpError
    from dbp.io.labels import read_labelled
    from dbp.io.reading import read_proteins
    from dbp.io.unpack import Upload
    from dbp.model_file import load_model
    from dbp.prediction.scoring import score
    from dbp.prediction.variants import apply_edits

from benchmarks.common import SCRATCH
from scripts.public_data import ROOT

INPUTS, SAVED = ROOT / "tests" / "data" / "inputs", ROOT / "tests" / "data" / "models" / "version1.npz"
REFERENCE = Upload("reference", (INPUTS / "fasta" / "reference.fasta").read_bytes())
PROTEINS = read_proteins(REFERENCE).proteins
with zipfile.ZipFile(SAVED) as saved:
    PARTS = {name: saved.read(name) for name in saved.namelist()}


def _model_part(file: Upload) -> None:
    """The first byte picks a member to replace, so that damage gets past the zip's checksums."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for number, (name, content) in enumerate(PARTS.items()):
            archive.writestr(name, file.data[1:] if file.data[:1] == bytes([number]) else content)
    model = load_model(Upload("model", buffer.getvalue()))
    if "sequence" in model.heads:
        model.expected(head="sequence")
    score([], model)


TARGETS: dict[str, Callable[[Upload], Any]] = {
    "fasta": read_proteins,
    "pssm": lambda file: read_proteins(REFERENCE, file),
    "labels": lambda file: read_labelled(REFERENCE, labels=file),
    "table": lambda file: read_labelled(labels=file),
    "headers": read_labelled,
    "edits": lambda file: apply_edits(PROTEINS[0], file.data.decode(errors="replace")),
    "model": _model_part,
}


def _seeds(target: str) -> list[bytes]:
    if target == "model":
        return [bytes([number]) + content for number, content in enumerate(PARTS.values()) if len(content) < 8_000]
    if target == "edits":
        return [b"S2A, del 3-5; keep 1..60 p.Met1Ala"]
    folder = INPUTS / (target if target in ("fasta", "pssm") else "labels")
    return [path.read_bytes() for path in folder.rglob("*") if path.is_file()]


def _one(data: bytes) -> None:
    with suppress(DbpError):
        TARGETS[sys.argv[1]](Upload("input", data))


if __name__ == "__main__":
    for number, seed in enumerate(_seeds(sys.argv[1])):
        (SCRATCH / str(number)).write_bytes(seed)
    atheris.Setup([sys.argv[0], str(SCRATCH), "-max_len=16000", "-timeout=10", *sys.argv[2:]], _one)
    atheris.Fuzz()
