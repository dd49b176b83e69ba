"""A model as one npz file: plain arrays and a JSON header. Loading one runs no code."""

import io
import json
import zipfile
from collections.abc import Mapping
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from typing import IO, Any

import numpy as np

from dbp import limits
from dbp.core.calibration import Calibration
from dbp.core.settings import Machine
from dbp.descriptors import DESCRIPTORS
from dbp.errors import DbpError, LimitError
from dbp.io.atomic import write_bytes
from dbp.io.unpack import Source, Upload, name_of
from dbp.model import Head, Model
from dbp.paths import ASSETS
from dbp.recipe import Recipe
from dbp.scaling import Scaler

FORMAT, VERSION = "dbp-model", 1
BUNDLED_MODELS = ("default", "accurate", "paper")


def model_bytes(model: Model) -> bytes:
    recipe = model.recipe
    # Every default is written out, so that the file does not change meaning if one of them does.
    explicit = recipe.but(
        log2_gammas={name: recipe.log2_gamma(name) for name in recipe.descriptors},
        lags={name: lag for name in recipe.descriptors if (lag := recipe.lag(name))},
    )
    header: dict[str, Any] = {"format": FORMAT, "version": VERSION, "name": model.name, "about": model.about}
    header |= {"predicts_dna_binding": model.predicts_dna_binding, "recipe": asdict(explicit), "views": {}, "heads": {}}
    arrays = {"ids": model.ids, "digests": model.digests, "labels": model.labels}
    for view, scaler, codes in zip(recipe.views(), model.scalers, model.codes, strict=True):
        header["views"][view.name] = {"step": scaler.step}
        arrays |= {
            f"{view.name}.offset": scaler.offset,
            f"{view.name}.factor": scaler.factor,
            f"{view.name}.codes": codes,
        }
    for name, head in model.heads.items():
        header["heads"][name] = {"intercept": head.machine.intercept, "familiar": head.familiar} | asdict(
            head.calibration
        )
        arrays |= {f"{name}.weights": head.machine.weights, f"{name}.coefficients": head.machine.coefficients}
        arrays |= {f"{name}.{part}": getattr(head, part) for part in ("held_out", "axes", "origin", "places")}
    buffer = io.BytesIO()
    np.savez_compressed(
        buffer, allow_pickle=False, header=np.frombuffer(json.dumps(header).encode(), np.uint8), **arrays
    )
    return buffer.getvalue()


def save_model(model: Model, path: str | Path) -> None:
    write_bytes(path, model_bytes(model))


def load_model(source: Source | Model = "default") -> Model:
    """A bundled model by name, or a saved one, which then goes by its file's name."""
    if isinstance(source, Model):
        return source
    if isinstance(source, str) and source in BUNDLED_MODELS:
        return _bundled(source)
    if not isinstance(source, Upload) and not Path(source).is_file():
        raise DbpError(f"There is no model {source}. Name one of {', '.join(BUNDLED_MODELS)}, or a saved .npz file.")
    file = io.BytesIO(source.data) if isinstance(source, Upload) else Path(source)
    return replace(_read(file, name_of(source)), name=name_of(source))


@cache
def _bundled(name: str) -> Model:
    return _read(ASSETS / "models" / f"{name}.npz", name)


def _read(file: Path | IO[bytes], name: str) -> Model:
    try:
        with zipfile.ZipFile(file) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > limits.MODEL_BYTES:
                raise LimitError(
                    f"{name} unpacks to more than the limit of {limits.MODEL_BYTES // limits.MB:,} MB for a model."
                )
            header = json.loads(_array(archive, "header").tobytes())
            _require(header["format"] == FORMAT and header["version"] >= 1)
            if header["version"] > VERSION:
                raise LimitError(
                    f"{name} was saved by a newer dbp, in format version {header['version']:d}. "
                    f"This one reads up to version {VERSION}: upgrade dbp."
                )
            return _assemble(header, archive)
    except (LimitError, PermissionError):
        raise
    except Exception as error:  # zip, npy and JSON readers each have many ways to fail on a foreign file
        raise DbpError(
            f"{name} is not a dbp model, or is damaged. Give an .npz file that `dbp train` or the app saved."
        ) from error


def _require(holds: bool | np.bool_) -> None:
    if not holds:
        raise ValueError("the parts of the model do not fit together")


def _array(archive: zipfile.ZipFile, key: str) -> np.ndarray:
    """Read from the bytes that are there, so that a forged shape cannot claim memory."""
    data = archive.read(f"{key}.npy")
    stream = io.BytesIO(data)
    _require(np.lib.format.read_magic(stream) == (1, 0))
    shape, by_column, dtype = np.lib.format.read_array_header_1_0(stream)
    return np.frombuffer(data, dtype, offset=stream.tell()).reshape(shape, order="F" if by_column else "C")


def _assemble(header: Mapping[str, Any], archive: zipfile.ZipFile) -> Model:
    def array(key: str, kind: str, *shape: int) -> np.ndarray:
        values = _array(archive, key)
        _require(values.dtype.kind == kind and values.shape == shape)
        _require(kind != "f" or np.isfinite(values).all())
        return values

    def number(value: float) -> float:
        _require(np.isfinite(float(value)))
        return float(value)

    recipe = Recipe(**header["recipe"])
    views, n = recipe.views(), len(_array(archive, "labels"))
    labels = array("labels", "i", n)
    _require(list(header["views"]) == [view.name for view in views] and set(labels.tolist()) == {0, 1})
    _require("main" in header["heads"])
    scalers, codes = [], []
    for view in views:
        width = len(range(DESCRIPTORS[view.descriptor].width(recipe.lag(view.descriptor)))[view.columns])
        offset, factor = (array(f"{view.name}.{part}", "f", width) for part in ("offset", "factor"))
        scalers.append(Scaler(offset, factor, number(header["views"][view.name]["step"])))
        codes.append(array(f"{view.name}.codes", "i", n, width))
    heads = {
        name: Head(
            Machine(
                array(f"{name}.weights", "f", len(views)),
                array(f"{name}.coefficients", "f", n),
                number(facts["intercept"]),
            ),
            Calibration(number(facts["slope"]), number(facts["offset"])),
            array(f"{name}.held_out", "f", n),
            number(facts["familiar"]),
            array(f"{name}.axes", "f", n, 2),
            array(f"{name}.origin", "f", 2),
            array(f"{name}.places", "f", n, 2),
        )
        for name, facts in header["heads"].items()
    }
    names = str(header["name"]), str(header["about"])
    proteins = array("ids", "U", n), array("digests", "U", n), labels
    return Model(*names, recipe, scalers, codes, *proteins, heads, bool(header["predicts_dna_binding"]))
