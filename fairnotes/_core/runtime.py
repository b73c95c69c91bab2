"""Machinery for work that repeats: argument checks, seeds, workers and progress."""

from collections.abc import Callable, Collection, Sequence
from functools import cache
from numbers import Integral, Real
from typing import Any, TypeAlias, TypeVar

import numpy as np
from joblib import Parallel, delayed, parallel_config
from threadpoolctl import ThreadpoolController

from .progress import no_inner_bars, progress
from .words import listing, suggest

Seed: TypeAlias = int | np.random.Generator | np.random.RandomState | None
_Result = TypeVar("_Result")


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(
            f"{name} must be one of {listing(choices)}, not {value!r}.{suggest(value, choices)}"
        )


def check_whole(name: str, value: object, *, least: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}.")


def check_share(name: str, value: object) -> None:
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise ValueError(f"{name} must lie between 0 and 1, not {value!r}.")


def check_weight(name: str, value: object) -> None:
    if not isinstance(value, Real) or not 0 <= float(value) < np.inf:
        raise ValueError(f"{name} must be a number of 0 or more, not {value!r}.")


def generator(random_state: Seed) -> np.random.Generator:
    if isinstance(random_state, np.random.RandomState):
        random_state = int(random_state.randint(2**31 - 1))
    return np.random.default_rng(random_state)


def seeds(random_state: Seed, n: int) -> list[int]:
    """One seed per task, drawn in advance so that the number of workers cannot matter."""
    return [int(seed) for seed in generator(random_state).integers(2**31 - 1, size=n)]


def whole_seed(random_state: Seed) -> int:
    """The seed itself if it is a number, or else one that is drawn from it."""
    return (
        int(random_state) if isinstance(random_state, Integral) else seeds(random_state, 1)[0]
    )


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()  # slow to make: it searches the loaded libraries


def one_thread() -> Any:
    """Sums depend on how many threads share them, and on a busy machine threads only wait."""
    return _thread_pools().limit(limits=1)


def _on_one_thread(function: Callable[..., _Result], arguments: Sequence[Any]) -> _Result:
    with one_thread(), parallel_config(backend="sequential"), no_inner_bars():
        return function(*arguments)


def run_all(
    function: Callable[..., _Result],
    tasks: Sequence[Sequence[Any]],
    *,
    n_jobs: int | None,
    label: str,
) -> list[_Result]:
    """Call `function(*task)` for each task, and show how far that has come."""
    calls = (delayed(_on_one_thread)(function, task) for task in tasks)
    results = Parallel(n_jobs=n_jobs, return_as="generator")(calls)
    return list(progress(results, len(tasks), label))
