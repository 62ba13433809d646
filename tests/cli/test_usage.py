import re

import pytest
from harness import SOURCE, UNLOST, assert_refused, output_of, run, unlost

COMMANDS = ["run", "check", "info", "layer"]


def test_version():
    assert re.fullmatch(r"unlost \d+\.\d+\.\d+\n", output_of(UNLOST, "--version"))


def test_help_lists_the_commands_and_is_an_error_unless_asked_for():
    text = output_of(UNLOST, "--help")
    listed = re.findall(r"^  ([a-z]+)  ", text, re.MULTILINE)
    assert listed in (COMMANDS, [*COMMANDS, "view", "map"])
    done = unlost()
    assert (done.returncode, done.stdout, done.stderr) == (2, "", text)


@pytest.mark.parametrize("page", ["command.md", "unlost.1"])
@pytest.mark.parametrize("command", COMMANDS)
def test_every_flag_is_documented(command, page):
    text = (SOURCE / "docs" / page).read_text().replace("\\-", "-")
    help_text = output_of(UNLOST, command, "--help")
    flags = re.findall(r"^  --(?:\[no-\])?([a-z-]+)", help_text, re.MULTILINE)
    assert flags
    assert [flag for flag in flags if f"--{flag}" not in text] == []


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("frobnicate", "frobnicate"),
        ("run", "PROGRAM"),
        ("check --json", "PROGRAM"),
        ("layer", "BACKEND"),
        ("info extra", "usage"),
        ("run --nonsense true", "--nonsense"),
        ("run --json true", "--json"),
        ("run --deadline", "--deadline"),
        ("run --deadline soon true", "--deadline"),
        ("run --journal-cap -1 true", "--journal-cap"),
        ("run --losses-in-a-row 0 true", "--losses-in-a-row"),
        ("run --lose-at 0 true", "--lose-at"),
        ("run --lose-at 1,,2 true", "--lose-at"),
        ("run --lose-every 1,2 true", "--lose-every"),
        ("check --losses 0 true", "--losses"),
        ("check --timeout 0 true", "--timeout"),
    ],
)
def test_bad_usage_is_refused_by_name(line, named):
    assert_refused(unlost(*line.split()), 2, named)


def test_a_bad_variable_is_refused_by_name_unless_a_flag_overrides_it():
    bad = {"UNLOST_MEMORY_BUDGET": "lots"}
    assert_refused(unlost("run", "true", env=bad), 2, "UNLOST_MEMORY_BUDGET", "lots")
    assert unlost("run", "--memory-budget", "1G", "true", env=bad).returncode == 0


def test_flags_reach_the_program_as_variables(tmp_path):
    flags = ["--retry-delay=1s", "--no-fallback", "--quiet", "--spill-dir", "."]
    names = ["UNLOST_RETRY_DELAY", "UNLOST_FALLBACK", "UNLOST_QUIET", "UNLOST_SPILL_DIR"]
    values = output_of(UNLOST, "run", *flags, "printenv", *names, cwd=tmp_path)
    assert values.splitlines() == ["1s", "0", "1", str(tmp_path)]


def test_a_failed_write_is_an_error():
    assert_refused(run("sh", "-c", '"$0" --version >/dev/full', UNLOST), 125, "standard output")
