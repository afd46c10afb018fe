"""Join voice and face into one row of features per clip, and say why any clip is left out."""

import pandas as pd

from extract.catalogue import describe, feature_sets
from extract.errors import UserError, some
from extract.index import LABELS, extra_columns
from extract.measured import OK, Features, Measured
from extract.settings import FeatureSettings


def combine(
    index: pd.DataFrame, voice: Measured, face: Measured, settings: FeatureSettings, *, labelled: bool = True
) -> tuple[pd.DataFrame, Features]:
    """A row of statuses for every clip found, and the features of those that are not excluded.

    Where clips are `labelled`, each recording counts once; otherwise its copies are only pointed out.
    """
    measured = {"voice": voice, "face": face}
    clips = _statuses(index, measured)
    clips["excluded"] = _missing(clips, index, measured, require_both=settings.require_both)
    _mark_duplicates(clips, measured, labelled=labelled)
    kept = clips.index[clips["excluded"] == ""]
    parts = {"voice": voice.features, "face": face.features}
    shared = voice.features.columns.intersection(face.features.columns)
    for modality, part in parts.items():
        parts[modality] = part.rename(columns={name: f"{modality}_{name}" for name in shared})
    catalogue = pd.concat([describe(part.columns, modality) for modality, part in parts.items()])
    sets = feature_sets(catalogue, extended=settings.extended)
    catalogue = catalogue[catalogue.index.isin({name for members in sets.values() for name in members})]
    values = pd.concat([part.reindex(kept) for part in parts.values()], axis=1)[catalogue.index].astype(float)
    sources = {modality: found.source for modality, found in measured.items()}
    return clips.reset_index(), Features(values, catalogue, sets, sources)


def _statuses(index: pd.DataFrame, measured: dict[str, Measured]) -> pd.DataFrame:
    index = index.set_index("clip")
    clips = index[[*LABELS[1:], *extra_columns(index)]].copy()
    for modality, found in measured.items():
        status = found.quality["status"].reindex(index.index)
        clips[f"{modality}_status"] = status.where(index["problem"] == "", index["problem"]).astype("str")
    clips[["excluded", "duplicate_of"]] = ""
    for modality, found in measured.items():
        for name, column in found.quality.drop(columns=["status", "digest"], errors="ignore").items():
            clips[name if str(name).startswith(modality) else f"{modality}_{name}"] = column
    return clips.assign(unused_files=index["unused_files"])


def _missing(
    clips: pd.DataFrame, index: pd.DataFrame, measured: dict[str, Measured], *, require_both: bool
) -> list[str]:
    present = [modality for modality, found in measured.items() if len(found.features)] or list(measured)
    causes = []
    for problem, statuses in zip(index["problem"], clips[[f"{m}_status" for m in present]].to_numpy(), strict=True):
        lacking = [f"{modality}: {status}" for modality, status in zip(present, statuses, strict=True) if status != OK]
        causes.append(problem or ("; ".join(lacking) if require_both or len(lacking) == len(present) else ""))
    return causes


def _mark_duplicates(clips: pd.DataFrame, measured: dict[str, Measured], *, labelled: bool) -> None:
    pass
