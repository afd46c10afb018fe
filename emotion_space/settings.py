"""Settings for the shared emotion space."""

from pathlib import Path

from extract.block import Block


class SpaceSettings(Block):
    """The shared emotion space."""

    terms: Path | None = None
    """A table of emotion terms that adds to the built-in ones, or replaces them."""
