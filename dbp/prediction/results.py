"""Predictions held in memory, with their tables and explanations."""

import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from dbp.descriptors.compute import batches
from dbp.errors import DbpError
from dbp.esm.embedding import STAGE
from dbp.io.export import Row, save_table
from dbp.model import Model
from dbp.prediction import sites
from dbp.prediction.scoring import Calling, Prediction, header, score, table_row
from dbp.prediction.variants import apply_edits
from dbp.progress import Progress, part_of, silent
from dbp.protein import Batch, Protein, residues_in

if TYPE_CHECKING:
    import pandas as pd

SCORING = "Scoring residues"
_UNIPROT = re.compile(r"(?:^|\|)([OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z\d]{2}\d){1,2})(?:$|[|.-])")
_PDB = re.compile(r"(\d[A-Za-z\d]{3})(?:_?\w)?(?:\|.*)?")


@dataclass
class Tally:
    records: int = 0
    scored: int = 0
    positive: int = 0

    def looks_like_a_proteome(self, share: float) -> bool:
        """Many proteins, with far fewer calls than `share` would give."""
        return share > 0.3 and self.scored >= 500 and self.positive < 0.3 * self.scored


@dataclass(frozen=True)
class WhatIf:
    original: Prediction
    variant: Prediction
    positions: np.ndarray  # of the variant's residues in the original


@dataclass(frozen=True)
class Results:
    model: Model
    batch: Batch
    predictions: list[Prediction]  # one for each record, in input order
    calling: Calling

    @property
    def notes(self) -> list[str]:
        """About whole files. Those about a record are in its row."""
        return self.batch.notes

    @cached_property
    def has_profiles(self) -> bool:
        return any(protein.profile is not None for protein in self.batch.proteins)

    @property
    def header(self) -> list[str]:
        return header(self.model, self.has_profiles)

    def rows(self) -> Iterator[Row]:
        columns = self.header
        return (table_row(prediction, self.model, self.calling, columns) for prediction in self.predictions)

    def table(self) -> "pd.DataFrame":
        import pandas as pd

        types = {column: float for column in self.header if column.endswith("probability")}
        return pd.DataFrame(self.rows(), columns=self.header).astype(types | {"length": "Int64", "prediction": "Int64"})

    def save(self, path: str | Path) -> None:
        save_table(path, self.header, self.rows())

    def __getitem__(self, id: str) -> Prediction:
        found = next((p for p in self.predictions if p.protein.id == id), None)
        if found is None:
            raise KeyError(id)
        return found

    def probability(self, prediction: Prediction) -> float:
        if prediction.log_odds is None:
            raise DbpError(f"{prediction.protein.id} was not scored: {prediction.protein.skipped}.")
        return self.calling.probability(prediction.log_odds)

    def positives(self) -> list[Protein]:
        scored = (p for p in self.predictions if p.log_odds is not None)
        return [p.protein for p in scored if self.probability(p) >= self.calling.threshold]

    def regions(self, prediction: Prediction) -> list[sites.Region]:
        return sites.regions(prediction, self.model, self.calling)

    def explain(self, prediction: Prediction) -> dict[str, Any]:
        """Why, like what and where, as plain values. The kernels' shares and the intercept add up to `decision`."""
        probability, machine = self.probability(prediction), self.model.heads[prediction.head].machine
        kernels = zip(self.model.recipe.views(), machine.weights.tolist(), prediction.shares.tolist(), strict=True)
        ids, labels = (values[prediction.neighbours].tolist() for values in (self.model.ids, self.model.labels))
        return dict(zip(self.header, table_row(prediction, self.model, self.calling, self.header), strict=True)) | {
            "probability": probability,
            "decision": prediction.decision,
            "intercept": machine.intercept,
            "kernels": [
                {"name": v.name, "title": v.title, "weight": w, "share": share} for v, w, share in kernels if w
            ],
            "in_training": prediction.in_training,
            "unfamiliar": prediction.unfamiliar,
            "neighbours": [
                {"id": id, "label": label, "similarity": similarity, "link": entry_link(id)}
                for id, label, similarity in zip(ids, labels, prediction.similarities.tolist(), strict=True)
            ],
            "map": prediction.place.tolist(),
            "regions": [asdict(region) for region in self.regions(prediction)],
        }

    def what_if(self, prediction: Prediction, edits: str, progress: Progress = silent) -> WhatIf:
        """No profile exists for a variant, so a model that uses profiles compares both without one."""
        variant = apply_edits(prediction.protein, edits)
        if self.model.recipe.needs_profiles:
            if "sequence" not in self.model.heads:
                raise DbpError("This model needs a profile, and there is none for an edited sequence.")
            prediction = score([replace(prediction.protein, profile=None)], self.model, progress)[0]
        return WhatIf(prediction, score([variant.protein], self.model, progress)[0], variant.positions)


def entry_link(id: str) -> str | None:
    if accession := _UNIPROT.search(id):
        return f"https://www.uniprot.org/uniprotkb/{accession[1]}"
    code = _PDB.fullmatch(id)
    return f"https://www.rcsb.org/structure/{code[1].upper()}" if code and not code[1].isdigit() else None


def predict_batch(batch: Batch, model: Model, calling: Calling, progress: Progress = silent) -> Results:
    predictions: list[Prediction] = []
    done, total = 0, residues_in(batch.proteins)
    for proteins in batches(batch.proteins):
        predictions += score(proteins, model, part_of(progress, SCORING, done, residues_in(proteins), total, STAGE))
        done += residues_in(proteins)
        progress(SCORING, done, total)
    return Results(model, batch, predictions, calling)
