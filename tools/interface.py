"""The public interface, a fact per line. `python make.py interface` records it anew."""

import argparse
import dataclasses
import inspect
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

import pandas as pd

import fairnotes as fn
from fairnotes import cli, course, findings, plots, report
from fairnotes.course._copies import make_copy, masters
from fairnotes.data._bundled import LOADERS
from fairnotes.report._keys import KEYS
from fairnotes.studies._presets import PRESETS

from .export import ROOT

SNAPSHOT = ROOT / "tests" / "released" / "interface.txt"


def public_objects() -> dict[str, Any]:
    """Every public object, under the name by which users reach it."""
    return {
        f"{module.__name__}.{name}": getattr(module, name)
        for module in (fn, plots, findings, report, course)
        for name in module.__all__
    }


def _parameters(name: str, function: Any) -> Iterator[str]:
    for place, one in enumerate(inspect.signature(function).parameters.values()):
        how = "keyword" if one.kind is one.KEYWORD_ONLY else f"position {place}"
        word = "" if one.kind in (one.POSITIONAL_ONLY, one.VAR_POSITIONAL) else one.name
        default = "" if one.default is one.empty else f"={one.default!r}"
        yield f"{name}({word}{default}) {how}"


def _objects() -> Iterator[str]:
    for name, thing in public_objects().items():
        yield name
        if (
            inspect.isfunction(thing)
            or hasattr(thing, "fit")
            or thing in (fn.Dataset, report.Page)
        ):
            yield from _parameters(name, thing)
        # An estimator's fields are its parameters, which are listed already.
        if dataclasses.is_dataclass(thing) and not hasattr(thing, "get_params"):
            yield from (
                f"{name}.{field.name}"
                for field in dataclasses.fields(thing)
                if field.name[0] != "_"
            )
        for base in getattr(thing, "__mro__", []):
            for method, member in vars(base).items():
                function = inspect.unwrap(getattr(member, "fn", member))
                ours = str(getattr(function, "__module__", "")).startswith("fairnotes")
                if inspect.isfunction(function) and ours and not method.startswith("_"):
                    yield from _parameters(f"{name}.{method}", function)


@cache
def _results() -> dict[str, Any]:
    data = fn.make_example("boundary", random_state=0)
    X, y = data.X, data.y
    given: dict[str, Any] = {"X": X, "y": y, "sensitive": "group", "random_state": 0}
    decided, lfr = (
        X["x1"] > 0,
        fn.LFRClassifier(sensitive="group", discrete=False, random_state=0),
    )
    comparison = fn.compare_models(**given, n_repeats=2)
    study = fn.lfr_study(**given, methods={"lfr": {}}, n_repeats=2)
    tests: list[Any] = [fn.ks_test, fn.multivariate_ks_test, fn.energy_test, fn.n2_test]
    bayes = fn.FairNaiveBayes(sensitive="group")
    models: list[Any] = [lfr, bayes, fn.PrejudiceRemover(sensitive="group"), fn.TableEncoder()]
    models.append(fn.GroupSplitClassifier(fn.FairNaiveBayes(), sensitive="group"))
    policies = fn.compare_policies(**given, policies=[])
    models += [
        fn.FairThresholdClassifier(sensitive="group"),
        fn.BalancedCodes(sensitive="group"),
    ]
    return {
        "attribute_effect": fn.attribute_effect(**given),
        "explain_gap": fn.explain_gap(fn.load_dataset("berkeley")),
        "amount_audit": fn.amount_audit(X["x1"] + 100, sensitive_features=X["group"]),
        "compare_policies": policies,
        "group_rates": fn.group_rates(y, decided, sensitive_features=X["group"]),
        "audit": fn.audit(y, decided, sensitive_features=X["group"]),
        "find_proxies": fn.find_proxies(X, sensitive="group"),
        "compare_models": comparison,
        "lfr_study": study,
        "leakage": fn.leakage(lfr, **given),
        "transfer": fn.transfer(lfr, **given, new_target="x2"),
        **{test.__name__: test(**given) for test in tests},
        **{name: getattr(comparison, name)() for name in ["summary", "differences", "flips"]},
        **{name: getattr(study, name)() for name in ["selected", "chosen", "sweep"]},
        **{type(model).__name__: model.fit(X, y) for model in models},
    }


def _columns(name: str, value: Any) -> Iterator[str]:
    if isinstance(value, pd.DataFrame):
        yield from (f"{name}[{column!r}]" for column in value)
        yield from (f"{name}.index: {level}" for level in value.index.names if level)
    elif isinstance(value, dict):
        yield from (f"{name}[{key!r}]" for key in value)
    elif hasattr(value, "fit"):
        yield from (f"{name}.{key}" for key in vars(value) if re.fullmatch(r"[a-z]\w*_", key))
        yield from _columns(f"{name}.loss_terms_", getattr(value, "loss_terms_", None))
    elif dataclasses.is_dataclass(value):
        for key, part in vars(value).items():
            yield from (
                [] if key == "model" or key.startswith("_") else _columns(f"{name}.{key}", part)
            )


def _command_line() -> Iterator[str]:
    actions = cli._parser()._actions
    [commands] = [one for one in actions if isinstance(one, argparse._SubParsersAction)]
    for command, parser in commands.choices.items():
        for action in parser._actions:
            for flag in action.option_strings or [action.dest]:
                yield f"fairnotes {command} {flag} (default {action.default})"
                yield from (f"fairnotes {command} {flag} {one}" for one in action.choices or [])
    yield from (f"settings.ini: {key}" for key in KEYS)
    yield from (f"settings.ini: preset = {name}" for name in PRESETS)
    yield from (f"settings.ini: dataset = {name}" for name in LOADERS)


def _labs() -> Iterator[str]:
    """The names by which `check` and the grader know the cells of a lab that a student holds."""
    for master in masters():
        for cell in make_copy(master, solutions=False).cells:
            if mark := cell.metadata.get("nbgrader"):
                yield f"lab {master.stem}: {mark['grade_id']}"


def facts() -> set[str]:
    columns = [line for name, value in _results().items() for line in _columns(name, value)]
    return {*_objects(), *columns, *_command_line(), *_labs()}


def recorded() -> set[str]:
    return set(SNAPSHOT.read_text("utf-8").splitlines())


if __name__ == "__main__":
    SNAPSHOT.write_text("".join(f"{line}\n" for line in sorted(facts())), "utf-8")
