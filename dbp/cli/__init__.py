"""The command line. Heavy imports happen inside each command, so that --help answers at once."""

import sys
from typing import Any

import click

from dbp import __version__
from dbp.cli import predicting, tools, training
from dbp.cli.console import printable
from dbp.errors import DbpError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except DbpError as error:
            raise click.ClickException(printable(str(error))) from error
        except BrokenPipeError:
            sys.exit(1)
        except OSError as error:
            where = f" ({error.filename})" if error.filename else ""
            raise click.ClickException(
                printable(f"{error.strerror or error}{where}. No output was replaced.")
            ) from error
        except MemoryError as error:
            raise click.ClickException("Out of memory. Close other programs, or split the input.") from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(__version__)
def main() -> None:
    """Does this protein bind DNA? Start with `dbp app`, or `dbp predict proteins.fasta -o out.tsv`."""


for command in (
    tools.app,
    predicting.predict,
    predicting.explain,
    predicting.features,
    training.evaluate,
    training.train,
    tools.pssm,
    tools.download,
    tools.benchmark,
):
    main.add_command(command)
