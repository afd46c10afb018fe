"""Write files whole or not at all, and tables that a spreadsheet opens as text and numbers."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import csv

# A spreadsheet runs a cell that starts like this as a formula, unless it is a plain number.
_FORMULA_START = r"^(?![+-]?\d+\.?\d*$)(?=\s*[=+\-@])"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path that takes the place of `path` once the block has finished writing it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Save a table for people. Text that looks like a formula gets a leading apostrophe."""
    text = table.select_dtypes(include=["object", "string", "category"])
    safe = table.assign(**{name: as_text(column) for name, column in text.items()})
    safe.columns = as_text(safe.columns.to_series()).tolist()
    with replacing(path) as scratch:
        csv.write_csv(pa.Table.from_pandas(safe, preserve_index=False), scratch)


def as_text(column: pd.Series) -> pd.Series:
    return column.astype("string[python]").str.replace(_FORMULA_START, "'", regex=True)
