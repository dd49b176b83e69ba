"""The descriptor tables of PDB1075 and PDB186. They hold ids, labels, families and digests, and no sequence."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from dbp.dataset import BUNDLED, tabulate
from dbp.esm.catalogue import Checkpoint
from dbp.evaluation.study import prepare
from dbp.io.export import save_table
from dbp.io.labels import Labelled
from dbp.io.reading import read_proteins
from dbp.paths import ASSETS
from dbp.recipe import Recipe
from scripts.public_data import DATA, STORE, pdb_with_profiles


def _save(folder: Path, tables: dict[str, np.ndarray]) -> None:
    for name, values in tables.items():
        np.savez_compressed(folder / f"{name}.npz", values=values.astype(np.float16))


def chains(stem: str) -> Labelled:
    """With the class taken off each id."""
    labelled = pdb_with_profiles(stem)
    return replace(labelled, proteins=[replace(protein, id=protein.id.split("|")[0]) for protein in labelled.proteins])


def build_paper_tables() -> None:
    for name, stem in BUNDLED.items():
        folder = ASSETS / "tables" / stem
        folder.mkdir(parents=True, exist_ok=True)
        cohort = prepare(chains(stem), Recipe())
        classes = [read_proteins(DATA / stem / f"{part}.fasta").proteins for part in ("positive", "negative")]
        numbers = {protein.id.split("|")[0]: number for members in classes for number, protein in enumerate(members)}
        data = cohort.dataset
        columns = {column: getattr(data, column) for column in ("ids", "digests", "labels", "families")}
        np.savez_compressed(folder / "proteins.npz", record_numbers=[numbers[id] for id in data.ids], **columns)
        _save(folder, dict(data.values))

        defects = defaultdict(list)
        for protein in classes[0] + classes[1]:
            if protein.skipped:
                defects[f"Left out: {protein.skipped.partition(';')[0]}"].append(protein.id.split("|")[0])
        for protein in cohort.labelled.proteins:
            if "surplus" in protein.remarks:
                defects["The profile has rows past the last residue, which were cut"].append(protein.id)
        rows = [
            [name, defect, len(ids), ", ".join(ids[:7]) + ", ..." * (len(ids) > 7)] for defect, ids in defects.items()
        ]
        save_table(folder / "defects.tsv", ["set", "defect", "records", "ids"], rows)


def build_embedding_tables(checkpoint: Checkpoint) -> None:
    for stem in BUNDLED.values():
        _save(ASSETS / "tables" / stem, tabulate(chains(stem).proteins, [checkpoint.name], store=STORE))
