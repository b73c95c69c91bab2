"""Results as figures. Each `plot_` function returns a matplotlib `Figure`, and changes no setting.

The `explore_` functions return figures with sliders, for a notebook or a report.
"""

from ._audit import plot_audit
from ._benefit import plot_benefit, plot_model_calibration
from ._boundaries import plot_example, plot_prototypes
from ._comparable import plot_explanation, plot_quarters, plot_steps
from ._data import plot_groups, plot_proxies
from ._explore import explore_cutoffs, explore_gap, explore_prototypes
from ._leakage import plot_certificates, plot_leakage, plot_transfer
from ._models import plot_differences, plot_discrimination, plot_flips, plot_rates
from ._path import plot_path
from ._policies import plot_effect, plot_moves, plot_policies, plot_price
from ._scores import plot_calibration, plot_cutoffs, plot_scores
from ._selection import plot_impact
from ._study import plot_consistency, plot_frontier, plot_selection, plot_sweep
from ._tests import plot_ks, plot_n2, plot_test

__all__ = [
    "explore_cutoffs",
    "explore_gap",
    "explore_prototypes",
    "plot_audit",
    "plot_benefit",
    "plot_calibration",
    "plot_certificates",
    "plot_consistency",
    "plot_cutoffs",
    "plot_differences",
    "plot_discrimination",
    "plot_effect",
    "plot_example",
    "plot_explanation",
    "plot_flips",
    "plot_frontier",
    "plot_groups",
    "plot_impact",
    "plot_ks",
    "plot_leakage",
    "plot_model_calibration",
    "plot_moves",
    "plot_n2",
    "plot_path",
    "plot_policies",
    "plot_price",
    "plot_prototypes",
    "plot_proxies",
    "plot_quarters",
    "plot_rates",
    "plot_scores",
    "plot_selection",
    "plot_steps",
    "plot_sweep",
    "plot_test",
    "plot_transfer",
]
