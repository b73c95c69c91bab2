"""Small pieces of English for messages and sentences."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

WARNING = "Warning: "  # starts a note that the summary repeats
RATE_TITLES = {
    "base_rate": "Base rate",
    "selection_rate": "Predicted positive",
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "false_positive_rate": "False positive rate",
    "false_omission_rate": "False omission rate",
}


def listing(items: Iterable[object], *, most: int = 8) -> str:
    """Items with commas between them, cut short after `most`."""
    words = [str(item) for item in items]
    rest = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(words[:most]) + rest


def suggest(word: object, choices: Iterable[object]) -> str:
    """A sentence that offers the nearest choices, with a leading space; or nothing."""
    known = {str(choice).casefold(): choice for choice in choices}
    near = get_close_matches(str(word).casefold(), known, n=2)
    return f" Did you mean {' or '.join(repr(known[key]) for key in near)}?" if near else ""


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def group_name(label: object) -> str:
    """A group's label as text. An intersection's label is a tuple."""
    return " & ".join(map(str, label)) if isinstance(label, tuple) else str(label)


def percent(share: float) -> str:
    return "undefined" if share != share else f"{share:.1%}"


def points(difference: float, *, signed: bool = False) -> str:
    """A difference of two shares, as a number of percentage points."""
    rounded = round(100 * difference, 1) + 0.0  # adding zero turns -0.0 into 0.0
    return format(rounded, "+.1f" if signed else ".1f").replace("-", "−")


def pvalue_text(pvalue: float) -> str:
    return "< 0.001" if pvalue < 0.001 else f"{pvalue:.3f}"


def quoted(label: object) -> str:
    return f"“{group_name(label)}”"


def joined(words: Sequence[str]) -> str:
    """Words as in a sentence: a, b and c."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
