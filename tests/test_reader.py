"""A report speaks in its reader's nouns, and its PDF is fit to be signed."""

import hashlib
import json
import pickle
import re
from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest
from browser import chromium, faults
from hypothesis import given
from hypothesis import strategies as st
from pypdf import PdfReader
from sklearn.linear_model import LogisticRegression

import fairnotes as fn
from fairnotes._base.nouns import action_in_words, outcome_in_words
from fairnotes._base.words import decimals, percent
from fairnotes.cli import main
from fairnotes.findings import Nouns, describe
from fairnotes.findings._summary import Summary
from fairnotes.plots._answer import plot_answer
from fairnotes.report import Page
from fairnotes.studies._base_rates import base_rates

pytestmark = pytest.mark.usefixtures("short_frontier")

HOSTILE = "<b>x</b> *y* $z$ {{< env HOME >}} #[a](b) \\"


@pytest.mark.parametrize(
    ("people", "columns", "label", "words"),
    [
        ("applicants", ["race"], "Black", "Black applicants"),
        ("applicants", ["race"], "Hispanic or Latino", "Hispanic or Latino applicants"),
        (
            "applicants",
            ["race"],
            "Prefer not to say",
            "applicants whose race is Prefer not to say",
        ),
        ("applicants", ["sex"], "Female", "female applicants"),
        ("applicants", ["sex"], "Women", "women"),
        ("applicants", ["sex"], 2, "applicants whose sex is 2"),
        ("applicants", ["age"], "up to 25", "applicants aged up to 25"),
        ("applicants", ["age_group"], 3, "applicants whose age group is 3"),
        ("applicants", ["wage"], "over 25", "applicants whose wage is over 25"),
        ("staff", ["disabled"], True, "staff marked true for disabled"),
        ("staff", ["status"], "veterans", "staff whose status is veterans"),
        ("staff", ["sex", "race"], ("women", "Black"), "Black women"),
        ("staff", ["sex", "race"], "women & Black", "Black women"),  # as results.json has it
        ("staff", ["team"], "R & D", "staff whose team is R & D"),
        ("staff", ["country"], "Germany", "staff whose country is Germany"),
        ("staff", ["race"], "Declined", "staff whose race is Declined"),
        ("staff", ["sex", "race"], ("Woman", "other"), "women whose race is other"),
        ("staff", ["team", "age"], (7, "over 40"), "staff aged over 40 whose team is 7"),
        ("people", ["region"], "North", "the North group"),
        ("people", [], 4, "group 4"),
    ],
)
def test_a_group_is_named_as_a_person_would(people, columns, label, words):
    assert Nouns(people=people, columns=columns).group(label) == words


@given(st.lists(st.from_regex(r"[a-z0-9]{1,6}", fullmatch=True), unique=True, max_size=6))
def test_no_two_groups_get_one_name(labels):
    nouns = Nouns(people="applicants", columns=["kind"])
    assert len({nouns.group(one) for one in labels}) == len(labels)


@pytest.mark.parametrize(
    ("column", "value", "words"),
    [
        ("approved", "1", "approved"),
        ("is_hired", "Yes", "hired"),
        ("status", "Rejected", "rejected"),
        ("offer", "yes", "marked yes for offer"),
        ("exceed", "1", "marked yes for exceed"),
        ("approved", "0", "marked 0 for approved"),  # which is not to be approved
        ("approved", "no", "marked no for approved"),
    ],
)
def test_an_action_comes_from_its_column(column, value, words):
    assert action_in_words(column, value) == words


@pytest.mark.parametrize(
    ("outcome", "words"),
    [
        ("“repaid: 1”", "“repaid” recorded as yes"),
        ("“repaid: 0”", "“repaid” recorded as 0"),
        ("“repaid: a repaid loan”", "a repaid loan"),
        ("“base_pay”", "base pay"),
        ("good credit", "good credit"),
    ],
)
def test_an_outcome_comes_from_its_column(outcome, words):
    assert outcome_in_words(outcome) == words


@pytest.mark.parametrize(
    ("shares", "digits"),
    [
        ((0.576, 0.308), 0),
        ((0.044, 0.026), 1),
        ((0.856, 0.854), 1),
        ((0.5, 0.5), 0),
        ((0.505, 0.2), 1),
        ((0, 1), 0),
    ],
)
def test_whole_percentages_are_used_where_they_suffice(shares, digits):
    assert decimals(*shares) == digits


@given(st.floats(0, 1), st.floats(0, 1))
def test_rounding_never_hides_a_difference_of_a_fifth_of_a_point(a, b):
    first, second = (percent(one, decimals(a, b)) for one in (a, b))
    assert first != second or abs(a - b) < 0.002


def hires(n=1200):
    rng = np.random.default_rng(0)
    sex, race = rng.choice(["Female", "Male"], n), rng.choice(["White", "Black", "Asian"], n)
    offer = rng.uniform(size=n) < 0.5 - 0.12 * (sex == "Female") - 0.2 * (race == "Black")
    table = pd.DataFrame({"sex": sex, "race": race, "offer": offer.astype(int)})
    table.loc[:29, "race"], table.loc[30:32, "race"] = None, "Tiny"
    return table


def test_a_harm_is_told_by_its_own_rates():
    table = pd.DataFrame({"s": ["Black"] * 100 + ["White"] * 200})
    table["denied"] = np.repeat([1, 0, 1, 0], [40, 60, 20, 180])
    data = fn.read_table(
        table, decisions="denied", sensitive="s", favourable=False, people="buyers"
    )
    assert fn.analyse(data).answer.startswith(
        "The decisions put Black buyers at a disadvantage: 40% of them are denied, against 10% of "
        "White buyers. The impact ratio, which divides one group's share who are not denied by the "
        "other, is 0.67"
    )


def test_nobody_is_called_disadvantaged_by_a_gap_that_comparable_people_do_not_show(load):
    berkeley, mortgages = (fn.analyse(load(name)).answer for name in ["berkeley", "mortgages"])
    assert berkeley.startswith("30.4% of women are admitted, against 44.5% of men.")
    assert "No gap is shown among comparable applicants" in berkeley
    assert "put Black applicants at a disadvantage: 28% of them" in mortgages


def test_one_group_is_not_blamed_for_what_remains_of_anothers_gap():
    cells = [("White", "a", 400, 0.7), ("White", "b", 100, 0.2), ("Black", "a", 50, 0.7)]
    cells += [("Black", "b", 350, 0.2), ("Asian", "a", 300, 0.5), ("Asian", "b", 60, 0.1)]
    rows = [(race, team, i < rate * n) for race, team, n, rate in cells for i in range(n)]
    table = pd.DataFrame(rows, columns=["race", "team", "hired"])
    data = fn.read_table(
        table, decisions="hired", sensitive="race", within="team", favourable=True
    )
    answer = fn.analyse(data).answer
    assert (
        answer.startswith("26% of the Black group are hired") and "disadvantage" not in answer
    )
    assert "remains among comparable people, for the Asian group" in answer


def test_pay_leads_with_the_group_that_gets_less():
    race = np.repeat(["White", "Black", "Asian"], [300, 100, 100])
    pay = np.repeat([50, 44, 62], [300, 100, 100]) + np.random.default_rng(0).normal(size=500)
    table = pd.DataFrame({"race": race, "pay": pay})
    answer = fn.analyse(
        fn.read_table(table, amount="pay", sensitive="race", action="paid")
    ).answer
    assert (
        answer.startswith("On average, the Black group are paid 12% less") and "Asian" in answer
    )


def test_a_part_of_a_file_has_no_claim_to_its_checksum(tmp_path):
    hires().to_csv(file := tmp_path / "hires.csv", index=False)
    data = fn.read_table(file, decisions="offer", sensitive="sex")
    assert data._file["sha256"] == hashlib.sha256(file.read_bytes()).hexdigest()
    assert data.take(range(500))._file is None


def test_scores_without_a_cutoff_are_not_called_decisions():
    table = hires().assign(score=np.arange(1200) % 97).drop(columns="offer")
    data = fn.read_table(table, scores="score", sensitive="sex", action="hired")
    answer = fn.analyse(data).answer
    assert "scored above the median" in answer and "hired" not in answer


@pytest.mark.parametrize("words", ["", "  ", "x" * 61, 3])
def test_bad_nouns_are_refused(words, load):
    with pytest.raises(ValueError, match="people must be a few words"):
        replace(load("german"), people=words)


def test_the_nouns_change_no_number_and_survive_a_pickle(load):
    data = replace(load("berkeley"), people="students", action="are let in")
    assert data.sha256() == load("berkeley").sha256()
    assert "30.4% of women are let in" in fn.analyse(pickle.loads(pickle.dumps(data))).answer


@pytest.mark.slow
@pytest.mark.parametrize("goal", [{}, {"min_ratio": 0.9}, {"criterion": "equalized_odds"}])
@pytest.mark.parametrize("kind", ["system", "model", "rare survey"])
def test_an_answer_has_at_most_eight_figures_and_leads_with_its_subject(kind, goal):
    rng, n = np.random.default_rng(0), 2500
    sex = rng.choice(["women", "men"], n)
    x = rng.normal(size=n) + (sex == "men")
    y = x + rng.normal(size=n) / 2 > (2.3 if kind == "rare survey" else 0.5)
    table = pd.DataFrame(
        {"sex": sex, "x": x, "y": y, "hired": x > 0.6, "w": rng.choice([1, 2], n)}
    )
    roles = {"system": {"decisions": "hired"}, "rare survey": {"weights": "w"}}.get(kind, {})
    table = table[["sex", "x", "y", *roles.values()]]
    data = fn.read_table(table, target="y", sensitive="sex", favourable=True, **roles)
    light = {"estimator": LogisticRegression(), "policies": ["constant"]}
    found = fn.compare_policies(data, random_state=0, **goal, **light)
    groups = base_rates(data)
    answer = Summary(data.nouns, groups, found, weighted=kind == "rare survey").answer()
    assert len(re.findall(r"\d[\d.,]*", answer)) <= 8, answer
    if "min_ratio" in goal:
        short = found.summary["impact_ratio"][["fair_aware", "fair_blind"]].min() < 0.87
        assert ("stays short of that aim" in answer) == short
    if not goal:
        start = {"system": "The existing decisions", "model": "A model built without sex"}
        assert answer.startswith(start.get(kind, "Weighted to the population"))


def test_a_figure_states_its_finding_and_labels_its_marks(load):
    data = load("compas")
    result = fn.audit(data.y, data.decisions, sensitive_features=data.X["race"], n_resamples=9)
    figure = fn.plots.plot_audit(result, nouns=data.nouns)
    n = sum(one.detected for one in describe(result))
    assert f"in {n} of" in figure.get_suptitle() and not figure.legends
    labels = [text.get_text() for text in figure.axes[0].texts]
    assert [one.split()[0] for one in labels] == [f"{one:.1%}" for one in result.rates["value"]]
    assert labels[0].endswith("African-American")


def test_the_heading_of_a_figure_stays_inside_it(load):
    data = replace(load("berkeley"), people="W" * 20, action=HOSTILE)
    figure = plot_answer(fn.analyse(data)._summary())
    figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in figure.texts]
    assert all(box.x1 <= figure.bbox.x1 and box.y1 <= figure.bbox.y1 for box in boxes)
    assert boxes[0].y0 >= boxes[1].y1 and boxes[1].y0 >= figure.axes[0].bbox.y1


@pytest.mark.parametrize(
    ("change", "options", "words"),
    [
        (lambda table: table, {}, "No row of the table was left out"),
        (
            lambda table: table.assign(offer=table["offer"].mask(table.index < 5)),
            {},
            "Dropped 5",
        ),
        (lambda table: table.assign(w=table.index % 100), {"weights": "w"}, "Dropped 12 rows"),
        (
            lambda table: table.assign(id=table.index % 1150),
            {"id": "id"},
            "50 other rows dropped",
        ),
        (lambda table: table.assign(sex=table["race"]), {}, "Sex is unknown for 30"),
        (
            lambda table: table.assign(sex=table["race"]),
            {},
            "Small groups, with 3 people in all",
        ),
        (
            lambda table: table.assign(sex=table["race"]),
            {"protected": "Black vs White"},
            "dropped",
        ),
    ],
)
def test_the_summary_says_who_was_not_counted(change, options, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shown = []
    monkeypatch.setattr(Page, "_markdown", lambda self, text: shown.append(text))
    table = change(hires()).drop(columns="race")
    Page(
        {"dataset": fn.read_table(table, decisions="offer", sensitive="sex", **options)}
    ).show_answer()
    record = re.sub(r"&#(\d+);", lambda found: chr(int(found[1])), shown[-1])
    assert words in record and ("No row" in record) == ("No row" in words)


@pytest.fixture(scope="module")
def audit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("audit")
    hires().to_csv(file := folder / "hires.csv", index=False)
    flags = (
        "--decisions offer --sensitive sex --sensitive race --favourable yes --pdf "
        "--action hired"
    )
    words = ["--people", f"candidates {HOSTILE}", "-o", str(folder / "site")]
    assert main(["report", str(file), *flags.split(), *words]) == 0
    return file, folder / "site"


def squeezed(text):
    return re.sub(r"[\s\u200b\u2060]", "", text).replace("’", "'")


@pytest.mark.slow
@pytest.mark.xdist_group("signed")
def test_the_pdf_can_be_signed(audit):
    file, site = audit
    pages = PdfReader(site / "hires/report.pdf").pages
    stored = json.loads((site / "hires/results.json").read_text("utf-8"))
    first, today = squeezed(pages[0].extract_text()), date.today()
    for part in [
        stored["sections"]["summary"]["findings"][0]["text"],
        hashlib.sha256(file.read_bytes()).hexdigest(),
        f"{today:%B %Y}",
        "1,167 candidates",
        "Race is unknown for 30",
        "Small groups, with 3 people in all, are left out",
        "Signature",
    ]:
        assert squeezed(part) in first
    assert all(len(page.extract_text()) > 40 for page in pages)
    fonts = {
        font.get_object()["/BaseFont"]
        for page in pages[:-1]  # the last repeats the command, whose braces Inter lacks
        for font in page["/Resources"]["/Font"].values()
    }
    assert {re.search(r"\+([A-Za-z]+)", one)[1] for one in fonts} == {"Inter"}
    whole = squeezed("".join(page.extract_text() for page in pages))
    assert "•▶" not in whole and "▶" in whole
    rates = hires().dropna().groupby("race")["offer"].mean()
    assert f"{rates['Black']:.0%}ofthem" in first and f"Black:{rates['Black']:.0%}" in whole


@pytest.mark.xdist_group("signed")
def test_the_nouns_stay_text_and_the_page_works_by_keyboard_and_in_print(audit):
    with chromium() as page:
        assert faults(page, audit[1]) == []
        page.goto((audit[1] / "hires/index.html").as_uri())
        assert f"Black candidates {HOSTILE} at a disadvantage" in page.inner_text(".answer")
        assert page.locator("main b, .answer em, .answer a, main math").count() == 0
        assert page.evaluate(
            "document.fonts.ready.then(all => [...all].some(one => one.family == "
            "'Inter' && one.status == 'loaded'))"
        )
        page.keyboard.press("Tab")
        assert page.evaluate("document.activeElement.innerText") == "Skip to the text"
        assert (
            page.locator(".scroll").count() == page.locator(".scroll[tabindex='0']").count() > 0
        )
        page.set_viewport_size({"width": 1280, "height": 800})
        page.emulate_media(media="print")
        assert page.is_visible(".answer") and not page.is_visible("#quarto-sidebar")
