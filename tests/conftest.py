"""Fixtures for real data, and an extraction cache that no test shares with the user."""

import os
import tarfile
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
settings.register_profile("quick", max_examples=30, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

DATA = Path(os.environ.get("EMOFUSE_DATA", Path(__file__).parents[2] / "shared" / "data")).resolve()


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    os.environ["EMOFUSE_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def real_data():
    if not DATA.is_dir():
        stop = pytest.fail if os.environ.get("EMOFUSE_REQUIRE_DATA") == "1" else pytest.skip
        stop(f"needs the real corpora, and EMOFUSE_DATA ({DATA}) is not a folder")
    return DATA


def _unpacked(name, archive):
    @pytest.fixture(scope="session", name=name)
    def folder(real_data, tmp_path_factory):
        target = tmp_path_factory.mktemp(name)
        with tarfile.open(real_data / archive) as packed:
            packed.extractall(target, filter="data")
        return target / name

    return folder


gemep = _unpacked("gemep", "gemep-features.tar.xz")
ravdess = _unpacked("ravdess", "ravdess-12-actors.tar.xz")
ratings = _unpacked("ratings", "ratings.tar.xz")
