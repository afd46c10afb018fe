"""Run one stage of a study, and record what it ran with."""

import json
from importlib import import_module
from pathlib import Path
from typing import Any

from extract.errors import UserError, suggest
from pipeline.check import check_study
from pipeline.fingerprint import library_versions
from pipeline.graph import stage_settings, stages
from pipeline.settings import Settings, load_settings

# Only extraction and tuning are worth a wait in a cluster's queue.
_CLUSTER_STAGES = ("voice", "face", "classify", "explain")


def run_stage(stage: str, root: Path) -> None:
    if stage not in stages():
        raise UserError(f"There is no stage '{stage}'. {suggest(stage, stages())}")
    settings = load_settings(root)
    if stage == "check":
        check_study(root, settings)
    else:
        _run_and_record(stage, root, settings)


def _run_and_record(stage: str, root: Path, settings: Settings) -> None:
    from pipeline.study import Study
    from pipeline.workers import workers

    study, given = Study(root), stage_settings(stage, settings)
    for output in stages()[stage]["outs"]:
        if not Path(output).suffix:
            (root / output).mkdir(parents=True, exist_ok=True)
    with workers(settings.compute, cluster=stage in _CLUSTER_STAGES):
        facts = import_module(f"pipeline.stages.{stage}").run(study, **given)
    shareable = json.loads(json.dumps(given, default=_without_folders))
    study.save_json(f"{stage}/run", {"settings": shareable, "versions": library_versions(stage), "facts": facts})


def _without_folders(setting: Any) -> Any:
    # The record ends up in the report, which must not give away where a user's files lie.
    return setting.name if isinstance(setting, Path) else dict(setting)
