"""What the tests of the command, of Python programs and of the install share."""

import os
import subprocess
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["UNLOST_BUILD"])
UNLOST = BUILD / "bin/unlost"
HELPERS = BUILD / "tests/cli"
TALLY = HELPERS / "tally"
BACKEND = os.environ.get("UNLOST_TEST_BACKEND")


def run(*command, env=None, **options):
    """Runs a command to its end. `env` adds to the environment."""
    if "input" not in options:
        options["stdin"] = subprocess.DEVNULL
    environment = {**os.environ, **{name: str(value) for name, value in (env or {}).items()}}
    return subprocess.run(
        [str(word) for word in command],
        env=environment,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=600,
        **options,
    )


def unlost(*arguments, **options):
    return run(UNLOST, *arguments, **options)


def output_of(*command, **options):
    done = run(*command, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def notices(done):
    """Our own lines of standard error."""
    return [line for line in done.stderr.splitlines() if line.startswith("unlost: ")]


def tally(submissions=10):
    """What tally.c must print."""
    value = 0
    for _ in range(submissions):
        value = (value * 31 + 7) % 2**32
    return f"{value}\n"


def assert_survived(done, losses, output):
    assert (done.returncode, done.stdout) == (0, output), done.stderr
    assert [line.startswith("unlost: recovered") for line in notices(done)] == [True] * losses


def assert_refused(done, status, *words):
    assert (done.returncode, done.stdout) == (status, ""), done.stderr
    [line] = notices(done)
    for word in words:
        assert str(word) in line
