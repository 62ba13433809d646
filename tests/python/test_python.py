import os
import signal
from pathlib import Path

import pytest
from harness import HELPERS, UNLOST, assert_survived, notices, output_of, unlost

PYTHON = os.environ["UNLOST_TEST_PYTHON"]
LIFE = Path(__file__).with_name("life.py")
KNOT = Path(__file__).with_name("knot.py")
IMPORT = "import os, wgpu.backends.wgpu_native as native; "


@pytest.fixture(scope="module")
def life():
    return output_of(PYTHON, LIFE)


@pytest.fixture(scope="module")
def own_library():
    return output_of(PYTHON, "-c", IMPORT + "print(native.lib_path, end='')")


def test_a_wgpu_py_program_survives(life):
    assert unlost("run", "--unprotected", "--lose-at=9", PYTHON, LIFE).returncode == -signal.SIGABRT
    assert_survived(unlost("run", "--lose-every", "5", PYTHON, LIFE), 5, life)


def test_a_pygfx_program_survives():
    frames = output_of(PYTHON, KNOT)
    assert len(set(frames.split())) == 6
    assert_survived(unlost("run", "--lose-at", "1,4,7,10", PYTHON, KNOT), 4, frames)


def test_an_interpreter_that_a_script_starts_is_protected(life):
    done = unlost("run", "--lose-at", "9", "sh", "-c", '"$0" "$1"; true', PYTHON, LIFE)
    assert_survived(done, 1, life)


def test_the_users_own_library_is_the_backend(life, own_library, tmp_path):
    mine = tmp_path / "mine.so"
    mine.write_bytes(Path(own_library).read_bytes())
    program = f"exec(open('{LIFE}').read()); assert '{mine}' in open('/proc/self/maps').read()"
    done = unlost("run", "--lose-at", "9", PYTHON, "-c", program, env={"WGPU_LIB_PATH": mine})
    assert_survived(done, 1, life)


def test_an_isolated_interpreter_is_reported_and_takes_a_named_backend(life, own_library):
    assert "not protected" in notices(unlost("run", PYTHON, "-I", LIFE))[0]
    done = unlost("run", "--backend", own_library, "--lose-at", "9", PYTHON, "-I", LIFE)
    assert_survived(done, 1, life)


def test_an_unknown_abi_is_refused_by_name():
    done = unlost("run", PYTHON, LIFE, env={"WGPU_LIB_PATH": HELPERS / "libwgpu_native_old.so"})
    assert done.returncode == 1
    assert "libwgpu_native_old.so is wgpu-native 22" in done.stderr


def test_the_interpreter_is_otherwise_as_it_was(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("print('customized')")
    program = IMPORT + (
        "import sys, sitecustomize; print(sys.path, sitecustomize.__file__,"
        "os.getenv('WGPU_LIB_PATH'), os.getenv('UNLOST_BACKEND'), native.lib_version_info, "
        "native.lib_path)"
    )
    mine = {"PYTHONPATH": tmp_path}
    bare = output_of(PYTHON, "-c", program, env=mine)
    assert output_of(UNLOST, "run", PYTHON, "-c", program, env=mine) == bare


def test_check_answers_for_python():
    assert "Survived 2 of 2" in output_of(UNLOST, "check", "--losses", "2", PYTHON, LIFE)
