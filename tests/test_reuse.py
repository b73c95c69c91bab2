"""A rebuild runs only what has changed."""

import shutil
from dataclasses import replace

import nbformat
import pandas as pd
import pytest

from fairnotes.report import ReportError, _reuse, _run, build_report


@pytest.fixture
def rebuild(tmp_path, monkeypatch):
    """Builds with notebooks that do nothing, and returns the folders in which they ran."""

    def build(*datasets, crash=None, **options):
        ran = set()

        def run(kernel, path, parameters):
            if kernel._cwd.name == crash:
                raise ReportError("on fire")
            ran.add(kernel._cwd.name)
            return nbformat.read(path, as_version=4)

        monkeypatch.setattr(_run.Kernel, "run", run)
        build_report(datasets, tmp_path / "site", render=False, **options)
        return ran

    return build


def test_only_changed_data_are_run_again(rebuild, fig2, tmp_path):
    a, b = replace(fig2, name="a"), replace(fig2, name="b", X=fig2.X.round())
    assert rebuild(a, b) == {"a", "b"}
    assert rebuild(a, b, n_jobs=1) == set()
    assert (tmp_path / "site/a/models.qmd").exists()
    levels = sorted(set(b.X["x1"]))
    for change in [
        {"X": b.X.astype({"x1": "category"})},
        {"X": b.X.astype({"x1": pd.CategoricalDtype(levels, ordered=True)})},
        {"X": b.X.astype({"x1": pd.CategoricalDtype(levels[::-1], ordered=True)})},
        {"y": 1 - b.y},
        {"notes": ("Dropped 3 rows.",)},
        {"outcome": "failure"},
        {"decisions": b.y},
    ]:
        b = replace(b, **change)
        assert rebuild(a, b) == {"b"}


def test_settings_software_and_edits_count_as_changes(rebuild, fig2, tmp_path, monkeypatch):
    folder = tmp_path / "site" / fig2.name
    assert rebuild(fig2) and rebuild(fig2, seed=1) and rebuild(fig2, preset="quick")
    assert rebuild(fig2) and not rebuild(fig2)
    monkeypatch.setattr(_reuse, "code_digest", lambda: "a later version")
    assert rebuild(fig2) and not rebuild(fig2)
    with (folder / "results.json").open("a") as file:
        file.write(" ")
    assert rebuild(fig2) and not rebuild(fig2)
    (folder / "models.ipynb").unlink()
    assert rebuild(fig2)


def test_after_a_crash_only_that_dataset_is_run_again(rebuild, fig2, tmp_path):
    a, b = replace(fig2, name="a"), replace(fig2, name="b")
    for earlier in [[], [replace(fig2, name="c")]]:
        shutil.rmtree(tmp_path / "site", ignore_errors=True)
        assert not earlier or rebuild(*earlier)
        with pytest.raises(ReportError, match="on fire"):
            rebuild(a, b, crash="b")
        assert rebuild(a, b) == {"b"}


def test_the_digest_sees_every_file_of_the_package(tmp_path, monkeypatch):
    package = tmp_path / "fairnotes"
    ignored = shutil.ignore_patterns("__pycache__", ".*", "_modidx.py")
    shutil.copytree(_reuse.PACKAGE, package, ignore=ignored)
    files = [path for path in package.rglob("*") if path.is_file()]
    assert {"_core", "plots", "findings", "templates"} <= {path.parent.name for path in files}
    digest = _reuse.code_digest.__wrapped__
    here = digest()
    monkeypatch.setattr(_reuse, "PACKAGE", package)
    (package / "__pycache__").mkdir()
    (package / "__pycache__/cli.pyc").write_text("left by Python")
    seen = [digest()]
    assert seen == [here]
    for path in files:
        path.write_bytes(path.read_bytes()[:50] + b"an edit")
        seen.append(digest())
    (package / "plots/_data.py").rename(package / "plots/_datb.py")
    assert len({*seen, digest()}) == len(files) + 2
