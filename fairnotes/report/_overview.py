"""Stored results in brief: what a summary shows, and what the home page says of all reports."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from .._core.scope import left_out_words
from .._core.words import joined, named, points, quoted
from ..findings._policies import Contrast
from ..findings._summary import Summary
from ._results import stored_policies


def _table(results: dict[str, Any], section: str, name: str) -> pd.DataFrame | None:
    rows = results["sections"].get(section, {}).get("tables", {}).get(name)
    return pd.DataFrame(rows) if rows else None


def summary_of(results: dict[str, Any]) -> Summary:
    data, audit = results["data"], results["sections"].get("decisions", {}).get("findings", [])
    return Summary(
        attribute=joined([quoted(name) for name in data["sensitive"]]),
        outcome=data["outcome"],
        favourable=data.get("favourable"),
        groups=_table(results, "data", "groups"),
        policies=stored_policies(results),
        audited=audit[0]["text"] if audit else "",
    )


def cautions(results: dict[str, Any]) -> list[str]:
    """Whom the answer leaves out, and why there is none."""
    costs, small = results["sections"].get("costs", {}), _table(results, "data", "left_out")
    found = list(costs.get("limits", []))
    if small is not None:
        found += left_out_words(small.astype({"n": "Int64"}))
    if "skipped" in costs:
        found.append(f"The choices could not be compared. {costs['skipped']}")
    elif results["data"].get("favourable") is None:
        found.append(
            "Nobody is called disadvantaged here, because the report was not told whether being "
            "picked helps a person. Build it with --favourable yes or --favourable no."
        )
    return found


def _reason(results: dict[str, Any], attribute: str) -> str:
    """Why a price is high, as far as the other pages have measured it."""
    proxies, effect = (
        _table(results, "data", "proxies"),
        results["sections"].get("differences", {}),
    )
    if proxies is not None and (auc := proxies["auc"].iloc[0]) < 0.8:
        return (
            f"A rule without {attribute} has to guess the group, and there the other columns "
            "guess poorly: given a member and a non-member, they tell which is which "
            f"{auc:.0%} of the time, where a coin gets 50%."
        )
    if any(one["topic"] == "effect" and one["detected"] for one in effect.get("findings", [])):
        return f"There, {attribute} says something of the outcome that other columns do not."
    return (
        f"A rule without {attribute} has to guess the group, and wrong guesses cost accuracy."
    )


def where_it_matters(reports: Mapping[str, dict[str, Any]]) -> str:
    """Where blindness costs most, and why. `reports` has the results under each title."""
    prices = {
        title: found.price for title, one in reports.items() if (found := stored_policies(one))
    }
    paid = {
        title: one
        for title, one in prices.items()
        if one.verdict == "detected" and one.value > 0
    }
    if not paid:
        where = "any of these tables" if len(prices) > 1 else "this table"
        return (
            f"Closing the gap without the attribute is not shown to cost extra in {where}."
            * bool(prices)
        )
    title = max(paid, key=lambda title: paid[title].value)
    price, attribute = paid[title], summary_of(reports[title]).attribute
    rivals = [name for name, one in prices.items() if name != title and one.high >= price.low]
    most = " most" * (len(prices) > 1)
    return (
        f"The attribute {'seems to matter' if rivals else 'matters'}{most} in {title}, where "
        f"closing the gap costs {points(price.value)} more points of accuracy without "
        f"{attribute} than with it. {_reason(reports[title], attribute)}"
    )


def in_a_row(results: dict[str, Any]) -> dict[str, str]:
    """A report's cells in the home page's table."""
    if (result := (summary := summary_of(results)).policies) is None:
        return dict.fromkeys(["Disadvantaged", "Price of blindness"], "not worked out")
    found, price = Contrast.of(result, base := result.settings["baseline"]), result.price
    gap = f"{points(result.summary['gap'][base])} points"
    who = f"unclear, in a gap of {gap}" if found.shown else f"not shown (a gap of {gap})"
    if found.blames(summary.favourable):
        who = f"{named(found.ordered(summary.favourable)[0]['group'])}, by {gap}"
    cost = (
        f"about {points(price.value)} points" if price.verdict == "detected" else price.verdict
    )
    return {"Disadvantaged": who, "Price of blindness": cost}
