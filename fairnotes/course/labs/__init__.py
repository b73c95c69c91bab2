"""Each lab is a master notebook, and a module of the same name that holds its `EXERCISES`."""

from importlib import import_module
from pkgutil import iter_modules

from .._exercises import Exercise


def find_exercises() -> dict[str, Exercise]:
    """The exercises of all labs, by the names that `check` and the grader know."""
    found: dict[str, Exercise] = {}
    for lab in iter_modules(__path__):
        exercises = import_module(f"{__name__}.{lab.name}").EXERCISES
        if taken := sorted(found.keys() & exercises.keys()):
            raise ValueError(
                f"{lab.name}.py declares {taken[0]!r}, as another lab does. Rename the newer one."
            )
        found |= exercises
    return found
