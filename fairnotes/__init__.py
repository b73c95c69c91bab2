"""Does a sensitive attribute matter in a table, and what does ignoring or using it cost?

The public interface is the names below, and those in the ``__all__`` of `fairnotes.plots`,
`fairnotes.findings` and `fairnotes.report`. Other names in the modules serve the chapters.
"""

from .comparison import Comparison, compare_models
from .complexity import n2, n2_test
from .data import Dataset, load_dataset, read_table
from .distributions import energy_test, ks_test, multivariate_ks_test
from .encoding import TableEncoder
from .examples import make_example
from .inference import GroupTestResult
from .metrics import Audit, audit, discrimination, group_rates, make_fairness_scorer
from .proxies import find_proxies
from .split import GroupSplitClassifier

__version__ = "0.1.0"

__all__ = [
    "Audit",
    "Comparison",
    "Dataset",
    "GroupSplitClassifier",
    "GroupTestResult",
    "TableEncoder",
    "audit",
    "compare_models",
    "discrimination",
    "energy_test",
    "find_proxies",
    "group_rates",
    "ks_test",
    "load_dataset",
    "make_example",
    "make_fairness_scorer",
    "multivariate_ks_test",
    "n2",
    "n2_test",
    "read_table",
]


def __getattr__(name: str) -> object:
    """Load `plots`, `findings` and `report` on first use. Two of them import slow libraries."""
    if name in ("plots", "findings", "report"):
        from importlib import import_module

        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
