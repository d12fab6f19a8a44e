"""src/kernel/neural/filter.h in PyTorch. That file explains the steps and the constants."""

import math

import torch
from torch import Tensor
from torch.nn.functional import pad

from frames import Frame, block_places, fetch, is_inside, luminance, pixel_places
from network import Networks

STRIDES = [1, 2, 5, 11]
LEAST_RATIO = 1 / 64
PLANE_SLACK, PLANE_SLACK_PER_PIXEL, PLANE_SLACK_PER_RISE = 2.0, 1.0, 0.5
NOISE_FALL_PER_PASS, LEAST_STRICTNESS = 3.0, 0.07
# Two pixels exchange once, so half of the eight directions are enough.
DIRECTIONS = [(1, 0), (0, 1), (1, 1), (-1, 1)]


def recall(frame: Frame, history: Tensor) -> tuple[Tensor, Tensor]:
    """The last frame's light, and whether there is any. A crop of a clip lacks what lay outside it."""
    taps = block_places(pixel_places(history) + frame.corner, 2)
    weights = frame.weights[:, None] * is_inside(taps, history)
    total = weights.sum(2)
    light = (fetch(history.flatten(1, 2), taps) * weights).sum(2) / total.clamp_min(1e-9)
    return light.unflatten(1, (3, 3)), (total > 0).float()


class Pairs:
    """All pairs of pixels that are (x, y) apart. `y` is not negative."""

    def __init__(self, x: int, y: int) -> None:
        self.x, self.y = x, y
        right, left = max(x, 0), max(-x, 0)
        self.first, self.second = (left, right, 0, y), (right, left, y, 0)

    def ends(self, picture: Tensor) -> tuple[Tensor, Tensor]:
        height, width = picture.shape[-2:]
        first, second = (
            picture[..., top : height - bottom, left : width - right]
            for left, right, top, bottom in (self.first, self.second)
        )
        return first, second

    def sum(self, picture: Tensor) -> Tensor:
        return torch.add(*self.ends(picture))

    def difference(self, picture: Tensor) -> Tensor:
        first, second = self.ends(picture)
        return second - first

    def gain(self, flow: Tensor) -> Tensor:
        """What each pixel gets, if the first of each pair takes `flow` from the second."""
        return pad(flow, self.first) - pad(flow, self.second)


def unlikeness(frame: Frame, pairs: Pairs) -> Tensor:
    """Of normals and planes."""
    rises = frame.slopes[:, :1] * pairs.x + frame.slopes[:, 1:] * pairs.y
    slack = PLANE_SLACK + PLANE_SLACK_PER_PIXEL * math.hypot(pairs.x, pairs.y)
    height = (pairs.difference(frame.depth) - 0.5 * pairs.sum(rises)).abs()
    height = height / (slack + PLANE_SLACK_PER_RISE * pairs.sum(rises.abs()))
    turn = pairs.difference(frame.normal).square().sum(1, keepdim=True)
    return turn + height.clamp_max(1e3).square()


def exchange(frame: Frame, light: Tensor, controls: list[Tensor], iteration: int) -> Tensor:
    embedding, geometry, brightness = (quad[:, :3] for quad in controls[:3])
    # What is summed over a pair, and what is subtracted, each go through one operation.
    summed = torch.cat([geometry, brightness, controls[4 + iteration]], 1)
    compared = torch.cat([embedding, luminance(light), light.flatten(1, 2)], 1)
    variance = frame.noise.square()
    gains = torch.zeros_like(light)
    for x, y in DIRECTIONS:
        pairs = Pairs(x * STRIDES[iteration], y * STRIDES[iteration])
        strictness, tolerance, gate, factor = pairs.sum(summed).split([3, 3, 3, 1], 1)
        apart, contrast, change = pairs.difference(compared).split([3, 3, 9], 1)
        per_noise = (pairs.sum(variance) + 1e-12).rsqrt() * NOISE_FALL_PER_PASS ** (iteration / 2)
        contrast = (contrast * per_noise).square() * ((tolerance * factor).square() + LEAST_STRICTNESS**2)
        resistance = gate.square().addcmul(apart, apart) + contrast
        resistance = resistance.addcmul(strictness.square(), unlikeness(frame, pairs))
        conductance = (1 + resistance).pow(-2).square()
        flow = conductance * torch.minimum(*pairs.ends(frame.mass))
        gains = gains + pairs.gain(change.unflatten(1, (3, 3)) * flow[:, :, None])
    return (light + gains / (8 * frame.mass.clamp_min(1))[:, :, None]).relu()


def filter_light(networks: Networks, frame: Frame, history: Tensor) -> Tensor:
    recalled, has_past = recall(frame, history)
    ratio = torch.log2(luminance(recalled.detach()) / frame.level + LEAST_RATIO) / 3
    features = torch.cat([frame.features, ratio * has_past, has_past], 1)
    controls = list(networks.run("FILTER", features).split(4, 1))
    light = torch.lerp(frame.light, frame.samples, controls[3][:, :3, None].sigmoid())
    for iteration in range(len(STRIDES)):
        light = exchange(frame, light, controls, iteration)
    logits = torch.stack([quad[:, 3] for quad in controls[:3]], 1)
    weight = logits.sigmoid() * (1 - 1 / frame.mass.clamp_min(1)) * has_past
    return torch.lerp(light, recalled, weight[:, :, None])
