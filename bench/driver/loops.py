"""The rows for the everyday kinds of frame that the loops run, in C and in Python."""

import sys
import time
from dataclasses import dataclass, replace
from statistics import median

from cases import Case, Invalid
from rows import LOSS_FRAME, Measurement, Plan, Result, Row, excess, ratio

SEVERAL_CHECKPOINTS = 3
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
    chained: bool = True  # Each frame builds on the last, and so causes checkpoints.


@dataclass(frozen=True)
class Interface:
    prefix: str
    program: str
    budget: int  # Seconds for a row.


C = Interface("", "loops", 8)
PYTHON = Interface("python-", "python/time_loop.py", 5)


LOOPS = [
    Loop("writes", "{} writes of 64 bytes to a buffer that the GPU writes too", 1000, 10000),
    Loop("answer", "a step of {} cells, with 4 bytes read back", 1 << 16, 10 << 16),
    Loop("maps", "{} maps of 16 bytes, from places 64 bytes apart", 100, 1000),
    Loop("scattered", "{} maps of 16 bytes, from places 4 KiB apart", 100, 1000),
    Loop("video-out", "{} rows of 1,920 texels read back", 1080, 8192),
    Loop("video-in", "{} rows of 1,920 texels uploaded, into state that accumulates", 1080, 8192),
    Loop("belt", "4 KiB sent through a staging chunk of {} MiB", 16, 160),
    Loop("atlas", "16 tiles copied into an atlas that is {} tiles wide", 20, 64),
    Loop("table", "a step that changes 256 KiB of {} MiB that the host filled", 12, 120),
    Loop("layers", "{} meshes on an array of 2,048 layers", 500, 5000, chained=False),
    Loop("weights", "a token through {} x 32 MiB of read-only weights", 5, 48, heavy=True),
    Loop("decoder", "a token through {} x 32 MiB of read_write weights", 5, 48, heavy=True),
    Loop("racing", "a list of {} appended to by atomics, its length read back", 1 << 16, 10 << 16),
]
# In C, the rows of the `meshes` workload stand for it.
MESHES = Loop("meshes", "{} meshes with a texture each", 1000, 10000, chained=False)


def fitted(plan: Plan, size: int, heavy: bool) -> int:
    return max(1, size // (plan.shrink * (10 if heavy and plan.software else 1)))


def run_pairs(plan: Plan, interface: Interface, loop: Loop, size: int) -> tuple[Case, Case]:
    """The first run, through the layer, goes by the clock. The others repeat its frames."""
    runner, start = plan.runner, time.monotonic()
    budget = plan.budget or interface.budget / plan.shrink
    least_ms, most_ms = int(budget * 1000 / 8), int(budget * 1000 / (2 if loop.chained else 8))
    first = runner.run(Case(interface.program, (loop.name, size, least_ms, most_ms), layer=True))
    bare = Case(interface.program, (loop.name, size, int(first.figures["frames"])))
    layer = bare.through_layer()
    runner.runs[layer], runner.runs[bare] = [first], [runner.run(bare)]

    def wants_more(done: int) -> bool:
        """A further round is run if at least half of it fits."""
        if plan.rounds:
            return done < plan.rounds
        return (time.monotonic() - start) * (done + 0.5) / done <= budget

    while wants_more(done := len(runner.runs[bare])):
        for case in (bare, layer) if done % 2 else (layer, bare):
            runner.runs[case].append(runner.run(case))
    return bare, layer


def frames(plan: Plan, interface: Interface, loop: Loop, size: int) -> Measurement:
    size = fitted(plan, size, loop.heavy)
    print(f"{interface.program} {loop.name} {size}", file=sys.stderr, flush=True)
    bare, layer = run_pairs(plan, interface, loop, size)

    def result() -> Result:
        wall, cpu, load, worst = (
            ratio("ms", plan.series(bare, figure), plan.series(layer, figure))
            for figure in ("frame_ms", "cpu_ms", "load_ms", "worst_ms")
        )
        checkpoints = median(plan.series(layer, "timed_checkpoints"))
        note = (
            f"CPU {median(cpu.figure):.3g}x; loading {median(load.figure):.3g}x; "
            f"worst frame {max(worst.measured):.3g} ms, bare {max(worst.against):.3g}; "
            f"{len(wall.figure)} x {checkpoints:g} checkpoints"
        )
        if loop.chained and checkpoints < SEVERAL_CHECKPOINTS:
            note += ", too few: raise --budget"
        most = MOST_ON_SOFTWARE if plan.software else MOST
        return replace(wall, note=note, target=max(most, 1 + ALLOWANCE_MS / median(wall.against)))

    return Measurement([], result)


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


def loop_row(interface: Interface, loop: Loop, large: bool) -> Row:
    name = f"{interface.prefix}{'large' if large else 'loop'}-{loop.name}"
    size = loop.larger if large else loop.size
    what = "the mean frame of " + loop.what.format(f"{size:,}")
    return Row(name, what, MOST, "x", lambda plan: frames(plan, interface, loop, size))


LOOP_ROWS = [
    *(
        loop_row(interface, loop, large)
        for interface, loops in ((C, LOOPS), (PYTHON, [*LOOPS, MESHES]))
        for large in (False, True)
        for loop in loops
    ),
    Row(
        "restoring",
        "what each GB of weights adds to the frame with a loss",
        100,
        "ms",
        restoring,
        hardware_only=True,
    ),
]
