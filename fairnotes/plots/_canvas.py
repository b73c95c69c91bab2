"""What all figures share: style, colours, alt text, and dots with intervals."""

import base64
import gc
import io
import math
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from copy import deepcopy
from functools import partial, wraps
from itertools import cycle, pairwise
from textwrap import fill
from typing import Any, ParamSpec

import matplotlib as mpl
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager, get_font_names
from matplotlib.lines import Line2D
from matplotlib.ticker import FixedLocator, FuncFormatter, MaxNLocator
from PIL import Image

from .._base.files import FONT, FONTS
from .._base.frames import separate
from .._base.tables import records
from .._base.words import group_name, listing, missing
from ..data import Dataset
from ._heading import Heading
from ._labels import label as label

INK = "#1c2733"
# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
_GROUP_COLOURS = ["#D55E00", "#0072B2", "#009E73", "#CC79A7"]
MOST_COLOURS = len(_GROUP_COLOURS)
MODEL_COLOURS = {"blind": "#59636e", "aware": "#882255", "split": "#2a9d8f"}
_OTHER_COLOURS = ["#332288", "#CC6677", "#117733", "#AA4499", "#88CCEE", "#661100"]
FAINT = {"alpha": 0.4, "size": 4, "jitter": False, "legend": False}
for _file in FONTS.glob("*.otf"):
    fontManager.addfont(_file)
# For scripts that Inter and DejaVu lack, where one of these is installed.
_FALLBACKS = ["Noto Sans CJK JP", "Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS"]
_STYLE = {
    "font.family": [
        FONT,
        "DejaVu Sans",
        *(font for font in _FALLBACKS if font in get_font_names()),
    ],
    "font.size": 10.5,
    "axes.titlesize": 10.5,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # or else matplotlib measures every axis again, to place the title
    "axes.labelsize": 10,
    "axes.edgecolor": "#c9d1d9",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.constrained_layout.h_pad": 0.07,
    "grid.color": "#e8ecf0",
    "text.color": INK,
}


_DPI = 180
_COMPRESSION = 3  # for flat colours, the usual 6 takes much longer and saves 2% of the bytes
PHONE_VARIABLE = "FAIRNOTES_PHONE_FIGURES"
_FOR_PHONE = ContextVar("drawing for a phone", default=False)
TITLE_WIDTH = 28  # the letters that fit above a panel, on a phone or in one of two columns
_LONGEST_AT_A_MARK = 24  # a longer name would run out of the figure
_LINE_SPACING = 1.4  # in font sizes
# In inches:
_WIDTH = 6.6
_PHONE_WIDTH = 4.2
_BETWEEN_LABELS = 0.07
_AROUND_A_PANEL = 0.14
_LINE_BESIDE_A_PANEL = 0.2  # of its title, its ticks or its axis's name
_Arguments = ParamSpec("_Arguments")
_PAST_ALL = 1.001  # a tick from here on is beyond 100%, even allowing for rounding


def for_phone() -> bool:
    """Return whether the figure is being drawn for a phone: narrow, its panels in a column."""
    return _FOR_PHONE.get()


def _png(figure: Figure) -> str:
    """Return the image in base 64. `savefig` would draw a figure that lays itself out twice."""
    if PHONE_VARIABLE in os.environ:  # a site's kernel draws dozens of figures in a row
        gc.collect()  # a figure refers to itself, so the last one still holds its pixels
    own_dpi = figure.dpi
    own_canvas = figure.canvas
    try:
        figure.set_dpi(_DPI)
        drawing: Any = FigureCanvasAgg(figure)
        drawing.draw()
    finally:
        figure.set_dpi(own_dpi)
        figure.set_canvas(own_canvas)
    opaque = Image.fromarray(np.asarray(drawing.buffer_rgba())).convert("RGB")
    buffer = io.BytesIO()
    opaque.save(buffer, "png", dpi=(_DPI, _DPI), compress_level=_COMPRESSION)
    return base64.b64encode(buffer.getvalue()).decode()


class _DescribedFigure(Figure):
    """A figure with alt text, which shows in a notebook without pyplot."""

    alt = ""
    heading: Heading
    panels_height: float
    redraw: Callable[[], Figure] | None = None

    def _narrowed(self) -> Figure:
        """Return a copy for phones of a figure that cannot be drawn again, such as a sketch."""
        figure = deepcopy(self)
        panels = [ax for ax in figure.axes if ax.get_subplotspec() and ax.get_navigate()]
        rows, *_ = panels[0].get_subplotspec().get_geometry()  # type: ignore[union-attr]
        grid = figure.add_gridspec(len(panels))
        for place, ax in enumerate(panels):
            ax.set_subplotspec(grid[place])
        # Drop the old heading from the lists, because `remove` would act on the original.
        figure.legends = [key for key in figure.legends if key.get_in_layout()]
        figure.texts = figure.texts[:1]
        figure.set_figwidth(_PHONE_WIDTH)
        with _styled():
            _wrap_labels(figure)
            figure.heading.draw(figure, 0.4 + len(panels) * (self.panels_height - 0.4) / rows)
        return figure

    def bundle(self, *, phone: bool) -> tuple[dict[str, str], dict[str, Any]]:
        image = {"alt": self.alt, "width": round(100 * self.get_figwidth())}
        if phone:
            token = _FOR_PHONE.set(True)
            try:
                image["phone"] = _png((self.redraw or self._narrowed)())
            finally:
                _FOR_PHONE.reset(token)
        return {"image/png": _png(self)}, {"image/png": image}

    def _repr_mimebundle_(self, **_: object) -> tuple[dict[str, str], dict[str, Any]]:
        return self.bundle(phone=PHONE_VARIABLE in os.environ)


def redrawable(plot: Callable[_Arguments, Figure]) -> Callable[_Arguments, Figure]:
    """Let a report draw this figure a second time for phones, on which its text would be tiny."""

    @wraps(plot)
    def drawn(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> Figure:
        figure: Any = plot(*args, **kwargs)
        figure.redraw = partial(plot, *args, **kwargs)
        return figure  # type: ignore[no-any-return]

    return drawn


@contextmanager
def _styled() -> Iterator[None]:
    with sns.axes_style("whitegrid"), mpl.rc_context(_STYLE):  # type: ignore[arg-type]
        yield


def _wrap_labels(figure: Figure) -> None:
    for ax in figure.axes:
        ax.set_xlabel(fill(ax.get_xlabel(), 30))
        ax.set_title(
            "\n".join(fill(line, TITLE_WIDTH) for line in ax.get_title("left").splitlines())
        )


def _height_of_rows(ax: Axes) -> float:
    """Return the inches that a panel needs so that the labels of its rows do not meet.

    It counts lines, because measuring them would take as long as drawing the figure.
    """
    if not isinstance(ax.yaxis.get_major_locator(), FixedLocator):
        return 0.0
    places = ax.get_yticks().tolist()
    if not places or ax.get_yscale() != "linear":
        return 0.0
    names = ax.yaxis.get_major_formatter().format_ticks(places)
    font_size = float(ax.yaxis.get_major_ticks(1)[0].label1.get_fontsize())
    line_height = _LINE_SPACING * font_size / 72
    heights = [line_height * len(name.splitlines()) for name in names]
    bottom, top = ax.get_ylim()
    needed = max(heights)
    rows = sorted(dict(zip(places, heights, strict=True)).items())
    for (place, height), (next_place, next_height) in pairwise(rows):
        share_of_axis = (next_place - place) / abs(top - bottom)
        distance = (height + next_height) / 2 + _BETWEEN_LABELS
        needed = max(needed, distance / share_of_axis)
    return needed


def _height_around(ax: Axes) -> float:
    """Return the inches that a panel's title and horizontal axis take."""
    n_lines = len(ax.get_title("left").splitlines()) + len(ax.get_xlabel().splitlines())
    if not isinstance(ax.xaxis.get_major_locator(), FixedLocator) or len(ax.get_xticks()):
        n_lines += 1
    return _AROUND_A_PANEL + _LINE_BESIDE_A_PANEL * n_lines


def _height_for_labels(panels: list[Axes]) -> float:
    """Return the least height of a row of panels, in inches, at which their labels fit."""
    return max(map(_height_of_rows, panels)) + max(map(_height_around, panels))


@contextmanager
def canvas(
    title: str, alt: str, panels: int, *, height: float, columns: int = 2, shows: str = ""
) -> Iterator[tuple[Figure, list[Axes]]]:
    """Yield a figure whose `title` states its finding, and its panels.

    `height` is that of one row of panels. It grows where the labels of their rows need more.
    """
    columns = 1 if for_phone() else min(columns, panels)
    rows = math.ceil(panels / columns)
    width = _PHONE_WIDTH if for_phone() else _WIDTH
    with _styled():
        figure = _DescribedFigure(figsize=(width, 0.4 + rows * height), layout="constrained")
        sentence = title if title.endswith("?") else f"{title}."
        figure.alt = f"{sentence} {alt}"
        figure.heading = Heading(title, [shows] if shows else [])
        figure.panels_height = figure.get_figheight()
        axes = [figure.add_subplot(rows, columns, 1 + place) for place in range(panels)]
        yield figure, axes
        if for_phone():
            _wrap_labels(figure)
        figure.panels_height = max(figure.panels_height, rows * _height_for_labels(axes))
        figure.heading.draw(figure, figure.panels_height)


def at_the_mark(ax: Axes, text: str, x: float, y: float, colour: str = INK) -> None:
    """Write a label just to the right of a mark."""
    style: dict[str, Any] = {"va": "center", "size": 8.5, "color": colour}
    ax.annotate(
        text, (x, y), (5, 0), textcoords="offset points", annotation_clip=False, **style
    )


def group_colours(groups: Iterable[object]) -> dict[str, str]:
    """Return a colour for each group's name. It depends only on which groups there are."""
    names = sorted(set(map(group_name, groups)))
    colours = _GROUP_COLOURS if len(names) <= MOST_COLOURS else [INK]
    return dict(zip(names, cycle(colours)))


def colours_of(names: Iterable[str], known: Mapping[str, str]) -> dict[str, str]:
    """Return the colours of models or methods. Those that a user brought get spare ones."""
    spare = cycle(_OTHER_COLOURS)
    return {name: known.get(name) or next(spare) for name in dict.fromkeys(names)}


def two_features(data: Dataset) -> tuple[pd.DataFrame, Any]:
    """Return a table's two features, and the name of each person's group."""
    features, chosen = separate(data.X, data.sensitive)
    if features.shape[1] != 2 or features.select_dtypes("number").shape[1] != 2:
        raise ValueError(f"This plot needs two numeric features, not {listing(features)}.")
    return features, np.array([group_name(row) for row in chosen.itertuples(index=False)])


def dots(
    ax: Axes,
    table: pd.DataFrame,
    x: str,
    y: str,
    hue: str,
    colours: Mapping[str, str],
    *,
    floor: str | None = None,
    plain: bool = True,
    say: Callable[[float], str] | None = None,
    name_hues: bool = False,
) -> None:
    """Draw a dot at `x` and a line from `low` to `high`: a row per `y`, a colour per `hue`.

    `say` writes each dot's value beside it. With `name_hues`, the first row also says whose it is.
    """
    names = table[y].map(group_name)
    hues = table[hue].map(group_name)
    rows = list(names.unique())
    longest_hue = max(map(len, colours), default=0)
    names_fit = not for_phone() and longest_hue <= _LONGEST_AT_A_MARK
    marks: dict[tuple[str, str], Any] = {}
    for name, hue_name, record in zip(names, hues, records(table), strict=True):
        marks.setdefault((name, hue_name), record)
    for place, name in enumerate(rows):
        present = [hue_name for hue_name in colours if (name, hue_name) in marks]
        step = 0.8 / len(present)
        for slot, hue_name in enumerate(present):
            at = place - 0.4 + step * (slot + 0.5)
            row = marks[name, hue_name]
            colour = colours[hue_name]
            if np.isnan(row[x]):
                style: dict[str, Any] = {"color": colour, "va": "center", "size": 8}
                ax.text(0.02, at, missing(row[x]), transform=ax.get_yaxis_transform(), **style)
                continue
            if floor:
                ax.barh(at, row[floor], height=0.85 * step, color="#dfe4ea", linewidth=0)
            ax.plot([row["low"], row["high"]], [at, at], color=colour, linewidth=2)
            ax.plot(row[x], at, "o", color=colour, markeredgecolor="white", zorder=5)
            if say:
                text = say(row[x])
                if name_hues and names_fit and place == 0:
                    text += f"  {label(hue_name)}"
                at_the_mark(ax, text, np.fmax(row[x], row["high"]), at, colour)
    if name_hues and not names_fit:
        legend(ax.figure, colours)
    if say:
        left, right = ax.get_xlim()
        ax.set_xlim(left, right + 0.2 * (right - left))
    _name_the_rows(ax, [label(row, width=18) for row in rows] if plain else rows)


def _name_the_rows(ax: Axes, rows: list[str]) -> None:
    """Label a panel's rows from the top down, with a faint line between each two."""
    ax.set_yticks(range(len(rows)), rows)
    ax.set(ylim=(len(rows) - 0.5, -0.5), ylabel="")
    ax.yaxis.grid(False)
    for place in range(1, len(rows)):
        ax.axhline(place - 0.5, color="#e8ecf0", linewidth=0.8, zorder=0)


def label_rows_once(panels: list[Axes]) -> None:
    """Take the rows' names off the right one of two columns of panels. A phone has one column."""
    if for_phone():
        return
    for ax in panels[1::2]:
        ax.set_yticks([])


def _hundredths(ax: Axes, title: str, xlabel: str, unit: str) -> None:
    """Label the horizontal axis in hundredths. Adding 0.0 turns a negative zero into 0."""
    ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    ax.xaxis.set_major_formatter(
        FuncFormatter(lambda x, _: f"{round(100 * x, 6) + 0.0:g}{unit}".replace("-", "−"))
    )
    ax.set(title=title, xlabel=xlabel, ylabel="")


def percent_axis(ax: Axes, title: str, xlabel: str = "") -> None:
    """Label the horizontal axis in per cent."""
    _hundredths(ax, title, xlabel, "%")


def _share_tick(share: float, _position: object) -> str:
    if not 0 <= share < _PAST_ALL:
        return ""
    return f"{round(100 * share, 6) + 0.0:g}%"


def share_axis(ax: Axes, title: str, xlabel: str = "") -> None:
    """Label the horizontal axis from 0% to 100%, and leave any room beyond that unlabelled."""
    percent_axis(ax, title, xlabel)
    ax.xaxis.set_major_formatter(_share_tick)


def points_axis(ax: Axes, title: str, xlabel: str = "Gap, in percentage points") -> None:
    """Label the horizontal axis in percentage points."""
    _hundredths(ax, title, xlabel, "")


def plain_axis(ax: Axes, title: str, xlabel: str = "") -> None:
    """Label the horizontal axis in plain numbers: for a ratio, or the user's own unit."""
    ax.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    ax.xaxis.set_major_formatter(
        FuncFormatter(lambda x, _: f"{round(x, 9) + 0.0:,.10g}".replace("-", "−"))
    )
    ax.set(title=title, xlabel=xlabel, ylabel="")


def legend(figure: Any, colours: Mapping[str, str], note: str | None = None) -> None:
    """Put a key above the panels, for colours that cannot be named at their marks."""
    heading = figure.heading
    heading.handles = [
        Line2D([], [], color=colour, marker="o", ls="") for colour in colours.values()
    ]
    heading.names = [label(name, width=46 if for_phone() else 76) for name in colours]
    # matplotlib leaves a name out of the key if it starts with an underscore.
    heading.names = [re.sub("^_", " ", name) for name in heading.names]
    if note:
        heading.shows.append(note)


def add_to_legend(figure: Any, mark: Line2D, name: str) -> None:
    """Add a mark that is no coloured dot to the key that `legend` began."""
    figure.heading.handles.append(mark)
    figure.heading.names.append(label(name))
