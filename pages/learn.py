import streamlit as st

from dbp.ui import widgets
from dbp.ui.lessons import alignment, basis, families, geometry, judging, similarity

LESSONS = {
    "Similarity": similarity,
    "Kernel trick": basis,
    "Families": families,
    "Geometry": geometry,
    "Alignment": alignment,
    "Judging": judging,
}

name = (
    st.segmented_control(
        "Lesson",
        list(LESSONS),
        default="Similarity",
        required=True,
        key="lesson",
        label_visibility="collapsed",
        **widgets.IN_URL,
    )
    or "Similarity"
)
lesson = LESSONS[name]
st.markdown(f"### {list(LESSONS).index(name) + 1}. {lesson.TITLE}\n{lesson.IDEA}")
controls, picture = st.columns([1, 3], gap="medium")
question, answer = lesson.show(controls, picture)
with st.expander(f"**Try this.** {question}", icon=":material/help:"):
    st.markdown(answer)
