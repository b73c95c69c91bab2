"""A package's `__getattr__` and `__dir__`, for names that are imported on first use."""

import sys
from collections.abc import Mapping, Sequence
from importlib import import_module
from pkgutil import iter_modules


def _submodules(package: str) -> list[str]:
    """Return the names of a package's modules, but not `__main__`, which runs when imported."""
    found = iter_modules(sys.modules[package].__path__)
    return [module.name for module in found if module.name != "__main__"]


def load(package: str, name: str, homes: Mapping[str, Sequence[str]]) -> object:
    """Return a submodule, or an object from the submodule under which `homes` lists it."""
    for home, names in homes.items():
        if name in names:
            value = getattr(import_module(f"{package}.{home}"), name)
            setattr(sys.modules[package], name, value)  # the next use finds it at once
            return value
    if name in _submodules(package):
        return import_module(f"{package}.{name}")
    raise AttributeError(f"module {package!r} has no attribute {name!r}")


def names_in(package: str) -> list[str]:
    """Return the names that a package has loaded, and the public ones that it can load."""
    module = sys.modules[package]
    public = [name for name in _submodules(package) if not name.startswith("_")]
    return sorted({*vars(module), *module.__all__, *public})
