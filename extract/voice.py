"""The voice features of many clips, from their sound or from tables."""

from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd

from extract.block import Device
from extract.cache import Cache
from extract.encoder import encode_clips
from extract.measured import OK, Measured
from extract.media_settings import VoiceSettings
from extract.per_clip import Outcome, files_of, gather, left_out, measure_each
from extract.smile import measure_sound
from extract.sound import RATE
from extract.voice_names import VOICED_ONLY
from extract.weights import find_encoder


def measure_voice(clips: pd.DataFrame, settings: VoiceSettings, *, device: Device = "cpu") -> Measured:
    """`clips` is the index of clips."""
    if settings.backend == "none":
        return left_out(clips)
    if settings.tables:
        from extract.tables import voice_from_tables

        return voice_from_tables(clips)
    files = files_of(clips, "voice_file")
    if not files:
        return left_out(clips, "no sound file")
    encoder = find_encoder(settings.encoder) if settings.encoder else None
    outcomes = measure_each(partial(measure_one_voice, settings, smile_cache(settings)), files, label="Voice")
    source = {"name": "opensmile", "version": settings.version, "rate": str(RATE), "opensmile": version("opensmile")}
    voice = gather(clips, outcomes, source, absent="no sound file")
    if encoder is None:
        return voice
    learned = encode_clips({clip: files[clip] for clip in voice.features.index}, encoder, device)
    source |= {"encoder": encoder.name, "encoder_weights": encoder.digest}
    return replace(voice, features=voice.features.join(learned), source=source)


def smile_cache(settings: VoiceSettings) -> Cache:
    modules = ["container", "sound", "smile"]
    return Cache.of("opensmile", modules=modules, libraries=["av", "opensmile"], version=settings.version)


def measure_one_voice(settings: VoiceSettings, cache: Cache, path: Path) -> Outcome:
    found = cache.fetch(path, partial(measure_sound, version=settings.version))
    seconds, voiced_share = found["seconds"].item(), np.isfinite(found["pitch"]).mean()
    features = dict(zip(found["names"].tolist(), found["functionals"].tolist(), strict=True), duration=seconds)
    if not voiced_share:
        features |= dict.fromkeys(VOICED_ONLY, np.nan)
    quality = {"status": OK, "digest": found["digest"].item(), "seconds": seconds, "voiced_share": voiced_share}
    contours = {name: found[name].astype("float32") for name in ("time", "loudness", "pitch")}
    return Outcome(quality | {"clipped_share": found["clipped_share"].item()}, features, contours)
