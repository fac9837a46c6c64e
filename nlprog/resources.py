"""Where the presets and the bundled data are."""

import os
from pathlib import Path

from platformdirs import user_cache_path

PACKAGED = "packaged"
"""The word by which a flag names the packaged model."""
PACKAGED_MODEL = Path(__file__).parent / PACKAGED


def resource(folder: str) -> Path:
    """`configs` or `datasets`: inside the package once installed, and beside it in a checkout."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


def cache_folder() -> Path:
    """For downloads and searches. All of it may be deleted."""
    return Path(os.environ.get("NLPROG_CACHE") or user_cache_path("nlprog"))
