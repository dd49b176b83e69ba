"""The app's navigation. Run it with `dbp app` or `streamlit run app.py`."""

import streamlit as st

from dbp.ui import frame


def main() -> None:
    st.set_page_config(
        "dbp: does this protein bind DNA?", "🧬", layout="wide"
    )  # a Material icon here is fetched from Google
    pages = [
        st.Page(frame.page("predict"), title="Predict", icon=":material/search:", default=True),
        st.Page(frame.page("features"), title="Features", icon=":material/bar_chart:"),
        st.Page(frame.page("tune"), title="Tune", icon=":material/tune:"),
        st.Page(frame.page("train"), title="Train", icon=":material/model_training:"),
        st.Page(frame.page("learn"), title="Learn", icon=":material/school:"),
        st.Page(frame.page("benchmark"), title="Benchmark", icon=":material/fact_check:"),
    ]
    frame.run(st.navigation(pages, position="top"))


app = st.App(main, lifespan=frame.lifespan)
