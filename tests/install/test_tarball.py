"""The tarball of `make package`, unpacked on a user's machine."""

import os
import re
import shlex
import zlib
from pathlib import Path

import pytest
from checks import assert_every_command_works, assert_protected_by_linking
from harness import BUILD, SOURCE, assert_survived, output_of, tally

RENDERERS = ["engine", "map", "scene", "sprite", "text"]


@pytest.fixture(scope="module")
def prefix(user):
    folder = user.home / "unpacked"
    folder.mkdir()
    tarball = max(BUILD.glob("unlost-*.tar.gz"), key=os.path.getmtime)
    output_of("tar", "-xf", tarball, "-C", folder, "--strip-components=1")
    return folder


@pytest.fixture(params=["pkg-config", "find_package"])
def link(request, user, prefix, tmp_path):
    """Builds a program with our packages, by their names without `unlost`; `own` comes first."""

    def by_pkg_config(main, names, own="", archive=()):
        modules = [f"unlost-{name}" if name else "unlost" for name in names]
        search = {"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"}
        flags = shlex.split(
            user.output_of("pkg-config", "--cflags", "--libs", *modules, env=search)
        )
        sources = [main, "headers.c", *([f"-I{own}"] if own else []), *archive]
        user.output_of(
            "cc", *sources, *flags, f"-Wl,-rpath,{prefix}/lib", "-o", tmp_path / "consumer"
        )
        return tmp_path / "consumer"

    def by_cmake(main, names, own="", archive=()):
        targets = [f"unlost::{name or 'unlost'}" for name in names]
        libraries = ";".join(map(str, [*targets, *archive]))
        definitions = [f"MAIN={main}", f"LIBRARIES={libraries}", f"OWN_HEADERS={own}"]
        user.cmake(".", tmp_path, f"CMAKE_PREFIX_PATH={prefix}", *definitions)
        return tmp_path / "consumer"

    return by_pkg_config if request.param == "pkg-config" else by_cmake


def binaries(prefix):
    files = (each for each in prefix.rglob("*") if each.is_file() and not each.is_symlink())
    return [each for each in files if each.read_bytes().startswith(b"\x7fELF")]


def test_the_unpacked_command_works(user, prefix, program):
    assert_every_command_works(user, prefix / "bin/unlost", program)
    assert f"backend  {prefix}/" in user.output_of(prefix / "bin/unlost", "info")


def test_it_protects_python_from_pypi(user, prefix):
    life = [user.venv("plain", "wgpu==0.32.*", "numpy") / "python", "life.py"]
    done = user.run(prefix / "bin/unlost", "run", "--lose-at=9", *life)
    assert_survived(done, 1, user.output_of(*life))


def test_the_manual_and_the_licences_are_there(prefix):
    assert (prefix / "share/man/man1/unlost.1").read_text().startswith(".TH UNLOST 1")
    assert (prefix / "share/doc/unlost/LICENSE").read_text().startswith("MIT License")
    [curl] = prefix.glob("share/doc/unlost/bundled/libcurl-*/COPYING")
    assert "Daniel Stenberg" in curl.read_text()


def test_nothing_looks_in_the_build_machines_folders_or_the_current_one(prefix):
    folders = {bytes(SOURCE), bytes((SOURCE / ".env").resolve())}
    for file in filter(Path.is_file, prefix.rglob("*")):
        contents = file.read_bytes()
        # Assertions name their source files, and open none.
        paths = re.findall(b"|".join(re.escape(each) + rb"/[^\0]*" for each in folders), contents)
        assert [path for path in paths if not path.endswith((b".c", b".h", b".cpp"))] == [], file
    for file in binaries(prefix):
        for path in re.findall(r"path: \[(.*)\]", output_of("readelf", "--dynamic", file)):
            assert all(each.startswith("$ORIGIN") for each in path.split(":")), file


def test_the_bundled_libraries_use_the_systems_fonts_and_certificates(prefix):
    for library, path in [
        ("libcurl.so.4", b"/etc/ssl/certs/ca-certificates.crt"),
        ("libfontconfig.so.1", b"/etc/fonts"),
    ]:
        assert b"\0" + path + b"\0" in (prefix / "lib/unlost/bundled" / library).read_bytes()


@pytest.mark.parametrize(
    ("library", "api"),
    [
        ("libunlost.so", "wgpu|unlost_"),
        ("libunlost-wgpu29.so", "wgpu|unlost_"),
        ("libunlost-wgpu27-wrap.so", "__wrap_wgpu|unlost_"),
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


@pytest.mark.parametrize("name", ["", "wgpu27", "wgpu29"])
def test_each_abi_is_a_link_target(user, link, name):
    assert_protected_by_linking(user, link("tally.c", [name]))


@pytest.mark.parametrize(("wrong", "abi"), [("", 29), ("wgpu29", 27)])
def test_a_program_with_its_own_header_is_led_to_the_layer_that_fits(
    user, link, releases, wrong, abi
):
    own = releases[abi] / "include/webgpu"
    with pytest.raises(AssertionError, match=f"error: this webgpu.h is .* use unlost-wgpu{abi}"):
        link("tally.c", [wrong], own)
    assert_protected_by_linking(user, link("tally.c", [f"wgpu{abi}"], own))


def test_the_headers_compile_as_cxx(user, prefix):
    search = {"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"}
    for module in ["unlost", "unlost-wgpu29"]:
        flags = shlex.split(user.output_of("pkg-config", "--cflags", module, env=search))
        user.output_of("c++", "-Wall", "-Werror", "-fsyntax-only", "-x", "c++", "headers.c", *flags)


@pytest.mark.parametrize(("name", "abi"), [("wrap", 27), ("wgpu29-wrap", 29)])
def test_a_static_backend_is_protected_by_one_option(user, prefix, link, archives, name, abi):
    consumer = link("tally.c", [name], archive=[archives[abi]])
    assert_protected_by_linking(user, consumer)
    assert_survived(user.run(prefix / "bin/unlost", "run", "--lose-at=5", consumer), 1, tally())
    # The stand-in's library is the only backend that is loaded.
    loaded = user.run(consumer, env={"LD_DEBUG": "files"}).stderr
    assert re.findall(r"calling init: (.*wgpu_native.*)", loaded) == [
        f"{user.home}/wgpu{abi}/lib/libwgpu_native.so"
    ]


def test_unlost_run_tells_a_static_program_of_that_option(user, prefix, releases, archives):
    user.output_of(
        "cc", "tally.c", f"-I{releases[27]}/include/webgpu", archives[27], "-o", "static"
    )
    assert "not protected" in user.run(prefix / "bin/unlost", "run", "./static").stderr


def test_the_renderers_link_and_survive(user, link):
    consumer = link("renderers.c", RENDERERS)
    done = user.run(consumer, env={"UNLOST_LOSE_AT": 3})
    assert done.returncode == 0 and "unlost: recovered" in done.stderr, done.stderr
    assert done.stdout == user.output_of(consumer)


@pytest.mark.parametrize("viewer", ["view", "map"])
def test_the_viewers_run_and_survive(user, prefix, viewer, tmp_path):
    command = [prefix / "bin/unlost", viewer, "--size", "160x120", "--output"]
    user.output_of(*command, tmp_path / "unbroken.png")
    done = user.run(*command, tmp_path / "lost.png", env={"UNLOST_LOSE_AT": 1})
    assert done.returncode == 0 and "unlost: recovered" in done.stderr, done.stderr
    png = (tmp_path / "lost.png").read_bytes()
    assert png == (tmp_path / "unbroken.png").read_bytes()
    start = zlib.decompressobj().decompress(png[png.index(b"IDAT") + 4 :][:4096])
    assert len(set(start)) > 8, "the picture is blank"
