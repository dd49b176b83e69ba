import re

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dbp.core.string_kernels import identity_kernel, spectrum, spectrum_kernel
from dbp.plots import curves
from dbp.ui.widgets import IN_URL, chart

TITLE = "A kernel is a similarity"
IDEA = (
    "The **identity kernel** counts the positions that hold the same letter, over the longer length. "
    "The **spectrum kernel** counts shared words of *k* letters, wherever they are."
)


def show(controls: DeltaGenerator, picture: DeltaGenerator) -> tuple[str, str]:
    with controls:
        typed = [
            st.text_input("First sequence", "MKPVTLYDVAEYAGVSYQTV", 40, key="a", **IN_URL),
            st.text_input("Second sequence", "MKPVTLKDVAEYAGVSRQTV", 40, key="b", **IN_URL),
        ]
        a, b = (re.sub("[^A-Z]", "", text.upper()) for text in typed)
        at = st.slider("Insert a G in the second before position (0: none)", 0, 20, 0, key="insert", **IN_URL)
        k = st.slider("Word length k", 1, 5, 3, key="k", **IN_URL)

    def inserted(position: int) -> str:
        return f"{b[: position - 1]}G{b[position - 1 :]}" if position else b

    with picture:
        other = inserted(at)
        cells = [
            '<div style="padding:0'
            f' .2rem;background:{"#bfe0f5" if x == z else "#f3f6f9"}">{x}<br>{"|" if x == z else "&nbsp;"}<br>{z}</div>'
            for x, z in zip(a.ljust(len(other), "-"), other.ljust(len(a), "-"), strict=True)
        ]
        st.html(f'<div style="display:flex;flex-wrap:wrap;gap:2px;font:1.25rem/1.1 monospace">{"".join(cells)}</div>')
        left, right = st.columns([1, 2])
        longer, shared = max(len(a), len(other)), spectrum(a, k) & spectrum(other, k)
        left.metric(
            f"Identity: {round(identity_kernel(a, other) * longer)} matches of {longer}",
            f"{identity_kernel(a, other):.2f}",
        )
        left.metric(f"Spectrum: {shared.total()} shared words", f"{spectrum_kernel(a, other, k):.2f}")
        left.text(" ".join(shared))
        places = list(range(1, min(len(b), 40) + 1))
        series = {
            "Identity": [identity_kernel(a, inserted(place)) for place in places],
            "Spectrum": [spectrum_kernel(a, inserted(place), k) for place in places],
        }
        with right:
            chart(
                curves.lines(places, series, "After one insertion", "Where it is inserted", "Similarity", 280),
                "insertion",
            )
    return (
        (
            "Insert a letter at position 2, then at 19. Why does one kernel care where it goes, and the other hardly at"
            " all?"
        ),
        (
            "An insertion shifts every later letter, so the identity kernel loses every match after it. The spectrum"
            " kernel loses only the few words that span it. Choosing a kernel is choosing which differences should not"
            " matter."
        ),
    )
