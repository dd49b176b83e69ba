"""The bundled example proteins."""

from dbp.paths import ASSETS

EXAMPLE_FASTA = ASSETS / "examples" / "dbp-examples.fasta"
EXAMPLE_PROFILES = ASSETS / "examples" / "dbp-example-profiles.zip"
EXAMPLE_NOTE = (
    "The examples are from UniProt (CC BY 4.0). Their profiles are real psiblast output, but from a database of only"
    " 33,000 proteins, so they are shallow, and the paper's model does worse on them than on full ones. Aquaporin's"
    " high RNA score is wrong."
)
