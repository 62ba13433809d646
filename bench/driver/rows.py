"""The rows of the table: which cases each needs, how its figure is worked out, and its target."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import median

from cases import Case, Invalid, Runner

BATCH = 16  # Steps of `simulate` between two waits.
LOSS_FRAME = 10


@dataclass(frozen=True)
class Result:
    """One value for each round. `figure` compares `measured` with `against` in the same round."""

    unit: str
    against: list[float]
    measured: list[float]
    figure: list[float]
    note: str = ""
    target: float | None = None  # In place of the row's.


@dataclass(frozen=True)
class Measurement:
    cases: list[Case]
    result: Callable[[], Result]


@dataclass(frozen=True)
class Row:
    name: str
    what: str
    target: float | None
    unit: str
    plan: Callable[["Plan"], Measurement]
    hardware_only: bool = False
    summary: Callable[[list[float]], float] = median


def ratio(unit: str, against: list[float], measured: list[float], note: str = "") -> Result:
    if min(against) <= 0:
        raise Invalid("the figure to compare with is lost in the noise")
    return Result(
        unit, against, measured, [m / a for a, m in zip(against, measured, strict=True)], note
    )


def excess(against: list[float], measured: list[float]) -> list[float]:
    return [m - a for a, m in zip(against, measured, strict=True)]


class Plan:
    """The workloads at full or at quick size, and the ways of comparing them."""

    def __init__(
        self, runner: Runner, quick: bool, budget: float | None, rounds: int | None
    ) -> None:
        self.budget = budget  # Seconds for each row of a loop.
        self.rounds = rounds
        self.runner = runner
        self.series = runner.series
        self.quick = quick
        self.shrink = 10 if quick else 1

    def meshes(
        self, count: int = 1000, percent: int = 100, size: tuple[int, int] = (256, 256)
    ) -> Case:
        count //= self.shrink
        frames = 20 if self.quick or percent < 100 or size != (256, 256) else 100
        return Case("meshes", (count, count * percent // 100, frames, *size, 0))

    def lasting(self, program: str, arguments: tuple[int | str, ...], seconds: float) -> Case:
        """Bare trials find the last argument, a count, so that both sides can do the same work."""
        count = 1
        while True:
            took = self.runner.run(Case(program, (*arguments, count))).figures["total_ms"] / 1000
            if took >= seconds / 20:
                return Case(program, (*arguments, max(2, math.ceil(count * seconds / took))))
            count *= min(64, math.ceil(seconds / 10 / took))

    def simulation(self, cells: int, seconds: float) -> Case:
        return self.lasting("simulate", (cells,), seconds)

    @cached_property
    def software(self) -> bool:
        run = self.runner.first or self.runner.run(Case("simulate", (2, 1)))
        return bool(run.figures["software"])

    @cached_property
    def large(self) -> Case:
        bare = self.simulation(1 << 21, 2) if self.quick else self.simulation(1 << 24, 11)
        return replace(bare, long=True)

    @cached_property
    def tiny(self) -> Case:
        return replace(self.simulation(1 << 16, 0.75 / self.shrink), noisy=True)

    def overhead(self, bare: Case, figure: str) -> Measurement:
        layer = bare.through_layer()
        return Measurement(
            [layer], lambda: ratio("ms", self.series(bare, figure), self.series(layer, figure))
        )

    def frame(self) -> Measurement:
        """The median frame leaves out the few that prune the journal, so the mean is noted too."""
        bare = replace(self.meshes(), noisy=True)
        usual, mean = (self.overhead(bare, of) for of in ("encode_ms", "mean_encode_ms"))

        def result() -> Result:
            return replace(usual.result(), note=f"by the mean: {median(mean.result().figure):.3g}x")

        return Measurement(usual.cases, result)

    def after_loss(self) -> Measurement:
        bare = Case("meshes", (10000 // self.shrink, 10000 // self.shrink, 40, 16, 16, 0))
        calm, lost = bare.through_layer(), bare.through_layer(3)
        return Measurement(
            [calm, lost],
            lambda: ratio("ms", self.series(calm, "encode_ms"), self.series(lost, "encode_ms")),
        )

    def checkpoints(self) -> str:
        fewest = min(self.series(self.large.through_layer(), "timed_checkpoints"))
        if fewest == 0:
            raise Invalid("no checkpoint was taken while the clock ran")
        seconds = min(self.series(self.large, "total_ms")) / 1000
        return f"at least {seconds:.1f} s and {fewest:g} checkpoints a run"

    def feedback(self) -> Measurement:
        steps = self.overhead(self.large, "step_ms")
        usual = self.overhead(self.large, "usual_ms")

        def result() -> Result:
            note = f"{self.checkpoints()}; the median batch: {median(usual.result().figure):.3f}x"
            return replace(steps.result(), note=note)

        return Measurement(steps.cases, result)

    def hitch(self) -> Measurement:
        """The slowest submission and the slowest wait, each over bare's; the worse counts."""
        layer = self.large.through_layer()

        def of(call: str) -> Result:
            bare, slow = (self.series(case, f"worst_{call}_ms") for case in (self.large, layer))
            return Result("ms", bare, slow, excess(bare, slow))

        def result() -> Result:
            self.checkpoints()
            submit, wait = of("submit"), of("wait")
            usual = median(self.series(self.large, "usual_wait_ms"))
            worse = [
                submit if s > w else wait for s, w in zip(submit.figure, wait.figure, strict=True)
            ]
            return Result(
                "ms",
                [call.against[i] for i, call in enumerate(worse)],
                [call.measured[i] for i, call in enumerate(worse)],
                [call.figure[i] for i, call in enumerate(worse)],
                f"submit {median(submit.figure):+.3g} ms, wait {median(wait.figure):+.3g} ms; "
                f"a bare wait usually takes {usual:.3g} ms",
            )

        return Measurement([layer], result)

    def stall(self, bare: Case) -> Measurement:
        lost = bare.through_layer(LOSS_FRAME)
        return Measurement(
            [lost], lambda: ratio("ms", self.series(bare, "cold_ms"), self.series(lost, "worst_ms"))
        )

    def simulation_stall(self) -> Measurement:
        """Uneven ages, so that the losses fall at different distances from a checkpoint."""
        batches = int(self.large.arguments[1])
        ages = sorted({int(batches * age) for age in (0.004, 0.07, 0.19, 0.36, 0.61, 0.98)})
        lost = self.large.through_layer(*(age * BATCH + BATCH // 2 for age in ages))

        def result() -> Result:
            worst = self.series(lost, "worst_ms")
            note = f"the worst of {len(ages) * len(worst)} losses"
            return Result("ms", self.series(self.large, "worst_ms"), worst, worst, note)

        return Measurement([lost], result)

    def memory(self, sources: bool) -> Measurement:
        bare = self.meshes()
        # The loss proves that the memory was enough. The peak is the one before it.
        layer = replace(
            bare.through_layer(LOSS_FRAME), arguments=(*bare.arguments[:-1], int(sources))
        )

        def result() -> Result:
            if max(self.series(layer, "spilled_bytes")) > 0:
                raise Invalid("saved data moved to disk, which hides it from the peak")
            before, after = (
                excess(self.series(bare, "peak_mib"), self.series(layer, peak))
                for peak in ("peak_mib", "peak_with_losses_mib")
            )
            note = f"{median(after):.0f} MiB with the recovery"
            return ratio("MiB", self.series(bare, "data_mib"), before, note)

        return Measurement([layer], result)

    def growth(self, of: str, figure: str) -> Measurement:
        if of == "objects":
            bare = [self.meshes(count, size=(16, 16)) for count in (1000, 10000)]
        else:
            bare = [self.meshes(100, size=(512, height)) for height in (128, 1280)]
        small, large = (case.through_layer(LOSS_FRAME) for case in bare)

        def result() -> Result:
            unit = "MiB" if figure.endswith("_mib") else "ms"
            own = ratio(unit, self.series(bare[0], figure), self.series(bare[1], figure))
            note = "" if figure == "worst_ms" else f"bare: {median(own.figure):.3g}x"
            whole = ratio(unit, self.series(small, figure), self.series(large, figure), note)
            if (of, figure) != ("data", "load_mib"):
                return whole
            # A driver's reserve can hold all of the smaller data, which then seems to cost nothing.
            return ratio(
                unit,
                excess(own.against, whole.against),
                excess(own.measured, whole.measured),
                f"the whole process: {median(whole.figure):.3g}x; {note}",
            )

        return Measurement([small, large], result)

    def no_kind(self) -> Measurement:
        enabled, none = (Case("showcase", (60 // self.shrink, kind), layer=True) for kind in (1, 0))

        def total(case: Case) -> list[float]:
            runs = self.runner.checked(case)
            return [
                run.figures["most_saved_bytes"] + run.figures["checkpoint_bytes"] for run in runs
            ]

        def result() -> Result:
            if min(total(enabled)) == 0:
                raise Invalid("the counters show nothing kept even with the kind enabled")
            journal = max(self.series(none, "most_journal_bytes"))
            return Result(
                "B", total(enabled), total(none), total(none), f"at most {journal:.0f} B of journal"
            )

        return Measurement([enabled, none], result)

    def cubes(self, count: int) -> Measurement:
        loss_at = 10 if self.quick else 50
        lost = Case("cubes", (count // self.shrink, loss_at), layer=True, lose_at=(loss_at,))

        def result() -> Result:
            worst = self.series(lost, "worst_ms")
            return Result("ms", self.series(lost, "cold_ms"), worst, worst)

        return Measurement([lost], result)


def cubes_row(name: str, count: int) -> Row:
    what = (
        f"loss to a correct frame of {count:,} cubes in the scene renderer, beside its cold start"
    )
    return Row(f"cubes-{name}", what, None, "ms", lambda plan: plan.cubes(count))


def growth_row(of: str, name: str, figure: str, what: str) -> Row:
    return Row(
        f"growth-{of}-{name}",
        f"{what}, 10x the {of} against 1x",
        11,
        "x",
        lambda plan: plan.growth(of, figure),
    )


ROWS = [
    Row(
        "frame",
        "CPU time of a frame of 1,000 meshes",
        1.10,
        "x",
        Plan.frame,
    ),
    Row(
        "after-loss",
        "CPU time of a frame of 10,000 meshes after a loss, against one with no loss",
        1.10,
        "x",
        Plan.after_loss,
    ),
    Row(
        "feedback",
        "a step of a 2 x 64 MiB simulation, checkpoints included",
        1.03,
        "x",
        Plan.feedback,
    ),
    Row(
        "tiny",
        "a step of a simulation of 65,536 cells",
        1.15,
        "x",
        lambda plan: plan.overhead(plan.tiny, "step_ms"),
    ),
    Row(
        "hitch",
        "what checkpoints add to the large simulation's slowest call",
        4,
        "ms",
        Plan.hitch,
        hardware_only=True,
    ),
    Row(
        "loading",
        "start to first finished frame of 1,000 meshes",
        1.35,
        "x",
        lambda plan: plan.overhead(plan.meshes(), "cold_ms"),
    ),
    Row(
        "stall-all",
        "the frame with a loss, all in view, against the bare cold start",
        1,
        "x",
        lambda plan: plan.stall(plan.meshes()),
    ),
    Row(
        "stall-few",
        "the frame with a loss, 5% in view, against the bare cold start",
        0.5,
        "x",
        lambda plan: plan.stall(plan.meshes(percent=5)),
    ),
    Row(
        "stall-simulation",
        "the slowest batch of the large simulation, with losses at many ages",
        1500,
        "ms",
        Plan.simulation_stall,
        hardware_only=True,
        summary=max,
    ),
    Row(
        "memory",
        "peak memory over bare, against 250 MiB of textures",
        1.1,
        "x",
        lambda plan: plan.memory(sources=False),
    ),
    Row(
        "memory-sources",
        "the same, with a source for each texture",
        0.05,
        "x",
        lambda plan: plan.memory(sources=True),
    ),
    growth_row("objects", "load", "load_ms", "loading"),
    growth_row("objects", "frame", "encode_ms", "CPU time of a frame"),
    growth_row("objects", "stall", "worst_ms", "the frame with a loss"),
    growth_row("objects", "memory", "load_mib", "peak memory that loading adds"),
    growth_row("data", "load", "load_ms", "loading"),
    growth_row("data", "stall", "worst_ms", "the frame with a loss"),
    growth_row("data", "memory", "load_mib", "peak memory that loading adds, less bare's"),
    Row(
        "no-kind",
        "bytes kept or read back for the built-in scene with no kind enabled, and with its own",
        0,
        "B",
        Plan.no_kind,
        summary=max,
    ),
    cubes_row("few", 100),
    cubes_row("many", 1000),
]
