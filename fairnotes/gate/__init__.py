"""The gate at a report's exit: which of the figures that were computed may be published."""

from ._gate import Gate
from ._inquiry import GatedInquiry

__all__ = ["Gate", "GatedInquiry"]
