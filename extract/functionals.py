"""From a face track to one number per channel and functional, named `<channel>_<functional>`."""

import re
from functools import cache

import numpy as np
import pandas as pd

from extract.track import RATE, even_times, resample

PAPER = ("mean", "cv", "p20", "p50", "p80", "range", "peaks")
TIMED = ("speed",)


@cache
def functionals_of(channel: str) -> tuple[str, ...]:
    if re.fullmatch(r"AU\d\d_[rp]", channel):
        return (*PAPER, "spread", "speed", "trend")
    if channel.endswith("_c"):
        return ("mean",)
    if channel.startswith("shape_"):
        return ("mean", "spread")
    return ("mean", "p20", "p80", "spread", "speed", "trend")


def summarise_track(track: pd.DataFrame, *, timed: bool = True) -> dict[str, float]:
    """Every functional of every channel."""
    channels = track.columns.drop(["time", "usable"])
    time, values = track["time"].to_numpy(), track[channels].to_numpy(dtype=float)
    frames = values[track["usable"].to_numpy()]
    even = resample(time, values, even_times(time))
    mean, sd = frames.mean(axis=0), frames.std(axis=0)
    p20, p50, p80 = np.percentile(frames, [20, 50, 80], axis=0)
    steps = np.diff(even, axis=0)
    steps = steps[~np.isnan(steps[:, 0])]
    third = max(len(frames) // 3, 1)
    found = {
        "mean": mean,
        "cv": np.divide(sd, mean, out=np.zeros_like(sd), where=mean != 0),
        "p20": p20,
        "p50": p50,
        "p80": p80,
        "range": p80 - p20,
        "peaks": _count_peaks(even, mean),
        "spread": sd,
        "speed": np.abs(steps).mean(axis=0) * RATE if len(steps) else mean * np.nan,
        "trend": frames[-third:].mean(axis=0) - frames[:third].mean(axis=0),
    }
    return {f"{c}_{f}": float(found[f][i]) for i, c in enumerate(channels) for f in functionals_of(c)}


def _count_peaks(even: np.ndarray, least: np.ndarray) -> np.ndarray:
    """Local maxima at or above `least`. A flat top counts once, and the edge of a gap never does."""
    slope = np.sign(np.diff(even, axis=0))
    last_change = np.maximum.accumulate(np.where(slope != 0, np.arange(len(slope))[:, None], 0), axis=0)
    arriving = np.take_along_axis(slope, last_change, axis=0)
    return ((arriving[:-1] > 0) & (slope[1:] < 0) & (even[1:-1] >= least)).sum(axis=0)
