"""Stored results in brief: the answer atop a summary, and the table on the home page."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from .._core.words import joined, quoted
from ..metrics import CRITERIA
from ._results import ran, stored_table
from ._text import escape

_VERBS = {"narrower": "narrows", "wider": "widens", "higher": "raises", "lower": "lowers"}


def _groups_differ(results: dict[str, Any]) -> bool | None:
    """Whether any test found a difference; None if no test could run."""
    section = results["sections"].get("differences", {})
    if not any(section.get("tables", {}).values()):
        return None
    return any(finding["detected"] for finding in section["findings"])


def _effects(results: dict[str, Any], model: str) -> str:
    """What a model was found to change, as the predicate of a sentence; or nothing."""
    rows = stored_table(results, "models", "differences").query("model == @model")
    told = []
    for verdict, verb in _VERBS.items():
        found = rows[rows["verdict"] == verdict]
        gaps = [CRITERIA[name].phrase for name in found["measure"] if name != "accuracy"]
        whom = ["overall" if pd.isna(who) else f"for {quoted(who)}" for who in found["group"]]
        whom = whom if len(whom) <= 4 else [f"for {found['group'].count()} groups"]
        if len(found):
            told.append(f"{verb} {joined(gaps) or f'accuracy {joined(whom)}'}")
    return ", and ".join(told)


def _changed(results: dict[str, Any], model: str) -> float:
    """The share of all decisions that differ from the blind model's."""
    flips = stored_table(results, "models", "flips").query("model == @model")
    return float(flips["changed"].sum() / flips["n"].sum())


def _too_few(results: dict[str, Any]) -> bool:
    return any(one["topic"] == "few" for one in results["sections"]["models"]["findings"])


def _gaps(results: dict[str, Any]) -> str:
    """Whose decisions were found to treat the groups differently, as a sentence; or nothing."""
    sections = results["sections"]
    audited = sections.get("decisions", {}).get("findings", [])
    blind = [
        one for one in sections.get("models", {}).get("findings", []) if one["topic"] == "blind"
    ]
    who = ["the existing decisions"] * any(one["detected"] for one in audited)
    who += ["a model that never sees the attribute"] * any(one["detected"] for one in blind)
    return f" They are treated differently by {' and by '.join(who)}." if who else ""


def answer(results: dict[str, Any]) -> str:
    """Whether the attribute matters, in a few sentences."""
    first = {
        True: "The groups differ, even among people with the same outcome.",
        False: "Among people with the same outcome, the groups were not found to differ.",
        None: "The groups' features were not compared.",
    }[_groups_differ(results)] + _gaps(results)
    if not ran(results, "models"):
        return f"{first} No model was tried."
    aware, split = _effects(results, "aware"), _effects(results, "split")
    unseen = "made no detectable change to accuracy or to the gaps between the groups"
    if not aware and not split and _too_few(results):
        return f"{first} The data are too few to tell whether using it would help or harm."
    if aware == split:
        return f"{first} Using the attribute, as a feature or by splitting, {aware or unseen}."
    return f"{first} Using it as a feature {aware or unseen}. Splitting {split or unseen}."


def side_by_side(reports: Mapping[str, dict[str, Any]], *, pdf: bool) -> pd.DataFrame:
    """A row per report. The first column is Markdown, and the others are plain text."""
    rows = []
    for folder, results in reports.items():
        link = f"[**{escape(results['title'])}**]({folder}/index.qmd)"
        row = {
            "Dataset": link + f" (<a href='{folder}/report.pdf'>PDF</a>)" * pdf,
            "Attribute": joined([str(name) for name in results["data"]["sensitive"]]),
            "People": f"{results['data']['rows']:,}",
        }
        if ran(results, "data") and len(groups := stored_table(results, "data", "groups")):
            row["Base rates"] = (
                f"{groups['base_rate'].min():.0%}–{groups['base_rate'].max():.0%}"
            )
        differ = {True: "yes", False: "not detected", None: "cannot tell"}
        row["Groups differ"] = differ[_groups_differ(results)]
        if ran(results, "models"):
            effects = [
                f"{one} {told}"
                for one in ("aware", "split")
                if (told := _effects(results, one))
            ]
            none = "too few to tell" if _too_few(results) else "not detected"
            row["Splitting changes"] = f"{_changed(results, 'split'):.0%}"
            row["A new seed changes"] = f"{_changed(results, 'reseeded'):.0%}"
            row["Effect on gaps or accuracy"] = "; ".join(effects) or none
        rows.append(row)
    return pd.DataFrame(rows)
