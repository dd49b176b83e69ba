"""Sections of text, tables and figures. The app shows them, and `to_html` saves them as one file."""

from dataclasses import dataclass
from html import escape
from typing import Any, TypeAlias

from plotly.graph_objects import Figure


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[list[Any]]
    wrap: bool = False  # a few rows of long text, as against many of short values


@dataclass(frozen=True)
class Code:
    text: str


Part: TypeAlias = str | Code | Table | Figure  # a str is the project's own prose; users' text goes in Code or a Table


@dataclass(frozen=True)
class Section:
    title: str
    parts: list[Part | tuple[Part, ...]]  # a tuple stands side by side


_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1b2733; max-width: 1150px; margin: 2rem auto; padding: 0 1rem }
h2 { border-bottom: 1px solid #d8dee4; margin-top: 2.5rem }
pre { background: #f3f6f9; padding: .8rem; white-space: pre-wrap; overflow-wrap: anywhere }
.scroll { max-height: 36rem; overflow: auto; margin: 1rem 0 }
.beside { display: flex; gap: 1rem } .beside > * { flex: 1; min-width: 0 }
"""
_CELL = "border-bottom:1px solid #d8dee4;padding:.3rem .6rem;text-align:left;vertical-align:top"


def table_html(table: Table) -> str:
    def row(tag: str, cells: list[Any]) -> str:
        texts = (
            "" if cell is None else f"{cell:.4g}" if isinstance(cell, float) else escape(str(cell)) for cell in cells
        )
        return "<tr>" + "".join(f'<{tag} style="{_CELL}">{text}</{tag}>' for text in texts) + "</tr>"

    rows = row("th", table.header) + "".join(row("td", cells) for cells in table.rows)
    return (
        f'<div class="scroll"><table style="border-collapse:collapse;font-size:.88rem;width:100%">{rows}</table></div>'
    )


def _html(part: Part | tuple[Part, ...]) -> str:
    match part:
        case str():
            return f"<p>{escape(part)}</p>"
        case Code():
            return f"<pre>{escape(part.text)}</pre>"
        case Table():
            return table_html(part)
        case tuple():
            return f'<div class="beside">{"".join(map(_html, part))}</div>'
    return part.to_html(full_html=False, include_plotlyjs=False, config={"displaylogo": False})


def to_html(title: str, sections: list[Section]) -> str:
    """A page that needs no network."""
    from plotly.offline import get_plotlyjs

    body = "".join(f"<h2>{escape(section.title)}</h2>{''.join(map(_html, section.parts))}" for section in sections)
    return (
        '<!doctype html><html lang="en"><head><meta'
        f' charset="utf-8"><title>{escape(title)}</title><style>{_STYLE}</style>'
        f"<script>{get_plotlyjs()}</script></head><body><h1>{escape(title)}</h1>{body}</body></html>"
    )
