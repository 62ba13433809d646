"""A user's machine: it has the system's tools, a Vulkan driver and a Python, and neither the
checkout nor the environments that built the packages. `make test-install` runs these tests."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from harness import BUILD, SOURCE, output_of, run

ENV = Path(sys.prefix)

# Each way in which programs name them.
HEADERS = ["webgpu/webgpu.h", "webgpu/wgpu.h", "webgpu.h", "wgpu.h", "unlost/unlost.h"]

# Runs the rest of its arguments with empty folders over those before `--`.
HIDE = 'while [ "$1" != -- ]; do mount -t tmpfs none "$1" || exit; shift; done; shift; exec "$@"'


class User:
    def __init__(self, home):
        self.home = home
        self.system = home / "system"
        self.python = self.system / "bin/python"
        folders = {each.resolve() for each in [SOURCE, BUILD, ENV, *SOURCE.glob(".env*")]}
        hidden = [each for each in folders if folders.isdisjoint(each.parents)]
        self.prefix = [
            "unshare",
            "--map-root-user",
            "--mount",
            "sh",
            "-c",
            HIDE,
            "sh",
            *hidden,
            "--",
        ]
        self.variables = {"PATH": os.defpath, "CC": "cc", "CMAKE_C_COMPILER_LAUNCHER": ""}

    def run(self, *command, env=None, **options):
        options.setdefault("cwd", self.home)
        return run(*self.prefix, *command, env={**self.variables, **(env or {})}, **options)

    def output_of(self, *command, **options):
        done = self.run(*command, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def cmake(self, source, folder, *definitions, target="all"):
        self.output_of("cmake", "-S", source, "-B", folder, *(f"-D{each}" for each in definitions))
        self.output_of("cmake", "--build", folder, "-j2", "--target", target)

    def venv(self, name, *packages, env=None):
        """Returns its bin folder."""
        self.output_of(self.python, "-m", "venv", name)
        self.output_of(self.home / name / "bin/pip", "install", *packages, env=env)
        return self.home / name / "bin"


def install_system(user):
    """Of what is installed, only the Vulkan loader is put on the library path."""
    packages = ["python=3.12", "pip", "mesa-lavapipe", "libvulkan-loader", "jinja2", "pycparser"]
    options = ["--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]
    output_of(os.environ["UNLOST_CONDA"], "create", *options, "--prefix", user.system, *packages)
    (user.home / "loader").mkdir()
    shutil.copy(user.system / "lib/libvulkan.so.1", user.home / "loader")
    [driver] = user.system.glob("share/vulkan/icd.d/lvp_icd*.json")
    user.variables |= {
        "LD_LIBRARY_PATH": user.home / "loader",
        "VK_DRIVER_FILES": driver,
        "XDG_RUNTIME_DIR": user.home,
        "XDG_CACHE_HOME": user.home / "cache",
    }


@pytest.fixture(scope="session")
def user(tmp_path_factory):
    user = User(tmp_path_factory.mktemp("home"))
    for tool in ["cc", "c++", "cmake", "git", "make", "pkg-config", "unshare"]:
        if not shutil.which(tool, path=os.defpath):
            pytest.skip(f"the system has no {tool} of its own")
    assert user.run("test", "-e", SOURCE / "Makefile", "-o", "-e", ENV.resolve() / "lib").returncode
    assert user.output_of("ls", SOURCE) == ""
    install_system(user)
    for programs in ["cli/tally.c", "python/*.py", "install/programs/*"]:
        for file in (SOURCE / "tests").glob(programs):
            shutil.copy(file, user.home)
    (user.home / "headers.c").write_text("".join(f"#include <{each}>\n" for each in HEADERS))
    return user


@pytest.fixture(scope="session")
def clone(user):
    """The commit that is checked out, as a user gets it."""
    output_of("git", "clone", "--quiet", SOURCE, user.home / "clone")
    return user.home / "clone"


@pytest.fixture(scope="session")
def sdk(user):
    """A prefix with the headers that a build needs."""
    include = user.home / "sdk/include"
    for headers in ["vulkan", "vk_video"]:
        shutil.copytree(ENV / "include" / headers, include / headers)
    shutil.copy(ENV / "include/xxhash.h", include)
    return include.parent


@pytest.fixture(scope="session")
def releases(user):
    """By ABI, a folder laid out as wgpu-native's releases are."""
    pypi = SOURCE / ".env-pypi/wgpu-native"
    for abi, headers, library in [(27, ENV / "include", ENV / "lib"), (29, pypi, pypi)]:
        for file, folder in [
            (library / "libwgpu_native.so", "lib"),
            (headers / "webgpu.h", "include/webgpu"),
            (headers / "wgpu.h", "include/webgpu"),
        ]:
            (user.home / f"wgpu{abi}" / folder).mkdir(parents=True, exist_ok=True)
            shutil.copy(file, user.home / f"wgpu{abi}" / folder)
    return {abi: user.home / f"wgpu{abi}" for abi in [27, 29]}


@pytest.fixture(scope="session")
def program(user, releases):
    """A program that is linked with wgpu-native, and knows nothing of unlost."""
    headers, libraries = releases[27] / "include/webgpu", releases[27] / "lib"
    flags = [f"-I{headers}", f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-lwgpu_native"]
    user.output_of("cc", "tally.c", "-o", "tally", *flags)
    return user.home / "tally"


@pytest.fixture(scope="session")
def archives(user, releases):
    """By ABI, a stand-in for libwgpu_native.a, which no package index has. It defines each
    function, and passes the call to the real shared library."""
    for abi, release in releases.items():
        header = release / "include/webgpu/wgpu.h"
        source = [
            f'#include "{header}"\n#include <dlfcn.h>',
            f'#define LIBRARY dlopen("{release}/lib/libwgpu_native.so", RTLD_NOW)',
            "#define REAL(name) ((__typeof__(&name))dlsym(LIBRARY, #name))",
        ]
        declared = r"([\w *]+?)\b(wgpu\w+)\(([^()]*)\)\s*;"
        for result, name, parameters in re.findall(
            declared, user.output_of("cc", "-E", "-P", header)
        ):
            names = re.findall(r"(\w+)\s*(?:,|$)", "" if parameters == "void" else parameters)
            source.append(
                f"{result} {name}({parameters}) {{ return REAL({name})({', '.join(names)}); }}"
            )
        user.output_of(
            "cc", "-c", "-fPIC", "-x", "c", "-", "-o", f"{abi}.o", input="\n".join(source)
        )
        user.output_of("ar", "rc", release / "libwgpu_native.a", f"{abi}.o")
    return {abi: release / "libwgpu_native.a" for abi, release in releases.items()}
