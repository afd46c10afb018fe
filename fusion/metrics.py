"""Scores of predicted probabilities. Labels are column numbers of the probability matrix."""

import numpy as np


def auc(labels: np.ndarray, probabilities: np.ndarray) -> float:
    """The paper's AUC: one-vs-one, weighted by prevalence, over the emotions present in `labels`."""
    present, labels = np.unique(labels, return_inverse=True)
    if len(present) < 2:
        return np.nan
    counts = np.bincount(labels)
    separation = np.zeros((len(present), len(present)))
    for emotion, column in enumerate(present):
        scores = probabilities[:, column]
        own = np.sort(scores[labels == emotion])
        # Twice the number of this emotion's clips that each clip scores below or ties with; a tie counts half.
        beaten_by = 2 * len(own) - np.searchsorted(own, scores, "left") - np.searchsorted(own, scores, "right")
        separation[emotion] = np.bincount(labels, beaten_by) / (2 * len(own) * counts)
    return float(np.average(separation, weights=pair_weights(counts)))


def pair_weights(counts: np.ndarray) -> np.ndarray:
    """The weight in the AUC of each ordered pair of emotions: the number of clips in the pair."""
    return (counts[:, None] + counts) * (1 - np.eye(len(counts)))


def confusion(labels: np.ndarray, predicted: np.ndarray, size: int) -> np.ndarray:
    """Counts of clips, with a row per portrayed and a column per predicted emotion."""
    return np.bincount(labels * size + predicted, minlength=size * size).reshape(size, size)


def uar(labels: np.ndarray, probabilities: np.ndarray) -> float:
    """Unweighted average recall over the emotions present in `labels`."""
    counts = np.bincount(labels)
    hits = np.bincount(labels, probabilities.argmax(axis=1) == labels)
    return float(np.mean(hits[counts > 0] / counts[counts > 0]))
