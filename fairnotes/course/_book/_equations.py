"""Numbers for equations. A chapter writes `$$...$$ {#eq-name}`, and cites it as `@eq-name`."""

import re
from collections.abc import Mapping

LABEL = r"\{#eq-([\w-]+)\}"


def numbered(text: str, equations: Mapping[str, tuple[str, str]], file: str) -> str:
    """Markdown that Jupyter can show. `equations` has each label's number and file."""

    def cite(found: re.Match[str]) -> str:
        number, home = equations[found[2]]
        words = f"{found[1]}quation {number}"
        return words if home == file else f"[{words}]({home})"

    text = re.sub(rf"\$\$ *{LABEL}", lambda one: rf" \tag{{{equations[one[1]][0]}}}$$", text)
    return re.sub(r"@([Ee])q-([\w-]*\w)", cite, text)
