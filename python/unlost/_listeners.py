"""The program's callbacks, and the thread that runs them.

A recovery often runs on wgpu-py's polling thread, and a callback that read a buffer there would
wait for itself.
"""

import logging
import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ._layer import Happening, address_of

if TYPE_CHECKING:
    import wgpu

logger = logging.getLogger("unlost")


@dataclass(frozen=True)
class Event:
    """What a callback is given."""

    message: str
    """The cause of the loss; for `on_failed`, why it could not be survived."""
    injected: bool
    """The loss was asked for, by `lose_device` or `--lose-at`."""
    _device: int = field(repr=False)

    def concerns(self, device: "wgpu.GPUDevice") -> bool:
        """Whether this is the device that was lost."""
        return device._internal is not None and address_of(device._internal) == self._device


Callback = Callable[[Event], object]


class Listeners:
    def __init__(self) -> None:
        self._callbacks: list[tuple[Happening, Callback]] = []
        self._losses: dict[int, Event] = {}
        self._start_anew()
        os.register_at_fork(after_in_child=self._start_anew)

    def _start_anew(self) -> None:
        # It starts its thread at the first loss, and the interpreter waits for that at exit.
        self._worker = ThreadPoolExecutor(1, "unlost")
        self._thread: threading.Thread | None = None

    def add(self, happening: Happening, callback: Callback) -> None:
        if not callable(callback):
            raise TypeError(f"a callback must be callable, and {callback!r} is not")
        self._callbacks = [*self._callbacks, (happening, callback)]

    def remove(self, callback: Callback) -> None:
        self._callbacks = [each for each in self._callbacks if each[1] != callback]

    def hear(self, happening: Happening, device: int, message: str) -> None:
        if happening is Happening.NOTICE:
            logger.warning("%s", message)
            return
        if happening in (Happening.LOST, Happening.LOST_BY_INJECTION):
            event = Event(message, happening is Happening.LOST_BY_INJECTION, device)
            self._losses[device] = event
            happening = Happening.LOST
        else:
            loss = self._losses.pop(device, Event(message, False, device))
            event = Event(message or loss.message, loss.injected, device)
        for wanted, callback in self._callbacks:
            if wanted is happening:
                self._post(callback, event)

    def _post(self, callback: Callback, event: Event) -> None:
        try:
            self._worker.submit(self._call, callback, event)
        except RuntimeError:  # The main thread has ended, and no thread can be started.
            self._call(callback, event)

    def _call(self, callback: Callback, event: Event) -> None:
        self._thread = threading.current_thread()
        try:
            callback(event)
        except BaseException:
            logger.exception("the callback %r raised an exception", callback)

    def wait(self) -> None:
        """Returns once the callbacks that are due have run, unless it is called by one."""
        if self._callbacks and threading.current_thread() is not self._thread:
            self._worker.submit(lambda: None).result()
