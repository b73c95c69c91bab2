"""Each figure that a report publishes equals a recount in plain pandas, or is withheld."""

import re

import numpy as np
import pandas as pd
import pytest
from publishing import awkward_table, publish

import fairnotes as fn

SEEDS = range(45)
WITH_PAGES = range(60, 69)


class Recount:
    """The table, and a tally of the figures that were held against it."""

    def __init__(self, table, roles):
        self.table = table.assign(weight=table.get("weight", 1.0))
        self.sensitive = roles["sensitive"]
        self.harms = roles.get("favourable") is False
        self.n_checked = 0

    def people(self, group, by=None, having=()):
        columns = [by] if by in self.sensitive else self.sensitive
        rows = self.table.dropna(subset=[*columns, *having])
        names = [" & ".join(values) for values in rows[columns].to_numpy()]
        return rows[np.array(names, dtype=object) == group]

    def mean(self, rows, column):
        return np.average(rows[column], weights=rows["weight"]) if len(rows) else np.nan

    def median(self, rows):
        if rows["weight"].nunique() == 1:
            return rows["pay"].median()
        return np.quantile(rows["pay"], 0.5, weights=rows["weight"], method="inverted_cdf")

    def check(self, row, name, truth):
        """A stored figure has four digits or more; in a rounded row, as many as it shows."""
        stored = row[name]
        if stored is None:
            assert row.get("partial") or not np.isfinite(truth), (name, row)
            return
        self.n_checked += 1
        slack = 5.01e-4 * abs(truth) + 1e-12
        if isinstance(stored, int):
            slack = 0
        elif name == "gap" and "median" in row:
            slack = 5.01e-4
        elif row.get("rounded"):
            slack = 0.0501 if stored == round(stored, 1) else 0.00501
        assert abs(stored - truth) <= slack, (name, truth, row)

    def groups(self, found):
        outcome = ["repaid"] if "repaid" in self.table else []
        for row in found.rows("data", "groups"):
            rows = self.people(row["group"], having=outcome)
            self.check(row, "n", len(rows))
            if "base_rate" in row:
                self.check(row, "positives", rows["repaid"].sum())
                self.check(row, "base_rate", self.mean(rows, "repaid"))

    def better_share(self, group, by):
        share = self.mean(self.people(group, by, ["selected"]), "selected")
        return 1 - share if self.harms else share

    def ratios(self, found):
        for row in found.rows("selection", "ratios"):
            by = row["attribute"]
            rows = self.people(row["group"], by, ["selected"])
            reference = found.results["sections"]["selection"]["settings"]["references"][by]
            ratio = self.better_share(row["group"], by) / self.better_share(reference, by)
            self.check(row, "n", len(rows))
            self.check(row, "positives", rows["selected"].sum())
            self.check(row, "positive_rate", self.mean(rows, "selected"))
            self.check(row, "impact_ratio", ratio)
            assert ratio <= 1 + 1e-9 or row["set_aside"]
            assert row["under_four_fifths"] in (None, ratio < 0.8 - 1e-12)

    def ratios_within(self, found):
        for row in found.rows("selection", "ratios_within"):
            ours, theirs = (
                self.people(group, row["attribute"], ["selected"]).query(
                    f"team == '{row['stratum']}'"
                )
                for group in (row["group"], row["reference"])
            )
            self.check(row, "n", len(ours))
            self.check(row, "positives", ours["selected"].sum())
            shares = np.array([self.mean(rows, "selected") for rows in (ours, theirs)])
            if not found.results["data"]["favourable"]:
                shares = 1 - shares
            self.check(row, "impact_ratio", shares[0] / shares[1])

    def error_rates(self, found):
        for row in found.rows("decisions", "counts"):
            rows = self.people(row["group"], having=["repaid", "selected"])
            rows = rows.assign(right=rows["repaid"] == rows["selected"])
            self.check(row, "n", len(rows))
            self.check(row, "accuracy", self.mean(rows, "right"))
            for rate, counted, among in [
                ("recall", "selected", "repaid == 1"),
                ("false_positive_rate", "selected", "repaid == 0"),
                ("precision", "repaid", "selected == 1"),
                ("false_omission_rate", "repaid", "selected == 0"),
            ]:
                self.check(row, rate, self.mean(rows.query(among), counted))

    def scores(self, found):
        for row in found.rows("scores", "groups"):
            rows = self.people(row["group"], having=["repaid", "score"])
            self.check(row, "mean_score", self.mean(rows, "score"))
            self.check(row, "base_rate", self.mean(rows, "repaid"))
        for row in found.rows("scores", "calibration"):
            rows = in_band(self.people(row["group"], having=["repaid", "score"]), row)
            self.check(row, "n", len(rows))
            self.check(row, "mean_score", self.mean(rows, "score"))
            self.check(row, "outcome_rate", self.mean(rows, "repaid"))
        for row in found.rows("scores", "thresholds"):
            rows = self.people(row["group"], having=["repaid", "score"])
            rows = rows.assign(above=rows["score"] >= row["threshold"])
            self.check(row, "selection_rate", self.mean(rows, "above"))
            self.check(row, "precision", self.mean(rows[rows["above"]], "repaid"))

    def pairs(self, found, section, name, reference):
        """Yield each row with the people of its group and of the reference, in any stratum."""
        for row in found.rows(section, name):
            having = self.table.columns.intersection(["selected"])
            sides = [self.people(group, having=having) for group in (row["group"], reference)]
            if "stratum" in row:
                sides = [rows[rows["team"] == row["stratum"]] for rows in sides]
            self.check(row, "n", len(sides[0]))
            self.check(row, "n_reference", len(sides[1]))
            yield row, *sides

    def amounts(self, found):
        if not found.rows("amounts", "means"):
            return
        reference = found.results["sections"]["amounts"]["values"]["amounts"]["reference"]
        for name in ["means", "categories"]:
            for row, *sides in self.pairs(found, "amounts", name, reference):
                ours, theirs = (self.mean(rows, "pay") for rows in sides)
                self.check(row, "mean", ours)
                self.check(row, "reference_mean", theirs)
                self.check(row, "gap", ours / theirs - 1)
        for row, *sides in self.pairs(found, "amounts", "medians", reference):
            ours, theirs = map(self.median, sides)
            self.check(row, "median", ours)
            self.check(row, "reference_median", theirs)
            self.check(row, "gap", ours / theirs - 1 if theirs else np.nan)
        for row in found.rows("amounts", "groups"):
            rows = self.people(row["group"])
            self.check(row, "share_with_any", self.mean(rows.eval("any = pay > 0"), "any"))

    def comparable(self, found):
        if not found.rows("comparable", "gaps"):
            return
        reference = found.results["sections"]["comparable"]["settings"]["reference"]
        column = "pay" if "pay" in self.table else "selected"
        for name, gap in [("gaps", "raw"), ("strata", "gap")]:
            for row, *sides in self.pairs(found, "comparable", name, reference):
                ours, theirs = (self.mean(rows, column) for rows in sides)
                self.check(row, "mean", ours)
                self.check(row, gap, ours / theirs - 1 if column == "pay" else ours - theirs)


def in_band(rows, band):
    start = -np.inf if band["start"] is None else band["start"]
    stop = np.inf if band["stop"] is None else band["stop"]
    return rows[(start <= rows["score"]) & (rows["score"] < stop)]


@pytest.mark.parametrize("seed", SEEDS)
def test_each_stored_figure_is_the_tables_own_or_withheld(seed, tmp_path):
    table, roles = awkward_table(seed)
    found = publish(fn.read_table(table, **roles), tmp_path, pages=False)
    recount = Recount(table, roles)
    recount.groups(found)
    recount.ratios(found)
    recount.ratios_within(found)
    recount.error_rates(found)
    recount.scores(found)
    recount.amounts(found)
    recount.comparable(found)
    assert recount.n_checked >= 2
    for section in found.results["sections"].values():
        rows = [row for table in section["tables"].values() for row in table]
        has_gaps = any(row.get("partial") for row in rows)
        assert not has_gaps or section.get("withheld") or section["values"]["amounts"]["notes"]


def assert_printed(text, truth):
    """A cell is the truth to its printed digits, or says that it is withheld."""
    if text == "withheld":
        return
    if tenths := re.fullmatch(r"about (\d+) in 10", text):
        assert abs(int(tenths[1]) - 10 * truth) <= 0.501
        return
    digits = re.fullmatch(r"(?:about )?([\d,.]+)(%?)\*?", text)
    scale = 100 if digits[2] else 1
    n_decimals = len(digits[1].partition(".")[2])
    assert abs(float(digits[1].replace(",", "")) - scale * truth) <= 0.501 / 10**n_decimals


@pytest.mark.slow
@pytest.mark.parametrize("seed", WITH_PAGES)
def test_the_pages_print_those_figures_and_account_for_every_row(seed, tmp_path):
    table, roles = awkward_table(seed)
    found = publish(fn.read_table(table, **roles), tmp_path)
    recount = Recount(table, roles)
    everything = " ".join(found.pages.values())
    assert (
        re.findall(r"\bnan\b|<NA>|withheld (?:of|points|to|lower|higher)\b", everything) == []
    )
    assert f"{len(table):,}" in found.pages["summary"]
    accounts = re.findall(r"This counts .*", everything)
    assert accounts
    for account in accounts:
        numbers = [int(n) for n in re.findall(r"\d+", account)]
        if len(numbers) > 1:
            numbers.pop(1)  # the total, which the others must add up to
        assert sum(numbers) == len(table), account

    if "selection" not in found.pages:
        return
    references = found.results["sections"]["selection"]["settings"]["references"]
    of_everyone = re.split("## Within each|## For an audit", found.pages["selection"])[0]
    parts = of_everyone.split("## By ")[1:]
    for (by, reference), part in zip(references.items(), parts, strict=True):
        for line in re.findall(r"(?m)^\| (.*) \|$", part)[2:]:
            group, n, positives, share, *_, ratio, _, _ = line.split(" | ")
            rows = recount.people(group, by, ["selected"])
            assert_printed(n, len(rows))
            assert_printed(positives, rows["selected"].sum())
            assert_printed(share, recount.mean(rows, "selected"))
            truth = recount.better_share(group, by) / recount.better_share(reference, by)
            assert_printed(ratio.removesuffix("*"), truth)


@pytest.mark.parametrize("seed", range(10))
def test_a_few_small_cells_cost_a_table_neither_its_answer_nor_its_single_attributes(
    seed, tmp_path
):
    rng = np.random.default_rng(seed)
    races = ["white", "black", "asian", "mixed"]
    table = pd.DataFrame(
        {
            "sex": rng.choice(["men", "women"], 400),
            "race": rng.choice(races, 400, p=[0.6, 0.3, 0.06, 0.04]),
        }
    )
    table["selected"] = 1 * (rng.random(400) < np.where(table["sex"] == "men", 0.6, 0.3))
    data = fn.read_table(
        table, decisions="selected", sensitive=["sex", "race"], favourable=True
    )
    ratios = publish(data, tmp_path, pages=False).table("selection", "ratios")
    by_sex = ratios.query("attribute == 'sex'")
    assert by_sex["n"].sum() == 400 and not by_sex["partial"].any()
    assert by_sex.query("group == 'women'")["detected"].item()
    by_race = ratios.query("attribute == 'race'")
    assert by_race["impact_ratio"].count() == table["race"].value_counts().ge(10).sum()
