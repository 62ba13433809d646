"""The builds that users make themselves, with the system's compiler and CMake."""

import shutil

from checks import assert_every_command_works, assert_protected_by_linking
from harness import output_of


def test_fetch_content(user, clone, sdk, releases, archives, tmp_path):
    commit = output_of("git", "-C", clone, "rev-parse", "HEAD").strip()
    definitions = [
        f"UNLOST_URL={clone.as_uri()}",
        f"UNLOST_COMMIT={commit}",
        f"WGPU_ROOT={releases[29]}",
        f"CMAKE_PREFIX_PATH={sdk}",
        f"Python3_EXECUTABLE={user.python}",
        "MAIN=tally.c",
    ]
    for libraries in ["unlost::unlost", f"{archives[29]};unlost::wrap"]:
        user.cmake(".", tmp_path, *definitions, f"LIBRARIES={libraries}", target="consumer")
        assert_protected_by_linking(user, tmp_path / "consumer")


def test_plain_cmake_against_a_release_folder(user, clone, sdk, releases, program, tmp_path):
    shutil.copytree(releases[27], tmp_path / "release")
    definitions = [
        f"WGPU_ROOT={tmp_path}/release",
        f"CMAKE_PREFIX_PATH={sdk}",
        f"CMAKE_INSTALL_PREFIX={tmp_path}/installed",
        f"Python3_EXECUTABLE={user.python}",
        "CMAKE_BUILD_TYPE=Debug",  # The quickest to compile.
    ]
    user.cmake(clone, tmp_path / "build", *definitions, target="install")
    shutil.rmtree(tmp_path / "build")
    shutil.rmtree(tmp_path / "release")
    (tmp_path / "installed").rename(tmp_path / "moved")
    assert_every_command_works(user, tmp_path / "moved/bin/unlost", program)
