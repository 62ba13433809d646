"""Puts unlost under wgpu-py, in any interpreter that `unlost run` leads to.

wgpu-py opens its library by path, which LD_PRELOAD cannot redirect, and only the interpreter knows
which path that is. `unlost run` therefore puts this folder on PYTHONPATH.
"""

import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

HERE = os.path.dirname(os.path.abspath(__file__))
COMMAND = os.path.normpath(os.path.join(HERE, "..", "..", "..", "bin", "unlost"))


def own_library() -> str:
    """The library that wgpu-py would load, or "" if it has none."""
    named = os.environ.get("WGPU_LIB_PATH", "").strip()
    if named:
        return named
    locate = sys.modules["wgpu._coreutils"].get_library_filename
    debug = os.environ.get("WGPU_DEBUG", "").strip() == "1"
    for build in ["-debug"] if debug else ["-release", ""]:
        try:
            return str(locate(f"libwgpu_native{build}.so"))
        except RuntimeError:
            continue
    return ""


def variables_for(backend: str) -> "dict[str, str]":
    import subprocess  # Not at the top, where every Python program would pay for it.

    answer = subprocess.run([COMMAND, "layer", "--", backend], capture_output=True, check=False)
    if answer.returncode != 0:
        raise ImportError(os.fsdecode(answer.stderr).strip())
    layer = os.fsdecode(answer.stdout).rstrip("\n")
    return {} if layer == backend else {"WGPU_LIB_PATH": layer, "UNLOST_BACKEND": backend}


class Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        backend = own_library()
        variables = variables_for(backend) if backend else {}
        before = {name: os.environ[name] for name in variables if name in os.environ}
        os.environ.update(variables)
        try:
            super().exec_module(module)
        finally:
            # The layer has its backend by now, and a child process may need another.
            for name in variables:
                del os.environ[name]
            os.environ.update(before)
        if variables:
            # wgpu-py reports this path, and it must be the one that it would look up again.
            vars(module)["lib_path"] = backend


class Finder:
    def find_spec(
        self, name: str, path: "Sequence[str] | None", target: "ModuleType | None" = None
    ) -> "ModuleSpec | None":
        if name != "wgpu.backends.wgpu_native._ffi":
            return None
        spec = PathFinder.find_spec(name, path, target)
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = Loader(name, spec.loader.path)
        return spec


def make_way() -> None:
    """Leaves sys.path as it would have been, and runs the sitecustomize that this one hides."""
    sys.path[:] = [folder for folder in sys.path if folder != HERE]
    this = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if error.name != "sitecustomize":
            raise
        sys.modules["sitecustomize"] = this


sys.meta_path.insert(0, Finder())
make_way()
