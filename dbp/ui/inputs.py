"""The proteins that a visitor has loaded, and the model to score them with."""

import streamlit as st

from dbp.descriptors import DESCRIPTORS
from dbp.errors import DbpError
from dbp.esm.catalogue import LARGE
from dbp.examples import EXAMPLE_FASTA, EXAMPLE_NOTE, EXAMPLE_PROFILES
from dbp.io.reading import read_proteins
from dbp.io.unpack import Upload
from dbp.model import Model
from dbp.model_file import BUNDLED_MODELS, load_model
from dbp.prediction.results import Results, predict_batch
from dbp.prediction.scoring import Calling
from dbp.protein import Batch, residues_in
from dbp.ui import background, state, widgets
from dbp.ui.frame import page
from dbp.ui.state import remember, visitor

_SAVED = "saved"
_CHOICES = {
    "default": "default: from the sequence alone",
    "accurate": "accurate: larger, and about four times slower",
    "paper": "paper: the published method, for profiles",
    "tuned": "tuned: yours, from Tune",
    "trained": "trained: yours, from Train",
    _SAVED: "A saved model file",
}


def _pasted() -> list[Upload]:
    text = st.session_state.get(state.PASTED, "")
    return [Upload("The pasted text", text.encode(errors="replace"))] if text.strip() else []


def loaded_batch() -> Batch | None:
    """What was uploaded or pasted, read once; or, after a reload, what the last job was given."""
    fasta, pssm = visitor().files.get(state.FASTA, []) + _pasted(), visitor().files.get(state.PSSM, [])
    if fasta:
        with st.spinner("Reading the files"):
            return remember("batch", (fasta, pssm), lambda: read_proteins(fasta, pssm))
    visitor().remembered.pop("batch", None)
    scored = background.result("predict")
    return scored.batch if scored else None


def load_examples() -> None:
    me = visitor()
    me.files[state.FASTA] = [Upload(EXAMPLE_FASTA.name, EXAMPLE_FASTA.read_bytes())]
    me.files[state.PSSM] = [Upload(EXAMPLE_PROFILES.name, EXAMPLE_PROFILES.read_bytes())]
    me.uploader_round += 1
    st.session_state[state.PASTED] = ""
    me.wants_prediction = True


def _forget_examples_if_replaced() -> None:
    """The examples' files stand aside for the visitor's own."""
    files = visitor().files
    if _pasted() and _uses_example_fasta():
        del files[state.FASTA]
    if not _uses_example_fasta() and [file.name for file in files.get(state.PSSM, [])] == [EXAMPLE_PROFILES.name]:
        del files[state.PSSM]


def _uses_example_fasta() -> bool:
    return [file.name for file in visitor().files.get(state.FASTA, [])] == [EXAMPLE_FASTA.name]


def protein_inputs() -> None:
    _forget_examples_if_replaced()
    paste, fasta, pssm = st.columns(3)
    paste.text_area(
        "Paste sequences",
        key=state.PASTED,
        height=100,
        placeholder=">my_protein\nMKPVTLYDVAEYAGVSYQTVSRVVNQ...",
        **widgets.KEPT,
    )
    with fasta:
        widgets.kept_files("Or upload FASTA", state.FASTA, "One protein or a whole proteome; plain, gzip or zip.")
    with pssm:
        widgets.kept_files(
            "PSI-BLAST profiles (optional)",
            state.PSSM,
            "Only the paper's model uses them. One file, many, or a zip or tar.gz.",
        )
    if _uses_example_fasta():
        st.caption(EXAMPLE_NOTE)


def model_choice() -> str:
    options = [*BUNDLED_MODELS, *visitor().models, _SAVED]
    if visitor().handed_over:
        st.session_state[state.MODEL], visitor().handed_over = visitor().handed_over, ""
    return st.selectbox("Model", options, format_func=_CHOICES.__getitem__, key=state.MODEL, width=380, **widgets.KEPT)


def saved_model_input(choice: str) -> None:
    if choice == _SAVED:
        widgets.kept_files("A model that dbp saved (.npz)", _SAVED, several=False)


def _model(choice: str) -> Model:
    if choice != _SAVED:
        return visitor().models.get(choice) or load_model(choice)
    if not (files := visitor().files.get(_SAVED)):
        raise DbpError("Upload the saved model, or choose another.")
    return remember("saved model", files, lambda: load_model(files[0]))


def reading_report(batch: Batch) -> None:
    usable = batch.usable
    skipped, paired = len(batch.proteins) - len(usable), sum(protein.profile is not None for protein in usable)
    st.markdown(
        f"Records read: **{len(batch.proteins):,}**. Of those, {len(usable):,} can be scored, {skipped:,} skipped,"
        f" {paired:,} paired with a profile."
    )
    widgets.notes(
        batch.all_notes(), "Notes on the files", expanded=bool(skipped or batch.notes) and len(batch.proteins) < 50
    )


def start_prediction(batch: Batch | None, choice: str) -> None:
    if batch is None:
        raise DbpError("Paste a sequence or upload a FASTA file first, or try an example.")
    model, residues = _model(choice), residues_in(batch.proteins)
    is_large = any(DESCRIPTORS[name].checkpoint is LARGE for name in model.recipe.descriptors)
    quick = residues <= (15_000 if is_large else 60_000 if model.gives_sites else 1_000_000)
    size = sum(1_500 + len(p.sequence) * (5 if p.profile is None else 45) for p in batch.proteins)
    background.start("predict", lambda progress: predict_batch(batch, model, Calling(), progress), quick, size)


def warn_if_stale(scored: Results, batch: Batch, choice: str) -> None:
    unloaded = choice == _SAVED and not visitor().files.get(_SAVED)
    if scored.batch is not batch or unloaded or scored.model is not _model(choice):
        st.info("The results below are for your earlier input or model. Press **Predict** to renew them.")


def hand_to_predict(model: Model) -> None:
    me = visitor()
    me.models[model.name], me.handed_over = model, model.name
    me.wants_prediction = bool(me.files.get(state.FASTA) or _pasted() or background.result("predict"))
    st.switch_page(page("predict"))
