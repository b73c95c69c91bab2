"""What `compare_models` returns."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from .._base.checks import check_choice, check_share
from .._base.display import Displayed
from .._base.errors import UnsuitableData
from .._base.tables import Flat, flat_table, group_or_none, table_by_group
from ..inference import MARGIN, estimate, verdict_on
from ..metrics import CRITERIA, fraction
from ._held_out import HeldOut, thresholds_around

_COMPARED = ["selection_rate", "accuracy", "recall", "false_positive_rate"]
# The tables on whether to use the attribute. The last is `benefit` at a range of cut-offs.
ON_USE = ["calibration", "calibration_curve", "benefit", "benefit_curve"]


def _largest(measure: str) -> int:
    """The greatest value that a rate or a criterion's measure can have."""
    return len(CRITERIA[measure].rates) if measure in CRITERIA else 1


def _with_direction(row: Mapping[str, Any], margin: float) -> str:
    """The verdict on a change, with the way that it runs in place of "detected"."""
    ways = ("narrower", "wider") if row["measure"] in CRITERIA else ("lower", "higher")
    word = verdict_on(row["low_adjusted"], row["high_adjusted"], margin=margin)
    return ways[int(row["difference"] > 0)] if word == "detected" else word


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Displayed):
    """Blind, aware and split models on the same repeated splits.

    A measure that is undefined in any split is NaN in the summaries, and `notes` says why.

    Attributes
    ----------
    rates : DataFrame
        A row per ``run``, ``model`` and ``group``, with the columns of `group_rates`.
    discrimination : DataFrame
        A row per ``run`` and ``model``, with a column per criterion.
    noise_floors : DataFrame
        Of the same shape: what chance alone stays under, in 95% of test sets of this size.
    changes : DataFrame
        A row per ``run``, ``model`` and ``group``: the counts that `flips` averages.
    notes : tuple of str
        Measures that were undefined, and groups that were too small for their own model.
    settings : mapping
        The options of the comparison, its ``threshold``, and the numbers of training and test rows.
    predictions : DataFrame
        A row per ``run``, ``model`` and held-out person: the ``row`` of `X` by position, the
        ``decision`` (0 or 1) and the ``score``, which is NaN if the model gives no probability.
    level_errors : DataFrame or None
        The least standard ``error`` of each change in `differences`: how far the measure moves
        with the chance in each group's fitted level. A forest at one half does without.
    criteria, models : list of str
        What was measured, and of which models.

    Examples
    --------
    >>> import fairnotes as fn
    >>> data = fn.make_example("boundary", random_state=0)
    >>> result = fn.compare_models(data.X, data.y, sensitive="group", n_repeats=2)
    >>> result.flips()["model"].unique().tolist()
    ['aware', 'split', 'reseeded']
    """

    rates: pd.DataFrame
    discrimination: pd.DataFrame
    noise_floors: pd.DataFrame
    changes: pd.DataFrame
    notes: tuple[str, ...]
    settings: Mapping[str, Any]
    predictions: pd.DataFrame | None = None
    level_errors: pd.DataFrame | None = None
    _held_out: HeldOut | None = None
    _kept: Mapping[str, pd.DataFrame] | None = None  # in place of it, the `ON_USE` that it gave

    _figure = "plot_differences"
    _about_people = ("predictions",)

    @property
    def criteria(self) -> list[str]:
        return self.discrimination.columns.drop(["run", "model"]).tolist()

    @property
    def models(self) -> list[str]:
        return list(self.discrimination["model"].unique())

    def summary(self, *, confidence: float = 0.95) -> pd.DataFrame:
        """Each model's measures and rates, averaged over the splits.

        Returns
        -------
        DataFrame
            A row per ``model``, ``measure`` and ``group``, with ``mean``, ``low``, ``high`` and,
            for the criteria, ``noise_floor``. ``group`` is missing for the criteria and
            for the overall accuracy.
        """
        check_share("confidence", confidence)
        rates = list({rate: None for name in self.criteria for rate in CRITERIA[name].rates})
        floors = self.noise_floors.groupby("model")[self.criteria].mean()
        rows = []
        for measure, group, scores, n in self._scores(rates):
            top = _largest(measure)
            for model in self.models:
                least = 0.0 if group is None else self._sampling_error(model, group, measure)
                found = estimate(scores[model], self._test_ratio, n, confidence, 1, least)
                low, high = np.clip([found["low"], found["high"]], 0, top)
                floor = floors.loc[model, measure] if measure in CRITERIA else np.nan
                rows.append((model, measure, group, found["mean"], low, high, floor))
        columns = ["model", "measure", "group", "mean", "low", "high", "noise_floor"]
        return pd.DataFrame(rows, columns=columns, dtype=object).astype(
            dict.fromkeys(columns[3:], float)
        )

    def differences(self, *, confidence: float = 0.95) -> pd.DataFrame:
        """What using the attribute changes: each other model minus the blind one.

        Returns
        -------
        DataFrame
            A row per ``model`` and ``measure``: the criteria, the overall accuracy, and the
            accuracy of each ``group``. ``blind`` and ``value`` are the two means. Their
            ``difference`` has an interval (``low``, ``high``) and a ``pvalue``, and the same
            ``_adjusted`` for the number of rows. The ``conclusion`` rests on the adjusted
            interval: "negligible" if it lies within a point of zero; else, if it leaves out zero,
            "narrower" or "wider" for a gap and "lower" or "higher" for an accuracy; else "too few
            to tell" or "undefined". The ``verdict`` says only which way a change runs if it is
            beyond chance, however small, and is otherwise "not detected" or "undefined".
        """
        check_share("confidence", confidence)
        questions = self._scores(["accuracy"])
        least_errors = self._least_errors()
        rows = []
        for model in self.models[1:]:
            for measure, group, scores, n in questions:
                paired = scores[model] - scores["blind"]
                least = least_errors.get((model, measure, group), 0.0)
                found = estimate(
                    paired, self._test_ratio, n, confidence, self._n_questions, least
                )
                top = _largest(measure)
                for end in ["low", "high", "low_adjusted", "high_adjusted"]:
                    found[end] = np.clip(found[end], -top, top)
                means = scores.mean(skipna=False)
                row = {"model": model, "measure": measure, "group": group}
                row |= {"blind": means["blind"], "value": means[model]}
                row |= {"difference": found.pop("mean"), **found}
                beyond_chance = _with_direction(row, 0).replace(
                    "too few to tell", "not detected"
                )
                rows.append(
                    row | {"verdict": beyond_chance, "conclusion": _with_direction(row, MARGIN)}
                )
        return table_by_group(rows)

    def flips(self) -> pd.DataFrame:
        """Whose decision differs from the blind model's, as mean counts per test set.

        Returns
        -------
        DataFrame
            A row per ``model`` and ``group``: ``n``, ``changed``, ``to_right``, ``to_wrong``,
            ``to_positive``, ``to_negative`` and ``share_changed``. The model "reseeded" is the
            blind one with another seed, and shows what chance alone changes.
        """
        by_group = self.changes.drop(columns="run").groupby(["model", "group"], sort=False)
        means = by_group.mean().reset_index()
        return means.assign(share_changed=means["changed"] / means["n"])

    def calibration(self) -> pd.DataFrame:
        """Whose chance of the outcome each model understates or overstates, and by how much.

        Returns
        -------
        DataFrame
            A row per ``model`` and ``group``, where a missing group is everyone. ``observed`` is
            the share who have the outcome, and ``predicted`` the mean of their scores when they
            were held out. The ``excess`` is the first minus the second, so it is positive where
            the chance is understated. Its interval, from ``low`` to ``high``, allows for the
            number of groups. The ``verdict`` is "detected", "negligible" or "too few to tell",
            and "undefined" for a model that gives no probabilities.
        """
        return self._on_use("calibration").copy()

    def calibration_curve(self) -> pd.DataFrame:
        """The same in up to eight bands of scores, of about equally many people.

        Returns
        -------
        DataFrame
            A row per ``model``, ``group`` and band: the mean score that was ``predicted``, and
            the share with the outcome that was ``observed``, from ``low`` to ``high``.
        """
        return self._on_use("calibration_curve").copy()

    def benefit(self, thresholds: Any = None) -> pd.DataFrame:
        """Who is decided differently than by the blind model, and what that gains each group.

        The net benefit at a cut-off t is the cases found per person, less t / (1 - t) for each
        false alarm (Vickers & Elkin). A case is a person with the positive outcome.

        Parameters
        ----------
        thresholds : float or list of float, optional
            The cut-offs at which to decide. By default, the comparison's own.

        Returns
        -------
        DataFrame
            A row per ``model``, ``threshold`` and ``group``, where a missing group is everyone.
            All figures are per person. ``changed`` is the share with another decision, either
            ``to_positive`` or ``to_negative``. That finds ``more_cases`` for
            ``more_false_alarms``, and each can be negative. The ``difference`` in net benefit has
            an interval from ``low`` to ``high``, which allows for the number of groups but not of
            cut-offs. The ``verdict`` is "detected", whether for a gain or a loss, "negligible" or
            "too few to tell". With costs, the rows at their cut-off also have the difference in
            your unit: ``saving``, ``saving_low`` and ``saving_high``.
        """
        if thresholds is None:
            return self._on_use("benefit").copy()
        thresholds = np.atleast_1d(thresholds).tolist()
        if not thresholds:
            raise ValueError(
                "thresholds is empty. Give at least one cut-off, as in [0.05, 0.1]."
            )
        for threshold in thresholds:
            check_share("thresholds", threshold)
        return self._people().benefit(self.models[1:], thresholds)

    def _people(self) -> HeldOut:
        if self._held_out is None:
            raise UnsuitableData(
                "This comparison does not hold its people's outcomes, as it comes from a report "
                "or an earlier release. Run compare_models again."
            )
        return self._held_out

    @property
    def _tells_of_use(self) -> bool:
        """Whether it has the `ON_USE` tables, which a result of release 0.3.0 lacks."""
        return self._held_out is not None or bool(self._kept)

    @cached_property
    def _tables_on_use(self) -> dict[str, pd.DataFrame]:
        return dict(self._kept or {})

    def _on_use(self, name: str) -> pd.DataFrame:
        """Return one of the `ON_USE` tables. Each is worked out once."""
        if name in self._tables_on_use:
            return self._tables_on_use[name]
        people = self._people()
        threshold = self.settings["threshold"]
        if name == "calibration":
            table = people.calibration(self.models)
        elif name == "calibration_curve":
            table = people.calibration_curve(self.models)
        elif name == "benefit":
            table = people.benefit(self.models[1:], [threshold])
        else:
            table = people.benefit(self.models[1:], thresholds_around(threshold))
        self._tables_on_use[name] = table
        return table

    def _without_people(self) -> Self:
        """Return the same, with nothing that is about single people."""
        kept = {name: self._on_use(name) for name in ON_USE}
        return replace(self, predictions=None, _held_out=None, _kept=kept)

    def _without_totals(self) -> Self:
        """Return the same, with figures that rest on the people drawn for the tests alone."""
        return replace(self, _held_out=replace(self._people(), matches_table=False))

    def widest_gap(self, model: str, rate: str) -> dict[str, Any] | None:
        """The gap in one model's rate, between the group with the highest and that with the lowest.

        Returns
        -------
        dict or None
            The groups (``highest``, ``lowest``), the ``gap``, ``low``, ``high``, and whether it is
            ``detected``. The interval allows for the questions of `differences`, and for four
            rates in every pair of groups. None unless the rate is defined for two groups.
        """
        check_choice("model", model, self.models)
        runs = self.rates[self.rates["model"] == model]
        table = runs.pivot(index="run", columns="group", values=rate).dropna(axis=1)
        if (n_groups := table.shape[1]) < 2:
            return None
        ranked = table.iloc[:, table.mean().argsort(kind="stable").to_numpy()]
        lowest, highest = ranked.columns[[0, -1]]
        least = math.hypot(
            *(self._sampling_error(model, one, rate) for one in (lowest, highest))
        )
        questions = (len(self.models) - 1) * (len(self.criteria) + 1 + n_groups)
        questions += len(_COMPARED) * n_groups * (n_groups - 1) // 2
        gaps, n = ranked.iloc[:, -1] - ranked.iloc[:, 0], self.settings["n_test"]
        found = estimate(gaps, self._test_ratio, n, 0.95, questions, least)
        low, high = np.clip([found["low_adjusted"], found["high_adjusted"]], -1, 1)
        ends = {
            "highest": highest,
            "lowest": lowest,
            "gap": found["mean"],
            "low": low,
            "high": high,
        }
        return ends | {"detected": verdict_on(low, high, margin=0) == "detected"}

    def _least_errors(self) -> dict[tuple[str, str, Any], float]:
        """Return the `level_errors` by model, measure and group. Everyone's group is None."""
        if self.level_errors is None:
            return {}
        errors = {}
        for model, measure, group, error in self.level_errors.itertuples(index=False):
            errors[model, measure, group_or_none(group)] = error
        return errors

    @property
    def _n_questions(self) -> int:
        return (len(self.models) - 1) * (len(self.criteria) + 1 + self.rates["group"].nunique())

    @property
    def _test_ratio(self) -> float:
        return float(self.settings["n_test"] / self.settings["n_train"])

    def _sampling_error(self, model: str, group: Any, rate: str) -> float:
        """A rate's binomial error in the whole table, which stratified splits cannot show."""
        pairs = zip(self.rates["model"], self.rates["group"], strict=True)
        is_own = np.array([pair == (model, group) for pair in pairs])
        hits, among = (counts[is_own] for counts in fraction(self.rates, rate))
        whole = 1 + 1 / self._test_ratio
        n = among.mean() * whole + 4  # two more of each kind keep a rate of 0 or 1 uncertain
        share = (hits.mean() * whole + 2) / n
        return float(np.sqrt(share * (1 - share) / n))

    def _scores(self, rates: list[str]) -> list[tuple[str, Any, pd.DataFrame, int]]:
        """For each measure: its group, its values by run and model, and the people behind it."""

        def by_run(table: pd.DataFrame, column: str) -> pd.DataFrame:
            return table.pivot(index="run", columns="model", values=column)

        fewest = int(self.rates["n"].min())
        scores = [
            (name, None, by_run(self.discrimination, name), fewest) for name in self.criteria
        ]
        cells = self.rates[["tp", "tn", "n"]].mul(self.rates.get("mean_weight", 1), axis=0)
        totals = cells.groupby([self.rates["run"], self.rates["model"]]).sum().reset_index()
        totals["accuracy"] = (totals["tp"] + totals["tn"]) / totals["n"]
        overall = ("accuracy", None, by_run(totals, "accuracy"), int(totals["n"].min()))
        per_group = [
            (rate, group, by_run(table, rate), int(table["n"].min()))
            for rate in rates
            for group, table in self.rates.groupby("group", sort=False)
        ]
        return [*scores, overall, *per_group]

    def _to_tables(self) -> Flat:
        flat = super()._to_tables()
        means = {
            "summary": flat_table(self.summary()),
            "differences": flat_table(self.differences()),
            "flips": flat_table(self.flips()),
        }
        tables = means | flat.tables
        if self._tells_of_use:
            tables |= {name: flat_table(self._on_use(name)) for name in ON_USE}
        return Flat(tables, flat.values)

    @classmethod
    def _from_tables(cls, flat: Flat) -> Self:
        kept = {name: table for name, table in flat.tables.items() if name in ON_USE}
        return replace(super()._from_tables(flat), _kept=kept)

    def _tables(self) -> dict[str, pd.DataFrame]:
        shown = ["model", "measure", "group", "blind", "value", "difference"]
        ranked = self.differences().sort_values("pvalue", kind="stable")
        table = ranked[[*shown, "low_adjusted", "high_adjusted", "conclusion"]]
        table = table.fillna({"group": ""})
        notes = {"Notes": pd.DataFrame({"note": self.notes})} if self.notes else {}
        return {
            f"Changes from the blind model, over {self.settings['n_repeats']} splits": table
        } | notes
