"""lookdev.h, as ctypes sees it."""

import ctypes
import functools
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from ctypes import POINTER, c_char_p, c_float, c_int, c_uint32, c_void_p
from pathlib import Path
from typing import Any

STATUSES = [
    "ok",
    "out_of_memory",
    "file",
    "format",
    "unsupported",
    "limit",
    "argument",
    "device",
    "cancelled",
    "forbidden",
    "conflict",
]
DEVICES = ("auto", "cpu", "vulkan")
PIXELS_DISPLAY, PIXELS_LINEAR = range(2)
ProgressFunction = ctypes.CFUNCTYPE(c_int, c_void_p, c_float)


class Error(Exception):
    """A call failed and changed nothing. `code` is a word such as "file", "format" or "argument"."""

    def __init__(self, message: str, code: str = "argument") -> None:
        super().__init__(message)
        self.code = code


class Failure(ctypes.Structure):
    _fields_ = (("status", c_int), ("message", ctypes.c_char * 1024))


class Options(ctypes.Structure):
    _fields_ = (
        ("path", c_char_p),
        ("environment", c_char_p),
        ("width", c_uint32),
        ("height", c_uint32),
        ("device", c_int),
        ("progress", ProgressFunction),
        ("user", c_void_p),
    )


class Pixels(ctypes.Structure):
    _fields_ = (("width", c_uint32), ("height", c_uint32), ("data", c_void_p))


@functools.cache
def library() -> ctypes.CDLL:
    loaded = ctypes.CDLL(str(Path(__file__).parent / "lib/liblookdev.so"))
    made, failure = POINTER(c_void_p), POINTER(Failure)
    loaded.lookdev_version.restype = c_char_p
    loaded.lookdev_open.argtypes = (POINTER(Options), made, failure)
    loaded.lookdev_close.argtypes = loaded.lookdev_free.argtypes = (c_void_p,)
    loaded.lookdev_close.restype = loaded.lookdev_free.restype = None
    loaded.lookdev_act_with_progress.argtypes = (
        c_void_p,
        c_char_p,
        c_char_p,
        ProgressFunction,
        c_void_p,
        made,
        failure,
    )
    loaded.lookdev_set.argtypes = (c_void_p, c_char_p, c_char_p, failure)
    loaded.lookdev_read_pixels.argtypes = (c_void_p, c_int, POINTER(Pixels), failure)
    return loaded


def call(function: Callable[..., int], *arguments: object) -> None:
    """Adds the last argument, and raises what it receives."""
    failure = Failure()
    if function(*arguments, failure):
        raise Error(failure.message.decode(errors="replace"), STATUSES[failure.status])


def interruptibly(
    work: Callable[[Any], None], progress: Callable[[float], object] | None
) -> None:
    """Runs `work`, with a ProgressFunction, on another thread, so that this one can hear Ctrl-C and cancel it."""
    stop = threading.Event()
    faults: list[BaseException] = []

    def go_on(_user: object, fraction: float) -> bool:
        try:
            if progress:
                progress(fraction)
        except BaseException as fault:  # noqa: BLE001 - it cannot pass through C, and is raised below
            faults.append(fault)
            stop.set()
        return not stop.is_set()

    with ThreadPoolExecutor(1) as pool:
        try:
            pool.submit(work, ProgressFunction(go_on)).result()
        except Error:
            if not faults:
                raise
        finally:
            stop.set()
    if faults:
        raise faults[0]
