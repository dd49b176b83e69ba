"""Each descriptor beside the fastest peer's nearest one, on PDB186. Both start from parsed input."""

import tarfile
from collections.abc import Callable
from functools import partial
from typing import Any

from iFeatureOmegaCLI import iProtein
from propy import CTD, Autocorrelation
from pssmpro import features as pssmpro

from benchmarks.common import SCRATCH, compare, fasta_file, seconds
from dbp.descriptors.compute import describe
from scripts.public_data import DATA, pdb_with_profiles


def descriptors() -> None:
    proteins = pdb_with_profiles("pdb186").proteins
    with tarfile.open(DATA / "pdb186" / "pssm.tar.gz") as archive:
        archive.extractall(SCRATCH / "pssm", filter="data")
    profiles = [pssmpro.read_pssm_matrix(path) for path in (SCRATCH / "pssm").rglob("*.pssm")]
    sequences = [protein.sequence.replace("X", "") for protein in proteins]
    omega = iProtein(str(fasta_file("peer", proteins)))
    omega._iProtein__default_para_dict["NMBroto"] = {
        "aaindex": "ANDN920101;ARGP820101;ARGP820102;ARGP820103;BEGF750101;BEGF750102",
        "nlag": 30,
    }

    def each(function: Callable[..., Any], subjects: list[Any]) -> Callable[[], Any]:
        return lambda: [function(subject) for subject in subjects]

    scales = [
        getattr(Autocorrelation, f"_{name}")
        for name in ("Hydrophobicity", "AvFlexibility", "Polarizability", "FreeEnergy", "ResidueASA", "ResidueVol")
    ]
    peers: dict[str, dict[str, Callable[[], Any]]] = {
        "ge": {
            "propy3 C and T (42 values)": each(lambda s: (CTD.CalculateC(s), CTD.CalculateT(s)), sequences),
            "iFeatureOmega CTDC and CTDT (78 values)": each(omega.get_descriptor, ["CTDC", "CTDT"]),
        },
        "mcd": {
            "propy3 CTD (147 values)": each(CTD.CalculateCTD, sequences),
            "iFeatureOmega CTD (273 values)": each(omega.get_descriptor, ["CTDC", "CTDT", "CTDD"]),
        },
        "nmbac": {
            "propy3 Moreau-Broto": each(
                lambda s: Autocorrelation.CalculateNormalizedMoreauBrotoAuto(s, scales, list("abcdef")), sequences
            ),
            "iFeatureOmega NMBroto": each(omega.get_descriptor, ["NMBroto"]),
        },
        "pssm-ab": {"pssmpro ab_pssm": each(pssmpro.ab_pssm, profiles)},
        "pssm-dwt": {"pssmpro smoothed_pssm (no peer has wavelets)": each(pssmpro.smoothed_pssm, profiles)},
        "psepssm": {"pssmpro pse_pssm (one lag)": each(pssmpro.pse_pssm, profiles)},
    }
    for name, rivals in peers.items():
        theirs, peer = min((seconds(work, 3), peer) for peer, work in rivals.items())
        compare(name, seconds(partial(describe, proteins, [name]), 5), peer, theirs)
