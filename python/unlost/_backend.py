"""Puts the layer between wgpu-py and its library, for both `unlost.enable` and `unlost run`.

`unlost run` loads this file alone, and into interpreters as old as 3.7.
"""

from __future__ import annotations

import importlib.util
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

BACKEND_MODULE = "wgpu.backends.wgpu_native"
FFI_MODULE = BACKEND_MODULE + "._ffi"
OLDEST_WGPU = (0, 31)
COMMAND = os.path.join(os.path.dirname(os.path.abspath(__file__)), "bin", "unlost")


class UnsupportedError(Exception):
    """There is no layer for this library. The message says why, and what to install."""


def own_library() -> str:
    """The library that wgpu-py would load, or "" if it has none."""
    for variable in ["WGPU_LIB_PATH", "UNLOST_BACKEND"]:
        if os.environ.get(variable, "").strip():
            return os.environ[variable].strip()
    spec = importlib.util.find_spec("wgpu")
    packages = (spec and spec.submodule_search_locations) or []
    folders = [os.path.join(package, "resources") for package in packages]
    folders.append(os.path.join(sys.exec_prefix, "lib"))  # Where conda has it.
    debug = os.environ.get("WGPU_DEBUG", "").strip() == "1"
    paths = (
        os.path.join(folder, f"libwgpu_native{build}.so")
        for build in (["-debug"] if debug else ["-release", ""])
        for folder in folders
    )
    return next(filter(os.path.exists, paths), "")


def loaded_library() -> str:
    """The library that wgpu-py has loaded, which may be the layer, or "" if it has yet to."""
    names = vars(sys.modules[FFI_MODULE]) if FFI_MODULE in sys.modules else {}
    return str(names.get("unlost_layer") or names.get("lib_path", ""))


def layer_for(library: str, command: str = COMMAND) -> str:
    """The build of the layer that fits `library`; `library` itself if it is one."""
    if not library:
        raise UnsupportedError("wgpu-py has no wgpu-native library; install wgpu again")
    answer = subprocess.run([command, "layer", "--", library], capture_output=True, check=False)
    if answer.returncode == 0:
        return os.fsdecode(answer.stdout).rstrip("\n")

    wgpu = sys.modules["wgpu"]
    if wgpu.version_info[:2] < OLDEST_WGPU:
        oldest = ".".join(map(str, OLDEST_WGPU))
        raise UnsupportedError(
            f"wgpu-py {wgpu.__version__} is too old for unlost; "
            f"install {oldest} or later: pip install 'wgpu>={oldest}'"
        )
    raise UnsupportedError(os.fsdecode(answer.stderr).strip().replace("unlost: ", "", 1))


@contextmanager
def substituted(library: str, layer: str) -> Iterator[None]:
    """Makes an import of wgpu-py's backend load `layer` over `library`."""
    if layer == library:
        yield
        return
    variables = {"WGPU_LIB_PATH": layer, "UNLOST_BACKEND": library}
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        # The layer has its backend by now, and a child process may need another.
        for name in variables:
            del os.environ[name]
        os.environ.update(before)
    # wgpu-py reports this path, and it must be the one that it would look up again.
    vars(sys.modules[FFI_MODULE]).update(lib_path=library, unlost_layer=layer)
    vars(sys.modules[BACKEND_MODULE]).update(lib_path=library)
