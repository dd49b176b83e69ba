import streamlit as st

from dbp.descriptors import DESCRIPTORS
from dbp.descriptors.compute import describe
from dbp.descriptors.table import feature_header, feature_rows
from dbp.examples import EXAMPLE_FASTA, EXAMPLE_NOTE, EXAMPLE_PROFILES
from dbp.io.reading import read_proteins
from dbp.plots.features import Subject, drawing
from dbp.protein import Batch
from dbp.ui import background, datasets, inputs, widgets
from dbp.ui.frame import page
from dbp.ui.state import remember

MOST_LISTED = 5_000

st.title("What the model sees")
chooser = st.container(horizontal=True)
compared = chooser.selectbox("Compare with", datasets.names(), width=200, key="compare", **widgets.IN_URL)
batch = inputs.loaded_batch()
if compared == datasets.YOURS:
    batch = Batch([*(batch.proteins if batch else []), *background.result("audit").cohort.labelled.proteins])
if batch is None:
    batch = remember("examples", (), lambda: read_proteins(EXAMPLE_FASTA, EXAMPLE_PROFILES))
    st.caption(EXAMPLE_NOTE)
    st.page_link(page("predict"), label="Load your own proteins on Predict", icon=":material/upload:")

proteins = batch.usable
with chooser:
    if len(proteins) > MOST_LISTED:
        wanted = st.text_input("Narrow the list", placeholder="Part of an id", width=200).casefold()
        proteins = [protein for protein in proteins if wanted in protein.id.casefold()][:MOST_LISTED] or proteins[:1]
    by_id = {protein.id: protein for protein in proteins}
    protein = by_id[st.selectbox("Protein", list(by_id), width=380)]
reference = datasets.workbench(compared).dataset
name = st.pills("Descriptor", list(reference.values), default="nmbac", required=True) or "nmbac"
descriptor, picture = DESCRIPTORS[name], drawing(name)
st.markdown(f"**{descriptor.title}** ({descriptor.size:,} values). {descriptor.about}")

if descriptor.needs_profile and protein.profile is None:
    st.info("This descriptor needs the protein's PSI-BLAST profile. Upload it on Predict, or make one with `dbp pssm`.")
    st.page_link(page("predict"), label="Go to Predict", icon=":material/upload:")
    st.stop()

quick = len(protein.sequence) < 15_000
values = remember(
    "feature",
    (protein, name),
    lambda: (
        background.wait_for(lambda progress: describe([protein], [name], progress=progress), quick)
        if descriptor.checkpoint
        else describe([protein], [name])
    ),
).values[name][0]
choice = st.selectbox(picture.choice, list(picture.options), picture.default, width=200) if picture.options else None
class_names = ("Negatives", "Positives") if compared == datasets.YOURS else ("Non-binders", "Binders")
for figure in picture.draw(
    Subject(protein, name, values, reference, class_names), picture.options.index(choice) if choice else 0
):
    widgets.chart(figure)

with st.container(horizontal=True):
    header = feature_header(name)
    widgets.table_download(
        "This protein's values", f"{name}.tsv", header, lambda: [[protein.id, *values.astype(float).round(7).tolist()]]
    )
    if descriptor.checkpoint is None and len(batch.proteins) <= MOST_LISTED:
        records = batch.proteins
        widgets.table_download(
            "All loaded proteins", f"{name}-all.tsv", header, lambda: feature_rows(records, name, None, lambda _: None)
        )
    else:
        st.caption(f"For all your proteins: `dbp features FASTA --feature {name} -o OUT.tsv`")
