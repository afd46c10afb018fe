"""How long each command takes to answer, from an empty cache. `benchmarks.space_clips` times those of the space."""

import subprocess
import tempfile
from functools import partial

from benchmarks.common import DATA, corpus, row, show
from benchmarks.media import CREMA, uncached
from benchmarks.prepared import prepared


def run() -> list[dict]:
    demo, gemep, ravdess = prepared("demo", "model"), prepared("gemep", "model"), prepared("ravdess")
    tables = corpus("gemep") / "1.feature_extraction" / "out"
    commands = {
        "--help": ["--help"],
        "init": ["init", "study", "--demo"],
        "extract, one 2 s video": ["extract", CREMA[0], "--face=mesh", "--out=one.csv"],
        "extract, six videos": ["extract", DATA / "crema-d", "--face=mesh", "--out=six.csv"],
        "extract, 720 sound files": ["extract", corpus("ravdess") / "audio", "--face=none", "--out=many.csv"],
        "preview, one 2 s video": ["preview", CREMA[0], "--face=mesh"],
        "predict, one 2 s video": ["predict", CREMA[0], f"--study={demo.root}", "--out=new.csv"],
        "predict, 1,260 clips' tables": [
            *("predict", tables / "audio/egemaps", tables / "video/csv"),
            *(f"--study={gemep.root}", "--out=all.csv"),
        ],
        "transfer, GEMEP to RAVDESS": ["transfer", gemep.root, ravdess.root, "--out=scores.csv"],
        "confusion, GEMEP": ["confusion", f"--study={gemep.root}"],
    }
    with tempfile.TemporaryDirectory() as folder:
        answer = partial(subprocess.run, cwd=folder, check=True, capture_output=True)
        return [
            row(f"emofuse {name}, s", uncached(partial(answer, ["emofuse", *words])), "0.3" if name == "--help" else "")
            for name, words in commands.items()
        ]


if __name__ == "__main__":
    show(run())
