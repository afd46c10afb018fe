"""eGeMAPS functionals and the loudness and pitch contours, from one pass of openSMILE."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from extract.cache import Arrays
from extract.errors import UserError
from extract.sound import RATE, read_sound

_STEP_SECONDS = 0.01
_PITCH_WINDOW_SECONDS = 0.06
_CONTOURS = ["Loudness_sma3", "F0semitoneFrom27.5Hz_sma3nz"]


def measure_sound(path: Path, version: str) -> Arrays:
    sound = read_sound(path)
    # openSMILE's own conversion wraps round at full scale.
    pcm = np.minimum(sound.samples * 32768, 32767).astype("<i2").tobytes()
    names, functionals, contours = run_egemaps(pcm, version)
    loudness, pitch = contours.T
    if not pitch.any():
        # openSMILE writes zeros for the pitch and formants of a whisper, which has none.
        functionals[["sma3nz" in name and "UV_" not in name for name in names]] = np.nan
    return {
        "names": names,
        "functionals": functionals,
        "time": sound.start + _PITCH_WINDOW_SECONDS / 2 + _STEP_SECONDS * np.arange(len(contours)),
        "loudness": loudness,
        "pitch": np.where(pitch > 0, pitch, np.nan),
        "seconds": len(sound.samples) / RATE,
        "clipped_share": sound.clipped_share,
        "digest": hashlib.sha256(pcm).hexdigest(),
    }


def run_egemaps(pcm: bytes, version: str) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The 88 names and values, and a row of loudness and pitch for every 10 ms.

    `opensmile.Smile` gives either functionals or contours, so both would take two passes.
    """
    from opensmile.core import lib

    configs = Path(lib.__file__).with_name("config")
    if not str(configs).isascii():
        raise UserError(
            f"openSMILE cannot run from '{configs}', because that path has accents or other special letters. "
            "Install emofuse in a folder whose whole path has plain English letters; clips may lie anywhere."
        )
    smile = lib.OpenSMILE()
    smile.initialize(
        str(configs / "egemaps" / version / f"eGeMAPS{version}.conf"),
        {
            "source": configs / "shared/standard_external_wave_input.conf.inc",
            "sink": configs / "shared/standard_external_data_output_multi.conf.inc",
            "bufferModeRbConf": configs / "shared/BufferModeRb.conf.inc",
            "frameModeFunctionalsConf": configs / "shared/FrameModeFunctionals.conf.inc",
            "sampleRate": RATE,
        },
    )
    try:
        names, descriptors = (
            [smile.external_sink_get_element_name(sink, i) for i in range(smile.external_sink_get_num_elements(sink))]
            for sink in ("extsinkfunc", "extsinklld")
        )
        functionals, frames = bytearray(), bytearray()
        smile.external_sink_set_callback("extsinkfunc", functionals.extend)
        smile.external_sink_set_callback("extsinklld", frames.extend)
        smile.external_audio_source_write_data("extsource", pcm)
        smile.external_audio_source_set_eoi("extsource")
        # On the main thread Ctrl-C would strike inside a callback, where ctypes swallows it, and the frame with it.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(smile.run).result()
    finally:
        smile.free()
    contours = np.frombuffer(frames, np.float32).reshape(-1, len(descriptors))
    return names, np.frombuffer(functionals, np.float32), contours[:, [descriptors.index(name) for name in _CONTOURS]]
