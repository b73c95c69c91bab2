"""Where the table does not settle a doubt, reading stops, and the message's remedy works."""

import pickle
import shlex

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from publishing import publish

import fairnotes as fn
from fairnotes._base.words import flag
from fairnotes.cli import main
from fairnotes.data._bundled import _table
from fairnotes.data._doubts import DoubtfulTable

PAY = {"amount": "pay", "sensitive": "sex"}
HIRED = {"decisions": "hired", "sensitive": "sex"}


def payroll(n=240, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"sex": ["men", "women"] * (n // 2)})
    table["team"] = np.sort(rng.choice(["care", "office", "tech"], n))
    table["pay"] = (
        rng.lognormal(10.7, 0.2, n) * np.where(table["sex"] == "men", 1, 0.9)
    ).round()
    return table


def hiring(n=600, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {"sex": rng.choice(["men", "women"], n), "age": rng.integers(18, 66, n)}
    )
    return table.assign(hired=rng.integers(2, size=n))


def doubts(source, **roles):
    with pytest.raises(DoubtfulTable) as stopped:
        fn.read_table(source, **roles)
    return stopped.value.doubts


def only_doubt(source, kind, **roles):
    [doubt] = doubts(source, **roles)
    assert doubt.kind == kind
    return doubt


def suggested(doubt, name):
    """Return the value of a flag in the remedy, as a shell would hand it over."""
    words = shlex.split(
        doubt.remedy[doubt.remedy.index(f"--{name}") :].split('"')[1].join('""')
    )
    return {name: words[0]}


def gap(data):
    return fn.analyse(data).amounts.means["gap"].iloc[0]


def true_gap(table):
    means = table.groupby("sex")["pay"].mean()
    return pytest.approx(means["women"] / means["men"] - 1)


def test_one_message_lists_every_doubt_before_any_work(tmp_path, capsys):
    table = payroll().assign(finalwgt=lambda rows: 1e9 / rows["pay"] ** 2 * 100)
    table["employee_id"] = [f"E{number:03}" for number in range(240)]
    table.loc[:9, "pay"] = -999
    table = pd.concat([table, table[200:]]).replace({"men": "H", "women": "M"})
    table.to_csv(path := tmp_path / "pay.csv", index=False)
    flags = ["--amount", "pay", "--sensitive", "sex", "-o", str(tmp_path / "out")]
    assert main(["report", str(path), *flags]) == 2
    message = capsys.readouterr().err
    for remedy in [
        '--missing "pay: -999"',
        '--id "employee_id"',
        '--weights "finalwgt"',
        '--reference "H"',
    ]:
        assert remedy in message
    assert not (tmp_path / "out").exists()


def test_the_error_is_a_value_error_that_survives_a_pickle():
    table = payroll().assign(pay=lambda rows: rows["pay"].mask(rows.index < 9, -999))
    with pytest.raises(ValueError, match="-999 in 9 rows") as stopped:
        fn.read_table(table, **PAY)
    assert str(pickle.loads(pickle.dumps(stopped.value))) == str(stopped.value)


def test_the_first_page_records_what_was_accepted_and_none_of_its_values(tmp_path):
    table = payroll().assign(pay=lambda rows: rows["pay"].mask(rows.index < 3, -9876543))
    table.loc[:2, "pay"] = -99999
    data = fn.read_table(table, accept=["PAY", "team"], **PAY)
    assert data.accepted == ("pay", "team")
    report = publish(data, tmp_path)
    assert "“pay” was accepted as it is, although some of its values" in report.pages["summary"]
    assert "“team” was accepted as it is." in report.pages["summary"]
    assert "99999" not in str(report.results)


def test_accepting_one_column_settles_no_doubt_about_another():
    table = payroll().assign(pay=lambda rows: rows["pay"].mask(rows.index < 9, -999))
    only_doubt(table, "placeholder", accept="team", **PAY)


@pytest.mark.parametrize(
    ("code", "spread"),
    [(-999, 0.2), (999_999, 0.2), (999_999, 0.9), (99_999, 0.9), (0, 0.1), (-1, 0.5)],
)
def test_a_placeholder_in_pay(code, spread):
    table = payroll(2000).assign(
        pay=np.random.default_rng(1).lognormal(10.6, spread, 2000).round()
    )
    holed = table.assign(pay=table["pay"].mask(table.index % 20 == 1, code))
    doubt = only_doubt(holed, "placeholder", **PAY)
    mended = fn.read_table(holed, **PAY, **suggested(doubt, "missing"))
    assert gap(mended) == true_gap(table[table.index % 20 != 1])


@pytest.mark.parametrize("code", [0, 99, 999, -9])
def test_a_placeholder_among_ages(code):
    table = hiring().assign(age=lambda rows: rows["age"].mask(rows.index < 40, code))
    only_doubt(table, "placeholder", decisions="hired", sensitive="age", protected="<=25")


def test_what_no_step_reads_raises_no_doubt():
    table = hiring().assign(debt=np.r_[[-999] * 50, np.arange(550) % 97])
    table["ratio"] = [*["Exempt"] * 30, *map(str, np.arange(570) / 7)]
    table["price"] = [f"{'$€'[row % 2]}{row % 50}" for row in range(600)]
    assert len(fn.read_table(table, **HIRED).X) == 600
    kinds = {doubt.kind for doubt in doubts(table, target="hired", sensitive="sex")}
    assert kinds == {"placeholder", "words_among_numbers", "mixed_numbers"}
    fn.read_table(table, target="hired", sensitive="sex", drop=["debt", "ratio", "price"])


def test_weights_are_asked_for_only_if_they_could_change_the_answer():
    table = hiring(4000)
    harmless = table.assign(finalwgt=np.random.default_rng(0).uniform(99, 101, 4000))
    assert fn.read_table(harmless, **HIRED).weights is None
    heavier = np.where(table["hired"] & (table["sex"] == "men"), 1.1, 1)
    assert (
        fn.read_table(table.assign(weight=heavier * (50 + table["age"])), **HIRED).weights
        is None
    )
    doubt = only_doubt(table.assign(PERWT=100 * heavier), "forgotten_weights", **HIRED)
    assert suggested(doubt, "weights") == {"weights": "PERWT"}


def test_clusters_are_asked_for_only_if_their_people_are_alike():
    table = hiring(1200).assign(psu=np.arange(1200) // 40)
    assert fn.read_table(table, **HIRED).clusters is None
    table["hired"] = (np.random.default_rng(0).random(1200) < table["psu"] / 30).astype(int)
    doubt = only_doubt(table, "forgotten_clusters", **HIRED)
    assert (
        fn.read_table(table, **HIRED, **suggested(doubt, "clusters")).clusters.nunique() == 30
    )


@pytest.mark.parametrize("name", ["employee_id", "Personalnummer", "zper"])
@pytest.mark.parametrize("also", [{}, {"drop": "ID"}, {"clusters": "ID"}])
def test_people_in_twelve_rows_each(name, also):
    people = payroll(80).assign(**{name: 500_000 + 37 * np.arange(80) ** 2})
    months = pd.concat([people.assign(month=month) for month in range(12)])
    also = dict.fromkeys(also, name)
    if (
        "clusters" in also and name == "zper"
    ):  # they could be households, and the user has spoken
        assert fn.read_table(months, **PAY, **also).clusters.nunique() == 80
        return
    doubt = only_doubt(months, "repeated_ids", **PAY, **also)
    assert gap(fn.read_table(months, **PAY, **suggested(doubt, "id"))) == true_gap(people)


def test_a_payroll_that_was_pasted_in_twice():
    only_doubt(
        pd.concat([payroll(), payroll()]).assign(age=lambda rows: rows.index % 41),
        "copied_rows",
        **PAY,
    )


def with_subtotals(table, by, label, *, above=False):
    parts = []
    for key, rows in table.groupby(by):
        total = rows.tail(1).assign(pay=rows["pay"].sum(), team=label.format(key))
        parts += [total, rows] if above else [rows, total]
    return pd.concat(parts, ignore_index=True)


@pytest.mark.parametrize("above", [False, True])
@pytest.mark.parametrize(
    ("by", "label"), [("team", "{} Ergebnis"), ("sex", "Summe"), (["team", "sex"], "—x—")]
)
def test_subtotals_are_known_by_their_sums(by, label, above):
    table = with_subtotals(payroll(), by, label, above=above)
    doubt = next(doubt for doubt in doubts(table, **PAY) if doubt.kind == "subtotals")
    assert gap(fn.read_table(table, **PAY, **suggested(doubt, "where"))) == true_gap(payroll())


def test_subtotals_with_no_group_are_nobody_and_raise_no_doubt():
    table = with_subtotals(payroll(), "team", "all")
    table["sex"] = table["sex"].mask(table["team"] == "all")
    assert gap(fn.read_table(table, **PAY)) == true_gap(payroll())


def test_a_margin_of_counts_under_any_name():
    table = _table("berkeley")
    margin = table.groupby(["sex", "admitted"], as_index=False)["applicants"].sum()
    whole = pd.concat([table, margin.assign(department="Campus")]).sample(
        frac=1, random_state=0
    )
    roles = {"decisions": "admitted", "sensitive": "sex", "counts": "applicants"}
    doubt = only_doubt(whole, "subtotals", **roles)
    assert len(fn.read_table(whole, **roles, **suggested(doubt, "where")).X) == 4526


@pytest.mark.parametrize("seed", range(40))
def test_sound_payrolls_raise_no_doubt(seed):
    """They are small or large, narrow or skewed, and rounded so far that many amounts are tied."""
    rng = np.random.default_rng(seed)
    n = int(rng.choice([30, 100, 1000]))
    table = payroll(n, seed).assign(age=rng.integers(18, 66, n), years=rng.poisson(5, n))
    pay = rng.lognormal(10.5, rng.choice([0.1, 0.5, 1.0]), n)
    table["pay"] = pay.round(rng.choice([2, 0, -3])) + 1000
    table["staff_number"] = rng.permutation(10 * n)[:n]
    assert len(fn.read_table(table, within="team", controls="years", **PAY).X) == n


@pytest.mark.parametrize(("separator", "unit"), [("\t", ""), (",", " €"), (";", ""), ("|", "")])
def test_a_point_that_may_mark_thousands(separator, unit, tmp_path):
    table = payroll().assign(pay=lambda rows: (rows["pay"] / 42).round().astype(int), post=0.5)
    written = [f"{pay:,}{unit}".replace(",", ".") for pay in table["pay"]]
    table.assign(pay=written).to_csv(path := tmp_path / "pay.txt", sep=separator, index=False)
    only_doubt(path, "decimal_mark", **PAY)
    assert gap(fn.read_table(path, decimal="comma", **PAY)) == true_gap(table)


@pytest.mark.parametrize(("names", "times"), [(["H", "S"], 2080), (["Monthly", "Annual"], 12)])
def test_pay_in_two_units(names, times):
    table = payroll()
    is_short = np.arange(240) % 3 == 0
    mixed = table.assign(basis=np.where(is_short, *names), span=np.where(is_short, 1, times))
    mixed["pay"] = table["pay"] / np.where(is_short, times, 1)
    doubt = only_doubt(mixed, "two_heaps", **PAY)
    assert "'basis' parts them" in doubt.seen
    assert gap(fn.read_table(mixed, **PAY, **suggested(doubt, "where"))) == true_gap(
        table[~is_short]
    )
    assert gap(fn.read_table(mixed, hours="span", **PAY)) == true_gap(table)


def test_codes_of_bands_are_no_amount(tmp_path):
    table = pd.DataFrame({"sex": ["men", "women"] * 100, "q17": np.arange(200) % 5 + 1})
    labels = {code: f"${10 * code},000 to {10 * code + 9},999" for code in range(1, 6)}
    pyreadstat.write_sav(
        table, path := str(tmp_path / "t.sav"), variable_value_labels={"q17": labels}
    )
    only_doubt(path, "codes_of_bands", amount="q17", sensitive="sex")
    only_doubt(
        table.rename(columns={"q17": "income"}),
        "codes_of_bands",
        amount="income",
        sensitive="sex",
    )
    assert (
        fn.read_table(table, amount="q17", sensitive="sex").amount.mean() == 3
    )  # as of a rating


def test_rows_that_a_filter_hides(tmp_path):
    table = payroll()
    book = openpyxl.Workbook()
    book.active.append(["Pay in March"])
    for row in [list(table), *table.to_numpy().tolist()]:
        book.active.append(row)
        book.active.row_dimensions[book.active.max_row].hidden = row[1] == "care"
    book.save(path := tmp_path / "staff.xlsx")
    doubt = only_doubt(path, "hidden_rows", **PAY)
    assert "(3, 4, 5 and" in doubt.seen
    shown = table[table["team"] != "care"]
    assert gap(fn.read_table(path, **PAY, **suggested(doubt, "where"))) == true_gap(shown)
    assert gap(fn.read_table(path, accept="team", **PAY)) == true_gap(table)


def test_a_factor_that_is_a_share_of_the_amount():
    table = payroll().assign(levy=lambda rows: (rows["pay"] * 0.093).round(2))
    only_doubt(table, "factor_from_the_amount", controls="levy", **PAY)


def test_h_and_m_need_a_reference():
    table = payroll().replace({"men": "H", "women": "M"})
    data = fn.read_table(table, **PAY)
    with pytest.raises(DoubtfulTable, match='--reference "H"'):
        fn.analyse(data)
    with pytest.raises(ValueError, match="name the reference"):
        fn.amount_audit(table["pay"], sensitive_features=table["sex"])
    assert fn.analyse(data, reference="H").amounts.means["gap"]["M"] == true_gap(payroll())


@pytest.mark.parametrize("name", ["compas", "adult", "bank", "german", "mortgages", "earnings"])
def test_no_bundled_table_raises_a_doubt_as_a_file_of_ones_own(name):
    roles = {
        "compas": {
            "target": "two_year_recid",
            "decisions": "score_text: not Low",
            "sensitive": "race",
        },
        "adult": {"target": "income", "positive": ">50K", "sensitive": "sex"},
        "bank": {"target": "y", "sensitive": "age", "protected": "25..65"},
        "german": {
            "target": "credit",
            "positive": "good",
            "sensitive": "age",
            "protected": "<=25",
        },
        "mortgages": {"decisions": "denied", "sensitive": "race"},
        "earnings": {
            "amount": "hourly_earnings",
            "sensitive": "sex",
            "controls": ["age", "education"],
        },
    }
    table = _table(name)
    assert len(fn.read_table(table, **roles[name]).X) == len(table)


@pytest.mark.parametrize(
    "text", ["pay", "gross pay", "-999", "a $HOME", "`id`", 'say "no"', "it's $5"]
)
def test_a_suggested_flag_hands_over_its_text_unchanged(text):
    typed = flag("accept", text)
    assert "=".join(shlex.split(typed)) == f"--accept={text}"
    assert typed.endswith("'") == any(sign in text for sign in '$`"')


@pytest.mark.parametrize("name", ["badge", "Matricule"])
def test_an_id_under_any_name(name):
    people = payroll().assign(**{name: np.arange(1000, 1240)})
    months = pd.concat([people.assign(month=month) for month in range(12)])
    assert only_doubt(months, "repeated_ids", **PAY).column == name


def test_managers_and_jobs_are_not_the_people_themselves():
    rng = np.random.default_rng(0)
    table = payroll().assign(manager_id=rng.integers(1000, 1200, 240))
    assert len(fn.read_table(table, **PAY).X) == 240
    table["job_id"] = 2 * rng.integers(50, 70, 240) + (table["sex"] == "men")
    assert len(fn.read_table(table.assign(emp_id=range(240)), **PAY).X) == 240


def test_one_odd_cell_turns_no_check_off():
    counts = (
        _table("berkeley").rename(columns={"applicants": "count"}).astype({"count": object})
    )
    counts.loc[3, "count"] = "<10"
    only_doubt(counts, "forgotten_counts", decisions="admitted", sensitive="sex")
    survey = hiring(1200).assign(psu=np.r_[np.nan, np.arange(1, 1200) // 40])
    survey["hired"] = (survey["psu"] % 3 == 0).astype(int)
    survey["household_weight"] = np.r_[-9, 100 + 200 * survey["hired"][1:]] + survey["age"]
    assert {doubt.kind for doubt in doubts(survey, **HIRED)} == {
        "forgotten_weights",
        "forgotten_clusters",
    }


def test_totals_are_found_among_the_rows_that_where_keeps():
    people = payroll().assign(status=np.resize(["active", "active", "left"], 240))
    totals = people.groupby("sex", as_index=False)["pay"].sum().assign(team="everyone")
    found = doubts(pd.concat([people, totals]), where="status: not left", **PAY)
    assert "subtotals" in {doubt.kind for doubt in found}


def test_no_remedy_names_a_person(tmp_path):
    book = openpyxl.Workbook()
    table = payroll().assign(name=[f"Person {number}" for number in range(240)])
    for row in [list(table), *table.to_numpy().tolist()]:
        book.active.append(row)
    book.active.row_dimensions[7].hidden = True
    book.save(path := tmp_path / "staff.xlsx")
    assert "Person" not in str(only_doubt(path, "hidden_rows", **PAY))


@pytest.mark.parametrize(
    ("column", "values", "times", "kind"),
    [
        ("freq", ["Biweekly", "Monthly"], 2.17, "two_heaps"),
        ("pay_period", ["W", "M"], 4.3, "two_heaps"),
        ("paid_in", ["EUR", "PLN"], 4.3, "several_currencies"),
    ],
)
def test_units_that_a_column_names(column, values, times, kind):
    table = payroll().assign(**{column: np.resize([values[0], *values], 240)})
    mixed = table.assign(pay=table["pay"] * np.where(table[column] == values[0], 1, times))
    doubt = only_doubt(mixed, kind, **PAY)
    kept = fn.read_table(mixed, **PAY, **suggested(doubt, "where"))
    assert gap(kept) == true_gap(table[table[column] == values[0]])


def test_yearly_pay_beside_how_often_it_is_paid_raises_no_doubt():
    table = payroll().assign(basis=np.resize(["Hourly", "Salaried", "Hourly"], 240))
    table["pay"] *= np.where(table["basis"] == "Hourly", 1, 1.8)
    assert gap(fn.read_table(table, **PAY)) == true_gap(table)


def test_a_label_that_we_do_not_know_on_an_amount():
    table = payroll().assign(pay=lambda rows: rows["pay"].mask(rows.index < 9, 50_000))
    only_doubt(table, "labelled_values", labels={"pay": {50_000: "Ei vastausta"}}, **PAY)
    assert len(fn.read_table(table, labels={"pay": {50_000: "50,000 or more"}}, **PAY).X) == 240


def test_codes_of_occupations_as_a_factor():
    rng = np.random.default_rng(0)
    table = payroll(600).assign(q5=rng.choice(rng.integers(1000, 9000, 40), 600))
    doubt = only_doubt(table, "codes_as_numbers", controls="q5", **PAY)
    data = fn.read_table(table, controls="q5", **PAY, **suggested(doubt, "categorical"))
    assert data.controls["q5"].dtype.kind != "i"


def test_north_america_is_no_missing_value():
    table = hiring().assign(sex=np.resize(["EU", "NA", "AS"], 600))
    doubt = only_doubt(table, "real_value_as_missing", **HIRED)
    assert (
        fn.read_table(table, **HIRED, **suggested(doubt, "categorical")).X["sex"].nunique() == 3
    )
