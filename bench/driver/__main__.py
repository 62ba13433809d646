"""Measures what unlost costs: each workload bare and through the layer, in alternating order.

Exits with 1 if a run failed or gave a wrong output. A missed target is only reported.
"""

import argparse
import json
import sys
from contextlib import suppress
from pathlib import Path

import report
from cases import Absent, Case, Invalid, Runner
from loops import LOOP_ROWS, PYTHON, C
from rows import ROWS, Measurement, Plan, Result

ALL_ROWS = ROWS + LOOP_ROWS
ROUNDS = 5
LONG_ROUNDS = 3
NOISY_RUNS = 3  # In each round.


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="unlost-bench", description=__doc__)
    parser.add_argument(
        "rows", nargs="*", metavar="ROW", help="a row's name, or its beginning; all by default"
    )
    parser.add_argument(
        "--list", action="store_true", help="say what each row measures, and run nothing"
    )
    parser.add_argument(
        "--repeat",
        type=positive,
        metavar="N",
        help=f"rounds ({ROUNDS}; {LONG_ROUNDS} of the long runs; of a loop, what fits its budget)",
    )
    parser.add_argument(
        "--budget",
        type=positive,
        metavar="SECONDS",
        help=f"for each row of a loop ({C.budget} through C, {PYTHON.budget} through Python)",
    )
    parser.add_argument(
        "--quick", action="store_true", help="one run of small workloads, to see that all works"
    )
    parser.add_argument(
        "--json", type=Path, metavar="FILE", help="also write the table and every run's figures"
    )
    options = parser.parse_args()
    for name in options.rows:
        if not any(row.name.startswith(name) for row in ALL_ROWS):
            parser.error(f"no row starts with '{name}'; see --list")
    if options.json and not options.json.parent.is_dir():
        parser.error(f"there is no folder {options.json.parent} for --json")
    return options


def run_rounds(runner: Runner, wanted: list[Case], rounds: int, long_rounds: int) -> None:
    """Each case runs next to its bare reference, and every other round runs backwards."""
    groups: dict[Case, dict[Case, None]] = {}
    for case in wanted:
        bare = case.reference or case
        groups.setdefault(bare, {bare: None})[case] = None
    cases = [case for group in groups.values() for case in group]

    # Fills the file and shader caches, which would otherwise count against whatever runs first.
    for case in {case.program: case for case in reversed(cases) if not case.long}.values():
        with suppress(Invalid, Absent):
            runner.run(case)
    for index in range(rounds):
        print(f"Round {index + 1} of {rounds}", file=sys.stderr, flush=True)
        for turn in range(NOISY_RUNS):
            for case in reversed(cases) if (index + turn) % 2 else cases:
                if case.noisy or (turn == 0 and (index < long_rounds or not case.long)):
                    runner.record(case)


def conclude(planned: Measurement | Invalid | Absent) -> Result | Invalid | Absent:
    try:
        return planned.result() if isinstance(planned, Measurement) else planned
    except (Invalid, Absent) as error:
        return error


def main() -> int:
    options = parse_arguments()
    rows = [row for row in ALL_ROWS if row.name.startswith(tuple(options.rows or [""]))]
    if options.list:
        print("\n".join(f"{row.name:24}{row.what}" for row in rows))
        return 0

    # This file lies in the archive bin/unlost-bench.
    runner = Runner(Path(__file__).resolve().parents[2])
    plan = Plan(
        runner, options.quick, options.budget, options.repeat or (1 if options.quick else None)
    )
    planned: list[Measurement | Invalid | Absent] = []
    for row in rows:
        try:
            planned.append(row.plan(plan))
        except (Invalid, Absent) as error:
            planned.append(error)
    cases = [case for each in planned if isinstance(each, Measurement) for case in each.cases]
    rounds = options.repeat or (1 if options.quick else ROUNDS)
    if cases:
        run_rounds(runner, cases, rounds, options.repeat or LONG_ROUNDS)

    software = bool(runner.first and runner.first.figures["software"])
    lines = [
        report.judge(row, conclude(each), options.quick, software)
        for row, each in zip(rows, planned, strict=True)
    ]
    print(report.table(lines, runner, options.quick))
    if options.json:
        document = report.document(lines, runner, options.quick)
        options.json.write_text(json.dumps(document, indent=1) + "\n")
    return int(any(line.verdict == "invalid" for line in lines))


if __name__ == "__main__":
    sys.exit(main())
