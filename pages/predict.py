import streamlit as st

from dbp.errors import DbpError
from dbp.ui import background, inputs, results
from dbp.ui.frame import refusal
from dbp.ui.state import visitor

st.title("Does this protein bind DNA?")
st.markdown(
    "Give one sequence or a whole proteome. For each protein you get a probability, the residues that are likely to "
    "touch DNA, and the reasons. It all runs on the computer that serves this page."
)
inputs.protein_inputs()
with st.container(horizontal=True, vertical_alignment="bottom"):
    choice = inputs.model_choice()
    clicked = st.button("Predict", type="primary", icon=":material/play_arrow:")
    st.button("Try an example", on_click=inputs.load_examples)
inputs.saved_model_input(choice)

wanted, visitor().wants_prediction = clicked or visitor().wants_prediction, False
try:
    background.adopt("predict")
    if batch := inputs.loaded_batch():
        inputs.reading_report(batch)
    if wanted:
        inputs.start_prediction(batch, choice)
except DbpError as error:
    refusal(error)
    st.stop()

if scored := background.follow("predict"):
    inputs.warn_if_stale(scored, batch or scored.batch, choice)
    results.show(scored, visitor().jobs["predict"])
