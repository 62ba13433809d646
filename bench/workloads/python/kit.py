"""The device, and short ways to use it."""

import random
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import wgpu

MIB = 1 << 20
WORKGROUP = 256
PAGE_WORDS = 1024


class Loop(NamedTuple):
    frame: Callable[[int], None]  # Ends with the GPU idle.
    result: Any  # The buffer that ends up holding the outcome.


adapter = wgpu.gpu.request_adapter_sync()
device = adapter.request_device_sync()
queue = device.queue
wait = device._poll_wait  # on_submitted_work_done_sync raises a TypeError in wgpu-py 0.32.
reads = 0  # A hash of what the frames have read.


def shaders() -> Any:
    return device.create_shader_module(code=Path(__file__).with_name("loops.wgsl").read_text())


def noise(size: int) -> memoryview:
    return memoryview(random.Random(size).randbytes(size))


def buffer(usage: str, size: int) -> Any:
    return device.create_buffer(size=size, usage=f"{usage}|COPY_DST")


def storage(size: int) -> Any:
    return buffer("STORAGE|COPY_SRC", size)


def texture(usage: str, width: int, height: int, layers: int = 1) -> Any:
    return device.create_texture(size=(width, height, layers), format="rgba8unorm", usage=usage)


def fill(picture: Any, texels: memoryview) -> None:
    rows = {"bytes_per_row": picture.width * 4}
    queue.write_texture({"texture": picture}, texels, rows, picture.size)


def compute(entry_point: str) -> Any:
    stage = {"module": shaders(), "entry_point": entry_point}
    return device.create_compute_pipeline(layout="auto", compute=stage)


def part(whole: Any, offset: int, size: int) -> dict[str, Any]:
    return {"buffer": whole, "offset": offset, "size": size}


def bind(pipeline: Any, resources: Mapping[int, Any]) -> Any:
    entries = [{"binding": at, "resource": resource} for at, resource in resources.items()]
    return device.create_bind_group(layout=pipeline.get_bind_group_layout(0), entries=entries)


def dispatch(encoder: Any, pipeline: Any, threads: int, *groups: Any) -> None:
    """One pass, with at least `threads` invocations for each group."""
    commands = encoder.begin_compute_pass()
    commands.set_pipeline(pipeline)
    for group in groups:
        commands.set_bind_group(0, group)
        commands.dispatch_workgroups(-(-threads // WORKGROUP))
    commands.end()


def submit(encoder: Any) -> None:
    queue.submit([encoder.finish()])


def read_back(encoder: Any, source: Any, maps: list[Any], stride: int = 0) -> None:
    """Ends a frame with copies from `source` to `maps`, and reads a word of each of their pages."""
    global reads
    for i, mapped in enumerate(maps):
        encoder.copy_buffer_to_buffer(source, i * stride, mapped, 0, mapped.size)
    submit(encoder)
    for promise in [mapped.map_async("READ") for mapped in maps]:
        promise.sync_wait()
    for mapped in maps:
        words = mapped.read_mapped(copy=False).cast("I")
        reads = zlib.crc32(words[::PAGE_WORDS].tobytes(), reads)
        mapped.unmap()
