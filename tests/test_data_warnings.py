"""Tables that would give a wrong answer in silence raise a doubt, or are mended."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import fairnotes as fn
from fairnotes.data._admission import admit
from fairnotes.data._doubts import DoubtfulTable
from fairnotes.findings import describe

ROWS = np.arange(300)


def read(table, **options):
    return fn.read_table(table, **{"target": "y", "sensitive": "sex"} | options)


def warned(data):
    return " ".join(note for note in data.notes if note.startswith("Warning"))


def only_doubt(table, **options):
    with pytest.raises(DoubtfulTable) as refusal:
        read(table, **options)
    [doubt] = refusal.value.doubts
    return doubt


@pytest.mark.parametrize("name", ["compas", "adult", "bank", "german"])
def test_no_bundled_table_raises_a_warning(name, load):
    data = load(name)
    again = fn.read_table(data.X.assign(y=data.y), target="y", sensitive=data.sensitive)
    assert warned(again) == warned(admit(data).data) == ""
    assert list(again.X) == list(data.X)


@pytest.mark.parametrize("seed", range(8))
def test_clean_made_up_tables_raise_no_warning_and_keep_their_columns(seed):
    rng, n = np.random.default_rng(seed), [60, 300, 3000, 150][seed % 4]
    table = pd.DataFrame(
        {
            "age": rng.integers(18, 99, n),
            "pay": rng.lognormal(10.5, 0.5, n).round(),
            "debt": rng.lognormal(8, 1.5, n).round() * rng.integers(2, size=n),
            "rating": rng.integers(1, 10, n),
            "year": rng.integers(1990, 2020, n),
            "sex": rng.choice(["f", "m"], n),
        }
    )
    data = read(table.assign(y=rng.uniform(size=n) < table["age"] / 120))
    assert (warned(data), list(data.X)) == ("", list(table))


def test_a_column_that_nearly_copies_the_target_is_named(people):
    table = people.assign(later=people["y"] ^ (ROWS % 33 == 0))
    doubt = only_doubt(table)
    assert (doubt.kind, doubt.column) == ("leak", "later")
    assert "'later' alone gives the target away in 96.7%" in doubt.seen
    assert read(table, drop="later").X.equals(read(people).X)


def test_columns_that_give_the_target_away_only_together_are_named(people):
    noise = np.random.default_rng(1).normal(0, 30, 300)
    table = people.assign(start=noise, end=noise + 5 * people["y"])
    doubt = only_doubt(table)
    assert (doubt.kind, {doubt.column, *doubt.also}) == ("leak", {"start", "end"})
    assert read(table, drop=["start", "end"]).X.equals(read(people).X)


def test_a_group_that_is_the_target(people):
    table = people.assign(sex=people["y"])
    doubt = only_doubt(table)
    assert (doubt.kind, doubt.column) == ("group_leaks", "sex")
    assert "gives the outcome away" in warned(read(table, accept="sex"))


def test_a_dataset_made_by_hand_is_doubted_too(people):
    X = people.drop(columns="y").assign(later=people["y"] ^ (ROWS % 50 == 0))
    data = fn.Dataset("mine", X, people["y"], "sex")
    with pytest.raises(DoubtfulTable, match="'later' alone gives the target away"):
        fn.analyse(data)
    assert "“later” was accepted" in warned(admit(replace(data, accepted=["later"])).data)


def test_decisions_that_run_backwards_come_with_the_flag_that_turns_them(people):
    table = people.assign(approved=np.where(people["a"] < 0, "yes", "no"))
    doubt = only_doubt(table, decisions="approved")
    assert doubt.kind == "backwards_decisions"
    assert '--decisions "approved: no"' in doubt.remedy
    turned = read(table, decisions="approved: no")
    assert warned(turned) == "" and turned.decisions.tolist() == (people["a"] >= 0).tolist()


@pytest.mark.parametrize(
    ("column", "values", "code", "options"),
    [
        ("y", ROWS % 2, -999, {"positive": 1}),
        ("sex", ROWS % 2 + 1, -999, {}),
        ("score", ROWS % 10 + 1, -999, {"decisions": "score: >=5"}),
        ("sex", ROWS % 60 + 20, 8888, {"protected": ">=62"}),
    ],
)
def test_a_placeholder_is_doubted_until_it_is_declared(column, values, code, options, people):
    table = people.assign(**{column: np.where(ROWS < 15, code, values)})
    doubt = only_doubt(table, **options)
    assert (doubt.kind, doubt.column) == ("placeholder", column)
    assert f"{column!r} is {code} in 15 rows" in doubt.seen
    declared, clean = read(table, missing=code, **options), read(table[15:], **options)
    assert "--missing" not in warned(declared)
    assert declared.sha256() == clean.sha256()


def test_a_mark_can_be_missing_in_one_column_alone(people):
    table = people.assign(kids=ROWS % 10, rooms=ROWS % 11)
    data = read(table, missing="kids: 9")
    assert (data.X["kids"].isna().sum(), data.X["rooms"].isna().sum()) == (30, 0)


def test_words_among_numbers_can_be_declared_missing(people):
    table = people.assign(b=people["b"].astype(object).mask(ROWS < 6, "Exempt"))
    with pytest.raises(ValueError, match='--missing "Exempt"'):
        read(table)
    assert read(table, missing="exempt").X["b"].equals(people["b"].mask(ROWS < 6))


def test_whole_numbers_that_are_codes(people):
    codes = np.resize([1001, 6037, 17031, 36061, 48201], 300)
    data = read(people.assign(county_code=codes, DeptID=ROWS % 7, place=codes))
    assert list(data.X.select_dtypes("number")) == ["a", "b", "place"]
    assert any('--categorical "place"' in note for note in data.notes)


def test_serial_numbers_and_dates_are_left_out_whatever_they_are_called(people):
    rng = np.random.default_rng(1)
    serial = 5000 + rng.permutation(rng.integers(1, 5, 300).cumsum())
    data = read(people.assign(ref=serial, applied=rng.integers(44_900, 45_600, 300)))
    assert list(data.X) == ["a", "b", "job", "sex"]
    assert sum("Left out" in note for note in data.notes) == 2


def test_a_managers_id_is_not_taken_for_repeated_people(people):
    assert warned(read(people.assign(EmpID=ROWS + 100, ManagerID=ROWS % 25 + 100))) == ""


def test_repeated_people_are_doubted_and_their_id_keeps_one_row_of_each(people):
    table = people.assign(student_id=np.where(ROWS < 255, ROWS, ROWS - 255) * 7 + 1000)
    assert '--id "student_id"' in only_doubt(table).remedy
    data, backwards = (read(one, id="student_id") for one in (table, table[::-1]))
    assert len(data.X) == 255 and "student_id" not in data.X
    assert sorted(data.X["b"]) == sorted(backwards.X["b"])


def test_copies_of_people_are_doubted(people):
    doubt = only_doubt(people.iloc[ROWS % 20])
    assert doubt.kind == "copied_rows"
    assert "exact copies of other rows, in 280 rows" in doubt.seen


@pytest.mark.slow
def test_three_positives_are_too_few_to_tell():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=3000), "sex": rng.choice(["f", "m"], 3000)})
    data = read(table.assign(y=np.arange(3000) < 3))
    assert "too few to tell" in warned(data)
    text = str(describe(fn.compare_models(data, n_repeats=3, random_state=0)))
    assert "detectable" not in text and "chance can explain" not in text


@pytest.mark.slow
def test_a_wide_gap_on_five_splits_is_never_put_down_to_chance(people):
    rng = np.random.default_rng(0)
    y = rng.uniform(size=300) < np.where(people["sex"] == "f", 0.64, 0.26)
    found = describe(fn.compare_models(read(people.assign(y=y)), n_repeats=5, random_state=0))
    assert any(one.detected for one in found) or "too few to tell" in str(found).lower()
    assert "chance can explain" not in str(found)


def test_the_rest_is_not_called_other_beside_a_group_of_that_name(people):
    data = read(people.assign(sex=np.resize(["Other", "A", "B"], 300)), protected="Other")
    assert set(data.X["sex"]) == {"Other", "not Other"}


def test_a_target_of_plus_and_minus(people):
    assert read(people.assign(y=people["y"].map({1: "+", 0: "-"}))).y.equals(people["y"])


@pytest.mark.parametrize("rule", ["Pass, Distinction", ["Pass", "Distinction"], "not Fail"])
def test_a_rule_with_several_values(rule, people):
    table = people.assign(y=np.resize(["Pass", "Fail", "Distinction"], 300))
    assert read(table, positive=rule).y.tolist() == [1, 0, 1] * 100


def test_two_chosen_groups_out_of_six(people):
    data = read(people.assign(sex=np.resize(list("ABCDEF"), 300)), protected="B vs E")
    assert data.X["sex"].tolist() == ["B", "E"] * 50


@pytest.mark.parametrize("labels", ["sex: 1=men, 2=women", {"Sex": {1: "men", 2: "women"}}])
def test_labels_name_codes_and_rules_may_use_either(labels, people):
    table = people.assign(sex=ROWS % 2 + 1)
    for rule in [None, "2", "women"]:
        assert read(table, labels=labels, protected=rule).X["sex"].tolist()[:2] == [
            "men",
            "women",
        ]
    with pytest.raises(ValueError, match="none of the codes 7"):
        read(table, labels="sex: 7=men")


@pytest.mark.parametrize("value", [np.inf, 1e308])
def test_a_number_too_large_to_compute_with(value, people):
    table = people.assign(b=people["b"].mask(ROWS == 3, value))
    with pytest.raises(ValueError, match="'b' holds .* too large"):
        read(table)
    with pytest.raises(ValueError, match="'b' holds .* too large"):
        fn.TableEncoder().fit(table)
