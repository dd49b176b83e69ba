"""Trains the bundled models."""

from dataclasses import replace

import numpy as np

from dbp.dataset import make_dataset, tabulate
from dbp.evaluation.folds import make_folds
from dbp.evaluation.metrics import measure
from dbp.evaluation.study import prepare
from dbp.fitting import fit_head, fit_model
from dbp.model import Model
from dbp.model_file import save_model
from dbp.paths import ASSETS
from dbp.protein import digest
from dbp.recipe import Recipe
from scripts import corpus
from scripts.public_data import STORE
from scripts.tables import chains

# Chosen by cross-validation on the training set, with families kept together.
RECIPES = {
    name: Recipe(descriptors, log2_gammas=dict.fromkeys(descriptors, 1), C=2.0, balanced=True)
    for name, descriptors in (("default", ("esm", "esm-sites")), ("accurate", ("esm-large", "esm-large-sites")))
}


def _save(model: Model) -> None:
    (ASSETS / "models").mkdir(exist_ok=True)
    save_model(replace(model, predicts_dna_binding=True), ASSETS / "models" / f"{model.name}.npz")


def build_paper() -> None:
    dataset = prepare(chains("pdb1075"), Recipe()).dataset
    about = f"The method of Qian et al. (2021): six descriptors, trained on {len(dataset):,} protein chains of PDB1075."
    _save(fit_model(dataset, Recipe(), make_folds(dataset, 5, "family"), "paper", about))


def build(name: str) -> None:
    recipe = RECIPES[name]
    chosen = corpus.training_set() if name == "default" else corpus.smaller_training_set()
    entries = sorted(chosen, key=lambda entry: digest(entry.protein.sequence))
    proteins = [entry.protein for entry in entries]
    dna, rna = np.array([[entry.binds_dna, entry.binds_rna] for entry in entries], int).T
    families = np.unique([entry.family for entry in entries], return_inverse=True)[1]
    dataset = make_dataset(name, proteins, dna, families, tabulate(proteins, recipe.descriptors, store=STORE))
    folds = make_folds(dataset, 5, "family")
    size = "35M" if name == "default" else "150M"
    about = (
        f"Views of the ESM-2 language model ({size} parameters), trained on {len(dataset):,} proteins from Swiss-Prot"
        " and the PDB."
    )
    stack = dataset.stack(recipe, keep=True)  # about 9 GB
    model = fit_model(dataset, recipe, folds, name, about, stack=stack)

    model.heads["rna"] = fit_head(stack, list(range(len(stack))), rna, recipe, folds)
    for name, labels in (("main", dna), ("rna", rna)):
        head = model.heads[name]
        print(name, measure(labels, head.calibration.log_odds(head.held_out)), head.machine.weights.round(3))
    _save(model)
