"""Features for clips that belong to no study, as `emofuse extract` and `emofuse predict` need them."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from extract.block import Device
from extract.errors import UserError, some
from extract.face import measure_face
from extract.features import combine
from extract.index import list_clips
from extract.measured import OK, Features
from extract.media_settings import FaceSettings, VoiceSettings
from extract.per_clip import NOT_MEASURED
from extract.settings import FeatureSettings
from extract.sources import SOUND, VIDEO
from extract.voice import measure_voice
from extract.weights import ensure_weights


def clips_to_features(
    paths: Sequence[Path],
    voice: VoiceSettings,
    face: FaceSettings,
    features: FeatureSettings,
    *,
    device: Device = "cpu",
) -> tuple[pd.DataFrame, Features]:
    """A row of statuses for every clip under `paths` or in the settings' tables, and the features of the usable."""
    clips = list_clips(paths, voice_tables=voice.tables, face_tables=face.tables)
    ensure_weights(voice, face, clips)
    measured = measure_voice(clips, voice, device=device), measure_face(clips, face, device=device)
    return combine(clips, *measured, features, labelled=False)


def feature_rows(clips: pd.DataFrame, features: Features) -> pd.DataFrame:
    """A row for every clip, usable or not: its statuses, what measured it, and its features."""
    sources = {
        f"{modality}_source": ", ".join(f"{key} {value}" for key, value in source.items()).removeprefix("name ")
        for modality, source in features.sources.items()
    }
    statuses = clips.drop(columns=["actor", "emotion", "excluded"]).assign(**sources)
    return statuses.join(features.values, on="clip")


def summarise(clips: pd.DataFrame) -> str:
    """A few lines on how many clips were measured, and why the others were not."""
    lines = []
    for modality in ("voice", "face"):
        statuses = clips[f"{modality}_status"]
        if (statuses != NOT_MEASURED).any():
            lines.append(f"{modality.capitalize()}: measured in {(statuses == OK).sum()} of {len(clips)} clips.")
            failed = clips[statuses != OK].groupby(statuses)["clip"]
            lines += [f"  {cause}: {some(names)}" for cause, names in failed]
    copies = clips.loc[clips["duplicate_of"] != "", "clip"]
    return "\n".join(lines + ([f"The same recording as another clip: {some(copies)}"] if len(copies) else []))


def refuse_overwriting(out: Path, paths: Sequence[Path], voice: VoiceSettings, face: FaceSettings) -> None:
    """Check, before any work, that a table can be saved as `out` and that no input would be lost to it."""
    if out.is_dir() or out.suffix.lower() in SOUND + VIDEO:
        kind = "a folder" if out.is_dir() else "the name of a recording"
        raise UserError(f"--out is '{out}', which is {kind}. Give the name of a table, such as features.csv.")
    if out.suffix.lower() != ".csv":
        raise UserError(f"--out is '{out}', but the table is written as CSV. End the name with .csv.")
    tables = [path.resolve() for path in (voice.tables, face.tables) if path]
    if out.resolve() in [path.resolve() for path in paths] or any(map(out.resolve().is_relative_to, tables)):
        raise UserError(f"--out is '{out}', which is among the inputs. Save the results somewhere else.")
    if out.is_file() and out.stat().st_size and not _is_earlier_output(out):
        raise UserError(f"--out is '{out}', which holds other data that would be lost. Choose another name.")


def _is_earlier_output(path: Path) -> bool:
    with path.open("rb") as file:
        header = file.readline()
    return b"voice_status" in header and b"actor" not in header.split(b"voice_status")[0]
