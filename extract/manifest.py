"""The manifest: a table that says who portrays what in each clip, and which files its rows are about."""

from collections import defaultdict
from pathlib import Path

import pandas as pd

from extract.errors import UserError, some
from extract.labels import tidy_text
from extract.layouts import Labels
from extract.sources import NAME_COLUMNS, clip_name
from extract.spreadsheet import column_key, find_column, read_table

ACTOR_COLUMNS = ("actor", "actor_id", "speaker", "speaker_id", "participant", "participant_id", "subject", "subject_id")
EMOTION_COLUMNS = ("emotion", "emotion_label", "label", "class")
_FILE_COLUMNS = ("file", "file_name", "path", "file_path")


class Manifest:
    """`rows` holds each clip's labels, and `match` finds the row that a file's name belongs to."""

    def __init__(self, path: Path, *, extras: bool = True) -> None:
        self.path = path
        table = read_table(path, needs=[NAME_COLUMNS, ACTOR_COLUMNS, EMOTION_COLUMNS])
        if table.empty:
            raise UserError(f"The manifest '{path}' has a header but no rows. Add a row for each clip.")
        if len(nameless := table.index[table["clip"] == ""]):
            raise UserError(f"The manifest '{path}' names no clip on line {some(nameless)}. Name it or remove the row.")
        table = (table if extras else table[["clip", "actor", "emotion"]]).map(tidy_text)
        table["clip"] = table["clip"].map(clip_name)
        files = table["clip"]
        if column := find_column(table, *_FILE_COLUMNS):
            files = table.pop(column).map(clip_name).where(lambda names: names != "", files)
        table.columns = ["_".join(name.lower().split()) for name in table.columns]
        if twice := table.columns[table.columns.duplicated()].tolist():
            raise UserError(f"The manifest '{path}' has more than one column named {some(twice)}. Remove one.")
        self.rows: dict[str, Labels] = {}
        self._by_stem: dict[str, list[tuple[list[str], Labels]]] = defaultdict(list)
        self._keep(table, files)

    def _keep(self, table: pd.DataFrame, files: pd.Series) -> None:
        actors = table["actor"].str.casefold().groupby(table["clip"].str.casefold()).transform("nunique")
        table["clip"] = table["clip"].where(actors == 1, table["actor"] + "/" + table["clip"])
        first: dict[str, tuple[int, Labels]] = {}
        for line, row, file in zip(table.index, table.to_dict("records"), files, strict=True):
            earlier, kept = first.setdefault(row["clip"].casefold(), (line, row))
            if differing := [name for name in row if row[name].casefold() != kept[name].casefold()]:
                raise UserError(
                    f"The manifest '{self.path}' gives the clip '{row['clip']}' on lines {earlier} and {line}, "
                    f"with different {some(differing)}. Remove one row, or write each clip's folder before its name."
                )
            self.rows[kept["clip"]] = kept
            for name in dict.fromkeys([file, kept["clip"]]):
                self.add_name(name, kept)

    def add_name(self, name: str, row: Labels) -> None:
        """Let one more name lead to a row."""
        parts = _parts(name)
        self._by_stem[parts[-1]].append((parts, row))

    def match(self, name: str) -> tuple[Labels | None, tuple[int, bool]]:
        """The row of a name, and how well it fits: the parts of the path in common, and whether one is the actor's."""
        parts = _parts(name)
        fits: dict[str, tuple[int, bool]] = {}
        for written, row in self._by_stem.get(parts[-1], []):
            shared = min(len(written), len(parts))
            if written[-shared:] == parts[-shared:]:
                fit = (shared, any(_names_actor(folder, row["actor"]) for folder in parts[:-1]))
                fits[row["clip"]] = max(fit, fits.get(row["clip"], fit))
        if not fits:
            return None, (0, False)
        closest = max(fits.values())
        best = [clip for clip, fit in fits.items() if fit == closest]
        if len(best) > 1:
            raise UserError(
                f"'{name}' could be any of the clips {some(best)} in the manifest '{self.path}'. "
                "Give each row the clip's path below the corpus folder, and keep tables in matching subfolders."
            )
        return self.rows[best[0]], closest


def _parts(name: str) -> list[str]:
    return name.casefold().split("/")


def _names_actor(folder: str, actor: str) -> bool:
    """True for the folders `01` and `Actor_01` of actor `01`."""
    return column_key(folder) in {column_key(word + actor) for word in ("", "actor", "speaker", "subject")}
