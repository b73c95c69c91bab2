"""Sentences about the gap among comparable people."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .._base.nouns import Nouns
from .._base.words import gap_size, group_name, joined, spoken
from ..controls import GapExplanation
from ..inference import verdict_on
from ._finding import Finding

_DOUBTS = {
    "too few to tell": ", which could be chance",
    "negligible": ", which is negligible",
    "undefined": ", among too few people to tell",
}


def side_of(gap: float, unit: str, *, rough: bool = False) -> str:
    return f"{gap_size(abs(gap), unit, rough=rough)} {'lower' if gap < 0 else 'higher'}"


def _could_be(low: float, high: float, unit: str) -> str:
    if np.isnan(low) or high - low < 1e-8:
        return ""
    if low <= 0 <= high:
        return f" (from {side_of(low, unit)} to {side_of(high, unit)})"
    least, most = (gap_size(end, unit) for end in sorted([abs(low), abs(high)]))
    return f" (it could be {least.removesuffix(' points')} to {most})"


def claim_of(
    row: Any, gap: float, unit: str, base: object, nouns: Nouns, *, rough: bool = False
) -> str:
    """How far a group lies from the reference, and how sure that is."""
    ours, theirs = nouns.group(row["group"]), nouns.group(base)
    clear = rough and row["verdict"] == "detected"
    ends = _could_be(row["low"], row["high"], unit) * (not clear)
    if abs(gap) < 1e-9 and row["verdict"] == "too few to tell":
        both = f"{ours} and {theirs}"
        return f"equal for {both} in this table, though a gap could be hidden by chance{ends}"
    if abs(gap) < 1e-9:
        return f"the same for {ours} as for {theirs}{ends}"
    doubt = _DOUBTS.get(row["verdict"], "")
    return f"{side_of(gap, unit, rough=rough)} for {ours} than for {theirs}{doubt}{ends}"


def _alike(result: GapExplanation) -> str:
    names = [spoken(one) for one in result.settings["factors"]]
    if len(names) > 3:
        return f"alike in the {len(names)} factors that were named"
    return f"alike in {joined(names)}"


def subject_of(result: GapExplanation, nouns: Nouns) -> str:
    """Return what the gaps are gaps in, such as "the mean pay"."""
    settings = result.settings
    if "action" in settings:
        return f"the share who are {settings['action']}"
    what = settings.get("outcome") or nouns.outcome
    if settings["unit"] == "rate":
        return f"the share with {what}"
    if what == Nouns.outcome:
        what = "amount"
    is_geometric = settings["unit"] == "share" and settings.get("average") != "mean"
    return f"the typical {what}" if is_geometric else f"the mean {what}"


def _remaining(result: GapExplanation, row: Any, nouns: Nouns, *, rough: bool = False) -> str:
    base, unit = result.settings["reference"], result.settings["unit"]
    subject = subject_of(result, nouns)
    if not result.settings["factors"]:
        return f"With no factor named, {subject} is {claim_of(row, row['raw'], unit, base, nouns)}."
    if row["verdict"] == "too few comparable":
        return (
            f"Too few of {nouns.group(row['group'])} and {nouns.group(base)} are "
            f"{_alike(result)}, so the table cannot say what gap remains between comparable people."
        )
    claim = claim_of(row, row["remaining"], unit, base, nouns, rough=rough)
    text = f"Among those who are {_alike(result)}, {subject} is {claim}."
    if rough or np.isnan(row["raw"]):
        return text
    among = f"Among all {nouns.people}"
    if result.settings.get("some_are_left_out"):
        among = f"Among all the {nouns.people} in that comparison"
    return f"{text} {among}, it is {side_of(row['raw'], unit)}."


def _on_a_further_column(result: GapExplanation, row: Any) -> str:
    """Return a sentence, after a space, if a column that nobody named removes what remains."""
    further = result.settings.get("further")
    if further is None or row["verdict"] != "detected":
        return ""
    if further["group"] != group_name(row["group"]):
        return ""
    how_much = "that gap" if further["removes_all"] else "most of that gap"
    return f" But allowing for {spoken(further['column'])} as well removes {how_much}."


def what_remains(result: GapExplanation, row: Any, nouns: Nouns) -> str:
    """The verdict on one group's remainder, with no figures."""
    whose = f", for {nouns.group(row['group'])}" * (len(result.table) > 1)
    among, was_clear = (
        f"among comparable {nouns.people}{whose}",
        row["raw_verdict"] == "detected",
    )
    if row["verdict"] == "too few comparable":
        return f"Too few {nouns.people} are comparable"
    if row["verdict"] != "detected":
        small = row["verdict"] == "negligible"
        return f"{'Any gap is negligible' if small else 'No gap is shown'} {among}"
    if was_clear and row["raw"] * row["remaining"] < 0:
        return f"The gap turns round {among}"
    if not was_clear:
        return f"A gap appears {among}"
    if np.isnan(row["raw"]):
        return f"A gap is shown {among}"
    part = abs(row["remaining"]) < 0.9 * abs(row["raw"])
    return f"{'Part of the gap' if part else 'The gap'} remains {among}"


def describe_explanation(result: GapExplanation, nouns: Nouns) -> Iterator[Finding]:
    lead, *others = (result := result.as_shares())._ranked()
    text, brief = (_remaining(result, lead, nouns, rough=rough) for rough in (False, True))
    if result.settings["factors"] and lead["verdict"] != "too few comparable":
        brief = f"{what_remains(result, lead, nouns)}. {brief}"
    if "unasked" in result.settings:
        name = spoken(result.settings["factors"][0])
        told = (
            "One column changes the picture in the data. {} Is {} a fair reason for a difference? "
            "The table cannot say."
        )
        yield Finding("remaining", told.format(text, name), True, told.format(brief, name))
        return
    further = _on_a_further_column(result, lead)
    yield Finding("remaining", text + further, lead["verdict"] == "detected", brief + further)
    for row in others:
        text = _remaining(result, row, nouns) + _on_a_further_column(result, row)
        yield Finding("others", text, row["verdict"] == "detected")
    if lead["verdict"] != "too few comparable":
        yield from _factors(result, lead)
    if result.settings["factors"]:
        yield Finding(
            "overlap",
            f"Of {nouns.group(lead['group'])}, {lead['comparable']:,} out of {lead['n']:,} have "
            f"someone comparable among {nouns.group(result.settings['reference'])}. The other way "
            f"round, it is {lead['comparable_reference']:,} out of {lead['n_reference']:,}.",
        )
    tests = result.strata_tests
    for group, pvalue in tests.get("pvalue_differ", {}).items():
        if pvalue * len(tests) <= 0.05:
            yield Finding(
                "strata",
                f"The gap for {nouns.group(group)} is not the same in every "
                f"{spoken(result.settings['within'])}, so what remains is an average of unlike "
                "gaps.",
                True,
            )


def _factors(result: GapExplanation, lead: Any) -> Iterator[Finding]:
    rows = [one for one in result.factors.to_dict("records") if one["group"] == lead["group"]]
    rows = [one for one in rows if verdict_on(one["low"], one["high"], margin=0) == "detected"]
    rows.sort(key=lambda one: -abs(one["explained"]))
    unit, raw = result.settings["unit"].replace("share", "rate"), lead["raw"]  # in points
    for sign, does in [(1, "takes {} off the gap"), (-1, "adds {} to the gap")]:
        large = [one for one in rows if sign * one["explained"] * raw > raw**2 / 20][:3]
        told = [
            f"for {spoken(one['factor'])} "
            + ("{}" if place else does).format(gap_size(abs(one["explained"]), unit))
            for place, one in enumerate(large)
        ]
        if told and lead["raw_verdict"] == "detected":
            yield Finding("factors", f"Allowing {joined(told)}.")
