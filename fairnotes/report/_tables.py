"""Results as tables for reading: rounded, and headed in words."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from .._core.words import (
    CRITERION_TITLES,
    METHOD_TITLES,
    RATE_TITLES,
    group_name,
    percent,
    points,
    pvalue_text,
)
from ..comparison import Comparison
from ..inference import GroupTestResult
from ..metrics import Audit
from ..probes import Leakage
from ..study import Study

Column = tuple[str, Callable[[Any], str]]


def _pick(table: pd.DataFrame, columns: Mapping[str, Column]) -> pd.DataFrame:
    """A table with these headings, each filled from a column through a format."""
    return pd.DataFrame(
        {
            heading: table[name]
            .astype(object)
            .map(style, na_action="ignore")
            .fillna("undefined")
            for heading, (name, style) in columns.items()
            if name in table
        }
    )


def _whole(value: float) -> str:
    return f"{value:,.0f}"


def _two_places(value: float) -> str:
    return f"{value:.2f}"


def _signed(value: float) -> str:
    return points(value, signed=True)


def _span(
    table: pd.DataFrame, low: str, high: str, style: Callable[[Any], str]
) -> pd.DataFrame:
    ends = zip(table[low], table[high], strict=True)
    spans = [f"{style(a)} to {style(b)}" if pd.notna(a) else "undefined" for a, b in ends]
    return table.assign(span=spans)


def groups(table: pd.DataFrame) -> pd.DataFrame:
    columns: dict[str, Column] = {
        "Group": ("group", group_name),
        "People": ("n", _whole),
        "Positive": ("positives", _whole),
        "Base rate": ("base_rate", percent),
        "95% interval": ("span", str),
    }
    return _pick(_span(table, "low", "high", percent), columns)


def gaps(audit: Audit) -> pd.DataFrame:
    columns: dict[str, Column] = {
        "Rate": ("rate", RATE_TITLES.__getitem__),
        "Group": ("group", group_name),
        "Gap": ("gap", _signed),
        "95% interval": ("span", str),
    }
    return _pick(_span(audit.gaps, "low", "high", _signed), columns)


def measures(audit: Audit) -> pd.DataFrame:
    columns: dict[str, Column] = {
        "Measure": ("criterion", CRITERION_TITLES.__getitem__),
        "Value": ("value", points),
        "Noise floor": ("noise_floor", points),
        "p-value": ("pvalue", pvalue_text),
    }
    return _pick(audit.measures.reset_index(), columns)


def distances(**results: GroupTestResult) -> pd.DataFrame:
    table = pd.concat(
        [result.table.assign(test=name) for name, result in results.items()], ignore_index=True
    )
    by_feature = "feature" in table
    columns: dict[str, Column] = {
        "Feature" if by_feature else "Test": ("feature" if by_feature else "test", str),
        "Among": ("label", lambda label: "positives" if label else "negatives"),
        "Group": ("group", group_name),
        "Distance": ("statistic", _two_places),
        "People": ("n_group", _whole),
        "Against": ("n_reference", _whole),
        "Adjusted p": ("pvalue_adjusted", pvalue_text),
    }
    return _pick(
        table.sort_values("statistic", ascending=False) if by_feature else table, columns
    )


def complexity(results: Mapping[str, GroupTestResult]) -> pd.DataFrame:
    columns: dict[str, Column] = {
        "Method": ("method", str),
        "Group": ("group", group_name),
        "Its N2": ("n2_group", _two_places),
        "Reference's N2": ("n2_reference", _two_places),
        "Sample size": ("subsample_size", _whole),
        "Adjusted p": ("pvalue_adjusted", pvalue_text),
    }
    tables = [result.table.assign(method=name) for name, result in results.items()]
    return _pick(pd.concat(tables, ignore_index=True), columns)


def differences(comparison: Comparison, model: str) -> pd.DataFrame:
    table = comparison.differences().query("model == @model")
    table = _span(table, "low_adjusted", "high_adjusted", _signed)
    table["what"] = [
        CRITERION_TITLES.get(measure)
        or f"Accuracy, {'all' if who is None else group_name(who)}"
        for measure, who in zip(table["measure"], table["group"], strict=True)
    ]
    columns: dict[str, Column] = {
        "Measure": ("what", str),
        "Blind": ("blind", points),
        model.capitalize(): ("value", points),
        "Change": ("difference", _signed),
        "Interval": ("span", str),
        "Verdict": ("verdict", str),
    }
    return _pick(table, columns)


def flips(comparison: Comparison) -> pd.DataFrame:
    columns: dict[str, Column] = {
        "Model": ("model", str),
        "Group": ("group", group_name),
        "Tested": ("n", _whole),
    }
    for name in ["changed", "to_right", "to_wrong", "to_positive", "to_negative"]:
        columns[name.replace("_", " ").capitalize()] = (name, lambda mean: f"{mean:,.1f}")
    return _pick(comparison.flips(), columns)


def selected(study: Study, by: str) -> pd.DataFrame:
    columns: dict[str, Column] = {
        "Method": ("method", METHOD_TITLES.__getitem__),
        "Accuracy": ("accuracy", percent),
        "Gap": ("discrimination", points),
        "Consistency": ("consistency", _two_places),
        "Soft accuracy": ("soft_accuracy", percent),
        "Soft gap": ("soft_discrimination", points),
        "One label": ("constant", lambda constant: "yes" if constant else "no"),
    }
    return _pick(study.selected(by).reset_index(), columns)


def ranking(found: Leakage) -> pd.DataFrame:
    weights = found.feature_ranking.head(5)
    weights = weights if weights.shape[1] <= 5 else weights[["difference"]]
    shown = weights.map(_two_places).rename(columns=group_name)
    return shown.rename_axis("Feature").reset_index(allow_duplicates=True)
