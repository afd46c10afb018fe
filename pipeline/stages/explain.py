"""Find the features and the families of features that the classifiers rely on."""

from fusion.importance import STRONGEST
from fusion.importance import explain as explain_systems
from fusion.settings import ClassifySettings, ExplainSettings
from pipeline.study import Study


def run(study: Study, *, explain: ExplainSettings, seed: int) -> dict:
    trained_with = ClassifySettings(**study.load_json("classify/run")["settings"]["classify"])
    choices = study.load_json("classify/choices")
    importance, families = explain_systems(
        study.load_features(), study.load("folds/clips"), choices, trained_with, explain, seed=seed
    )
    study.save("explain/importance", importance)
    study.save("explain/families", families)
    return {
        "methods": "Importance is the mean over folds of a linear model's coefficients on scaled features, or of the "
        "contributions to held-out predictions, grouped by predicted emotion (probability for forests, log odds for "
        f"best). Stability is the share of folds in which a feature is among an emotion's {STRONGEST} strongest. "
        "A family's importance is the held-out AUC lost when its features are shuffled together among each actor's "
        f"clips ({explain.repeats} shuffles per fold)."
    }
