import shlex
from pathlib import Path

import pytest

from fairnotes.cli import main
from fairnotes.cutoffs import REACHABLE
from fairnotes.data._bundled import LOADERS
from fairnotes.report import _build
from fairnotes.report._keys import KEYS
from fairnotes.report._plan import command
from fairnotes.report._settings import read_settings
from fairnotes.studies._presets import PRESETS
from tools.export import ROOT


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_help_offers_the_choices_that_the_library_has(capsys, monkeypatch):
    assert KEYS["preset"].choices == list(PRESETS)
    assert KEYS["criterion"].choices == REACHABLE
    monkeypatch.setenv("COLUMNS", "200")
    with pytest.raises(SystemExit):
        main(["report", "--help"])
    assert f"a table, or {', '.join(sorted(LOADERS))}\n" in capsys.readouterr().out


def test_datasets_prints_the_cards(capsys):
    assert main(["datasets"]) == 0
    printed = capsys.readouterr().out
    assert all(title in printed for title in ["## COMPAS", "## Adult", "## Bank", "## German"])


@pytest.mark.parametrize(
    ("arguments", "settings", "message"),
    [
        (["compass"], "", "Did you mean 'compas'"),
        (["german", "german"], "", "share the folder"),
        (["german", "--seed", "-1"], "", "seed must be"),
        (["german", "--max-gap", "5"], "", "write 0.02"),
        (["german", "--threshold", "1"], "", "threshold must lie"),
        (["german", "--favourable", "good"], "", "must be yes or no"),
        ([], "[a]\ndataset = bank\ncriterion = sufficiency", "Thresholds cannot"),
        ([], "[a]\ndataset = bank\nmax-gap = 2%", "write 0.02"),
        (["german", "--jobs", "0"], "", "cannot be 0"),
        (["german", "-o", "."], "", "fairnotes did not make"),
        (["german", "-o", "settings.ini"], "", "is a file"),
        ([], "", "names no report"),
        ([], "dataset = bank", "cannot be read"),
        (
            [],
            "[a]\ndatset = bank",
            "section [a]: There is no key 'datset'. Did you mean 'dataset'",
        ),
        ([], "[a]\nseed = 1", "Say which data"),
        ([], "[a]\ndataset = bank\nseed = x", "seed must be"),
        ([], "[a]\ndataset = bank\npreset = 100%", "not '100%'"),
    ],
)
def test_bad_input_gets_one_message_and_status_two(arguments, settings, message, capsys):
    Path("settings.ini").write_text(settings)
    assert main(["report", *arguments]) == 2
    assert message in capsys.readouterr().err
    assert [path.name for path in Path().iterdir()] == ["settings.ini"]


def test_sections_beat_defaults_and_flags_beat_both():
    path = Path("settings.ini")
    text = "[DEFAULT]\nseed = 3\ntarget = y\n[../My bank]\ndataset = bank\npreset = quick\n"
    path.write_text(text, "utf-8-sig")
    [job] = read_settings(path).jobs
    assert (job.folder, job.bundled, job.preset, job.seed) == ("my-bank", "bank", "quick", 3)
    assert read_settings(path, preset="paper").jobs[0].preset == "paper"


def test_the_goal_reaches_the_job_and_the_rebuilding_command():
    Path("settings.ini").write_text(
        "[a]\ndataset = compas\nfavourable = Yes\ncriterion = equalized_odds\nmax-gap = 0\n"
    )
    [job] = read_settings(Path("settings.ini")).jobs
    assert job.data.favourable is True
    assert command(job.source(None) | job.settings()).endswith(
        "--favourable yes --criterion equalized_odds --max-gap 0.0"
    )


def test_the_sites_own_settings():
    names = [job.name for job in read_settings(ROOT / "settings.ini").jobs]
    assert names == ["compas", "adult", "bank", "german", "berkeley", "mortgages", "earnings"]


def test_settings_flags_and_the_rebuilding_command_agree(loans, monkeypatch):
    Path("data").mkdir()
    loans.rename(columns={"income": "pay, in %"}).to_csv("data/100% loans.csv", index=False)
    Path("settings.ini").write_text(
        "[loans]\nfile = data/100% loans.csv\ntarget = Approved\npositive = not no\n"
        'sensitive = sex, age\nprotected = "age: -5..25"\ndrop = "pay, in %", city\n'
    )
    [job] = read_settings(Path("settings.ini")).jobs
    assert list(job.data.X) == ["sex", "age", "zip", "cover"]
    assert set(job.data.X["age"]) == {"-5 to 25", "other"}
    source = job.source(Path("site"))
    assert source["file"] == "../../data/100% loans.csv"
    assert job.source(Path("/elsewhere/entirely/site"))["file"] == "100% loans.csv"

    plans = []
    monkeypatch.setattr(_build, "build", lambda plan, output, _: plans.append(plan) or output)
    monkeypatch.chdir("data")
    assert main(shlex.split(command(source | {"preset": "quick", "seed": 7}))[1:]) == 0
    [again] = plans[0].jobs
    assert (again.preset, again.seed, again.data.sha256()) == (
        "quick",
        7,
        job.data.sha256(),
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("loan.csv --target approved --sensitive sex", "Did you mean 'loans.csv'"),
        ("loans.csv --sensitive sex", "with --target COLUMN"),
        ("loans.csv --target aproved --sensitive sex", "Did you mean 'approved'"),
        ("loans.csv --target approved --positive yess --sensitive sex", "Did you mean 'yes'"),
        ("loans.csv --target city --sensitive sex", "as in --positive"),
        ("loans.csv --target approved --sensitive age", '--protected "<='),
        ("loans.csv --target approved --sensitive sex --pdf --no-render", "cannot go with"),
        ("german --target approved", "a file of your own"),
    ],
)
def test_a_mistake_about_a_file_says_what_to_change(arguments, message, loans, capsys):
    loans.to_csv("loans.csv", index=False)
    assert main(["report", *arguments.split()]) == 2
    assert message in capsys.readouterr().err
    assert not Path("fairnotes-report").exists()
