"""The experiments' tables as a document with figures."""

from functools import cache
from pathlib import Path

import pandas as pd
from plotly.graph_objects import Figure

from dbp.benchmark.experiments import Tables
from dbp.benchmark.quoted import SOURCE
from dbp.document import Section, Table, to_html
from dbp.io.atomic import write_bytes
from dbp.paths import ASSETS
from dbp.plots import curves
from dbp.plots.style import figure, heat

STORED = ASSETS / "benchmark"
TITLE = "The paper, recomputed by dbp"
INTRODUCTION = (
    f"Figures marked as quoted are from {SOURCE}. All others are computed by dbp, on PDB1075 with C = 2 and λ = 0.8"
    " unless stated. ACC, SN and SP are fractions. The default gammas were themselves chosen on PDB1075, which"
    " flatters its figures a little."
)


def save_tables(tables: Tables, folder: Path) -> None:
    for name, table in tables.items():
        write_bytes(folder / f"{name}.tsv", table.to_csv(sep="\t", index=False, lineterminator="\n").encode())


def save(tables: Tables, folder: Path) -> None:
    save_tables(tables, folder)
    write_bytes(folder / "report.html", to_html(TITLE, [Section("About", [INTRODUCTION]), *sections(tables)]).encode())


def stored_tables() -> Tables:
    return {path.stem: pd.read_csv(path, sep="\t") for path in STORED.glob("*.tsv")}


@cache
def stored_sections() -> list[Section]:
    return sections(stored_tables())


def sections(tables: Tables) -> list[Section]:
    def table(name: str) -> Table:
        frame = tables[name].astype(object)
        return Table(list(frame), frame.where(frame.notna(), None).to_numpy().tolist(), wrap=len(frame) <= 15)

    def lines(name: str, title: str) -> Figure:
        x, *others = tables[name]
        series = {other: tables[name][other].to_numpy() for other in others}
        return curves.lines(tables[name][x].to_numpy(), series, title, x, "Five-fold ACC")

    def grid(name: str) -> Figure:
        cells = tables["grid"][tables["grid"].descriptor == name].pivot(
            index="log2 gamma", columns="log2 C", values="ACC"
        )
        trace = heat(cells.to_numpy(), list(cells.columns), list(cells.index), zmin=0.5, zmax=0.8)
        return figure([trace], name, "log2 C", "log2 gamma", 290)

    rate, *methods = tables["roc"]
    roc = curves.roc_from_points(
        {m: (tables["roc"][rate].to_numpy(), tables["roc"][m].to_numpy()) for m in methods}, 480, "ROC curves"
    )
    names = list(tables["grid_best"].descriptor)
    return [
        Section(
            "1. The data sets",
            [
                (
                    "PDB1075 (Liu et al.) is the training set and PDB186 (Lou et al.) the test set, with the profiles"
                    " that iDBP-DEP published. Most of PDB186's positives are in PDB1075 letter for letter, so it is"
                    " not an independent test."
                ),
                table("data_sets"),
                table("defects"),
            ],
        ),
        Section(
            "2. Lags",
            [
                "Each descriptor alone. The paper uses 30 for NMBAC and 10 for PsePSSM.",
                (lines("lags", "Accuracy against lag"), table("lags")),
            ],
        ),
        Section(
            "3. The grid of C and gamma",
            [
                "Five-fold ACC of each descriptor alone. The best cell is the best of 121 tries, so it is optimistic.",
                tuple(map(grid, names[:3])),
                tuple(map(grid, names[3:])),
                table("grid_best"),
            ],
        ),
        Section(
            "4. C and λ",
            [
                (
                    "Weights are fitted inside each fold. In the literal form the Laplacian term is too small to"
                    " matter, so λ does nothing."
                ),
                (lines("acc_by_c", "Equal weights, against C"), lines("acc_by_lambda", "CKA, against λ")),
                table("five_fold"),
            ],
        ),
        Section(
            "5. Leave-one-out",
            [
                (
                    "The kernel is held fixed: scaling and weights come from the whole set. Each kernel alone is close"
                    " to the paper's; their sum is not (see 10)."
                ),
                table("leave_one_out"),
                (roc, table("weights")),
            ],
        ),
        Section(
            "6. Training times",
            [
                (
                    "Scaling, kernels, weights and one SVM fit; the best of three. The quoted times are from another"
                    " machine."
                ),
                table("training_times"),
            ],
        ),
        Section(
            "7. Kernel families",
            [
                (
                    "Five-fold ACC, at each family's default gamma and with polynomials of degree 2. Only RBF's gammas"
                    " were searched. The sigmoid kernel is not positive semi-definite in general, and is used as it is."
                ),
                table("kernel_families"),
            ],
        ),
        Section(
            "8. Other methods, and paired tests",
            [
                "Published figures cannot be tested against ours, since their per-protein calls are not available.",
                table("published_methods"),
                (
                    "Between the methods that dbp runs: paired t-tests on ACC over the same ten folds, with Nadeau and"
                    " Bengio's correction for the overlap of the training sets."
                ),
                table("paired_tests"),
            ],
        ),
        Section(
            "9. PDB186",
            [
                "Trained on PDB1075. The forest and the network get the six descriptors side by side.",
                table("pdb186"),
                "Without the proteins that are also in PDB1075. Few positives remain, so these figures are rough.",
                table("pdb186_unseen"),
            ],
        ),
        Section(
            "10. The 84% question",
            [
                (
                    "With each protein's own profile, the six kernels give about 79%. They reach the paper's 84% when"
                    " profiles are mispaired within each class, for example by taking the files in text order and the"
                    " sequences in FASTA order. A row then joins two different proteins of one class, which leaks the"
                    " label."
                ),
                table("mispairing"),
                "All columns but the first ACC are from leave-one-out.",
                (
                    "The PSSM-DWT matrix that iDBP-DEP publishes for PDB186 is in that text order, while its NMBAC"
                    " matrix is in FASTA order. The paper's own files were not available, so this is a likely"
                    " explanation, not a proven one."
                ),
            ],
        ),
        Section(
            "11. Past the paper",
            [
                (
                    "The same core on views of the ESM-2 language model that were made without any label."
                    " Leave-one-out, kernel held fixed."
                ),
                table("language_models"),
            ],
        ),
    ]
