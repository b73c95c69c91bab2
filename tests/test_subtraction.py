"""Change one person, and see whether any sum of the published figures is theirs alone."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import fairnotes as fn
from fairnotes.data._admission import admit
from fairnotes.studies import _scope as scope
from fairnotes.studies._presets import PRESETS
from fairnotes.studies._steps import Inquiry

N = 72


def staff(seed):
    rng = np.random.default_rng(seed)
    score = rng.normal(600, 50, N).round(2)
    table = {
        "sex": np.resize([*"fm"], N),
        "score": score,
        "team": rng.choice([*"abc"], N, p=[0.5, 0.4, 0.1]),
    }
    table |= {
        "y": 1 * (score + rng.normal(0, 50, N) > 600),
        "pay": rng.normal(3000, 300, N).round(2),
    }
    return pd.DataFrame(table).assign(d=1 * (score > 600), w=1.0)


def published(data):
    """Each rate, mean and gap that the pages would store, from the gate's own steps."""
    inquiry, found = Inquiry(admit(data), PRESETS["quick"], {}, 0, None), {}

    def keep(name, table, columns):
        for column in table.columns.intersection(columns):
            found.update({(name, column, i): one for i, one in enumerate(table[column])})

    def step(name):
        try:
            return inquiry.result(name, None, lambda notes: None)
        except fn.UnsuitableData:
            return None

    keep("groups", scope.base_rates(inquiry.admitted.data), ["base_rate", "positives"])
    if scores := step("scores"):
        keep("bands", scores.calibration, ["outcome_rate", "mean_score"])
        keep("cuts", scores.thresholds, ["precision", "false_omission_rate"])
        keep("scores", scores.table, ["mean_score"])
    if (shown := inquiry.admitted.data)._has(["y", "decisions"]):  # the audit's own table
        rates = fn.group_rates(
            shown.y,
            shown.decisions,
            sensitive_features=shown.X["sex"],
            sample_weight=shown.weights,
        )
        keep("audit", rates, ["precision", "false_omission_rate", "selection_rate"])
    if data.within is not None and (alike := step("comparable")):
        keep("gaps", alike.table, ["raw", "remaining"])
        keep("factors", alike.factors, ["explained"])
        keep(
            "strata",
            alike.strata,
            ["gap", "value", "reference_value", "mean", "reference_mean"],
        )
    if amounts := step("amounts"):
        keep("means", amounts.means, ["mean", "reference_mean"])
    return pd.Series(found, dtype=float).fillna(0)


def exposure(data, part, change):
    """The greatest share that one person has of any combination of the figures; 1 is all of it."""
    before, says = published(data), []
    for person in range(len(data.X)):
        values = getattr(data, part).copy()
        values.iloc[person] = change(old := values.iloc[person])
        after = published(replace(data, **{part: values}))
        moved = (after - before) / (values.iloc[person] - old)
        says.append(moved if after.index.equals(before.index) else 0 * before)
    says = np.array(says)
    says = says[:, np.abs(says).max(axis=0) > 1e-9]
    left, sizes, _ = np.linalg.svd(says / np.linalg.norm(says, axis=0), full_matrices=False)
    return (left[:, sizes > 1e-6] ** 2).sum(axis=1).max()


def beside_an_edge(table):
    """The system's cut-off is one person above one of the table's own."""
    edges = fn.score_audit(
        table["y"],
        table["score"],
        sensitive_features=table["sex"],
        strategy="quantile",
        min_count=10,
    ).thresholds
    edge = edges.query("group == 'f'")["threshold"].iloc[1]
    first = table["score"][(table["sex"] == "f") & (table["score"] >= edge)].min()
    return table.assign(d=1 * (table["score"] > first))


CASES = {
    "a cut-off beside an edge": beside_an_edge,
    "one decision overruled": lambda t: (u := beside_an_edge(t)).assign(
        d=u["d"].mask(u["score"] == u["score"].min(), 1)
    ),
    "one great weight": lambda t: t.assign(w=np.r_[400.0, np.ones(N - 1)]),
    "a weight that carries a band": lambda t: t.assign(w=np.r_[14, 0, 9, np.zeros(N - 3)] + 1),
    "one weight unlike the rest": lambda t: t.assign(w=np.r_[2.0, np.ones(N - 1)]),
    "one person picked": lambda t: t.assign(
        sex=np.resize([*"fmx"], N), d=t["d"].mask(t.index % 3 == 2, 1 * (t.index == 2))
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_no_figures_single_out_an_outcome(case):
    table = CASES[case](staff(0)).drop(columns=["team", "pay"])
    data = fn.read_table(
        table, target="y", sensitive="sex", decisions="d", scores="score", weights="w"
    )
    assert exposure(data, "y", lambda old: 1 - old) < 0.95


@pytest.mark.slow
@pytest.mark.parametrize(
    ("roles", "part", "change"),
    [
        ({"decisions": "d", "within": "team"}, "decisions", lambda old: 1 - old),
        ({"amount": "pay", "within": "team"}, "amount", lambda old: old + 0.01),
        ({"target": "y", "scores": "score"}, "scores", lambda old: old + 1e-4),
    ],
    ids=["decision", "pay", "score"],
)
def test_no_figures_single_out_a_decision_a_pay_or_a_score(roles, part, change):
    table = staff(1).assign(w=np.r_[400.0, np.ones(N - 1)])
    table.loc[0, "pay"] = -1  # so that the gaps are sums of pay, and not of its logarithm
    table["pay"] -= 3000 * (table.index > 0)
    data = fn.read_table(
        table[["sex", "w", *roles.values()]], sensitive="sex", weights="w", **roles
    )
    assert exposure(data, part, change) < 0.95


def test_the_least_and_greatest_score_do_not_follow_from_an_interval():
    """Two tables with other extremes, and the same mean and spread, give the same intervals."""
    table, found = staff(2), []
    for ends in [(-200, 0, 0, 200), (-100 * 2**0.5,) * 2 + (100 * 2**0.5,) * 2]:
        table.loc[[0, 2, 4, 6], "score"] = 600 + np.array(ends)
        audit = fn.score_audit(table["y"], table["score"], sensitive_features=table["sex"])
        found.append(audit.table[["mean_score_low", "mean_score_high"]].to_numpy())
    assert found[0] == pytest.approx(found[1])


def test_the_gate_says_what_it_has_changed():
    table = staff(3).drop(columns=["team", "pay"])
    roles = {
        "target": "y",
        "sensitive": "sex",
        "decisions": "d",
        "scores": "score",
        "weights": "w",
    }
    plain = admit(fn.read_table(table, **roles)).data
    assert plain.scores.tolist() == table["score"].tolist() and "Warning" not in " ".join(
        plain.notes
    )
    table.loc[0, ["w", "score"]] = 400, 9000
    safe = admit(fn.read_table(table, **roles)).data
    assert (safe.weights[0], safe.scores[0]) == (1, table["score"][2::2].max())
    assert (
        "Those rates are withheld" in (notes := " ".join(safe.notes))
        and "A score lies so far" in notes
    )
    alone = admit(fn.read_table(CASES["one person picked"](table), **roles))
    assert set(alone.data.X["sex"]) == {"f", "m"} and len(alone.audited.X) == N
    assert "one person alone" in " ".join(alone.data.notes)
