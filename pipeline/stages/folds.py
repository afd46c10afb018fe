"""Put each analysed clip in the fold of its actor's group."""

from typing import Any

from fusion.groups import assign_folds, describe_groups
from fusion.scoring_settings import FoldSettings
from pipeline.study import Study


def run(study: Study, *, folds: FoldSettings) -> dict[str, Any]:
    analysed = study.load_features().values.index.rename("clip")
    columns = ["actor", "emotion", *study.load_json("features/extras")]
    clips = study.load("features/clips").set_index("clip").loc[analysed, columns].reset_index()
    # A manifest's own `fold` column still travels with the clip.
    clips = clips.rename(columns={"fold": "manifest_fold"})
    clips.insert(3, "fold", assign_folds(clips, groups=folds.groups, count=folds.count))
    groups = describe_groups(clips)
    study.save("folds/clips", clips)
    study.save("folds/groups", groups)
    return {
        "notes": [
            f"Held-out group {group.fold} (actors {group.actors}) has no clip of {group.absent_emotions}, "
            "so it is scored on the emotions present."
            for group in groups.itertuples()
            if group.absent_emotions
        ]
    }
