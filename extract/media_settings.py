"""Settings for measuring voice and face."""

from pathlib import Path
from typing import Literal

from extract.block import Block


class VoiceSettings(Block):
    """How the voice is measured."""

    backend: Literal["opensmile", "none"] = "opensmile"
    """opensmile, or none to leave the voice out."""

    version: Literal["v02", "v01b", "v01a"] = "v02"
    """The version of eGeMAPS: v02, v01b, or v01a (the paper's)."""

    tables: Path | None = None
    """Voice features extracted elsewhere, used instead of the clips' sound: a folder of files, or one table."""

    encoder: str | None = None
    """The hub name or folder of a speech model for learned features, such as openai/whisper-base."""


class FaceSettings(Block):
    """How the face is measured."""

    backend: Literal["pyfeat", "mesh", "none"] = "pyfeat"
    """pyfeat (Action Units), mesh (fast, offline geometric measures), or none to leave the face out."""

    tables: Path | None = None
    """OpenFace or py-feat output, used instead of the clips' video: a folder of files, or one table."""

    min_confidence: float = 0.8
    """The least confidence of a usable frame in OpenFace files (the paper used 0.98)."""
