"""A report is replaced only by one on the same people, groups and outcome."""

import re
import shutil
import tarfile
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest

import fairnotes as fn
from fairnotes.cli import main
from fairnotes.report import Page, ReportError, _rendering, _results, _run, _site
from fairnotes.report._jobs import job_for
from fairnotes.report._same_rows import rows_sha256

RELEASED = Path(__file__).parent / "released"
SITE = Path("site")
COMMAND = ["report", "staff.csv", "--target", "y", "--sensitive", "sex", "-o", "site"]
ROLES = {"target": "y", "sensitive": "sex"}


@pytest.fixture(autouse=True)
def quick_builds(tmp_path, monkeypatch):
    """Notebooks only leave a file, and in place of Quarto each page gets a line of HTML."""

    def run(kernel, path, parameters):
        (kernel._cwd / "made by a template.txt").write_text("some figures")
        return nbformat.v4.new_notebook()

    def render(project, **_):
        for page in list(project.rglob("*.qmd")):
            html = project / "_site" / page.relative_to(project).with_suffix(".html")
            html.parent.mkdir(parents=True, exist_ok=True)
            links = re.findall(r"\]\((\S+)\.qmd\)", page.read_text("utf-8"))
            anchors = "".join(f'<a href="./{link}.html"></a>' for link in links)
            html.write_text(f"<main>A page{anchors}</main>", "utf-8")
        return project / "_site"

    def write_pdf(report):
        (report.path / "report.pdf").write_text(f"{report.results['data']['rows']} people")

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FAIRNOTES_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(_run.Kernel, "run", run)
    monkeypatch.setattr(_rendering, "render", render)
    monkeypatch.setattr(_site, "write_pdf", write_pdf)


@pytest.fixture
def report(people):
    """Return a function that reports on the first rows, always from the file staff.csv."""

    def build(n_rows, *flags, status=0):
        people[:n_rows].to_csv("staff.csv", index=False)
        roles = ["--decisions", "y", "--sensitive", "sex"]
        assert main(["report", "staff.csv", *flags, *roles, "-o", "site"]) == status

    return build


def rows(site=SITE):
    return {
        path.parent.name: _results.read(path.parent)["data"]["rows"]
        for path in site.glob("*/results.json")
    }


@pytest.mark.parametrize("same_cache", [True, False])
def test_a_report_on_other_groups_is_kept(people, same_cache, capsys):
    people.to_csv("staff.csv", index=False)
    command = ["report", "staff.csv", "--decisions", "y", "--sensitive", "job", "-o", "site"]
    for rule in ["cook vs nurse", "pilot vs nurse"]:
        assert main([*command, "--protected", rule]) == 0
        if not same_cache:
            shutil.rmtree("cache")
    rules = {name: _results.read(SITE / name)["settings"]["protected"] for name in rows()}
    assert rules == {"staff-earlier": "cook vs nurse", "staff": "pilot vs nurse"}
    assert f"It is kept, in {SITE / 'staff-earlier'}." in capsys.readouterr().err


@pytest.mark.parametrize("flags", [[], ["--no-render"]])
def test_last_years_report_is_kept_whole(report, flags):
    report(100, "--pdf")
    report(200, *flags)
    assert (SITE / "staff-earlier/report.pdf").read_text() == "100 people"
    report(300, *flags)
    report(300, "--pdf")
    assert rows() == {"staff-earlier": 100, "staff-earlier-2": 200, "staff": 300}
    for pdf in SITE.glob("*/report.pdf"):
        assert pdf.read_text() == f"{rows()[pdf.parent.name]} people"
    for name in ["report.pdf", "index.html", "selection.ipynb", "made by a template.txt"]:
        assert (SITE / "staff-earlier" / name).exists()


@pytest.mark.parametrize("is_signed", [False, True])
@pytest.mark.parametrize(("n_rows", "folder"), [(100, "staff"), (200, "staff-earlier")])
def test_a_pdf_of_earlier_results_is_made_again_with_the_pages(
    report, people, monkeypatch, n_rows, folder, is_signed
):
    def write_pdf(report):
        (report.path / "report.pdf").write_text(str(report.results["settings"].get("max_gap")))

    monkeypatch.setattr(_site, "write_pdf", write_pdf)
    report(100, "--pdf")
    if is_signed:
        (SITE / "staff/report.pdf").write_text("signed")
    report(100, "--max-gap", "0.05", "--no-render")
    report(n_rows, "--max-gap", "0.05", "--no-render")
    people.to_csv("other.csv", index=False)
    assert main(["report", "other.csv", *COMMAND[2:]]) == 0
    assert (SITE / folder / "report.pdf").read_text() == "0.05"
    assert list(SITE.glob("*/.fairnotes-stale-pdf")) == []
    if is_signed:
        assert "signed" in [pdf.read_text() for pdf in SITE.glob("*/*.pdf")]


def test_trying_flags_piles_up_no_copies(people):
    table = people.assign(score=people["a"].rank(pct=True).round(2), w=people["b"])
    for place, name in enumerate(["y", "score", "sex"]):
        table[name] = table[name].mask(table.index % 20 == place)
    table.to_csv("staff.csv", index=False)
    command = [*COMMAND, "--scores", "score"]
    for flags in [
        "",
        "--max-gap 0.05 --preset quick --sections data",
        "--drop b --control a --within job --weights w",
        "--reference f --people clerks",
        "--drop b",
        "--threshold 0.4",
        "--scores score:>=0.6",
    ]:
        assert main([*command, *flags.split()]) == 0
        assert list(rows()) == ["staff"], flags


def test_the_hash_sees_every_persons_group_and_outcome(people):
    table = people.assign(hired=(people["a"] > 0).astype(float), score=people["a"])
    table.loc[0, "y"] = np.nan
    table.loc[1, "sex"] = None
    roles = ROLES | {"decisions": "hired", "scores": "score"}
    tables = [table, table.drop(index=0), table.drop(index=1)]
    for row, name in [(2, "y"), (2, "hired"), (2, "score"), (0, "hired"), (1, "hired")]:
        tables.append(table.copy())
        tables[-1].loc[row, name] = 1 - table.loc[row, name]
    tables.append(table.assign(sex=table["sex"].mask(table.index == 2, "x")))
    datasets = [fn.read_table(changed, **roles) for changed in tables]
    renamed = table.rename(columns={"sex": "gender"})
    datasets.append(fn.read_table(renamed, **roles | {"sensitive": "gender"}))
    datasets += [fn.read_table(table, amount=name, sensitive="sex") for name in ["a", "b"]]
    assert len({rows_sha256(data) for data in datasets}) == len(datasets)


def test_next_years_outcomes_of_the_same_people_are_other_rows(people):
    for table in [people, people.assign(y=people["y"].to_numpy()[::-1])]:
        table.to_csv("staff.csv", index=False)
        assert main(COMMAND) == 0
    assert rows() == {"staff": 300, "staff-earlier": 300}


def test_the_other_outcome_as_positive_replaces_the_report(people):
    people.to_csv("staff.csv", index=False)
    for positive in "01":
        assert main([*COMMAND, "--positive", positive]) == 0
    assert list(rows()) == ["staff"]


@pytest.mark.parametrize("from_file", [True, False])
def test_build_report_follows_the_same_rules(people, from_file):
    people.to_csv("staff.csv", index=False)
    source = "staff.csv" if from_file else people

    def build(**options):
        data = fn.read_table(source, target="y", sensitive="job", name="staff", **options)
        fn.report.build_report(data, SITE)
        return sorted(rows())

    build(protected="cook")
    assert build(protected="cook", drop="a") == ["staff"]
    assert build(protected="pilot") == ["staff", "staff-earlier"]


def test_no_file_of_a_report_holds_the_hash_of_its_rows(people):
    data = fn.read_table(people, **ROLES)
    fn.report.build_report(data, SITE)
    start = rows_sha256(data)[:12].encode()
    assert not any(start in path.read_bytes() for path in SITE.rglob("*") if path.is_file())


def test_no_checksum_confirms_a_guess_at_one_incomplete_row(people):
    table = people.assign(y=people["y"].mask(people.index == 0), hired=people["y"])
    guess = table.copy()  # right about the person without an outcome, but not about all others
    guess.loc[1, "hired"] = 1 - table.loc[1, "hired"]
    checksums = []
    for known in [table, guess]:
        job = job_for(fn.read_table(known, **ROLES, decisions="hired"))
        checksums.append(_results.header(job, {})["data"]["sha256_incomplete"])
    assert checksums[0] != checksums[1]


@pytest.mark.parametrize(
    ("changed_file", "flags", "n_reports"),
    [
        (False, "--target y --sensitive sex --drop a", 1),
        (False, "--target y --sensitive job", 2),
        (False, "--amount b --sensitive sex", 2),
        (True, "--target y --sensitive sex --drop a", 2),
    ],
)
def test_without_its_hash_a_report_gives_way_only_to_the_same_file_and_groups(
    people, changed_file, flags, n_reports
):
    people.to_csv("staff.csv", index=False)
    assert main(COMMAND) == 0
    shutil.rmtree("cache")
    if changed_file:
        people.assign(a=people["a"] + 1).to_csv("staff.csv", index=False)
    assert main(["report", "staff.csv", *flags.split(), "-o", "site"]) == 0
    assert len(rows()) == n_reports


@pytest.mark.parametrize(("release", "flags"), [(".", ""), ("v0_2", "--scores score")])
@pytest.mark.parametrize("same_file", [True, False])
def test_a_released_report_gives_way_only_to_its_own_table(release, flags, same_file):
    with tarfile.open(RELEASED / release / "report.tar.gz") as archive:
        archive.extractall(filter="data")
    if not same_file:
        pd.read_csv("loans.csv")[1:].to_csv("loans.csv", index=False)
    command = "report loans.csv --target repaid --decisions given --sensitive sex -o report"
    assert main([*command.split(), *flags.split()]) == 0
    assert sorted(rows(Path("report"))) == (
        ["loans"] if same_file else ["loans", "loans-earlier"]
    )


def test_a_cache_that_cannot_hold_the_hash_stops_no_build(report):
    Path("cache").mkdir()
    Path("cache/rows").write_text("not a folder")
    for n_rows in [100, 200, 200]:
        report(n_rows)
    assert rows() == {"staff": 200, "staff-earlier": 100}


def test_settings_neither_replace_other_rows_nor_remove_a_report(people):
    section = "[{}]\nfile = staff.csv\ndecisions = y\nsensitive = sex\n"
    for name, n_rows in [("first", 100), ("first", 200), ("second", 300)]:
        people[:n_rows].to_csv("staff.csv", index=False)
        Path("settings.ini").write_text(section.format(name))
        assert main(["report", "-o", "site"]) == 0
    assert rows() == {"first-earlier": 100, "first": 200, "second": 300}


def test_the_reports_follow_a_new_order_of_the_settings(people):
    people.to_csv("staff.csv", index=False)
    shared = "[DEFAULT]\nfile = staff.csv\ndecisions = y\nsensitive = sex\n"
    for first, second in ["ab", "ba"]:
        Path("settings.ini").write_text(f"{shared}[{first}]\n[{second}]\n")
        assert main(["report", "-o", "site"]) == 0
        home = (SITE / "index.html").read_text("utf-8")
        assert home.index(f"./{first}/index.html") < home.index(f"./{second}/index.html")


@pytest.mark.parametrize("flags", [[], ["--no-render"]])
def test_switching_back_and_forth_keeps_one_report_on_each_table(report, flags):
    report(100)
    for now, before in [(200, 100), (100, 200), (200, 100)]:
        report(now, *flags)
        assert rows() == {"staff": now, "staff-earlier": before}
    assert _results.read(SITE / "staff-earlier")["title"] == "staff (earlier)"
    assert list(SITE.rglob("*-yours*")) == []


@pytest.mark.parametrize("name", ["my notes.txt", "made by a template.txt"])
def test_a_copy_in_which_the_user_has_worked_is_not_replaced(report, name):
    report(100)
    report(200)
    (SITE / "staff-earlier" / name).write_text("for the board")
    report(200, "--seed", "1")
    report(100)
    assert rows() == {"staff": 100, "staff-earlier": 100, "staff-earlier-2": 200}
    assert (SITE / "staff-earlier" / name).read_text() == "for the board"


def test_a_report_that_the_user_named_like_a_copy_is_no_copy(people):
    for name in ["staff earlier", "staff"]:
        fn.report.build_report(fn.read_table(people, **ROLES, name=name), SITE)
    assert rows() == {"staff": 300, "staff-earlier": 300}


@pytest.mark.parametrize("damaged", ["results.json", "selection.ipynb"])
def test_a_damaged_report_is_not_overwritten(report, damaged, capsys):
    report(100, "--pdf")
    (SITE / "staff" / damaged).write_text("cut off")
    report(200)
    assert (SITE / "staff-unreadable/report.pdf").read_text() == "100 people"
    assert _results.read(SITE / "staff")["data"]["rows"] == 200
    assert "It is kept, unlisted" in capsys.readouterr().err


def test_a_report_that_the_user_deleted_stays_away(report):
    report(100)
    report(200)
    shutil.rmtree(SITE / "staff-earlier")
    report(200)
    assert rows() == {"staff": 200}


def test_partial_work_on_other_rows_is_kept(report):
    report(100)
    for n_rows in [200, 300, 200]:
        report(n_rows, "absent.csv", status=2)
    assert rows() == {"staff": 100}
    assert rows(Path("site-partial")) == {"staff": 200, "staff-earlier": 300}


def test_notebooks_on_other_rows_are_kept_when_quarto_fails(report, monkeypatch):
    def fail(project, **_):
        raise ReportError("Quarto failed.")

    report(100)
    monkeypatch.setattr(_rendering, "render", fail)
    for n_rows in [200, 300, 200]:
        report(n_rows, status=1)
    assert rows() == {"staff": 100}
    assert sorted(rows(Path("site-notebooks")).values()) == [100, 200, 300]


def test_a_template_run_by_hand_keeps_results_on_other_groups(people):
    people.to_csv("staff.csv", index=False)
    given = {"file": "staff.csv", "decisions": "y", "sensitive": "job", "section": "own"}
    for rule in ["cook vs nurse", "pilot vs nurse"]:
        page = Page(given | {"protected": rule})
        page.keep(groups=page.groups())
    [earlier] = Path().glob("earlier-*")
    assert "cook" in (earlier / "tables/own-groups.csv").read_text()
    assert "pilot" in Path("tables/own-groups.csv").read_text()
