"""What adaptive sampling gains over uniform sampling, for the table in docs/sampling.md.

Each row has the gain, the gain with the worst pixels, and the ratio of the means.

A picture's error is half the race's measure of how far it is from its twin of another seed. Error falls with time, so the
gain in time to equal error is the ratio of error times time: CPU time, or with --gpu `renderSeconds`.
"""

import argparse
import resource
import tempfile
from pathlib import Path

import numpy as np

from exported import Array
from lookdev_peer import run_render
from race import relative_errors


def render(options: argparse.Namespace, scene: Path, *more: object) -> tuple[Array, float]:
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    with tempfile.TemporaryDirectory() as folder:
        common = (scene, "--time=1e9", *(["--device=vulkan"] if options.gpu else ["--device=cpu", "--threads=1"]))
        picture, seconds = run_render(options.programs, Path(folder, "still.pfm"), *common, *more)
    return picture, seconds if options.gpu else resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before


def compare(options: argparse.Namespace, scene: Path) -> str:
    render(options, scene, "--spp=16", "--size=16x16")  # fills the caches of files and compiled code
    loading = 0 if options.gpu else render(options, scene, "--spp=1", "--size=2x2")[1]
    runs = [
        [
            render(options, scene, "--size", options.size, "--spp", options.spp, "--seed", seed, *switch)
            for seed in seeds
        ]
        for seeds, switch in (((1, 2), ["--uniform"]), ((3, 4), []))
    ]
    mean = np.mean([picture for twins in runs for picture, _ in twins], axis=0)
    figures = []
    for (first, first_seconds), (second, second_seconds) in runs:
        errors = relative_errors(mean + first - second, mean)
        seconds = (first_seconds + second_seconds) / 2 - loading
        trimmed = errors[: round(0.999 * len(errors))]
        figures.append([trimmed.mean() * seconds, errors.mean() * seconds, (first + second).mean()])
    gain, untrimmed_gain, brightness = np.divide(*figures)
    return f"| {scene.parent.name if scene.suffix == '.pbrt' else scene.stem} | {gain:.2f} | {untrimmed_gain:.2f} | {1 / brightness:.4f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", type=Path, nargs="+")
    parser.add_argument("--programs", type=Path, default="build/release/bin", help="holds lookdev")
    parser.add_argument("--gpu", action="store_true", help="render on Vulkan")
    parser.add_argument("--size", default="256x144")
    parser.add_argument("--spp", type=int, default=128)
    options = parser.parse_args()
    for scene in options.scenes:
        print(compare(options, scene), flush=True)


if __name__ == "__main__":
    main()
