"""An IPython extension that each of our kernels loads before its first notebook."""

import gc
from importlib import import_module

from .._base.garbage import lasting_objects

_ALWAYS_NEEDED = ["fairnotes.plots", "fairnotes.report._page"]
_OBJECTS_BETWEEN_SEARCHES = 5000  # Python's own choice is 700


def load_ipython_extension(_shell: object) -> None:
    """Import the libraries, and keep the garbage collector from searching them time and again."""
    gc.set_threshold(_OBJECTS_BETWEEN_SEARCHES)
    with lasting_objects():
        for module in _ALWAYS_NEEDED:
            import_module(module)
