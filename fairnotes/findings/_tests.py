"""Sentences about the tests of whether the groups differ."""

from typing import Any

import numpy as np
import pandas as pd

from .._base.nouns import Nouns
from .._base.words import count, pvalue_text, quoted
from ..inference import GroupTestResult
from ._finding import Finding

_TESTS = {
    "ks_test": "The comparison of single columns",
    "multivariate_ks_test": "The orthant test",
    "energy_test": "The energy test",
    "n2_test": "The comparison of complexity",
}


_Words = tuple[str, str]  # in full, and in brief


def describe_test(result: GroupTestResult, nouns: Nouns) -> Finding:
    test, table = result.settings["test"], result.table
    if table.empty:
        return Finding(
            test, f"{_TESTS[test]} could not run: {result.skipped['reason'].iloc[0]}."
        )
    found = table[table["pvalue_adjusted"] <= 0.05]
    strongest = (found if len(found) else table).sort_values("statistic", key=np.abs).iloc[-1]
    pvalue = strongest["pvalue_adjusted"]
    shuffles = result.settings["n_resamples"]
    unreached = shuffles > 0 and round(strongest["pvalue"] * (shuffles + 1)) == 1
    sign = "" if pvalue < 0.001 else "≤ " if unreached else "= "
    evidence = f"adjusted p {sign}{pvalue_text(pvalue)}"
    if result.settings["method"] == "paper":
        evidence += ", by the paper's method"
    words = {"ks_test": _ks_words, "n2_test": _n2_words}.get(test, _joint_words)
    text, brief = words(result, found, strongest, evidence, nouns)
    return Finding(test, text, detected=len(found) > 0, brief=brief)


def _who(row: Any, nouns: Nouns) -> str:
    ours = nouns.group(row["group"])
    theirs = nouns.group(row["reference"])
    if not pd.isna(row["n_group"]):  # a report may withhold the counts
        ours = f"{row['n_group']:,} of {ours}"
        theirs = f"{row['n_reference']:,} of {theirs}"
    return f"{ours} and {theirs}, all {'with' if row['label'] else 'without'} {nouns.outcome}"


def _ks_words(
    result: GroupTestResult, found: pd.DataFrame, row: Any, evidence: str, nouns: Nouns
) -> _Words:
    features = count(result.table["feature"].nunique(), "column")
    size = (
        f"a distance of {row['statistic']:.2f} on a scale of 0 to 1, between {_who(row, nouns)}"
    )
    if found.empty:
        brief = (
            f"Among people with the same outcome, no difference was detected in the {features}."
        )
        largest = f"The largest was in {quoted(row['feature'])}: {size}. "
        largest += "That does not show that they are alike."
        return f"{brief} {largest}", brief
    claim = (
        f"Among people with the same outcome, the groups differ in {found['feature'].nunique()} "
        f"of {features}, most of all in {quoted(row['feature'])}"
    )
    return f"{claim}: {size} ({evidence}).", f"{claim}."


def _joint_words(
    result: GroupTestResult, found: pd.DataFrame, row: Any, evidence: str, nouns: Nouns
) -> _Words:
    verdict = "a difference" if len(found) else "no difference"
    sampled = ", on a random sample" if row["subsampled"] else ""
    return (
        f"{_TESTS[result.settings['test']]} takes all columns together, and detects {verdict}: "
        f"a distance of {row['statistic']:.2f} between {_who(row, nouns)} ({evidence}{sampled}).",
        f"Among people with the same outcome, all columns together show {verdict} between "
        f"{nouns.group(row['group'])} and {nouns.group(row['reference'])}.",
    )


def _n2_words(
    result: GroupTestResult, found: pd.DataFrame, row: Any, evidence: str, nouns: Nouns
) -> _Words:
    (low, easier), (high, harder) = sorted(
        (row[f"n2_{side}"], nouns.group(row[side])) for side in ["group", "reference"]
    )
    claim = f"The outcomes are harder to separate for {harder} than for {easier}"
    if found.empty:
        claim = "No difference was detected in how hard the outcomes are to separate"
    return (
        f"{claim}: N2 is {high:.2f} for {harder} and {low:.2f} for {easier} ({evidence}).",
        f"{claim}.",
    )
