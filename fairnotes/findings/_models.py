"""Sentences about the blind, aware and split models."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from .._base.nouns import Nouns
from .._base.words import count, joined, percent, points, quoted
from ..inference import rate_margin, verdict_on
from ..metrics import CRITERIA
from ..studies._comparison import Comparison
from ._benefit import UseOfAttribute
from ._finding import Finding

_SUBJECTS = {"aware": "Using the attribute", "split": "Splitting"}
_QUIET = ["negligible", "too few to tell"]


def _change(subject: str, row: Any, nouns: Nouns) -> str:
    """A detected change: its direction, its size and its interval."""
    interval = (
        f"{points(row.low_adjusted, signed=True)} to {points(row.high_adjusted, signed=True)}"
    )
    change = f"a change of {points(row.difference, signed=True)} points, interval {interval}"
    if row.measure in CRITERIA:
        verb = "narrows" if row.conclusion == "narrower" else "widens"
        sizes = f"from {points(row.blind)} to {points(row.value)} points"
        return f"{subject} {verb} {CRITERIA[row.measure].phrase} {sizes} ({change})."
    verb = "raises" if row.conclusion == "higher" else "lowers"
    who = "overall" if row.group is None else f"for {nouns.group(row.group)}"
    sizes = f"from {percent(row.blind)} to {percent(row.value)}"
    return f"{subject} {verb} accuracy {who} {sizes} ({change})."


def _no_change(subject: str, rows: pd.DataFrame, *, other: bool) -> str:
    """What was not detected, and how much could have been missed."""
    room = rows[["low_adjusted", "high_adjusted"]].abs().max(axis=1)
    is_gap = rows["measure"] != "accuracy"
    limits = [
        f"{f'up to {points(part.max())} points' if part.max() < 1 else 'any size'} in {what}"
        for what, part in [("a gap", room[is_gap]), ("accuracy", room[~is_gap])]
        if len(part)
    ]
    rates = f"the {'other ' * other}rates and gaps"
    if (rows["conclusion"] == "negligible").all():
        return f"{subject} has a negligible effect on {rates}: {joined(limits)}."
    return (
        f"There are too few people to tell what {subject[0].lower()}{subject[1:]} does to {rates}. "
        f"The change could be of {joined(limits)}."
    )


def _extremes(values: pd.Series, nouns: Nouns) -> str:
    """The highest and the lowest of some groups' rates."""
    ranked = values.dropna().sort_values(ascending=False, kind="stable")
    if ranked.max() == 0:
        return "0.0% of every group"
    ends = list(ranked.items())[:: max(1, len(ranked) - 1)]
    told = [f"{percent(value)} of {nouns.group(group)}" for group, value in ends]
    return " down to ".join(told) if len(ranked) > 2 else joined(told)


_LEADS = {
    "selection_rate": "Positive predictions are then commonest among {}.",
    "recall": "Misses are then rarest among {}.",
    "false_positive_rate": "False positives are then commonest among {}.",
    "accuracy": "It is then right most often for {}.",
    "precision": "Positive predictions then come true most often for {}.",
    "false_omission_rate": "Negative predictions then fail most often for {}.",
}


def _mean_rates(result: Comparison, model: str) -> pd.DataFrame:
    rates = result.rates[result.rates["model"] == model].groupby("group", sort=False)
    return (
        rates[list(_LEADS)]
        .mean()
        .where(rates[list(_LEADS)].count() == result.settings["n_repeats"])
    )


def _gap(result: Comparison, model: str, rate: str) -> tuple[str, bool]:
    """The gap between the highest and the lowest group in words, and whether it is detected."""
    if (found := result.widest_gap(model, rate)) is None:
        return "", False
    margin = rate_margin(*_mean_rates(result, model)[rate].dropna())
    if (word := verdict_on(found["low"], found["high"], margin=margin)) != "detected":
        small = word == "negligible"
        return (
            f" ({'a negligible gap' if small else 'too few people to tell whether that is a gap'})",
            False,
        )
    interval = f"{points(found['low'])} to {points(found['high'])}"
    return f" (a gap of {points(found['gap'])} points, interval {interval})", True


def _direction(result: Comparison, model: str, criterion: str, nouns: Nouns) -> str:
    """Which way a gap runs under a model, by the rate that adds most to it."""
    rates = _mean_rates(result, model)[CRITERIA[criterion].rates]
    widest = str((rates.max() - rates.min()).idxmax())
    if not _gap(result, model, widest)[1]:
        return "The gap that remains is not shown to favour either side."
    return _LEADS[widest].format(nouns.group(rates[widest].idxmax()))


def _blind(result: Comparison, nouns: Nouns) -> Iterator[Finding]:
    rates = _mean_rates(result, "blind")
    for rate, values, words in [
        (
            "selection_rate",
            rates["selection_rate"],
            f"The blind model predicts {nouns.outcome} for",
        ),
        ("accuracy", rates["accuracy"], "It is right for"),
        ("recall", 1 - rates["recall"], f"Of people with {nouns.outcome}, it misses"),
        (
            "false_positive_rate",
            rates["false_positive_rate"],
            "Of people without it, it wrongly predicts it for",
        ),
    ]:
        gap, detected = _gap(result, "blind", rate)
        if gap:
            yield Finding("blind", f"{words} {_extremes(values, nouns)}{gap}.", detected)
    tested = result.rates.groupby("group", sort=False)["n"].min()
    if tested.min() < 100:
        yield Finding(
            "few",
            f"Each test of a model had only {count(int(tested.min()), 'row')} of "
            f"{nouns.group(tested.idxmin())}. That is too few to tell any but large "
            "gaps from chance.",
        )


def describe_comparison(result: Comparison, nouns: Nouns) -> Iterator[Finding]:
    yield from _blind(result, nouns)
    differences = result.differences()
    for model in result.models[1:]:
        subject = _SUBJECTS.get(model, f"The model {quoted(model)}")
        rows = differences[differences["model"] == model]
        found = rows[~rows["conclusion"].isin([*_QUIET, "undefined"])]
        for row in found.itertuples():
            way = (
                f" {_direction(result, model, str(row.measure), nouns)}"
                if row.measure in CRITERIA
                else ""
            )
            yield Finding(model, _change(subject, row, nouns) + way, detected=True)
        if len(quiet := rows[rows["conclusion"].isin(_QUIET)]):
            yield Finding(model, _no_change(subject, quiet, other=len(found) > 0))
    shares = result.flips().set_index(["model", "group"])["share_changed"]
    yield Finding(
        "flips",
        f"Single decisions can change even where the rates do not. "
        f"Using the attribute changes the decision for {_extremes(shares.loc['aware'], nouns)}. "
        f"Splitting changes it for {_extremes(shares.loc['split'], nouns)}. Merely "
        "refitting the blind "
        f"model with another seed changes it for {_extremes(shares.loc['reseeded'], nouns)}.",
    )
    if result._tells_of_use:
        yield from UseOfAttribute(result, nouns).findings()
    for note in result.notes:
        yield Finding("limits", note)
