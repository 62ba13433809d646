"""No user may think that they are protected when they are not."""

import json
import subprocess

import pytest
from harness import (
    BACKEND,
    HELPERS,
    TALLY,
    UNLOST,
    assert_refused,
    assert_survived,
    notices,
    output_of,
    tally,
    unlost,
)

OWN_COPY = HELPERS / "own_copy"


@pytest.fixture
def opengl(monkeypatch):
    """A machine with no Vulkan. Mesa's OpenGL leaks when it is unloaded."""
    monkeypatch.setenv("VK_DRIVER_FILES", "/nowhere")
    monkeypatch.setenv("ASAN_OPTIONS", "detect_leaks=0")
    monkeypatch.delenv("__EGL_VENDOR_LIBRARY_DIRS")
    if "OpenGL" not in unlost("info").stdout:
        pytest.skip("the backend finds no OpenGL adapter")


def test_on_opengl_neither_the_missing_guard_nor_the_missed_loss_is_kept_quiet(opengl):
    done = unlost("run", "--quiet", "--lose-at", "3", TALLY)
    assert (done.returncode, done.stdout) == (0, tally())
    unguarded, missed = notices(done)
    assert all(word in unguarded for word in ["not guarded", "OpenGL", "libvulkan.so.1"])
    assert "no loss fired at submission 3: Vulkan never saw" in missed

    [missed] = notices(unlost("run", "--unprotected", "--lose-every", "3", TALLY))
    assert "no loss fired at submission 3" in missed

    done = unlost("check", "--json", TALLY)
    assert (done.returncode, json.loads(done.stdout)["verdict"]) == (3, "unguarded")

    done = unlost("info")
    assert (done.returncode, "no usable Vulkan adapter" in done.stderr) == (1, True)


@pytest.mark.parametrize(
    ("flags", "env", "missed"),
    [
        ("--lose-at 11", {}, 11),
        ("--lose-at 40,3,12", {}, 12),
        ("--lose-every 11", {}, 11),
        ("", {"UNLOST_LOSE_AT": 11}, 11),
    ],
)
def test_a_loss_past_the_last_submission_is_reported(flags, env, missed):
    done = unlost("run", "--quiet", *flags.split(), TALLY, env=env)
    assert (done.returncode, done.stdout) == (0, tally())
    assert notices(done) == [
        f"unlost: no loss fired at submission {missed}: the program made only 10"
    ]


@pytest.mark.parametrize(
    ("engine", "marker", "words"),
    [
        ("Dawn", "wgpuQueueSubmit", ["uses Dawn"]),
        ("wgpu-hal", "deno_webgpu", ["is Deno", "browser"]),
        ("wgpu-hal", "wgpuQueueSubmit", ["statically", "unlost-wrap"]),
        ("wgpu-hal", "", ["Rust's wgpu"]),
    ],
)
def test_what_is_built_into_a_program_is_named(engine, marker, words, tmp_path):
    program = tmp_path / "program"
    program.write_bytes((HELPERS / "bare_vulkan").read_bytes() + marker.encode())
    program.chmod(0o755)
    done = unlost("run", "--quiet", "sh", "-c", f"./program {engine}; true", cwd=tmp_path)
    assert_refused(done, 0, "not protected", program, *words)
    assert words[0] in unlost("check", program, engine).stdout


def test_a_program_that_never_got_to_the_gpu_is_told_only_that():
    assert_refused(
        unlost("run", "sh", "-c", "exit 4"), 4, "not protected", "(exit status 4) before"
    )
    assert_refused(unlost("run", "true"), 0, "not protected", "neither the layer nor Vulkan")


def test_other_users_of_vulkan_are_no_concern():
    script = f'"{HELPERS}/bare_vulkan" game && "{TALLY}"'
    assert_survived(unlost("run", "sh", "-c", script), 0, tally())


def test_a_library_that_is_opened_by_path_is_named():
    done = unlost("run", "--quiet", OWN_COPY, BACKEND)
    assert_refused(done, 0, "not protected", "libwgpu_native", "unlost layer")


def test_one_process_that_goes_around_the_layer_is_enough():
    done = unlost("run", "sh", "-c", '"$0" && "$1" "$2"', TALLY, OWN_COPY, BACKEND)
    [line] = notices(done)
    assert f"not protected: {OWN_COPY.resolve()} opens" in line


def test_that_report_does_not_wait_for_its_end():
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([UNLOST, "run", OWN_COPY, BACKEND], text=True, **pipes) as process:
        assert "not protected" in next(line for line in process.stderr if "unlost: " in line)
        assert process.poll() is None
        process.stdin.close()
        assert "unlost: " not in process.stderr.read()


def test_following_its_advice_ends_that_report():
    layer = output_of(UNLOST, "layer", BACKEND).rstrip("\n")
    assert_survived(unlost("run", "--backend", BACKEND, OWN_COPY, layer), 0, "")
