"""dbp predict, dbp explain and dbp features."""

import json
from pathlib import Path
from typing import Any

import click

from dbp.cli.console import (
    PATH,
    check_outputs,
    fasta_argument,
    note,
    printable,
    progress_bars,
    pssm_option,
    table_option,
    weights_option,
)
from dbp.errors import DbpError

model_option = click.option("--model", default="default", help="default, accurate, paper, or a saved .npz file.")
share_option = click.option(
    "--share", default=0.5, help="The share of binders to expect: about 0.1 in a whole proteome."
)
threshold_option = click.option(
    "--threshold", default=0.5, help="The probability from which a protein is called a binder."
)


@click.command()
@fasta_argument
@table_option
@pssm_option
@model_option
@share_option
@threshold_option
@click.option("--sites", type=PATH, help="Also write each residue's binding probability, as TSV.")
@click.option("--regions", type=PATH, help="Also write the likely binding regions, as GFF3.")
@click.option("--scheduler", help="The address of a Dask scheduler to spread the work over.")
@weights_option
def predict(
    fasta: Path,
    output: Path,
    pssm: tuple[Path, ...],
    model: str,
    share: float,
    threshold: float,
    sites: Path | None,
    regions: Path | None,
    scheduler: str | None,
) -> None:
    """Score every protein in FASTA. Run an interrupted command again to resume it."""
    from dbp.model_card import headline
    from dbp.model_file import load_model
    from dbp.prediction.scoring import Calling
    from dbp.prediction.streaming import predict_to_files

    check_outputs([output, sites, regions], [fasta, *pssm, model])
    calling, loaded = Calling(share, threshold), load_model(model)
    with progress_bars() as progress:
        tally = predict_to_files(fasta, output, loaded, calling, pssm, sites, regions, scheduler, progress, note)
    expected = loaded.expected(threshold, share, "sequence" if not pssm and "sequence" in loaded.heads else "main")
    note(
        f"Scored {tally.scored:,} of {tally.records:,} records with {loaded.name}; {tally.positive:,} are called"
        " positive."
    )
    note(
        f"If {share:.0%} are truly positive, expect precision {expected.precision:.0%} and recall"
        f" {expected.recall:.0%}."
    )
    if model == "paper" and not pssm:
        note(f"Without profiles this model is weak: use the default one. {headline(model)}")
    if loaded.predicts_dna_binding and tally.looks_like_a_proteome(share):
        note(
            "This looks like a whole proteome, where about a tenth bind DNA: --share 0.1 gives probabilities that hold"
            " there."
        )


@click.command()
@fasta_argument
@click.option("--id", "wanted", help="Which protein, if FASTA holds several.")
@pssm_option
@model_option
@share_option
@threshold_option
@click.option("--edit", help="Compare a variant: 'R273H', 'del 1-60', 'keep 100-200', or several with commas.")
@click.option("--chimerax", type=PATH, help="Write the residues' scores as a ChimeraX .defattr file.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@weights_option
def explain(
    fasta: Path,
    wanted: str | None,
    pssm: tuple[Path, ...],
    model: str,
    share: float,
    threshold: float,
    edit: str | None,
    chimerax: Path | None,
    as_json: bool,
) -> None:
    """Show why one protein gets its score, where it binds and what it is like."""
    from dbp.io.atomic import write_bytes
    from dbp.io.reading import read_proteins
    from dbp.model_file import load_model
    from dbp.prediction import sites
    from dbp.prediction.results import predict_batch
    from dbp.prediction.scoring import Calling
    from dbp.prediction.variants import CAVEAT
    from dbp.protein import Batch

    check_outputs([chimerax], [fasta, *pssm, model])
    batch = read_proteins(fasta, pssm)
    chosen = [p for p in batch.proteins if wanted in (None, p.id)] or [
        p for p in batch.proteins if wanted in p.id.split("|")
    ]
    if len(chosen) != 1:
        raise DbpError(f"Name one protein of {fasta} with --id, such as {batch.proteins[0].id}.")
    with progress_bars() as progress:
        results = predict_batch(Batch(chosen), load_model(model), Calling(share, threshold), progress)
        prediction = results.predictions[0]
        facts = results.explain(prediction)
        if edit:
            compared = results.what_if(prediction, edit, progress)
            facts["variant"] = results.explain(compared.variant) | {
                "original_probability": results.probability(compared.original)
            }
            note(CAVEAT)
    if chimerax:
        sites.require_sites(results.model)
        write_bytes(chimerax, sites.chimerax_text(prediction).encode())
    click.echo(json.dumps(facts) if as_json else "\n".join(map(printable, _in_words(facts))))


def _in_words(facts: dict[str, Any]) -> list[str]:
    lines = [f"{facts['id']}: probability {facts['probability']} ({facts['model']})", *filter(None, [facts["note"]])]
    lines += [f"RNA binding: {facts['rna_probability']}"] if "rna_probability" in facts else []
    lines += [
        f"Likely region: {region['start']}-{region['end']} (peak {region['peak']})" for region in facts["regions"]
    ]
    lines += ["", f"Decision value {facts['decision']:+.3f}, the sum of:"]
    lines += [f"  {kernel['share']:+.3f}  {kernel['title']}" for kernel in facts["kernels"]]
    lines += [f"  {facts['intercept']:+.3f}  Intercept", "", "Nearest training proteins (similarity, label):"]
    lines += [f"  {n['similarity']:.3f}  {n['label']}  {n['id']}  {n['link'] or ''}" for n in facts["neighbours"]]
    if variant := facts.get("variant"):
        lines += ["", f"Variant: probability {variant['probability']}, against {variant['original_probability']}"]
    return lines


@click.command()
@fasta_argument
@click.option("--feature", required=True, help="ge, mcd, nmbac, pssm-ab, pssm-dwt, psepssm, esm or esm-large.")
@table_option
@pssm_option
@click.option("--lag", type=int, help="For nmbac (30 if not given) and psepssm (10): from 5 to 45.")
@weights_option
def features(fasta: Path, feature: str, output: Path, pssm: tuple[Path, ...], lag: int | None) -> None:
    """Write one descriptor's values for every protein in FASTA."""
    from dbp.descriptors.table import feature_header, feature_rows
    from dbp.io.export import save_table
    from dbp.io.fasta import FastaFile
    from dbp.io.pssm import Profiles

    check_outputs([output], [fasta, *pssm])
    header, records, profiles = feature_header(feature, lag), FastaFile(fasta, streamed=True), Profiles(pssm)
    for text in records.notes + profiles.notes:
        note(text)
    try:
        with progress_bars() as progress:
            save_table(
                output,
                header,
                feature_rows(map(profiles.attach, records), feature, lag, note, progress, records.residues),
            )
    finally:
        for text in profiles.leftover_notes():
            note(text)
