"""Renders the neural denoiser's training data: sets of short clips, each with its true pictures.

A set's script says how it was made. True pictures cost most, so they are kept: delete the recordings (*-*.json) after a
change to the renderer or to the guides, and the same command makes just those again.
"""

import argparse
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from random import Random

from recorder import Params, Recorder
from shots import Shoot, shoot_clip
from stages import STAGES

# Every set is recorded at full size, and at one of these in turn.
SCALES = [1 / 2, 2 / 3, 1 / 2, 1 / 3]
SIZE_STEP = 48  # so that the size at each scale is a multiple of 8
# Most sets are recorded in the default mode.
MODES = ["baseline"] * 5 + ["restir_gi_di", "restir_di"]


def shoot_set(arguments: argparse.Namespace, number: int, folder: Path) -> None:
    rng = Random(number)
    with closing(Recorder(arguments.recorder, arguments.corpus, arguments.size)) as recorder:
        stage = STAGES[number % len(STAGES)](rng, recorder)
        shoot = Shoot(rng, recorder, stage, folder, arguments.size[1], arguments.samples)
        for clip in range(arguments.clips):
            shoot_clip(shoot, str(clip))
    (folder / "script.json").write_text(json.dumps(recorder.script))


def record_set(arguments: argparse.Namespace, number: int, folder: Path, scale: float) -> None:
    suffix = f"-{round(100 * scale)}"
    if (folder / f"0{suffix}.json").exists():
        return
    settings = {
        "mode": MODES[number % len(MODES)] if scale < 1 else "baseline",
        "denoise": {"backend": "neural"},
        "quality": {"resolutionMode": "fixed", "fixedRenderScale": scale},
    }
    clips: dict[str, list[Params]] = {}
    last = folder / "frame.bin"
    with closing(Recorder(arguments.recorder, arguments.corpus, arguments.size)) as recorder:
        recorder.ask("set_settings", **settings)
        for action, params in json.loads((folder / "script.json").read_text()):
            if action != "frame":
                recorder.ask(action, **params)
            elif "clip" not in params:
                recorder.ask("frame", seed=number)
            else:
                frames = clips.setdefault(params["clip"] + suffix, [])
                with (folder / f"{params['clip']}{suffix}.bin").open("ab" if frames else "wb") as clip:
                    frames.append(recorder.ask("frame", seed=number, path=str(last)))
                    clip.write(last.read_bytes())
    last.unlink()
    for name, frames in reversed(clips.items()):
        (folder / f"{name}.json").write_text(json.dumps(frames))


def make_set(arguments: argparse.Namespace, number: int) -> None:
    folder = arguments.data.absolute() / f"{number:04}"
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "script.json").exists():
        shoot_set(arguments, number, folder)
    # The division keeps a stage from always getting the same scale.
    for scale in (1, SCALES[(number + number // len(STAGES)) % len(SCALES)]):
        record_set(arguments, number, folder, scale)
    print(f"Made {folder}.", flush=True)


def parse_size(text: str) -> tuple[int, int]:
    width, height = map(int, text.split("x"))
    if width % SIZE_STEP or height % SIZE_STEP or min(width, height) < 2 * SIZE_STEP:
        raise argparse.ArgumentTypeError(f"each side must be a multiple of {SIZE_STEP}, from {2 * SIZE_STEP}")
    return width, height


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("corpus", type=Path, help="the folder of scenes")
    parser.add_argument("data", type=Path, help="the folder to fill")
    parser.add_argument("--recorder", type=Path, default=Path("build/release/bin/lookdev-record"), help="the program")
    parser.add_argument("--first", type=int, default=0, help="the number of the first set, which is its seed")
    parser.add_argument("--sets", type=int, default=30, help="each has a scene of its own")
    parser.add_argument("--clips", type=int, default=5, help="in a set")
    parser.add_argument("--size", type=parse_size, default="96x96", help="of a true picture")
    parser.add_argument("--samples", type=int, default=32, help="of a true picture")
    parser.add_argument("--jobs", type=int, default=1, help="sets that are made at a time")
    arguments = parser.parse_args()
    with ThreadPoolExecutor(arguments.jobs) as pool:
        numbers = range(arguments.first, arguments.first + arguments.sets)
        list(pool.map(lambda number: make_set(arguments, number), numbers))


if __name__ == "__main__":
    main()
