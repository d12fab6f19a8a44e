"""Plans clips in a stage, and renders their true pictures."""

import math
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np
from numpy.typing import NDArray

from recorder import Params, Recorder, read_pfm
from stages import Point, Stage, log_uniform

# A clip is a few windows, each of which ends with two frames that have a true picture.
WINDOW, WINDOWS, JUDGED = 6, 3, 2
FRAMES = WINDOW * WINDOWS
ZOOM = 2  # true pictures are denoised at so many times their size, so that their edges stay sharp
LEAST_LIGHT = 1e-3  # the median of a view that is worth shooting
LEAST_DETAIL = 0.11  # and the mean step in the logarithm of its light, between pixels of a thumbnail
PIXEL_DEGREES = 0.04, 0.4  # the least and the most; 1080p has about 0.05
FASTEST_TRAVEL = 0.007  # of the distance in a frame, so that a camera seldom passes through a wall


@dataclass
class Shoot:
    rng: Random
    recorder: Recorder
    stage: Stage
    folder: Path
    height: int  # of the picture
    samples: int  # of a true picture


def probe_depths(recorder: Recorder) -> list[float]:
    points = [{"x": x, "y": y} for x in (0.5, 0.15, 0.85) for y in (0.5, 0.15, 0.85)]
    probes = recorder.ask("probe_surfaces", points=points)["probes"]
    return [probe["depth"] for probe in probes if probe["hit"]]


def is_worth_shooting(shoot: Shoot) -> bool:
    path = shoot.folder / "glance.pfm"
    shoot.recorder.ask("render_reference", spp=4, width=24, height=24, denoise=True, path=str(path))
    light = read_pfm(path).mean(axis=2)
    path.unlink()
    detail = np.abs(np.diff(np.log(light + 0.1 * np.median(light) + 1e-9))).mean()
    return bool(np.median(light) > LEAST_LIGHT and detail > LEAST_DETAIL)


def find_view(shoot: Shoot) -> tuple[Params, float]:
    """A camera, and the distance of what it sees. A narrow one stands for a part of a large picture."""
    rng, stage = shoot.rng, shoot.stage
    for attempt in range(1, 1000):
        eye = [way + rng.uniform(-0.2, 0.2) for way in rng.choice(stage.eyes)]
        x, y, z = (to - way for to, way in zip(stage.subject, eye, strict=True))
        camera = {
            "position": eye,
            "yaw": math.atan2(x, z) + rng.uniform(-1, 1) * stage.straying,
            "pitch": math.atan2(y, math.hypot(x, z)) + rng.uniform(-0.2, 0.2),
            "fovDegrees": min(log_uniform(rng, *PIXEL_DEGREES) * shoot.height, 80),
        }
        shoot.recorder.ask("set_camera", **camera)
        if is_worth_shooting(shoot):
            depths = probe_depths(shoot.recorder)
            if len(depths) >= 6 and min(depths) > 0.6:
                return camera, float(np.median(depths))
        if attempt % 10 == 0:
            stage.restyle()
    raise RuntimeError("The stage has no view that is worth shooting.")


def shifted(point: Point, velocity: Point, time: float) -> Point:
    return [way + time * speed for way, speed in zip(point, velocity, strict=True)]


class Motion:
    """What moves in a clip, and how fast."""

    def __init__(self, shoot: Shoot) -> None:
        rng, stage = shoot.rng, shoot.stage
        self.recorder = shoot.recorder
        self.camera, distance = find_view(shoot)
        pixel = math.radians(self.camera["fovDegrees"]) / shoot.height

        def velocity(pixels: float) -> Point:
            return [rng.gauss(0, pixels * pixel * distance) * k for k in (1, 0.3, 1)]

        speed = log_uniform(rng, 0.25, 8)  # pixels a frame
        self.movers = {}
        if stage.movers and rng.random() < stage.liveliness:
            chosen = rng.sample(stage.movers, 5)
            self.movers = {mover: velocity(rng.uniform(0.3, 2)) for mover in chosen}
        self.lamp = rng.choice(stage.lamps) if stage.lamps else {}
        self.lamp_velocity = velocity(2) if self.lamp and rng.random() < 0.25 else None
        if (self.movers or self.lamp_velocity) and rng.random() < 0.5:
            speed = 0
        turning = speed * pixel * rng.choice([0.2, 1])
        self.turn = rng.gauss(0, turning), rng.gauss(0, 0.4 * turning)
        self.velocity = velocity(min(speed, FASTEST_TRAVEL / pixel) * rng.choice([0, 1, 1]))

    def pose(self, time: int, cuts: bool) -> None:
        """Time 0 is the view that was found."""
        self.recorder.edit(
            "set_camera",
            position=shifted(self.camera["position"], self.velocity, time),
            yaw=self.camera["yaw"] + time * self.turn[0],
            pitch=max(-1.5, min(self.camera["pitch"] + time * self.turn[1], 1.5)),
            fovDegrees=self.camera["fovDegrees"],
            historyMode="reset" if cuts else "preserve",
        )
        for mover, velocity in self.movers.items():
            self.recorder.edit("move_objects", objects=[mover], translate=velocity)
        if self.lamp_velocity:
            place = shifted(self.lamp["position"], self.lamp_velocity, time)
            self.recorder.edit("set_light", light=self.lamp["light"], position=place)


def render_truth(shoot: Shoot, samples: int) -> NDArray[np.float32]:
    path = shoot.folder / "truth.bin"
    size = shoot.recorder.ask(
        "truth", spp=max(samples // ZOOM**2, 1), zoom=ZOOM, seed=shoot.rng.getrandbits(31), path=str(path)
    )
    pixels = np.fromfile(path, np.float32).reshape(size["height"] // ZOOM, ZOOM, size["width"] // ZOOM, ZOOM, 4)
    path.unlink()
    return np.asarray(pixels[..., :3].mean((1, 3)))


def shoot_clip(shoot: Shoot, name: str) -> None:
    """Adds a clip to the script, and saves its true pictures."""
    rng, recorder = shoot.rng, shoot.recorder
    shoot.stage.restyle()
    motion = Motion(shoot)
    # Frames before 0 only build up history. Things move from `start` until `stop`.
    first = -rng.choice([0, 4, 10, 20])
    start, stop = rng.choices(
        [(first, FRAMES), (first, rng.randint(0, 12)), (rng.randint(0, 8), FRAMES), (0, 0)],
        [13, 3, 3, 1],
    )[0]
    if start >= 0:
        first *= 3
    upset = WINDOW * rng.randint(1, WINDOWS) - rng.randint(1, 4)
    kind = rng.choices(["none", "cut", "edit"], [7, 1, 2])[0]
    truths, is_new = [], True
    for frame in range(first, FRAMES):
        cuts = frame == first or (frame == upset and kind == "cut")
        if cuts or start <= frame < stop:
            motion.pose(min(max(frame, start), stop) - FRAMES // 2, cuts)
            is_new = True
        if frame == upset and kind == "edit":
            recorder.edit("set_material", index=0, roughness=rng.random())
            is_new = True
        recorder.script.append(("frame", {"clip": name} if frame >= 0 else {}))
        if frame >= 0 and frame % WINDOW >= WINDOW - JUDGED:
            if is_new:  # a picture at rest serves many frames, and so gets more samples
                truth = render_truth(shoot, shoot.samples * (1 if start <= frame + 1 < stop + 1 else 3))
            truths.append(truth)
            is_new = False
    np.save(shoot.folder / f"{name}.npy", np.stack(truths))
