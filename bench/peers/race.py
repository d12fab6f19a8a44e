"""Time to equal error: Lookdev beside Mitsuba 3 and Cycles. README.md gives the method."""

import argparse
import json
import math
import sys
import tempfile
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from exported import Array, Exported, Task, export
from lookdev_peer import Lookdev
from plot import plot

SKY = "hdri/polyhaven/noon_grass_1k.hdr"
# The scene, an environment in place of its own, its most bounces, and whether its materials emit.
SCENES = {
    "sponza": ("bench/sponza/sponza.gltf", SKY, 8, False),
    "bistro": ("bench/bistro/bistro.gltf", SKY, 8, False),
    "kitchen": ("bench/kitchen/scene-v4.pbrt", None, 16, True),
    "coffee": ("pbrt/coffee/scene-v4.pbrt", None, 16, True),
    "classroom": ("pbrt/classroom/scene-v4.pbrt", None, 16, True),
}
PEERS, CYCLES_BACKENDS = ("mitsuba", "cycles"), ("OPTIX", "CUDA", "HIP", "ONEAPI")
MEAN_TOLERANCE, CELL_TOLERANCE = 0.05, 0.15
SHARES, FIRST_SEED = (64, 32, 16, 8), 3  # each timed picture has one in so many of the converged image's samples


class Renderer(Protocol):
    def render(self, samples: int, seed: int) -> tuple[Array, float]:
        """A linear picture, and the seconds that its samples took."""


def open_renderer(name: str, task: Task, scene: Exported, options: argparse.Namespace) -> Renderer:
    """A peer's package is needed only if that peer is asked for."""
    if name == "mitsuba":
        from mitsuba_peer import Mitsuba

        return Mitsuba(task, scene, "cuda" if options.gpu else "llvm", options.integrator, options.sampler)
    if name == "cycles":
        from cycles_peer import Cycles

        return Cycles(task, scene, options.cycles_backend if options.gpu else None)
    return Lookdev(task, options.programs, scene.folder, "vulkan" if options.gpu else "cpu")


def relative_errors(picture: Array, reference: Array) -> Array:
    """Each pixel's relative squared error, from the least to the greatest."""
    brightness = reference.mean(axis=2)
    floor = (0.1 * float(np.median(brightness[brightness > 0]))) ** 2
    return np.sort(((picture - reference) ** 2 / (reference.astype(np.float64) ** 2 + floor)).mean(axis=2).ravel())


def measure(renderer: Renderer, seconds: float) -> tuple[Array, dict[str, Any]]:
    renderer.render(4, 1)  # fills the caches of compiled code
    rate = 16 / renderer.render(16, 1)[1]
    reference_samples = max(128, 2 ** round(math.log2(rate * seconds)))
    reference = renderer.render(reference_samples, 2)[0]
    points = []
    for seed, samples in enumerate((reference_samples // share for share in SHARES), FIRST_SEED):
        picture, taken = renderer.render(samples, seed)
        errors = relative_errors(picture, reference) / (1 + samples / reference_samples)
        error = errors[: round(0.999 * len(errors))].mean()
        points.append({"samples": samples, "seconds": taken, "error": error, "untrimmedError": errors.mean()})
    return reference, {"referenceSamples": reference_samples, "points": points}


def time_again(renderers: dict[str, Renderer], results: dict[str, Any]) -> None:
    """The renderers take turns, so that a slow spell of the machine meets them all. Each point keeps its least time."""
    for index in range(len(SHARES)):
        for name, renderer in renderers.items():
            point = results[name]["points"][index]
            point["seconds"] = min(point["seconds"], renderer.render(point["samples"], FIRST_SEED + index)[1])


def seconds_to_reach(points: list[dict[str, float]], error: float) -> float:
    """Error is fitted as a power of the samples, and time as a straight line over them."""
    samples, seconds, errors = (np.array([point[key] for point in points]) for key in ("samples", "seconds", "error"))
    slope, offset = np.polyfit(np.log(samples), np.log(errors), 1)
    return float(np.polyval(np.polyfit(samples, seconds, 1), math.exp((math.log(error) - offset) / slope)))


def cell_means(picture: Array, side: int) -> Array:
    return np.array(
        [[c.mean(axis=(0, 1)) for c in np.array_split(row, side, 1)] for row in np.array_split(picture, side)]
    )


def agreement(picture: Array, ours: Array) -> dict[str, Any]:
    mean_ratio = float(picture.mean() / ours.mean())
    worst_cell = float(np.abs(cell_means(picture, 4).mean(axis=2) / cell_means(ours, 4).mean(axis=2) - 1).max())
    agrees = abs(mean_ratio - 1) <= MEAN_TOLERANCE and worst_cell <= CELL_TOLERANCE
    return {"meanRatio": mean_ratio, "worstCell": worst_cell, "agrees": agrees}


def write_pfm(path: Path, picture: Array) -> None:
    path.write_bytes(b"PF\n%d %d\n-1\n" % picture.shape[1::-1] + picture[::-1].astype("<f4").tobytes())


def race(name: str, options: argparse.Namespace, folder: Path) -> dict[str, Any]:
    path, sky, bounces, emitters = SCENES[name]
    width, height = map(int, options.size.split("x"))
    task = Task(options.corpus / path, options.corpus / sky if sky else None, 0, bounces, emitters, width, height)
    scene = export(options.programs, task.scene, folder)
    renderers, references, results = {}, {}, {}
    for peer in ("lookdev", *options.peers):
        renderers[peer] = open_renderer(peer, task, scene, options)
        references[peer], results[peer] = measure(renderers[peer], options.seconds)
        results[peer] |= agreement(references[peer], references["lookdev"])
        write_pfm(options.output / f"{name}-{peer}.pfm", references[peer])
    for _ in range(options.timings - 1):
        time_again(renderers, results)
    lowest = [result["points"][-1]["error"] for result in results.values()]
    error = math.sqrt(min(lowest) * max(lowest))
    for peer, result in results.items():
        result["secondsToError"] = seconds_to_reach(result["points"], error)
        result["timesLookdev"] = result["secondsToError"] / results["lookdev"]["secondsToError"]
        print(
            f"{name:10}{peer:8}{result['secondsToError']:8.3f} s to {error:.3g}, {result['timesLookdev']:5.2f} x Lookdev's;"
            f" mean {result['meanRatio']:.3f}, worst cell {result['worstCell']:.1%}"
            + ("" if result["agrees"] else " DISAGREES"),
            flush=True,
        )
    return {"bounces": bounces, "equalError": error, "renderers": results}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("corpus", type=Path, help="the folder that holds bench/, pbrt/ and hdri/")
    parser.add_argument("--programs", type=Path, default="build/release/bin", help="holds lookdev and lookdev-export")
    parser.add_argument("--output", type=Path, default="build/peers", help="for results.json, error.svg and pictures")
    parser.add_argument("--scenes", nargs="+", choices=SCENES, default=list(SCENES), help="which to render")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS, help="which to race against")
    parser.add_argument(
        "--gpu", action="store_true", help="Lookdev on Vulkan, Mitsuba on OptiX, Cycles on its back end"
    )
    parser.add_argument("--cycles-backend", choices=CYCLES_BACKENDS, default="OPTIX", help="with --gpu")
    parser.add_argument("--size", default="256x144", help="of the pictures")
    parser.add_argument("--seconds", type=float, default=15, help="for each renderer's converged image")
    parser.add_argument("--timings", type=int, default=5, help="of each picture, of which the least counts")
    parser.add_argument("--integrator", choices=("path", "volpath"), default="path", help="Mitsuba's")
    parser.add_argument("--sampler", choices=("independent", "multijitter"), default="multijitter", help="Mitsuba's")
    options = parser.parse_args()
    options.corpus = options.corpus.resolve()
    options.output.mkdir(parents=True, exist_ok=True)
    scenes: dict[str, Any] = {}
    keys = ("gpu", "cycles_backend", "size", "seconds", "timings", "integrator", "sampler")
    settings = {key: getattr(options, key) for key in keys}
    for name in options.scenes:
        with tempfile.TemporaryDirectory() as folder:
            scenes[name] = race(name, options, Path(folder))
        (options.output / "results.json").write_text(json.dumps({**settings, "scenes": scenes}, indent=1) + "\n")
        (options.output / "error.svg").write_text(plot(scenes))
    return 0 if all(result["agrees"] for scene in scenes.values() for result in scene["renderers"].values()) else 2


if __name__ == "__main__":
    sys.exit(main())
