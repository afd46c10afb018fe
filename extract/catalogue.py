"""What each feature is, in plain words: its name, its family, and the sets that it belongs to."""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import pandas as pd

from extract.functionals import PAPER
from extract.geometry import MEASURES
from extract.voice_names import EGEMAPS, GEMAPS


class Description(NamedTuple):
    modality: str
    label: str
    family: str
    recording: bool = False
    learned: bool = False


_ACTION_UNITS = {
    "AU01": ("Inner brow raiser", "brows"), "AU02": ("Outer brow raiser", "brows"), "AU04": ("Brow lowerer", "brows"),
    "AU05": ("Upper lid raiser", "eyes"), "AU06": ("Cheek raiser", "cheeks"), "AU07": ("Lid tightener", "eyes"),
    "AU09": ("Nose wrinkler", "cheeks"), "AU10": ("Upper lip raiser", "mouth"),
    "AU11": ("Nasolabial deepener", "cheeks"), "AU12": ("Lip corner puller", "mouth"), "AU14": ("Dimpler", "mouth"),
    "AU15": ("Lip corner depressor", "mouth"), "AU17": ("Chin raiser", "jaw"), "AU20": ("Lip stretcher", "mouth"),
    "AU23": ("Lip tightener", "mouth"), "AU24": ("Lip pressor", "mouth"), "AU25": ("Lips part", "mouth"),
    "AU26": ("Jaw drop", "jaw"), "AU28": ("Lip suck", "mouth"), "AU43": ("Eyes closed", "eyes"),
    "AU45": ("Blink", "eyes"),
}  # fmt: skip
_REGIONS = {"brows": "Brows", "eyes": "Eyelids", "cheeks": "Cheeks and nose", "mouth": "Lips", "jaw": "Jaw and chin"}
_POSITION = {"head_x": "Head position across", "head_y": "Head height", "head_distance": "Head distance"}
# Plain name, family for its level, family for its movement.
_CHANNELS = {
    **{f"{au}_r": (f"{name} ({au})", _REGIONS[region]) for au, (name, region) in _ACTION_UNITS.items()},
    **{f"{au}_p": (f"{name} ({au}) probability", _REGIONS[region]) for au, (name, region) in _ACTION_UNITS.items()},
    **{f"{au}_c": (f"{name} ({au}) presence", _REGIONS[region]) for au, (name, region) in _ACTION_UNITS.items()},
    **{name: (measure.label, _REGIONS[measure.region]) for name, measure in MEASURES.items()},
    **{f"shape_{n}": (f"Face shape (OpenFace component {n})", "Face shape") for n in range(34)},
    **{name: (label, "Head position") for name, label in _POSITION.items()},
    "head_pitch": ("Head nod (up)", "Head pose"),
    "head_yaw": ("Head turn", "Head pose"),
    "head_roll": ("Head tilt", "Head pose"),
    "gaze_pitch": ("Gaze (up)", "Gaze"),
    "gaze_yaw": ("Gaze (sideways)", "Gaze"),
}
_FUNCTIONALS = {
    "mean": "mean",
    "cv": "variability",
    "p20": "20th percentile",
    "p50": "median",
    "p80": "80th percentile",
    "range": "range (20th to 80th percentile)",
    "peaks": "number of peaks",
    "spread": "spread",
    "speed": "mean speed",
    "trend": "change from the first third to the last",
}
_LEVELS = {"mean", "p20", "p50", "p80"}
_OTHERS = {
    "duration": Description("voice", "Duration of the sound", "Duration", recording=True),
}


@cache
def known_feature(name: str) -> Description | None:
    """The description of one of emofuse's own features, or None for any other name."""
    if voice := EGEMAPS.get(name):
        return Description("voice", voice.label, voice.family, voice.follows_level)
    if name.startswith("encoder_"):
        return Description(
            "voice", f"Speech model feature {name.removeprefix('encoder_')}", "Speech model", learned=True
        )
    channel, _, functional = name.rpartition("_")
    if channel not in _CHANNELS or functional not in _FUNCTIONALS:
        return _OTHERS.get(name)
    label, family = _CHANNELS[channel]
    level = functional in _LEVELS
    # A count grows with the clip's length, and where the head is depends on the camera.
    recording = functional == "peaks" or (level and channel in _POSITION)
    return Description(
        "face", f"{label}, {_FUNCTIONALS[functional]}", family if level else f"{family}: movement", recording
    )


def describe(names: Iterable[str], modality: str) -> pd.DataFrame:
    """The catalogue of these features. One from a user's table keeps its own name as its label."""
    names = list(names)
    rows = [
        (known_feature(name) or Description(modality, name, f"Other {modality} features"))._replace(modality=modality)
        for name in names
    ]
    catalogue = pd.DataFrame(rows, index=pd.Index(names, dtype="str"), columns=list(Description._fields))
    return catalogue.astype({"modality": "str", "label": "str", "family": "str", "recording": bool, "learned": bool})


def feature_sets(catalogue: pd.DataFrame, *, extended: bool) -> dict[str, list[str]]:
    """The named sets that these features make, each modality's basic set first."""
    sets: dict[str, list[str]] = {}
    for modality in ("voice", "face"):
        own = catalogue.index[(catalogue["modality"] == modality) & ~catalogue["learned"]].tolist()
        sets |= (basic := _basic_sets(modality, own))
        if extended and own and len(own) > len(next(iter(basic.values()))):
            sets[f"{modality}/extended"] = own
    sets["voice/encoder"] = catalogue.index[catalogue["learned"]].tolist()
    sets["both/synchrony"] = catalogue.index[catalogue["modality"] == "both"].tolist() if extended else []
    return {name: members for name, members in sets.items() if members}


def _basic_sets(modality: str, names: list[str]) -> dict[str, list[str]]:
    if modality == "voice":
        standard = {"voice/egemaps": list(EGEMAPS), "voice/gemaps": GEMAPS}
        sets = {name: members for name, members in standard.items() if set(members) <= set(names)}
    else:
        papers = {name: channel for name in names for channel, _, end in [name.rpartition("_")] if end in PAPER}
        aus = [name for name, channel in papers.items() if re.fullmatch(r"AU\d\d_[rp]", channel)]
        geometry = [name for name, channel in papers.items() if channel in MEASURES]
        sets = {"face/aus": aus} if aus else {"face/geometry": geometry} if geometry else {}
    return sets or {f"{modality}/table": names}
