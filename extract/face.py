"""The face features of many clips, from their video or from tables."""

import pandas as pd

from extract.block import Device
from extract.measured import Measured
from extract.media_settings import FaceSettings
from extract.per_clip import left_out


def measure_face(clips: pd.DataFrame, settings: FaceSettings, *, device: Device = "cpu") -> Measured:
    if settings.backend == "none":
        return left_out(clips)
    if settings.tables:
        from extract.tables import face_from_tables

        return face_from_tables(clips, min_confidence=settings.min_confidence, frame_rate=settings.frame_rate)
    raise NotImplementedError
