"""Settings for clusters and projections."""

from extract.block import Block


class ClusterSettings(Block):
    """Clusters and projections."""
