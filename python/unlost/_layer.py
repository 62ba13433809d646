"""The layer's functions for bindings, in Python's types."""

import _thread
import atexit
import functools
import os
import threading
from collections.abc import Callable, Mapping
from datetime import timedelta
from enum import IntEnum
from types import TracebackType
from typing import Any, TypeAlias

Setting: TypeAlias = str | int | bool | timedelta | os.PathLike[str]

DECLARATIONS = """
    typedef struct { const char *flag, *variable; int is_time, is_path; } unlost_binding_setting;
    typedef void (*unlost_binding_listener)(int happening, void *device, const char *message);

    unlost_binding_setting unlost_binding_get_setting(size_t index);
    const char *unlost_binding_check_setting(size_t index, const char *text);
    bool unlost_binding_has_read_settings(void);
    uint64_t unlost_binding_get_stat(const char *name);
    void unlost_binding_listen(unlost_binding_listener listener);

    void unlost_lose_device(void *device, uint32_t delay_ms);
    int unlost_pump(void *device);
"""


@functools.cache
def _ffi() -> Any:
    import cffi  # Not at the top, where the command would pay for it.

    ffi = cffi.FFI()
    ffi.cdef(DECLARATIONS)
    return ffi


class Happening(IntEnum):
    NOTICE = 0
    LOST = 1
    LOST_BY_INJECTION = 2
    RECOVERED = 3
    FAILED = 4


def _text(pointer: Any) -> str:
    return os.fsdecode(_ffi().string(pointer)) if pointer else ""


def address_of(pointer: Any) -> int:
    return int(_ffi().cast("uintptr_t", pointer))


def _keep_interrupt(kind: type, error: BaseException, _: TracebackType | None) -> None:
    """Ctrl-C during a recovery is raised in our callback, and cannot pass through C from there."""
    if not issubclass(kind, KeyboardInterrupt):
        raise error
    threading.Timer(0.05, _thread.interrupt_main).start()


def _written(keyword: str, value: Setting, setting: Any) -> str:
    """A value as its variable has it."""
    if isinstance(value, timedelta) and setting.is_time:
        return f"{value // timedelta(milliseconds=1)}ms"
    if isinstance(value, str | os.PathLike):
        if not setting.is_path:
            return os.fspath(value)
        # The program may change its folder before the layer uses the path.
        if not os.path.exists(value):
            raise FileNotFoundError(f"{keyword} names {os.fspath(value)!r}, which does not exist")
        return os.path.abspath(value)
    # A bare number would be read as milliseconds, where Python's are seconds.
    if setting.is_time and value != 0:
        raise TypeError(f"{keyword} needs a unit: a timedelta, or a string such as '1.5s'")
    if not isinstance(value, int) or setting.is_path:
        raise TypeError(f"{keyword} cannot be a {type(value).__name__}")
    return str(int(value))


class Layer:
    def __init__(self, path: str) -> None:
        self._library: Any = _ffi().dlopen(path)
        self._listener: Any = None

    def _variables_for(self, settings: Mapping[str, Setting]) -> dict[str, str]:
        table: dict[str, tuple[int, Any]] = {}
        while (entry := self._library.unlost_binding_get_setting(len(table))).flag:
            table[_text(entry.flag).replace("-", "_")] = (len(table), entry)

        variables = {}
        for keyword, value in settings.items():
            if keyword not in table:
                raise TypeError(f"there is no setting {keyword!r}; there are {', '.join(table)}")
            index, entry = table[keyword]
            text = _written(keyword, value, entry)
            expected = _text(self._library.unlost_binding_check_setting(index, os.fsencode(text)))
            if expected:
                raise ValueError(f"{keyword} must be {expected}, not {value!r}")
            variables[_text(entry.variable)] = text
        return variables

    def has_started(self) -> bool:
        """Whether wgpu-py has made its instance, which it does for the first adapter."""
        return bool(self._library.unlost_binding_has_read_settings())

    def configure(self, settings: Mapping[str, Setting]) -> None:
        """Applies all of the settings, or raises and applies none."""
        variables = self._variables_for(settings)
        changed = any(os.environ.get(name) != text for name, text in variables.items())
        if changed and self.has_started():
            raise RuntimeError(
                "unlost.enable() came too late to change a setting: they were read when the first "
                "adapter was requested. In a notebook, restart the kernel."
            )
        os.environ.update(variables)

    def listen(self, listener: Callable[[Happening, int, str], None]) -> None:
        """`listener` gets what happened, the address of the device, and a message."""

        def relay(happening: int, device: Any, message: Any) -> None:
            listener(Happening(happening), address_of(device), _text(message))

        self._listener = _ffi().callback("unlost_binding_listener", relay, onerror=_keep_interrupt)
        self._library.unlost_binding_listen(self._listener)
        # The layer outlives the interpreter, and then prints its own notices.
        atexit.register(self._library.unlost_binding_listen, _ffi().NULL)

    def stat(self, name: str) -> int:
        return int(self._library.unlost_binding_get_stat(name.encode()))

    def lose_device(self, handle: Any) -> None:
        self._library.unlost_lose_device(handle, 0)
        self._library.unlost_pump(handle)
