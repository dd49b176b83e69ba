"""dbp app, dbp pssm, dbp download and dbp benchmark."""

import os
import sys
from pathlib import Path

import click

from dbp.cli.console import PATH, fasta_argument, note, progress_bars, weights_option
from dbp.errors import DbpError


@click.command(context_settings={"ignore_unknown_options": True})
@click.option("--port", type=click.IntRange(1, 65535), help="8501, or the next free one, if not given.")
@click.option("--address", default="127.0.0.1", help="The address to listen on. 0.0.0.0 lets other machines in.")
@click.option("--host-name", multiple=True, help="A name or address that visitors will type. Repeatable.")
@weights_option
@click.argument("streamlit_options", nargs=-1, type=click.UNPROCESSED)
def app(port: int | None, address: str, host_name: tuple[str, ...], streamlit_options: tuple[str, ...]) -> None:
    """Open the app in the browser. Further options go to `streamlit run`."""
    from dbp.paths import ROOT

    everywhere = address in ("0.0.0.0", "::")
    if everywhere and not host_name:
        raise DbpError(f"With --address {address}, also give --host-name: the name or address that visitors will type.")
    hosts = {"localhost", "127.0.0.1", *host_name, *([] if everywhere else [address])}
    options = [f"--server.address={address}", *(f"--server.allowedHosts={host}" for host in sorted(hosts))]
    options += [f"--server.port={port}"] if port else []
    os.environ.setdefault("MALLOC_ARENA_MAX", "2")  # glibc would otherwise keep freed memory for each thread
    os.execv(
        sys.executable,
        [sys.executable, "-P", "-m", "streamlit", "run", str(ROOT / "app.py"), *options, *streamlit_options],
    )


@click.command()
@fasta_argument
@click.option(
    "--database", type=PATH, required=True, help="A protein BLAST database, or a FASTA file to build one from."
)
@click.option("-o", "--output", type=PATH, required=True, help="The folder for the profiles.")
@click.option("--jobs", type=click.IntRange(1), help="Searches at once; one for each core if not given.")
def pssm(fasta: Path, database: Path, output: Path, jobs: int | None) -> None:
    """Make PSI-BLAST profiles (three rounds, E 0.001). Run an interrupted command again to resume it."""
    from dbp.psiblast import make_profiles

    with progress_bars() as progress:
        run = make_profiles(fasta, database, output, jobs, progress)
    for text in run.notes + [f"{id}: no hits in the database, so no profile" for id in run.without_hits] + run.failed:
        note(text)
    note(f"{run.made:,} profiles made and {run.kept:,} already there; {len(run.without_hits):,} proteins have no hits.")
    if run.failed:
        raise DbpError(f"psiblast failed on {len(run.failed):,} proteins. Run the command again to retry them.")


@click.command()
@click.option("--model", "models", multiple=True, default=["default"], help="default or accurate. Repeatable.")
@weights_option
def download(models: tuple[str, ...]) -> None:
    """Fetch the language model now, so that later runs need no network."""
    from dbp import api

    for model in models:
        with progress_bars() as progress:
            api.download(model, progress)
        note(f"{model} is ready.")


@click.command()
@click.option("-o", "--output", type=PATH, required=True, help="The folder for the tables and report.html.")
def benchmark(output: Path) -> None:
    """Recompute every experiment of the paper from the bundled tables."""
    from dbp.benchmark.experiments import run_all
    from dbp.benchmark.report import save

    output.mkdir(parents=True, exist_ok=True)
    with progress_bars() as progress:
        save(run_all(progress), output)
    note(f"Wrote {output / 'report.html'}, and one TSV for each table.")
