"""The stages and the settings that each one reads, as the study template lists them."""

from functools import cache
from operator import attrgetter
from pathlib import Path
from typing import Any

from pipeline.settings import Settings, parse_yaml

TEMPLATE = Path(__file__).parent / "template"


@cache
def stages() -> dict[str, Any]:
    return parse_yaml((TEMPLATE / "dvc.yaml").read_bytes(), "dvc.yaml")["stages"]


def stage_settings(stage: str, settings: Settings) -> dict[str, Any]:
    """The keyword arguments of a stage. It gets only what dvc.yaml lists, so it can read nothing unseen by DVC."""
    return {key.replace(".", "_"): attrgetter(key)(settings) for key in stages()[stage].get("params", [])}
