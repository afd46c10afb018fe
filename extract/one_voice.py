"""The voice features of one clip, through the cache."""

from functools import partial
from pathlib import Path

import numpy as np

from extract.cache import Cache
from extract.errors import OK
from extract.outcome import Outcome
from extract.smile import measure_sound
from extract.voice_names import VOICED_ONLY


def smile_cache(version: str) -> Cache:
    modules = ["container", "sound", "smile", "smile_graph"]
    return Cache.of("opensmile", modules=modules, libraries=["av", "opensmile"], version=version)


def measure_one_voice(version: str, cache: Cache, path: Path) -> Outcome:
    found = cache.fetch(path, partial(measure_sound, version=version))
    seconds, voiced_share = found["seconds"].item(), np.isfinite(found["pitch"]).mean()
    features = dict(zip(found["names"].tolist(), found["functionals"].tolist(), strict=True), duration=seconds)
    if not voiced_share:
        features |= dict.fromkeys(VOICED_ONLY, np.nan)
    quality = {"status": OK, "digest": found["digest"].item(), "seconds": seconds, "voiced_share": voiced_share}
    contours = {name: found[name].astype("float32") for name in ("time", "loudness", "pitch")}
    return Outcome(quality | {"clipped_share": found["clipped_share"].item()}, features, contours)
