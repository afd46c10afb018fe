"""The `paper` study on GEMEP beside the published scores, and the features that it finds for joy and amusement."""

from pathlib import Path

import pandas as pd

from benchmarks.common import row, show
from benchmarks.prepared import prepared

# Tables 1 to 4 of Fernández Carbonell, Boman & Laukka (2021).
PUBLISHED = Path(__file__).with_name("paper_scores.csv")


def run() -> list[dict]:
    scores = prepared("gemep-paper", "score").load("score/scores").set_index("system")
    importance = prepared("gemep-paper", "explain").load("explain/importance")
    rows = []
    for system, published in pd.read_csv(PUBLISHED, index_col=0).iterrows():
        ours = scores.loc[system]
        least = published["auc"] - (0.03 if str(system).endswith("decision_tree") else 0.01)
        rows.append(row(f"{system}: AUC, UAR", f"{ours['auc']:.4f}, {ours['uar']:.3f}", f"AUC {least:.4f} or more"))
    forest = importance[importance["system"] == "face/aus/random_forest"]
    for emotion in ("joy", "amusement"):
        strongest = forest[forest["emotion"] == emotion].nlargest(5, "importance")["feature"]
        rows.append(row(f"The face forest's strongest features for {emotion}", ", ".join(strongest)))
    return rows


if __name__ == "__main__":
    show(run())
