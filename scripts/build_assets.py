"""Rebuilds assets/ from the public data sets: python -m scripts.build_assets [STEP]...

It needs Debian's ncbi-blast+, mmseqs2, mmseqs2-examples and emboss-test. Embeddings and alignments are kept in
.work/ (or DBP_WORK), so an interrupted run carries on where it stopped.
"""

import sys
from collections.abc import Callable
from functools import partial

from dbp.benchmark.experiments import run_all
from dbp.benchmark.report import STORED, save_tables
from dbp.esm.catalogue import LARGE, SMALL
from scripts import examples, model_card, models, site_scorer, tables


def _benchmark() -> None:
    STORED.mkdir(exist_ok=True)
    save_tables(run_all(), STORED)


STEPS: dict[str, Callable[[], None]] = {
    "sites": partial(site_scorer.build, SMALL),
    "sites-large": partial(site_scorer.build, LARGE),
    "tables": tables.build_paper_tables,
    "tables-esm": partial(tables.build_embedding_tables, SMALL),
    "tables-esm-large": partial(tables.build_embedding_tables, LARGE),
    "paper": models.build_paper,
    "default": partial(models.build, "default"),
    "accurate": partial(models.build, "accurate"),
    "examples": examples.build,
    "benchmark": _benchmark,
    "card": model_card.build,
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(STEPS):
        sys.exit(f"Unknown step {unknown.pop()}. The steps are: {', '.join(STEPS)}.")
    for step in sys.argv[1:] or STEPS:
        print("Building", step, flush=True)
        STEPS[step]()
