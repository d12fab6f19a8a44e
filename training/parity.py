"""Writes what PyTorch makes of a fixed recording, which tests/render/test_network.c compares each device with.

Given the path of lookdev-record, it first makes the recording again.
"""

import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from blend import HISTORY_CHANNELS, blend
from frames import PLANE_COUNT, decode, remodulate
from light_filter import filter_light
from network import ROOT, WEIGHTS, Networks
from recorder import Recorder

FOLDER = ROOT / "tests/data/neural"
# The recording is of the built-in scene, as the camera turns: each frame's jitter, and then all the planes.
FRAMES, HEIGHT, WIDTH, UPSCALING = 3, 16, 40, 2


def record(program: Path) -> None:
    """Makes the recording again, which is needed only when its layout changes."""
    jitters, planes, path = [], [], FOLDER / "recording.bin"
    with closing(Recorder(program, FOLDER, (UPSCALING * WIDTH, UPSCALING * HEIGHT))) as recorder:
        quality = {"resolutionMode": "fixed", "fixedRenderScale": 1 / UPSCALING}
        recorder.ask("set_settings", denoise={"backend": "neural"}, quality=quality)
        camera = recorder.ask("get_state")["camera"]
        for index in range(FRAMES):
            turned = {angle: camera[angle] + 0.02 * index for angle in ("yaw", "pitch")}
            recorder.ask("set_camera", fovDegrees=20, **turned)
            jitters.append(recorder.ask("frame", path=str(path))["jitter"])
            planes.append(path.read_bytes())
    path.write_bytes(np.array(jitters, np.float32).tobytes() + b"".join(planes))


def as_quads(colors: Tensor) -> Tensor:
    return pad(colors, (0, 1)).half().flatten()


def write_expected(weights: Path, folder: Path | None) -> None:
    """For each frame: the filtered light, the colours that it makes, and the blend of those."""
    torch.compiler.set_stance("force_eager")
    networks = Networks(torch.device("cpu"))
    networks.load(weights)
    recording = FOLDER / "recording.bin"
    jitters = torch.from_numpy(np.fromfile(recording, np.float32, 2 * FRAMES)).view(FRAMES, 1, 2)
    numbers = pad(jitters, (0, 1), value=1)  # HAS_PAST
    planes = torch.from_numpy(np.fromfile(recording, np.float16, offset=jitters.nbytes))
    light = torch.zeros(1, 3, 3, HEIGHT, WIDTH)
    history = torch.zeros(1, HISTORY_CHANNELS, UPSCALING * HEIGHT, UPSCALING * WIDTH)
    expected: list[Tensor] = []
    for frame in map(decode, planes.view(FRAMES, 1, PLANE_COUNT, HEIGHT, WIDTH, 4), numbers):
        light = filter_light(networks, frame, light)
        colors = remodulate(frame, light).half().float()
        history, _ = blend(networks, frame, colors, history)
        pictures = light.permute(0, 3, 4, 1, 2), colors.movedim(1, 3), history[:, :3].movedim(1, 3)
        expected += map(as_quads, pictures)
    torch.cat(expected).detach().numpy().tofile((folder or FOLDER) / "expected.bin")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        record(Path(sys.argv[1]))
    write_expected(WEIGHTS, None)
