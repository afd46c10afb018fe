"""Settings for measuring voice and face."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from extract.block import Block


class VoiceSettings(Block):
    """How the voice is measured."""

    backend: Literal["opensmile", "none"] = "opensmile"
    """opensmile, or none to leave the voice out."""

    version: Literal["v02", "v01b", "v01a"] = "v02"
    """The version of eGeMAPS: v02, v01b, or v01a (the paper's)."""

    tables: Path | None = None
    """Voice features extracted elsewhere, used instead of the clips' sound: a folder of files, or one table."""

    encoder: str | None = Field(default=None, min_length=1)
    """The hub name or folder of a speech model for learned features, such as openai/whisper-base."""

    @model_validator(mode="after")
    def _encoder_needs_sound(self) -> Self:
        if self.encoder and (self.tables or self.backend == "none"):
            other = "tables are read instead" if self.tables else "backend is none"
            raise ValueError(f"encoder needs the clips' sound, but {other}. Change one of the two.")
        return self


class FaceSettings(Block):
    """How the face is measured."""

    backend: Literal["pyfeat", "mesh", "none"] = "pyfeat"
    """pyfeat (Action Units), mesh (fast, offline geometric measures), or none to leave the face out."""

    weights: Path | None = None
    """A folder with py-feat's two files of weights; null downloads them from huggingface.co."""

    tables: Path | None = None
    """OpenFace or py-feat output, used instead of the clips' video: a folder of files, or one table."""

    min_confidence: float = Field(default=0.8, ge=0, le=1)
    """The least confidence of a usable frame in OpenFace files (the paper used 0.98)."""

    frame_rate: float | None = Field(default=None, gt=0, le=1000)
    """Frames per second of the videos behind py-feat tables, which hold no times; null leaves movement out."""
