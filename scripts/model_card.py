"""Scores the bundled models on the test sets, beside BLAST's best hit, and writes the model card's table."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from dbp.core.calibration import logistic
from dbp.descriptors.compute import batches
from dbp.evaluation import metrics
from dbp.io.export import save_table
from dbp.model_card import ACCURACY, CARD
from dbp.model_file import load_model
from dbp.prediction.scoring import Prediction, score
from dbp.protein import Protein, digest
from scripts import aligners, public_data

MODELS = ("default", "accurate", "paper")
BLAST = "BLAST"
PAGE = public_data.ROOT / "docs" / "model-card.md"


@dataclass(frozen=True)
class Figure:
    test: str
    rows: int
    statistic: Callable[[np.ndarray], float]  # of some of the rows, for the bootstrap
    draws: int = 1000


def _predict(proteins: list[Protein], model: str) -> list[Prediction]:
    return [p for batch in batches(proteins) for p in score(batch, load_model(model), store=public_data.STORE)]


def _blast(proteins: list[Protein]) -> np.ndarray:
    """The best hit's bit score in UniSwiss train, signed by its label; -1 with no hit."""
    training, labels = public_data.uniswiss("train")
    label_of = {digest(protein.sequence): label for protein, label in zip(training, labels, strict=True)}
    hits = aligners.best_blast_hits((p.sequence for p in proteins), (p.sequence for p in training))
    found = (hits.get(digest(protein.sequence)) for protein in proteins)
    return np.array([(1 if label_of[hit[0]] else -1) * hit[1] if hit else -1.0 for hit in found])


def _scores(proteins: list[Protein], model: str) -> np.ndarray:
    return _blast(proteins) if model == BLAST else np.array([p.log_odds for p in _predict(proteins, model)])


def _figure(
    test: str, measure: Callable[[np.ndarray, np.ndarray], float], labels: np.ndarray, scores: np.ndarray
) -> Figure:
    return Figure(test, len(labels), lambda rows: measure(labels[rows], scores[rows]))


def _mcc(labels: np.ndarray, scores: np.ndarray) -> float:
    return metrics.mcc(labels, scores >= 0)


def _accuracy(labels: np.ndarray, scores: np.ndarray) -> float:
    return float(((scores >= 0) == labels).mean())


def _figures(model: str) -> Iterator[Figure]:
    proteins, labels = public_data.uniswiss("test")
    scores, orphan = _scores(proteins, model), _blast(proteins) == -1
    yield _figure("UniSwiss test, MCC", _mcc, labels, scores)
    yield _figure(ACCURACY, _accuracy, labels, scores)
    yield _figure("UniSwiss test, AUC", metrics.auc, labels, scores)
    yield _figure("Its proteins with no BLAST hit, MCC", _mcc, labels[orphan], scores[orphan])
    if model != BLAST:
        yield _figure("UniSwiss test, expected calibration error", metrics.calibration_error, labels, logistic(scores))

    proteins, dna, rna = public_data.ecoli_test()
    scores, rna_only = _scores(proteins, model), (rna == 1) & (dna == 0)
    yield _figure("E. coli, average precision", metrics.average_precision, dna, scores)
    yield _figure("E. coli RNA-only binders called DNA-binding", _accuracy, rna[rna_only], scores[rna_only])
    if model != BLAST:
        for name, measure in (("precision", _precision), ("recall", lambda y, s: metrics.measure(y, s).sn)):
            yield _figure(f"E. coli at --share 0.1, {name}", measure, dna, scores + np.log(0.1 / 0.9))
        yield _figure(
            "E. coli at --share 0.1, expected calibration error", metrics.calibration_error, dna, logistic(scores, 0.1)
        )
    if model in (BLAST, "paper"):  # both have seen relatives of PDB186, and neither scores RNA or residues
        return
    yield _figure(
        "E. coli RNA-binding keyword, AUC",
        metrics.auc,
        rna,
        np.array([p.rna_log_odds for p in _predict(proteins, model)]),
    )

    proteins, labels = public_data.pdb("pdb186")
    yield _figure("PDB186, relatives kept out of training, MCC", _mcc, labels, _scores(proteins, model))

    chains, marks = zip(*public_data.binding_sites("test_129"), strict=True)
    tracks = [np.asarray(prediction.site_logits) for prediction in _predict(list(chains), model)]

    def residue_auc(rows: np.ndarray) -> float:
        return metrics.auc(np.concatenate([marks[row] for row in rows]), np.concatenate([tracks[row] for row in rows]))

    yield Figure("Test_129 binding residues, AUC", len(chains), residue_auc, draws=300)


def _precision(labels: np.ndarray, scores: np.ndarray) -> float:
    return float(labels[scores >= 0].sum() / max((scores >= 0).sum(), 1))


def build(models: tuple[str, ...] = MODELS) -> None:
    rows, cells = [], dict[tuple[str, int], dict[str, str]]()
    for model in (*models, BLAST):
        for figure in _figures(model):
            everything = np.arange(figure.rows)
            value, (low, high) = (
                figure.statistic(everything),
                metrics.bootstrap(figure.statistic, everything, figure.draws),
            )
            rows.append([figure.test, model, figure.rows, *(round(float(number), 4) for number in (value, low, high))])
            cells.setdefault((figure.test, figure.rows), {})[model] = f"{value:.3f} ({low:.2f}-{high:.2f})"
    save_table(CARD, ["test", "model", "n", "value", "low", "high"], rows)

    lines = [["Test", "n", *(f"`{model}`" for model in models), "BLAST's best hit"], ["---"] * (len(models) + 3)]
    lines += [[test, f"{n:,}", *(row.get(model, "") for model in (*models, BLAST))] for (test, n), row in cells.items()]
    table = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    print(table)
    PAGE.write_text(re.sub(r"(?m)^\| Test \| n \|.*\n(\|.*\n)*", table, PAGE.read_text("utf-8")), "utf-8")
