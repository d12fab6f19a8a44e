"""Lookdev, a path tracer for look development and product shots.

with lookdev.open("kettle.glb", size=(640, 360)) as scene:
    scene.set_material(name="Body", roughness=0.2)  # each action is a method
    pixels = scene.render(spp=64)                    # float32, height x width x 4, linear
"""

from __future__ import annotations

import ctypes
import functools
import json
import os
import weakref
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal, overload

from . import _native
from ._native import Error, call, interruptibly, library

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

__all__ = ["Error", "Scene", "open", "version"]

File = str | os.PathLike[str]
Progress = Callable[[float], object]
Answer = dict[str, Any]

_LONGEST_RENDER_SECONDS = 86400


def version() -> str:
    """Such as "0.2.0"."""
    return str(library().lookdev_version().decode())


def _to_json(value: object) -> bytes:
    def plain(other: Any) -> object:
        return other.tolist() if hasattr(other, "tolist") else os.fspath(other)

    return json.dumps(value, default=plain, allow_nan=False).encode()


class Scene:
    """An open project, which `open` gives. Each action is a method that takes its parameters as keywords."""

    def __init__(self, context: ctypes.c_void_p) -> None:
        self._release = weakref.finalize(self, library().lookdev_close, context)
        self._handle = context

    @property
    def _context(self) -> ctypes.c_void_p:
        if not self._release.alive:
            raise Error("The scene has been closed.")
        return self._handle

    def close(self) -> None:
        """Frees its memory. Nothing is saved."""
        self._release()

    def __enter__(self) -> Scene:  # noqa: PYI034 - Python 3.10 has no Self
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def act(
        self, action: str, /, *, progress: Progress | None = None, **params: Any
    ) -> Answer:
        """Runs an action. A slow one calls `progress`, on another thread, with 0 to 1."""
        result = ctypes.c_void_p()
        request = (self._context, action.encode(), _to_json(params))
        act = library().lookdev_act_with_progress
        try:
            interruptibly(
                lambda go_on: call(act, *request, go_on, None, result), progress
            )
            return dict(json.loads(ctypes.string_at(result)))
        finally:
            library().lookdev_free(result)

    @functools.cached_property
    def _actions(self) -> dict[str, Answer]:
        return {entry["method"]: entry for entry in self.act("list_actions")["actions"]}

    def __getattr__(self, name: str) -> Callable[..., Answer]:
        if name.startswith("_") or name not in self._actions:
            raise AttributeError(f"There is no action {name!r}.", name=name, obj=self)

        def method(**params: Any) -> Answer:
            return self.act(name, **params)

        action = self._actions[name]
        lines = (
            f"\n{key}: {schema['description']}"
            for key, schema in action["inputSchema"]["properties"].items()
        )
        method.__name__ = name
        method.__doc__ = f"{action['description']}\n{''.join(lines)}"
        return method

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self._actions})

    def set(self, key: str, value: object) -> None:
        """Sets one setting by its path: scene.set("view.exposure", 1.5)."""
        text = value.encode() if isinstance(value, str) else _to_json(value)
        call(library().lookdev_set, self._context, key.encode(), text)

    @overload
    def render(self, path: File, **params: Any) -> Answer: ...
    @overload
    def render(self, path: None = None, **params: Any) -> NDArray[np.float32]: ...

    def render(
        self, path: File | None = None, **params: Any
    ) -> Answer | NDArray[np.float32]:
        """Gives a still as linear RGBA, height x width x 4, and takes the parameters of render_reference.

        With a path it is the action `render`, which writes finished pictures.
        """
        if path is not None:
            return self.act("render", path=path, **params)
        self.act(
            "render_reference", **{"timeoutSeconds": _LONGEST_RENDER_SECONDS} | params
        )
        return self._read(_native.PIXELS_LINEAR, "float32")

    def displayed(self) -> NDArray[np.uint8]:
        """The last still that `render` gave, or the last capture, tone-mapped: height x width x 4."""
        return self._read(_native.PIXELS_DISPLAY, "uint8")

    def _read(self, kind: int, dtype: str) -> NDArray[Any]:
        import numpy  # here, so that the command starts without it

        pixels = _native.Pixels()
        call(library().lookdev_read_pixels, self._context, kind, pixels)
        try:
            array = numpy.empty((pixels.height, pixels.width, 4), dtype)
            ctypes.memmove(array.ctypes.data, pixels.data, array.nbytes)
            return array
        finally:
            library().lookdev_free(pixels.data)


def open(
    path: File | None = None,
    *,
    size: tuple[int, int] | None = None,
    environment: File | Sequence[float] | None = None,
    device: Literal["auto", "cpu", "vulkan"] = "auto",
    progress: Progress | None = None,
) -> Scene:
    """Opens a scene or a project; with no path, the built-in scene. `environment` is an HDRI or a linear colour."""
    if device not in _native.DEVICES:
        raise Error(
            f"device must be one of {', '.join(_native.DEVICES)}, not {device!r}."
        )
    if size and not all(0 < side < 2**32 for side in size):
        raise Error(f"size must be a positive width and height, not {size!r}.")
    if environment is not None and not isinstance(environment, str | os.PathLike):
        environment = ",".join(map(str, environment))
    names = [
        None if name is None else os.fsencode(name) for name in (path, environment)
    ]
    scenes: list[Scene] = []

    def load(go_on: object) -> None:
        options = _native.Options(
            *names, *(size or (0, 0)), _native.DEVICES.index(device), go_on
        )
        context = ctypes.c_void_p()
        call(library().lookdev_open, options, context)
        scenes.append(Scene(context))

    interruptibly(load, progress)
    return scenes[0]
