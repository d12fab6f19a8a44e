"""Recorded clips, and batches that play crops of them from start to end."""

import json
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import Tensor

from blend import HISTORY_CHANNELS
from frames import NUMBER_COUNT, PLANE_COUNT, mirror
from shots import JUDGED, WINDOW, WINDOWS

CROP_STEP = 6  # output pixels that are whole rendered ones at every scale


@dataclass
class Clip:
    planes: Tensor  # for each frame
    numbers: Tensor
    truths: Tensor  # for each judged frame, times the signal scale

    @property
    def scale(self) -> float:
        return float(self.planes.shape[2] / self.truths.shape[2])


def load_clip(path: Path, device: torch.device) -> Clip:
    """`path` is a recording's description."""
    frames = json.loads(path.read_text())
    numbers = [[*frame["jitter"], index > 0] for index, frame in enumerate(frames)]
    shape = len(frames), PLANE_COUNT, frames[0]["height"], frames[0]["width"], 4
    planes = np.fromfile(path.with_suffix(".bin"), np.float16).reshape(shape)
    truths = np.load(path.with_name(path.name.split("-")[0] + ".npy")) * frames[0]["signalScale"]
    return Clip(
        torch.from_numpy(planes).to(device),
        torch.tensor(numbers, device=device),
        torch.from_numpy(truths).movedim(3, 1).to(device),
    )


class Batch:
    """Its tensors stay where they are, so that a CUDA graph can read them. Each lane is at its own window of a clip."""

    def __init__(self, clips: list[Clip], lanes: int, crop: int, rng: Random) -> None:
        self.clips, self.rng, self.scale = clips, rng, clips[0].scale
        self.size = [min(crop, side) for side in clips[0].planes.shape[2:4]]
        self.output_size = [round(side / self.scale) for side in self.size]
        with clips[0].planes.device:
            self.planes = torch.zeros(WINDOW, lanes, PLANE_COUNT, *self.size, 4, dtype=torch.float16)
            self.numbers = torch.zeros(WINDOW, lanes, NUMBER_COUNT)
            self.truths = torch.zeros(JUDGED, lanes, 3, *self.output_size)
            self.light = torch.zeros(lanes, 3, 3, *self.size)
            self.history = torch.zeros(lanes, HISTORY_CHANNELS, *self.output_size)
        # The first clips end early, each at another time.
        self.windows = [0] * lanes
        self.ends = [1 + lane % WINDOWS for lane in range(lanes)]
        self.crops = [self.choose_crop() for _ in range(lanes)]

    def choose_crop(self) -> tuple[Clip, list[int], list[int]]:
        """A clip, a corner in it, and the axes to mirror."""
        clip = self.rng.choice(self.clips)
        room = (side - kept for side, kept in zip(clip.truths.shape[2:], self.output_size, strict=True))
        corner = [self.rng.randrange(0, free + 1, CROP_STEP) for free in room]
        return clip, corner, [axis for axis in (0, 1) if self.rng.random() < 0.5]

    def advance(self) -> None:
        for lane in range(len(self.crops)):
            if self.windows[lane] == self.ends[lane]:
                self.windows[lane], self.ends[lane], self.crops[lane] = 0, WINDOWS, self.choose_crop()
            window, (clip, corner, axes) = self.windows[lane], self.crops[lane]
            frames = slice(window * WINDOW, (window + 1) * WINDOW)
            starts = [round(way * self.scale) for way in corner]
            rows, columns = (slice(a, a + n) for a, n in zip(starts, self.size, strict=True))
            self.planes[:, lane] = clip.planes[frames, :, rows, columns]
            self.numbers[:, lane] = clip.numbers[frames]
            rows, columns = (slice(a, a + n) for a, n in zip(corner, self.output_size, strict=True))
            self.truths[:, lane] = clip.truths[window * JUDGED : (window + 1) * JUDGED, :, rows, columns]
            for axis in axes:
                mirror(self.planes[:, lane], self.numbers[:, lane], axis)
                self.truths[:, lane] = self.truths[:, lane].flip(3 - axis)
            self.windows[lane] += 1
