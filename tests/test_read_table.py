"""Tables as people save them give the clean file's result, or a message with the cause."""

import bz2
import csv
import gzip
import lzma
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st

import fairnotes as fn
from fairnotes.data import _limits
from fairnotes.data._doubts import DoubtfulTable
from fairnotes.data._encodings import decode


def read(source, **options):
    return fn.read_table(source, **{"target": "approved", "sensitive": "sex"} | options)


def assert_same(ours, theirs):
    pd.testing.assert_frame_equal(ours.X, theirs.X, check_dtype=False)
    assert ours.y.tolist() == theirs.y.tolist()


def text(table, **options):
    return table.to_csv(**{"index": False, "lineterminator": "\n"} | options)


def money(table, template, swap=""):
    cells = table["income"].map(template.format)
    return table.assign(income=cells.str.translate(str.maketrans(swap, swap[::-1])))


def respelt(table):
    odd = np.resize(["{}", "{}", " {} ", "{}", "{}."], len(table))
    sex = [form.format(value) for form, value in zip(odd, table["sex"], strict=True)]
    return table.assign(sex=[v.title() if i % 7 == 0 else v for i, v in enumerate(sex)])


SAVED = {
    "clean": lambda t: text(t),
    "semicolons and decimal commas": lambda t: text(t, sep=";", decimal=","),
    "tabs": lambda t: text(t, sep="\t"),
    "pipes": lambda t: text(t, sep="|"),
    "quoted throughout": lambda t: text(t, quoting=csv.QUOTE_ALL),
    "byte-order mark": lambda t: text(t).encode("utf-8-sig"),
    "utf-16": lambda t: text(t, sep="\t").encode("utf-16"),
    "utf-16, big end first": lambda t: f"\ufeff{text(t)}".encode("utf-16-be"),
    "utf-16 without a mark": lambda t: text(t).encode("utf-16-be"),
    "utf-32": lambda t: text(t).encode("utf-32"),
    "windows-1252": lambda t: text(t).encode("cp1252"),
    "crlf": lambda t: text(t, lineterminator="\r\n"),
    "excel's hint": lambda t: "sep=;\n" + text(t, sep=";"),
    "a title": lambda t: "Loans, by branch\napproved\n,,,,,,\n" + text(t),
    "empty rows and columns": lambda t: "\n\n" + re.sub(r"(.+)\n", r",\1,,\n,,,\n\n", text(t)),
    "an index column": lambda t: text(t, index=True),
    "spellings": lambda t: text(respelt(t)),
    "dollars": lambda t: text(money(t, "${:,.2f}")),
    "euros": lambda t: text(money(t, "{:,.2f}\u00a0€", swap=",."), sep=";"),
    "percent signs": lambda t: text(money(t, "{:.2f} %")),
    "marks for missing": lambda t: text(
        t.fillna({"cover": pd.Series(["?", "NA", "n/a"] * 34)})
    ),
    "a header in the middle": lambda t: text(t[:40]) + text(t[40:]),
    "a column twice": lambda t: text(pd.concat([t, t["city"]], axis=1)),
    "a row of totals": lambda t: text(t) + "Total,,3000000,,,,51\n",
    "dates": lambda t: text(t.assign(a="01/02/2024", b=pd.date_range("2024", periods=100))),
    "ids and free text": lambda t: text(
        t.assign(customer_id=np.arange(100) ** 2, who=[f'Person {i},\n"x"' for i in range(100)])
    ),
    "a constant": lambda t: text(t.assign(branch="main", unused=None)),
    "a copy of the target": lambda t: text(t.assign(paid=t["approved"] == "yes")),
    "gzip": lambda t: gzip.compress(text(t).encode()),
    "bzip2": lambda t: bz2.compress(text(t).encode()),
    "xz": lambda t: lzma.compress(text(t).encode()),
}


@pytest.mark.parametrize("form", SAVED)
def test_each_form_gives_the_clean_table(form, loans, tmp_path):
    content = SAVED[form](loans)
    (tmp_path / "t.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    data = read(tmp_path / "t.csv")
    pd.testing.assert_frame_equal(data.X, loans.drop(columns="approved"), check_dtype=False)
    assert data.y.tolist() == (loans["approved"] == "yes").tolist()


WESTERN = {
    "a tiny table": "a,b\n1,Zoë\n",
    "prices": "fee;paid\n5\u00a0€;12\u00a0€\n",
    "symbols": "±2°,½,§3\n™,“x”,£9\nµg/m³,•,—\n" * 200,
    "settings": "[loans]\nfile = prêts.csv\ntarget = accordé\n",
    "a cell that names an encoding": "page,who\ncharset=cp1252,Zoë\n",
    "one accent after 12 MB": "male,30,1000.5,Bonn\n" * 600_000 + "male,31,5,Köln\n",
}


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"]
)
@pytest.mark.parametrize("sample", WESTERN)
def test_the_encoding_is_found_and_noted_unless_it_is_unicode(sample, encoding):
    notes = []
    same = decode(WESTERN[sample].encode(encoding), notes) == WESTERN[sample]
    assert same  # pytest would take minutes to show where 12 MB differ
    assert [note.kind for note in notes] == (["encoding"] if encoding == "cp1252" else [])


@given(
    st.text(st.characters(codec="utf-8", exclude_characters="\0\r\x1a\ufeff")),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
)
def test_any_unicode_is_read_as_it_is(cell, encoding):
    content = f"{cell},王伟,Иванov,محمد,✓\n"
    assert decode(content.encode(encoding), []) == content


def write_xls(table, path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("loans")
    for i, row in enumerate([list(table), *table.fillna("").to_numpy().tolist()]):
        for j, cell in enumerate(row):
            sheet.write(i, j, cell)
    book.save(str(path))


WRITERS = {
    "xlsx": lambda t, path: t.to_excel(path, startrow=2, startcol=1),
    "ods": lambda t, path: t.to_excel(path, index=False),
    "xls": write_xls,
    "dta": lambda t, path: t.astype({"sex": "category"}).to_stata(path, version=118),
    "parquet": lambda t, path: t.to_parquet(path),
    "csv.zip": lambda t, path: t.to_csv(path, index=False),
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_each_format_gives_the_dataframes_result(suffix, loans, tmp_path):
    WRITERS[suffix](loans, tmp_path / f"loans.{suffix}")
    data = read(tmp_path / f"loans.{suffix}", target=" APPROVED", sensitive="Sex")
    assert_same(data, read(loans))
    assert data.name == "loans"


@pytest.mark.parametrize("suffix", [*WRITERS, "csv.gz"])
def test_a_damaged_file_gets_a_message(suffix, loans, tmp_path):
    path = tmp_path / f"t.{suffix}"
    WRITERS.get(suffix, WRITERS["csv.zip"])(loans, path)
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(ValueError, match=f"t.{suffix}"):
        read(path)


def test_sheets(loans, tmp_path):
    path = tmp_path / "t.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"Read me": ["approved"]}).to_excel(book, sheet_name="Notes")
        loans.to_excel(book, sheet_name="North", index=False)
    assert "Read the sheet “North”, of 2 sheets." in read(path).notes
    with pd.ExcelWriter(path, mode="a") as book:
        loans[:50].to_excel(book, sheet_name="South", index=False)
    with pytest.raises(ValueError, match="any of the sheets North, South"):
        read(path)
    with pytest.raises(ValueError, match="Did you mean 'South'"):
        read(path, sheet="Soth")
    assert len(read(path, sheet="south").X) == len(read(path, sheet=2).X) == 50


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: text(t) + "male,30,1,000.50,Köln,01234,car,yes\n", "Line 102 has 8 cells"),
        (lambda t: text(t) + "male,30,Köln,01234,car,yes\n", "Line 102 has 6 cells"),
        (
            lambda t: text(t) + 'male,30,5,Köln,01234,car,"yes\n' + text(t, header=False),
            "quote",
        ),
        (
            lambda t: text(t) + "male,30,lots,Köln,01234,car,yes\n",
            "'income' holds numbers.*“lots”",
        ),
        (lambda t: text(t) + 'male,30,"1,5",Köln,01234,car,yes\n', "mixes decimal points and"),
        (lambda t: text(t) + "male,30,5%,Köln,01234,car,yes\n", "mixes units"),
        (lambda t: text(t.assign(income=t["age"].map("{}.500".format)), sep=";"), "--decimal"),
        (
            lambda t: text(pd.concat([t, t["city"].rename("sex")], axis=1)),
            "Two different columns",
        ),
        (lambda t: text(t[:0]), "no rows"),
        (lambda t: "", "no table"),
        (lambda t: text(t[["sex", "approved"]]), "No column is left"),
        (lambda t: text(t.assign(sex="male")), "at least 2 groups"),
    ],
)
def test_what_is_ambiguous_or_broken_is_refused(change, message, loans, tmp_path):
    (tmp_path / "t.csv").write_text(change(loans), "utf-8")
    with pytest.raises(ValueError, match=message):
        read(tmp_path / "t.csv")


def test_the_decimal_mark_comes_from_the_user_or_from_other_columns(loans, tmp_path):
    path, doubtful = tmp_path / "t.csv", loans.assign(fee=loans["age"].map("{}.500".format))
    path.write_text(text(doubtful, sep=";", decimal=","), "utf-8")
    assert read(path).X["fee"].tolist() == (1000 * loans["age"] + 500).tolist()
    assert read(path, decimal="point").X["fee"].tolist() == (loans["age"] + 0.5).tolist()


def test_one_answer_in_two_spellings_is_not_split_by_a_rule(loans):
    with pytest.raises(ValueError, match="several ways"):
        read(loans.assign(approved=np.resize(["yes", "no", "Y"], 100)), positive="yes")
    data = read(
        loans.assign(approved=np.resize(["yes", "no", "yse", "no"], 100)), positive="yes"
    )
    assert any("no in 50, yse in 25" in note for note in data.notes)


def test_each_step_is_noted_with_its_count(loans):
    table = loans.assign(
        sex=loans["sex"].mask(loans.index < 2, "?"),
        job=["cook"] * 80 + [f"job {i % 10}" for i in range(20)],
        score=(loans["approved"] == "yes") + loans["income"] / 1e6,
        copy=loans["approved"].str.upper(),
        branch=1,
    )
    before = table.copy()
    notes = "\n".join(read(table, drop="city", accept="score").notes)
    for expected in [
        "Read “?” as missing in 2 cells of 'sex'",
        "Dropped 2 rows with no value for 'sex'",
        "Left out 'city', as asked",
        "Pooled 10 rare categories of 'job', which cover 20 rows",
        "Warning: The column “score” was accepted as it is, although it gives the outcome away",
        "Left out 'copy': it copies the target in 98 rows",
        "Left out 'branch': it is the same in all 98 rows",
    ]:
        assert expected in notes
    pd.testing.assert_frame_equal(table, before)


@pytest.mark.parametrize("coding", [("NO", "YES"), (0, 1), (False, True)])
def test_decisions_in_any_plain_coding(coding, loans):
    said = loans["age"] > 40
    data = read(loans.assign(said=np.where(said, *coding[::-1])), decisions="said")
    assert data.decisions.tolist() == said.tolist()
    assert "said" not in data.X


def test_yes_means_yes_whichever_outcome_is_positive(loans):
    table = loans.assign(said=loans["approved"])
    with pytest.raises(DoubtfulTable, match='run backwards.*--decisions "said: no"'):
        read(table, decisions="said", positive="no")
    data = read(table, decisions="said", positive="no", accept="said")
    assert data.decisions.tolist() == (table["said"] == "yes").tolist()
    turned = read(table, decisions="said: no", positive="no")
    assert turned.decisions.tolist() == turned.y.tolist()


def test_other_decisions_follow_the_targets_positive_value(loans):
    fate = loans["approved"].map({"yes": "stays", "no": "leaves"})
    data = read(loans.assign(approved=fate, said=fate), decisions="said", positive="leaves")
    assert data.decisions.tolist() == data.y.tolist() == (fate == "leaves").tolist()


def test_zero_and_one_are_not_read_as_grades(loans):
    grade = np.arange(100) % 20
    data = read(
        loans.assign(approved=grade, said=(grade > 9) * 1), positive=">=10", decisions="said"
    )
    assert data.decisions.tolist() == data.y.tolist()


def test_a_month_among_semicolons_does_not_settle_the_decimal_mark(loans, tmp_path):
    table = loans.assign(income=np.resize(["950", "1.200", "2.450"], 100), since="03.2021")
    (tmp_path / "t.csv").write_text(text(table, sep=";"), "utf-8")
    with pytest.raises(ValueError, match="--decimal"):
        read(tmp_path / "t.csv")
    assert read(tmp_path / "t.csv", decimal="comma").X["income"].max() == 2450


def test_names_go_even_where_they_repeat_and_lookalikes_stay(loans):
    real = ["year_to_date_income", "Credit Index", "median_income_zip"]
    table = loans.assign(
        name=[f"P {i % 25}" for i in range(100)], account_number=np.arange(100) ** 3
    )
    data = read(table.assign(**dict.fromkeys(real, 20_000 + np.arange(100) ** 2)))
    assert list(data.X.select_dtypes("number")) == ["age", "income", *real]
    assert "name" not in data.X


def test_marks_that_may_or_may_not_mean_missing(loans):
    table = loans.assign(sex=np.resize(["EU", "NA", "APAC"], 100))
    assert any(note.startswith("Warning: Dropped 33 rows") for note in read(table).notes)
    assert set(read(table, categorical="sex").X["sex"]) == {"EU", "NA", "APAC"}
    scale = pd.Categorical(np.resize(["M", "M", "m", "?", "F"], 100), ordered=True)
    assert set(read(loans.assign(sex=scale)).X["sex"]) == {"M", "F"}
    table = loans.assign(age=loans["age"].mask(loans.index < 7, -999))
    with pytest.raises(DoubtfulTable, match="'age' is -999 in 7 rows"):
        read(table, sensitive="age", protected="<=25")
    assert len(read(table, sensitive="age", protected="<=25", missing="age: -999").X) == 93
    labelled = pd.Categorical(loans["age"].astype(object).mask(loans.index < 3, "Refused"))
    with pytest.raises(ValueError, match="'age' holds numbers.*“Refused”"):
        read(loans.assign(age=labelled))


@given(
    st.lists(st.integers(-(10**10), 10**10), min_size=4, max_size=4, unique=True),
    st.sampled_from(["", ",", " ", "'"]),
    st.sampled_from(["{}", "${}", "{} €", "EUR {}", "{}%"]),
    st.booleans(),
)
def test_numbers_survive_any_dress(cents, thousands, template, comma):
    swap = str.maketrans(",.", ".,") if comma else {}
    cells = [f"{c / 100:,.2f}".replace(",", thousands).translate(swap) for c in cents]
    table = pd.DataFrame({"x": map(template.format, cells), "sex": list("aabb")})
    data = read(table.assign(approved=[0, 1] * 2), accept="x")  # it may hold 99,999,999.99
    assert data.X["x"].tolist() == [c / 100 for c in cents]


@given(
    st.lists(st.text("ab,;|\"' \t\n=é", max_size=6), min_size=12, max_size=12),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_any_text_survives_a_file(tmp_path_factory, cells, separator, encoding):
    table = pd.DataFrame(
        {"t": cells, "sex": list("ab") * 6, "x": range(12), "approved": [0, 1, 1] * 4}
    )
    path = tmp_path_factory.mktemp("any") / "t.csv"
    table.to_csv(path, sep=separator, encoding=encoding, index=False)
    named = encoding if encoding == "cp1252" else None  # "éé" alone fits other code pages too
    assert_same(read(path, encoding=named), read(table))


@given(
    st.binary(max_size=60), st.sampled_from([b"", b"sex,x,approved\n", b"PK\x03\x04", b"BZh"])
)
def test_garbage_gets_a_message_and_never_a_crash(tmp_path_factory, content, start):
    path = tmp_path_factory.mktemp("garbage") / "t.csv"
    path.write_bytes(start + content)
    with pytest.raises(ValueError, match=r"\w+ \w+"):
        read(path)


@pytest.mark.parametrize("suffix", ["csv.gz", "csv.zip", "xlsx"])
def test_an_archive_that_expands_past_the_limit_is_refused(suffix, tmp_path, monkeypatch):
    monkeypatch.setattr(_limits, "MOST_BYTES", 2**20)
    path = tmp_path / f"t.{suffix}"
    if suffix == "csv.gz":
        path.write_bytes(gzip.compress(b"0" * 2**24))
    else:
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(
                "[Content_Types].xml" if suffix == "xlsx" else "t.csv", b"0" * 2**24
            )
    assert path.stat().st_size < 2**15
    with pytest.raises(ValueError, match="once unpacked, which is the limit"):
        read(path)


def test_a_workbook_with_a_cell_at_the_far_corner_is_refused(loans, tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        loans.to_excel(book)
        book.sheets["Sheet1"]["XFD1048576"] = 1
    with pytest.raises(ValueError, match="more cells than the limit"):
        read(tmp_path / "t.xlsx")


def test_limits_on_rows_columns_and_groups(tmp_path):
    (tmp_path / "t.csv").write_text("sex,approved\n" + "a,1\n" * 5_000_010)
    with pytest.raises(ValueError, match="rows, and the limit is 5,000,000"):
        read(tmp_path / "t.csv")
    with pytest.raises(ValueError, match="2,001 columns, and the limit is 2,000"):
        read(pd.DataFrame(np.zeros((2, 2001))))
    table = pd.DataFrame(
        {"sex": [f"g{i}" for i in range(600)], "x": 1, "approved": [0, 1] * 300}
    )
    with pytest.raises(ValueError, match="600 groups, and the limit is 500"):
        read(table)
