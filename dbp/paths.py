"""Where the package's own files and its cache are."""

import os
from pathlib import Path

from platformdirs import user_cache_path

_PACKAGE = Path(__file__).resolve().parent
# A wheel holds app.py, pages/ and assets/ inside the package; a checkout holds them beside it.
ROOT = _PACKAGE if (_PACKAGE / "app.py").exists() else _PACKAGE.parent
ASSETS = ROOT / "assets"


def cache_folder() -> Path:
    return Path(os.environ.get("DBP_CACHE") or user_cache_path("dbp"))
