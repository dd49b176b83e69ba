"""What the commands share: notes and progress on stderr, and common options."""

import os
import re
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from dbp.errors import DbpError
from dbp.io.atomic import is_stream
from dbp.progress import Progress


def _path(context: click.Context, option: click.Parameter, value: Any) -> Any:
    dash = Path("/dev/stdin" if isinstance(option, click.Argument) else "/dev/stdout")
    return dash if value == Path("-") else value


def _use_weights(context: click.Context, option: click.Parameter, folder: str | None) -> None:
    if folder:
        os.environ["DBP_WEIGHTS"] = folder


PATH = click.Path(path_type=Path)
fasta_argument = click.argument("fasta", type=PATH, callback=_path)
table_option = click.option(
    "-o", "--output", type=PATH, required=True, callback=_path, help="A .tsv, .csv or .xlsx file, or -."
)
pssm_option = click.option(
    "--pssm", type=PATH, multiple=True, help="A PSI-BLAST profile, folder or archive. Repeatable."
)
weights_option = click.option(
    "--weights",
    type=click.Path(exists=True, file_okay=False, resolve_path=True),
    callback=_use_weights,
    expose_value=False,
    help="A folder that holds ESM-2's model.safetensors, instead of a download.",
)


def printable(text: str) -> str:
    """File names and ids cannot send the terminal commands."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", "?", text)


def note(text: str) -> None:
    from tqdm import tqdm

    tqdm.write(printable(text), file=sys.stderr)


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[str | Path | None]) -> None:
    """Refuse, before any work, an output that cannot be written or that would replace an input or another output."""
    taken = {Path(path).resolve() for path in inputs if path and Path(path).exists()}
    for output in filter(None, outputs):
        if output.is_dir():
            raise DbpError(f"{output} is a folder. Name a file to write.")
        if is_stream(output):
            continue
        if output.resolve() in taken:
            raise DbpError(
                f"{output} is also an input or another output, and would be overwritten. Choose another name."
            )
        if not os.access(output.resolve().parent, os.W_OK):
            raise DbpError(f"The folder of {output} does not exist or cannot be written to.")
        taken.add(output.resolve())


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A bar with the time left for each stage that takes a while. In a log file it is redrawn seldom."""
    from tqdm import tqdm

    bar: Any = None
    current, began = "", 0.0

    def report(stage: str, done: int, total: int) -> None:
        nonlocal bar, current, began
        if stage != current:
            if bar is not None:
                bar.close()
            bar, current, began = None, stage, time.monotonic()
        if bar is not None:
            bar.update(done - bar.n)
        elif time.monotonic() - began > 1:
            layout = "{desc}: {percentage:3.0f}%|{bar}| {remaining} left"
            pause = 0.3 if sys.stderr.isatty() else 5
            bar = tqdm(desc=stage, total=total, initial=done, bar_format=layout, mininterval=pause, smoothing=0)

    try:
        yield report
    finally:
        if bar is not None:
            bar.close()
