"""Where the table settles a doubt, it is read in the right way, and a note says so."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from publishing import publish
from test_doubts import HIRED, PAY, gap, hiring, only_doubt, payroll, true_gap

import fairnotes as fn


@pytest.mark.parametrize(
    "unknown",
    [
        "Unknown",
        "Sex Not Available",
        "Prefer not to say",
        "Declined to self-identify",
        "I do not wish to answer",
        "Information not provided by applicant in mail, internet, or telephone application",
        "keine Angabe",
    ],
)
def test_no_answer_is_no_group(unknown):
    table = hiring().assign(sex=lambda rows: rows["sex"].mask(rows.index < 60, unknown))
    for roles in [HIRED, HIRED | {"protected": "women"}]:
        audit = fn.analyse(fn.read_table(table, **roles)).selection["sex"].table
        assert audit["n"].to_dict() == table[60:]["sex"].value_counts().to_dict()
    assert unknown in fn.read_table(table, accept="sex", **HIRED).X["sex"].tolist()
    assert unknown in fn.read_table(table, protected=[unknown], **HIRED).X["sex"].tolist()


@pytest.mark.parametrize(
    "real", ["Not Hispanic or Latino", "Other", "None", "Non-binary", "Not married"]
)
def test_a_real_answer_stays_a_group(real):
    table = hiring().assign(sex=lambda rows: rows["sex"].mask(rows.index < 60, real))
    assert fn.read_table(table, **HIRED).X["sex"].nunique() == 3


def test_an_unknown_decision_is_no_refusal_but_a_refused_loan_is():
    table = hiring().assign(hired=["granted", "refused", "unknown"] * 200)
    assert (
        fn.read_table(table, decisions="hired: granted", sensitive="sex").decisions.mean()
        == 0.5
    )


def test_an_amount_that_is_labelled_as_refused_is_missing(tmp_path):
    table = payroll()
    holed = table.assign(pay=table["pay"].mask(table.index < 30, 77_000))
    labels = {"pay": {77_000: "Refused"}}
    pyreadstat.write_dta(holed, path := str(tmp_path / "t.dta"), variable_value_labels=labels)
    assert gap(fn.read_table(path, **PAY)) == true_gap(table[30:])
    assert gap(fn.read_table(holed, labels=labels, **PAY)) == true_gap(table[30:])


def test_yes_means_yes_whichever_outcome_is_positive():
    rng = np.random.default_rng(0)
    risk = rng.normal(size=600)
    table = hiring().assign(defaulted=risk + rng.normal(size=600) > 0.5, approved=risk < 0.3)
    words = table.replace({True: "yes", False: "no"}).drop(columns=["hired", "age"])
    roles = {"target": "defaulted", "decisions": "approved", "sensitive": "sex"}
    assert (
        fn.read_table(words, positive="no", **roles).decisions.tolist()
        == table["approved"].tolist()
    )
    only_doubt(words, "backwards_decisions", **roles)


@pytest.mark.parametrize("name", ["monthly", "logged", "total_compensation", "salary_band"])
def test_a_column_that_follows_from_the_pay_explains_nothing(name):
    table = payroll(600)
    pay = table["pay"]
    columns = {
        "monthly": np.ceil(pay / 12),
        "logged": np.log(pay),
        "total_compensation": pay + np.random.default_rng(0).uniform(0, 9000, 600),
        "salary_band": pd.qcut(pay, 8, labels=[*"ABCDEFGH"]).astype(str),
    }
    data = fn.read_table(table.assign(**{name: columns[name]}), **PAY)
    assert name not in data.X
    assert fn.analyse(data).comparable is None


def test_a_reason_for_refusal_explains_no_refusal():
    table = hiring(1000)
    table["hired"] = (
        np.random.default_rng(1).random(1000) < np.where(table["sex"] == "men", 0.6, 0.3)
    ) * 1
    table["stage"] = np.where(
        table["hired"], "started", np.resize(["screen", "interview"], 1000)
    )
    assert fn.analyse(fn.read_table(table, **HIRED)).comparable is None


def test_the_search_goes_on_after_factors_are_named(tmp_path):
    table = payroll(800)
    rng = np.random.default_rng(1)
    table["fte"] = np.where(
        rng.random(800) < np.where(table["sex"] == "women", 0.5, 0.05), 0.6, 1
    )
    table["pay"] = (table["fte"] * rng.normal(50_000, 3000, 800)).round()
    data = fn.read_table(table.assign(shoe=rng.integers(36, 47, 800)), within="team", **PAY)
    sentence = "But allowing for fte as well removes that gap."
    assert sentence in fn.analyse(data).answer
    assert sentence in publish(data, tmp_path).answer["text"]
    unrelated = fn.read_table(
        payroll(800).assign(fte=rng.permutation(table["fte"])), within="team", **PAY
    )
    assert "as well" not in fn.analyse(unrelated).answer


@pytest.mark.parametrize("role", ["controls", "within"])
def test_people_who_lack_a_factor_are_left_out_of_that_comparison_alone(role, tmp_path):
    table = payroll(600).assign(grade=np.random.default_rng(0).integers(1, 5, 600))
    holed = table.assign(grade=table["grade"].mask(table.index % 7 < 2))
    data = fn.read_table(holed, **PAY, **{role: "grade"})
    found = fn.analyse(data)
    expected = fn.explain_gap(
        holed.dropna(), "pay", sensitive="sex", relative=True, **{role: "grade"}
    )
    assert found.comparable.table["remaining"]["women"] == pytest.approx(
        expected.table["remaining"]["women"]
    )
    assert found.amounts.means["gap"]["women"] == true_gap(table)
    assert (
        "leaves out 172 rows with no value for “grade”"
        in publish(data, tmp_path).pages["summary"]
    )


def test_a_few_who_lack_a_factor_cost_no_category_its_gap(tmp_path):
    table = payroll(600).assign(years=np.random.default_rng(0).integers(0, 30, 600))
    table["years"] = table["years"].mask(table.index % 27 == 0)
    report = publish(fn.read_table(table, within="team", controls="years", **PAY), tmp_path)
    assert len(report.rows("amounts", "categories")) == 3


def test_titles_that_one_group_holds_do_not_count_against_the_limit():
    shared = pd.DataFrame(
        {"title": np.repeat(np.arange(50), 10), "sex": ["men", "women"] * 250}
    )
    shared["pay"] = (30_000 + 500 * shared["title"]) * np.where(
        shared["sex"] == "women", 0.95, 1
    )
    alone = payroll(2200).drop(columns="team").assign(title=np.arange(50, 2250))
    table = pd.concat([shared, alone]).astype({"title": str})
    found = fn.explain_gap(table, "pay", sensitive="sex", within="title", relative=True)
    assert found.table["remaining"]["women"] == pytest.approx(-0.05)


@pytest.mark.parametrize(
    "written", ["%m/%d/%Y", "%d.%m.%Y", "%d/%m/%y", "%d %b %Y", "%m/%d/%Y 09:30"]
)
def test_dates_are_a_factor_where_one_order_fits(written):
    days = pd.Series(pd.date_range("1985-01-01", periods=240, freq="41D", tz="UTC"))
    data = fn.read_table(
        payroll().assign(start=days.dt.strftime(written)), controls="start", **PAY
    )
    assert data.controls["start"].tolist() == days.tolist()


def test_dates_that_fit_both_orders_are_refused():
    table = payroll().assign(
        start=[f"01/{row % 12 + 1:02}/{1990 + row % 30}" for row in range(240)]
    )
    with pytest.raises(ValueError, match="could have the day first or the month"):
        fn.read_table(table, controls="start", **PAY)


def test_the_accounting_format():
    cells = [" $ 1,200.50 ", " $ (300.00)", " $ -   ", "($40.00)"]
    table = pd.DataFrame({"sex": ["men"] * 12 + ["women"] * 12, "bonus": cells * 6})
    data = fn.read_table(table, amount="bonus", sensitive="sex")
    assert data.amount[:4].tolist() == [1200.5, -300, 0, -40]


def test_numbers_among_bands_are_categories():
    steps = [*map(str, range(36, 50)), "<20%", "20%-<30%", "50%-60%", ">60%"]
    data = fn.read_table(
        hiring().assign(debt=np.resize(steps, 600)), target="hired", sensitive="sex"
    )
    assert set(data.X["debt"]) == set(steps)


@pytest.mark.parametrize(
    ("men", "women"),
    [("Homme", "Femme"), ("Hombre", "Mujer"), ("m", "w"), ("M", "F"), ("H", "F")],
)
def test_men_are_the_reference_in_other_languages_too(men, women):
    table = payroll().replace({"men": women, "women": men})  # so that they are the worse paid
    assert fn.amount_audit(table["pay"], sensitive_features=table["sex"]).reference == men


def with_posts(people):
    """Two women in five have two posts, which share their pay."""
    n_posts = np.where((people["sex"] == "women") & (people.index % 5 < 2), 2, 1)
    table = people.assign(staff_id=people.index + 1000, pay=people["pay"] / n_posts)
    return table.loc[table.index.repeat(n_posts)]


def test_the_posts_of_one_person_are_added_up():
    data = fn.read_table(with_posts(payroll()), id="staff_id", **PAY)
    assert gap(data) == true_gap(payroll())
    assert (len(data.X), data._n_read) == (240, 288)


def test_a_salary_that_is_repeated_counts_once():
    people = payroll().assign(staff_id=np.arange(240) + 1000)
    assert gap(
        fn.read_table(pd.concat([people, people[1:80:2]]), id="staff_id", **PAY)
    ) == true_gap(people)


def test_the_salaries_of_several_years_are_not_added_up_unasked():
    people = payroll().assign(staff_id=np.arange(240) + 1000, year=2024)
    years = pd.concat(
        [people, people[1:160:2].assign(year=2023, pay=lambda rows: rows["pay"] - 900)]
    )
    only_doubt(years, "rows_added_up", id="staff_id", **PAY)
    assert gap(fn.read_table(years, id="staff_id", where="year: 2024", **PAY)) == true_gap(
        people
    )


@pytest.mark.parametrize("hours_of_the_bonus", [2000, 0, np.nan])
def test_a_bonus_in_a_row_of_its_own_counts_towards_pay_per_hour(hours_of_the_bonus):
    people = payroll().assign(staff_id=np.arange(240) + 1000, hours=2000)
    bonuses = people[::2].assign(pay=people["pay"] / 5, hours=hours_of_the_bonus)
    data = fn.read_table(pd.concat([people, bonuses]), id="staff_id", hours="hours", **PAY)
    assert gap(data) == true_gap(people.assign(pay=people["pay"] * np.resize([1.2, 1], 240)))


def test_two_spellings_of_one_sex_are_one_group():
    table = payroll().assign(sex=np.resize(["Male", "Female", "M", "F", "Male", "Female"], 240))
    assert fn.read_table(table, **PAY).X["sex"].value_counts().to_dict() == {
        "Male": 120,
        "Female": 120,
    }


def test_nobody_wants_to_be_denied():
    table = hiring().rename(columns={"hired": "denied"})
    assert fn.read_table(table, decisions="denied", sensitive="sex").favourable is False
    assert fn.read_table(table, decisions="denied: 0", sensitive="sex").favourable is None
    assert fn.read_table(table, decisions="denied", sensitive="sex", favourable=True).favourable
