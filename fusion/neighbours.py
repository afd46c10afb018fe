"""k nearest neighbours by Manhattan distance, with one search for every k."""

import numpy as np

from fusion.learning import Setting, Training, normalise


class Neighbours:
    def __init__(self, training: Training, grid: list[Setting]) -> None:
        from sklearn.neighbors import NearestNeighbors

        self.labels, self.classes = training.labels, training.classes
        self.counts = [min(setting["k"], len(training.x)) for setting in grid]
        self.search = NearestNeighbors(n_neighbors=max(self.counts), metric="manhattan", algorithm="brute", n_jobs=1)
        self.search.fit(training.x)

    def probabilities(self, x: np.ndarray) -> np.ndarray:
        cells = self.labels[self.search.kneighbors(x, return_distance=False)]
        cells += np.arange(len(x))[:, None] * self.classes
        votes, counted = {0: np.zeros(len(x) * self.classes, np.float32)}, 0
        for count in sorted(set(self.counts)):
            further = np.bincount(cells[:, counted:count].ravel(), minlength=len(x) * self.classes)
            votes[count], counted = votes[counted] + further.astype(np.float32), count
        return normalise(np.stack([votes[count] for count in self.counts]).reshape(-1, len(x), self.classes))
