"""`dbp predict`: any number of proteins, from files to files, in flat memory and resumably."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from dbp import __version__
from dbp.descriptors.compute import batches
from dbp.errors import LimitError
from dbp.esm.embedding import STAGE
from dbp.io.atomic import replacing
from dbp.io.export import XLSX_ROWS, table_format, write_table
from dbp.io.fasta import FastaFile
from dbp.io.pssm import Profiles
from dbp.io.reading import Sources, as_list
from dbp.model import Model
from dbp.prediction import sites
from dbp.prediction.journal import journal_for
from dbp.prediction.results import SCORING, Tally
from dbp.prediction.scoring import Calling, header, score, table_row
from dbp.progress import Progress, part_of, silent
from dbp.protein import Protein, residues_in

_NOTES_SHOWN = 50


@dataclass(frozen=True)
class Task:
    """What to make of each batch. It runs unchanged here or on a Dask worker."""

    model: Model
    calling: Calling
    columns: list[str]
    extras: tuple[str, ...]  # of "sites" and "regions"

    def run(self, proteins: list[Protein], progress: Progress = silent) -> dict[str, Any]:
        predictions = score(proteins, self.model, progress)
        entry: dict[str, Any] = {"rows": [table_row(p, self.model, self.calling, self.columns) for p in predictions]}
        if "sites" in self.extras:
            entry["sites"] = "".join(map(sites.sites_text, predictions))
        if "regions" in self.extras:
            entry["regions"] = "".join(sites.gff_text(p, self.model, self.calling) for p in predictions)
        return entry


def predict_to_files(
    fasta: Sources,
    output: Path,
    model: Model,
    calling: Calling,
    pssm: Sources = (),
    sites_output: Path | None = None,
    regions_output: Path | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
    note: Callable[[str], None] = lambda _: None,
) -> Tally:
    extras = {name: path for name, path in (("sites", sites_output), ("regions", regions_output)) if path}
    if extras:
        sites.require_sites(model)
    records, profiles = FastaFile(*as_list(fasta), streamed=True), Profiles(as_list(pssm))
    if table_format(output) == "xlsx" and records.count > XLSX_ROWS:
        raise LimitError(f"Excel holds at most {XLSX_ROWS:,} rows. Write TSV instead.")
    for text in records.notes + profiles.notes:
        note(text)
    task = Task(model, calling, header(model, bool(profiles)), tuple(extras))
    done = 0

    def attached() -> Iterator[Protein]:
        remarked = 0
        for protein in map(profiles.attach, records):
            remarked += bool(protein.remarks)
            if protein.remarks and remarked <= _NOTES_SHOWN + 1:
                note(
                    f"{protein.id}: {protein.remarks}"
                    if remarked <= _NOTES_SHOWN
                    else "More notes are in the note column."
                )
            yield protein

    def locally(remaining: Iterator[list[Protein]]) -> Iterator[tuple[list[Protein], dict[str, Any]]]:
        for batch in remaining:
            yield batch, task.run(batch, part_of(progress, SCORING, done, residues_in(batch), records.residues, STAGE))

    with journal_for(output, _job_digest(records, profiles, task)) as journal:
        remaining = batches(attached())
        done = sum(map(residues_in, islice(remaining, journal.finished)))
        if journal.finished:
            note(f"Resuming an interrupted run: {done:,} of {records.residues:,} residues are already scored.")
        if scheduler:
            from dbp.prediction.cluster import on_cluster
        for batch, entry in on_cluster(scheduler, task.run, remaining) if scheduler else locally(remaining):
            journal.append(entry)
            done += residues_in(batch)
            progress(SCORING, done, records.residues)
        for text in profiles.leftover_notes():
            note(text)

        tally = Tally()
        with ExitStack() as outputs:  # none takes its place until all are written
            table = outputs.enter_context(replacing(output))
            write_table(table, task.columns, _counted(journal.entries(), tally), table_format(output))
            table.flush()
            for name, path in extras.items():
                file = outputs.enter_context(replacing(path))
                file.write((sites.SITES_HEADER if name == "sites" else sites.GFF_HEADER).encode())
                file.writelines(entry[name].encode(errors="replace") for entry in journal.entries())
                file.flush()
        return tally


def _counted(entries: Iterator[dict[str, Any]], tally: Tally) -> Iterator[list[Any]]:
    for entry in entries:
        for row in entry["rows"]:
            tally.records += 1
            tally.scored += row[3] is not None
            tally.positive += row[3] == 1
            yield row


def _job_digest(records: FastaFile, profiles: Profiles, task: Task) -> str:
    """Changes with anything that would change the output, so that a stale journal is never used."""
    model = task.model
    facts = __version__, records.digest, task.calling, task.columns, task.extras, model.name, model.recipe
    content = hashlib.sha256(repr(facts).encode())
    for head in model.heads.values():
        content.update(head.machine.coefficients.tobytes() + repr(head.calibration).encode())
    for profile in profiles:
        content.update(repr((profile.name, profile.residues)).encode() + profile.scores.tobytes())
    return content.hexdigest()
