"""How results look in a notebook, and what a user's text may do to a page."""

import nbformat
import pandas as pd
import pytest

import fairnotes as fn
from fairnotes._base.words import named
from fairnotes.findings import describe
from fairnotes.plots._canvas import canvas
from fairnotes.report import _results, _text
from fairnotes.report._kernel import Runner


def test_findings_and_tests_show_the_strongest_first(load):
    test = fn.ks_test(load("german"), random_state=0)
    strongest = test.table.sort_values(
        ["pvalue_adjusted", "statistic"], ascending=[True, False]
    )
    assert strongest["feature"].iloc[0] in repr(test).splitlines()[2]
    found = describe(load("german"), test)
    assert [finding.detected for finding in found] == [False, False, True]
    assert repr(found).splitlines()[0] == f"▶ {found[2].text}"


def test_every_test_plots_itself(fig2):
    for test in [fn.ks_test, fn.multivariate_ks_test, fn.energy_test, fn.n2_test]:
        result = test(fig2, n_resamples=99, random_state=0)
        title = " ".join(result.plot().get_suptitle().split())
        assert f"{title}." == fn.findings.describe(result)[0].brief


def test_a_sketch_and_its_copy_for_phones_keep_one_legend_each():
    with canvas("Who?", "Two dots.", 2, height=2) as (figure, panels):
        panels[0].plot([0, 1], "o", label="approved")
        figure.legend(loc="outside lower center")
    narrow = figure._narrowed()
    assert narrow.get_figwidth() < figure.get_figwidth()
    for one in [narrow, figure]:
        assert [legend.texts[0].get_text() for legend in one.legends] == ["approved"]


def test_a_code_is_called_a_group():
    assert [named(one) for one in (4, "Female", (1, 2))] == [
        "group 4",
        "the Female group",
        "group 1 & 2",
    ]


def test_control_characters_reach_no_page_and_no_csv(tmp_path):
    name = "a\u202eb\x1b[2J"
    _results.write(tmp_path, {"format_version": 1, "sections": {}})
    table = pd.DataFrame({"group": [name], name: [1]})
    _results.write_section(tmp_path, "own", {"tables": {}}, {"t": table})
    for text in [(tmp_path / "tables/own-t.csv").read_text("utf-8"), named(name)]:
        assert "a‹U+202E›b‹U+001B›[2J" in text
        assert not {"\u202e", "\x1b"} & set(text)
    assert "&#8238;" not in _text.escape(name)


@pytest.mark.slow
def test_a_progress_bar_shows_in_a_notebook_and_leaves_no_line(tmp_path):
    code = (
        "import sys, time; from fairnotes._base.workers import run_all\n"
        "red = []; sys.stderr.write = red.append\n"
        "run_all(time.sleep, [[0.4]] * 8, n_jobs=1, label='Naps'); assert not red"
    )
    cell = nbformat.v4.new_code_cell(code)
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), tmp_path / "a.ipynb")
    done = Runner().run(tmp_path / "a.ipynb", cwd=tmp_path, TQDM_DISABLE="")
    [output] = done.cells[-1].outputs
    assert output["data"] == {"text/plain": ""}


@pytest.mark.parametrize("n_models", [1, 2, 4])
def test_the_names_of_two_close_certificates_do_not_overlap(n_models):
    spots = {4: (0.322, 0.753), 8: (0.316, 0.763), 2: (0.168, 0.737), 16: (0.39, 0.76)}
    found = {
        f"{k} codes": fn.Certificate(spots[k][0], 0.1, 300, 0.95, spots[k][1], 0.7)
        for k in sorted(list(spots)[:n_models])
    }
    figure = fn.plots.plot_certificates(found)
    figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in figure.axes[0].texts]
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * (n_models + 1)  # only itself
