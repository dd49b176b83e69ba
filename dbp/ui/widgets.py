"""Small parts used on several pages."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import pandas as pd
import streamlit as st
from plotly.graph_objects import Figure

from dbp.document import Code, Part, Section, Table, table_html
from dbp.evaluation.metrics import NAMES, Metrics
from dbp.io.export import Row, download_bytes
from dbp.io.unpack import Upload
from dbp.ui.state import visitor

IN_URL: dict[str, Any] = {"bind": "query-params"}
KEPT: dict[str, Any] = {"persist_state": "session"}


def chart(figure: Figure, key: str | None = None, **options: Any) -> Any:
    return st.plotly_chart(
        figure, theme=None, key=key, config={"displaylogo": False, "showSendToCloud": False}, **options
    )


def _forget(name: str) -> None:
    visitor().files.pop(name, None)


def kept_files(label: str, name: str, help: str | None = None, several: bool = True) -> list[Upload]:
    """An uploader whose files outlast a page switch."""
    me = visitor()
    key = f"upload-{name}-{me.uploader_round}"

    def keep() -> None:
        given = st.session_state[key] if several else filter(None, [st.session_state[key]])
        me.files[name] = [Upload(file.name, file.getvalue()) for file in given]

    on_screen = st.file_uploader(label, accept_multiple_files=several, key=key, on_change=keep, help=help)
    files = me.files.get(name, [])
    if files and not on_screen:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(f"Loaded: {files[0].name[:60]}" + (f" and {len(files) - 1} more" if len(files) > 1 else ""))
            st.button(
                "Remove",
                key=f"remove-{name}",
                type="tertiary",
                icon=":material/close:",
                on_click=_forget,
                args=(name,),
            )
    return files


def download(label: str, file_name: str, content: Callable[[], bytes | str], **options: Any) -> None:
    """Made when clicked, and leaves the page as it is."""
    st.download_button(label, content, file_name, on_click="ignore", icon=":material/download:", **options)


def table_download(label: str, file_name: str, header: Row, rows: Callable[[], Iterable[Row]]) -> None:
    download(label, file_name, lambda: download_bytes(header, rows(), file_name.rpartition(".")[2]))


def notes(texts: Sequence[str], title: str, expanded: bool = False) -> None:
    if texts:
        with st.expander(f"{title} ({len(texts):,})", expanded):
            if len(texts) <= 12:
                st.text("\n".join(texts))
            else:
                st.dataframe(pd.DataFrame({"Note": texts}), hide_index=True, height=250)


def metric_row(metrics: Metrics) -> None:
    for column, (name, title) in zip(st.columns(len(NAMES)), NAMES.items(), strict=True):
        value = getattr(metrics, name)
        column.metric(title, f"{value:.3f}" if name in ("mcc", "auc") else f"{value:.1%}")


def show(part: Part | tuple[Part, ...], key: str = "part") -> None:
    match part:
        case str():
            st.markdown(part)
        case Code():
            st.code(part.text, language=None, wrap_lines=True)
        case Table(wrap=True):
            st.html(table_html(part))
        case Table():
            st.dataframe(pd.DataFrame(part.rows, columns=part.header), hide_index=True, placeholder="")
        case tuple():
            for index, (column, inner) in enumerate(zip(st.columns(len(part)), part, strict=True)):
                with column:
                    show(inner, f"{key}-{index}")
        case _:
            chart(part, key)


def show_section(section: Section) -> None:
    for index, part in enumerate(section.parts):
        show(part, f"{section.title}-{index}")
