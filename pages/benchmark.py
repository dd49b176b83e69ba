import streamlit as st

from dbp.benchmark import report
from dbp.benchmark.experiments import run_all
from dbp.document import to_html
from dbp.ui import background, widgets

st.title("The paper, recomputed")
st.markdown(report.INTRODUCTION)
with st.container(horizontal=True, vertical_alignment="center"):
    if st.button(
        "Recompute", icon=":material/refresh:", help="The same as `dbp benchmark -o DIR`. It takes a few minutes."
    ):
        background.start("benchmark", lambda progress: report.sections(run_all(progress)), quick=False)
    actions = st.container(horizontal=True, vertical_alignment="center")

fresh = background.follow("benchmark")
sections = fresh or report.stored_sections()
with actions:
    widgets.download("Report", "benchmark.html", lambda: to_html(report.TITLE, sections))
    st.caption("Computed just now." if fresh else "Stored results of `dbp benchmark`.")

by_title = {section.title: section for section in sections}
section = by_title[st.sidebar.radio("Experiment", list(by_title), key="experiment", **widgets.IN_URL)]
st.subheader(section.title)
widgets.show_section(section)
