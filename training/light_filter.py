"""src/kernel/neural/filter.h in PyTorch. That file explains the steps and the constants."""

from dataclasses import dataclass
from functools import cache

import torch
from torch import Tensor

from frames import Frame, block_places, fetch, fused_on_a_gpu, is_inside, luminance, pixel_places
from network import Networks

STRIDES = [1, 2, 5, 11]
LEAST_RATIO, SPARSE_VARIANCE = 1 / 64, 5.0
PLANE_SLACK, PLANE_SLACK_PER_PIXEL, PLANE_SLACK_PER_RISE = 2.0, 1.0, 0.5
NOISE_FALL_PER_PASS = 3.0
LEAST_STRICTNESS = [0.25, 0.07, 0.07]  # for each signal
# Two pixels exchange once, so half of the eight directions are enough.
DIRECTIONS = [(1, 0), (0, 1), (1, 1), (-1, 1)]


def recall(frame: Frame, history: Tensor) -> tuple[Tensor, Tensor]:
    """The last frame's light, and whether there is any. A crop of a clip lacks what lay outside it."""
    taps = block_places(pixel_places(history) + frame.corner, 2)
    weights = frame.weights[:, None] * is_inside(taps, history)
    total = weights.sum(2)
    light = (fetch(history.flatten(1, 2), taps) * weights).sum(2) / total.clamp_min(1e-9)
    return light.unflatten(1, (3, 3)), (total > 0).float()


@dataclass
class Pass:
    """The pairs of pixels that exchange light. All is in tensors, so that the passes share one compiled form."""

    offsets: Tensor  # x and y, for each direction
    partners: Tensor  # each pixel's, as an index, for each direction
    is_paired: Tensor
    noise_fall: Tensor
    least_strictness: Tensor

    def ends(self, picture: Tensor) -> tuple[Tensor, Tensor]:
        """With a dimension for the directions, and then one for the pixels."""
        pixels = picture.flatten(-2)
        return pixels[..., None, :], pixels[..., self.partners]

    def sum(self, picture: Tensor) -> Tensor:
        return torch.add(*self.ends(picture))

    def difference(self, picture: Tensor) -> Tensor:
        first, second = self.ends(picture)
        return second - first

    def gain(self, flow: Tensor) -> Tensor:
        """What each pixel gets, if the first of each pair takes `flow` from the second."""
        flow = flow * self.is_paired
        return flow.sum(-2).index_add(-1, self.partners.flatten(), -flow.flatten(-2))


@cache
def plan_passes(height: int, width: int, device: torch.device) -> list[Pass]:
    picture, passes = torch.empty(height, width, device=device), []
    least = torch.tensor(LEAST_STRICTNESS, device=device)[:, None, None]
    for iteration, stride in enumerate(STRIDES):
        offsets = stride * torch.tensor(DIRECTIONS, device=device)
        others = pixel_places(picture) + offsets[..., None, None]
        partners = (others[:, 1] * width + others[:, 0]).flatten(1) % (height * width)
        noise_fall = torch.tensor(NOISE_FALL_PER_PASS**iteration, device=device)
        passes.append(
            Pass(offsets.T[..., None].float(), partners, is_inside(others, picture).flatten(1), noise_fall, least)
        )
    return passes


def unlikeness(frame: Frame, pairs: Pass) -> Tensor:
    """Of normals and planes."""
    first, second = ((slopes * pairs.offsets).sum(1, keepdim=True) for slopes in pairs.ends(frame.slopes))
    slack = PLANE_SLACK + PLANE_SLACK_PER_PIXEL * torch.hypot(*pairs.offsets.unbind())
    height = (pairs.difference(frame.depth) - 0.5 * (first + second)).abs()
    height = height / (slack + PLANE_SLACK_PER_RISE * (first.abs() + second.abs()))
    turn = pairs.difference(frame.normal).square().sum(1, keepdim=True)
    return turn + height.clamp_max(1e3).square()


@fused_on_a_gpu
def exchange(frame: Frame, light: Tensor, controls: list[Tensor], pairs: Pass) -> Tensor:
    """`controls` has the three quads that all passes read, and then this pass's."""
    embedding, geometry, brightness = (quad[:, :3] for quad in controls[:3])
    gate, factor = pairs.sum(controls[3]).split([3, 1], 1)
    change = pairs.difference(light)
    significance = luminance(change).square() * pairs.noise_fall / (pairs.sum(frame.noise.square()) + 1e-12)
    resistance = gate.square() + pairs.difference(embedding).square()
    resistance = resistance + pairs.sum(geometry).square() * unlikeness(frame, pairs)
    resistance = resistance + significance * (
        (pairs.sum(brightness) * factor).square() + pairs.least_strictness.square()
    )
    flow = (1 + resistance).pow(-2).square() * torch.minimum(*pairs.ends(frame.mass))
    gains = pairs.gain(change * flow[:, :, None]).view(light.shape)
    return (light + gains / (8 * frame.mass.clamp_min(1))[:, :, None]).relu()


def filter_light(networks: Networks, frame: Frame, history: Tensor) -> Tensor:
    recalled, has_past = recall(frame, history)
    ratio = torch.log2(luminance(recalled.detach()) / frame.level + LEAST_RATIO) / 3
    features = torch.cat([frame.features, ratio * has_past, has_past], 1)
    controls = list(networks.run("FILTER", features).split(4, 1))
    sparseness = (frame.noise / frame.level).square() * frame.mass / SPARSE_VARIANCE
    share = controls[3][:, :3].sigmoid() / (1 + sparseness.square())
    light = torch.lerp(frame.light, frame.samples, share[:, :, None])
    for pairs, gate in zip(plan_passes(*light.shape[-2:], light.device), controls[4:], strict=True):
        light = exchange(frame, light.contiguous(), [*controls[:3], gate], pairs)
    logits = torch.stack([quad[:, 3] for quad in controls[:3]], 1)
    weight = logits.sigmoid() * (1 - 1 / frame.mass.clamp_min(1)) * has_past
    return torch.lerp(light, recalled, weight[:, :, None])
