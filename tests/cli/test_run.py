import os
import re
import shutil
import signal

import pytest
from harness import (
    BACKEND,
    BUILD,
    HELPERS,
    SOURCE,
    TALLY,
    UNLOST,
    assert_refused,
    assert_survived,
    notices,
    output_of,
    run,
    tally,
    unlost,
)

OLD_BACKEND = HELPERS / "libwgpu_native_old.so"


def copy_of_the_build(prefix):
    for folder in ["bin", "lib"]:
        shutil.copytree(BUILD / folder, prefix / folder, symlinks=True)
    return prefix / "bin/unlost"


@pytest.mark.parametrize(
    ("flags", "losses"),
    [
        ("", 0),
        ("--lose-at 1", 1),
        ("--lose-at 3,10", 2),
        ("--lose-every 3", 3),
    ],
)
def test_a_program_survives_with_a_line_for_each_recovery(flags, losses):
    assert_survived(unlost("run", *flags.split(), "--", TALLY), losses, tally())


def test_unprotected_it_dies():
    assert output_of(UNLOST, "run", "--unprotected", TALLY) == tally()
    done = unlost("run", "--unprotected", "--lose-at", "5", TALLY)
    assert (done.returncode, done.stdout, notices(done)) == (-signal.SIGABRT, "", [])
    assert "lost" in done.stderr


def test_quiet_leaves_only_the_stats():
    done = unlost("run", "--quiet", "--stats", "--lose-every", "4", TALLY)
    [line] = notices(done)
    assert done.stdout == tally()
    assert {"stats", "losses=2", "recoveries=2", "submissions=10"} <= set(line.split())


@pytest.mark.parametrize(
    "command",
    [
        ["tally"],
        ["sh", "-c", "cd / && tally; true"],
        [HELPERS / "tally_linked"],
        [UNLOST, "run", TALLY],
    ],
    ids=["on PATH", "from a script", "linked with the layer", "nested"],
)
def test_however_the_program_is_started(command):
    path = {"PATH": f"{HELPERS}:{os.environ['PATH']}"}
    assert_survived(unlost("run", "--lose-at", "5", *command, env=path), 1, tally())


def test_a_program_of_the_other_abi_gets_the_other_build():
    program = HELPERS / "tally_other"
    if not program.exists():
        pytest.skip("this build has one ABI")
    assert_survived(unlost("run", "--lose-at", "5", program), 1, tally())
    assert_refused(unlost("run", "--backend", BACKEND, program), 125, "27", "29", BACKEND)
    # Behind a script, the command cannot see the program's ABI; the layer must not guess it.
    assert_refused(unlost("run", "sh", "-c", program), 1, "libwgpu_native")


@pytest.mark.parametrize(
    "variables",
    [
        {"VK_LAYER_PATH": "/nowhere"},
        {"VK_LAYER_PATH": ""},
        {"VK_ADD_LAYER_PATH": "/nowhere"},
        {"VK_LOADER_LAYERS_DISABLE": "~all~"},
        {"LD_PRELOAD": "libm.so.6", "ASAN_OPTIONS": "verify_asan_link_order=0"},
    ],
    ids=str,
)
def test_the_users_own_loader_settings_do_not_get_in_the_way(variables):
    assert_survived(unlost("run", "--lose-at", "5", TALLY, env=variables), 1, tally())


def test_a_backend_named_by_hand_is_the_one_used(tmp_path):
    shutil.copy(BACKEND, tmp_path / "mine.so")
    flags = ["--backend", "mine.so", "--lose-at", "5"]
    done = unlost("run", *flags, TALLY, cwd=tmp_path, env={"LD_DEBUG": "files"})
    assert_survived(done, 1, tally())
    # Once by the command, which looks at its ABI, and once by the layer.
    assert done.stderr.count(f"calling init: {tmp_path}/mine.so") == 2


@pytest.mark.parametrize(
    ("backend", "cause"),
    [
        ("absent.so", "No such file"),
        (SOURCE / "LICENSE", "cannot load"),
        (BUILD / "lib/unlost/libunlost_guard.so", "not a WebGPU library"),
        (BUILD / "lib/libunlost.so", "unlost itself"),
        (OLD_BACKEND, "wgpu-native 22"),
    ],
)
def test_a_bad_backend_is_refused_by_name(backend, cause):
    assert_refused(unlost("run", "--backend", backend, TALLY), 125, backend, cause)


def test_a_program_linked_with_an_unknown_abi_is_not_started():
    assert_refused(unlost("run", HELPERS / "tally_old"), 125, OLD_BACKEND, "wgpu-native 22")


@pytest.mark.parametrize(
    ("file", "named"), [("unlost/libunlost_guard.so", "guard"), ("libunlost.so", "libunlost.so")]
)
def test_a_missing_part_is_named(file, named, tmp_path):
    command = copy_of_the_build(tmp_path)
    (tmp_path / "lib" / file).unlink()
    assert_refused(run(command, "run", TALLY), 125, named)


def test_it_works_from_a_folder_with_spaces_and_through_a_link(tmp_path):
    (tmp_path / "link").symlink_to(copy_of_the_build(tmp_path / "my tools"))
    assert_survived(run(tmp_path / "link", "run", "--lose-at", "5", TALLY), 1, tally())


def test_a_folder_that_no_search_path_can_hold_is_refused(tmp_path):
    assert_refused(run(copy_of_the_build(tmp_path / "a:b"), "run", TALLY), 125, "colon")


def test_no_binary_searches_the_current_folder():
    for file in [*BUILD.glob("bin/*"), *BUILD.glob("lib/**/*")]:
        if file.is_file() and not file.is_symlink() and file.read_bytes()[:4] == b"\x7fELF":
            for path in re.findall(r"path: \[(.*)\]", output_of("readelf", "--dynamic", file)):
                assert all(each.startswith(("/", "$ORIGIN")) for each in path.split(":")), file


def test_a_stale_report_path_is_never_written_to(tmp_path):
    (tmp_path / "mine").write_text("kept")
    (tmp_path / "link").symlink_to("mine")
    assert output_of(HELPERS / "tally_linked", env={"UNLOST_REPORT": tmp_path / "link"}) == tally()
    assert (tmp_path / "mine").read_text() == "kept"


def test_info_shows_backend_adapter_and_guard():
    text = output_of(UNLOST, "info")
    assert os.path.basename(BACKEND) in text
    assert re.search(r"^adapter  \S", text, re.MULTILINE)
    assert "guard: active" in text


def test_info_fails_without_the_guard(tmp_path):
    command = copy_of_the_build(tmp_path)
    (tmp_path / "lib/unlost/guard/vulkan/explicit_layer.d/unlost_guard.json").unlink()
    done = run(
        command,
        "info",
        env={
            "LD_PRELOAD": tmp_path / "lib/libunlost.so",
            "ASAN_OPTIONS": "verify_asan_link_order=0",
        },
    )
    assert done.returncode == 1
    assert "guard: active" not in done.stdout
    assert "guard" in done.stdout + done.stderr
