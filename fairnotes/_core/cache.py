"""Where downloads are kept."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    return Path(os.environ.get("FAIRNOTES_CACHE") or user_cache_path("fairnotes")).resolve()
