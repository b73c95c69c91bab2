"""A table of counts gives the result of the table with a row for each person."""

import numpy as np
import pandas as pd
import pytest

import fairnotes as fn
from fairnotes.cli import main
from fairnotes.data._admission import admit
from fairnotes.data._bundled import _table
from fairnotes.data._counts import forgotten_counts
from fairnotes.data._doubts import DoubtfulTable, Evidence
from fairnotes.data._roles import Roles
from fairnotes.report._settings import read_settings

ROLES = {"sensitive": "sex", "decisions": "admitted"}


@pytest.fixture
def berkeley():
    """Bickel, Hammel & O'Connell (1975): the six largest departments."""
    counts = [512, 313, 89, 19, 353, 207, 17, 8, 120, 205, 202, 391]
    counts += [138, 279, 131, 244, 53, 138, 94, 299, 22, 351, 24, 317]
    levels = {"department": list("ABCDEF"), "sex": ["men", "women"], "admitted": ["yes", "no"]}
    cells = pd.MultiIndex.from_product(list(levels.values()), names=list(levels))
    return cells.to_frame(index=False).assign(applicants=counts)


def warnings_of(table, **roles):
    return [one for one in fn.read_table(table, **roles).notes if one.startswith("Warning")]


def test_berkeley(berkeley):
    result = fn.analyse(fn.read_table(berkeley, **ROLES, counts="Applicants"))
    table = result.selection["sex"].table
    assert table[["selected", "n"]].to_numpy().tolist() == [[1198, 2691], [557, 1835]]
    assert "Warning" not in str(result)


@pytest.mark.parametrize(
    "roles",
    [
        ROLES,
        ROLES | {"weights": "w"},
        ROLES | {"sensitive": ["sex", "department"]},
        {"sensitive": "sex", "target": "admitted"},
    ],
    ids=str,
)
def test_it_is_the_expanded_table(berkeley, roles):
    more = [["A", "few", "yes", 9], ["G", "nobody", "perhaps", 0], ["B", None, "no", 30]]
    table = pd.concat(
        [berkeley, pd.DataFrame(more, columns=berkeley.columns)], ignore_index=True
    )
    table["w"] = 1 + table.index % 3 / 2
    rows = table.loc[table.index.repeat(table["applicants"])].drop(columns="applicants")
    ours, theirs = (
        fn.read_table(table, **roles, counts="applicants"),
        fn.read_table(rows, **roles),
    )
    assert ours.sha256() == theirs.sha256()
    assert ours.notes[1:] == tuple(one for one in theirs.notes if "exact copies" not in one)
    assert admit(ours).data.sha256() == admit(theirs).data.sha256()
    assert (admit(ours).n_hidden, admit(ours).n_read) == (9, 4565)


def test_our_own_copies_raise_no_warning(people):
    assert not warnings_of(people.assign(n=3), sensitive="sex", target="y", counts="n")


@pytest.mark.parametrize(
    ("value", "words"),
    [
        (-1, "negative in 1 row"),
        (2.5, "not whole in 1 row, such as 2.5.*--weights"),
        (None, "missing in 1 row"),
        ("<5", "have to be numbers, but include '<5'"),
        (10**12, "limit for this table is 5,000,000"),
        (1e300, "limit for this table"),
        (np.inf, "'applicants'"),
    ],
)
def test_bad_counts(berkeley, value, words):
    berkeley["applicants"] = [value, *berkeley["applicants"][1:]]
    with pytest.raises(ValueError, match=words):
        fn.read_table(berkeley, **ROLES, counts="applicants")


def test_counts_that_cannot_be_used(berkeley):
    for table, options, words in [
        (berkeley.assign(applicants=0), {}, "holds nobody"),
        (berkeley, {"id": "department"}, "cannot have one person's --id"),
        (berkeley, {"weights": "applicants"}, "named twice"),
    ]:
        with pytest.raises(ValueError, match=words):
            fn.read_table(table, **ROLES, counts="applicants", **options)


def test_rows_of_totals_are_noticed(berkeley):
    totals = berkeley.groupby(["sex", "admitted"], as_index=False)["applicants"].sum()
    table = pd.concat([totals.assign(department="All"), berkeley])[berkeley.columns]
    with pytest.raises(DoubtfulTable, match='--where "department: not All"'):
        fn.read_table(table, **ROLES, counts="applicants")
    data = fn.read_table(table, **ROLES, counts="applicants", where="department: not All")
    assert data.sha256() == fn.read_table(berkeley, **ROLES, counts="applicants").sha256()


def test_forgotten_counts_are_known_by_how_they_behave(berkeley):
    table = berkeley.rename(columns={"applicants": "q7"})
    for one, options in [
        (table, {}),
        (table[3:], {}),
        (table.assign(share=table["q7"] / 4526), {}),
        (table, {"drop": "department"}),
        (table.groupby(["sex", "admitted"], as_index=False)["q7"].sum(), {}),
    ]:
        with pytest.raises(DoubtfulTable, match='--counts "q7"'):
            fn.read_table(one, **ROLES, **options)
    assert len(fn.read_table(table, **ROLES, counts="q7").X) == 4526


def test_counts_that_were_named_as_weights_are_doubted(berkeley):
    """The intervals would be those of 24 people, and not of 4,526."""
    with pytest.raises(DoubtfulTable, match='--counts "q7"'):
        fn.read_table(berkeley.rename(columns={"applicants": "q7"}), **ROLES, weights="q7")


def test_a_table_too_short_to_report_on_names_its_counts(berkeley, tmp_path, capsys):
    berkeley[:4].to_csv(path := tmp_path / "t.csv", index=False)
    assert main(["report", str(path), "--sensitive", "sex", "--decisions", "admitted"]) == 2
    assert '--counts "applicants"' in capsys.readouterr().err


@pytest.mark.parametrize("name", ["adult", "bank", "compas", "german"])
def test_people_are_not_taken_for_counts(name):
    table = _table(name)
    for rows in (table, table[:30], table[:200].drop_duplicates()):
        named = rows.rename(columns={"age": "count"})
        assert not list(forgotten_counts(Evidence(named, Roles(sensitive=[]))))


def test_the_key_of_the_settings(berkeley, tmp_path):
    berkeley["applicants"] = (berkeley["applicants"] * 3).map("{:,}".format)
    berkeley.to_csv(tmp_path / "t.csv", index=False)
    text = "[t]\nfile = t.csv\nsensitive = sex\ndecisions = admitted\ncounts = applicants"
    (tmp_path / "settings.ini").write_text(text)
    assert len(read_settings(tmp_path / "settings.ini").jobs[0].data.X) == 3 * 4526
