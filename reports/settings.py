"""Settings for the report and its figures."""

from extract.block import Block


class ReportSettings(Block):
    """The report and its figures."""
