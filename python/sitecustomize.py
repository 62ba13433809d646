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


class Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        import runpy  # Not at the top, where every Python program would pay for it.

        # By path, since the program may have another release of the package, or none.
        backend = runpy.run_path(os.path.join(HERE, "_backend.py"))
        library = backend["own_library"]()
        try:
            layer = backend["layer_for"](library, COMMAND)
        except backend["UnsupportedError"] as error:
            print("unlost: not protected:", error, file=sys.stderr)
            layer = library
        with backend["substituted"](library, layer):
            super().exec_module(module)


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
