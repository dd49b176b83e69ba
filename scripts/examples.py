"""The example proteins, which are UniProt entries from Debian's emboss-test, and their profiles."""

import shutil
import zipfile
from pathlib import Path

from Bio import SeqIO

from dbp.esm.catalogue import CHECKPOINTS
from dbp.esm.embedding import EXAMPLES, embed
from dbp.examples import EXAMPLE_FASTA, EXAMPLE_PROFILES
from dbp.io.export import fasta_text
from dbp.io.reading import read_proteins
from dbp.protein import Protein
from dbp.psiblast import make_profiles
from scripts.public_data import WORK, ecoli_proteome, uniswiss

SWISS_PROT = Path("/usr/share/EMBOSS/test/swiss/seq.dat")
UNIPROT_SAMPLE = Path("/usr/share/doc/mmseqs2/example-data/DB.fasta.gz")
NAMES = ("LACI_ECOLI", "GCN4_YEAST", "PAX6_HUMAN", "RS7_TAKRU", "HBB_HUMAN", "FLAV_ECOLI", "AQP1_HUMAN")


def build() -> None:
    entries = {}
    for record in SeqIO.parse(SWISS_PROT, "swiss"):
        name = record.description.partition("Full=")[2].partition(";")[0]
        entries[record.name] = Protein(f"sp|{record.id}|{record.name}", str(record.seq), name)
    EXAMPLE_FASTA.parent.mkdir(parents=True, exist_ok=True)
    EXAMPLE_FASTA.write_text(fasta_text(entries[name] for name in NAMES))

    database, profiles = WORK / "example-database.fasta", WORK / "example-profiles"
    others = [*entries.values(), *read_proteins(UNIPROT_SAMPLE).usable, *ecoli_proteome(), *uniswiss("train")[0]]
    database.write_text(fasta_text(others))
    make_profiles(EXAMPLE_FASTA, database, profiles)
    with zipfile.ZipFile(EXAMPLE_PROFILES, "w") as archive:
        for path in sorted(profiles.glob("*.pssm")):
            archive.writestr(zipfile.ZipInfo(path.name), path.read_bytes(), zipfile.ZIP_DEFLATED)

    shutil.rmtree(EXAMPLES.folder, ignore_errors=True)
    for checkpoint in CHECKPOINTS.values():
        embed([protein.sequence for protein in read_proteins(EXAMPLE_FASTA).proteins], checkpoint, store=EXAMPLES)
