"""The table of predictions, with its controls, plots and downloads."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from dbp.io.export import fasta_text
from dbp.model_card import headline
from dbp.plots import predictions as plots
from dbp.plots.style import POSITIVE
from dbp.prediction import sites
from dbp.prediction.results import Results, Tally
from dbp.prediction.scoring import Calling
from dbp.ui import protein_view, widgets
from dbp.ui.state import remember

_MOST_RESIDUES_TO_DOWNLOAD = 5_000_000
_SCROLL = """<script>
if (window.scrolledFor !== 'JOB') setTimeout(() => document.getElementById('results')?.scrollIntoView(), 300);
window.scrolledFor = 'JOB';
</script>"""  # once for each job, whose id is the server's own text


def show(scored: Results, job_id: str) -> None:
    model = scored.model
    st.subheader("Results", anchor="results")
    st.html(_SCROLL.replace("JOB", job_id), unsafe_allow_javascript=True)
    summary = st.container()
    left, right = st.columns([2, 1], gap="medium")
    with right:
        plot_area = st.container()
        results = replace(scored, calling=_calling(scored))
    table = remember("table", (job_id, results.calling), results.table)
    tally = Tally(len(table), int(table.probability.count()), int(table.prediction.sum()))
    with summary:
        _summary(results, tally)
    with plot_area:
        scores, places = st.tabs(["Scores", "Map"])
        with scores:
            widgets.chart(
                plots.score_histogram(
                    table.probability.dropna().to_numpy(), results.calling.threshold, plots.class_names(model)
                ),
                "scores",
            )
        with places:
            selected = _map(results, job_id)
    with left:
        row = _table(results, table.iloc[selected] if selected else table, f"{job_id}-{hash(tuple(selected))}")
        _downloads(results)
        _meaning(results)
    if row is not None:
        protein_view.show(results, row, f"{job_id}-{row}")


def _calling(results: Results) -> Calling:
    share = st.slider(
        "Expected share of positives",
        1,
        99,
        50,
        format="%d%%",
        key="share",
        help=(
            "Before looking, what share of these proteins would you expect to bind? Keep 50% for a few candidates. "
            "In a whole proteome it is about 10%."
        ),
        **widgets.IN_URL,
    )
    threshold = st.slider("Call positive from", 0.05, 0.95, 0.5, 0.05, key="threshold", **widgets.IN_URL)
    return Calling(share / 100, threshold)


def _usual_head(results: Results) -> str:
    heads = [prediction.head for prediction in results.predictions if prediction.log_odds is not None]
    return max(sorted(set(heads)), key=heads.count, default="main")


def _summary(results: Results, tally: Tally) -> None:
    model, calling = results.model, results.calling
    expected = model.expected(calling.threshold, calling.share, _usual_head(results))
    kind = "DNA-binding" if model.predicts_dna_binding else "positive"
    st.markdown(
        f"Called {kind}: **{tally.positive:,} of {tally.scored:,}**. If {calling.share:.0%} of such "
        f"proteins are, expect **{expected.precision:.0%}** of these calls to be right (precision), and "
        f"**{expected.recall:.0%}** of the true ones to be found (recall)."
    )
    st.text(f"Model: {model.name}. {model.about}")
    if model.predicts_dna_binding and tally.looks_like_a_proteome(calling.share):
        st.info(
            "This looks like a whole proteome, where about a tenth of proteins bind DNA. Set the expected share to 10%."
        )


def _map(results: Results, job_id: str) -> list[int]:
    head = _usual_head(results)
    rows = [row for row, p in enumerate(results.predictions) if p.log_odds is not None and p.head == head]
    shown = rows[:: max(-(-len(rows) // plots.MAP_POINTS), 1)]
    places = np.array([results.predictions[row].place for row in shown], np.float32).reshape(-1, 2)
    figure = plots.protein_map(
        results.model, head, places, [results.predictions[row].protein.id for row in shown], shown
    )
    event = widgets.chart(figure, f"map-{job_id}", on_select="rerun")
    st.caption("Kernel PCA. Drag over points to filter the table; double-click to clear.")
    if len(shown) < len(results.predictions):
        st.caption(f"{len(shown):,} of your {len(results.predictions):,} records are on the map.")
    return sorted({point["customdata"][0] for point in event.selection.points if point.get("customdata")})


def _table(results: Results, table: pd.DataFrame, key: str) -> int | None:
    """Returns the row of the results that was clicked, or else the best that is on show."""
    wanted = st.text_input(
        "Search",
        placeholder="Search ids, descriptions and notes",
        label_visibility="collapsed",
        icon=":material/search:",
    )
    if wanted:
        text = table.id + " " + table.description + " " + table.note
        table = table[text.str.contains(wanted.strip(), case=False, regex=False)]
    subject = "Binds DNA" if results.model.predicts_dna_binding else "Positive"
    columns: dict[str, Any] = {
        "id": st.column_config.TextColumn("Protein"),
        "probability": st.column_config.ProgressColumn(
            subject, min_value=0, max_value=1, format="%.2f", width=110, color=POSITIVE
        ),
        "prediction": st.column_config.NumberColumn("Call", width=45),
        "rna_probability": st.column_config.NumberColumn(
            "RNA", format="%.2f", width=50, help="The probability of binding RNA. A protein may bind both."
        ),
        "paper_probability": st.column_config.NumberColumn(
            "Paper", format="%.2f", width=55, help="The paper's model, from your profiles."
        ),
        "length": st.column_config.NumberColumn("Length", width=60),
        "description": st.column_config.TextColumn("Description", width=185),
        "note": st.column_config.TextColumn("Note"),
    }
    event = st.dataframe(
        table,
        hide_index=True,
        placeholder="",
        column_order=[name for name in columns if name in table],
        column_config=columns,
        height=min(320, 38 + 35 * max(len(table), 1)),
        on_select="rerun",
        selection_mode="single-cell",
        key=f"table-{key}-{hash(wanted)}",
    )
    st.caption(
        f"Showing {len(table):,} of {len(results.predictions):,}. Click a row to open that protein below, or a heading"
        " to sort. Downloads hold every row."
    )
    best = int(table.probability.idxmax()) if table.probability.count() else None
    return next((int(table.index[row]) for row, _ in event.selection.cells if row < len(table)), best)


def _downloads(results: Results) -> None:
    model, predictions = results.model, results.predictions
    with st.container(horizontal=True):
        for format in ("tsv", "csv", "xlsx"):
            widgets.table_download(format.upper(), f"predictions.{format}", results.header, results.rows)
        widgets.download(
            "FASTA of binders" if model.predicts_dna_binding else "FASTA of positives",
            "positives.fasta",
            lambda: fasta_text(results.positives()),
        )
        if model.gives_sites:
            widgets.download(
                "Regions (GFF3)",
                "regions.gff3",
                lambda: sites.GFF_HEADER + "".join(sites.gff_text(p, model, results.calling) for p in predictions),
            )
            too_many = sum(len(p.protein.sequence) for p in predictions) > _MOST_RESIDUES_TO_DOWNLOAD
            help = "Too many for the browser: use dbp predict --sites." if too_many else None
            widgets.download(
                "Residues (TSV)", "sites.tsv", lambda: sites.sites_download(predictions), disabled=too_many, help=help
            )


def _meaning(results: Results) -> None:
    model, calling = results.model, results.calling
    expected = model.expected(calling.threshold, calling.share, _usual_head(results))
    st.markdown(
        "**What a probability means.** Of many proteins that score 0.80, about 80 in 100 are true positives, if the"
        " expected share is right. It is a guide to which experiment to do, not proof. **How often it is wrong.** In"
        f" cross-validation, at this threshold, the model missed {1 - expected.recall:.0%} of positives and wrongly"
        f" called {expected.false_alarms:.0%} of negatives. "
        + (headline(model.name) if model.predicts_dna_binding else "")
    )
