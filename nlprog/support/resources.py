"""Where the presets and the bundled data are."""

import os
from pathlib import Path

from platformdirs import user_cache_path

PACKAGED = "packaged"
"""The word by which a flag names the packaged model."""
_PACKAGE = Path(__file__).parents[1]
PACKAGED_MODEL = _PACKAGE / PACKAGED


def resource(folder: str) -> Path:
    """`configs` or `datasets`: inside the package once installed, and beside it in a checkout."""
    return _PACKAGE / folder if (_PACKAGE / folder).is_dir() else _PACKAGE.parent / folder


def cache_folder() -> Path:
    """For downloads and searches. All of it may be deleted."""
    return Path(os.environ.get("NLPROG_CACHE") or user_cache_path("nlprog"))
