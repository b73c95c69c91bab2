"""What `read_file` makes of encodings, archives, sheets and the files of statistics programs."""

import bz2
import gzip
import lzma
import subprocess
import tarfile
import zipfile
from types import SimpleNamespace

import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlwt
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import CoveredTableCell, Table, TableCell, TableRow
from odf.text import P

from fairnotes import cli
from fairnotes.data import _sheet_reader
from fairnotes.data._files import read_file
from fairnotes.report._errors import CellError, ReportError


def read(path, notes=None, encoding=None, wanted=("sex", "pay")):
    table, _ = read_file(path, None, wanted, [] if notes is None else notes, encoding)
    return table


def saved(tmp_path, content, name="t.csv"):
    (tmp_path / name).write_bytes(content)
    return tmp_path / name


def csv_of(words, repeats=100):
    return "sex,pay\n" + "".join(
        f"{word},{1000 + i}\n" for i, word in enumerate(words * repeats)
    )


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1251", ["мужчины", "женщины"]),
        ("cp1251", ["муж", "жен"]),
        ("cp1250", ["mężczyzna", "kobieta"]),
        ("cp1250", ["Łódź", "Kraków", "Gdańsk"]),
        ("cp1254", ["Kadın", "Erkek"]),
        ("gbk", ["男", "女"]),
        ("shift_jis", ["男性", "女性"]),
        ("cp949", ["남성", "여성"]),
        ("cp1252", ["männlich", "weiblich"]),
        ("cp1252", ["España", "Portugal"]),
        *[("cp1252", [word, "x"]) for word in ["€", "5 €", "£500", "é", "ü", "Master’s"]],
    ],
)
def test_a_code_page_is_found_and_noted(encoding, words, tmp_path):
    notes = []
    table = read(saved(tmp_path, csv_of(words).encode(encoding)), notes)
    assert table["sex"].unique().tolist() == words
    assert [note.kind for note in notes] == ["encoding"]
    assert '--encoding "NAME"' in notes[0]


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]
)
@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("words", [["f", "m"], ["€", "é"], ["男", "жен"], ["+AGE-", "~{ab~}"]])
def test_unicode_is_read_with_no_note(encoding, mark, words, tmp_path):
    notes = []
    table = read(saved(tmp_path, (mark + csv_of(words)).encode(encoding)), notes)
    assert table["sex"].unique().tolist() == words
    assert notes == []


@pytest.mark.parametrize(
    ("encoding", "word"), [("utf-8", "é"), ("cp1252", "Köln"), ("cp1251", "женщина")]
)
def test_the_only_accent_may_come_late(encoding, word, tmp_path):
    text = csv_of(["f", "m"], repeats=25_000) + f"{word},5\n"
    assert read(saved(tmp_path, text.encode(encoding)))["sex"].iloc[-1] == word


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.csv", "sex,pay\nжен,1\nмуж,2\n"),
        ("t.json", '[{"sex": "жен", "pay": 1}, {"sex": "муж", "pay": 2}]'),
        ("t.csv.gz", "sex,pay\nжен,1\nмуж,2\n"),
    ],
)
def test_a_named_encoding_is_used(name, text, tmp_path):
    content = text.encode("koi8-r")
    if name.endswith(".gz"):
        content = gzip.compress(content)
    notes = []
    assert read(saved(tmp_path, content, name), notes, "koi8-r")["sex"].tolist() == [
        "жен",
        "муж",
    ]
    assert notes == ["The file was read as koi8-r, as asked."]


@pytest.mark.parametrize("suffix", ["dta", "sav", "xport"])
def test_a_named_encoding_reaches_a_statistics_file(suffix, tmp_path):
    path = tmp_path / f"t.{suffix}"
    getattr(pyreadstat, f"write_{suffix}")(pd.DataFrame({"sex": ["QQQ", "m"]}), str(path))
    path.write_bytes(path.read_bytes().replace(b"QQQ", "жен".encode("cp1251")))
    assert read(path, encoding="Windows_1251")["sex"].tolist() == ["жен", "m"]
    with pytest.raises(ValueError, match='--encoding "NAME"'):
        read(path, encoding="utf-8")


@pytest.mark.parametrize(
    ("content", "encoding", "cause"),
    [
        (b"sex,pay\nf,1\n", "klingon", 'no encoding "klingon"'),
        (b"sex,pay\nf,1\n", "hex", 'no encoding "hex"'),
        (b"sex,pay\nf,1\n\xe9,2\n", "utf-8", 'Line 3 has bytes that are not text in "utf-8"'),
        (bytes(range(256)) * 9, None, 'not text in an encoding.*--encoding "NAME"'),
        (bytes(5000), None, "nothing but NUL bytes"),
        (bytes(5000), "utf-16", "nothing but NUL bytes"),
        (b"sex,pay\nf,1\nm,2\n" + bytes(5000), None, "has NUL bytes, so it is damaged"),
    ],
    ids=range(7),
)
def test_what_is_not_text_gets_its_cause(content, encoding, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        read(saved(tmp_path, content), encoding=encoding)


@pytest.mark.parametrize("separator", [";", "\t"])
def test_decimal_commas_under_a_title_are_no_separators(separator, tmp_path):
    text = "Staff, by branch\nsex;pay, EUR\n" + "f;1,5\nm;2,5\n" * 20
    path = saved(tmp_path, text.replace(";", separator).encode())
    assert read(path)["pay, EUR"].tolist() == ["1,5", "2,5"] * 20


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_an_archive_is_known_by_its_content(compress, tmp_path):
    assert len(read(saved(tmp_path, compress(csv_of(["f", "m"]).encode())))) == 200


def test_archives_that_are_not_read_are_named(tmp_path):
    with tarfile.open(tmp_path / "t.tgz", "w:gz") as archive:
        archive.add(saved(tmp_path, b"sex,pay\nf,1\n"), "t.csv")
    with pytest.raises(ValueError, match="a tar archive"):
        read(tmp_path / "t.tgz")
    zipfile.ZipFile(tmp_path / "t.zip", "w").close()
    with pytest.raises(ValueError, match="archive with no table"):
        read(tmp_path / "t.zip")


def test_rows_are_numbered_by_the_line_on_which_they_end(tmp_path):
    lines = ["sep=;", "Staff", "sex;pay", "f;1", "", '"m', 'm";2', "sex;pay", "f;3", "Total;6"]
    assert read(saved(tmp_path, "\r\n".join(lines).encode())).index.tolist() == [4, 7, 9]


@pytest.mark.parametrize("write", ["to_parquet", "to_stata"])
def test_rows_of_other_files_are_numbered_from_one(write, tmp_path):
    path = tmp_path / ("t.dta" if write == "to_stata" else "t.parquet")
    getattr(pd.DataFrame({"sex": ["f", "m"], "pay": [1, 2]}, index=[7, 9]), write)(path)
    assert read(path).index.tolist() == [1, 2]


# Each writer takes rows, merged cells as (first row, last row, first column, last column), and
# hidden rows. All count from 0. The table is on the second sheet.
def write_xlsx(path, rows, merged, hidden):
    book = openpyxl.Workbook()
    sheet = book.create_sheet("staff")
    for row in rows:
        sheet.append(row)
    for top, bottom, left, right in merged:
        sheet.merge_cells(None, top + 1, left + 1, bottom + 1, right + 1)
    for row in hidden:
        sheet.row_dimensions[row + 1].hidden = True
    book.save(path)


def write_xls(path, rows, merged, hidden):
    book = xlwt.Workbook()
    book.add_sheet("empty")
    sheet = book.add_sheet("staff")
    for i, row in enumerate(rows):
        for j, cell in enumerate(row):
            if cell is not None:
                sheet.write(i, j, cell)
    sheet.merged_ranges.extend(merged)
    for row in hidden:
        sheet.row(row).hidden = True
    book.save(str(path))


def write_ods(path, rows, merged, hidden):
    book = OpenDocumentSpreadsheet()
    book.spreadsheet.addElement(Table(name="empty"))
    sheet = Table(name="staff")
    book.spreadsheet.addElement(sheet)
    heights = {(top, left): bottom - top + 1 for top, bottom, left, _ in merged}
    for i, row in enumerate(rows):
        written = TableRow(visibility="filter" if i in hidden else "visible")
        for j, value in enumerate(row or [None]):
            cell = CoveredTableCell()
            if value is not None:
                cell = TableCell(valuetype="string", numberrowsspanned=heights.get((i, j), 1))
                cell.addElement(P(text=value))
            written.addElement(cell)
        sheet.addElement(written)
    book.save(str(path))


@pytest.fixture(params=[write_xlsx, write_xls, write_ods])
def workbook(request, tmp_path):
    def write_and_read(rows, merged=(), hidden=()):
        request.param(tmp_path / "book", rows, merged, hidden)
        return read(tmp_path / "book")

    return write_and_read


STAFF = [["care", "f", "1"], ["care", "m", "1"], ["tech", "f", "3"], ["tech", "m", "4"]]


def test_a_merged_cell_holds_its_value_in_every_row(workbook):
    rows = [
        [],
        [None, "Staff in May"],
        [],
        [None, "unit", "sex", "pay"],
        [None, "care", "f", "1"],
        [None, None, "m", None],
        [None, "tech", "f", "3"],
        [],
        [None, None, "m", "4"],
    ]
    table = workbook(rows, merged=[(1, 2, 1, 3), (4, 5, 1, 1), (4, 5, 3, 3), (6, 8, 1, 1)])
    assert table[["unit", "sex", "pay"]].to_numpy().tolist() == STAFF
    assert table.index.tolist() == [5, 6, 7, 9]


@pytest.mark.parametrize(
    ("header", "merged"),
    [
        ([["unit", "sex", "pay"], []], [(0, 1, 0, 0), (0, 1, 1, 1), (0, 1, 2, 2)]),
        ([["unit", "Person", None], [None, "sex", "pay"]], [(0, 1, 0, 0), (0, 0, 1, 2)]),
        ([["Place", "sex", "pay"], ["unit", None, None]], [(0, 1, 1, 1), (0, 1, 2, 2)]),
        ([["unit", "sex", "pay"], [None, None, "(EUR)"]], [(0, 1, 0, 0), (0, 1, 1, 1)]),
    ],
)
def test_a_header_merged_over_two_rows_is_one_header(header, merged, workbook):
    table = workbook(header + STAFF, merged)
    assert table.columns.tolist() == ["unit", "sex", "pay"]
    assert table.to_numpy().tolist() == STAFF


def test_a_person_merged_over_two_rows_counts_once(workbook):
    rows = [["sex", "pay"], ["f", "1"], [], ["m", "2"]]
    assert len(workbook(rows, merged=[(1, 2, 0, 0), (1, 2, 1, 1)])) == 2


def test_a_label_in_the_margin_swallows_nobody(workbook):
    rows = [["May", "unit", "sex", "pay"], *([None, *row] for row in STAFF)]
    assert len(workbook(rows, merged=[(0, 4, 0, 0)])) == 4


def test_hidden_rows_are_read_and_listed(workbook):
    table = workbook([["Staff"], [], ["unit", "sex", "pay"], *STAFF], hidden=[0, 4, 6])
    assert table.index.tolist() == [4, 5, 6, 7]
    assert table.attrs["hidden_rows"] == [5, 7]


def test_a_long_text_merged_over_many_rows_is_refused(tmp_path):
    rows = [["unit", "sex", "pay"], ["x" * 30_000, "f", 1], *[[None, "m", 2]] * 1000]
    write_xlsx(tmp_path / "t.xlsx", rows, [(1, 1001, 0, 0)], [])
    with pytest.raises(ValueError, match="merged cells.*more text than the limit"):
        read(tmp_path / "t.xlsx")


@pytest.mark.parametrize(
    ("status", "errors"), [(-9, ""), (1, f"{_sheet_reader.SHORT_OF_MEMORY}\nMemoryError")]
)
def test_a_workbook_is_not_blamed_for_a_lack_of_memory(status, errors, tmp_path, monkeypatch):
    write_xlsx(tmp_path / "t.xlsx", STAFF, [], [])
    ended = subprocess.CompletedProcess([], status, b"", errors.encode())
    monkeypatch.setattr(subprocess, "run", lambda *args, **options: ended)
    with pytest.raises(MemoryError):
        read(tmp_path / "t.xlsx")


@pytest.mark.parametrize(("form", "far"), [("%td", 99_999_999), ("%tc", 9e17)])
def test_a_date_out_of_range_matters_only_where_it_is_needed(form, far, tmp_path):
    table = pd.DataFrame({"pay": [2e6, 3e6], "left": [1, far], "born": [0, 1]})
    formats = {"left": form, "born": "%td"}
    pyreadstat.write_dta(table, str(tmp_path / "t.dta"), variable_format=formats)
    notes = []
    kept = read(tmp_path / "t.dta", notes)
    assert kept.columns.tolist() == ["pay", "born"]
    assert str(kept["born"].iloc[1]).startswith("1960-01-02")
    assert notes == ["Left out 'left': a date lies outside the years 1 to 9999."]
    with pytest.raises(ValueError, match="'left' has a date outside.*in row 2"):
        read(tmp_path / "t.dta", wanted=["left"])


def test_a_month_out_of_range_is_missing(tmp_path):
    table = pd.DataFrame({"left": [13, 99_999_999]})
    pyreadstat.write_dta(table, str(tmp_path / "t.dta"), variable_format={"left": "%tm"})
    assert read(tmp_path / "t.dta")["left"].tolist() == [pd.Timestamp("1961-02-01"), pd.NaT]


@pytest.mark.parametrize("written", ["SEXF", "SEXF6", "sexf6.2"])
def test_a_sas_format_keeps_its_labels_whatever_its_width(written, tmp_path, monkeypatch):
    # No library writes these two kinds of file, so a Stata file stands in for the table.
    path = tmp_path / "t.dta"
    pyreadstat.write_dta(pd.DataFrame({"sex": [1, 2]}), str(path))
    table, about = pyreadstat.read_dta(str(path))
    about.variable_to_label = {"sex": written}
    catalog = SimpleNamespace(value_labels={"SEXF": {1.0: "men", 2.0: "women"}})
    monkeypatch.setattr(pyreadstat, "read_sas7bdat", lambda *args, **options: (table, about))
    monkeypatch.setattr(pyreadstat, "read_sas7bcat", lambda *args, **options: (None, catalog))
    saved(tmp_path, b"", "formats.sas7bcat")
    codebooks = read(saved(tmp_path, b"x", "t.sas7bdat")).attrs["codebooks"]
    assert list(codebooks["sex"].names.values()) == ["men", "women"]


@pytest.mark.parametrize(
    "error",
    [
        MemoryError(),
        OSError(12, "Not enough space"),
        RuntimeError("can't start new thread"),
        CellError("data.ipynb", "MemoryError", "Unable to allocate 8 GiB"),
        ReportError("data.ipynb: Kernel died"),
    ],
)
def test_running_out_of_memory_gets_one_message(error, monkeypatch, capsys):
    def fail(args):
        raise error

    monkeypatch.setattr(cli, "_report", fail)
    assert cli.main(["report"]) == 1
    assert capsys.readouterr().err.count("memory ran out") == 1
