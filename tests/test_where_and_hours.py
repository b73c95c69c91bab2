"""The flags with which a user answers a doubt: --where, --hours and --encoding."""

import numpy as np
import pandas as pd
import pytest
from publishing import publish
from test_doubts import HIRED, PAY, gap, hiring, payroll, true_gap

import fairnotes as fn
from fairnotes.data._bundled import _table
from fairnotes.report._plan import command
from fairnotes.report._settings import read_settings


@pytest.fixture
def staff():
    table = payroll().assign(age=20 + np.arange(240) % 45, grade=np.arange(240) % 3 + 1)
    table["start"] = pd.date_range("2000-01-01", periods=240, freq="31D").strftime("%Y-%m-%d")
    table["status"] = np.resize(["Active", "left", "active", None, "active"], 240)
    return table


@pytest.mark.parametrize(
    ("where", "query"),
    [
        ("status: active", "status in ['active', 'Active']"),
        ("Status: not left", "status != 'left'"),
        ("status: empty", "status.isna()"),
        ("status: not empty", "status.notna()"),
        ("age: >=40", "age >= 40"),
        (["age: 25..50", "team: care, tech"], "25 <= age <= 50 and team != 'office'"),
        ({"team": ["care", "tech"]}, "team != 'office'"),
        ("grade: senior", "grade == 3"),
        ("grade: >=2", "grade >= 2"),
        ("start: >=2010-06-01", "start >= '2010-06-01'"),
        ("pay: <50000", "pay < 50000"),
    ],
)
def test_where_gives_the_result_of_the_rows_that_it_keeps(where, query, staff, tmp_path):
    staff.to_csv(path := tmp_path / "staff.csv", index=False)
    data = fn.read_table(path, where=where, labels="grade: 1=junior, 2=mid, 3=senior", **PAY)
    assert gap(data) == true_gap(staff.query(query))
    left_out = sum(note.values["n"] for note in data.notes if note.kind == "rows_dropped")
    assert (left_out + len(data.X), data._n_read) == (240, 240)


def test_the_first_page_counts_those_whom_it_leaves_out(staff, tmp_path):
    page = publish(fn.read_table(staff, where="status: active", **PAY), tmp_path).pages[
        "summary"
    ]
    assert "Of the 240 records in the table, 144 people are counted" in page
    assert "left out 96 rows" in page


def test_nothing_in_the_other_rows_is_doubted_or_refused(staff):
    broken = staff.astype({"pay": object})
    broken.loc[staff["status"] == "left", "pay"] = np.resize([-999, "n.b.", "€5", "$7"], 48)
    assert len(fn.read_table(broken, where="status: not left", **PAY).X) == 192


def test_with_counts_it_counts_people():
    roles = {"decisions": "admitted", "sensitive": "sex", "counts": "applicants"}
    data = fn.read_table(_table("berkeley"), where="department: A, B", **roles)
    assert (len(data.X), data._n_read) == (1518, 4526)


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ("active", "needs a column and a rule"),
        ("stats: active", "Did you mean 'status'"),
        ("status: activ", "has no value 'activ'"),
        ("age: >100", "leaves no row"),
    ],
)
def test_a_condition_that_cannot_be_met_names_its_cause(where, cause, staff):
    with pytest.raises(ValueError, match=cause):
        fn.read_table(staff, where=where, **PAY)


@pytest.mark.parametrize(
    ("name", "full", "words"),
    [("fte", 1, "mean full-time pay"), ("hours", 1700, "mean pay per hour")],
)
def test_hours_divide_the_amount(name, full, words):
    table = payroll()
    hours = full * np.resize([1, 0.5, 1, 0.8, 0, np.nan, 1], 240)
    data = fn.read_table(
        table.assign(pay=table["pay"] * np.nan_to_num(hours), **{name: hours}),
        hours=name,
        **PAY,
    )
    assert gap(data) == true_gap(table[hours > 0])
    assert words in fn.analyse(data).answer
    assert f"Dropped 68 rows with no “{name}” above 0." in data.notes


def test_hours_need_an_amount_and_numbers():
    with pytest.raises(ValueError, match="divides an amount"):
        fn.read_table(hiring(), hours="age", **HIRED)
    with pytest.raises(ValueError, match="hours in 'team' have to be numbers"):
        fn.read_table(payroll(), hours="team", **PAY)


def test_the_keys_of_the_settings(staff, tmp_path):
    table = staff.assign(fte=0.5, site=np.arange(240) // 8).replace({"women": "женщины"})
    table.to_csv(tmp_path / "t.csv", index=False, encoding="koi8-r")
    lines = [
        "[t]",
        "file = t.csv",
        "amount = pay",
        "sensitive = sex",
        "encoding = koi8-r",
        "hours = fte",
    ]
    lines += [
        "clusters = site",
        "accept = team, age",
        "where =",
        "  age: >=30",
        "  team: care, tech",
    ]
    (tmp_path / "settings.ini").write_text("\n".join(lines))
    [job] = read_settings(tmp_path / "settings.ini").jobs
    kept = table.query("age >= 30 and team != 'office'")
    assert job.data.amount.tolist() == (2 * kept["pay"]).tolist()
    assert job.data.X["sex"].tolist() == kept["sex"].tolist()
    assert job.data.clusters.nunique() == kept["site"].nunique()
    assert command(job.source(None)).endswith(
        '--where "age: >=30" --where "team: care, tech" --hours fte --clusters site '
        "--accept team --accept age --encoding koi8-r"
    )
