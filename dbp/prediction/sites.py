"""Where a protein binds: each residue's probability, the likely regions, and the files that carry them."""

from dataclasses import dataclass
from urllib.parse import quote

import numpy as np

from dbp.core.calibration import logistic
from dbp.errors import DbpError
from dbp.io.export import defused
from dbp.model import Model
from dbp.prediction.scoring import Calling, Prediction

SITES_HEADER = "id\tposition\tresidue\tprobability\n"
GFF_HEADER = "##gff-version 3\n"
LIKELY = 0.3
_WIDEST_GAP, _FEWEST_RESIDUES = 15, 3


@dataclass(frozen=True)
class Region:
    start: int  # from 1
    end: int  # inclusive
    peak: float
    likely_residues: int


def require_sites(model: Model) -> None:
    if not model.gives_sites:
        raise DbpError(f"The model {model.name} runs no language model, so it cannot score residues. Use `default`.")


def site_probabilities(prediction: Prediction) -> np.ndarray:
    """For each residue, the chance that it touches DNA if the protein binds DNA. Empty if they were not scored."""
    return np.empty(0) if prediction.site_logits is None else logistic(prediction.site_logits.astype(float)).round(4)


def regions(prediction: Prediction, model: Model, calling: Calling) -> list[Region]:
    """Runs of likely residues. The scorer has seen only binders, so a protein that is called a non-binder has none."""
    probabilities = site_probabilities(prediction)
    if prediction.log_odds is None or (
        model.predicts_dna_binding and calling.probability(prediction.log_odds) < calling.threshold
    ):
        return []
    likely = np.flatnonzero(probabilities >= LIKELY)
    runs = np.split(likely, np.flatnonzero(np.diff(likely) > _WIDEST_GAP) + 1)
    return [
        Region(int(run[0]) + 1, int(run[-1]) + 1, float(probabilities[run].max()), len(run))
        for run in runs
        if len(run) >= _FEWEST_RESIDUES
    ]


def sites_text(prediction: Prediction, id: str | None = None) -> str:
    """TSV rows under SITES_HEADER."""
    id = id or prediction.protein.id
    cell = '"' + id.replace('"', '""') + '"' if '"' in id else id
    rows = enumerate(zip(prediction.protein.sequence, site_probabilities(prediction).tolist(), strict=False), 1)
    return "".join([f"{cell}\t{position}\t{residue}\t{value:.4f}\n" for position, (residue, value) in rows])


def gff_text(prediction: Prediction, model: Model, calling: Calling) -> str:
    """GFF3 rows under GFF_HEADER."""
    id = quote(prediction.protein.id, safe=".:^*$@!+_?-|")
    return "".join(
        f"{id}\tdbp\tpolypeptide_region\t{region.start}\t{region.end}\t{region.peak:.4f}\t.\t.\t"
        f"Name=predicted DNA-binding region;likely_residues={region.likely_residues}\n"
        for region in regions(prediction, model, calling)
    )


def chimerax_text(prediction: Prediction) -> str:
    """An attribute file (.defattr). Residues are numbered from 1, as in an AlphaFold model of the sequence."""
    rows = (f"\t:{position}\t{value:.4f}\n" for position, value in enumerate(site_probabilities(prediction), 1))
    return "attribute: dna_binding\nmatch mode: any\nrecipient: residues\n" + "".join(rows)


def sites_download(predictions: list[Prediction]) -> str:
    """For the browser, where an id must not start a formula."""
    return SITES_HEADER + "".join(sites_text(p, defused(p.protein.id)) for p in predictions)
