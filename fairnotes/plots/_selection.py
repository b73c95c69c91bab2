"""Figures of who is selected."""

from matplotlib.figure import Figure

from .._base.nouns import Nouns
from .._base.tables import records
from .._base.words import group_name, listing, ratio
from ..findings import _titles
from ..selection import SelectionAudit
from ._canvas import canvas, dots, group_colours, label, redrawable

_MOST_ROWS = 20


@redrawable
def plot_impact(result: SelectionAudit, /, *, nouns: Nouns | None = None) -> Figure:
    """Each group's impact ratio with its interval, beside the four-fifths mark.

    Examples
    --------
    >>> import fairnotes as fn
    >>> data = fn.load_dataset("compas")
    >>> result = fn.selection_audit(data.decisions, sensitive_features=data.X["race"])
    >>> figure = fn.plots.plot_impact(result)
    """
    nouns = nouns or Nouns()
    table = result.table.assign(group=list(map(group_name, result.table.index)))
    colours = group_colours(table["group"])
    table = table.nlargest(_MOST_ROWS, "n")
    table = table.sort_values("impact_ratio", ascending=False, kind="stable")
    right = (
        min(
            max(1.0, table["high"].max(), table["impact_ratio"].max()),
            2 * max(1.0, table["impact_ratio"].max()),
        )
        + 0.04
    )
    table["high"] = table["high"].clip(upper=right)
    rows = table[["group", "n"]].to_numpy()
    names = [f"{label(name, width=22)}\n{n:,} {label(nouns.people)}" for name, n in rows]
    table["row"] = range(len(table))  # two names may read alike once they are cut short
    told = [f"{row['group']} {ratio(row['impact_ratio'])}" for row in records(table)]
    alt = f"Impact ratios: {listing(told, most=20)}."
    title, whom = (
        _titles.of_impact(result, nouns),
        "not " * (not result.favourable) + nouns.action,
    )
    shows = (
        f"Each group's share who are {whom}, divided by that of {nouns.group(result.reference)}"
    )
    with canvas(title, alt, 1, height=0.7 + 0.46 * len(table), shows=shows) as (figure, [ax]):
        dots(ax, table, "impact_ratio", "row", "group", colours, say=ratio)
        ax.set_yticks(range(len(table)), names, size=9)
        ax.axvline(0.8, color="#59636e", linestyle="--", linewidth=1)
        ax.text(
            0.8, 1.03, "four fifths", transform=ax.get_xaxis_transform(), ha="center", size=9
        )
        some = f"\n(the {_MOST_ROWS} largest groups)" * (len(result.table) > _MOST_ROWS)
        ax.set_xlabel(f"Impact ratio, with its {result.confidence:.0%} interval{some}")
        ax.set_xlim(0, 1.1 * right)
    return figure
