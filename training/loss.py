"""How wrong a pair of frames is.

Frames have a bias of their own, mostly from the radiance cache, which no filter can mend. So much of the loss looks at
differences, between neighbours and between frames, in which that cancels.
"""

import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d, max_pool2d

from blend import bilinear_at
from frames import fused_on_a_gpu, pixel_places

MIDDLE_GREY = 0.18
DARK = 0.1  # errors in light that is dimmer count as absolute ones
GLARE = 0.02  # of a lamp's light, which hides errors in the pixels beside it
BLOCK = 8
WEIGHTS = {"shown": 1.0, "edges": 0.5, "flicker": 1.0, "relative": 1.0, "blocks": 2.5, "mean": 0.7}


def picture_mean(picture: Tensor) -> Tensor:
    return picture.mean((-3, -2, -1))


def shown(color: Tensor) -> Tensor:
    """About as a display has it."""
    return (color / (color + 0.6) + 0.004).sqrt()


def robust(error: Tensor) -> Tensor:
    """Half the square of a small error, and twice the root of a large one.

    With a logarithm, a network spills the light of lamps. With a square, lamps are all that it learns from.
    """
    return 2 * (1 + error.square()).sqrt().sqrt() - 2


def edge_error(error: Tensor) -> Tensor:
    levels = [error, avg_pool2d(error, 2), avg_pool2d(error, 4)]
    return torch.stack([picture_mean(level.diff(dim=axis).abs()) for level in levels for axis in (2, 3)]).sum(0) / 2


@fused_on_a_gpu
def losses(histories: list[Tensor], has_past: Tensor, unfiltered: Tensor, truths: Tensor) -> Tensor:
    """For each crop, the terms of WEIGHTS in its order. `has_past` and `unfiltered` are of the second frame."""
    truths = truths.clamp_min(0)
    exposure = (MIDDLE_GREY / (picture_mean(truths[1].sqrt()).square() + 1e-5))[:, None, None, None]
    colors = torch.cat([history[:, :3] * exposure for history in histories])
    true_colors = (truths * exposure).flatten(0, 1)
    error = shown(colors) - shown(true_colors)
    blurred_error = shown(avg_pool2d(colors, 3, 1)) - shown(avg_pool2d(true_colors, 3, 1))  # as the eye has it
    first, second = error.chunk(2)
    moved = bilinear_at(first, pixel_places(first) + histories[1][:, 5:7].detach())
    relative = (colors - true_colors) / (true_colors + DARK + GLARE * max_pool2d(true_colors, 3, 1, 1))
    # Lamps that are smaller than a pixel must keep their light, though it may be spread.
    blocks = avg_pool2d(colors - true_colors, BLOCK) / (avg_pool2d(true_colors, BLOCK) + DARK)
    # No light may be lost or made. The samples' mean is noisy and the truth's has no bias, so any between them will do.
    mean, true_mean, own_mean = map(picture_mean, (colors.chunk(2)[1], truths[1] * exposure, unfiltered * exposure))
    gain = (mean - mean.clamp(true_mean.minimum(own_mean), true_mean.maximum(own_mean))) / (true_mean + DARK)

    def of_both(values: Tensor) -> Tensor:
        return values.unflatten(0, (2, -1)).mean(0)

    terms = [
        of_both(picture_mean(error.abs()) + picture_mean(blurred_error.abs())),
        of_both(edge_error(error)),
        picture_mean((second - moved).abs() * has_past + (second - first).abs()) / 2,
        of_both(picture_mean(robust(relative))),
        of_both(picture_mean(robust(blocks))),
        gain.abs(),
    ]
    return torch.stack(terms, 1)
