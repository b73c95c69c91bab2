from pathlib import Path

import pytest

from fairnotes.cli import main
from fairnotes.report._settings import read_settings
from tools.export import ROOT


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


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
    path.write_text(
        "[DEFAULT]\nseed = 3\n[../My bank]\ndataset = bank\npreset = quick\n", "utf-8-sig"
    )
    [job] = read_settings(path)
    assert (job.folder, job.bundled, job.preset, job.seed) == ("my-bank", "bank", "quick", 3)
    assert read_settings(path, preset="paper")[0].preset == "paper"


def test_the_sites_own_settings():
    names = [job.name for job in read_settings(ROOT / "settings.ini")]
    assert names == ["compas", "adult", "bank", "german"]
