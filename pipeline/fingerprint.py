"""What a stage's results rest on that DVC cannot see: its code, its libraries and the user's files."""

import hashlib
import os
import re
import sys
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from pathlib import Path

SOURCE = Path(__file__).parents[1]
PACKAGES = ("pipeline", "reports", "emotion_space", "unsupervised", "fusion", "extract")
_DATA_SUFFIXES = (".csv", ".html", ".css", ".js")
_DISTRIBUTIONS = {
    "bs4": "beautifulsoup4",
    "cuml": "cuml-cu13",
    "cv2": "opencv-contrib-python",
    "feat": "py-feat",
    "PIL": "pillow",
    "ruamel": "ruamel.yaml",
    "sklearn": "scikit-learn",
    "umap": "umap-learn",
}
# Finds imports inside functions too, and is far quicker than parsing the source.
_IMPORT = re.compile(r"^[ ]*(?:import ([\w.]+)|from ([\w.]+) import (\([^)]*\)|.*))", re.MULTILINE)


def code_digest(stage: str) -> str:
    """A digest of every module that the stage can import, and of the data files beside them."""
    modules = _reach(stage)[0]
    data = {path for package in {_package(module) for module in modules} for path in _data_files(package)}
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(modules | data))).hexdigest()


def library_versions(stage: str) -> dict[str, str]:
    """The installed libraries that the stage can import."""
    names = sorted(_DISTRIBUTIONS.get(name, name) for name in _reach(stage)[1])
    return {name: version for name in ("emofuse", *names) if (version := _version(name))}


def files_digest(path: Path, *, ignore: set[Path]) -> str:
    """A digest of the names, sizes and times of a file or a folder's files. Their content is not read."""
    stamps = sorted(_stamps(path.resolve(), ignore=set(map(str, ignore))))
    return hashlib.sha256(repr(stamps).encode()).hexdigest()


def _stamps(path: Path, *, ignore: set[str]) -> Iterator[tuple[str, int, int]]:
    if not path.is_dir():
        yield path.name, path.stat().st_size, path.stat().st_mtime_ns
        return
    ignore.add(str(path.resolve()))  # so that a link back to this folder ends here
    for entry in sorted(os.scandir(path), key=lambda entry: entry.name):
        if entry.name.startswith(".") or entry.path in ignore:
            continue
        if entry.is_file():
            yield entry.path, entry.stat().st_size, entry.stat().st_mtime_ns
        elif entry.is_dir() and os.path.realpath(entry) not in ignore:
            yield from _stamps(Path(entry), ignore=ignore)


@cache
def _reach(stage: str) -> tuple[set[Path], set[str]]:
    """Our source files, and other people's packages, that a stage's imports lead to."""
    files: set[Path] = set()
    libraries: set[str] = set()
    waiting = [f"pipeline.stages.{stage}"]
    while waiting:
        parts = waiting.pop().split(".")
        file = SOURCE.joinpath(*parts).with_suffix(".py")
        if parts[0] not in PACKAGES:
            libraries.add(parts[0])
        elif file not in files and file.is_file():
            files.add(file)
            waiting += _imports(file)
    return files, libraries - sys.stdlib_module_names


@cache
def _imports(file: Path) -> list[str]:
    found = []
    for module, origin, names in _IMPORT.findall(file.read_text(encoding="utf-8")):
        # In `from package import name`, the name may be a module itself.
        found += [module] if module else [origin, *(f"{origin}.{name}" for name in re.findall(r"\w+", names))]
    return found


def _package(module: Path) -> str | None:
    # Every stage imports every block of settings, which must not tie it to the report's templates.
    return None if module.stem.endswith("settings") else module.relative_to(SOURCE).parts[0]


@cache
def _data_files(package: str | None) -> list[Path]:
    return [path for path in (SOURCE / package).rglob("*") if path.suffix in _DATA_SUFFIXES] if package else []


@cache
def _version(distribution: str) -> str | None:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return None
