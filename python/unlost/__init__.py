"""Makes wgpu-py and pygfx programs survive the loss of their GPU device.

    import unlost
    unlost.enable()  # Before the first adapter is requested.

Notices go to the logger "unlost".
"""

import dataclasses
import importlib
import os
import threading
from typing import TYPE_CHECKING

from . import _backend
from ._layer import Happening, Layer, Setting
from ._listeners import Callback, Event, Listeners, logger

if TYPE_CHECKING:
    import wgpu

__all__ = [
    "Event",
    "Stats",
    "enable",
    "lose_device",
    "on_failed",
    "on_lost",
    "on_recovered",
    "remove_listener",
    "stats",
]

_lock = threading.RLock()
_listeners = Listeners()
_enabled = False
_protection: Layer | None = None  # None after enable() if wgpu-py cannot be protected.


@dataclasses.dataclass(frozen=True)
class Stats:
    """Totals over all the devices of this process."""

    losses: int
    """Those met during a recovery included."""
    recoveries: int
    """Losses that the program outlived; a burst counts once."""
    failures: int
    """Devices that were given up."""
    recovery_us: int
    """The time of all recoveries, in microseconds."""
    submissions: int
    """The program's own."""
    checkpoints: int
    checkpoint_bytes: int
    """Read back from the GPU for them."""
    replayed_submissions: int
    restored_bytes: int
    """Saved contents that were uploaded to a new device."""


def _find_layer(library: str, named_by_hand: bool) -> str | None:
    try:
        return _backend.layer_for(library)
    except _backend.UnsupportedError as error:
        if named_by_hand:
            raise ValueError(str(error)) from None
        logger.warning("not protected: %s", error)
        return None


def enable(**settings: Setting) -> bool:
    """Protects this process. Call it before wgpu-py loads its backend.

    The keywords are the settings of `unlost run`, with underscores: `quiet=True`,
    `deadline="30s"`, `memory_budget="2GiB"`. A time is a timedelta or a string with a unit.
    It may be called again, and under `unlost run`.

    Returns False, and logs what to install, if unlost does not support this wgpu-py. The program
    can then go on unprotected.

    Raises RuntimeError if it comes too late, and TypeError, ValueError or FileNotFoundError for a
    bad setting.
    """
    global _enabled, _protection
    importlib.import_module("wgpu")
    with _lock:
        loaded = _backend.loaded_library()
        named = settings.get("backend")
        chosen = os.path.abspath(named) if isinstance(named, str | os.PathLike) else ""
        library = loaded or chosen or _backend.own_library()
        path = _find_layer(library, named_by_hand=library == chosen != "")
        if path is None:
            _enabled = True
            return False
        if loaded and path != loaded:
            raise RuntimeError(
                "unlost.enable() came too late: wgpu-py has already loaded its backend, so this "
                "process is not protected. Call it before the first adapter is requested, and "
                "before importing a library that requests one. In a notebook, restart the kernel."
            )

        layer = _protection or Layer(path)
        if not _protection and layer.has_started():
            raise RuntimeError(
                "unlost.enable() came too late: `unlost run` protects this process, but its losses "
                "can be heard only if it is called before the first adapter is requested."
            )
        layer.configure(settings)
        if not _protection:
            layer.listen(_listeners.hear)
            with _backend.substituted(library, path):
                importlib.import_module(_backend.BACKEND_MODULE)
        _enabled, _protection = True, layer
        return True


def _require_enabled() -> None:
    if not _enabled:
        raise RuntimeError("call unlost.enable() first")


def _listen(happening: Happening, callback: Callback) -> Callback:
    _require_enabled()
    _listeners.add(happening, callback)
    return callback


def on_lost(callback: Callback) -> Callback:
    """Calls `callback(event)` when a device is lost. Returns it, so this can be a decorator.

    Each loss is followed by either `on_recovered` or `on_failed`. Callbacks run in order, on a
    thread of their own, and may use the GPU. What they raise is logged.
    """
    return _listen(Happening.LOST, callback)


def on_recovered(callback: Callback) -> Callback:
    """As `on_lost`, for when the device is back with all its contents."""
    return _listen(Happening.RECOVERED, callback)


def on_failed(callback: Callback) -> Callback:
    """As `on_lost`, for when the device is lost for good. `event.message` says why."""
    return _listen(Happening.FAILED, callback)


def remove_listener(callback: Callback) -> None:
    """Undoes every registration of `callback`, if there is any."""
    _listeners.remove(callback)


def stats() -> Stats:
    """Returns the counters so far. A forked child starts from zero."""
    _require_enabled()
    names = [field.name for field in dataclasses.fields(Stats)]
    return Stats(*(_protection.stat(name) if _protection else 0 for name in names))


def lose_device(device: "wgpu.GPUDevice") -> None:
    """Loses the device, to try a recovery. The GPU itself is not disturbed.

    Returns once the recovery has ended and its callbacks have run.
    """
    _require_enabled()
    if not _protection:
        raise RuntimeError("this process is not protected, so it would not survive a loss")
    if not isinstance(device, importlib.import_module(_backend.BACKEND_MODULE).GPUDevice):
        raise TypeError(f"lose_device takes a wgpu.GPUDevice, not a {type(device).__name__}")
    if device._internal is not None:
        _protection.lose_device(device._internal)
        _listeners.wait()
