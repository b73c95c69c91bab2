"""Draw a page's mathematics as outlines, which need no script and none of the reader's fonts."""

import re
import threading
from html import escape
from xml.etree import ElementTree

from ziamath.config import config
from ziamath.zmath import Latex

_SIZE = 18  # of the mathematics, in pixels, beside text of 16.5
_PARTS = re.compile(
    r"(?P<code>^(?P<fence>```|~~~).*?^(?P=fence)|`[^`\n]+`)"
    r"|\$\$(?P<display>.+?)(?:\\tag\{(?P<number>[\d.]+)\})?\s*\$\$"
    r"|(?<![\\\w])\$(?P<inline>[^$\s](?:[^$\n]*[^$\s])?)\$(?!\d)(?P<stop>[.,:;)]?)",
    re.S | re.M,
)
_ONE_AT_A_TIME = threading.Lock()  # ziamath reads its font from one open file
config.svg2 = False  # plain paths: no two formulas share an id
config.precision = 2


def _svg(tex: str, *, inline: bool) -> str:
    # ziamath's own hat is too wide.
    narrow = re.sub(r"\\hat ?(\w|\{\w\})", r"\\overset{\\text{^}}{\1}", tex)
    with _ONE_AT_A_TIME:
        drawn = Latex(narrow, size=_SIZE, inline=inline).svgxml()
    _, top, width, height = map(float, drawn.attrib["viewBox"].split())
    style = f"width: {width / 16.5:.3f}em; vertical-align: {-(top + height) / 16.5:.3f}em"
    paths = "".join(ElementTree.tostring(one, encoding="unicode") for one in drawn)
    label = escape(" ".join(tex.split()))
    label = label.replace("|", "&#124;")  # a bar would end a table's cell
    return (
        f'<svg role="img" aria-label="{label}" viewBox="{drawn.attrib["viewBox"]}" '
        f'style="{style}" fill="currentColor">{paths}</svg>'
    )


def drawn(markdown: str) -> str:
    def one(found: re.Match[str]) -> str:
        if found["code"]:
            return found[0]
        if found["inline"]:  # a full stop stays on its formula's line
            svg = _svg(found["inline"], inline=True)
            return f'`<span class="maths">{svg}{found["stop"]}</span>`{{=html}}'
        number = ""
        if found["number"]:
            number = f'<span class="number">({found["number"]})</span>'
        svg = f'<span class="maths">{_svg(found["display"], inline=False)}</span>'
        return f'`<span class="equation">{svg}{number}</span>`{{=html}}'

    return _PARTS.sub(one, markdown)
