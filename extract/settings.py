"""Settings for finding clips and turning their measurements into features."""

from pathlib import Path
from typing import Literal

from extract.block import Block


class CorpusSettings(Block):
    """Where the clips are, and who portrays what in them."""

    folder: Path | None = None
    """The folder of videos or sound files; subfolders are searched too."""

    layout: Literal["gemep", "ravdess", "crema-d"] | None = None
    """A known naming scheme: gemep, ravdess or crema-d."""

    pattern: str | None = None
    """Your own naming scheme, such as '{actor}/{emotion}_{take}'."""

    manifest: Path | None = None
    """A table (CSV or xlsx) with the columns clip, actor and emotion; further columns travel with the clip."""

    synthetic: bool = False
    """True for generated clips, so that every score is marked as saying nothing about people."""


class FeatureSettings(Block):
    """Which features each clip gets."""

    extended: bool = True
    """Add movement, head pose, gaze and facial geometry to the paper's features."""

    require_both: bool = False
    """Set aside the clips that lack voice or face, as the paper did."""
