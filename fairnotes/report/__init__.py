"""Reports: papermill runs the template notebooks for each dataset, and Quarto renders them."""

import typing as _typing

from .._base import lazy as _lazy
from ._errors import ReportError

if _typing.TYPE_CHECKING:  # the command's flags are declared in this folder, and need neither
    from ._api import build_report
    from ._page import Page

__all__ = ["Page", "ReportError", "build_report"]

_HOMES = {"_api": ["build_report"], "_page": ["Page"]}


def __getattr__(name: str) -> object:
    return _lazy.load(__name__, name, _HOMES)


def __dir__() -> list[str]:
    return _lazy.names_in(__name__)
