"""Get a user's estimator to the kernels, which are other processes."""

import os
import sys
from pathlib import Path
from typing import Any

import cloudpickle


def pack(thing: Any, path: Path) -> None:
    """Write a pickle that also holds the classes and functions of a notebook or a script."""
    with path.open("wb") as file:
        cloudpickle.dump(thing, file)


def check_can_travel(estimator: Any) -> None:
    try:
        cloudpickle.dumps(estimator)
    except Exception as error:  # the user's own classes may raise anything
        raise ValueError(
            "A report's pages run in other processes, and the estimator cannot be pickled to go "
            f"there. Take out the part that this names, or use analyse. {error}"
        ) from error


def import_path() -> dict[str, str]:
    """Return the environment in which a kernel can import whatever this process can."""
    return {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
