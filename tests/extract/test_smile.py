import platform
import subprocess
import sys

import numpy as np
import opensmile
import pytest
from hypothesis import given
from hypothesis import strategies as st

from extract import smile
from extract.errors import UserError
from extract.smile_graph import Engine, read_egemaps, sink
from extract.sound import RATE
from tests.extract.media import drawn

pytestmark = pytest.mark.filterwarnings("ignore:Feature set")


@pytest.fixture(scope="module")
def speech():
    return (drawn(seconds=1.6)[1] * 32767).astype("<i2")


def stock(samples, version):
    return opensmile.Smile(opensmile.FeatureSet[f"eGeMAPS{version}"])(samples / np.float32(32768), RATE).ravel()


@given(version=st.sampled_from(["v02", "v01b", "v01a"]), length=st.integers(1600, 25_000), gap=st.integers(0, 9000))
def test_every_bit_is_opensmiles_whatever_was_measured_before(speech, version, length, gap):
    samples = np.concatenate([speech[-length:], np.zeros(gap, "<i2")])
    functionals, _ = smile._egemaps(version, 0)(samples.tobytes())
    np.testing.assert_array_equal(functionals, stock(samples, version))


@pytest.mark.skipif(platform.machine() != "x86_64", reason="other processors may round otherwise")
def test_numpy_does_the_resampling():
    assert smile._Egemaps("v02").spectra is not None


def test_where_numpy_rounds_otherwise_opensmile_resamples(speech, monkeypatch):
    monkeypatch.setattr(smile, "_WAVES", np.nextafter(smile._WAVES, 2))
    functionals, _ = smile._Egemaps("v02")(speech.tobytes())
    np.testing.assert_array_equal(functionals, stock(speech, "v02"))


def test_a_reader_that_fails_stops_its_clip_and_spoils_no_other(speech):
    engine, functionals = Engine(read_egemaps("v02"), out=sink("func", frames=1)), bytearray()
    with pytest.raises(ZeroDivisionError):
        engine.run(speech[:9000].tobytes(), {}, out=lambda _: 1 / 0)
    engine.run(speech.tobytes(), {}, out=functionals.extend)
    np.testing.assert_array_equal(np.frombuffer(functionals, np.float32), stock(speech, "v02"))


def test_a_temporary_folder_that_opensmile_cannot_read_is_named(tmp_path, monkeypatch):
    (tmp_path / "José").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "José"))
    with pytest.raises(UserError, match=r"José.*TMPDIR"):
        smile._Egemaps("v02")


def test_a_worker_measures_voices_without_pandas():
    code = "import sys, extract.one_voice, extract.smile as s; s._Egemaps('v02'); print('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"
