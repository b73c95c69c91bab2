"""A report speaks in the goal that the user set, and can show the user's own comparison."""

import json
from dataclasses import replace

import pytest
from sklearn.linear_model import LogisticRegression
from test_lender import applicants

import fairnotes as fn
from fairnotes.cli import main
from fairnotes.report import Page, build_report
from fairnotes.report._overview import in_a_row, read_summary, where_it_matters
from fairnotes.report._plan import command
from fairnotes.report._settings import read_settings


def loans(n=1200):
    X, y = applicants(n)
    X = X.rename(columns={"postcode": "area"})  # by that name, it would be read as a code
    return X.assign(s=X["s"].map({0: "north", 1: "south"}), repaid=y)


def test_flags_settings_and_parameters_give_one_goal(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    goal = {"criterion": "independence", "max_gap": 0.02, "threshold": 0.5}
    assert Page({"dataset": "german"}).goal == goal  # as a template of 0.2.0 expects it
    goal |= {"min_ratio": 0.8, "costs": (5000, 1000.5), "lottery": False}
    path = tmp_path / "settings.ini"
    path.write_text(
        "[a]\ndataset = german\nmin-ratio = 0.8\ncosts = 5000, 1000.5\nlottery = No"
    )
    [job] = read_settings(path).jobs
    assert job.goal == goal
    assert command(job.source(None) | job.settings()).endswith(
        '--min-ratio 0.8 --costs "5000, 1000.5" --lottery no'
    )
    for costs in ["5000,1000.5", (5000, 1000.5), [5000, 1000.5]]:
        given = {"dataset": "german", "min_ratio": 0.8, "costs": costs, "lottery": False}
        assert Page(given).goal == goal


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--min-ratio", "80"], "write 0.8"),
        (["--costs", "-5, 1"], "above 0, not -5"),
        (["--costs", "5"], "two numbers"),
        (["--costs", "5, 1", "--threshold", "0.3"], "only one of the two"),
        (["--lottery", "never"], "lottery must be yes or no"),
    ],
)
def test_a_bad_flag_is_refused_before_any_work(flags, message, tmp_path, capsys):
    assert main(["report", "german", "-o", str(tmp_path / "site"), *flags]) == 2
    assert message in capsys.readouterr().err and not (tmp_path / "site").exists()


@pytest.mark.slow
def test_a_report_shows_the_users_own_comparison(tmp_path):
    data = fn.read_table(loans(), target="repaid", sensitive="s", favourable=True)
    terms = {"min_ratio": 0.8, "costs": (3000, 1000), "lottery": False, "random_state": 0}
    result = fn.compare_policies(data, estimator=LogisticRegression(C=2), **terms)
    options = {"policies": result, "sections": ["costs"], "render": False}
    folder = next(build_report(data, tmp_path, **options).glob("*/results.json")).parent
    stored = json.loads((folder / "results.json").read_text("utf-8"))
    costs, summary = stored["sections"]["costs"], read_summary(stored)
    assert [row["cost"] for row in costs["tables"]["summary"]] == pytest.approx(
        result.summary["cost"].tolist(), rel=5e-4
    )
    assert [row["column"] for row in costs["tables"]["path"]][:2] == [None, "area"]
    assert costs["settings"]["estimator"] == "LogisticRegression(C=2)"
    answer = f"{summary.answer()} {summary.on_dropping()}"
    assert (
        "to 0.8 would take the cost of errors per person from" in answer
        and "drops “area”" in answer
    )
    assert "accura" not in answer and "point" not in answer
    assert summary.choices.table().columns[3:5].tolist() == ["Impact ratio", "Cost per person"]
    assert "an impact ratio of" in in_a_row(stored)["Disadvantaged"]
    assert (
        where_it_matters({"loans": stored}) == ""
    )  # money is not set beside points of accuracy
    assert "policies&#61;policies" in (folder / "method.ipynb").read_text("utf-8")

    with pytest.raises(ValueError, match="bring their own goal"):
        build_report(data, tmp_path, min_ratio=0.9, **options)
    changes = [
        {"favourable": False},
        {"y": 1 - data.y},
        {"weights": 1 + data.y},
        {"sensitive": "debts"},
    ]
    for other in ["german", *(replace(data, **one) for one in changes)]:
        with pytest.raises(ValueError, match="compared on other data"):
            build_report(other, tmp_path, **options)
