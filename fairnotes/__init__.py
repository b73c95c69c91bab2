"""Does a sensitive attribute matter in a table, and what does ignoring, using or hiding it cost?

The public interface is the names below, and those in the ``__all__`` of `fairnotes.plots`,
`fairnotes.findings`, `fairnotes.report` and `fairnotes.course`. Other names may change.
"""

from ._core.errors import UnsuitableData
from ._core.results.analysis import Analysis
from ._core.results.effect import Effect
from ._core.results.policies import Policies, Price
from ._core.results.scores import ScoreAudit
from ._core.results.selection import SelectionAudit
from .analysis import analyse
from .balanced import BalancedCodes
from .baselines import FairNaiveBayes, PrejudiceRemover
from .certificate import Certificate, certify
from .comparison import Comparison, compare_models
from .complexity import n2, n2_test
from .data import Dataset, load_dataset, read_table
from .distributions import energy_test, ks_test, multivariate_ks_test
from .effect import attribute_effect
from .encoding import TableEncoder
from .examples import make_example
from .inference import GroupTestResult
from .lfr import LFRClassifier
from .metrics import Audit, audit, discrimination, group_rates, make_fairness_scorer
from .neighbours import consistency
from .policies import compare_policies
from .probes import Leakage, Transfer, leakage, transfer
from .proxies import find_proxies
from .scores import score_audit
from .selection import selection_audit
from .split import GroupSplitClassifier
from .study import Study, lfr_study
from .thresholds import FairThresholdClassifier

__version__ = "0.2.0"

__all__ = [
    "Analysis",
    "Audit",
    "BalancedCodes",
    "Certificate",
    "Comparison",
    "Dataset",
    "Effect",
    "FairNaiveBayes",
    "FairThresholdClassifier",
    "GroupSplitClassifier",
    "GroupTestResult",
    "LFRClassifier",
    "Leakage",
    "Policies",
    "PrejudiceRemover",
    "Price",
    "ScoreAudit",
    "SelectionAudit",
    "Study",
    "TableEncoder",
    "Transfer",
    "UnsuitableData",
    "analyse",
    "attribute_effect",
    "audit",
    "certify",
    "compare_models",
    "compare_policies",
    "consistency",
    "discrimination",
    "energy_test",
    "find_proxies",
    "group_rates",
    "ks_test",
    "leakage",
    "lfr_study",
    "load_dataset",
    "make_example",
    "make_fairness_scorer",
    "multivariate_ks_test",
    "n2",
    "n2_test",
    "read_table",
    "score_audit",
    "selection_audit",
    "transfer",
]


def __getattr__(name: str) -> object:
    """Load these modules on first use, because they import slow libraries."""
    if name in ("plots", "findings", "report", "course"):
        from importlib import import_module

        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
