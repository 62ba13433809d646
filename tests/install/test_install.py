"""The package, and the builds of users. `make test-install` runs these."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from harness import BUILD, SOURCE, assert_survived, output_of, run, tally

ENV = Path(sys.prefix)
BACKEND = ENV / "lib/libwgpu_native.so"
TALLY_SOURCE = SOURCE / "tests/cli/tally.c"
CONSUMER = SOURCE / "tests/install/consumer"


@pytest.fixture(autouse=True)
def lavapipe(monkeypatch):
    [driver] = ENV.glob("share/vulkan/icd.d/lvp_icd*.json")
    monkeypatch.setenv("VK_DRIVER_FILES", str(driver))


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unpacked")
    tarball = max(BUILD.glob("unlost-*.tar.gz"), key=os.path.getmtime)
    output_of("tar", "-xf", tarball, "-C", folder, "--strip-components=1")
    return folder


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("program") / "tally"
    output_of("cc", TALLY_SOURCE, "-o", path, BACKEND)
    return path


def build(source, folder, *definitions, cmake="cmake", target="all", env=None):
    output_of(cmake, "-S", source, "-B", folder, *(f"-D{each}" for each in definitions), env=env)
    output_of(cmake, "--build", folder, "-j2", "--target", target, env=env)


def assert_protected_by_linking(consumer):
    assert "libwgpu_native" not in output_of("readelf", "--dynamic", consumer)
    assert_survived(run(consumer, env={"UNLOST_LOSE_AT": 5}), 1, tally())


def assert_every_command_works(command, program):
    assert_survived(run(command, "run", "--lose-every", "4", program), 2, tally())
    assert "Survived 3 of 3" in output_of(command, "check", program, "3")
    assert "guard: active" in output_of(command, "info", "--backend", BACKEND)


def test_the_unpacked_command_works(prefix, program):
    assert_every_command_works(prefix / "bin/unlost", program)
    assert str(prefix) in output_of(prefix / "bin/unlost", "info", "--backend", BACKEND)


def test_it_protects_python_from_pypi(prefix):
    life = [SOURCE / ".env-pypi/bin/python", SOURCE / "tests/python/life.py"]
    assert_survived(run(prefix / "bin/unlost", "run", "--lose-at=9", *life), 1, output_of(*life))


def test_the_manual_and_the_licence_are_there(prefix):
    assert (prefix / "share/man/man1/unlost.1").read_text().startswith(".TH UNLOST 1")
    assert (prefix / "share/doc/unlost/LICENSE").read_text().startswith("MIT License")


def test_nothing_looks_in_the_build_machines_folders(prefix):
    for file in filter(Path.is_file, prefix.rglob("*")):
        binary = file.read_bytes().startswith(b"\x7fELF")
        text = output_of("readelf", "--dynamic", file) if binary else file.read_text()
        assert str(SOURCE) not in text, file


@pytest.mark.parametrize(
    ("library", "api"),
    [
        ("libunlost.so", "wgpu|unlost_"),
        ("libunlost-wgpu29.so", "wgpu|unlost_"),
        ("unlost/libunlost_guard.so", "vk|unlost_"),
        ("unlost/libunlost_injector.so", "vk|unlost_"),
    ],
)
def test_libraries_export_only_their_api_and_need_only_libc(prefix, library, api):
    path = prefix / "lib" / library
    names = output_of("nm", "--dynamic", "--defined-only", "--just-symbols", path).split()
    assert names
    assert [name for name in names if not re.match(api, name)] == []

    dynamic = output_of("readelf", "--dynamic", path)
    needed = re.findall(r"Shared library: \[(.*)\]", dynamic)
    assert [name for name in needed if not re.match(r"lib(c|m|dl|pthread)\.|ld-", name)] == []
    if "/" not in library:
        assert re.search(rf"soname: \[{library}\.\d", dynamic)


def test_find_package(prefix, tmp_path):
    build(CONSUMER, tmp_path, f"CMAKE_PREFIX_PATH={prefix}")
    assert_protected_by_linking(tmp_path / "consumer")


def test_pkg_config(prefix, tmp_path):
    search = {"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"}
    flags = shlex.split(output_of("pkg-config", "--cflags", "--libs", "unlost", env=search))
    compile_it = ["cc", "-include", "unlost/unlost.h", TALLY_SOURCE, "-o", tmp_path / "consumer"]
    output_of(*compile_it, *flags, f"-Wl,-rpath,{prefix}/lib")
    assert_protected_by_linking(tmp_path / "consumer")


def test_fetch_content(tmp_path):
    commit = output_of("git", "-C", SOURCE, "rev-parse", "HEAD").strip()
    definitions = [f"UNLOST_URL={SOURCE.as_uri()}", f"UNLOST_COMMIT={commit}", f"WGPU_ROOT={ENV}"]
    build(CONSUMER, tmp_path, *definitions, f"CMAKE_PREFIX_PATH={ENV}", target="consumer")
    assert_protected_by_linking(tmp_path / "consumer")


def test_plain_cmake_against_a_release_folder(program, tmp_path):
    """With the system's compiler and CMake, and nothing of the environment on any search path."""
    system = {"PATH": os.defpath, "CC": "cc"}
    if not all(shutil.which(tool, path=os.defpath) for tool in ["cc", "cmake", "make"]):
        pytest.skip("the system has no cc, cmake and make of its own")

    release = tmp_path / "release"
    for file, folder in [
        (BACKEND, "lib"),
        (ENV / "include/webgpu.h", "include/webgpu"),
        (ENV / "include/wgpu.h", "include/webgpu"),
    ]:
        (release / folder).mkdir(parents=True, exist_ok=True)
        shutil.copy(file, release / folder)
    for headers in ["vulkan", "vk_video"]:
        shutil.copytree(ENV / "include" / headers, tmp_path / "sdk/include" / headers)

    definitions = [
        f"WGPU_ROOT={release}",
        f"CMAKE_PREFIX_PATH={tmp_path}/sdk",
        f"CMAKE_INSTALL_PREFIX={tmp_path}/installed",
        f"Python3_EXECUTABLE={sys.executable}",
    ]
    build(SOURCE, tmp_path / "build", *definitions, target="install", env=system)
    shutil.rmtree(tmp_path / "build")
    (tmp_path / "installed").rename(tmp_path / "moved")
    assert_every_command_works(tmp_path / "moved/bin/unlost", program)
