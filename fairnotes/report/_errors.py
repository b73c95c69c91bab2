"""How a build fails."""


class ReportError(RuntimeError):
    """A report could not be built, in whole or in part. The message says what was kept."""
