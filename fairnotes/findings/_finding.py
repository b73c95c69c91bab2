"""A sentence about a result, and whether it claims a difference."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    """A sentence or two about one result.

    Attributes
    ----------
    topic : str
        What it is about, such as "ks_test", "blind", "split" or "flips".
    text : str
        Plain text.
    detected : bool
        Whether it claims a difference that chance does not explain.
    brief : str
        The same without technical terms, where `text` has any.

    Examples
    --------
    >>> import fairnotes as fn
    >>> data = fn.make_example("boundary", random_state=0)
    >>> [finding] = fn.findings.describe(fn.ks_test(data.X, data.y, sensitive="group"))
    >>> finding.topic, finding.detected
    ('ks_test', True)
    """

    topic: str
    text: str
    detected: bool = False
    brief: str = ""

    def __str__(self) -> str:
        return self.text
