"""The layer survives every loss here, so shell scripts around tally play the programs that fail."""

import json
import os
import pty
import subprocess

import pytest
from harness import TALLY, UNLOST, notices, run, unlost


def check(script, *flags, **options):
    """Checks a script in which $0 is tally."""
    done = unlost("check", "--json", *flags, "--", "sh", "-c", script, TALLY, **options)
    return done.returncode, json.loads(done.stdout)


def test_losses_are_spread_from_the_first_submission_to_the_last():
    status, result = check('"$0" 21', "--losses", "3")
    assert (status, result["verdict"], result["submissions"]) == (0, "survived", 21)
    assert result["cases"] == [{"lose_at": at, "survived": True} for at in (1, 11, 21)]


def test_off_a_terminal_a_success_is_one_line():
    done = unlost("check", TALLY, "2")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout == "Survived 2 of 2 losses, spread over 2 submissions.\n"


def test_a_terminal_shows_progress():
    terminal, end = pty.openpty()
    subprocess.run([UNLOST, "check", TALLY, "2"], stderr=end, check=True)
    assert b"[2/2]" in os.read(terminal, 4096)


def test_a_real_failure_is_printed_as_a_command_that_repeats_it():
    # The layer is told to give up at the first loss.
    done = unlost("check", "--losses=1", "--losses-in-a-row=1", "sh", "-c", "'" + str(TALLY) + "'")
    assert done.returncode == 1
    assert "Survived 0 of 1" in done.stdout
    again = run("sh", "-c", done.stdout.split("to repeat: ")[1].splitlines()[0])
    assert (again.returncode, again.stdout) == (1, "")
    assert notices(again)


@pytest.mark.parametrize(
    ("fault", "difference"),
    [
        ("exit 9", "exit status 9"),
        ("kill -KILL $$", "killed by signal 9 (Killed)"),
        ("echo more", "standard output differs"),
        ("echo b >out; exit", "out differs"),
        ("exit", "out was not written"),
        ("sleep 600", "no end within the time limit"),
    ],
)
def test_each_kind_of_difference_is_found(fault, difference, tmp_path):
    script = f'"$0" 2; if [ "$UNLOST_LOSE_AT" = 2 ]; then {fault}; fi; echo a >out'
    status, result = check(script, "--output", "out", "--timeout", "10s", cwd=tmp_path)
    assert (status, result["verdict"]) == (1, "failed")
    assert [case.get("difference") for case in result["cases"]] == [None, difference]
    assert (tmp_path / "out").read_text() == "a\n"


def test_json_holds_any_bytes():
    script = r"""$0 1; [ -z "$UNLOST_LOSE_AT" ] || ! printf '"\\\t\303\251\377' >&2"""
    assert check(script)[1]["cases"][0]["last_said"] == '"\\\t\xe9\ufffd'


def test_every_run_gets_the_input(tmp_path):
    (tmp_path / "count").write_text("2\n")
    status, result = check('read n && "$0" $n', "--input", tmp_path / "count")
    assert (status, len(result["cases"])) == (0, 2)


@pytest.mark.parametrize(
    ("script", "verdict"),
    [
        ('"$0" 1; echo $$', "not-deterministic"),
        ('"$0" 1; echo >>runs; test $(wc -l <runs) -le 2', "not-deterministic"),
        ("exit 1", "broken"),
        ('"$0" 1 >/dev/null; exit 1', "broken"),
        ("echo no GPU work", "unprotected"),
        ('"$0" 0', "no-submissions"),
        ('UNLOST_LOSE_AT=99 "$0" 1', "no-loss"),
    ],
)
def test_it_says_when_it_cannot_tell(script, verdict, tmp_path):
    status, result = check(script, cwd=tmp_path)
    assert (status, result["verdict"]) == (3, verdict)


def test_an_output_that_the_program_never_writes_is_reported_and_kept(tmp_path):
    (tmp_path / "mine").write_text("kept")
    status, result = check('"$0" 1', "--output", "mine", cwd=tmp_path)
    assert (status, result["verdict"], (tmp_path / "mine").read_text()) == (3, "no-output", "kept")
