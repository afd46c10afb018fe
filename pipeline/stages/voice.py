"""Measure the voice of every clip."""

from extract.media_settings import VoiceSettings
from extract.voice import measure_voice
from pipeline.devices import choose_device
from pipeline.settings import DeviceChoice
from pipeline.study import Study


def run(study: Study, *, voice: VoiceSettings, device: DeviceChoice) -> dict:
    chosen = choose_device(device, gpu_is_faster=True)
    if not voice.encoder:
        chosen = "cpu"  # openSMILE has no GPU code
    study.save_measured("voice", measure_voice(study.load("index/clips"), voice, device=chosen))
    return {"device": chosen}
