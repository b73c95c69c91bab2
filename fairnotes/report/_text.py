"""Users' text as Markdown that stays plain text.

Quarto runs HTML, mathematics, citations and shortcodes wherever it finds them. A numeric entity
defeats all of these in paragraphs and tables. Titles and attributes are read a second time, so
there the dangerous characters are replaced with ones that look like them.
"""

import re

import pandas as pd

_LOOKALIKES = str.maketrans('{}<>"\\', "❴❵‹›”＼")


def escape(value: object) -> str:
    """Text for a paragraph, a list item or a table cell."""
    text = " ".join(str(value).split())
    return re.sub(r"[^\w ]|_", lambda found: f"&#{ord(found[0])};", text)


def escape_title(value: object) -> str:
    """Text for a title, a menu entry or an attribute."""
    return escape(str(value).translate(_LOOKALIKES))


def table(rows: pd.DataFrame, *, markdown_first: bool = False) -> str:
    """A table that scrolls sideways on a narrow screen. Columns of figures align right."""

    def line(cells: list[str]) -> str:
        return f"| {' | '.join(cells)} |"

    text = rows.astype(object).fillna("").map(str)
    figures = [column.str.match(r"[-+−<\d]|undefined|$").all() for _, column in text.items()]
    lines = [
        line([escape(name) for name in text.columns]),
        line([":--", *("--:" if right else ":--" for right in figures[1:])]),
        *(
            line([first if markdown_first else escape(first), *map(escape, rest)])
            for first, *rest in text.itertuples(index=False)
        ),
    ]
    return "\n".join(["<div class='scroll'>", "", *lines, "", "</div>"])
