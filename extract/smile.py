"""eGeMAPS functionals and the loudness and pitch contours, from openSMILE."""

import hashlib
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np

from extract.cache import Arrays
from extract.smile_graph import Engine, read_egemaps, sink
from extract.sound import RATE, read_sound

_STEP_SECONDS = 0.01
_PITCH_WINDOW_SECONDS = 0.06
_CONTOURS = ["Loudness_sma3", "F0semitoneFrom27.5Hz_sma3nz"]

_FFT_SIZE, _FORMANT_RATE = 512, 11_000
_FRAME = _FORMANT_RATE // 50  # 20 ms
_ANGLES = 2 * np.pi * np.outer(range(_FRAME // 2), range(_FRAME)) / (_FFT_SIZE * _FORMANT_RATE / RATE)
# A spectrum holds each bin's real part, then its imaginary part.
_WAVES = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1).reshape(_FRAME, _FRAME).astype(np.float32)
_RESAMPLED = {
    "type": "cExternalSource",
    "fieldNames[0]": "resampled",
    "fieldSizes[0]": _FRAME,
    "period": _STEP_SECONDS,
    "basePeriod": 1 / _FORMANT_RATE,
    "writer.levelconf.isRb": 0,
    "writer.levelconf.growDyn": 1,
}


def measure_sound(path: Path, version: str) -> Arrays:
    with _ctrl_c_put_off():
        sound = read_sound(path)
        # openSMILE's own conversion wraps round at full scale.
        pcm = np.minimum(sound.samples * 32768, 32767).astype("<i2").tobytes()
        egemaps = _egemaps(version, threading.get_ident())
        functionals, contours = egemaps(pcm)
    loudness, pitch = contours.T
    return {
        "names": egemaps.names,
        "functionals": functionals,
        "time": sound.start + _PITCH_WINDOW_SECONDS / 2 + _STEP_SECONDS * np.arange(len(contours)),
        "loudness": loudness,
        "pitch": np.where(pitch > 0, pitch, np.nan),
        "seconds": len(sound.samples) / RATE,
        "clipped_share": sound.clipped_share,
        "digest": hashlib.sha256(pcm).hexdigest(),
    }


class _Egemaps:
    def __init__(self, version: str) -> None:
        graph = read_egemaps(version)
        resampler = next(name for name, options in graph.items() if options["type"] == "cSpecResample")
        before, after = graph[resampler]["reader.dmLevel"], graph[resampler]["writer.dmLevel"]
        self.spectra = None
        if _resampling_is_exact(Engine(graph, spectra=sink(before), frames=sink(after))):
            self.spectra = Engine(graph, spectra=sink(before))
            del graph[resampler]
            graph["resampled"] = _RESAMPLED | {"writer.dmLevel": after}
        self.engine = Engine(graph, functionals=sink("func", frames=1), frames=sink("lld"))
        self.names, self.descriptors = self.engine.columns("functionals"), self.engine.columns("frames")

    def __call__(self, pcm: bytes) -> tuple[np.ndarray, np.ndarray]:
        """The 88 functionals, and a row of loudness and pitch for every 10 ms, which may end up to 30 ms early."""
        sources = {"resampled": _resampled(self.spectra, pcm)} if self.spectra else {}
        functionals, frames = bytearray(), bytearray()
        self.engine.run(pcm, sources, functionals=functionals.extend, frames=frames.extend)
        contours = np.frombuffer(frames, np.float32).reshape(-1, len(self.descriptors))
        return np.frombuffer(functionals, np.float32), contours[:, list(map(self.descriptors.index, _CONTOURS))]


def _resampled(spectra: Engine, pcm: bytes) -> list[np.ndarray]:
    blocks: list[np.ndarray] = []
    spectra.run(pcm, {}, spectra=lambda block: blocks.append(_resample(block)))
    return blocks


def _resample(spectra: np.ndarray) -> np.ndarray:
    """The frames at 11 kHz in which formants are sought. openSMILE spends a fifth of its time on this inverse DFT.

    Formants are so sensitive to rounding that a matrix product would move some features by two standard deviations.
    `einsum` adds the terms one by one, in openSMILE's order.
    """
    return np.einsum("fk,ks->fs", spectra[:, : len(_WAVES)], _WAVES) / np.float32(_FFT_SIZE / 2)


def _resampling_is_exact(engine: Engine) -> bool:
    """Whether `_resample` gives openSMILE's every bit on this processor. If not, openSMILE keeps that work."""
    noise = np.random.default_rng(0).integers(-9999, 9999, RATE // 4).astype("<i2").tobytes()
    ours, theirs = bytearray(), bytearray()
    engine.run(noise, {}, spectra=lambda block: ours.extend(_resample(block)), frames=theirs.extend)
    return ours == theirs


@cache
def _egemaps(version: str, _thread: int) -> _Egemaps:
    """One for each thread, since a cluster's worker may run several."""
    return _Egemaps(version)


@contextmanager
def _ctrl_c_put_off() -> Iterator[None]:
    """Ctrl-C would strike inside one of openSMILE's callbacks, where ctypes swallows it, and that frame with it."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    pressed = []
    usual = signal.signal(signal.SIGINT, lambda *_: pressed.append(True))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
        if pressed:
            signal.raise_signal(signal.SIGINT)
