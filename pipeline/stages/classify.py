"""Train every system, and predict the clips of actors that it never saw."""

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
    return {"device": chosen, "notes": found.notes, "methods": _methods(classify)}


def _methods(settings: ClassifySettings) -> str:
    text = (
        "Each model's settings were chosen by AUC, leaving out one group of actors at a time: among the training "
        "groups only, except under the paper protocol. Late fusion joined the best voice and face models."
    )
    if settings.best:
        text += (
            " The system best is a weighted product of linear and kernel discriminant analyses and ridge logistic "
            "regressions on each modality's rank-normalised or standardised features. Its weights, which also "
            "calibrate it, minimised the log loss of out-of-fold probabilities."
        )
    return text
