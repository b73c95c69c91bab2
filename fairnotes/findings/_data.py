"""Sentences about a table itself."""

from collections.abc import Iterator

import numpy as np

from .._base.frames import sensitive_part
from .._base.weights import survey_weights
from .._base.words import listing, percent, quoted
from ..data import Dataset
from ..groups import find_groups
from ..metrics import rate_table, survey_table
from ..studies._proxies import Proxies
from ._finding import Finding


def describe_data(data: Dataset) -> Iterator[Finding]:
    if data.y is None:
        return
    groups, y = find_groups(sensitive_part(data.X, data.sensitive)), np.asarray(data.y, np.intp)
    counts = survey_table(y, y, groups, survey_weights(data.X, data.weights, groups))
    rates = rate_table(counts).sort_values("base_rate", kind="stable")
    nouns = data.nouns
    most, least = (
        f"{percent(row['base_rate'])} of {nouns.group(group)} ({int(row['n']):,} in the table)"
        for group, row in rates.iloc[[-1, 0]].iterrows()
    )
    lead = "The" if data.weights is None else "With its weights, the"
    link = "and" if len(rates) == 2 else "down to"
    yield Finding("groups", f"{lead} table records {nouns.outcome} for {most} {link} {least}.")
    right = percent(0.5 + abs(np.average(y, weights=data.weights) - 0.5))
    yield Finding(
        "constant", f"For comparison, giving everyone one answer is right for {right}."
    )


def describe_proxies(proxies: Proxies) -> Iterator[Finding]:
    together, strongest = proxies.iloc[0], proxies.iloc[1]
    yield Finding(
        "proxies",
        f"The other columns together give an AUC of {together.auc:.2f}. "
        f"The most telling column is {quoted(strongest.feature)} ({strongest.auc:.2f}).",
    )
    if names := listing(map(quoted, proxies.stand_ins), most=5):
        yield Finding(
            "stand-ins",
            f"These columns stand in for the group: {names}. "
            "A model that sees them is not really blind to it.",
        )
