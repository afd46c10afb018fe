"""Generate the synthetic corpus of the demo study."""

from typing import Any

from pipeline.demo.corpus import write_corpus
from pipeline.study import Study


def run(study: Study) -> dict[str, Any]:
    write_corpus(study.root / "corpus")
    return {}
