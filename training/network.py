"""The two networks, built from the renderer's table of layers, and the file of their weights."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import conv2d, interpolate

ROOT = Path(__file__).resolve().parent.parent
WEIGHTS = ROOT / "src/render/realtime/network_weights.bin"
SLAB = 16
CONTROL_LIMIT = 16

# Untrained, the filter is about as strict as a hand-written one: see the CONTROL_ quads of filter.h.
FIRST_FILTER_CONTROLS = [
    *(0.0, 0.0, 0.0, 0.0),
    *(0.8, 0.8, 1.6, 0.0),
    *(0.08, 0.05, 0.08, -1.0),
    *(-1.0, -3.0, -2.0, 0.0),
    *(0.08, 0.08, 0.08, 0.5),
    *(0.12, 0.08, 0.12, 0.5),
    *(0.25, 0.08, 0.25, 0.5),
    *(0.45, 0.15, 0.45, 0.5),
]


@dataclass(frozen=True)
class Layer:
    name: str
    source: str
    size: int
    coarser: str
    channels: int


def read_layers() -> list[Layer]:
    table = (ROOT / "src/kernel/neural/layer_table.h").read_text()
    rows = re.findall(r"X\((\w+), (\w+), (\d), (\w+), (\d+)\)", table)
    return [Layer(a, b, int(size), c, int(count)) for a, b, size, c, count in rows]


class Networks:
    """Each layer's parameters are one matrix with a row for each channel: its bias, and then the weights of each tap."""

    def __init__(self, device: torch.device) -> None:
        self.layers = read_layers()
        self.channels = {layer.name: layer.channels for layer in self.layers}
        self.channels["NO_LAYER"] = 0
        self.precision = torch.float32  # of the convolutions
        self.matrices: dict[str, Tensor] = {}
        for layer in filter(lambda layer: layer.size, self.layers):
            inputs = self.source_inputs(layer) + self.channels[layer.coarser]
            gain = 0.02 if layer.name.endswith("CONTROLS") else 1.4
            matrix = torch.randn(layer.channels, 1 + inputs) * gain * inputs**-0.5
            matrix[:, 0] = 0
            if layer.name == "FILTER_CONTROLS":
                matrix[:, 0] = torch.tensor(FIRST_FILTER_CONTROLS)
            self.matrices[layer.name] = matrix.to(device).requires_grad_()

    def source_inputs(self, layer: Layer) -> int:
        return layer.size**2 * self.channels[layer.source]

    def convolve(self, layer: Layer, values: dict[str, Tensor]) -> Tensor:
        matrix, end = self.matrices[layer.name].to(self.precision), 1 + self.source_inputs(layer)
        taps = matrix[:, 1:end].reshape(layer.channels, layer.size, layer.size, -1)
        result = conv2d(
            values[layer.source],
            taps.permute(0, 3, 1, 2),
            matrix[:, 0].contiguous(),
            stride=2 if layer.size == 2 else 1,
            padding=int(layer.size == 3),
        )
        if layer.coarser in values:
            coarse = conv2d(values[layer.coarser], matrix[:, end:, None, None])
            result = result + interpolate(coarse, scale_factor=2.0)
        return result

    def run(self, network: str, features: Tensor) -> Tensor:
        """`network` is FILTER or BLEND. Pictures are batch x channels x height x width."""
        names = [layer.name for layer in self.layers]
        first, last = names.index(f"{network}_FEATURES"), names.index(f"{network}_CONTROLS")
        values = {names[first]: features.to(self.precision, memory_format=torch.channels_last)}
        for layer in self.layers[first + 1 : last]:
            values[layer.name] = self.convolve(layer, values).relu_()
        controls = self.convolve(self.layers[last], values)
        controls = controls.to(torch.float32).contiguous()
        return controls.clamp(-CONTROL_LIMIT, CONTROL_LIMIT)

    def save(self, path: Path) -> None:
        """As half floats, in the order of convolve.h."""
        slabs = [
            matrix.detach().reshape(-1, SLAB, matrix.shape[1]).transpose(1, 2).flatten()
            for matrix in self.matrices.values()
        ]
        halves = torch.cat(slabs).half().cpu().numpy()
        if not np.isfinite(halves).all():
            raise ValueError("The weights are not finite, and were not saved.")
        halves.tofile(path)

    def load(self, path: Path) -> None:
        halves = torch.from_numpy(np.fromfile(path, np.float16))
        sizes = [matrix.numel() for matrix in self.matrices.values()]
        for matrix, part in zip(self.matrices.values(), halves.split(sizes), strict=True):
            slabs = part.reshape(-1, matrix.shape[1], SLAB).transpose(1, 2)
            matrix.detach().copy_(slabs.reshape(matrix.shape))
