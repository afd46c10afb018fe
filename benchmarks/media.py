"""What the extraction benchmarks share: the real clips, and runs that find nothing in the cache."""

import os
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from unittest.mock import patch

import pandas as pd

from benchmarks.common import DATA, seconds

for _name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[_name] = "1"

CREMA = sorted((DATA / "crema-d").glob("*.flv"))


def index_of(paths: Sequence[Path]) -> pd.DataFrame:
    files = list(map(str, paths))
    return pd.DataFrame({"clip": [path.name for path in paths], "voice_file": files, "face_file": files})


def uncached(work: Callable[[], object]) -> float:
    """The seconds that the work takes with an empty cache."""
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, EMOFUSE_CACHE=folder):
        return seconds(work)


def fastest(*works: Callable[[], object], rounds: int = 3) -> list[float]:
    """The best time of each. They take turns, so that a busy moment does not fall on one side alone."""
    times = [[uncached(work) for work in works] for _ in range(rounds)]
    return [min(each) for each in zip(*times, strict=True)]
