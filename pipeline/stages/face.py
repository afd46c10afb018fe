"""Measure the face of every clip."""

from extract.face import measure_face
from extract.media_settings import FaceSettings
from pipeline.devices import choose_device
from pipeline.settings import DeviceChoice
from pipeline.study import Study


def run(study: Study, *, face: FaceSettings, device: DeviceChoice) -> dict:
    chosen = choose_device(device, gpu_is_faster=True)
    if face.backend != "pyfeat" or face.tables:
        chosen = "cpu"  # only py-feat has GPU code
    study.save_measured("face", measure_face(study.load("index/clips"), face, device=chosen))
    return {"device": chosen}
