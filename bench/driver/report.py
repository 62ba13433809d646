"""Judges each row, and lays the results out as a table and as JSON."""

from dataclasses import asdict, dataclass, replace
from statistics import median
from typing import Any

from cases import Absent, Invalid, Runner, settings
from rows import Result, Row


@dataclass(frozen=True)
class Line:
    row: Row
    verdict: str  # met, missed, unjudged, measured, skipped or invalid
    result: Result | None = None
    why: str = ""


def judge(row: Row, outcome: Result | Invalid | Absent, quick: bool, software: bool) -> Line:
    if not isinstance(outcome, Result):
        return Line(row, "skipped" if isinstance(outcome, Absent) else "invalid", why=str(outcome))
    if row.target is None:
        return Line(row, "measured", outcome)
    if quick or (row.hardware_only and software):
        return Line(row, "unjudged", outcome)
    target = outcome.target or row.target
    verdict = "met" if row.summary(outcome.figure) <= target else "missed"
    return Line(replace(row, target=target), verdict, outcome)


def number(value: float) -> str:
    return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def with_spread(values: list[float], unit: str) -> str:
    if not values:
        return ""
    middle = median(values)
    spread = (max(values) - min(values)) / 2 / abs(middle) if middle else 0
    return f"{number(middle)} {unit}" + (f" ~{spread:.0%}" if spread else "")


def cells(line: Line) -> list[str]:
    row, result = line.row, line.result
    target = "" if row.target is None else f"{row.target:.4g} {row.unit}"
    if result is None:
        return [row.name, "", "", "", "", target, line.verdict, line.why]
    return [
        row.name,
        with_spread(result.against, result.unit),
        with_spread(result.measured, result.unit),
        f"{number(row.summary(result.figure))} {row.unit}",
        f"{number(min(result.figure))} to {number(max(result.figure))}",
        target,
        line.verdict,
        result.note,
    ]


def table(lines: list[Line], runner: Runner, quick: bool) -> str:
    grid = [["row", "against", "unlost", "figure", "range", "at most", "verdict", ""]]
    grid += map(cells, lines)
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
    text = [f"Adapter: {runner.first.adapter if runner.first else 'none'}"]
    text += (f"Setting: {name}={value}" for name, value in settings().items())
    text += ["", *("  ".join(map(str.ljust, line, widths)).rstrip() for line in grid), ""]
    text.append("Medians, with half the range after ~. --list says what each row compares.")
    if quick:
        text.append("Quick mode shrinks the workloads, so the targets do not apply.")
    elif any(line.verdict == "unjudged" for line in lines):
        text.append("Unjudged targets are for a hardware GPU.")
    return "\n".join(text)


def runs_by_command(runner: Runner) -> dict[str, list[dict[str, float]]]:
    """Two cases may be the same command, run more or less often."""
    figures: dict[str, list[dict[str, float]]] = {}
    for case, runs in runner.runs.items():
        figures.setdefault(str(case), []).extend(run.figures for run in runs)
    return figures


def document(lines: list[Line], runner: Runner, quick: bool) -> dict[str, Any]:
    def entry(line: Line) -> dict[str, Any]:
        row, result = line.row, line.result
        head = {"name": row.name, "what": row.what, "at_most": row.target, "unit": row.unit}
        if result is None:
            return {**head, "verdict": line.verdict, "why": line.why}
        figure = row.summary(result.figure)
        return {**head, "verdict": line.verdict, "figure": figure, "rounds": asdict(result)}

    return {
        "adapter": runner.first and runner.first.adapter,
        "quick": quick,
        "settings": settings(),
        "rows": [entry(line) for line in lines],
        "runs": runs_by_command(runner),
    }
