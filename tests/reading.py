"""Read a finished report, and hold each sentence to its tables and figures."""

import json
import re
from functools import partial
from math import inf, nan

import pandas as pd
import pytest

from fairnotes import plots
from fairnotes.report._homes import stored_result
from fairnotes.report._overview import read_summary
from fairnotes.report._results import stored_nouns
from fairnotes.studies._policy_table import POLICIES

NUMBER = r"[−+]?\d+\.\d"
SHARE = r"(\d+(?:\.\d)?)%"
NEVER = r"[Cc]hance can explain|detectable change|\bnan\b|up to \d{3}|is fair(?! or lawful)"
_ALL, _TODAY = "group == group", "policy == 'existing'"
_RATE = ["value", "low", "high"]
SAME = {  # each quantity, with every table, its rows and its columns in which it stands
    "base rate": [
        ("data-groups", _ALL, ["base_rate", "low", "high"]),
        ("decisions-rates", "rate == 'base_rate'", _RATE),
        ("scores-groups", _ALL, ["base_rate", "base_rate_low", "base_rate_high"]),
    ],
    "share with a positive decision": [
        ("selection-ratios", _ALL, ["positive_rate"]),
        ("decisions-rates", "rate == 'selection_rate'", ["value"]),
        ("costs-by_group", _TODAY, ["selection_rate"]),
    ],
    "accuracy": [
        ("decisions-rates", "rate == 'accuracy'", ["value"]),
        ("costs-by_group", _TODAY, ["accuracy"]),
    ],
    "people": [
        (name, _ALL, ["n"])
        for name in [
            "data-groups",
            "selection-ratios",
            "amounts-means",
            "comparable-gaps",
            "scores-groups",
        ]
    ],
} | {
    rate: [
        ("decisions-rates", f"rate == '{rate}'", _RATE),
        ("costs-by_group", _TODAY, [rate, f"{rate}_low", f"{rate}_high"]),
    ]
    for rate in ["selection_rate", "recall", "false_positive_rate"]
}
ROWS = "t => [...t.rows].map(r => [...r.cells].map(c => c.innerText.replace(/\\s+/g, ' ')))"


def numbers(text):
    return [float(one.replace("−", "-")) for one in re.findall(NUMBER, text)]


def about(*shares):
    return pytest.approx([100 * share for share in shares], abs=0.0501)


def assert_rounded(text, *shares):
    """The percentages in a text are these shares, each rounded to the digits that it shows."""
    shown = re.findall(SHARE, text)
    assert shown == [
        f"{100 * one:.{int('.' in as_shown)}f}"
        for one, as_shown in zip(shares, shown, strict=True)
    ]


class Report:
    def __init__(self, page, folder):
        self.page, self.folder = page, folder
        self.results = json.loads((folder / "results.json").read_text("utf-8"))
        self.nouns = stored_nouns(self.results)

    def text(self, name):
        self.page.goto((self.folder / f"{name}.html").as_uri())
        return " ".join(self.page.inner_text("main").split())

    def csv(self, name):
        table = pd.read_csv(self.folder / f"tables/{name}.csv", dtype={"group": str})
        return (
            table.assign(group=table["group"].str.removeprefix("'"))
            if "group" in table
            else table
        )

    def check(self):
        for name in self.results["pages"]:
            assert re.findall(NEVER, self.text("index" if name == "summary" else name)) == [], (
                name
            )
        self.check_summary()
        self.check_one_of_each()
        self.check_figure()
        self.check_tests()
        self.check_hiding()
        if "decisions" in self.results["pages"]:
            self.check_decisions()

    def choices(self):
        """The heading and the rows of the summary's tables, in the page's order."""
        tables = self.page.eval_on_selector_all("main table", f"all => all.map({ROWS})")
        rows = [row for table in tables for row in table[1:]]
        return tables[0][0], [
            [name.removesuffix(" (left open)"), *rest] for name, *rest in rows
        ]

    def check_summary(self):
        whole, groups = (
            self.csv("costs-summary").set_index("policy"),
            self.csv("costs-by_group"),
        )
        [price], base = self.csv("costs-price").to_dict("records"), whole.index[0]
        costs, text = self.text("costs"), self.text("index")
        answer = self.results["sections"]["summary"]["findings"][0]["text"]
        assert answer == " ".join(self.page.inner_text(".answer").split())
        head, rows = self.choices()
        rows.sort(key=lambda row: [POLICIES[name].title for name in whole.index].index(row[0]))
        rates = groups.pivot(index="policy", columns="group", values="selection_rate")
        labels = {self.nouns.group(one).lower(): one for one in rates}
        names = [labels[one.lower()] for one in head[1:] if one.lower() in labels]
        assert_rounded(" ".join(row[-2] for row in rows), *whole["accuracy"].dropna())
        assert [row[-2] == "withheld" for row in rows] == whole["accuracy"].isna().tolist()
        assert ("withheld for" in text) == whole["accuracy"].isna().any()
        for column, name in enumerate(names, 1):
            assert_rounded(" ".join(row[column] for row in rows), *rates[name][whole.index])

        # The lead names the table's first two groups, with their shares from its first row.
        lead = next(one for one in re.split(r"(?<=\.) ", answer) if self.nouns.action in one)
        first, second = (self.nouns.group(one) for one in names[:2])
        assert lead.index(first) < lead.rindex(second)
        assert_rounded(lead.replace(first, "").replace(second, ""), *rates.loc[base, names[:2]])
        shown, helps = whole["gap_low"][base] > 0.02, self.results["data"]["favourable"]
        assert shown == (price["verdict"] != "no gap shown")
        if "at a disadvantage" in lead:
            assert shown and f"put {first} at" in lead
            assert (rates.loc[base, names[0]] < rates.loc[base, names[1]]) == helps
        else:
            assert not shown or helps is None or "One column changes the picture" in text
        for page in [answer, costs] * bool(shown):
            closing = re.search(r"take accuracy from .*? if not", page)[0]
            assert_rounded(closing, *whole["accuracy"][[base, "fair_aware", "fair_blind"]])
        words = {
            "negligible": "a negligible difference",
            "too few to tell": "which way is more accurate",
            "no gap shown": "no price",
        }
        assert words.get(price["verdict"], "it is worth") in costs
        if shown:
            assert words.get(price["verdict"], " matters here:") in answer
        else:  # the doubt is always told, and the lack of a price if there is room
            assert "target" in answer and " matters here:" not in answer
        if price["verdict"] == "detected":
            claim = re.search(r"it is worth .*?\)", costs)[0]
            assert numbers(claim) == about(price["value"], price["low"], price["high"])
        assert text.index("How to read this") > text.index("The same chance for all")

    def check_figure(self):
        """The summary's figure has the table's first row, and that on costs has every row."""
        self.text("index")
        alt, (head, rows) = self.page.get_attribute("main img", "alt"), self.choices()
        # An alt text has look-alikes in place of the characters that markup would read.
        plain = partial(re.sub, r"[^\w%]+", " ")
        assert all(
            plain(f"{head[i]} {rows[0][i]}".lower()) in plain(alt.lower()) for i in (1, 2)
        )
        _, accuracy = plots.plot_policies(stored_result(self.results, "policies")).axes
        drawn = [line.get_xdata()[0] for line in accuracy.lines if line.get_marker() == "o"]
        assert_rounded(" ".join(row[-2] for row in rows), *drawn)

    def check_one_of_each(self):
        """Each CSV is its table in results.json, and a quantity is the same in any two."""
        tables = {
            f"{section}-{name}": pd.DataFrame(rows)
            for section, stored in self.results["sections"].items()
            for name, rows in stored["tables"].items()
            if rows
        }
        for name, table in tables.items():
            figures = table.select_dtypes("number")
            written = self.csv(name)[figures.columns].replace([inf, -inf], nan)  # JSON's null
            assert written.to_numpy(float) == pytest.approx(
                figures.to_numpy(float), nan_ok=True
            ), name
        for quantity, places in SAME.items():
            found = [
                tables[name].query(rows).set_index("group")[columns].sort_index()
                for name, rows, columns in places
                if name in tables
                and set(columns) <= set(tables[name])
                and len(tables[name].query(rows))
            ]
            for other in found[1:]:
                shared = found[0].index.intersection(other.index)
                assert other.loc[shared].to_numpy() == pytest.approx(
                    found[0].loc[shared].to_numpy()
                ), quantity
        if "selection-ratios" in tables and len(ratios := tables["selection-ratios"]) == 2:
            lowest = ratios.sort_values("impact_ratio").iloc[0]
            if "costs-summary" in tables:
                ends = [f"impact_ratio{end}" for end in ["", "_low", "_high"]]
                assert tables["costs-summary"].iloc[0][ends].tolist() == pytest.approx(
                    lowest[["impact_ratio", "low", "high"]].tolist()
                )
            if "comparable-gaps" in tables:
                raw = abs(tables["comparable-gaps"]["raw"][0])
                assert raw == pytest.approx(
                    abs(ratios["positive_rate"].diff().iloc[1]), abs=1.5e-4
                )
        if "comparable-gaps" in tables:
            gaps, answer = (
                tables["comparable-gaps"].iloc[0],
                read_summary(self.results).comparable(),
            )
            size = re.search(r"is (\d+(?:\.\d)?)(?:%| points)", answer)[1]
            assert size == f"{100 * abs(gaps['remaining']):.{int('.' in size)}f}"
            assert ("No gap is shown" in answer) == (gaps["verdict"] == "too few to tell")
            assert f"{100 * abs(gaps['remaining']):.1f}" in self.text("comparable")
        if "decisions-gaps" in tables:  # the accuracy gap has the verdict of its sentence
            stored = self.results["sections"]["decisions"]["findings"]
            [clear] = [one["detected"] for one in stored if one["topic"] == "accuracy"]
            shown = re.search(r"Accuracy equality \S+ (yes|no)", self.text("decisions"))[1]
            assert (shown == "yes") == clear

    def check_words(self):
        """The reader's nouns on every page, and an answer of at most eight figures."""
        labels = "|".join(map(re.escape, self.csv("data-groups")["group"]))
        for name in self.results["pages"]:
            text = self.text("index" if name == "summary" else name)
            assert re.findall(r"\b[Pp]ick\w*|that outcome|[Ss]pared", text) == [], name
            assert re.findall(rf"(?:of|for|among|than|in) “(?:{labels})”", text) == [], name
        self.text("index")
        answer = self.page.inner_text(".answer")
        for words in [
            self.nouns.outcome,
            *map(self.nouns.group, self.csv("data-groups")["group"]),
        ]:
            answer = answer.replace(words, "")
        assert 2 <= len(re.findall(r"\d[\d.,]*", answer)) <= 8 and "“" not in answer

    def check_tests(self):
        text, ks = self.text("differences"), self.csv("differences-ks")
        marked = ks[ks["pvalue_adjusted"] <= 0.05]["feature"].nunique()  # the filled dots
        said = re.search(r"the groups differ in (\d+) of", text)
        assert (int(said[1]) if said else 0) == marked
        pvalue = re.search(r"The energy test.*?adjusted p [=≤<] (\d\.\d+)", text)[1]
        assert pvalue in [
            f"{max(p, 0.001):.3f}" for p in self.csv("differences-energy")["pvalue_adjusted"]
        ]

    def check_hiding(self):
        """The guarantee is the same on both pages, and only its own page has the spot check."""
        [found] = self.csv("hide-by_codes").query("n_codes == 4").to_dict("records")
        assert "spot-check" not in self.text("index") and "spot-check" in self.text("hide")
        for text in map(self.text, ["hide", "index"]):
            assert ("on those rows alone" in text) == (
                f"alone, is {found['accuracy']:.1%}" in text
            )
            if found["bound"] < 0.3:
                [bound] = numbers(re.search(r"above \S+ points", text)[0])
                assert 0 <= bound - 100 * found["bound"] < 0.1001

    def check_decisions(self):
        """A gap has one interval: in the sentence, in the CSV, and on the page of costs."""
        text, gaps = self.text("decisions"), self.csv("decisions-gaps")
        if gaps["group"].nunique() > 1:
            return  # the table holds each group against one other, and a sentence any two
        stored = [
            sorted(row * (1 if row[0] > 0 else -1))
            for row in gaps[["gap", "low", "high"]].to_numpy()
        ]
        for claim in re.findall(r"a gap of .*?\)", text):
            assert any(sorted(numbers(claim)) == about(*row) for row in stored), claim
        [row] = gaps.query("rate == 'selection_rate'").to_dict("records")
        existing = self.csv("costs-summary").iloc[0]
        ends = [max(row["low"], 0), row["high"]]
        assert existing[["gap_low", "gap_high"]].tolist() == pytest.approx(ends)
