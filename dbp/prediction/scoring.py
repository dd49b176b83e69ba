"""One batch of proteins through a model."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from dbp.core.calibration import logistic
from dbp.descriptors import DESCRIPTORS
from dbp.descriptors.compute import describe
from dbp.errors import DbpError
from dbp.esm.store import EmbeddingStore
from dbp.model import Model
from dbp.model_file import load_model
from dbp.progress import Progress, silent
from dbp.protein import Protein, digest, has_his_tag

COLUMNS = ("id", "length", "probability", "prediction", "model", "note")


@dataclass(frozen=True)
class Calling:
    """How a score becomes a probability and a call."""

    share: float = 0.5  # of positives, among proteins like these
    threshold: float = 0.5

    def __post_init__(self) -> None:
        if not (0 < self.share < 1 and 0 <= self.threshold <= 1):
            raise DbpError("The share must be between 0 and 1, and the threshold from 0 to 1.")

    def probability(self, log_odds: float) -> float:
        """Rounded as it is shown, so that a call always agrees with the number beside it."""
        return round(float(logistic(log_odds, self.share)), 4)


def _empty() -> np.ndarray:
    return np.empty(0)


@dataclass(slots=True)
class Prediction:
    """All that a model says of one record. `log_odds` is None for a skipped one."""

    protein: Protein
    head: str = "main"
    log_odds: float | None = None  # where half of all proteins are positive
    decision: float = 0.0
    shares: np.ndarray = field(default_factory=_empty)
    neighbours: np.ndarray = field(default_factory=_empty)
    similarities: np.ndarray = field(default_factory=_empty)
    place: np.ndarray = field(default_factory=_empty)
    in_training: bool = False
    unfamiliar: bool = False
    site_logits: np.ndarray | None = None
    rna_log_odds: float | None = None
    paper_log_odds: float | None = None


def score(
    proteins: Sequence[Protein], model: Model, progress: Progress = silent, store: EmbeddingStore | None = None
) -> list[Prediction]:
    """A prediction for each record. Profiles that the model has no use for are scored by `paper` beside it."""
    predictions = [Prediction(protein) for protein in proteins]
    groups: dict[str, list[Prediction]] = {}
    for prediction in predictions:
        protein = prediction.protein
        if model.recipe.needs_profiles and protein.profile is None and not protein.skipped:
            if "sequence" in model.heads:
                prediction.head = "sequence"
                prediction.protein = protein.noted("no profile, so scored from the sequence descriptors alone")
            else:
                prediction.protein = Protein(
                    protein.id, protein.sequence, protein.description, skipped="this model needs a profile"
                )
        if not prediction.protein.skipped:
            groups.setdefault(prediction.head, []).append(prediction)
    for head, group in groups.items():
        _fill(group, model, head, progress, store)

    with_profiles = [prediction for prediction in predictions if prediction.protein.profile is not None]
    if with_profiles and not model.recipe.needs_profiles:
        for prediction, paper in zip(
            with_profiles, score([p.protein for p in with_profiles], load_model("paper")), strict=True
        ):
            prediction.paper_log_odds = paper.log_odds
    return predictions


def _fill(
    predictions: list[Prediction], model: Model, head: str, progress: Progress, store: EmbeddingStore | None
) -> None:
    recipe = model.recipe
    names = [name for name in recipe.descriptors if head == "main" or not DESCRIPTORS[name].needs_profile]
    description = describe([prediction.protein for prediction in predictions], names, recipe.lags, progress, store)
    verdicts, *rna = model.judge(description.values, [head, *(["rna"] if "rna" in model.heads else [])])
    log_odds = model.heads[head].calibration.log_odds(verdicts.decisions)
    for row, prediction in enumerate(predictions):
        prediction.log_odds, prediction.decision = float(log_odds[row]), float(verdicts.decisions[row])
        prediction.shares, prediction.place = verdicts.shares[row], verdicts.places[row]
        prediction.neighbours, prediction.similarities = verdicts.neighbours[row], verdicts.similarities[row]
        prediction.in_training = digest(prediction.protein.sequence) in model.training_digests
        prediction.unfamiliar = bool(verdicts.unfamiliar[row]) and not prediction.in_training
        if description.site_logits:
            prediction.site_logits = description.site_logits[row]
        if rna:
            prediction.rna_log_odds = float(model.heads["rna"].calibration.log_odds(rna[0].decisions[row]))
        remarks = {
            "its His tag was left out of the score": model.gives_sites and has_his_tag(prediction.protein.sequence),
            "in the training set": prediction.in_training,
            "unlike anything in training, so less reliable": prediction.unfamiliar,
        }
        prediction.protein = prediction.protein.noted(*(remark for remark, holds in remarks.items() if holds))


def header(model: Model, has_profiles: bool) -> list[str]:
    extras = {
        "rna_probability": "rna" in model.heads,
        "paper_probability": has_profiles and not model.recipe.needs_profiles,
    }
    return [*COLUMNS, *(column for column, shown in extras.items() if shown), "description"]


def table_row(
    prediction: Prediction, model: Model, calling: Calling, columns: Sequence[str]
) -> list[str | float | None]:
    protein = prediction.protein
    cells: dict[str, str | float] = {"id": protein.id, "note": protein.remarks, "description": protein.description}
    if prediction.log_odds is not None:
        probability = calling.probability(prediction.log_odds)
        cells |= {"length": len(protein.sequence), "probability": probability}
        cells |= {"prediction": int(probability >= calling.threshold), "model": model.name}
    if prediction.rna_log_odds is not None:
        cells["rna_probability"] = calling.probability(prediction.rna_log_odds)
    if prediction.paper_log_odds is not None:
        cells["paper_probability"] = calling.probability(prediction.paper_log_odds)
    return [cells.get(column) for column in columns]
