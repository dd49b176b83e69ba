import streamlit as st

from dbp.document import to_html
from dbp.errors import DbpError
from dbp.evaluation.report import TITLE, audit_table
from dbp.model_file import model_bytes
from dbp.ui import background, datasets, inputs, training, widgets
from dbp.ui.frame import page, refusal
from dbp.ui.state import visitor

st.title("Train on your own proteins")
st.markdown(
    "Any yes-or-no property will do. You get an audit of the data, a model, and a report that a reviewer can check."
)

st.subheader("1. Labelled proteins")
asked = None
try:
    asked = training.data_step()
except DbpError as error:
    refusal(error)

own = background.follow("audit")
if own and asked != visitor().audited:
    st.info("The files or descriptors have changed. Audit the data again to train on them.")
elif own:
    st.subheader("2. Audit")
    st.text(own.cohort.labelled.name)
    widgets.show(audit_table(own.cohort.findings))
    with st.container(horizontal=True):
        st.page_link(
            page("tune"),
            label="Explore this set in Tune",
            icon=":material/tune:",
            query_params={"data": datasets.YOURS},
        )
        st.page_link(
            page("features"),
            label="See its descriptors in Features",
            icon=":material/bar_chart:",
            query_params={"compare": datasets.YOURS},
        )
    st.subheader("3. Train")
    training.fit_step(own)

if trained := background.follow("train"):
    st.subheader("4. Results")
    widgets.metric_row(trained.study.metrics)
    widgets.notes(trained.study.notes, "Notes", expanded=True)
    with st.container(horizontal=True):
        widgets.download("Model", "model.npz", lambda: model_bytes(trained.study.model))
        widgets.download("Report", "report.html", lambda: to_html(TITLE, trained.sections))
        if st.button("Use this model", type="primary"):
            inputs.hand_to_predict(trained.study.model)
    for tab, section in zip(st.tabs([section.title for section in trained.sections]), trained.sections, strict=True):
        with tab:
            widgets.show_section(section)
