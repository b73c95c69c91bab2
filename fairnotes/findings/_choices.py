"""The summary's table of choices: a plain name, what each group gets, its cost and its needs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._base.nouns import Nouns
from .._base.tables import records
from .._base.words import capital, decimals, is_extreme, missing, percent
from ..metrics import CRITERIA
from ..studies._policy_results import LEFT_OPEN, Policies, left_open, remark, shares_picked
from ..studies._policy_table import POLICIES
from ._gaps import Contrast, among
from ._policies import rare_cases
from ._terms import Terms

MOST_COLUMNS = 4


def _people(n: float, share: float) -> str:
    return missing(share) if np.isnan(share) else f"{n * share:,.0f}"


@dataclass(frozen=True, eq=False)
class Choices:
    result: Policies
    nouns: Nouns

    @property
    def _contrast(self) -> Contrast:
        return Contrast.of(self.result, self.result.settings["baseline"])

    @property
    def _terms(self) -> Terms:
        return Terms(self.result.settings, self.nouns)

    def shown_groups(self) -> list[Any]:
        """Those that get a column: all of a few, or else the two that the answer names."""
        pair = [row["group"] for row in self._contrast.ordered(self.nouns.favourable)]
        rest = [one for one in self.result.by_group["group"].unique() if one not in pair]
        return pair + rest * (len(pair + rest) <= MOST_COLUMNS)

    def figure_options(self) -> dict[str, Any]:
        """With these, `plot_policies` shows the same rate and groups as the table."""
        return {"rate": self._contrast.rate, "groups": self.shown_groups(), "nouns": self.nouns}

    def _needs_measure(self) -> bool:
        """Whether the goal cannot be read off the groups' columns."""
        hidden = self.result.by_group["group"].nunique() > MOST_COLUMNS
        return bool(self._terms.min_ratio or hidden or len(self._contrast.rates) > 1)

    def _needs(self, policy: str) -> str:
        kind, by_lot = POLICIES[policy], self.result.summary["share_by_lot"][policy]
        if kind.kind == "given":
            return "No change"  # what the system reads is not known
        if kind.kind == "constant":
            answer = "yes" if self.result.summary["selection_rate"][policy] else "no"
            return "A lottery for all" if by_lot else f"Nothing: it says {answer} to everyone"
        whose = f"Each person's {self.nouns.attribute}"
        lottery = f", and a lottery for {by_lot:.0%} of people" * bool(round(by_lot, 2) > 0)
        return (whose if kind.needs_group else "Only the other columns") + lottery

    def table(self) -> pd.DataFrame:
        """As text, with a row per policy."""
        result, found, terms = self.result, self._contrast, self._terms
        policies = result.summary.index
        whole = records(result.summary)
        digits = decimals(found.more[found.rate], found.fewer[found.rate])
        columns = {
            "Choice": [POLICIES[name].title + remark(result.summary, name) for name in policies]
        }
        for group in self.shown_groups():
            rows = result.by_group[[label == group for label in result.by_group["group"]]]
            shares = [
                row[found.rate] for row in records(rows.set_index("policy").loc[policies])
            ]
            heading = capital(self.nouns.group(group))
            while heading in columns:  # two labels may read alike
                heading += "′"
            columns[heading] = [percent(share, digits or is_extreme(share)) for share in shares]
        if self._needs_measure():
            name = "Impact ratio" if terms.min_ratio else "Gap, in points"
            columns[name] = [terms.size(row[terms.measure]) for row in whole]
        if n := rare_cases(result, self.nouns)[0]:
            columns["Found"] = [_people(n, row["found"]) for row in whole]
            columns["Missed"] = [_people(n, 1 - row["found"]) for row in whole]
        if terms.costs or not n:
            name = "Cost per person" if terms.costs else "Accuracy"
            columns[name] = [terms.paid(row) for row in whole]
        return pd.DataFrame(columns | {"What it needs": [*map(self._needs, policies)]})

    def has_gaps(self) -> bool:
        """Return whether a report withholds any figure of the table."""
        return bool((self.table() == "withheld").any(axis=None))

    def tables(self) -> dict[str, pd.DataFrame]:
        """The choices under a heading for each set of them that can fairly be compared."""
        table, policies = self.table(), self.result.summary.index
        if self.result.settings["baseline"] != "existing":
            return {"": table}
        new = np.array([POLICIES[one].is_model for one in policies])
        return {
            "Keep the existing decisions, or adjust them": table[~new],
            "Or replace them with a new model": table[new],
        }

    def introduction(self) -> str:
        """What the columns hold, to be read before the table."""
        nouns, terms = self.nouns, self._terms
        whom = f", {whom}" if (whom := among(self._contrast.rate, nouns)) else ""
        effect = {
            True: ", which counts as good for them",
            False: ", which counts as bad for them",
            None: "",
        }
        text = (
            f"Under each group stands the share who would be {nouns.action}"
            f"{effect[nouns.favourable]}{whom}. "
        )
        if (cases := rare_cases(self.result, nouns))[0]:
            text += f"Found and missed count the {cases[1]}, who are too few to move accuracy. "
        elif not terms.costs:
            text += "Accuracy is the share of decisions that match what really happened. "
        return (text + terms.on_costs()).strip()

    def caption(self) -> str:
        """The fine print."""
        result, terms, nouns = self.result, self._terms, self.nouns
        told = [
            "To close the gap is to aim for "
            f"{terms.aim}{' between the groups' * (not terms.min_ratio)}."
        ]
        told.append("Each choice is tested on people it had not seen, so it can miss that aim.")
        if terms.min_ratio:
            whose = f"{'' if result.settings['favourable'] else 'not '}{nouns.action}"
            told.append(
                f"That ratio is the lowest share who are {whose}, divided by the highest."
            )
        if len(CRITERIA[result.settings["criterion"]].rates) > 1:
            told.append("The gap adds up both kinds of error.")
        if (n := result.by_group["group"].nunique()) > MOST_COLUMNS:
            name = "ratio" if terms.min_ratio else "gap"
            told.append(f"The {name} covers all {n} groups, of which two are shown.")
        told.append(
            f"Any way of closing it needs {nouns.attribute} in the past records it learns from."
        )
        if result.settings["baseline"] == "existing":
            told.append(shares_picked(result.summary, f"who are {nouns.action}"))
            told.append(f"If today's decisions use {nouns.attribute}, so do the adjusted ones.")
        if left_open(result.summary):
            told.append(LEFT_OPEN)
        if "falls_short" in result.summary and result.summary["falls_short"].any():
            told.append("A choice “falls short” if no way was found for it to meet the goal.")
        return " ".join(told)
