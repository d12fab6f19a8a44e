"""Trains the neural denoiser on what generate.py has rendered, going on from the weights that are built in."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from random import Random

import torch
from torch import Tensor

from blend import blend
from clips import Batch, Clip, load_clip
from frames import decode, remodulate
from light_filter import filter_light
from loss import WEIGHTS as LOSS_WEIGHTS
from loss import losses
from network import WEIGHTS, Networks
from parity import write_expected
from shots import JUDGED, WINDOW

TRACED_FRAMES = 3  # the last of a window, which gradients flow back through
LEAST_LOSS = 0.02  # about the error of the true pictures themselves
MOMENTUM = 0.95
LAST_LAYER_PACE = 0.3
WARMING = 0.02  # of the time
REPORT_SECONDS = 60


def orthogonalized(matrix: Tensor) -> Tensor:
    """With its singular values near 1, by the Newton-Schulz iteration of Muon (Jordan et al. 2024)."""
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * gram @ gram - 4.775 * gram) @ matrix
    return matrix


class Trainer:
    """A step keeps all its state in tensors, and never waits for the device, so that a CUDA graph can replay it."""

    def __init__(self, networks: Networks, device: torch.device) -> None:
        self.networks = networks
        self.momenta = [torch.zeros_like(matrix) for matrix in networks.matrices.values()]
        self.rate = torch.zeros((), device=device)
        self.loss_weights = torch.tensor(list(LOSS_WEIGHTS.values()), device=device)
        self.loss_sums = torch.zeros_like(self.loss_weights)

    def play_window(self, batch: Batch) -> Tensor:
        light, histories = batch.light, [batch.history]
        for index in range(WINDOW):
            if index <= WINDOW - TRACED_FRAMES:  # every frame asks for gradients, so that a stage is compiled once
                light, history = (past.detach().requires_grad_() for past in (light, histories[-1]))
            frame = decode(batch.planes[index], batch.numbers[index])
            light = filter_light(self.networks, frame, light.contiguous())
            history, has_past = blend(self.networks, frame, remodulate(frame, light), history.contiguous())
            histories.append(history)
        batch.light.copy_(light.detach().nan_to_num(0, 0, 0))
        batch.history.copy_(history.detach().nan_to_num(0, 0, 0))
        return losses(histories[-JUDGED:], has_past, remodulate(frame, frame.light), batch.truths)

    def step(self, batch: Batch) -> None:
        terms, matrices = self.play_window(batch), self.networks.matrices
        # By the logarithm, a tenth less error is worth as much in a clean crop as in a noisy one.
        loss = (terms @ self.loss_weights + LEAST_LOSS).log().mean()
        gradients = torch.autograd.grad(loss, list(matrices.values()))
        with torch.no_grad():
            self.loss_sums += (terms + 1e-6).log().mean(0)
            for (name, matrix), gradient, momentum in zip(matrices.items(), gradients, self.momenta, strict=True):
                # Each batch has the same say, however bright its fireflies are.
                direction = (gradient / (gradient.norm() + 1e-20)).nan_to_num(0, 0, 0)
                momentum.lerp_(direction, 1 - MOMENTUM)
                pace = LAST_LAYER_PACE if name.endswith("CONTROLS") else 1.0
                matrix -= orthogonalized(direction.lerp(momentum, MOMENTUM)) * (self.rate * pace)

    def stepper(self, batch: Batch) -> Callable[[], None]:
        """To be called while the rate is still 0."""
        if not self.rate.is_cuda:
            return lambda: self.step(batch)
        batch.advance()
        stream = torch.cuda.Stream()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):  # cuDNN and cuBLAS make their plans, which they cannot in a graph
            for _ in range(3):
                self.step(batch)
        torch.cuda.current_stream().wait_stream(stream)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            self.step(batch)
        return lambda: graph.replay()


def parse_arguments() -> argparse.Namespace:
    has_gpu = torch.cuda.is_available()
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that generate.py filled")
    parser.add_argument("--minutes", type=float, default=5, help="to train for")
    parser.add_argument("--device", default="cuda" if has_gpu else "cpu", help="of PyTorch")
    parser.add_argument("--batch", type=int, default=16 if has_gpu else 3, help="crops in a step")
    parser.add_argument("--crop", type=int, default=96 if has_gpu else 64, help="a multiple of 8 pixels")
    parser.add_argument("--rate", type=float, default=0.005, help="the largest learning rate")
    parser.add_argument("--start", type=Path, default=WEIGHTS, help="the weights to go on from")
    parser.add_argument("--afresh", action="store_true", help="start from random weights instead")
    parser.add_argument("--output", type=Path, help="a folder for the results, in place of the source tree")
    return parser.parse_args()


def load_batches(arguments: argparse.Namespace, device: torch.device, rng: Random) -> list[Batch]:
    """One for each size of recording."""
    sizes: dict[tuple[int, ...], list[Clip]] = {}
    for path in sorted(arguments.data.glob("*/*-*.json")):
        clip = load_clip(path, device)
        sizes.setdefault((*clip.planes.shape, *clip.truths.shape), []).append(clip)
    if not sizes:
        raise SystemExit(f"{arguments.data} holds no clips.")
    return [Batch(clips, arguments.batch, arguments.crop, rng) for clips in sizes.values()]


def main() -> None:
    arguments, rng = parse_arguments(), Random()
    device = torch.device(arguments.device)
    torch.set_flush_denormal(True)
    torch.backends.cudnn.benchmark = True
    networks = Networks(device)
    networks.precision = torch.bfloat16
    if not arguments.afresh:
        networks.load(arguments.start)
    weights = arguments.output / WEIGHTS.name if arguments.output else WEIGHTS
    weights.parent.mkdir(parents=True, exist_ok=True)
    trainer = Trainer(networks, device)
    batches = load_batches(arguments, device, rng)
    steppers = [trainer.stepper(batch) for batch in batches]

    start, steps, reported_steps, reports = time.monotonic(), 0, 0, 0
    while (progress := (time.monotonic() - start) / (60 * arguments.minutes)) < 1:
        trainer.rate.fill_(arguments.rate * min(progress / WARMING, 1 - progress))
        batch, step = rng.choices(list(zip(batches, steppers, strict=True)), [len(batch.clips) for batch in batches])[0]
        batch.advance()
        step()
        steps += 1
        if device.type == "cuda" and steps % 8 == 0:
            torch.cuda.synchronize()  # so that the clock follows the work
        if time.monotonic() - start > REPORT_SECONDS * (reports + 1):
            means = (trainer.loss_sums / (steps - reported_steps)).exp().tolist()
            print(
                f"step {steps}:",
                *(f"{name} {mean:.5f}" for name, mean in zip(LOSS_WEIGHTS, means, strict=True)),
                flush=True,
            )
            trainer.loss_sums.zero_()
            reported_steps, reports = steps, reports + 1
            networks.save(weights)
    networks.save(weights)
    write_expected(weights, arguments.output)
    print(f"Wrote {weights} after {steps} steps.")


if __name__ == "__main__":
    main()
