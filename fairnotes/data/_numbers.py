"""Numbers as people write them: 1,234.5 or 1.234,5, with currency and percent signs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

_CURRENCY = r"(?:US|R|A|C)?\$|[€£¥₹₩₽₺₪]|USD|EUR|GBP|CHF|JPY|INR|CAD|AUD|kr\.?|zł"
_SHAPE = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+−–])? ?(?P<before>{_CURRENCY})? ?(?P<inner>[-−])?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,'’ ]*[0-9])?\.?)(?P<power>[eE][-+]?[0-9]{1,3})?"
    rf" ?(?P<after>{_CURRENCY}|%)?(?(open)\)|(?P<trail>-)?)"
)
# A spreadsheet's accounting format writes 0 as "$ -", and -300 as "$ (300.00)".
_ACCOUNTING_ZERO = re.compile(rf"(?P<before>{_CURRENCY}) ?[-–—]|[-–—] ?(?P<after>{_CURRENCY})")
_ACCOUNTING_LOSS = re.compile(rf"^({_CURRENCY}) ?\(")
PLAIN = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")


def _grammar(decimal: str, thousands: str) -> re.Pattern[str]:
    in_threes = rf"[1-9]\d{{0,2}}(?:[{thousands}'’ ]\d{{3}})+"
    in_lakhs = r"[1-9]\d?(?:,\d\d)+,\d{3}" if thousands == "," else in_threes
    return re.compile(rf"(?:{in_threes}|{in_lakhs}|\d*)(?:[{decimal}]\d*)?")


_GRAMMARS = {".": _grammar(".", ","), ",": _grammar(",", ".")}


@dataclass(frozen=True, slots=True)
class Reading:
    """A text's value with a decimal point and with a decimal comma, where it has one."""

    point: float | None
    comma: float | None
    unit: str = ""


def read_number(text: str) -> Reading | None:
    if nothing := _ACCOUNTING_ZERO.fullmatch(text):
        return Reading(0.0, 0.0, nothing["before"] or nothing["after"])
    text = _ACCOUNTING_LOSS.sub(r"(\1", text)
    if not (parts := _SHAPE.fullmatch(text)):
        return None
    negative = (
        parts["open"] or parts["inner"] or parts["trail"] or parts["sign"] not in (None, "+")
    )
    values: list[float | None] = []
    for decimal, grammar in _GRAMMARS.items():
        digits = re.sub(rf"[^\d{decimal}]", "", parts["digits"]).replace(",", ".")
        fits = grammar.fullmatch(parts["digits"])
        values.append(
            float("-" * bool(negative) + digits + (parts["power"] or "")) if fits else None
        )
    if values == [None, None]:
        return None
    return Reading(values[0], values[1], parts["before"] or parts["after"] or "")


def decimal_marks(readings: Sequence[Reading]) -> set[str]:
    """The decimal marks that these numbers prove to be in use."""
    marks = {"." for one in readings if one.comma is None}
    return marks | {"," for one in readings if one.point is None}
