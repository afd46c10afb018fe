"""Settings for holding actors out, and for scoring the predictions made for them."""

from pydantic import Field

from extract.block import Block


class FoldSettings(Block):
    """Which actors are held out together."""

    groups: list[list[str | int]] | None = None
    """Your own groups of actors, such as [['01', '02'], ['03', '04'], ['05', '06']]."""

    count: int = Field(5, ge=3)
    """Without groups of your own: how many to form, each holding every emotion where that is possible."""


class ScoreSettings(Block):
    """Intervals and tests."""

    confidence: float = Field(0.95, gt=0.5, lt=1)
    """The level of the intervals."""

    permutations: int = Field(999, ge=19)
    """How often labels are shuffled within actors to test a score against chance."""
