"""Settings for training and explaining classifiers."""

from importlib import import_module
from typing import Literal

from pydantic import Field, ValidationInfo, field_validator

from extract.block import Block
from extract.errors import suggest

Protocol = Literal["nested", "per_actor", "paper"]


class ClassifySettings(Block):
    """Which classifiers are trained, and under which protocols."""

    protocols: list[Protocol] = Field(default=["nested", "per_actor"], min_length=1)
    """nested (held-out actors affect nothing), per_actor (their own clips normalise them), paper (optimistic)."""

    models: list[str] = Field(default=["elastic_net", "random_forest"])
    """Run on each modality and in early fusion; also knn, decision_tree, xgboost, logistic, lda and kernel_lda."""

    extra_sets: list[str] = Field(default=[])
    """Feature sets to run the models on besides each modality's basic one, such as voice/gemaps or face/extended."""

    rules: list[str] = Field(default=["max", "sum", "product"])
    """Ways to fuse the best voice and face models; also weighted, rule, and any model's name for stacking."""

    best: bool = True
    """Score `best`: an ensemble on all explainable features, chosen on training actors."""

    search: Literal["compact", "paper"] = "compact"
    """compact grids of settings, or paper for 240 Elastic Nets and 181 values of k."""

    trees: int = Field(default=200, ge=4, le=5000)
    """Trees in a random forest."""

    @field_validator("protocols", "models", "extra_sets", "rules")
    @classmethod
    def _once_each(cls, names: list[str]) -> list[str]:
        return list(dict.fromkeys(names))

    @field_validator("models", "rules")
    @classmethod
    def _registered(cls, names: list[str], about: ValidationInfo) -> list[str]:
        kind = str(about.field_name)
        if not set(names) <= set(cls.model_fields[kind].default):
            # Loaded by name and only when needed: every stage reads settings, and few depend on the classifiers.
            known = getattr(import_module(f"fusion.{kind}"), kind.upper())
            for name in names:
                if name not in known:
                    raise ValueError(f"'{name}' is not one of the {kind}. {suggest(name, known)}")
        return names

    @field_validator("best")
    @classmethod
    def _something_to_train(cls, best: bool, about: ValidationInfo) -> bool:
        if not best and about.data.get("models") == []:
            raise ValueError("it is false and there are no models, so nothing would be trained. Name a model.")
        return best


class ExplainSettings(Block):
    """How the importance of features is measured."""

    systems: list[str] | None = None
    """The systems to explain; null takes `best` and the linear models and forests on each modality's basic features."""

    repeats: int = Field(default=3, ge=1, le=1000)
    """How often each family of features is shuffled among a held-out actor's clips."""
