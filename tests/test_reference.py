"""The group with which the others are compared, however it is typed."""

import html

import numpy as np
import pandas as pd
import pytest

import fairnotes as fn
from fairnotes.cli import main
from fairnotes.data._admission import admit
from fairnotes.report import Page
from fairnotes.report._plan import command
from fairnotes.report._settings import read_settings
from fairnotes.studies._reference import find_reference
from fairnotes.studies._scope import groups_of, narrowed

BOTH = {"sensitive": ["sex", "race"], "labels": "sex: 1=men, 2=women"}


@pytest.fixture
def table():
    rng, n = np.random.default_rng(0), 400
    race = rng.choice(["White", "Black", "Asian, Pacific"], n, p=[0.5, 0.3, 0.2]).astype(object)
    race[:3], x = "Zq", rng.normal(size=n)
    columns = {"x": x, "race": race, "sex": rng.choice([1, 2], n, p=[0.6, 0.4])}
    columns |= {"age": rng.integers(19, 70, n), "y": x + rng.normal(size=n) > 0}
    return pd.DataFrame(columns | {"hired": x > 0, "score": x + rng.normal(size=n)})


def found(table, typed, **roles):
    return find_reference(admit(fn.read_table(table, decisions="hired", **roles)), typed)


@pytest.mark.parametrize(
    ("typed", "roles", "group"),
    [
        (" black", {"sensitive": "race"}, "Black"),
        ("Asian, Pacific", {"sensitive": "race"}, "Asian, Pacific"),
        ("2", {"sensitive": "sex"}, 2),
        (2.0, {"sensitive": "sex"}, 2),
        ("2", BOTH | {"sensitive": "sex"}, "women"),
        ("<=25", {"sensitive": "age", "protected": "<=25"}, "up to 25"),
        ("Over 25", {"sensitive": "age", "protected": "<=25"}, "over 25"),
        ("women & Black", BOTH, ("women", "Black")),
        ("black and 2", BOTH, ("women", "Black")),
        ("race: Asian, Pacific, sex=women", BOTH, ("women", "Asian, Pacific")),
        (("women", "Black"), BOTH, ("women", "Black")),
        ({"race": "Black", "sex": 2}, BOTH, ("women", "Black")),
        ("Black", BOTH, ("men", "Black")),
    ],
)
def test_as_users_type_it(table, typed, roles, group):
    assert found(table, typed, **roles).group == group


@pytest.mark.parametrize("typed", ["Blakc", "zq", ""])
def test_an_unknown_or_small_group_is_told_the_choices(table, typed):
    with pytest.raises(ValueError, match="one of 'White', 'Black', 'Asian, Pacific'") as error:
        found(table, typed, sensitive="race")
    assert "Zq" not in str(error.value)


def test_a_value_of_two_columns_needs_its_column(table):
    table["race"] = np.resize([1, 2], 400)
    with pytest.raises(ValueError, match='--reference "sex: 1"'):
        found(table, "1", sensitive=["sex", "race"])
    assert found(table, "2 & 1", sensitive=["sex", "race"]).group == (2, 1)


def test_every_step_that_has_a_reference_uses_it(table):
    data = fn.read_table(table, target="y", sensitive="race", decisions="hired", scores="score")
    result, group = (
        fn.analyse(data, preset="quick", reference="asian, pacific"),
        "Asian, Pacific",
    )
    assert result.selection["race"].reference == result.scores.reference == group
    tables = [result.audit.gaps, result.effect.table, *(t.table for t in result.tests.values())]
    assert set(pd.concat(tables)["reference"]) == {group}


def test_each_column_has_its_part_of_the_reference(table):
    data = fn.read_table(table, decisions="hired", **BOTH)
    audits = fn.analyse(data, reference="women & Black").selection
    assert [one.reference for one in audits.values()] == ["women", "Black", ("women", "Black")]
    assert "is group men & Black, the largest" in fn.analyse(data, reference="Black").notes[-1]


@pytest.mark.slow
def test_the_summary_does_not_call_the_reference_the_highest(table, tmp_path):
    data = fn.read_table(table, decisions="hired", sensitive="race")
    site = fn.report.build_report(data, tmp_path / "o", reference="black", render=False)
    summary = (site / "table/index.qmd").read_text("utf-8")
    assert (
        "That is the reference." in html.unescape(summary) and "highest" not in summary.lower()
    )


def test_a_small_reference_stays_among_many_groups(table):
    table["team"] = np.minimum(np.arange(400) // 26, 15)
    data = fn.read_table(table, target="y", sensitive="team")
    assert 15 in groups_of(narrowed(data, 0, [], slow=True, reference=15)).labels


def test_a_reference_with_too_few_outcomes_is_replaced_openly(table):
    table["y"] = table["y"].where(table["race"] != "Black")
    roles = {"target": "y", "sensitive": "race", "decisions": "hired"}
    result = fn.analyse(fn.read_table(table[list(roles.values())], **roles), reference="Black")
    assert result.selection["race"].reference == "Black"
    assert "have another reference" in " ".join(result.notes)


def test_the_setting_is_stored_only_if_it_is_given(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert "reference" not in Page({"dataset": "german"}).results["settings"]
    settings = Page({"dataset": "german", "reference": "over 25"}).results["settings"]
    assert '--reference "over 25"' in command(settings)
    (tmp_path / "s.ini").write_text("[g]\ndataset = german\nreference = over 25")
    assert read_settings(tmp_path / "s.ini").jobs[0].reference == "over 25"
    assert main(["report", "german", "--reference", "old"]) == 2
    assert "'over 25', 'up to 25'" in capsys.readouterr().err
