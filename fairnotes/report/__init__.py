"""Reports: papermill runs the template notebooks for each dataset, and Quarto renders them."""

from ._api import build_report
from ._errors import ReportError
from ._page import Page

__all__ = ["Page", "ReportError", "build_report"]
