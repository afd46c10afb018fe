"""Settings for holding actors out, and for scoring the predictions made for them."""

from typing import Self

from pydantic import Field, model_validator

from extract.block import Block


class FoldSettings(Block):
    """Which actors are held out together."""

    groups: list[list[str | int]] | None = None
    """Your own groups of actors, such as [['01', '02'], ['03', '04'], ['05', '06']]."""

    count: int | None = Field(None, ge=3)
    """How many groups to form; null forms five, or fewer if only then each holds every emotion."""

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.groups and self.count:
            raise ValueError("groups and count both say how to divide the actors. Set one of them to null.")
        return self


class ScoreSettings(Block):
    """Intervals and tests."""

    confidence: float = Field(0.95, gt=0.5, lt=1)
    """The level of the intervals."""

    permutations: int = Field(999, ge=19)
    """How often labels are shuffled within actors to test a score against chance."""

    by: list[str] | None = None
    """Manifest columns to give scores by, such as [sex]; null takes each column with at most 12 values."""
