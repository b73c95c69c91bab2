"""After a setting has changed, only the steps that depend on it run again."""

import os
import pickle
import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest

import fairnotes as fn
from fairnotes.data._admission import admit
from fairnotes.gate import Gate, GatedInquiry
from fairnotes.gate._gaps import Published
from fairnotes.report import ReportError, _reuse, _run, build_report
from fairnotes.report._jobs import job_for
from fairnotes.report._page import MEMORY_VARIABLE
from fairnotes.studies._memory import StepMemory, key_for
from fairnotes.studies._presets import PRESETS
from fairnotes.studies._reference import find_reference
from fairnotes.studies._steps import STEPS, Inquiry

SLOW_STEPS = {name for name, step in STEPS.items() if "features" in step.needs}


def stored(folder):
    """All that a reader or a program gets from a report that was not rendered."""
    files = [*folder.glob("*.qmd"), *folder.glob("*/*.*"), folder / "results.json"]
    found = {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
    for path in folder.glob("*.ipynb"):
        cells = nbformat.read(path, 4).cells
        found[path.name] = [one.source for one in cells]
    return found


@pytest.fixture
def steps_run(tmp_path, monkeypatch, fig2):
    """Asks for every slow step, each of which does nothing, and returns those that ran."""
    ran = set()
    for name in SLOW_STEPS:
        idle = replace(
            STEPS[name], run=lambda *_, name=name: ran.add(name) or name, impersonal=str
        )
        monkeypatch.setitem(STEPS, name, idle)
    monkeypatch.setattr(
        "fairnotes.gate._inquiry.published_policies", lambda result, *_: Published(result)
    )

    def ask(data=fig2, preset="quick", max_gap=0.02, seed=0, reference=None):
        ran.clear()
        admitted, goal = admit(data), {"criterion": "independence", "max_gap": max_gap}
        base, memory = find_reference(admitted, reference), StepMemory(tmp_path)
        inquiry = Inquiry(admitted, PRESETS[preset], goal, seed, None, base)
        gated = GatedInquiry(inquiry, Gate(inquiry), memory)
        in_order = sorted(SLOW_STEPS)  # the certificates before the step that they need
        assert all(gated.result(name) == name for name in in_order)
        return set(ran)

    return ask


def test_the_steps_that_run_again(steps_run, fig2):
    for change, again in [
        ({}, set()),
        ({"data": replace(fig2, people="applicants", action="hired")}, set()),
        ({"max_gap": 0.05}, {"policies"}),
        ({"data": replace(fig2, favourable=False)}, {"policies"}),
        ({"preset": "standard"}, {"models", "lfr_study"}),
        ({"reference": "minority"}, {"tests", "ks_paper", "n2_paper", "effect"}),
        ({"seed": 1}, SLOW_STEPS),
        ({"data": replace(fig2, y=1 - fig2.y)}, SLOW_STEPS),
        ({"data": replace(fig2, X=fig2.X.rename(columns={"x1": "pay"}))}, SLOW_STEPS),
    ]:
        steps_run()
        assert steps_run(**change) == again


def test_a_damaged_or_read_only_memory_costs_only_time(steps_run, tmp_path):
    steps_run()
    (tmp_path / "models").write_bytes((tmp_path / "models").read_bytes()[:9])
    (tmp_path / "certificates").unlink()
    assert steps_run() == {
        "models",
        "certificates",
        "code_leak",
    }  # the one needs the other whole
    StepMemory(tmp_path / "absent").keep("models", "key", 1)
    assert StepMemory(tmp_path / "absent").recall("models", "key") is None


def test_tables_that_a_model_would_tell_apart_have_different_keys():
    plain = pd.Series([1, 2, 1], name="a")
    tables = [
        plain,
        plain[::-1],
        plain.rename("b"),
        plain.astype("category"),
        plain.astype(pd.CategoricalDtype([1, 2], ordered=True)),
        plain.astype(pd.CategoricalDtype([2, 1], ordered=True)),
        pd.Series([1, "2", 1], name="a"),
        pd.Series(["1", "2", "1"], name="a", dtype=object),
    ]
    assert len({key_for([one]) for one in tables}) == len(tables)
    assert key_for([plain, 0]) == key_for([plain.copy(), 0]) != key_for([plain, 1])


@pytest.mark.slow
def test_stored_steps_hold_nobodys_values_and_give_the_report_built_at_once(
    people, tmp_path, monkeypatch
):
    monkeypatch.setenv("FAIRNOTES_CACHE", str(tmp_path / "cache"))
    data = fn.read_table(people.assign(b=people["b"] + 1e-7), target="y", sensitive="sex")
    settings = {"preset": "quick", "reference": "f"}
    job = job_for(data, **settings)
    (tmp_path / "stages").mkdir()
    steps = _reuse.steps_folder(tmp_path / "stages", job.folder)
    gated = GatedInquiry(job.inquiry(job.admitted, n_jobs=1), job.gate(), StepMemory(steps))
    value = data.X["b"].to_numpy()[:1].tobytes()
    for name in SLOW_STEPS:
        gated.result(name)
        kept = (steps / name).read_bytes()
        assert value not in kept
        arrays = []
        pickle.dumps(pickle.loads(kept), protocol=5, buffer_callback=arrays.append)
        arrays = [memoryview(array).obj for array in arrays]  # Arrow's hold the bytes of texts
        lengths = {array.shape[-1] for array in arrays if isinstance(array, np.ndarray)}
        assert lengths.isdisjoint([300, 90]), name
    assert value in pickle.dumps(gated._whole["policies"])

    written = {path: path.stat().st_mtime_ns for path in steps.iterdir()}
    reports = []
    for site in [tmp_path / "stages", tmp_path / "once"]:
        build_report(data, site, people="applicants", render=False, n_jobs=2, **settings)
        reports.append(stored(site / job.folder))
    assert written == {path: path.stat().st_mtime_ns for path in steps.iterdir()}
    in_stages, at_once = reports
    assert in_stages.keys() == at_once.keys() and len(at_once) > 40
    assert [name for name in at_once if in_stages[name] != at_once[name]] == []


def test_steps_are_forgotten_with_new_software_or_after_a_month(tmp_path, monkeypatch):
    monkeypatch.setenv("FAIRNOTES_CACHE", str(tmp_path / "cache"))
    folder = partial(_reuse.steps_folder, tmp_path / "site")
    a = folder("a")
    b = folder("b")
    (a / "models").touch()
    assert folder("a") == a != b and (a / "models").exists()
    monkeypatch.setattr(_reuse, "code_digest", lambda: "a later version")
    assert folder("a") != a
    assert not a.exists() and b.exists()
    os.utime(b, (0, 0))
    folder("a")
    assert not b.exists()


@pytest.mark.parametrize("failure", [KeyboardInterrupt, OSError, ReportError])
def test_steps_outlast_a_failed_build_but_not_their_site(failure, fig2, tmp_path, monkeypatch):
    recalled = []

    def run(kernel, path, parameters):
        memory = StepMemory(Path(kernel._env[MEMORY_VARIABLE]))
        recalled.append(memory.recall("models", "key"))
        memory.keep("models", "key", "a result")
        raise failure("stopped")

    def recalled_at_the_start():
        recalled.clear()
        with pytest.raises((KeyboardInterrupt, ReportError)):
            build_report(fig2, tmp_path / "site", sections=[], render=False)
        return recalled[0]

    monkeypatch.setenv("FAIRNOTES_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(_run.Kernel, "run", run)
    assert recalled_at_the_start() is None
    assert recalled_at_the_start() == "a result"
    shutil.rmtree(tmp_path / "site")
    assert recalled_at_the_start() is None
