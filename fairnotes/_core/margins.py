"""The exact margin of a certificate. The chapter on certificates gives its proof."""

from functools import cache

import numpy as np
from scipy import stats

MOST_IN_SMALLER, MOST_IN_LARGER = 200, 20_000  # beyond these it would take many seconds


@cache
def exact_margin(smaller: int, larger: int, risk: float, loose: float) -> float:
    """A margin that the gap between two binomial rates falls short by with at most this `risk`.

    It holds whatever the true rates are. `loose` is a margin that is known to hold already.
    """
    if smaller > MOST_IN_SMALLER or larger > MOST_IN_LARGER:
        return loose
    rates = np.linspace(0, 1, int(np.ceil(25 / min(loose, 0.5))) + 1)
    step, hits = rates[1], np.arange(smaller + 1)
    chances = stats.binom.pmf(hits, smaller, rates[:, None])
    shortfalls = rates[:, None] - hits / smaller
    at_least = stats.binom.pmf(np.arange(larger + 2), larger, rates[:, None])
    at_least = at_least[:, ::-1].cumsum(axis=1)[:, ::-1]

    def holds(margin: float) -> bool:
        for rate, tail in zip(rates, at_least, strict=True):
            needed = np.ceil(larger * (rate + margin - shortfalls) - 1e-9).clip(0, larger + 1)
            if (chances * tail[needed.astype(int)]).sum(axis=1).max() > risk:
                return False
        return True

    low, high = 0.0, loose
    for _ in range(8):
        middle = (low + high) / 2
        low, high = (low, middle) if holds(middle) else (middle, high)
    return float(min(loose, high + 2 * step))  # a true rate may lie between two of the grid
