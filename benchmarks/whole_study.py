"""Make a study and run `dvc repro` in it as a user does, noting each stage's time and memory."""

import os
import re
import shutil
import subprocess
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import psutil

from benchmarks.common import SCRATCH, corpus


@dataclass(frozen=True)
class Run:
    study: Path
    seconds: float
    stages: pd.DataFrame
    """Indexed by stage: `seconds`, and the peak `gigabytes` of all its processes together."""

    def score(self, system: str, protocol: str) -> pd.Series:
        return pd.read_csv(self.study / "results/scores.csv", index_col=["system", "protocol"]).loc[system, protocol]


def gemep_options() -> list[str]:
    out = corpus("gemep") / "1.feature_extraction" / "out"
    return ["--layout", "gemep", "--set", f"voice.tables={out}/audio/egemaps", "--set", f"face.tables={out}/video/csv"]


def ravdess_options(audio: Path) -> list[str]:
    pairs = [[f"{actor:02}", f"{actor + 1:02}"] for actor in range(1, 13, 2)]
    return ["--corpus", str(audio), "--layout", "ravdess", "--set", f"folds.groups={pairs}"]


def run_study(name: str, options: list[str], *targets: str, memory: bool = True) -> Run:
    """From nothing: a new folder and an empty extraction cache."""
    study = SCRATCH / "studies" / name
    for folder in (study, _cache(study)):
        shutil.rmtree(folder, ignore_errors=True)
    subprocess.run(["emofuse", "init", study, *options], check=True, stdout=subprocess.DEVNULL)
    return repro(study, "--no-run-cache", *targets, memory=memory)


def repro(study: Path, *words: str, memory: bool = True) -> Run:
    """Watching `memory` takes some of the processor from the run."""
    environment = os.environ | {"EMOFUSE_CACHE": str(_cache(study)), "PYTHONUNBUFFERED": "1"}
    starts, peaks = {"dvc": time.perf_counter()}, {}
    dvc = psutil.Popen(["dvc", "repro", *words], cwd=study, env=environment, stdout=subprocess.PIPE, text=True)

    def watch_memory() -> None:
        while memory and dvc.poll() is None:
            with suppress(psutil.Error):
                # Proportional size, so that a library which workers share counts once.
                used = sum(process.memory_full_info().pss for process in [dvc, *dvc.children(recursive=True)])
                stage = list(starts)[-1]
                peaks[stage] = max(peaks.get(stage, 0), used / 1e9)
            time.sleep(0.5)

    threading.Thread(target=watch_memory, daemon=True).start()
    for line in dvc.stdout:
        if started := re.match(r"Running stage '(\w+)'", line):
            starts[started[1]] = time.perf_counter()
    if dvc.wait():
        raise RuntimeError(f"dvc repro failed in {study}")
    times = pd.Series(starts | {"end": time.perf_counter()})
    stages = pd.DataFrame({"seconds": -times.diff(-1).dropna(), "gigabytes": pd.Series(peaks)}, index=list(starts))
    return Run(study, times["end"] - times["dvc"], stages)


def _cache(study: Path) -> Path:
    return study.with_name(f"{study.name}-cache")
