"""What the renderer gives the networks, as tensors, and helpers that both stages use.

Pictures are batch x channels x height x width. Light has one more dimension, for the three signals, before its colours.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar, cast

import torch
from torch import Tensor

LEAST_LEVEL = 1e-5
# The planes of a recording, as recording.h has them.
FEATURES, SAMPLES, LIGHTS, PLANE_COUNT = slice(0, 7), slice(15, 18), slice(18, 21), 24
PLANE, NORMAL, NOISE, LEVEL, WEIGHTS, CORNER, MOTION, HINTS = range(7, 15)
DIFFUSE_ALBEDO, SPECULAR_ALBEDO, EMISSION = range(21, 24)
NORMAL_FEATURES = 5  # the plane of features that starts with the normal's x and y
# The numbers that go with each frame. HAS_PAST is 0 where the networks start.
JITTER, HAS_PAST, NUMBER_COUNT = slice(0, 2), 2, 3

Function = TypeVar("Function", bound=Callable[..., object])


def fused_on_a_gpu(function: Function) -> Function:
    """Compiling takes a few minutes. TORCH_COMPILE_DISABLE=1 switches it off."""
    return cast(Function, torch.compile(function, dynamic=False, disable=not torch.cuda.is_available()))


@dataclass
class Frame:
    """See guides.h."""

    features: Tensor
    samples: Tensor
    light: Tensor
    mass: Tensor
    depth: Tensor
    slopes: Tensor
    normal: Tensor
    noise: Tensor
    level: Tensor
    weights: Tensor
    corner: Tensor
    motion: Tensor
    hints: Tensor
    diffuse_albedo: Tensor
    specular_albedo: Tensor
    emission: Tensor
    jitter: Tensor


def decode(planes: Tensor, numbers: Tensor) -> Frame:
    """`planes` is batch x PLANE_COUNT x height x width x 4 half floats."""
    quads = planes.movedim(4, 2).to(torch.float32, memory_format=torch.contiguous_format)
    numbers = numbers[..., None, None]
    has_past = numbers[:, HAS_PAST, None]
    return Frame(
        features=quads[:, FEATURES].flatten(1, 2),
        samples=quads[:, SAMPLES, :3],
        light=quads[:, LIGHTS, :3],
        mass=quads[:, LIGHTS, 3],
        depth=planes[:, PLANE].view(torch.float32)[:, None, ..., 0],
        slopes=quads[:, PLANE, 2:],
        normal=quads[:, NORMAL, :3],
        noise=quads[:, NOISE, :3],
        level=quads[:, LEVEL, :3].clamp_min(LEAST_LEVEL),
        weights=quads[:, WEIGHTS] * has_past,
        corner=planes[:, CORNER].view(torch.int32).movedim(3, 1).long(),
        motion=torch.cat([quads[:, MOTION, :3], quads[:, MOTION, 3:] * has_past], 1),
        hints=quads[:, HINTS],
        diffuse_albedo=quads[:, DIFFUSE_ALBEDO, :3],
        specular_albedo=quads[:, SPECULAR_ALBEDO, :3],
        emission=quads[:, EMISSION, :3],
        jitter=numbers[:, JITTER],
    )


def mirror(planes: Tensor, numbers: Tensor, axis: int) -> None:
    """Makes frames those of the mirrored scene, in place. `axis` is 0 for x and 1 for y."""
    quads = planes.view(torch.int64)
    quads.copy_(quads.flip(3 - axis))
    for plane, lane in ((NORMAL_FEATURES, axis), (NORMAL, axis), (PLANE, 2 + axis), (MOTION, axis)):
        planes[:, plane, ..., lane].neg_()
    planes[:, WEIGHTS] = planes[:, WEIGHTS].unflatten(3, (2, 2)).flip(4 - axis).flatten(3)
    planes[:, CORNER].view(torch.int32)[..., axis].neg_().sub_(1)
    numbers[:, axis].neg_()


def remodulate(frame: Frame, light: Tensor) -> Tensor:
    direct, indirect, specular = light.unbind(1)
    diffuse = (direct + indirect) * frame.diffuse_albedo
    return diffuse + specular * frame.specular_albedo + frame.emission


def luminance(color: Tensor) -> Tensor:
    """Drops the dimension of the colours."""
    red, green, blue = color.unbind(-3)
    return (0.2126 * red).add(green, alpha=0.7152).add(blue, alpha=0.0722)


def squash(x: Tensor) -> Tensor:
    return x / (1 + x)


def pixel_places(picture: Tensor) -> Tensor:
    """Each pixel's x and y."""
    rows, columns = (torch.arange(n, device=picture.device) for n in picture.shape[-2:])
    return torch.stack(torch.meshgrid(columns, rows, indexing="xy"))[None]


def is_inside(pixels: Tensor, picture: Tensor) -> Tensor:
    x, y = pixels.unbind(1)
    height, width = picture.shape[-2:]
    return ((x >= 0) & (x < width) & (y >= 0) & (y < height))[:, None]


def block_places(corner: Tensor, side: int) -> Tensor:
    """The pixels of a square, row by row, in a new dimension after x and y."""
    taps = torch.arange(side * side, device=corner.device)
    return corner[:, :, None] + torch.stack([taps % side, taps // side])[..., None, None]


def fetch(picture: Tensor, pixels: Tensor) -> Tensor:
    """The picture at whole pixels, which are clamped to it."""
    batch, channels, height, width = picture.shape
    x, y = pixels.unbind(1)
    slots = y.clamp(0, height - 1) * width + x.clamp(0, width - 1)
    values = picture.flatten(2).gather(2, slots.flatten(1)[:, None].expand(-1, channels, -1))
    return values.reshape(batch, channels, *slots.shape[1:])
