"""What surrounds every page: start-up, login and refusals."""

import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import streamlit as st

from dbp.errors import DbpError
from dbp.jobs import yield_to_pages
from dbp.paths import ROOT
from dbp.ui.state import job_queue

_STYLE = """<style>
[data-testid=stMainBlockContainer] {padding: 4.2rem 2.5rem 3rem; max-width: 1500px}
#results {scroll-margin-top: 3.5rem}
.st-key-protein-title [data-testid=stText] * {font-size: 1.25rem; font-weight: 600}
</style>"""


def page(name: str) -> Path:
    return ROOT / "pages" / f"{name}.py"


@asynccontextmanager
async def lifespan(app: Any) -> AsyncIterator[None]:
    threading.Thread(target=_warm_up, daemon=True).start()
    yield
    job_queue().close()


def _warm_up() -> None:
    """Compute Tune's answer for every λ and C on PDB1075 while the server is idle, nearest the defaults first."""
    from threadpoolctl import threadpool_limits

    from dbp.recipe import LAMBDA_GRID, LOG2_GRID, Recipe
    from dbp.workbench import bundled_workbench

    threadpool_limits(1, "blas")  # visitors and folds already fill the cores
    workbench, usual = bundled_workbench("PDB1075"), Recipe()
    workbench.combined(usual)
    yield_to_pages()
    recipes = [Recipe(lam=lam, C=2.0**log2_c) for lam in LAMBDA_GRID for log2_c in LOG2_GRID]
    with suppress(RuntimeError):  # no thread can start once the server is stopping
        for recipe in sorted(recipes, key=lambda recipe: (recipe.lam != usual.lam) + (recipe.C != usual.C)):
            workbench.combined(recipe)
            for view in recipe.views():
                workbench.alone(view, recipe)


def run(current: Any) -> None:
    job_queue().page_last_drawn = time.monotonic()
    st.html(_STYLE)
    if st.secrets.load_if_toml_exists() and "auth" in st.secrets and not st.user.is_logged_in:
        st.title("Does this protein bind DNA?")
        st.button("Log in", on_click=st.login, type="primary")
        return
    try:
        current.run()
    except DbpError as error:
        refusal(error)


def refusal(error: DbpError) -> None:
    """The message quotes users' text, so it is never rendered as Markdown."""
    with st.container(border=True):
        st.error("That did not work.", icon=":material/error:")
        st.text(str(error))
