"""Where a release had a class, and where it is now. Stored pickles find it through this."""

import sys
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import Any

ALIASES = [  # the old module, the new one, and the names; OLD=NEW for one that was renamed
    ("_core.adapters", "comparison", "TableModel"),
    ("_core.columns", "_base.tree_columns", "TreeColumns"),
    ("_core.errors", "_base.errors", "ConstantModelWarning UnsuitableData"),
    ("_core.goals", "cutoffs", "Goal People"),
    ("_core.placing", "balanced", "Places"),
    ("_core.recipes", "studies._policy_task", "Task"),
    ("_core.results.analysis", "studies._analysis", "Analysis"),
    ("_core.results.comparison", "studies._comparison", "Comparison"),
    ("_core.results.effect", "studies._effect", "Effect"),
    ("_core.results.policies", "studies._policy_results", "Policies Price"),
    ("_core.results.proxies", "studies._proxies", "Proxies"),
    ("_core.results.scores", "studies._scores", "ScoreAudit"),
    ("_core.results.selection", "selection", "SelectionAudit"),
    ("_core.routed", "learner", "Routed=CrossFitted"),
    ("_core.scoring", "_base.scoring", "Prefit Scored"),
    ("_core.systems", "studies._system", "System"),
    ("_core.systems", "policies", "SystemScore"),
    ("comparison", "studies._comparison", "Comparison"),
    ("data._notes", "data._notes", "Tally=Redactable"),
    ("probes", "studies._probes", "Leakage Transfer"),
    ("study", "studies._lfr_results", "Study"),
]


def _look_up(module: str, name: str) -> Any:
    for old, new, names in ALIASES:
        for pair in (one.split("=") for one in names.split()):
            if (f"fairnotes.{old}", pair[0]) == (module, name):
                return getattr(import_module(f"fairnotes.{new}"), pair[-1])
    raise AttributeError(f"module {module!r} has no attribute {name!r}")


def _module(name: str) -> ModuleType:
    """A module that is loaded, or else an empty one in the place of one that is gone."""
    if name not in sys.modules:
        parent, _, child = name.rpartition(".")
        sys.modules[name] = ModuleType(name)
        setattr(_module(parent), child, sys.modules[name])
    return sys.modules[name]


def serve_old_names() -> None:
    """Call this once the package's own modules are loaded."""
    for old, _, _ in ALIASES:
        module = _module(f"fairnotes.{old}")
        vars(module).update(__getattr__=partial(_look_up, module.__name__))
