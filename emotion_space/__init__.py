"""One frame for every corpus, label scheme and modality."""
