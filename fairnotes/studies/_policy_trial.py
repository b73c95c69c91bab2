"""Run the policies' estimators fold by fold, on scores that are fitted once and shared."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from .._base.fitting import SharedScores, chances_of, fit_rows, shared_scores
from .._base.frames import separate
from .._base.seeds import seeds
from .._base.types import Floats
from ..comparison import scoring_model
from ..cutoffs import Goal, People, shown_to_exceed
from ..learner import DefaultLearner, better_guide, fold_models, folds, is_coarse, out_of_fold
from ..thresholds import guess_target
from ._engine import run_experiment
from ._policy_table import POLICIES
from ._policy_task import Task

Setting = tuple[str, Goal, bool | None]  # a policy, its goal, and whether the gap is shown
FLAGS = {"left_alone": "_was_left_alone", "falls_short": "falls_short_"}


def _flags(model: Any) -> list[str]:
    """Return a fitted policy's flag. One that was left alone says that, since it never tried."""
    flags = [flag for flag, name in FLAGS.items() if getattr(model, name, False)]
    return flags[:1]


class Trial:
    """One table in folds. A model is fitted to them when a policy first asks for its scores."""

    def __init__(self, task: Task, n_folds: int, n_jobs: int | None = None) -> None:
        self.task, self._n_jobs = task.for_many_fits(), n_jobs
        self.people = People(
            np.zeros(len(task.y)), task.groups.codes, task.y, None, task.weights
        )
        # A rule that is fitted to all rows deals these same folds, and comes to the same view.
        self.splits = folds(2 * task.groups.codes + task.y, n_folds, seeds(task.seed, 2)[0])
        self._scores: dict[str, list[Floats]] = {}
        self._models: dict[str, tuple[list[Any], Any]] = {}
        self._flagged: Counter[tuple[Setting, str]] = Counter()
        self._decided: dict[Setting, Floats] = {}

    def _fitted(self, use: str) -> list[Floats]:
        """For each fold, everyone's chances as a rule in that fold would have them."""
        task, y = self.task, self.task.y
        table = task.table
        if task.system and (use == "guesses" or "system" in use):
            table = task.system.table
        if use == "guesses":
            model, table = DefaultLearner(), separate(table, task.sensitive)[0]
            y = guess_target(task.groups.codes, y, task.goal.criterion)
        else:
            sees = "blind" if "blind" in use else "aware"
            model = scoring_model(task.learner(use), table, task.sensitive, sees)
        models = fold_models(model, table, y, self.splits, task.weights, self._n_jobs)
        self._models[use] = models, table
        unseen = out_of_fold(models, table, self.splits, y.max() + 1)

        def in_fold(model: Any, train: Any) -> Floats:
            if not is_coarse(unseen[~train, -1]):
                return unseen
            found, own = unseen.copy(), chances_of(model, table[train], unseen.shape[1])
            found[train] = better_guide(np.eye(own.shape[1])[y[train]], own, unseen[train])
            return found

        return [
            in_fold(one, split.train) for one, split in zip(models, self.splits, strict=True)
        ]

    def _shared(self, fold: int, shown: bool | None, use: str) -> SharedScores:
        for name in {use, "guesses"} - self._scores.keys():
            self._scores[name] = self._fitted(name)
        guesser = SharedScores(self._scores["guesses"][fold])
        return SharedScores(self._scores[use][fold], guesser, shown)

    def scores(self, use: str) -> Floats:
        """Everyone's chance of the outcome from a learner, as the first fold's rule has it."""
        return self._shared(0, None, use).chances[:, 1]

    def decide(self, settings: list[Setting]) -> dict[Setting, Floats]:
        """Each person's chance of a yes, from an estimator that was fitted to the other folds."""
        task, known = self.task, self._decided
        known |= {
            one: np.asarray(task.existing, float) for one in settings if one[0] == "existing"
        }
        new = {one: np.zeros(len(task.y)) for one in settings if one not in known}
        for fold, split in enumerate(self.splits):
            here, entries = task.holding_share(split.train), {}
            for policy, goal, shown in new:
                own = replace(goal, selection_rate=here.goal.selection_rate)
                shared = partial(self._shared, fold, shown)
                entry = POLICIES[policy].entry(replace(here, goal=own, shared=shared))
                entries[policy, goal, shown] = entry
            [run] = run_experiment(
                entries, task.y, [split], inspect=_flags, quiet=True, label="Policies"
            )
            for one, given in run.items():
                new[one][split.test] = given.decisions
                self._flagged.update((one, flag) for flag in given.detail)
        known |= new
        return {one: known[one] for one in settings}

    def policies(self, names: Iterable[str], shown: bool | None) -> dict[str, Floats]:
        """The same by name, at the task's own goal."""
        found = self.decide([(name, self.task.goal, shown) for name in names])
        return {name: chances for (name, _, _), chances in found.items()}

    def under_each_model(self, policy: str, shown: bool) -> list[Floats]:
        """Everyone's decisions by the first fold's rule, on the scores of each fold's model.

        The rule that `fit` returns meets a model that was fitted anew. These show what that does.
        Coarse scores say nothing of it, since their rule is set on the model's own.
        """
        uses: list[str] = []

        def shared(use: str) -> SharedScores:
            uses.append(use)
            return self._shared(0, shown, use)

        split = self.splits[0]
        entry = POLICIES[policy].entry(
            replace(self.task.holding_share(split.train), shared=shared)
        )
        rule = fit_rows(entry.estimator, entry.X, self.task.y, entry.weights, split)
        (models, table), scores, found = self._models[uses[0]], shared_scores(rule), []
        for model in [] if is_coarse(scores.chances[split.test, 1]) else models:
            scores.chances = chances_of(model, table, 2)
            found.append(rule.chance_of_positive(entry.X))
        return found

    def mostly(self, flag: str, policy: str, shown: bool) -> bool:
        """Whether one of the `FLAGS` holds in most folds."""
        return self._flagged[(policy, self.task.goal, shown), flag] > len(self.splits) / 2

    def gap_is_shown(self, before: Floats, goal: Goal) -> bool:
        return shown_to_exceed(self.people, before, goal)
