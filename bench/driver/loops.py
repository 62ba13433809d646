"""The rows for the everyday kinds of frame that the `loops` workload runs."""

from dataclasses import dataclass, replace
from statistics import median

from cases import Case, Invalid
from rows import LOSS_FRAME, Measurement, Plan, Result, Row, excess, ratio

SECONDS = 2
MOST = 1.10
MOST_ON_SOFTWARE = 1.25
ALLOWANCE_MS = 0.010  # A frame may take this much longer than bare's, however short that is.
LAYER_BYTES = 32 << 20


@dataclass(frozen=True)
class Loop:
    name: str
    what: str
    size: int
    larger: int  # Ten times the work, or as much as a device's limits allow.
    heavy: bool = False  # A software adapter gets a tenth of it.


LOOPS = [
    Loop("writes", "{} writes of 64 bytes to a buffer that the GPU writes too", 1000, 10000),
    Loop("answer", "a step of {} cells, with 4 bytes read back", 1 << 16, 10 << 16),
    Loop("maps", "{} maps of 16 bytes", 100, 1000),
    Loop("video-out", "{} rows of 1,920 texels read back", 1080, 8192),
    Loop("video-in", "{} rows of 1,920 texels uploaded, into state that accumulates", 1080, 8192),
    Loop("belt", "4 KiB sent through a staging chunk of {} MiB", 16, 160),
    Loop("atlas", "16 tiles copied into an atlas that is {} tiles wide", 20, 64),
    Loop("layers", "{} meshes on an array of 2,048 layers", 500, 5000),
    Loop("weights", "a token through {} x 32 MiB of read-only weights", 5, 48, heavy=True),
    Loop("decoder", "a token through {} x 32 MiB of read_write weights", 5, 48, heavy=True),
    Loop("racing", "a list of {} appended to by atomics, its length read back", 1 << 16, 10 << 16),
]


def fitted(plan: Plan, size: int, heavy: bool) -> int:
    return max(1, size // (plan.shrink * (10 if heavy and plan.software else 1)))


def frames(plan: Plan, loop: Loop, size: int) -> Measurement:
    arguments = (loop.name, fitted(plan, size, loop.heavy))
    bare = replace(plan.lasting("loops", arguments, SECONDS / plan.shrink), long=True)
    layer = bare.through_layer()

    def result() -> Result:
        wall, cpu, load, worst = (
            ratio("ms", plan.series(bare, figure), plan.series(layer, figure))
            for figure in ("frame_ms", "cpu_ms", "load_ms", "worst_ms")
        )
        note = (
            f"CPU {median(cpu.figure):.3g}x; loading {median(load.figure):.3g}x; "
            f"worst frame {max(worst.measured):.3g} ms, bare {max(worst.against):.3g}"
        )
        most = MOST_ON_SOFTWARE if plan.software else MOST
        return replace(wall, note=note, target=max(most, 1 + ALLOWANCE_MS / median(wall.against)))

    return Measurement([layer], result)


def restoring(plan: Plan) -> Measurement:
    """What a loss costs with many layers more than with one, for the bytes of those layers."""
    count = 1 + fitted(plan, 48, heavy=True)
    one, many = (
        Case("loops", ("weights", layers, 2 * LOSS_FRAME)).through_layer(layers + LOSS_FRAME)
        for layers in (1, count)
    )

    def result() -> Result:
        short, long = (plan.series(case, "worst_ms") for case in (one, many))
        extra = excess(short, long)
        if min(extra) <= 0:
            raise Invalid("the time to restore is lost in the noise")
        gigabytes = (count - 1) * LAYER_BYTES / 1e9
        return Result("ms", short, long, [ms / gigabytes for ms in extra])

    return Measurement([one, many], result)


def loop_row(name: str, loop: Loop, size: int) -> Row:
    what = "the mean frame of " + loop.what.format(f"{size:,}")
    return Row(name, what, MOST, "x", lambda plan: frames(plan, loop, size))


LOOP_ROWS = [
    *(loop_row(f"loop-{loop.name}", loop, loop.size) for loop in LOOPS),
    *(loop_row(f"large-{loop.name}", loop, loop.larger) for loop in LOOPS),
    Row(
        "restoring",
        "what each GB of weights adds to the frame with a loss",
        100,
        "ms",
        restoring,
        hardware_only=True,
    ),
]
