from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.linear_model import LinearRegression, LogisticRegression

import fairnotes as fn
from fairnotes.comparison import TableModel, held_out
from fairnotes.learner import DefaultLearner


def compare(data, **options):
    options = {"estimator": LogisticRegression(), "n_repeats": 8, "random_state": 0} | options
    return fn.compare_models(data.X, data.y, sensitive=data.sensitive, **options)


@given(st.lists(st.integers(0, 5), min_size=1, max_size=60), st.floats(0.05, 0.95))
def test_every_stratum_keeps_training_rows_and_its_share(strata, share):
    strata = np.array(strata)
    test = held_out(strata % 2, strata // 2, share, np.random.default_rng(0))
    for stratum in set(strata):
        n, out = (strata == stratum).sum(), test[strata == stratum].sum()
        assert min(1, n - 1) <= out < n
        assert abs(out - share * n) <= 1


@pytest.mark.parametrize(
    ("members", "options", "added"),
    [
        ("abab", {"use": "blind"}, {}),
        ("abab", {"use": "aware"}, {"s=b": [0, 1, 0, 1]}),
        ("abab", {"use": "aware", "order": ["b", "absent", "a"]}, {"s=a": [1, 0, 1, 0]}),
        (
            "abcc",
            {"use": "aware"},
            {"s=a": [1, 0, 0, 0], "s=b": [0, 1, 0, 0], "s=c": [0, 0, 1, 1]},
        ),
        ("abcc", {"use": "split"}, {"group_": [0, 1, 2, 2]}),  # a feature has the name "group"
    ],
)
def test_each_use_of_the_group_adds_its_own_columns(members, options, added):
    X = pd.DataFrame({"group": [1, 2, 3, 4], "s": list(members)})
    model = TableModel(LogisticRegression(), sensitive="s", encode=False, **options)
    assert (
        model.fit(X, [0, 0, 1, 1]).inputs(X).to_dict("list") == {"group": [1, 2, 3, 4]} | added
    )


def test_only_the_models_that_see_the_group_can_use_it():
    y = np.arange(200) % 2
    X = pd.DataFrame(
        {"noise": np.random.default_rng(0).normal(size=200), "s": y ^ (np.arange(200) < 20)}
    )
    result = compare(fn.Dataset("toy", X, pd.Series(y), "s"))
    overall = (
        result.summary().query("measure == 'accuracy' and group.isna()").set_index("model")
    )
    assert overall.loc["blind", "mean"] < 0.65
    assert overall.loc[["aware", "split"], "mean"].tolist() == pytest.approx([0.9, 0.9])


def test_differences_follow_nadeau_and_bengio(fig2):
    result = replace(compare(fig2), level_errors=None)  # the next test has that floor
    wide = result.discrimination.pivot(index="run", columns="model", values="equalized_odds")
    paired = wide["split"] - wide["blind"]
    error = paired.std() * np.sqrt(1 / 8 + 120 / 280)
    table = result.differences()
    row = table.query("model == 'split' and measure == 'equalized_odds'").iloc[0]
    assert len(table) == 14
    assert row["difference"] == pytest.approx(paired.mean())
    assert row["high"] == pytest.approx(paired.mean() + stats.t.ppf(0.975, 7) * error)
    assert row["high_adjusted"] == pytest.approx(
        paired.mean() + stats.t.isf(0.025 / 14, 7) * error
    )
    assert ((table["verdict"] != "not detected") == (table["pvalue_adjusted"] < 0.05)).all()


def test_a_gap_is_at_least_as_uncertain_as_the_groups_fitted_levels():
    """The log odds are a standard normal, so 0.4 of a group cross one half per unit of shift."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.normal(size=8000), "s": np.repeat(["a", "b"], 4000)})
    chances = 1 / (1 + np.exp(-X["x"]))
    result = compare(fn.Dataset("toy", X, 1 * (rng.random(8000) < chances), "s"))
    error_of_a_level = 1 / np.sqrt(4000 * np.mean(chances * (1 - chances)))
    expected = np.sqrt(2) * stats.norm.pdf(0) * error_of_a_level
    row = "model == 'aware' and measure == 'independence'"
    [error] = result.level_errors.query(row)["error"]
    assert error == pytest.approx(expected, rel=0.25)
    [change] = result.differences().query(row).itertuples()
    assert change.high - change.difference == pytest.approx(stats.t.ppf(0.975, 7) * error)


def test_flips_account_for_the_change_in_the_counts(fig2):
    result = compare(fig2)
    means = result.rates.groupby(["model", "group"])[["tp", "fp", "tn"]].mean()
    flips = result.flips().set_index(["model", "group"])
    moved, split = means.loc["split"] - means.loc["blind"], flips.loc["split"]
    np.testing.assert_allclose(split.to_right - split.to_wrong, moved.tp + moved.tn)
    np.testing.assert_allclose(split.to_positive - split.to_negative, moved.tp + moved.fp)
    assert (flips.loc["reseeded", "changed"] == 0).all()  # this estimator is not random


@pytest.mark.slow
def test_the_seed_fixes_the_result_whatever_the_workers(fig2):
    one, two = (compare(fig2, estimator=None, n_repeats=2, n_jobs=n) for n in (1, 2))
    pd.testing.assert_frame_equal(one.rates, two.rates)
    assert one.flips().query("model == 'reseeded'")["changed"].sum() > 0
    assert not compare(fig2, random_state=1).rates.equals(compare(fig2).rates)


def test_a_tiny_group_is_pooled_and_never_reads_as_fair(fig2):
    X = fig2.X.assign(group=fig2.X["group"].mask(fig2.X.index == 0, "lone"))
    result = compare(fn.Dataset("toy", X, fig2.y, "group"))
    assert result.notes[0].startswith("Group lone is too small")
    assert "group lone has no rows" in result.notes[1]
    assert set(result.differences().query("measure != 'accuracy'")["verdict"]) == {"undefined"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_repeats": 1}, "n_repeats must be"),
        ({"test_size": 30}, "test_size must lie"),
        ({"estimator": LinearRegression()}, "must be a scikit-learn classifier"),
    ],
)
def test_bad_options(options, message, fig2):
    with pytest.raises(ValueError, match=message):
        compare(fig2, **options)


def test_proxies_find_the_column_that_gives_the_group_away(fig2):
    X = fig2.X.assign(hint=np.where(fig2.X["group"] == "minority", "u", "v"), flat=1)
    found = fn.find_proxies(X, sensitive="group", random_state=0)
    assert found["feature"].isna().tolist() == [True] + [False] * 4
    assert found.iloc[1].tolist() == ["hint", 1]
    assert found.set_index("feature").loc["flat", "auc"] == 0.5


def test_many_tiny_groups_do_not_make_noise_look_like_a_proxy():
    s = pd.Categorical(np.repeat(range(21), [600, *[12] * 20]))
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(840, 2)), columns=["u", "v"]).assign(
        s=s
    )
    assert fn.find_proxies(X, sensitive="s", random_state=0)["auc"].max() < 0.6


def test_the_default_learner_with_another_seed_is_the_same_model(load):
    class FittedTwice(DefaultLearner):
        pass

    options = {"n_repeats": 2, "random_state": 0}
    once, twice = (
        fn.compare_models(load("german"), estimator=kind(), **options)
        for kind in (DefaultLearner, FittedTwice)
    )
    pd.testing.assert_frame_equal(once.predictions, twice.predictions)
