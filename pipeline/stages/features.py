"""Join voice and face into one row of features per clip."""

from typing import Any

from extract.errors import UserError
from extract.features import combine, describe_losses
from extract.index import extra_columns
from extract.settings import FeatureSettings
from pipeline.study import Study


def run(study: Study, *, features: FeatureSettings) -> dict[str, Any]:
    index = study.load("index/clips")
    clips, found = combine(index, study.load_measured("voice"), study.load_measured("face"), features)
    study.save("features/clips", clips)
    if found.values.empty:
        causes = "; ".join(f"{count} × {cause}" for cause, count in clips["excluded"].value_counts().head(3).items())
        raise UserError(f"No clip can be analysed ({causes}). results/clips.csv gives the cause for each.")
    study.save_json("features/extras", extra_columns(index))
    study.save_features(found)
    return {"clips": len(found.values), "features": len(found.catalogue), "notes": describe_losses(clips, found)}
