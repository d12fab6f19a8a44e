"""src/kernel/neural/blend.h in PyTorch. That file explains the steps and the constants."""

from dataclasses import dataclass

import torch
from torch import Tensor

from frames import LEAST_LEVEL, Frame, block_places, fetch, fused_on_a_gpu, is_inside, luminance, pixel_places, squash
from network import Networks

LEAST_CONTRAST = 0.03
SAMPLE_FOCUS, CONFIDENCE_FALL, LEAST_CONFIDENCE = 2.0, 2.0, 0.01
KEEP_LOGIT, KEEP_FALL = 3.0, 16.0
SHARPEST_RESAMPLING, SHARPEST_SAMPLES = 2.0, 3.0
BLEND_WINDOW = 12.0
# History is the colour, its weight, and BlendSources.memory.
HISTORY_CHANNELS = 8
REMEMBERED = 11  # its place in the list of features


@dataclass
class Samples:
    colors: Tensor  # with a dimension for the nine taps, after the colours
    mean: Tensor
    offset: Tensor
    apart: Tensor  # from each tap
    scale: float
    motion: Tensor
    hints: Tensor


@dataclass
class Past:
    bilinear: Tensor
    bicubic: Tensor
    low: Tensor
    high: Tensor
    weight: Tensor
    memory: Tensor
    excess: Tensor
    exists: Tensor


def gather_samples(frame: Frame, colors: Tensor, history: Tensor) -> Samples:
    height, width = colors.shape[-2:]
    scale = height / history.shape[-2]
    place = (pixel_places(history) + 0.5) * scale - 0.5 - frame.jitter
    x, y = (place + 0.5).floor().long().unbind(1)
    nearest = torch.stack([x.clamp(0, width - 1), y.clamp(0, height - 1)], 1)
    taps = block_places(nearest - 1, 3)
    nine = fetch(colors, taps)
    motion, limit, hints = fetch(torch.cat([frame.motion, frame.hints], 1), nearest).split([3, 1, 4], 1)
    motion = torch.cat([motion / scale, limit], 1)
    return Samples(nine, nine.mean(2), place - nearest, place[:, :, None] - taps, scale, motion, hints)


def outer(weights: list[Tensor]) -> Tensor:
    """From weights along x and y to those of a square's taps."""
    across, down = torch.stack(weights, 2).unbind(1)
    return (down[:, :, None] * across[:, None]).flatten(1, 2)[:, None]


def catmull_rom(t: Tensor) -> list[Tensor]:
    step, bend = t * t * (3 - 2 * t), 0.5 * t * (1 - t)
    return [-(1 - t) * bend, 1 - step + t * bend, step + (1 - t) * bend, -t * bend]


def bilinear_at(picture: Tensor, place: Tensor) -> Tensor:
    t = place - place.floor()
    return (fetch(picture, block_places(place.floor().long(), 2)) * outer([1 - t, t])).sum(2)


def gather_past(samples: Samples, history: Tensor) -> Past:
    place = pixel_places(history) + samples.motion[:, :2]
    exists = (samples.motion[:, 3:] > 0) & is_inside((place + 0.5).floor(), history)
    bilinear, weight, memory = (bilinear_at(history, place) * exists).split([3, 1, 4], 1)
    taps = fetch(history[:, :3], block_places(place.floor().long() - 1, 4))
    bicubic = (taps * outer(catmull_rom(place - place.floor()))).sum(2)
    bilinear, bicubic, low, high = (
        torch.where(exists, color, samples.mean)
        for color in (bilinear, bicubic, taps.detach().amin(2), taps.detach().amax(2))
    )
    before, colors = bilinear.detach(), samples.colors.detach()
    outside = (before - before.clamp(colors.amin(2), colors.amax(2))).abs()
    level = (before + samples.mean.detach()).mean(1, keepdim=True) + LEAST_LEVEL
    excess = outside.mean(1, keepdim=True) / level
    return Past(bilinear, bicubic, low, high, weight.clamp_max(BLEND_WINDOW), memory, excess, exists)


def length(vectors: Tensor) -> Tensor:
    return vectors.square().sum(1, keepdim=True).sqrt()


def describe(samples: Samples, past: Past) -> list[Tensor]:
    mean = luminance(samples.mean)[:, None]
    before = luminance(past.bilinear)[:, None] - mean
    taps = luminance(samples.colors.transpose(1, 2)) - mean
    interpolated = (taps * (1 - samples.apart.abs()).relu().prod(1)).sum(1, keepdim=True)
    spread = (taps.square().mean(1, keepdim=True) + (0.5 * before).square()).sqrt()
    level = mean + 0.5 * before + LEAST_LEVEL
    per_unit = 1 / (spread + LEAST_CONTRAST * level)
    detail = luminance(past.bicubic - past.bilinear)[:, None] * per_unit
    tint = (past.bilinear - samples.mean - before).abs().mean(1, keepdim=True) * per_unit
    motion, parallax, limit = samples.motion.split([2, 1, 1], 1)
    t = motion - motion.floor()
    return [
        torch.cat([taps, before, before - interpolated], 1) * per_unit,
        detail.clamp(-2, 2),
        spread / (spread + 0.25 * level),
        squash(8 * past.excess),
        squash(tint),
        squash(0.25 * luminance(past.high - past.low)[:, None] * per_unit),
        2 * samples.offset,
        squash(length(samples.offset / samples.scale).square()),
        torch.full_like(mean, samples.scale),
        squash(0.25 * past.weight),
        squash(past.memory[:, :1] * per_unit),
        past.memory[:, 3:],
        squash(length(motion - past.memory[:, 1:3])),
        squash(0.25 * length(motion)),
        2 * (t * (1 - t)).sum(1, keepdim=True),
        squash(parallax),
        1 / (1 + 0.25 * limit),
        samples.hints,
    ]


def sharpen(color: Tensor, around: Tensor, sharpness: Tensor) -> Tensor:
    """As in taa.h."""
    brightness, middle = (0.25 * (c.sum(1, keepdim=True) + c[:, 1:2]) for c in (color, around))
    detail = (brightness - middle) / (brightness + middle).clamp_min(1e-12)
    return color * (1 + 2 * sharpness * detail * (1 - detail.abs()).square())


@fused_on_a_gpu
def blend(networks: Networks, frame: Frame, colors: Tensor, history: Tensor) -> tuple[Tensor, Tensor]:
    """Gives the new history, and which of its pixels had a past."""
    samples = gather_samples(frame, colors, history)
    past = gather_past(samples, history)
    with torch.no_grad():  # but for the feature that the network left itself
        features = describe(samples, past)
    features[REMEMBERED] = past.memory[:, 3:]
    controls = networks.run("BLEND", torch.cat(features, 1))
    logits, focus, trust, keeping, sharpness, remembered, contrast, _ = controls.split([9, 1, 1, 1, 1, 1, 1, 1], 1)
    logits = logits - (SAMPLE_FOCUS + focus).square() * samples.apart.square().sum(1)
    fresh = (samples.colors * logits.softmax(1)[:, None]).sum(2)
    fresh = sharpen(fresh, samples.mean, SHARPEST_SAMPLES * (2 * contrast.sigmoid() - 1))

    distance = length(samples.offset / samples.scale)
    confidence = (trust - CONFIDENCE_FALL * distance.square()).sigmoid() + LEAST_CONFIDENCE
    keep = (keeping + KEEP_LOGIT - KEEP_FALL * past.excess).sigmoid()
    weight = torch.minimum(keep * past.weight, samples.motion[:, 3:] * confidence)
    before = torch.lerp(past.bilinear, past.bicubic, SHARPEST_RESAMPLING * sharpness.sigmoid())
    before = before.clamp(past.low, past.high)
    alpha = confidence / (weight + confidence)
    with torch.no_grad():
        change = luminance(fresh - before)[:, None].square()
        flicker = ((1 - alpha).relu() * (past.memory[:, :1].square() + alpha * change)).sqrt()
    memory = [flicker, samples.motion[:, :2], remembered.sigmoid()]
    return torch.cat([torch.lerp(before, fresh, alpha), weight + confidence, *memory], 1), past.exists
