"""Set up the workers that `extract.jobs.run_each` spreads work over."""

from collections.abc import Iterator
from contextlib import contextmanager

from joblib import parallel_config

from pipeline.settings import ComputeSettings


@contextmanager
def workers(compute: ComputeSettings) -> Iterator[None]:
    with parallel_config(backend="loky", n_jobs=compute.workers or -1, inner_max_num_threads=1):
        yield
