"""One account of each paper: the stored results, the pages on them, and what the docs repeat."""

import re

import pandas as pd
import pytest
import yaml

from fairnotes.report._kernel import Runner
from tools.claims import LIBRARIES, RESULTS, VERDICTS, stored, tally
from tools.export import ROOT
from tools.reproduce import FIRST, PAPERS, PIECES, Protocol, compute, write_check

pytestmark = pytest.mark.xdist_group("reproduction")

NAMES = {"haeri-zweig": "Haeri & Zweig", "zemel": "Zemel et al."}
STUDIES = ["adult-complete", "german"]


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder, runner = tmp_path_factory.mktemp("papers"), Runner()
    for paper in PAPERS:
        write_check(paper, folder, runner)
    return folder


@pytest.fixture(scope="module")
def claims(pages):
    return {paper: pd.read_csv(pages / f"{paper}.csv") for paper in NAMES}


def text(path):
    return " ".join((ROOT / path).read_text("utf-8").split())


def missing(phrases, where):
    return [phrase for phrase in phrases if phrase not in where]


def chosen(data, by="delta"):
    return stored(f"study-{data}", "selected").query("by == @by").set_index("method")


def probes(data):
    return stored(f"leakage-{data}", "probes").set_index("input")


def test_the_stored_results_are_those_of_the_full_protocols():
    runs = pd.read_csv(RESULTS / "runs.csv")
    assert runs["piece"].tolist() == list(PIECES)
    assert (runs["seed"] == 0).all() and runs[LIBRARIES].notna().all(axis=None)
    for data in FIRST:
        settings = stored(f"models-{data}", "settings").iloc[0]
        assert (settings.n_repeats, settings.n_trees, settings.test_size) == (30, 100, 0.3)
    for data in STUDIES:
        settings = stored(f"study-{data}", "settings").iloc[0]
        assert (settings.n_repeats, settings.n_candidates) == (5, 1 + 1 + 4 + 5 + 30)


@pytest.mark.parametrize("paper", NAMES)
@pytest.mark.slow
def test_each_claim_gets_a_verdict_and_else_a_reason(paper, claims):
    table = claims[paper]
    assert set(table["Verdict"]) == set(VERDICTS.values())
    assert table["Likely reason"].isna().equals(table["Verdict"] == "reproduced")
    assert not table.duplicated(["Section", "Claim"]).any()


@pytest.mark.parametrize("paper", NAMES)
@pytest.mark.slow
def test_a_page_has_contents_and_counts_its_verdicts_first(paper, pages, claims):
    _, fields, page = (pages / f"{paper}.qmd").read_text("utf-8").split("---\n", 2)
    assert yaml.safe_load(fields)["toc"] is True
    counts = " | ".join(map(str, tally(claims[paper]).loc["In all"]))
    assert f"| In all | {counts} |" in page.partition("\n## ")[0]
    assert not re.search(r"\bnan\b|preset|Warning|\{\.printed\}", page)


@pytest.mark.parametrize("paper", NAMES)
@pytest.mark.slow
def test_the_docs_count_the_same_verdicts(paper, claims):
    section = text("docs/reproduction.md").partition(f"## {NAMES[paper]} ")[2].split("## ")[0]
    rows = re.findall(r"\| ([^|]+) \| (\d+) \| (\d+) \| (\d+) \|", section)
    counts = tally(claims[paper]).reset_index().astype(str)
    assert rows == list(counts.itertuples(index=False, name=None))


@pytest.mark.slow
def test_the_docs_give_our_figures_for_haeri_and_zweig(claims):
    table = claims["haeri-zweig"].set_index("Claim")
    agree = table["Ours"].str.extract(r"^(\d+) agree")[0].dropna().astype(int)
    directions = table[table["Paper"].isin(["higher", "lower"])]
    opposite = directions.index[directions["Likely reason"].str.contains("opposite", na=False)]
    bank = stored("tests-bank", "n2").set_index("method").loc["paper"]
    phrases = [
        f"the data give {table.loc['COMPAS: base rate, African-American', 'Ours']}",
        f"{agree.filter(like='numbers').sum()} of 24 p-values for numbers",
        f"{agree.filter(like='categories').sum()} of 32 for categories",
        f"easier ({bank.n2_reference:.2f} against {bank.n2_group:.2f})",
        f"{(directions['Verdict'] == 'reproduced').sum()} of {len(directions)} claimed directions",
        f"In {len(opposite)} we find the opposite, "
        f"{opposite.str.startswith('COMPAS').sum()} of them on COMPAS",
    ]
    assert missing(phrases, text("docs/reproduction.md")) == []


def test_the_docs_give_our_figures_for_zemel_et_al():
    least = chosen("adult-complete", "discrimination").loc["lfr"]
    auc = [probes(data).loc["representation", "boosted_auc"] for data in STUDIES]
    ranking = stored("leakage-adult-complete", "ranking")["feature"].tolist()
    age = stored("transfer-adult-complete", "age").set_index(["method", "input"]).loc["lfr"]
    lost = 1 - age.loc["representation"] / age.loc["raw"]
    phrases = [
        f"more accurate ({least.accuracy:.3f} against 0.702)",
        f"about {least.discrimination / 0.0006:.0f} times as much "
        f"({least.discrimination:.4f} against 0.0006)",
        "AUC of {:.2f} on Adult, and {:.2f} on German credit".format(*auc),
        f"is number {ranking.index('marital_status=Never-married') + 1} ",
        f"loses {lost['accuracy']:.1%} of its accuracy",
        f"{lost['discrimination']:.0%} of its discrimination",
    ]
    assert missing(phrases, text("docs/reproduction.md")) == []


@pytest.mark.parametrize(
    ("paper", "verdict", "named"),
    [
        ("haeri-zweig", "reproduced", ": sizes|Adult: the harder|Bank: accuracy, everyone"),
        ("haeri-zweig", "not reproduced", "(Adult|Bank): mean N2|(COMPAS|Bank): the harder"),
        (
            "zemel",
            "reproduced",
            "sAcc|largest gap|the most consistent|trade.*: LFR|Accuracy lost",
        ),
        ("zemel", "not reproduced", "forgotten|most differently|Discrimination removed"),
    ],
)
@pytest.mark.slow
def test_the_verdicts_that_the_docs_and_the_pages_put_in_words(paper, verdict, named, claims):
    table = claims[paper].query("Verdict != 'not checkable'")
    for pattern in re.split(r"\|(?![^(]*\))", named):
        rows = [
            bool(re.search(pattern, one)) for one in table["Section"] + " " + table["Claim"]
        ]
        assert set(table.loc[rows, "Verdict"]) == {verdict}, pattern


def test_the_page_on_lfr_repeats_the_stored_results():
    titles = {
        "constant": "One label for everyone",
        "lr": "Logistic regression",
        "fnb": "Fair naive Bayes",
        "rlr": "Prejudice remover",
        "lfr": "LFR",
    }
    phrases = []
    for method, title in titles.items():
        rows = [chosen(data).loc[method] for data in STUDIES]
        cells = " | ".join(f"{row.accuracy:.3f} / {row.discrimination:.3f}" for row in rows)
        phrases.append(f"| {title} | {cells} |".replace("/ 0.000", "/ 0"))
    raw = probes("adult-complete").loc["raw"]
    phrases += [
        f"floor is {raw.floor:.3f} | {raw.sacc:.3f} |",
        f"sex | {raw.boosted_auc:.2f} |",
    ]
    assert missing(phrases, text("docs/lfr.md")) == []


def test_the_readme_repeats_the_stored_results():
    readme, ours = text("README.md"), chosen("adult-complete").loc["lfr"]
    said = re.search(r"LFR reaches\D+(0\.\d+)\D+(0\.\d+)", readme)
    assert said.groups() == (f"{ours.accuracy:.3f}", f"{ours.discrimination:.3f}")
    least = re.search(r"AUC of (0\.\d+) or more", readme)[1]
    assert probes("adult-complete").loc["representation", "boosted_auc"] >= float(least)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::UserWarning")  # of groups that are small at this size
def test_a_tiny_protocol_gives_tables_of_the_same_shape(tmp_path):
    one = {"fairness_weight": [1]}
    grids = {"lr": None, "fnb": None, "rlr": one, "lfr": one | {"target_weight": [1]}}
    tiny = Protocol(n_splits=2, n_trees=3, study_splits=1, grids=grids, n_rows=800)
    compute(list(PIECES)[1:], tiny, tmp_path)
    compute(list(PIECES)[:1], tiny, tmp_path)  # a later run keeps the rest, and their record
    names = sorted(path.name for path in RESULTS.iterdir())
    assert sorted(path.name for path in tmp_path.iterdir()) == names
    for name in names:
        small, full = pd.read_csv(tmp_path / name), pd.read_csv(RESULTS / name)
        assert set(small.columns) == set(full.columns), name
        if not name.endswith(("-chosen.csv", "-ranking.csv")):  # a row per split, or per value
            assert len(small) == len(full), name
