"""Times one of the loops through wgpu-py. It takes and prints what ../loops/main.c does."""

import ctypes
import resource
import sys
import time
import zlib
from collections.abc import Callable

import kit
from kinds import KINDS
from wgpu.backends.wgpu_native import _ffi

WARM_UP = 2
SEVERAL_CHECKPOINTS = 3

library = ctypes.CDLL(getattr(_ffi, "unlost_layer", _ffi.lib_path))
get_stat = getattr(library, "unlost_binding_get_stat", None)


def checkpoints() -> int:
    return get_stat(b"checkpoints") if get_stat else 0


def now_ms(clock: Callable[[], float] = time.perf_counter) -> float:
    return clock() * 1000


def main(name: str, size: int, length: list[int]) -> None:
    opened = now_ms()
    loop = KINDS[name](size)
    for index in range(WARM_UP):
        loop.frame(index)
    earlier = checkpoints()
    start_cpu, start = now_ms(time.process_time), now_ms()
    frames, now, worst = 0, start, 0.0

    def is_done() -> bool:
        if len(length) == 1:
            return frames == length[0]
        least, most = length
        several = checkpoints() - earlier >= SEVERAL_CHECKPOINTS
        return now - start >= (least if several else most)

    while not is_done():
        loop.frame(WARM_UP + frames)
        before, now = now, now_ms()
        frames, worst = frames + 1, max(worst, now - before)

    figures = {
        "cpu_ms": (now_ms(time.process_time) - start_cpu) / frames,
        "timed_checkpoints": checkpoints() - earlier,
        "frames": frames,
        "load_ms": start - opened,
        "total_ms": now - start,
        "frame_ms": (now - start) / frames,
        "worst_ms": worst,
        "peak_mib": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
        "adapter": kit.adapter.info["device"],
        "software": int(kit.adapter.info["adapter_type"] == "CPU"),
        "layer": int(get_stat is not None),
    }
    result = kit.queue.read_buffer(loop.result)
    if result[4:] == result[:-4]:
        sys.exit("the result is blank")
    figures |= {"output.reads": kit.reads, "output.result": zlib.crc32(result)}
    print("\n".join(f"{figure}={value}" for figure, value in figures.items()))


if __name__ == "__main__":
    if len(sys.argv) not in (4, 5) or sys.argv[1] not in KINDS:
        sys.exit(f"usage: time_loop.py {'|'.join(KINDS)} SIZE FRAMES | LEAST_MS MOST_MS")
    main(sys.argv[1], int(sys.argv[2]), [int(word) for word in sys.argv[3:]])
