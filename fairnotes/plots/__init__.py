"""Results as figures. Each function returns a matplotlib `Figure`, and changes no setting."""

from ._audit import plot_audit
from ._data import plot_groups, plot_proxies
from ._leakage import plot_leakage
from ._models import plot_differences, plot_discrimination, plot_flips, plot_rates
from ._plane import plot_example, plot_prototypes
from ._study import plot_consistency, plot_frontier, plot_selection, plot_sweep
from ._tests import plot_ks, plot_n2

__all__ = [
    "plot_audit",
    "plot_consistency",
    "plot_differences",
    "plot_discrimination",
    "plot_example",
    "plot_flips",
    "plot_frontier",
    "plot_groups",
    "plot_ks",
    "plot_leakage",
    "plot_n2",
    "plot_prototypes",
    "plot_proxies",
    "plot_rates",
    "plot_selection",
    "plot_sweep",
]
