"""dbp evaluate and dbp train."""

import json
import shlex
import sys
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dbp.cli.console import PATH, check_outputs, note, printable, progress_bars, pssm_option, weights_option
from dbp.errors import DbpError

if TYPE_CHECKING:
    from dbp.evaluation.study import Study
    from dbp.io.labels import Labelled

_INPUTS = ("fasta", "positive", "negative", "labels", "positive_label", "label_column", "pssm")


def _folds(context: click.Context, option: click.Parameter, text: str | None) -> int | str | None:
    if text is None or text.lower() == "loo":
        return text and "loo"
    return int(click.IntRange(2)(text, option, context))


def _by_descriptor(context: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, float] | None:
    kind: click.ParamType = click.INT if option.name == "lags" else click.FLOAT
    return {name: kind(value, option, context) for name, _, value in (p.partition("=") for p in pairs)} or None


def _study_options(command: Callable[..., None]) -> Callable[..., None]:
    options = [
        click.argument("fasta", type=PATH, nargs=-1),
        click.option("--positive", type=PATH, multiple=True, help="FASTA of the positive class."),
        click.option("--negative", type=PATH, multiple=True, help="FASTA of the negative class."),
        click.option("--labels", type=PATH, help="A CSV, TSV or XLSX table, joined to FASTA by id or sequence."),
        click.option("--positive-label", help="The label that means yes, where that is not plain."),
        click.option(
            "--label-column", help="The table's column of labels, or the headers' field, where that is not plain."
        ),
        pssm_option,
        click.option("--features", help="Descriptors, with commas. The paper's six; without profiles, ge,mcd,nmbac."),
        click.option("--kernel", "family", help="rbf (the default), linear, polynomial, sigmoid, laplacian or log."),
        click.option("--weighting", help="cka (the default), literal or equal."),
        click.option("--lambda", "lam", type=float, help="From 0 to 1; 0.8 if not given."),
        click.option("-C", "C", type=float, help="The SVM's cost of errors; 2 if not given."),
        click.option(
            "--gamma",
            "log2_gammas",
            multiple=True,
            callback=_by_descriptor,
            metavar="NAME=LOG2",
            help="Such as mcd=-5.",
        ),
        click.option(
            "--lag", "lags", multiple=True, callback=_by_descriptor, metavar="NAME=LAG", help="Such as nmbac=30."
        ),
        click.option("--balanced/--unbalanced", default=None, help="Class weights; on if a class is under 40%."),
        click.option("--cv", callback=_folds, metavar="K|loo", help="The number of folds (5), or loo."),
        click.option("--folds", type=click.Choice(["family", "random"]), help="By family if there are relatives."),
        click.option("--seed", type=click.IntRange(0), help="Shuffles the folds; 0 if not given."),
        click.option("--tune", is_flag=True, default=None, help="Search gamma, C and lambda, nested in the folds."),
        click.option("--soften", is_flag=True, default=None, help="Give suspect labels less weight."),
        click.option("--report", type=PATH, help="Write a self-contained HTML report."),
        click.option("--json", "as_json", is_flag=True, help="Print one JSON object."),
        weights_option,
    ]
    return reduce(lambda decorated, option: option(decorated), reversed(options), command)


def _read(options: dict[str, Any], outputs: list[Path | None], others: list[Any]) -> "Labelled":
    """Take the input options out of `options`, and read what they name."""
    from dbp.io.labels import read_labelled

    inputs = {name: options.pop(name) for name in _INPUTS}
    check_outputs(
        outputs,
        [*inputs["fasta"], *inputs["positive"], *inputs["negative"], *inputs["pssm"], inputs["labels"], *others],
    )
    return read_labelled(**inputs)


def _finish(study: "Study", report: Path | None, as_json: bool) -> None:
    from dbp.core.kernels import INDEFINITE_NOTE
    from dbp.descriptors import SEQUENCE_ONLY
    from dbp.evaluation.metrics import NAMES
    from dbp.recipe import weights_by_descriptor

    for text in (
        study.labelled.notes + study.notes + [f"Audit: {f.check}: {f.result}" for f in study.findings if f.warning]
    ):
        note(text)
    if study.recipe.family == "sigmoid":
        note(INDEFINITE_NOTE)
    if study.plan and study.recipe.descriptors == SEQUENCE_ONLY:
        note("These are the sequence descriptors alone. --features esm is usually much more accurate.")
    if report:
        study.save_report(report, shlex.join(["dbp", *sys.argv[1:]]))
    if as_json:
        click.echo(json.dumps(study.summary()))
        return
    click.echo("".join(f"{name.upper():>7}" for name in (*NAMES, "n")))
    for scores in study.scores.values():
        values = scores.metrics.as_dict()
        click.echo("".join(f"{values[name]:7.3f}" for name in NAMES) + f"{values['n']:7d}  {scores.title}")
    weights = weights_by_descriptor(study.recipe, study.weights)
    click.echo(f"Weights: {', '.join(f'{name} {weight:.3f}' for name, weight in weights.items())}")
    click.echo(printable(f"Most suspect labels: {', '.join(id for id, _, _ in study.suspects(5)) or 'none'}"))


@click.command()
@_study_options
@click.option("--model", help="Score this model (a name or a file) on the set, instead of cross-validating.")
def evaluate(model: str | None, report: Path | None, as_json: bool, **options: Any) -> None:
    """Cross-validate on labelled proteins.

    Give --positive and --negative; or FASTA, with labels in its headers or in the table --labels.
    """
    from dbp import api

    labelled = _read(options, [report], [model])
    given = {name: value for name, value in options.items() if value is not None}
    if model and given:
        raise DbpError("--model scores a ready model, so options for training and folds do not apply. Leave them out.")
    with progress_bars() as progress:
        study = api.evaluate(labelled, model, progress=progress, relatives=bool(report), **given)
    _finish(study, report, as_json)


@click.command()
@_study_options
@click.option(
    "--test-positive", type=PATH, multiple=True, help="With --test-negative: a test set, audited and scored last."
)
@click.option("--test-negative", type=PATH, multiple=True)
@click.option("-o", "--output", type=PATH, required=True, help="The model file to write (.npz).")
def train(
    output: Path,
    test_positive: tuple[Path, ...],
    test_negative: tuple[Path, ...],
    report: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Train a model on labelled proteins, for any yes-or-no property. Inputs are as for evaluate."""
    from dbp import api
    from dbp.io.labels import read_labelled
    from dbp.model_file import save_model

    pssm, test = options["pssm"], None
    labelled = _read(options, [output, report], [*test_positive, *test_negative])
    if test_positive or test_negative:
        test = read_labelled(positive=test_positive, negative=test_negative, pssm=pssm)
        labelled, test = labelled.sharing_profiles_with(test), test.sharing_profiles_with(labelled)
    with progress_bars() as progress:
        study = api.train(labelled, test, progress, relatives=bool(report), **options)
    assert study.model
    save_model(study.model, output)
    _finish(study, report, as_json)
