"""`import unlost`. Each test is a process of its own, since enable() is for good."""

import os
import signal
import textwrap
from pathlib import Path

import pytest
from harness import BUILD, UNLOST, notices, output_of, run

PYTHON = os.environ["UNLOST_TEST_PYTHON"]
HERE = Path(__file__).parent

# A word that only the GPU holds.
DEVICE = """
import wgpu
device = wgpu.gpu.request_adapter_sync().request_device_sync()
source = device.create_buffer_with_data(data=b"kept", usage="COPY_SRC")
word = device.create_buffer(size=4, usage="COPY_SRC|COPY_DST")
encoder = device.create_command_encoder()
encoder.copy_buffer_to_buffer(source, 0, word, 0, 4)
device.queue.submit([encoder.finish()])
source.destroy()
read = lambda: bytes(device.queue.read_buffer(word))
"""
LISTEN = """
heard = []
unlost.on_lost(lambda event: heard.append(("lost", event)))
unlost.on_recovered(lambda event: heard.append(("recovered", event)))
unlost.on_failed(lambda event: heard.append(("failed", event)))
"""


def python(*parts, via=(), env=None, status=0, **options):
    start = "import unittest, unlost; raises = unittest.TestCase().assertRaisesRegex"
    program = "\n".join([start, *map(textwrap.dedent, parts)])
    env = {"PYTHONPATH": BUILD / "python", **(env or {})}
    done = run(*via, PYTHON, "-B", "-c", program, env=env, **options)
    assert done.returncode == status, done.stderr
    return done


def test_a_loss_in_the_driver_is_survived_heard_counted_and_logged():
    done = python(
        """
        import atexit, logging, runpy
        logging.basicConfig(format="%(name)s %(levelname)s %(message)s")
        assert unlost.enable() is True
        """,
        LISTEN,
        f"""
        runpy.run_path("{HERE}/life.py")
        stats = unlost.stats()
        assert (stats.losses, stats.recoveries, stats.failures) == (2, 2, 0), stats
        assert stats.submissions == 25 and stats.recovery_us and stats.replayed_submissions
        atexit.register(lambda: print([(name, event.injected) for name, event in heard]))
        """,
        env={"UNLOST_LOSE_AT": "5,9"},
    )
    assert done.stdout.splitlines()[1] == str([("lost", True), ("recovered", True)] * 2)
    assert done.stderr.count("unlost WARNING recovered from a lost device") == 2
    assert notices(done) == []


@pytest.mark.parametrize("via", [(), (UNLOST, "run")], ids=["alone", "under unlost run"])
def test_lose_device_returns_once_the_callbacks_have_run(via):
    done = python(
        "unlost.enable(quiet=True)",
        LISTEN,
        DEVICE,
        """
        other = device.adapter.request_device_sync()
        unlost.lose_device(device)
        assert [name for name, _ in heard] == ["lost", "recovered"]
        assert all(e.injected and e.concerns(device) and not e.concerns(other) for _, e in heard)
        assert read() == b"kept" and unlost.stats().recoveries == 1
        with raises(TypeError, "GPUDevice"):
            unlost.lose_device(word)
        """,
        via=via,
    )
    assert "unlost" not in done.stderr and "recovered" not in done.stderr


def test_callbacks_may_read_the_gpu_and_may_raise():
    done = python(
        "unlost.enable(quiet=True)",
        DEVICE,
        """
        unlost.on_lost(lambda event: 1 / 0)
        unlost.on_lost(lambda event: print("lost", read()))
        unlost.on_recovered(lambda event: print("recovered", read()))
        unlost.remove_listener(unlost.on_recovered(lambda event: print("removed")))
        unlost.lose_device(device)
        """,
    )
    assert done.stdout == "lost b'kept'\nrecovered b'kept'\n"
    assert "ZeroDivisionError" in done.stderr


def test_notices_come_on_a_thread_of_the_programs_own():
    python(
        """
        import logging, runpy, threading
        unlost.enable()
        threads = []
        logging.getLogger("unlost").addFilter(lambda _: threads.append(threading.current_thread()))
        """,
        f'runpy.run_path("{HERE}/life.py")',
        """
        assert threads
        assert not any(isinstance(each, threading._DummyThread) for each in threads), threads
        """,
        env={"UNLOST_LOSE_AT": "5,24,25"},
    )


def test_a_forked_worker_is_protected_and_hears_of_its_own_losses():
    done = python(
        f"""
        import runpy
        unlost.enable(quiet=True)
        unlost.on_recovered(lambda _: print(f"recovered {{unlost.stats().losses}}", flush=True))
        runpy.run_path("{HERE}/workers.py", run_name="__main__")
        assert unlost.stats().submissions == 0
        """,
        env={"UNLOST_LOSE_AT": 9},
    )
    assert done.stdout.count("recovered 1") == 2 and done.stdout.count("cells live") == 2


def test_a_failure_is_heard_with_its_cause():
    python(
        "unlost.enable(attempts=1, fallback=False, retry_delay=0)",
        LISTEN,
        DEVICE,
        """
        device.queue.submit([device.create_command_encoder().finish()])
        unlost.lose_device(device)
        assert [name for name, _ in heard] == ["lost", "failed"]
        assert "lost for good" in heard[1][1].message and unlost.stats().failures == 1
        """,
        env={"UNLOST_LOSE_AT": 2, "UNLOST_FAULTS": "refuse=always"},
    )


def test_an_interrupt_during_a_recovery_is_not_swallowed():
    done = python(
        """
        import logging, signal, time
        unlost.enable()
        logging.getLogger("unlost").addFilter(lambda _: signal.raise_signal(signal.SIGINT))
        """,
        DEVICE,
        """
        unlost.lose_device(device)
        for _ in range(6000):
            time.sleep(0.01)
        """,
        status=-signal.SIGINT,
    )
    assert "KeyboardInterrupt" in done.stderr


def test_every_setting_of_the_command_is_a_keyword(tmp_path):
    flags = output_of(UNLOST, "run", "--help").split("Settings")[1]
    done = python(
        """
        import datetime, os, pathlib
        with raises(TypeError, "patience") as unknown:
            unlost.enable(patience=1)
        print(str(unknown.exception).split("there are ")[1])
        for error, bad in [
            (ValueError, {"memory_budget": "lots"}),
            (ValueError, {"losses_in_a_row": 0}),
            (ValueError, {"backend": "absent.so"}),
            (TypeError, {"deadline": 10}),
            (TypeError, {"attempts": 1.5}),
            (FileNotFoundError, {"spill_dir": "absent"}),
        ]:
            with raises(error, next(iter(bad))):
                unlost.enable(quiet=True, **bad)
        assert "UNLOST_QUIET" not in os.environ

        unlost.enable(deadline=datetime.timedelta(seconds=1.5), spill_dir=pathlib.Path("."),
                      journal_cap=4096, memory_budget="1GiB", fallback=False)
        names = "DEADLINE SPILL_DIR JOURNAL_CAP MEMORY_BUDGET FALLBACK".split()
        print(*(os.environ["UNLOST_" + name] for name in names))
        """,
        cwd=tmp_path,
    )
    keywords, values = done.stdout.splitlines()
    listed = [
        line.split()[0].lstrip("-").removeprefix("[no-]") for line in flags.splitlines()[1:-2]
    ]
    assert keywords.split(", ") == [flag.replace("-", "_") for flag in listed]
    assert values == f"1500ms {tmp_path} 4096 1GiB 0"


def test_too_late_and_too_early_are_errors():
    python(
        """
        with raises(RuntimeError, "enable.. first"):
            unlost.on_lost(print)
        import wgpu.backends.wgpu_native
        with raises(RuntimeError, "too late.*not protected.*restart the kernel"):
            unlost.enable()
        """
    )


def test_a_cell_can_run_again_but_cannot_change_a_setting_that_was_read():
    done = python(
        "unlost.enable(stats=True)",
        DEVICE,
        """
        assert unlost.enable(stats=True) and unlost.enable()
        with raises(RuntimeError, "too late to change a setting"):
            unlost.enable(quiet=True)
        """,
    )
    [line] = notices(done)
    assert "submissions=1 " in line


def test_under_unlost_run_it_may_follow_the_backend_but_not_the_first_adapter():
    via = (UNLOST, "run")
    python(
        "import wgpu.backends.wgpu_native; assert unlost.enable()",
        LISTEN,
        DEVICE,
        "unlost.lose_device(device); assert len(heard) == 2 and read() == b'kept'",
        via=via,
    )
    python(DEVICE, "with raises(RuntimeError, 'too late.*protects'): unlost.enable()", via=via)
