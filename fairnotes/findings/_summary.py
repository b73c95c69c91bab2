"""The answer of one table: a few sentences in its own nouns, with at most eight figures."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from .._base.nouns import Nouns
from .._base.words import capital, decimals, group_name, percent, spoken
from ..selection import SelectionAudit
from ..studies._policy_results import Policies
from ._choices import Choices
from ._dropping import dropping
from ._finding import Finding
from ._gaps import Contrast, among, gap_in_doubt, who_gets_what
from ._policies import (
    cases_found,
    cases_lost,
    closing,
    gain_from_use,
    matters,
    price,
    short_of_the_ratio,
)
from ._selection import impact_in_brief, ranked_groups, worst_together
from ._terms import Terms

MOST_FIGURES = 8
MOST_WORDS = 110
_AUDITED = ("impact", "selection_rate", "meaning")  # what is left where few sections ran
_FIGURE = r"\d+(?:[.,]\d+)*"


@dataclass(frozen=True)
class _Line:
    """Lines are read in the order of `place`, whose whole part is their paragraph."""

    place: float
    text: str
    always: bool = False


@dataclass(frozen=True, eq=False)
class Summary:
    """`groups` has each ``group`` and its ``base_rate``. `findings` come from other steps."""

    nouns: Nouns
    groups: pd.DataFrame | None = None
    policies: Policies | None = None
    selection: Mapping[str, SelectionAudit] = field(default_factory=dict)
    findings: Sequence[Finding] = ()
    weighted: bool = False
    remainders: pd.DataFrame | None = (
        None  # the table of a `GapExplanation`, with its ``group``
    )

    @property
    def choices(self) -> Choices:
        assert self.policies is not None
        return Choices(self.policies, self.nouns)

    def answer(self) -> str:
        return " ".join(text for paragraph in self.in_brief() for text in paragraph)

    def in_brief(self) -> list[list[str]]:
        """The answer's paragraphs: the lines that matter most, as long as they fit."""
        lines = [one for one in self._lines() if one.text]
        kept = [one for one in lines if one.always]
        for line in (one for one in lines if not one.always):
            text = " ".join(one.text for one in [*kept, line])
            fits = self.figures_in(text) <= MOST_FIGURES and len(text.split()) <= MOST_WORDS
            kept += [line] * (fits or not kept)
        kept.sort(key=lambda one: one.place)
        places = dict.fromkeys(int(one.place) for one in kept)
        return [[one.text for one in kept if int(one.place) == place] for place in places]

    def figures_in(self, text: str) -> int:
        """How many numbers a text asks its reader to take in. Those in names do not count."""
        nouns, labels = self.nouns, [] if self.groups is None else self.groups["group"].tolist()
        names = [nouns.action, nouns.outcome, nouns.attribute, *map(nouns.group, labels)]
        for column, audit in self.selection.items():
            names += map(nouns.by(column).group, audit.table.index)
        for name in sorted(names, key=len, reverse=True):
            text = text.replace(name, "")
        return len(re.findall(_FIGURE, text))

    def _found(self, topic: str) -> Finding | None:
        return next((one for one in self.findings if one.topic == topic), None)

    def comparable(self) -> str:
        """What remains of the gap among comparable people, if factors were named or found."""
        found = self._found("remaining")
        return found.brief or found.text if found else ""

    def beyond_the_answer(self) -> str:
        """What the report knows of comparable people, and the answer has not said."""
        real = bool(self.selection or self._found("mean"))
        about = "What follows is about the outcome in the table, and not about any decision. "
        if text := self.comparable():
            return (about * (not real) + text) * (self.policies is not None)
        unknown = (
            f"This report does not say how much of that gap remains between {self.nouns.people} "
            "who are otherwise alike."
        )
        if (effect := self._found("difference")) is None:
            return unknown * real
        aside = " These two figures count each respondent once, without the survey's weights."
        return f"{unknown} " * real + about + effect.text + aside * self.weighted

    def _may_blame(self, *pair: object) -> bool:
        """Nobody is called disadvantaged by a gap that is not shown between comparable people."""
        if self.remainders is None:
            return True
        rows = self.remainders.to_dict("records")  # the reference has none
        rows = [row for row in rows if group_name(row["group"]) in map(group_name, pair)]
        return (
            len(rows) == 1
            and rows[0]["verdict"] == "detected"
            and rows[0]["raw"] * rows[0]["remaining"] > 0
        )

    def on_dropping(self) -> str:
        return dropping(self.policies) if self.policies else ""

    def _lines(self) -> list[_Line]:
        """In order of importance."""
        if self.policies is not None:
            return self._on_choices(self.policies)
        alike = _Line(1, self.comparable(), always=True)
        if self.selection:
            return [alike, *self._on_selection()]
        if mean := self._found("mean"):
            more = [one.text for one in self.findings if one.text.startswith("The mean also")]
            return [
                _Line(0, mean.brief or mean.text, always=True),
                alike,
                _Line(0.1, "".join(more)),
            ]
        if told := [one for one in self.findings if one.topic in _AUDITED]:
            return [_Line(0, told[0].text, always=True), alike]
        unpriced = "What each choice would cost was not worked out."
        return [_Line(0, self.base_rates()), _Line(0.5, unpriced), alike]

    def audits(self) -> dict[str, SelectionAudit]:
        """Clear differences first, and single columns before all of them together."""

        def place(name: str) -> tuple[Any, ...]:
            row = ranked_groups(self.selection[name])[1]
            return not row["detected"], name not in self.nouns.columns, row["impact_ratio"]

        return {name: self.selection[name] for name in sorted(self.selection, key=place)}

    def _on_selection(self) -> list[_Line]:
        lines, audits = [], self.audits()
        for place, (name, audit) in enumerate(audits.items()):
            pair = [row["group"] for row in ranked_groups(audit)[:2]]
            blame = not place and self._may_blame(*pair)
            rates, verdict = impact_in_brief(
                audit, self.nouns.by(name), blame=blame, explain=not place
            )
            if not place:
                lines += [_Line(0, rates, always=True), _Line(0.1, verdict, always=True)]
            elif name not in self.nouns.columns:
                lines.append(_Line(0.9, worst_together(audit, self.nouns)))
            else:
                lines.append(_Line(0.1 + place / 100, f"By {spoken(name)}, {rates} {verdict}"))
        return lines

    def _on_choices(self, result: Policies) -> list[_Line]:
        base, nouns = result.settings["baseline"], self.nouns
        found = Contrast.of(result, base)
        pair = [row["group"] for row in found.ordered(nouns.favourable)]
        gap = who_gets_what(result, base, nouns, rough=True, blame=self._may_blame(*pair))
        lines = [_Line(0.1, gap, always=True)]
        if (
            base != "existing"
        ):  # a survey is about the population, and any other about its model
            lines.append(_Line(-1 if self.weighted else 0.3, self.base_rates(pair)))
        verdict, gain = price(result, nouns, rough=True), gain_from_use(result, nouns)
        if not found.shown:
            doubt = _Line(0.2, gap_in_doubt(result, nouns), always=True)
            return [*lines, doubt, _Line(1, verdict), _Line(1.1, gain)]
        unsure = f"The report was not told whether being {nouns.action} helps or harms."
        cost = cases_found(result, nouns) or closing(result, nouns, rough=True)
        return [
            _Line(1, cost, always=True),
            _Line(1.05, short_of_the_ratio(result, nouns), always=True),
            _Line(1.2, verdict, always=True),
            *lines,
            _Line(0.2, self._errors(found) * (base == "existing")),
            _Line(0.4, unsure * (nouns.favourable is None)),
            _Line(1.1, cases_lost(result, nouns) or self._floor(result)),
            _Line(1.3, gain),
        ]

    def base_rates(self, pair: Sequence[object] = ()) -> str:
        """How common the outcome is in two groups: by default, those at the two ends."""
        if self.groups is None or len(self.groups) < 2 or "base_rate" not in self.groups:
            return ""
        ranked = self.groups.sort_values("base_rate", ascending=False, kind="stable")
        rates = dict(zip(ranked["group"].map(group_name), ranked["base_rate"], strict=True))
        names = [group_name(one) for one in pair] or [*rates][:: len(rates) - 1]
        if not set(names) <= rates.keys():
            return ""
        digits = decimals(*(rates[name] for name in names))
        first, second = (
            f"{percent(rates[name], digits)} of {self.nouns.group(name)}" for name in names
        )
        where = "Weighted to the population" if self.weighted else "In the table itself"
        return f"{where}, {first} have {self.nouns.outcome}, against {second}."

    def errors_rate(self) -> str:
        """The rate among those who least deserve the worse decision."""
        return "false_positive_rate" if self.nouns.favourable is False else "recall"

    def _errors(self, found: Contrast) -> str:
        """The gap in that rate, if it is clear there too."""
        rate = self.errors_rate()
        clear = found.more[f"{rate}_low"] > found.fewer[f"{rate}_high"]
        if found.rate != "selection_rate" or not clear:
            return ""
        rates = [row[rate] for row in found.ordered(self.nouns.favourable)]
        first, second = (percent(one, decimals(*rates)) for one in rates)
        return f"{capital(among(rate, self.nouns))}, it is {first} against {second}."

    def _floor(self, result: Policies) -> str:
        """Where blindness is costly, what deciding without looking at anyone would achieve."""
        if "constant" not in result.summary.index or not matters(result):
            return ""
        terms, row = Terms(result.settings), result.summary.loc["constant"]
        who = "Drawing lots" if row["share_by_lot"] > 0 else "Giving everyone one answer"
        blind = result.summary["accuracy"]["fair_blind"]
        paid = terms.paid(row, decimals(result.summary["accuracy"]["constant"], blind))
        return f"{who} would {'cost' if terms.costs else 'get'} {paid}."

    def other(self) -> str:
        """Who is in the group that a rule has left over."""
        names = [] if self.groups is None else [group_name(one) for one in self.groups["group"]]
        if "other" in self.nouns.groups:
            return ""
        if len(names) == 2 and "other" in names:
            return "“Other” stands for everyone else in the table."
        if any("other" in one.split(" & ") and one != "other" for one in names):
            return "In a group's name, “other” stands for the values that no other group names."
        return ""
