"""To its caller, `unlost run -- PROGRAM` is PROGRAM."""

import os
import pty
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from harness import UNLOST, assert_refused, unlost


@contextmanager
def started(script, **options):
    """A shell script under `unlost run`, once it is running."""
    command = [UNLOST, "run", "sh", "-c", script]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes, **options) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            yield process
        finally:
            process.kill()


def children_of(pid):
    return Path(f"/proc/{pid}/task/{pid}/children").read_text().split()


def kill_by_name(pid, number):
    """As pkill would, among the command and its children."""
    for each in [*children_of(pid), pid]:
        names = [Path(f"/proc/{each}/{file}").read_text() for file in ["comm", "cmdline"]]
        if names[0] == "unlost\n" or f"{UNLOST}\0run" in names[1]:
            os.kill(int(each), number)


def test_arguments_pass_untouched():
    words = ["--help", "", "two words", "$HOME", "--", "*"]
    assert unlost("run", "printf", "%s\\n", *words).stdout.splitlines() == words


def test_streams_and_status_pass():
    done = unlost("run", "--", "sh", "-c", "cat; echo trouble >&2; exit 42", input="data")
    assert (done.returncode, done.stdout, done.stderr.splitlines()[0]) == (42, "data", "trouble")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL, signal.SIGPIPE])
def test_death_by_a_signal_passes(number):
    assert unlost("run", "sh", "-c", f"kill -{number:d} $$").returncode == -number


@pytest.mark.parametrize("name", ["TERM", "HUP", "USR1"])
def test_a_signal_reaches_the_program(name):
    with started(f"trap 'exit 7' {name}; echo ready; read line") as process:
        process.send_signal(signal.Signals["SIG" + name])
        assert process.wait(30) == 7


def test_the_program_does_not_outlive_a_killed_command():
    with started("echo ready; read line") as process:
        process.kill()
        assert process.stdout.read() == ""


def test_the_end_of_output_is_seen_before_the_program_ends():
    with started("echo ready; exec >&-; read line") as process:
        assert process.stdout.read() == ""
        assert process.poll() is None


def test_stopping_and_continuing_pass():
    with started("echo ready; kill -TSTP $$; echo again", process_group=0) as process:
        assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
        process.send_signal(signal.SIGCONT)
        assert process.stdout.readline() == "again\n"


def test_an_interrupt_from_the_terminal_arrives_once():
    program = """if True:
        from signal import SIG_BLOCK, SIGINT, pthread_sigmask, sigtimedwait
        pthread_sigmask(SIG_BLOCK, [SIGINT])
        print("ready", flush=True)
        print("got", [bool(sigtimedwait([SIGINT], seconds)) for seconds in (30, 0.3)])
    """
    child, descriptor = pty.fork()
    if child == 0:
        os.execv(UNLOST, [UNLOST, "run", sys.executable, "-c", program])
    with open(descriptor) as terminal:
        assert terminal.readline() == "ready\n"
        os.write(descriptor, b"\x03")
        assert "got [True, False]" in terminal.readline()
        assert os.waitpid(child, 0)[1] == 0


@pytest.mark.parametrize(
    ("send", "prologue"),
    [
        (os.killpg, ""),
        (os.killpg, "os.setpgid(0, 0)"),
        (os.kill, ""),
        (kill_by_name, ""),
    ],
    ids=["to the group", "to a group that it has left", "to the command", "to all of that name"],
)
def test_a_signal_arrives_once(send, prologue):
    program = f"""if True:
        import os
        from signal import *
        {prologue}
        pthread_sigmask(SIG_BLOCK, [SIGINT, SIGRTMIN, SIGRTMAX])
        print("ready", flush=True)
        while (number := sigwait([SIGINT, SIGRTMIN, SIGRTMAX])) != SIGRTMAX:
            print(number, flush=True)
    """
    with started(f"exec '{sys.executable}' -c '{program}'", process_group=0) as process:
        # The first signal shows that the command is ready. Those after it are queued, unlike the
        # standard ones, so a double cannot hide by merging.
        process.send_signal(signal.SIGRTMIN)
        assert process.stdout.readline() == f"{signal.SIGRTMIN:d}\n"
        for number in [signal.SIGRTMIN] * 3 + [signal.SIGINT]:
            send(process.pid, number)
            assert process.stdout.readline() == f"{number:d}\n"
        process.send_signal(signal.SIGRTMAX)
        assert process.stdout.read() == ""


@pytest.mark.parametrize("command", ["run", "check"])
def test_a_program_that_cannot_start_is_named(command, tmp_path):
    assert_refused(unlost(command, "no-such-program"), 127, "no-such-program")
    assert_refused(unlost(command, tmp_path), 126, tmp_path)
