"""Make sure, before any work, that saving a command's table will destroy nothing."""

from collections.abc import Sequence
from pathlib import Path

from extract.errors import UserError


def check_output(out: Path, inputs: Sequence[Path], folders: Sequence[Path], *, own_column: str) -> None:
    """`out` may not be one of `inputs` or lie in `folders`. An existing table is replaced only if it has `own_column`,
    which marks it as an earlier output of the same command."""
    if out.is_dir() or out.suffix.lower() != ".csv":
        found = "a folder" if out.is_dir() else "not the name of a CSV file"
        raise UserError(f"'{out}' is {found}. Give a name that ends in .csv.")
    target = out.resolve()
    if any(target == path.resolve() for path in inputs) or any(target.is_relative_to(f.resolve()) for f in folders):
        raise UserError(f"'{out}' is among the inputs. Save the results somewhere else.")
    if out.is_file() and out.stat().st_size:
        with out.open("rb") as file:
            if f'"{own_column}"'.encode() not in file.readline():
                raise UserError(f"'{out}' holds other data that would be lost. Choose another name.")
