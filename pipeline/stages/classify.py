"""Train every system, and predict the clips of actors that it never saw."""

from collections.abc import Sequence

from fusion.classify import classify as run_systems
from fusion.settings import ClassifySettings
from pipeline.devices import choose_device
from pipeline.settings import DeviceChoice
from pipeline.study import Study


def run(study: Study, *, classify: ClassifySettings, seed: int, device: DeviceChoice) -> dict:
    chosen = choose_device(device, gpu_is_faster=False)  # tables this small gain less than the workers lose
    if "xgboost" not in classify.models + classify.rules:
        chosen = "cpu"
    found = run_systems(study.load_features(), study.load("folds/clips"), classify, seed=seed, device=chosen)
    study.save("classify/predictions", found.predictions)
    study.save("classify/training", found.training)
    study.save("classify/members", found.members)
    study.save_json("classify/choices", found.choices)
    methods = _methods(set(found.training["system"]), classify.protocols)
    return {"device": chosen, "notes": found.notes, "methods": methods}


def _methods(systems: set[str], protocols: Sequence[str]) -> str:
    """What was done in this study, in words fit for a paper."""
    tuning = "Each model's settings were chosen by AUC, leaving out one group of actors at a time."
    sentences = {
        tuning: True,
        "Only training groups took part in that choice.": "paper" not in protocols,
        "Under the paper protocol these were the groups whose scores are reported.": "paper" in protocols,
        "Late fusion joined the best voice and face models.": any(name.startswith("late/") for name in systems),
        "The system best is a weighted product of linear and kernel discriminant analyses and ridge logistic "
        "regressions on rank-normalised or standardised features. Its weights, which also calibrate it, minimised "
        "the log loss of out-of-fold probabilities.": "best" in systems,
    }
    return " ".join(sentence for sentence, true in sentences.items() if true)
