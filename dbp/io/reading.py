"""Proteins with their profiles, from FASTA and PSSM sources."""

from collections.abc import Iterable

from dbp.io.fasta import FastaFile
from dbp.io.pssm import Profiles
from dbp.io.unpack import Source
from dbp.protein import Batch

Sources = Source | Iterable[Source]


def as_list(sources: Sources) -> list[Source]:
    return [sources] if isinstance(sources, Source) else list(sources)


def read_proteins(fasta: Sources, pssm: Sources = ()) -> Batch:
    """Every record, in order, each with the profile that matches its residues."""
    records = FastaFile(*as_list(fasta))
    return with_profiles(Batch(list(records), records.notes), pssm)


def with_profiles(batch: Batch, pssm: Sources) -> Batch:
    profiles = Profiles(as_list(pssm))
    proteins = [profiles.attach(protein) for protein in batch.proteins]
    return Batch(proteins, batch.notes + profiles.notes + profiles.leftover_notes())
