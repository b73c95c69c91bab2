"""What each code exercise is checked against: inputs, a reference, and the usual mistakes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import special, stats
from scipy.spatial.distance import cdist
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from ..data import read_table
from ..inference import overlap_error, permutation_pvalue
from ..split import GroupSplitClassifier


@dataclass(frozen=True, eq=False)
class Exercise:
    """`mistakes` maps a hint to the wrong function that earns it. `view` picks what to compare."""

    cases: Sequence[tuple[Any, ...]]
    solution: Callable[..., Any]
    mistakes: Mapping[str, Callable[..., Any]]
    view: Callable[[Any], Any] = lambda result: result


def _draw(make: Callable[[np.random.Generator, int], tuple[Any, ...]]) -> list[tuple[Any, ...]]:
    """Four cases, from small to large."""
    return [make(np.random.default_rng(n), n) for n in (12, 30, 48, 90)]


def _bits(rng: np.random.Generator, n: int, share: float = 1 / 3) -> Any:
    return rng.permutation(np.arange(n) < share * n).astype(int)


def _groups(rng: np.random.Generator, n: int) -> Any:
    return np.array(["a", "b"])[_bits(rng, n)]


def _mix(rng: np.random.Generator, n: int) -> Any:
    return rng.dirichlet(np.ones(3), n)


def _shares(values: Any, group: Any) -> Any:
    return pd.crosstab(np.asarray(values), np.asarray(group), normalize="columns").to_numpy()


def _distance(values: Any, group: Any) -> float:
    return float(np.abs(np.diff(_shares(values, group))).sum() / 2)


_NOT_HALVED = {
    "You have the sum of the gaps, which counts each person twice. Halve it.": (
        lambda values, group: 2 * _distance(values, group)
    ),
    "That is the largest gap in one value. Add up the gaps of all values, and halve the sum.": (
        lambda values, group: np.abs(np.diff(_shares(values, group))).max()
    ),
}
_DECIDED = _draw(lambda rng, n: (_bits(rng, n), _bits(rng, n, 0.6)))
_specificity = partial(metrics.recall_score, pos_label=0)

_MEASURE = {
    "recall": Exercise(
        _DECIDED,
        metrics.recall_score,
        {
            "This is precision; recall divides by the true positives plus the false negatives.": (
                metrics.precision_score
            ),
            "This is accuracy. Recall looks only at the people whose outcome is 1.": (
                metrics.accuracy_score
            ),
            "You divided by everyone. Divide by the people whose outcome is 1.": (
                lambda y, p: (y * p).mean()
            ),
        },
    ),
    "false_positive_rate": Exercise(
        _DECIDED,
        lambda y, p: 1 - _specificity(y, p),
        {
            "You divided by the flagged. Divide by the people whose outcome is 0.": (
                lambda y, p: 1 - metrics.precision_score(y, p)
            ),
            "You divided by everyone. Divide by the people whose outcome is 0.": (
                lambda y, p: ((1 - y) * p).mean()
            ),
            "This is the true negative rate, which is one minus what we want.": _specificity,
        },
    ),
    "precision": Exercise(
        _DECIDED,
        metrics.precision_score,
        {
            "This is recall; precision divides by everyone who was flagged.": metrics.recall_score
        },
    ),
    "implied_precision": Exercise(
        [(0.5, 0.8, 0.2), (0.1, 0.9, 0.3), (0.38, 0.6, 0.25)],
        lambda b, r, f: b * r / (b * r + (1 - b) * f),
        {
            "This is right only for a base rate of one half. Weight each rate by its class.": (
                lambda b, r, f: r / (r + f)
            ),
            "The false positive rate applies only to the negatives, a share of 1 - base_rate.": (
                lambda b, r, f: b * r / (b * r + f)
            ),
        },
    ),
}

_BLINDNESS = {
    "selection_gap": Exercise(
        _draw(lambda rng, n: (_bits(rng, n, 0.5), _groups(rng, n))),
        _distance,
        {
            "Take the absolute value, so that it does not matter which group comes first.": (
                lambda p, s: p[s == "a"].mean() - p[s == "b"].mean()
            ),
            "Take the absolute value, so that it does not matter which group comes second.": (
                lambda p, s: p[s == "b"].mean() - p[s == "a"].mean()
            ),
            "You compared counts. The groups differ in size, so compare shares.": (
                lambda p, s: abs(p[s == "a"].sum() - p[s == "b"].sum())
            ),
        },
    ),
    "guessing_accuracy": Exercise(
        [(np.array(list(s)),) for s in ["aaab", "abbbb", "abccc"]],
        lambda s: pd.Series(s).value_counts(normalize=True).max(),
        {
            "That is the accuracy of a fair die. Always naming the largest group does better.": (
                lambda s: 1 / len(set(s))
            )
        },
    ),
    "column_distance": Exercise(
        _draw(lambda rng, n: (rng.choice(list("uvwxy"), n), _groups(rng, n))),
        _distance,
        _NOT_HALVED,
    ),
    "auc": Exercise(
        _draw(lambda rng, n: (_bits(rng, n), rng.integers(5, size=n) / 4)),
        metrics.roc_auc_score,
        {
            "Ties count as half a win, and you gave them nothing.": (
                lambda m, s: (s[m == 1][:, None] > s[m == 0]).mean()
            ),
            "Ties count as half a win, and you gave them a whole one.": (
                lambda m, s: (s[m == 1][:, None] >= s[m == 0]).mean()
            ),
            "This is upside down. A win is a member who scores higher.": (
                lambda m, s: metrics.roc_auc_score(m, -s)
            ),
        },
    ),
}


def _nearest(
    X: Any, y: Any, *, own: float = np.inf, metric: Any = "euclidean"
) -> tuple[Any, Any]:
    d, same = cdist(X, X, metric) + np.diag([own] * len(y)), y[:, None] == y
    return np.where(same, d, np.inf).min(axis=1), np.where(same, np.inf, d).min(axis=1)


def _ratio(pair: tuple[Any, Any]) -> float:
    return float(pair[0].sum() / pair[1].sum())


_TEST = {
    "ks_distance": Exercise(
        _draw(
            lambda rng, n: (rng.integers(8, size=n), rng.integers(8, size=n // 2) + n % 4 - 1)
        ),
        lambda a, b: stats.ks_2samp(a, b, method="asymp").statistic,
        {
            "Take the absolute gap: either sample may be the one that is ahead.": (
                lambda a, b: stats.ks_2samp(a, b, "greater", method="asymp").statistic
            ),
            "That is the gap between the means. KS compares the cumulative shares.": (
                lambda a, b: abs(a.mean() - b.mean())
            ),
        },
    ),
    "p_value": Exercise(
        _draw(lambda rng, n: (3, rng.permutation(np.arange(n) % 5))),
        permutation_pvalue,
        {
            "The real table counts as a shuffle too. Add 1 above and below the line.": (
                lambda observed, shuffled: (shuffled >= observed).mean()
            ),
            "A shuffle that ties with the observed value counts. Use >=.": (
                lambda observed, shuffled: permutation_pvalue(observed + 0.5, shuffled)
            ),
        },
    ),
    "n2": Exercise(
        _draw(lambda rng, n: (rng.normal(size=(n, 2)), _bits(rng, n))),
        lambda X, y: _ratio(_nearest(X, y)),
        {
            "Everyone has found themselves as their nearest friend. Leave out the diagonal.": (
                lambda X, y: _ratio(_nearest(X, y, own=0))
            ),
            "That is the mean of the ratios. N2 is the ratio of the sums.": (
                lambda X, y: np.divide(*_nearest(X, y)).mean()
            ),
            "This is upside down. The friends go on top.": lambda X, y: (
                1 / _ratio(_nearest(X, y))
            ),
            "These are squared distances. Take their square root.": (
                lambda X, y: _ratio(_nearest(X, y, metric="sqeuclidean"))
            ),
        },
    ),
    "alarm_rate": Exercise(
        [(np.array([0.01, 0.05, 0.2, 0.9, 0.6]), 0.05), (np.array([0.01, 0.08, 0.5]), 0.1)],
        lambda p, level: (p <= level).mean(),
        {
            "A p-value that equals the level is an alarm too. Use <=.": (
                lambda p, level: (p < level).mean()
            ),
            "Use the argument `level`, and not always 0.05.": lambda p, level: (
                p <= 0.05
            ).mean(),
        },
    ),
}


def _opposed(rng: np.random.Generator, n: int) -> tuple[Any, ...]:
    X, s = rng.normal(size=(3 * n, 2)), _groups(rng, 3 * n)
    y = ((X[:, 0] > 0) == (s == "a")).astype(int)
    return X[n:], y[n:], s[n:], X[:n], s[:n]


def _split(X: Any, y: Any, s: Any, X_new: Any, s_new: Any) -> Any:
    old, new = (
        pd.DataFrame(x, columns=["u", "v"]).assign(s=g) for x, g in [(X, s), (X_new, s_new)]
    )
    model = GroupSplitClassifier(LogisticRegression(), sensitive="s", min_group_size=2)
    return model.fit(old, y).predict(new)


def _runs(rng: np.random.Generator, n: int) -> tuple[Any, ...]:
    table = pd.DataFrame(
        {"run": np.arange(n) // 3, "model": ["blind", "aware", "split"] * (n // 3)}
    )
    table = table.assign(independence=rng.uniform(size=n)).iloc[rng.permutation(n)]
    return table, "independence", "aware" if n % 4 else "split"


def _paired(table: pd.DataFrame, measure: str, model: str, *, order: bool = True) -> Any:
    table = table.sort_values("run") if order else table
    ours, blind = (table[table["model"] == one][measure].to_numpy() for one in (model, "blind"))
    return ours - blind


def _verdict(low: float, high: float) -> str:
    return "narrower" if high < 0 else "wider" if low > 0 else "not detected"


_DECIDE = {
    "split_predict": Exercise(
        _draw(_opposed),
        _split,
        {
            "This is the blind model. Fit one model to each group's rows.": (
                lambda *case: LogisticRegression().fit(*case[:2]).predict(case[3])
            ),
            "The decisions are sorted by group. Put each back in its own row.": (
                lambda *case: _split(*case)[np.argsort(case[-1], kind="stable")]
            ),
        },
    ),
    "paired_differences": Exercise(
        _draw(_runs),
        _paired,
        {
            "The sign is reversed. Subtract the blind model from the other.": (
                lambda *case: -_paired(*case)
            ),
            "The rows are not in order. Pair them by `run`, and not by position.": (
                partial(_paired, order=False)
            ),
        },
    ),
    "corrected_error": Exercise(
        _draw(lambda rng, n: (rng.normal(size=n // 3), 700, 10 * n)),
        lambda d, n_train, n_test: overlap_error(d, n_test / n_train),
        {
            "This is the plain standard error. Add n_test / n_train under the root.": (
                lambda d, n_train, n_test: overlap_error(d, 0)
            ),
            "The ratio is upside down. It is n_test / n_train.": (
                lambda d, n_train, n_test: overlap_error(d, n_train / n_test)
            ),
            "NumPy's std divides by J. Pass ddof=1 for a sample's standard deviation.": (
                lambda d, n_train, n_test: d.std() * np.sqrt(1 / len(d) + n_test / n_train)
            ),
        },
    ),
    "verdict": Exercise(
        [(-0.3, -0.1), (0.02, 0.2), (-0.2, 0.01), (-0.01, 0.3), (0.0, 0.1)],
        _verdict,
        {
            "You went by the middle of the interval. If it includes zero, nothing is detected.": (
                lambda low, high: _verdict(low + high, low + high)
            ),
            "The directions are swapped. A negative change is a narrower gap.": (
                lambda low, high: _verdict(-high, -low)
            ),
        },
    ),
}


def _soft(
    X: Any, V: Any, alpha: Any, *, sign: int = -1, power: float = 1, axis: int = 1
) -> Any:
    return special.softmax(sign * cdist(X, V, "sqeuclidean", w=alpha) ** power, axis=axis)


def _mean_gaps(M: Any, group: Any) -> Any:
    return np.abs(np.diff(pd.DataFrame(M).groupby(group).mean(), axis=0))


_REPRESENT = {
    "memberships": Exercise(
        _draw(
            lambda rng, n: (
                rng.normal(size=(n, 2)),
                rng.normal(size=(3, 2)),
                rng.uniform(size=2),
            )
        ),
        _soft,
        {
            "The farthest prototype gets the most. The exponent needs a minus sign.": (
                partial(_soft, sign=1)
            ),
            "Eq. 12 has no square root.": partial(_soft, power=0.5),
            "Your columns add up to 1. Each person's row should.": partial(_soft, axis=0),
            "The feature weights `alpha` are missing.": lambda X, V, alpha: _soft(X, V, None),
        },
    ),
    "parity_loss": Exercise(
        _draw(lambda rng, n: (_mix(rng, n), _groups(rng, n))),
        lambda M, s: _mean_gaps(M, s).sum(),
        {
            "Gaps of opposite sign cancel. Take each absolute value before you add.": (
                lambda M, s: 0
            ),
            "Add the gaps of the prototypes; do not average them.": (
                lambda M, s: _mean_gaps(M, s).mean()
            ),
        },
    ),
    "reconstruction_loss": Exercise(
        _draw(lambda rng, n: (rng.normal(size=(n, 2)), _mix(rng, n), rng.normal(size=(3, 2)))),
        lambda X, M, V: metrics.mean_squared_error(X, M @ V) * X.shape[1],
        {
            "You averaged over the features too. Add over features, and average over people.": (
                lambda X, M, V: metrics.mean_squared_error(X, M @ V)
            ),
            "This is the paper's sum. Divide by the number of people.": (
                lambda X, M, V: metrics.mean_squared_error(X, M @ V) * X.size
            ),
        },
    ),
    "target_loss": Exercise(
        _draw(lambda rng, n: (_bits(rng, n), _mix(rng, n), rng.uniform(0.1, 0.9, 3))),
        lambda y, M, w: metrics.log_loss(y, M @ w),
        {
            "A loss is positive. The minus sign is missing.": (
                lambda y, M, w: -metrics.log_loss(y, M @ w)
            ),
            "This is the paper's sum. Divide by the number of people.": (
                lambda y, M, w: metrics.log_loss(y, M @ w, normalize=False)
            ),
        },
    ),
    "worst_gap": Exercise(
        _draw(lambda rng, n: (rng.integers(6, size=n), _groups(rng, n))), _distance, _NOT_HALVED
    ),
}


def _applicants(rng: np.random.Generator, n: int) -> tuple[Any, ...]:
    columns = {
        "Age": np.arange(n) % 6 + 23,
        "Amount": rng.integers(9, size=n),
        "Reminders sent": rng.integers(4, size=n),
        "Rating": np.array(["good", "bad"])[_bits(rng, n)],
    }
    return (pd.DataFrame(columns),)


def _prepare(table: pd.DataFrame, **changes: Any) -> Any:
    options = {"positive": "good", "protected": "<=25", "drop": "Reminders sent"} | changes
    return read_table(table, target="Rating", sensitive="Age", **options)


def _needed(gap: float, *, z: float = 1.96, groups: int = 2) -> int:
    return int(np.ceil(groups * z**2 / 4 / gap**2 - 1e-9))


_VERDICTS = ["narrower", "wider", "higher", "lower", "not detected", "undefined"]
_REPORT = {
    "prepare": Exercise(
        _draw(_applicants),
        _prepare,
        {
            "People of exactly 25 are in the wrong group. The boundary belongs to the young.": (
                partial(_prepare, protected="<25")
            ),
            "The positive outcome should be a good rating.": partial(_prepare, positive="bad"),
            "Reminders are sent after the loan is granted. Drop that column.": (
                partial(_prepare, drop=())
            ),
        },
        view=lambda data: (
            None
            if data is None
            else [data.X.shape[1], data.y.sum(), *sorted(data.X["Age"].value_counts())]
        ),
    ),
    "people_needed": Exercise(
        [(0.2,), (0.1,), (0.03,)],
        _needed,
        {
            "That is the margin of one rate. A gap has the errors of both groups.": (
                partial(_needed, groups=1)
            ),
            "That is one standard error. A 95% margin is 1.96 of them.": partial(_needed, z=1),
            "Round up: one person fewer is not enough.": lambda gap: _needed(gap) - 1,
        },
    ),
    "supported": Exercise(
        _draw(
            lambda rng, n: (pd.DataFrame({"verdict": rng.permutation(_VERDICTS * (n // 6))}),)
        ),
        lambda table: table[table["verdict"].isin(_VERDICTS[:4])],
        {
            "An undefined measure supports no claim either.": (
                lambda table: table[table["verdict"] != "not detected"]
            ),
            "Keep the unwelcome changes too: wider gaps, and lower accuracy.": (
                lambda table: table[table["verdict"].isin(["narrower", "higher"])]
            ),
        },
        view=lambda table: None if table is None else table["verdict"].tolist(),
    ),
}

EXERCISES = _MEASURE | _BLINDNESS | _TEST | _DECIDE | _REPRESENT | _REPORT
