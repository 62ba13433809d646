"""The Python package, as pip installs it on a user's machine."""

import signal

import pytest
from checks import assert_every_command_works
from harness import BUILD, assert_survived, notices

ENABLED = "import runpy, sys, unlost; print(unlost.enable()); runpy.run_path(sys.argv[1])"
LATEST = "wgpu==0.33.*"
SHOW_LOG = "import logging; logging.basicConfig(format='%(name)s: %(message)s'); "


@pytest.fixture(scope="module")
def wheel():
    [path] = BUILD.glob("unlost-*.whl")
    return path


@pytest.fixture(scope="module")
def venv(user, wheel):
    (user.home / wheel.name).write_bytes(wheel.read_bytes())
    # sniffio is for the old releases of wgpu-py.
    return user.venv("venv", wheel.name, LATEST, "numpy", "pyinstaller", "mypy", "sniffio")


def with_wgpu(user, venv, release):
    """Variables that put another wgpu-py before the venv's own."""
    folder = user.home / f"wgpu-py-{release}"
    if not folder.exists():
        user.output_of(venv / "pip", "install", "--no-deps", "--target", folder, f"wgpu=={release}")
    return {"PYTHONPATH": folder}


def assert_python_survives(user, venv, env):
    life = user.output_of(venv / "python", "life.py", env=env)
    done = user.run(venv / "unlost", "run", "--lose-at=9", venv / "python", "life.py", env=env)
    assert_survived(done, 1, life)
    env = {**env, "UNLOST_LOSE_AT": 9}
    done = user.run(venv / "python", "-c", SHOW_LOG + ENABLED, "life.py", env=env)
    assert_survived(done, 1, "True\n" + life)


def test_the_wheel_is_for_any_python_and_glibc_2_28(wheel):
    assert "-py3-none-manylinux_2_28_" in wheel.name


def test_the_latest_wgpu_py_survives(user, venv):
    assert_python_survives(user, venv, {})


def test_the_oldest_wgpu_py_survives(user, venv):
    assert_python_survives(user, venv, with_wgpu(user, venv, "0.31.0"))


def test_the_command_is_whole(user, venv, program):
    assert_every_command_works(user, venv / "unlost", program)
    assert (
        user.run(venv / "unlost", "run", "sh", "-c", "kill -PIPE $$").returncode == -signal.SIGPIPE
    )


@pytest.mark.parametrize("release", ["0.19.3", "0.24.0", "0.30.0"])
def test_a_wgpu_py_that_is_too_old_runs_unprotected_with_one_line(user, venv, release):
    env = with_wgpu(user, venv, release)
    (user.home / "old.py").write_text(
        "import wgpu; print(wgpu.gpu.request_adapter_sync() and 'ran')"
    )
    for command, output in [
        ([venv / "unlost", "run", venv / "python", "old.py"], "ran\n"),
        ([venv / "python", "-c", SHOW_LOG + ENABLED, "old.py"], "False\nran\n"),
    ]:
        done = user.run(*command, env=env)
        assert (done.returncode, done.stdout) == (0, output), done.stderr
        [line] = notices(done)
        assert all(word in line for word in ["not protected", release, "pip install 'wgpu>=0.31'"])


def test_a_frozen_program_is_protected_by_enable_and_is_told_so_without_it(user, venv):
    start = "import sys, unlost\nif sys.argv[1:]: unlost.enable()\n"
    (user.home / "frozen.py").write_text(
        SHOW_LOG + "\n" + start + (user.home / "life.py").read_text()
    )
    user.output_of(venv / "pyinstaller", "frozen.py")
    frozen = user.home / "dist/frozen/frozen"
    life = user.output_of(frozen)
    assert_survived(user.run(frozen, "enable", env={"UNLOST_LOSE_AT": 9}), 1, life)
    [line] = notices(user.run(venv / "unlost", "run", frozen))
    assert all(word in line for word in ["not protected", "frozen Python", "unlost.enable()"])


def test_the_package_is_typed(user, venv):
    program = "import unlost; unlost.on_lost(lambda event: event.message + unlost.stats().losses)"
    assert 'for + ("str" and "int")' in user.run(venv / "mypy", "--strict", "-c", program).stdout


def test_pip_builds_it_from_a_git_url(user, venv, clone, sdk):
    built = user.venv(
        "built", f"git+{clone.as_uri()}", LATEST, "numpy", env={"CMAKE_PREFIX_PATH": sdk}
    )
    assert_python_survives(user, built, {})
    assert_python_survives(user, built, with_wgpu(user, venv, "0.31.0"))


def test_missing_build_dependencies_are_named(user, venv, clone):
    nowhere = {
        "CMAKE_ARGS": "-DCMAKE_FIND_ROOT_PATH=/none -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY"
    }
    done = user.run(venv / "pip", "wheel", "--no-deps", clone, env=nowhere)
    assert done.returncode != 0
    assert all(name in done.stdout + done.stderr for name in ["libvulkan-dev", "libxxhash-dev"])
