import os
import signal
from pathlib import Path

import pytest
from harness import HELPERS, UNLOST, assert_survived, notices, output_of, unlost

PYTHON = os.environ["UNLOST_TEST_PYTHON"]
LIFE = Path(__file__).with_name("life.py")
KNOT = Path(__file__).with_name("knot.py")
WORKERS = Path(__file__).with_name("workers.py")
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
    [line] = notices(unlost("run", PYTHON, "-I", LIFE))
    assert all(word in line for word in ["not protected", "-I", "unlost.enable()", "--backend"])
    done = unlost("run", "--backend", own_library, "--lose-at", "9", PYTHON, "-I", LIFE)
    assert_survived(done, 1, life)


def test_a_library_that_no_layer_fits_is_loaded_as_it_is_with_a_line_that_says_so():
    old = {"WGPU_LIB_PATH": HELPERS / "libwgpu_native_old.so"}
    [line] = notices(done := unlost("run", PYTHON, LIFE, env=old))
    assert "not protected" in line and "libwgpu_native_old.so is wgpu-native 22" in line
    assert "ImportError" not in done.stderr


def test_a_script_that_dies_at_import_is_told_only_that():
    [line] = notices(unlost("run", PYTHON, "-c", "import wgpu, no_such_module"))
    assert "(exit status 1) before it used" in line


def test_stats_and_check_see_workers_that_leave_by_exit(life):
    done = unlost("run", "--quiet", "--stats", "--lose-at", "9", PYTHON, WORKERS)
    assert (done.returncode, done.stdout) == (0, life * 2), done.stderr
    wanted = {"stats", "recoveries=1", "submissions=25"}
    assert [wanted <= set(line.split()) for line in notices(done)] == [True, True]
    answer = output_of(UNLOST, "check", "--losses", "1", PYTHON, WORKERS)
    assert answer == "Survived 1 of 1 losses, spread over 25 submissions.\n"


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
