import streamlit as st

from dbp.ui import datasets, tuning, tuning_results, widgets

panel, main = st.columns([1, 4], gap="medium")
with panel:
    name = st.selectbox("Labelled set", datasets.names(), key="data", **widgets.IN_URL)
    workbench = datasets.workbench(name)
    recipe, scheme = tuning.controls(workbench.dataset, name == datasets.YOURS)
with main:
    st.subheader("Tune the kernels")
    tuning_results.show(name, workbench, recipe, scheme)
