"""Reports: papermill runs the template notebooks for each dataset, and Quarto renders them."""

from ._api import build_report
from ._errors import ReportError

__all__ = ["ReportError", "build_report"]
