"""Settings for training and explaining classifiers."""

from extract.block import Block


class ClassifySettings(Block):
    """Which classifiers are trained, and under which protocols."""


class ExplainSettings(Block):
    """How the importance of features is measured."""
