"""Settings for finding clips and turning their measurements into features."""

from pathlib import Path
from typing import Literal, Self

from pydantic import model_validator

from extract.block import Block
from extract.layouts import compile_pattern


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

    @model_validator(mode="after")
    def _check_pattern(self) -> Self:
        if self.pattern is not None:
            if self.layout:
                raise ValueError("layout and pattern are both set. Keep the one that describes your files' names.")
            fields = compile_pattern(self.pattern).groupindex
            if (lacking := [name for name in ("actor", "emotion") if name not in fields]) and not self.manifest:
                raise ValueError(f"the pattern '{self.pattern}' has no {{{lacking[0]}}}. Add it, or give a manifest.")
        return self


class FeatureSettings(Block):
    """Which features each clip gets."""

    extended: bool = True
    """Add movement, head pose, gaze, facial geometry and melody to the paper's features."""

    require_both: bool = False
    """Set aside the clips that lack voice or face, as the paper did."""
