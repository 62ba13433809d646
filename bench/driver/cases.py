"""Runs the workloads, each in a process of its own, and refuses a run that proves nothing."""

import os
import subprocess
import sys
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

INJECTION = ("UNLOST_LOSE_AT", "UNLOST_LOSE_EVERY", "UNLOST_FAULTS")
TIMEOUT_S = 600
CANNOT_LOAD = 127


class Invalid(Exception):
    """The run failed, or did not do what its figure would claim."""


class Absent(Exception):
    """The workload is not built, or its libraries are not on this machine."""


@dataclass(frozen=True)
class Case:
    program: str
    arguments: tuple[int | str, ...]
    layer: bool = False
    lose_at: tuple[int, ...] = ()
    long: bool = False
    noisy: bool = False
    # The bare case whose output this one must equal.
    reference: "Case | None" = None

    def through_layer(self, *lose_at: int) -> "Case":
        return replace(self, layer=True, lose_at=lose_at, reference=self)

    def __str__(self) -> str:
        losses = f"--lose-at {','.join(map(str, self.lose_at))} " if self.lose_at else ""
        command = " ".join([self.program, *map(str, self.arguments)])
        return f"unlost run {losses}-- {command}" if self.layer else command


@dataclass(frozen=True)
class Run:
    adapter: str
    figures: dict[str, float]
    output: dict[str, str]

    @staticmethod
    def parse(text: str) -> "Run":
        lines = dict(line.split("=", 1) for line in text.splitlines() if "=" in line)
        adapter = lines.pop("adapter")
        output = {name: lines.pop(name) for name in list(lines) if name.startswith("output.")}
        return Run(adapter, {name: float(value) for name, value in lines.items()}, output)


def settings() -> dict[str, str]:
    """The user's changes to the layer's defaults, which the runs inherit."""
    names = (name for name in os.environ if name.startswith("UNLOST_") and name not in INJECTION)
    return {name: os.environ[name] for name in sorted(names)}


class Runner:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.runs: dict[Case, list[Run]] = {}
        self.failures: dict[Case, Invalid | Absent] = {}
        self.first: Run | None = None

    def run(self, case: Case) -> Run:
        program = self.root / "lib" / "bench" / case.program
        if not program.exists():
            raise Absent(f"{program} is not built")
        environment = {name: value for name, value in os.environ.items() if name not in INJECTION}
        if case.lose_at:
            environment["UNLOST_LOSE_AT"] = ",".join(map(str, case.lose_at))
        launcher = [str(self.root / "bin" / "unlost"), "run", "--quiet", "--"] if case.layer else []
        if program.suffix == ".py":
            if not find_spec("wgpu"):
                raise Absent(f"{sys.executable} has no wgpu-py")
            launcher.append(sys.executable)
        try:
            done = subprocess.run(
                [*launcher, str(program), *map(str, case.arguments)],
                env=environment,
                capture_output=True,
                text=True,
                timeout=TIMEOUT_S,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise Invalid(f"`{case}`: {error}") from error
        # Only the engine's workloads, which have no bare twin, may lack a library.
        if done.returncode == CANNOT_LOAD and case.reference is None and case.layer:
            raise Absent(done.stderr.partition("\n")[0])
        if done.returncode != 0:
            said = " ".join(done.stderr.split())[-300:]
            raise Invalid(f"`{case}` ended with status {done.returncode}: {said}")
        run = Run.parse(done.stdout)
        self.first = self.first or run
        if run.adapter != self.first.adapter:
            raise Invalid(f"`{case}` ran on {run.adapter}, others on {self.first.adapter}")
        if run.figures["layer"] != case.layer:
            raise Invalid(f"`{case}` ran {'without' if case.layer else 'with'} the layer")
        if case.lose_at and run.figures["recoveries"] != len(case.lose_at):
            raise Invalid(f"`{case}` recovered {run.figures['recoveries']:g} times while timed")
        return run

    def record(self, case: Case) -> None:
        if case not in self.failures:
            try:
                self.runs.setdefault(case, []).append(self.run(case))
            except (Invalid, Absent) as error:
                self.failures[case] = error

    def checked(self, case: Case) -> list[Run]:
        if case in self.failures:
            raise self.failures[case]
        runs = self.runs[case]
        expected = (self.checked(case.reference) if case.reference else runs)[0].output
        if any(run.output != expected for run in runs):
            raise Invalid(f"the output of `{case}` differs from that of `{case.reference or case}`")
        return runs

    def series(self, case: Case, figure: str) -> list[float]:
        return [run.figures[figure] for run in self.checked(case)]
