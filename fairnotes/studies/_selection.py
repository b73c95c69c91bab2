"""An analysis's audits of selection: of each sensitive column alone, and of all together."""

from .._base.errors import UnsuitableData
from .._base.words import group_name
from ..data import Dataset
from ..data._admission import Admitted
from ..selection import SelectionAudit, selection_audit
from . import _scope as scope
from ._reference import Reference


def audited_tables(admitted: Admitted) -> dict[str, Dataset]:
    """Return everyone who has a decision: under the name of each column, and under those of all."""
    if admitted.audited is None:
        raise UnsuitableData("An audit of selection needs decisions or scores.")
    return admitted.by_column | {group_name(tuple(admitted.audited.X)): admitted.audited}


def selection_audits(admitted: Admitted, reference: Reference) -> dict[str, SelectionAudit]:
    """Return an audit under the name of each column, and one under the names of all.

    They count everyone who has a decision. Scores that have no cut-off are cut above the median.
    """
    tables = audited_tables(admitted)
    audits = {}
    for name, people in tables.items():
        if len(scope.groups_of(people).labels) > 1:
            audits[name] = selection_audit(
                people.decisions,
                sensitive_features=people.X,
                sample_weight=people.weights,
                clusters=people.clusters,
                reference=reference.in_table(name, admitted),
                favourable=admitted.data.favourable is not False,
            )
    if not audits:
        scope.comparable(admitted.audited or admitted.data)  # it raises, and says why
    return audits
