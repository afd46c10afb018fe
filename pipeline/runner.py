"""Run one stage of a study, and record what it ran with."""

from importlib import import_module
from pathlib import Path

from pipeline.graph import stage_settings, stages
from pipeline.settings import load_settings


def run_stage(stage: str, root: Path) -> None:
    import json

    from pipeline.study import Study
    from pipeline.workers import workers

    settings = load_settings(root)
    study = Study(root)
    for out in stages()[stage]["outs"]:
        if not Path(out).suffix:
            (root / out).mkdir(parents=True, exist_ok=True)
    given = stage_settings(stage, settings)
    with workers(settings.compute):
        facts = import_module(f"pipeline.stages.{stage}").run(study, **given)
    plain = json.loads(json.dumps(given, default=lambda v: v.name if isinstance(v, Path) else v.model_dump()))
    study.save_json(f"{stage}/run", {"settings": plain, "versions": {}, "facts": facts or {}})
