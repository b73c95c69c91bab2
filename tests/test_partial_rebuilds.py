"""After a setting has changed, only the pages and the steps that depend on it run again."""

import json
import os
import pickle
import shutil
from dataclasses import replace
from functools import partial

import nbformat
import numpy as np
import pandas as pd
import pytest

import fairnotes as fn
from fairnotes.data._admission import admit
from fairnotes.gate import Gate, GatedInquiry
from fairnotes.gate._gaps import Published
from fairnotes.report import _reuse_parts, _run, build_report
from fairnotes.report._sections import TEMPLATES
from fairnotes.studies._memory import StepMemory, key_for
from fairnotes.studies._presets import PRESETS
from fairnotes.studies._reference import find_reference
from fairnotes.studies._steps import STEPS, Inquiry

CLOSING = {"method", "summary"}
ALL = {"data", "differences", "models", "costs", "hide"}
SLOW_STEPS = {name for name, step in STEPS.items() if "features" in step.needs}


@pytest.fixture
def pages_run(tmp_path, monkeypatch, fig2):
    """Builds with notebooks that do nothing, and returns those that ran."""

    def build(data=fig2, **options):
        ran = set()

        def run(kernel, path, parameters):
            ran.add(path.stem)
            return nbformat.read(path, as_version=4)

        monkeypatch.setattr(_run.Kernel, "run", run)
        build_report(data, tmp_path / "site", render=False, **options)
        return ran

    return build


@pytest.mark.parametrize(
    ("change", "again"),
    [
        ({"max_gap": 0.05}, {"costs", "hide"}),
        ({"criterion": "equalized_odds"}, {"costs", "hide"}),
        ({"min_ratio": 0.8}, {"costs", "hide"}),
        ({"costs": (1, 3)}, {"costs", "hide"}),
        ({"lottery": False}, {"costs", "hide"}),
        ({"threshold": 0.4}, {"costs", "hide"}),
        ({"reference": "minority"}, ALL),
        ({"about": "A made-up table."}, {"data"}),
        ({"sections": ["data", "models"]}, set()),
        ({"people": "applicants"}, ALL),
        ({"seed": 1}, ALL),
    ],
)
def test_the_pages_that_run_again(pages_run, change, again):
    assert pages_run() == ALL | CLOSING
    assert pages_run(**change) == again | CLOSING


def test_a_cut_off_of_scores_changes_every_page(pages_run, fig2):
    scored = replace(fig2, scores=fig2.y + fig2.X["x1"].rank(pct=True) * 2)
    assert pages_run(scored, threshold=1.2) == pages_run(scored, threshold=1.5) > ALL


def test_a_users_template_always_runs_and_so_does_a_page_that_reads_it(pages_run, tmp_path):
    own = [shutil.copy(TEMPLATES / "costs.ipynb", tmp_path)]
    pages_run(template=own)
    assert pages_run(template=own, about="Made up.") == {"data", "costs", "hide"} | CLOSING


def test_no_page_is_kept_from_a_report_that_was_edited(pages_run, tmp_path, fig2):
    pages_run()
    with (tmp_path / "site" / fig2.name / "models.ipynb").open("a") as file:
        file.write(" ")
    assert pages_run(max_gap=0.05) == ALL | CLOSING


@pytest.mark.parametrize("name", _reuse_parts.UNREAD)
def test_no_template_asks_for_a_setting_that_it_is_said_not_to_read(name):
    cells = nbformat.read(TEMPLATES / f"{name}.ipynb", 4).cells
    code = "".join(one.source for one in cells if one.cell_type == "code")
    steps = [step for key, step in STEPS.items() if f'result("{key}")' in code]
    read = {
        key for key in ["reference", "about"] if f'"{key}" ' in code.replace("not in", "in")
    }
    read &= {"reference", "about"} if 'results["settings"]' in code else set()
    read |= {"reference"} if any(step.compares for step in steps) else set()
    read |= {"about"} if "show_source" in code else set()
    goal = "page.goal" in code or any(step.sets_rules for step in steps)
    assert steps and not (read | {"max_gap" if goal else ""}) & _reuse_parts.UNREAD[name]


def stored(folder):
    """All that a reader or a program gets from a report that was not rendered."""
    files = [*folder.glob("*.qmd"), *folder.glob("*/*.*"), folder / "results.json"]
    found = {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
    for path in folder.glob("*.ipynb"):
        cells = nbformat.read(path, 4).cells
        found[path.name] = [one.source for one in cells]
    return found


@pytest.mark.slow
def test_a_report_that_was_built_in_stages_is_the_report_built_at_once(fig2, tmp_path, capsys):
    build = partial(build_report, fig2, preset="quick", render=False, n_jobs=2)
    wanted = {"max_gap": 0.05, "reference": "minority", "people": "applicants"}
    build(tmp_path / "stages", reference="minority")
    build(tmp_path / "stages", reference="minority", people="applicants")  # from stored steps
    build(tmp_path / "stages", **wanted)
    assert "nothing has changed for data, differences and models" in capsys.readouterr().err
    build(tmp_path / "once", **wanted)
    one, other = (stored(tmp_path / name / fig2.name) for name in ["stages", "once"])
    assert one.keys() == other.keys() and len(one) > 40
    assert [name for name in one if one[name] != other[name]] == []
    assert json.loads(one["results.json"])["settings"]["max_gap"] == 0.05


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
def test_what_is_kept_of_a_step_holds_nobodys_values(people, tmp_path):
    data = fn.read_table(people.assign(b=people["b"] + 1e-7), target="y", sensitive="sex")
    goal = {"criterion": "independence"}
    inquiry = Inquiry(admit(data), PRESETS["quick"], goal, 0, None)
    gated = GatedInquiry(inquiry, Gate(inquiry), StepMemory(tmp_path))
    for name in SLOW_STEPS:
        gated.result(name)
        whole = gated._whole[name]
        kept, value = (tmp_path / name).read_bytes(), data.X["b"].to_numpy()[:1].tobytes()
        assert value not in kept and (name != "policies" or value in pickle.dumps(whole))
        arrays = []
        pickle.dumps(pickle.loads(kept), protocol=5, buffer_callback=arrays.append)
        assert all(np.shape(one)[-1] not in (300, 90) for one in map(memoryview, arrays)), name


def test_steps_are_forgotten_with_their_report_or_after_a_month(tmp_path, monkeypatch):
    monkeypatch.setenv("FAIRNOTES_CACHE", str(tmp_path / "cache"))
    (tmp_path / "site/a").mkdir(parents=True)
    folder = partial(_reuse_parts.steps_folder, tmp_path / "site")
    a, b = folder("a") / "models", folder("b") / "models"
    a.touch(), b.touch()
    assert folder("a") == a.parent and folder("b") == b.parent
    assert a.exists() and not b.exists()
    os.utime(a.parent, (0, 0))
    folder("b")
    assert not a.parent.exists()
