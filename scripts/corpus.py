"""Chooses and labels the proteins that `default` and `accurate` are trained on."""

from dataclasses import dataclass, replace
from functools import cache

from dbp.protein import Protein, digest
from scripts import aligners, public_data

DNA_SETS = ("yu_dna", "pdb14189_positive")
RNA_SETS = ("yu_rna", "wu_guo_rna")
OTHER_SETS = ("yu_neither", "pdb14189_negative")
# Embedding takes most of the time of a rebuild, and long proteins most of that.
LONGEST_UNISWISS, LONGEST_ADDED, LONGEST_FOR_LARGE = 2000, 800, 1000


def _extra(name: str) -> list[Protein]:
    return public_data.proteins(f"more_training/{name}.fasta.gz")


def _sequences(*groups: list[Protein]) -> set[str]:
    return {protein.sequence for group in groups for protein in group}


@cache
def _candidates() -> set[str]:
    chains = [protein for protein, _ in public_data.binding_sites("train_573")]
    extras = map(_extra, DNA_SETS + RNA_SETS + OTHER_SETS)
    return _sequences(public_data.uniswiss("train")[0], public_data.pdb("pdb1075")[0], chains, *extras)


@cache
def _tests() -> set[str]:
    chains = [protein for protein, _ in public_data.binding_sites("test_129")]
    return _sequences(
        public_data.uniswiss("test")[0], public_data.pdb("pdb186")[0], public_data.ecoli_proteome(), chains
    )


@cache
def relatives_of_tests() -> set[str]:
    """Digests of the candidates with 40% identity or more to a test protein or to any E. coli protein."""
    return {target for _, target in aligners.close_pairs(_tests(), _candidates())} | set(map(digest, _tests()))


@cache
def families() -> dict[str, str]:
    return aligners.clusters(_candidates(), identity=0.3, coverage=0.5)


@dataclass(frozen=True)
class Entry:
    protein: Protein
    binds_dna: bool
    binds_rna: bool  # a protein that no source lists as an RNA binder counts as a non-binder
    source: str
    family: str


@cache
def training_set() -> list[Entry]:
    """UniSwiss train, PDB1075, Train_573, and one short protein from each further family in the other sets."""
    dna, rna = (_sequences(*map(_extra, names)) for names in (DNA_SETS, RNA_SETS))
    swiss, swiss_labels = public_data.uniswiss("train")
    dna |= {protein.sequence for protein, label in zip(swiss, swiss_labels, strict=True) if label}
    negatives = {protein.sequence for protein, label in zip(swiss, swiss_labels, strict=True) if not label}
    dna_ids = {protein.id for name in DNA_SETS for protein in _extra(name)}
    rna_ids = {protein.id for name in RNA_SETS for protein in _extra(name)}
    chosen: dict[str, Entry] = {}

    def entry(protein: Protein, binds_dna: bool, source: str) -> Entry:
        binds_rna = protein.sequence in rna or protein.id in rna_ids
        return Entry(protein, binds_dna, binds_rna, source, families()[digest(protein.sequence)])

    # UniSwiss keeps its published split, less E. coli, repeats of a test protein and PDB186's relatives.
    ecoli = {protein.id.split("|")[1] for protein in public_data.ecoli_proteome()}
    pdb186 = {digest(protein.sequence) for protein in public_data.pdb("pdb186")[0]}
    barred = {target for query, target in aligners.close_pairs(_tests(), _candidates()) if query in pdb186}
    for protein, label in zip(swiss, swiss_labels, strict=True):
        disputed = protein.sequence in dna and protein.sequence in negatives
        in_test = protein.sequence in _tests() or protein.id in ecoli or digest(protein.sequence) in barred
        if not disputed and not in_test and len(protein.sequence) <= LONGEST_UNISWISS:
            chosen.setdefault(protein.sequence, entry(protein, bool(label), "UniSwiss"))

    def add_chain(chain: Protein, binds_dna: bool, source: str) -> None:
        if digest(chain.sequence) not in relatives_of_tests():
            chosen.setdefault(chain.sequence, entry(replace(chain, id=chain.id.split("|")[0]), binds_dna, source))

    for protein, label in zip(*public_data.pdb("pdb1075"), strict=True):
        add_chain(protein, bool(label), "PDB1075")

    covered = {(known.family, known.binds_dna, known.binds_rna) for known in chosen.values()}
    for name in RNA_SETS + DNA_SETS + OTHER_SETS:
        for protein in sorted(_extra(name), key=lambda protein: digest(protein.sequence)):
            new = entry(protein, protein.sequence in dna or protein.id in dna_ids, name)
            kind = (new.family, new.binds_dna, new.binds_rna)
            disputed = new.binds_dna and (name in OTHER_SETS or protein.sequence in negatives)
            related = digest(protein.sequence) in relatives_of_tests()
            if not (disputed or related or kind in covered) and len(protein.sequence) <= LONGEST_ADDED:
                covered.add(kind)
                chosen.setdefault(protein.sequence, new)
    for protein, _ in public_data.binding_sites("train_573"):
        add_chain(protein, True, "Train_573")
    return list(chosen.values())


def smaller_training_set() -> list[Entry]:
    """For the large model, which embeds four times as slowly. It leaves out what helped the small one least."""
    return [e for e in training_set() if e.source not in OTHER_SETS and len(e.protein.sequence) <= LONGEST_FOR_LARGE]
