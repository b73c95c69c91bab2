"""`fairnotes report` on a user's files, as the user runs it."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
import psutil
import pytest
from browser import chromium, faults
from pypdf import PdfReader
from reading import Report

import fairnotes as fn
from fairnotes.report import ReportError, _run, build_report
from fairnotes.report._folder import publish
from fairnotes.report._kernel import Runner
from fairnotes.studies import _scope as scope
from tools.export import ROOT

pytestmark = pytest.mark.xdist_group("own report")
COMMAND = [sys.executable, "-m", "fairnotes", "report"]
HOSTILE = "<script>alert(1)</script> {{< env HOME >}} $x$ | @fig *b* 5% #panic() `c`"
SECTION = f"../{HOSTILE}"
FILE = "{{< env HOME >}} $a$ @b 5%.csv"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A hostile table with many groups, a tiny one, and a file that is missing."""
    home, rng = tmp_path_factory.mktemp("analyst"), np.random.default_rng(0)
    x = rng.normal(size=604)
    table = pd.DataFrame(
        {
            HOSTILE: [f"=1+1 {HOSTILE}", "b", "c"] * 200 + ["lone"] * 4,
            "age": rng.integers(20, 60, 604),
            f"={HOSTILE}": x,
            "kind": rng.choice([HOSTILE, "plain"], 604),
            "name": [f"Private{i}" for i in range(604)],
            "said": np.where(x > 0, HOSTILE, "no"),
            "y": np.where(x + rng.normal(size=604) > 0, HOSTILE, "no"),
        }
    )
    table.to_csv(home / FILE, index=False)
    table[:100].assign(g=["few"] * 6 + ["many"] * 94).to_csv(home / "small.csv", index=False)
    (home / "settings.ini").write_text(
        f"[DEFAULT]\npreset = quick\ntarget = y\npositive = {HOSTILE}\n"
        f"[{SECTION}]\nfile = {FILE}\nsensitive = {HOSTILE}, age\nprotected = age: <40\n"
        f"decisions = said\n[small]\nfile = {home / 'small.csv'}\nsensitive = g\n"
        f"[gone]\nfile = {home / 'gone.csv'}\nsensitive = g\n"
    )
    done = subprocess.run(
        [*COMMAND, "-o", "site", "--pdf"], cwd=home, capture_output=True, text=True
    )
    assert (home / "site/index.html").exists(), done.stderr
    return home / "site", next((home / "site").glob("script-*")), done, table


def results(folder):
    return json.loads((folder / "results.json").read_text("utf-8"))


def test_one_bad_dataset_shows_in_the_status_and_loses_nothing_else(built):
    site, odd, done, _ = built
    assert done.returncode == 2
    assert "section [gone]: There is no file" in done.stderr
    assert "Traceback" not in done.stderr
    assert "The report on gone could not be built" in (site / "index.html").read_text("utf-8")
    assert [
        name for name, section in results(odd)["sections"].items() if "skipped" in section
    ] == []


def test_pages_are_whole_and_offline_and_users_text_stays_text(built):
    site, odd, _, _ = built
    with chromium() as page:
        assert faults(page, site) == []
        for name in [
            "index",
            "data",
            "decisions",
            "differences",
            "models",
            "costs",
            "hide",
            "method",
        ]:
            page.goto((odd / f"{name}.html").as_uri())
            assert HOSTILE in page.text_content("main")
            assert "$x$ | @fig *b* 5% #panic() `c`" in page.inner_text("h1.title")
            assert "env HOME" in page.title()
            assert page.locator("math").count() == 0
    assert "'=1+1" in (odd / "tables/data-groups.csv").read_text("utf-8")
    assert sorted(path.name for path in site.parent.iterdir()) == [
        "settings.ini",
        "site",
        "small.csv",
        FILE,
    ]


def test_the_pdf_has_every_section_and_plain_text(built):
    pages = PdfReader(built[1] / "report.pdf").pages
    text = "".join("".join(page.extract_text() for page in pages).split())
    for expected in [
        HOSTILE,
        "Summary",
        "Existing decisions",
        "Hide it?",
        "--preset quick",
        "Contents",
        "Who was counted, and who was not",
    ]:
        assert "".join(expected.split()) in text
    assert os.environ["HOME"] + "$" not in text
    assert sum(len(page.images) for page in pages) > 8


def test_small_groups_are_listed_and_sections_say_why_they_cannot_run(built):
    site, odd, _, _ = built
    left_out = pd.read_csv(odd / "tables/data-left_out.csv")
    assert left_out["n"].tolist() == [4]
    assert set(left_out["reason"]) == {"each has fewer than 10 people"}
    assert len(pd.read_csv(odd / "tables/data-groups.csv")) == 6
    for name in ["index", "models", "costs", "hide", "differences"]:
        assert "two groups of at least 10" in (site / f"small/{name}.html").read_text("utf-8")
    assert "skipped" not in results(site / "small")["sections"]["data"]


def test_the_summary_is_in_plain_words(built):
    with chromium() as page:
        page.goto((built[1] / "index.html").as_uri())
        text = page.inner_text("main")
    for expected in [
        "--favourable yes",
        "ideas of fairness, and they conflict",
        "law may also forbid",
        "under 40",
    ]:
        assert expected in text
    for jargon in ["omission", "recall", "precision", "AUC", "p =", "odds", "nan"]:
        assert jargon not in text.split() and f" {jargon} " not in text


def test_the_sentences_on_many_groups_agree_with_the_tables(built):
    with chromium() as page:
        Report(page, built[1]).check()


def test_the_output_holds_no_row_and_no_path(built):
    site, _, _, table = built
    value = f"{table[f'={HOSTILE}'][5]:.10f}"[:-1]
    secrets = [tempfile.gettempdir() + os.sep, str(ROOT), sys.prefix, "Private", value]
    for path in site.rglob("*.*"):
        if path.suffix in (".html", ".json", ".ipynb", ".csv", ".pdf"):
            content = path.read_bytes()
            assert [secret for secret in secrets if secret.encode() in content] == [], path


@pytest.mark.parametrize(
    "names", [["data", "models", "summary"], pytest.param(None, marks=pytest.mark.long)]
)
def test_each_notebook_runs_again_with_other_jobs_and_gives_the_same_numbers(names, built):
    odd = built[1]
    before, notebooks = results(odd), sorted(odd.glob("*.ipynb"))
    assert len(notebooks) == 9
    shutil.rmtree(odd / "rerun", ignore_errors=True)
    with Runner().kernel(odd) as kernel:
        for path in (one for one in notebooks if names is None or one.stem in names):
            stored = json.loads(path.read_text("utf-8"))["metadata"]["papermill"]["parameters"]
            kernel.run(path, stored | {"n_jobs": 1 if stored["n_jobs"] > 1 else 2})
        assert results(odd) == before
        assert not (odd / "rerun").exists()
        kernel.run(odd / "decisions.ipynb", stored | {"seed": 1, "section": "decisions"})
    assert (results(odd), results(odd / "rerun")["seed"]) == (before, 1)


def earlier_site(folder):
    (folder / "old").mkdir()
    (folder / "old/index.html").write_text("whole")
    publish(folder / "old", folder / "site")
    return folder / "site"


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_an_interrupted_build_leaves_the_old_site_and_no_kernel_or_row(
    name, tmp_path, tmp_path_factory, monkeypatch
):
    stop, private = getattr(signal, name), tmp_path_factory.mktemp("t")
    monkeypatch.setenv("TMPDIR", str(private))
    site, command = earlier_site(tmp_path), [*COMMAND, "german", "-o", "site"]
    # A test run in a shell's background would pass on its deafness to Ctrl-C.
    options = {"text": True, "preexec_fn": lambda: signal.signal(stop, signal.SIG_DFL)}
    with psutil.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, **options) as build:
        assert "german: " in build.stderr.readline()
        while not (kernels := build.children(recursive=True)):
            assert build.poll() is None
        build.send_signal(stop)
        assert "interrupted" in build.communicate(timeout=120)[1]
    assert build.returncode == 1
    for kernel in psutil.wait_procs(kernels, timeout=10)[1]:
        with suppress(psutil.NoSuchProcess):
            assert kernel.status() == psutil.STATUS_ZOMBIE
    assert (site / "index.html").read_text() == "whole"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["old", "site"]
    assert list(private.glob("fairnotes-*")) == []


def test_a_crash_keeps_the_old_site_and_the_other_sections(tmp_path, monkeypatch, fig2):
    run = _run.Kernel.run

    def crashing(kernel, path, parameters):
        if path.stem in ("differences", "models", "costs", "hide"):
            raise ReportError(f"{tmp_path} is on fire")
        return run(kernel, path, parameters)

    monkeypatch.setattr(_run.Kernel, "run", crashing)
    site = earlier_site(tmp_path)
    with pytest.raises(ReportError, match=r"(?s)site-partial.*on fire"):
        build_report(fig2, site, render=False)
    assert (site / "index.html").read_text() == "whole"
    stored = results(tmp_path / "site-partial/distribution")["sections"]
    assert stored["models"]["skipped"] == "An unexpected error occurred."
    assert stored["data"]["tables"]["groups"]


def test_a_million_rows_are_read_whole_and_sampled_for_the_slow_parts(tmp_path):
    rng, n = np.random.default_rng(0), 1_000_000
    table = pd.DataFrame({"x": rng.integers(500, size=n), "y": rng.integers(2, size=n)})
    table["g"] = np.repeat(["a", "b", "c"], [899_850, 100_000, 150])
    table.to_csv(tmp_path / "t.csv", index=False)
    data = fn.read_table(tmp_path / "t.csv", target="y", sensitive="g")
    assert data.y.equals(table["y"])
    some = scope.sample(data, 0)
    assert some.X["g"].value_counts().to_dict() == {"a": 44_992, "b": 5_000, "c": 150}
    assert some.y.equals(scope.sample(replace(data), 0).y)
