"""The bundled models' test figures, as scripts/model_card.py computed them."""

import csv
from functools import cache

from dbp.paths import ASSETS

CARD = ASSETS / "model_card.tsv"
ACCURACY = "UniSwiss test, accuracy"


@cache
def headline(model: str) -> str:
    with open(CARD, encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if (row["test"], row["model"]) == (ACCURACY, model)]
    return "".join(
        f"On {row['n']} Swiss-Prot test proteins, half of them binders, given as FASTA alone, it was wrong about "
        f"{1 - float(row['value']):.0%}."
        for row in rows
    )
