"""One protein's prediction, explained: where, why, like what, and what if."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from dbp.errors import DbpError
from dbp.plots import predictions as plots
from dbp.prediction import sites
from dbp.prediction.results import Results
from dbp.prediction.scoring import Prediction
from dbp.prediction.variants import CAVEAT
from dbp.ui import background, widgets
from dbp.ui.frame import refusal
from dbp.ui.state import remember

_LETTERS_AT_ONCE = 1_500


def show(results: Results, row: int, key: str) -> None:
    prediction = results.predictions[row]
    protein = prediction.protein
    with st.container(border=True):
        st.container(key="protein-title").text(f"{protein.id}  {protein.description}"[:300])
        if protein.remarks:
            st.text(protein.remarks)
        if protein.skipped:
            return
        facts = results.explain(prediction)
        with st.container(horizontal=True):
            st.metric(
                "Probability of binding DNA" if results.model.predicts_dna_binding else "Probability",
                f"{facts['probability']:.2f}",
            )
            if "rna_probability" in facts:
                st.metric(
                    "Probability of binding RNA",
                    f"{facts['rna_probability']:.2f}",
                    help="A protein may bind both. The expected share applies to RNA binders too.",
                )
            st.metric("Residues", f"{len(protein.sequence):,}")
        if prediction.site_logits is not None:
            _where(results, prediction, key)
        why, like = st.columns(2, gap="medium")
        with why:
            st.markdown("##### Why")
            st.caption(
                "Each kernel is one way of comparing proteins. Their shares and the intercept add up exactly to the"
                " SVM's decision value."
            )
            widgets.chart(plots.kernel_shares(facts), "shares")
        with like:
            _neighbours(results, facts)
        _what_if(results, prediction, key)


def _where(results: Results, prediction: Prediction, key: str) -> None:
    sequence, probabilities, regions = (
        prediction.protein.sequence,
        sites.site_probabilities(prediction),
        results.regions(prediction),
    )
    st.markdown("##### Where")
    listed = ", ".join(f"**{region.start}-{region.end}** (peak {region.peak:.2f})" for region in regions[:30])
    st.markdown(
        f"Likely DNA-binding regions: {listed}{', ...' * (len(regions) > 30)}"
        if regions
        else "No likely DNA-binding region."
    )
    st.caption(
        "The track shows which residues would touch DNA *if* the protein binds it. Regions are listed only for proteins"
        " that are called binders."
    )
    widgets.chart(plots.site_track({"": (np.arange(1, len(sequence) + 1), probabilities)}, regions), "track")
    start = 0
    if len(sequence) > _LETTERS_AT_ONCE:
        starts = range(0, len(sequence), _LETTERS_AT_ONCE)
        strongest = int(probabilities.argmax()) // _LETTERS_AT_ONCE
        start = st.selectbox(
            "Residues shown",
            starts,
            strongest,
            lambda s: f"{s + 1:,} to {min(s + _LETTERS_AT_ONCE, len(sequence)):,}",
            f"stretch-{key}",
            width=240,
        )
    st.html(_coloured(sequence, probabilities, start))
    widgets.download(
        "Scores for ChimeraX",
        "dna_binding.defattr",
        lambda: sites.chimerax_text(prediction),
        help="Open it after the structure, then run: color byattribute dna_binding",
    )


def _coloured(sequence: str, probabilities: np.ndarray, start: int) -> str:
    """Blocks of ten letters, each under its first position. A scored sequence holds only the letters A to Z."""
    blocks = []
    for first in range(start, min(start + _LETTERS_AT_ONCE, len(sequence)), 10):
        letters = "".join(
            f'<span style="background:rgba(230,120,20,{value:.2f})" title="{letter}{position}:'
            f' {value:.2f}">{letter}</span>'
            for position, (letter, value) in enumerate(
                zip(sequence[first : first + 10], probabilities[first:], strict=False), first + 1
            )
        )
        blocks.append(f'<div><div style="font-size:.65rem;color:#66727f">{first + 1}</div>{letters}</div>')
    return (
        '<div style="display:flex;flex-wrap:wrap;gap:.1rem'
        f' .7rem;font-family:monospace;line-height:1.2">{"".join(blocks)}</div>'
    )


def _neighbours(results: Results, facts: dict[str, Any]) -> None:
    st.markdown("##### Like what")
    st.caption("The nearest training proteins under the learned kernel. A similarity of 1 means identical.")
    if facts["in_training"]:
        st.info("This protein was in the training set, so its score is partly memory.")
    elif facts["unfamiliar"]:
        st.warning("Nothing in the training set is near this protein. Trust its score less.")
    table = pd.DataFrame(facts["neighbours"])
    table["label"] = [plots.class_names(results.model)[label] for label in table.label]
    columns: dict[str, Any] = {
        "id": "Protein",
        "label": "Label",
        "similarity": st.column_config.NumberColumn("Similarity", format="%.2f"),
        "link": st.column_config.LinkColumn("Entry", display_text=r"https://www\.(.*?)/"),
    }
    st.dataframe(table, hide_index=True, column_config=columns, placeholder="")


def _what_if(results: Results, prediction: Prediction, key: str) -> None:
    st.markdown("##### What if")
    edits = st.text_input(
        "Edits", key=f"edits-{key}", placeholder="R273H, or del 1-60, or keep 100-200; then Enter", max_chars=2_000
    )
    st.caption(CAVEAT)
    if not edits.strip():
        return
    try:
        quick = len(prediction.protein.sequence) < 15_000
        compared = remember(
            "what if",
            (key, edits),
            lambda: background.wait_for(lambda progress: results.what_if(prediction, edits, progress), quick),
        )
    except DbpError as error:
        refusal(error)
        return
    before, after = results.probability(compared.original), results.probability(compared.variant)
    with st.container(horizontal=True):
        st.metric("Original", f"{before:.2f}")
        st.metric("Edited", f"{after:.2f}", f"{round(after, 2) - round(before, 2):+.2f}", delta_color="off")
    if results.model.recipe.needs_profiles:
        st.caption("An edited sequence has no profile, so both are scored from the sequence descriptors alone.")
    if compared.variant.site_logits is not None:
        original = sites.site_probabilities(compared.original)
        tracks = {
            "Original": (np.arange(1, len(original) + 1), original),
            "Edited": (compared.positions, sites.site_probabilities(compared.variant)),
        }
        widgets.chart(plots.site_track(tracks), "edited track")
