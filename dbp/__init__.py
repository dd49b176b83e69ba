"""Does this protein bind DNA? Multiple-kernel SVMs on protein sequences.

The names below are the public API. Each is imported when first used, so that the command line starts at once.
"""

from importlib import import_module
from typing import Any

__version__ = "1.0.0"

_EXPORTS = {
    "api": ("predict", "features", "evaluate", "train", "download"),
    "core.classifier": ("MKLClassifier",),
    "core.kernels": ("Kernel", "VectorKernel", "is_positive_semidefinite"),
    "core.string_kernels": ("identity_kernel", "spectrum_kernel"),
    "errors": ("DbpError",),
    "io.labels": ("read_labelled",),
    "io.reading": ("read_proteins",),
    "io.unpack": ("Upload",),
    "model_file": ("load_model", "save_model"),
    "prediction.sites": ("site_probabilities",),
    "psiblast": ("make_profiles",),
}
__all__ = [name for names in _EXPORTS.values() for name in names]


def __getattr__(name: str) -> Any:
    for module, names in _EXPORTS.items():
        if name in names:
            return getattr(import_module(f"dbp.{module}"), name)
    raise AttributeError(f"module 'dbp' has no attribute {name!r}")
