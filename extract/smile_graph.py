"""Run the part of one of openSMILE's eGeMAPS configurations that some outputs need, for clip after clip.

`opensmile.Smile` runs all of it, gives either functionals or contours, and reads it anew for every clip.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from ctypes import POINTER, c_float
from functools import cache, partial
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import numpy as np

from extract.errors import UserError

if TYPE_CHECKING:  # this import also puts openSMILE's version into the voice stage's fingerprint
    from opensmile.core.lib import OpenSMILE

Graph = dict[str, dict[str, Any]]
"""openSMILE's components by name, each with its `type` and options. They pass frames through named levels."""

Reader = Callable[[np.ndarray], Any]
"""Takes a block of frames from a sink. The block lasts only until it returns."""

_INCLUDES = {
    "source": "standard_external_wave_input",  # expects 16-bit samples at 16 kHz
    "bufferModeConf": "BufferMode",
    "bufferModeRbConf": "BufferModeRb",
    "bufferModeRbLagConf": "BufferModeRbLag",
    "frameModeFunctionalsConf": "FrameModeFunctionals",
}


def read_egemaps(version: str) -> Graph:
    text = _with_includes(_core() / "config" / "egemaps" / version / f"eGeMAPS{version}.conf")
    return {
        name: {"type": kind, **dict(re.findall(r"(?m)^\s*([^=\s]+)\s*=\s*(.*?)\s*$", options))}
        for name, kind, options in re.findall(r"(?ms)^\[(\w+):(\w+)\](.*?)(?=^\[|\Z)", text)
        if kind != "cComponentManager"
    }


def sink(level: str, *, frames: int = 32) -> dict[str, Any]:
    """A component that hands a level to Python, so many frames at a time."""
    return {"type": "cExternalSink", "reader.dmLevel": level, "blocksize": frames}


class Engine:
    """openSMILE, set up with the `sinks` and whatever in the graph leads to them."""

    def __init__(self, graph: Graph, **sinks: dict[str, Any]) -> None:
        self._smile: OpenSMILE = _library().OpenSMILE()
        with TemporaryDirectory() as folder:
            if not folder.isascii():
                raise UserError(
                    f"openSMILE cannot use the temporary folder '{Path(folder).parent}', because that path has accents "
                    "or other special letters. Set TMPDIR to a folder whose whole path has plain English letters."
                )
            config = Path(folder) / "graph.conf"
            config.write_text(_config_text(_leading_to(graph | sinks, list(sinks))), encoding="ascii")
            self._smile.initialize(str(config), {})

    def columns(self, sink: str) -> list[str]:
        count = self._smile.external_sink_get_num_elements(sink)
        return [self._smile.external_sink_get_element_name(sink, number) for number in range(count)]

    def run(self, pcm: bytes, sources: Mapping[str, Iterable[np.ndarray]], **readers: Reader) -> None:
        """Measure one clip. `sources` holds the blocks of frames for each external source in the graph."""
        failures = []

        def guarded(read: Reader, block: np.ndarray, _: Any) -> None:
            try:
                read(block)
            except Exception as failure:  # ctypes would print it and carry on, with frames missing
                failures.append(failure)

        try:
            for name, read in readers.items():
                self._smile.external_sink_set_callback_ex(name, partial(guarded, read))
            for name, blocks in sources.items():
                self._write(name, blocks)
            self._smile.external_audio_source_write_data("extsource", pcm)
            self._smile.external_audio_source_set_eoi("extsource")
            self._smile.run()
        finally:
            self._smile.reset()
            self._smile._callbacks.clear()  # or it would hold on to every clip's frames
        if failures:
            raise failures[0]

    def _write(self, source: str, blocks: Iterable[np.ndarray]) -> None:
        # The library's own wrapper takes a flat array, and counts each of its numbers as a frame.
        write = partial(_library().smileapi.smile_extsource_write_data, self._smile._smileobj, source.encode())
        for block in blocks:
            frames = np.ascontiguousarray(block, np.float32)
            self._smile._check_smile_result(write(frames.ctypes.data_as(POINTER(c_float)), len(frames)))
        self._smile.external_source_set_eoi(source)


def _with_includes(file: Path) -> str:
    """A configuration without its comments, and with the files that it includes in their places."""

    def included(line: re.Match) -> str:
        if not (option := re.match(r"\\cm\[(\w+)", line[1])):
            return _with_includes(file.parent / line[1])
        if option[1] == "sink":
            return ""
        return _with_includes(_core() / "config" / "shared" / f"{_INCLUDES[option[1]]}.conf.inc")

    text = re.sub(r"(?ms)/\*.*?\*/|^\s*(;|//)[^\n]*", "", file.read_text(encoding="utf-8"))
    return re.sub(r"(?m)^\s*\\\{(.*)\}\s*$", included, text)


def _leading_to(graph: Graph, ends: list[str]) -> Graph:
    writers = {options.get("writer.dmLevel"): name for name, options in graph.items()}
    needed = list(ends)
    for name in needed:
        inputs = ";".join(value for key, value in graph[name].items() if re.fullmatch(r"\w*reader\d?\.dmLevel", key))
        needed += {writers[level] for level in inputs.split(";") if level} - set(needed)
    return {name: options for name, options in graph.items() if name in needed}


def _config_text(graph: Graph) -> str:
    lines = ["[componentInstances:cComponentManager]", "printLevelStats=0", "instance[dataMemory].type=cDataMemory"]
    lines += [f"instance[{name}].type={options['type']}" for name, options in graph.items()]
    for name, options in graph.items():
        lines += [f"[{name}:{options['type']}]", *(f"{key}={value}" for key, value in options.items() if key != "type")]
    return "\n".join([*lines, ""])


def _core() -> Path:
    spec: Any = find_spec("opensmile")
    return Path(spec.origin).with_name("core")


@cache
def _library() -> Any:
    """`opensmile.core.lib` alone: the package around it would have every worker import pandas."""
    spec: Any = spec_from_file_location("opensmile_library", _core() / "lib.py")
    library = module_from_spec(spec)
    spec.loader.exec_module(library)
    return library
