"""One function for each command. Files are paths or `Upload`s; a refusal is a `DbpError`."""

from typing import TYPE_CHECKING, Any

from dbp.descriptors import DESCRIPTORS
from dbp.descriptors.table import feature_header, feature_rows
from dbp.esm.store import EmbeddingStore
from dbp.esm.weights import graph_bytes
from dbp.io.labels import Labelled
from dbp.io.reading import Sources, read_proteins
from dbp.io.unpack import Source
from dbp.model import Model
from dbp.model_file import load_model
from dbp.prediction.results import Results, predict_batch
from dbp.prediction.scoring import Calling
from dbp.progress import Progress, silent
from dbp.recipe import Recipe

if TYPE_CHECKING:
    import pandas as pd

    from dbp.evaluation.study import Study


def predict(
    fasta: Sources,
    pssm: Sources = (),
    model: Source | Model = "default",
    share: float = 0.5,
    threshold: float = 0.5,
    progress: Progress = silent,
) -> Results:
    """Score every record. `share` is the share of binders to expect among such proteins: about 0.1 in a proteome."""
    return predict_batch(read_proteins(fasta, pssm), load_model(model), Calling(share, threshold), progress)


def features(fasta: Sources, feature: str, pssm: Sources = (), lag: int | None = None) -> "pd.DataFrame":
    """One descriptor's values, with a row for each record; NaN where it was skipped. `attrs["notes"]` says why."""
    import pandas as pd

    batch, notes = read_proteins(fasta, pssm), list[str]()
    header = feature_header(feature, lag)
    table = (
        pd.DataFrame(feature_rows(batch.proteins, feature, lag, notes.append), columns=header)
        .set_index("id")
        .astype(float)
    )
    table.attrs["notes"] = batch.notes + notes
    return table


def evaluate(
    labelled: Labelled,
    model: Source | Model | None = None,
    cv: int | str = 5,
    progress: Progress = silent,
    **options: Any,
) -> "Study":
    """Cross-validate on labelled proteins, with the options of `train`; or score a ready `model` on them."""
    from dbp.evaluation import study

    if model is not None:
        return study.score_model(load_model(model), labelled, progress=progress)
    return study.cross_validate(*_prepared(labelled, progress, cv=cv, **options), progress)


def train(labelled: Labelled, test: Labelled | None = None, progress: Progress = silent, **options: Any) -> "Study":
    """Cross-validate, then fit on everything. The result's `model` goes to `predict` and `save_model`.

    Options: features, family, lam, C, weighting, balanced, log2_gammas, lags; cv, folds, seed, tune, soften.
    """
    from dbp.evaluation import study

    return study.train(*_prepared(labelled, progress, test=test, **options), progress)


def _prepared(
    labelled: Labelled,
    progress: Progress,
    features: Any = None,
    relatives: bool = False,
    test: Labelled | None = None,
    **options: Any,
) -> tuple[Any, Recipe, Any]:
    from dbp.evaluation.audit import is_unbalanced
    from dbp.evaluation.study import Plan, default_descriptors, prepare

    given = {name: value for name, value in options.items() if value is not None}
    plan = Plan(**{name: given.pop(name) for name in vars(Plan()) if name in given})
    given.setdefault("balanced", is_unbalanced(labelled.labels))
    recipe = Recipe(features or default_descriptors(labelled), **given)
    needed = plan.cv != "loo" and plan.folds != "random"
    store = EmbeddingStore()
    cohort = prepare(labelled, recipe, needed or relatives, progress, store, test)
    store.trim()
    return cohort, recipe, plan


def download(model: Source | Model = "default", progress: Progress = silent) -> None:
    """Fetch and prepare the language model that `model` needs, so that it later runs with no network."""
    for checkpoint in {DESCRIPTORS[name].checkpoint for name in load_model(model).recipe.descriptors}:
        if checkpoint:
            graph_bytes(checkpoint, progress)
