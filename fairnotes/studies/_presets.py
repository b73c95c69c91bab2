"""How much work a report does."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import Pipeline

from ..learner import DefaultLearner
from ..study import METHODS


def learner_name(estimator: Any) -> str:
    """Return what a sentence calls a classifier. A pipeline goes by its last step."""
    while isinstance(estimator, Pipeline):
        estimator = estimator[-1]
    if type(estimator) is DefaultLearner:
        return "small boosted trees"
    if type(estimator) is RandomForestClassifier:
        return "a random forest"
    return f"the classifier {type(estimator).__name__}"


@dataclass(frozen=True)
class Preset:
    """How often experiments are repeated, and any `estimator` in place of our small trees."""

    name: str
    n_repeats: int
    study_repeats: int
    estimator: Any = field(default=None, repr=False)

    @property
    def learner(self) -> Any:
        """The classifier of every model that decides."""
        return DefaultLearner() if self.estimator is None else clone(self.estimator)

    @property
    def learner_name(self) -> str:
        return learner_name(self.learner)

    def with_estimator(self, estimator: Any) -> Self:
        """Return the preset with the user's estimator, if they have given one."""
        return self if estimator is None else replace(self, estimator=estimator)

    @property
    def study_grids(self) -> dict[str, Any]:
        """The `methods` of `lfr_study`. None stands for a method's full grid."""
        return {name: method.shorter.get(self.name) for name, method in METHODS.items()}


PRESETS = {
    preset.name: preset
    for preset in [
        Preset("quick", n_repeats=5, study_repeats=2),
        Preset("standard", n_repeats=10, study_repeats=3),
        Preset("paper", n_repeats=30, study_repeats=5, estimator=RandomForestClassifier(100)),
    ]
}
