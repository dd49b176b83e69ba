"""The published models that dbp runs, and the layers it reads from each."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Pooling:
    """One way to reduce a layer's (length, width) states to a vector. Each gets a kernel."""

    kind: str  # "mean", "max", or "sites": a mean weighted by the binding-site scores
    layer: int
    title: str

    @property
    def name(self) -> str:
        return f"{self.kind}{self.layer}"


@dataclass(frozen=True)
class Checkpoint:
    name: str
    repository: str
    sha256: str  # of model.safetensors: the bundled models mean nothing on other weights
    megabytes: int
    width: int
    site_layers: tuple[int, int]  # what the binding-site scorer reads; no other layer in use is as deep
    plain: tuple[Pooling, ...]  # made without any label
    site_weighted: tuple[Pooling, ...]

    @property
    def poolings(self) -> tuple[Pooling, ...]:
        return self.plain + self.site_weighted

    @property
    def layers(self) -> list[int]:
        return sorted({pooling.layer for pooling in self.poolings} | set(self.site_layers))


SMALL = Checkpoint(
    "esm",
    "facebook/esm2_t12_35M_UR50D",
    "e35647818e0e064351d4531ed480d225a002567b4b2b93ad3a9246d753150fc0",
    136,
    480,
    (11, 12),
    (
        Pooling("mean", 8, "Overall character of the protein"),
        Pooling("mean", 12, "Overall amino-acid preferences"),
        Pooling("max", 6, "Strongest local motifs"),
    ),
    (
        Pooling("sites", 8, "Character of the likely binding residues"),
        Pooling("sites", 11, "Preferences at the likely binding residues"),
    ),
)
LARGE = Checkpoint(
    "esm-large",
    "facebook/esm2_t30_150M_UR50D",
    "c3f1da8aea53bddd32c246c86168c23b9fd72341fb9db9a94436f855f5053566",
    595,
    640,
    (28, 30),
    (
        Pooling("mean", 28, "Overall character of the protein"),
        Pooling("mean", 30, "Overall amino-acid preferences"),
        Pooling("max", 15, "Strongest local motifs"),
        Pooling("max", 24, "Strongest structural features"),
    ),
    (
        Pooling("sites", 15, "Character of the likely binding residues"),
        Pooling("sites", 28, "Preferences at the likely binding residues"),
    ),
)
CHECKPOINTS = {checkpoint.name: checkpoint for checkpoint in (SMALL, LARGE)}
