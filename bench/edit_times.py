#!/usr/bin/env python3
"""Prints the host's time for each of some edits and the 2x2 frame that shows it, as rows of the table in docs/scale.md.

    bench/edit_times.py LOOKDEV bistro|crowd SCENE [-- further options of `lookdev bench`]

`crowd` is for the scene of `lookdev-generate instances 100000`. Waiting for the device is not counted. Each figure is the
least of three runs.
"""

import argparse
import csv
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

VESPA, STREET, FLOWERS = "0/414", "0/355", "0/382"
FOLIAGE, PLASTER, BULBS, SMALL_MATERIAL = 34, 18, 70, 40
THOUSAND = [f"0/{index}" for index in range(1, 100_000, 100)]
Edit = tuple[str, str, dict[str, Any]]
EDITS: dict[str, list[Edit]] = {
    "bistro": [
        ("roughness", "set_material", {"index": FOLIAGE, "roughness": 0.4}),
        (
            "alpha masking of 181,000 triangles",
            "set_material",
            {"index": FOLIAGE, "alphaMasked": True},
        ),
        (
            "a lamp's emission",
            "set_material",
            {"index": BULBS, "emissive": [1, 0.5, 0.2, 3]},
        ),
        (
            "a material starts to glow",
            "set_material",
            {"index": SMALL_MATERIAL, "emissive": [1, 1, 1, 1]},
        ),
        (
            "first move of the Vespa, 36,000 triangles",
            "move_objects",
            {"objects": [VESPA], "translate": [1, 0, 0]},
        ),
        (
            "its second move",
            "move_objects",
            {"objects": [VESPA], "translate": [1, 0, 0]},
        ),
        (
            "first move of the largest mesh",
            "move_objects",
            {"objects": [STREET], "translate": [0, 0.1, 0]},
        ),
        (
            "first move of one of several instances",
            "move_objects",
            {"objects": [FLOWERS], "translate": [0, 1, 0]},
        ),
        ("hiding", "set_object", {"object": "0/146", "visible": False}),
        (
            "assigning a material",
            "assign_material",
            {"objects": ["0/232"], "material": PLASTER},
        ),
        (
            "the same, to one of several instances",
            "assign_material",
            {"objects": ["0/385"], "material": PLASTER},
        ),
        (
            "duplicating",
            "duplicate_objects",
            {"objects": ["0/185"], "translate": [0, 30, 0]},
        ),
        ("adding a box", "add_shape", {"shape": "box"}),
        ("adding a sphere of 9,000 triangles", "add_shape", {"shape": "sphere"}),
        ("undoing that", "undo", {}),
        ("adding a point light", "add_light", {"type": "point"}),
        ("adding a rectangle light", "add_light", {"type": "rectangle"}),
        ("adding a sphere light", "add_light", {"type": "sphere"}),
        ("adding a ground", "set_ground", {"mode": "floor"}),
        (
            "106,000 triangles start to glow",
            "set_material",
            {"index": PLASTER, "emissive": [1, 1, 1, 1]},
        ),
    ],
    "crowd": [
        (
            "first move of 1,000 of 100,000 instances",
            "move_objects",
            {"objects": THOUSAND, "translate": [0, 1, 0]},
        ),
        (
            "their second move",
            "move_objects",
            {"objects": THOUSAND, "translate": [0, 1, 0]},
        ),
    ],
}
FRAMES_AN_EDIT = 2
RUNS = 3


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("lookdev")
    parser.add_argument("edits", choices=EDITS)
    parser.add_argument("scene")
    parser.add_argument("options", nargs="*")
    arguments = parser.parse_args()
    edits = {
        FRAMES_AN_EDIT * number: edit
        for number, edit in enumerate(EDITS[arguments.edits], 1)
    }
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        events = [
            {"frame": frame, "action": action, "params": params}
            for frame, (_, action, params) in edits.items()
        ]
        (folder / "events.json").write_text(json.dumps({"events": events}))
        command = [
            arguments.lookdev,
            "bench",
            arguments.scene,
            "--studio=none",
            "--size=2x2",
            "--warmup=0",
        ]
        command += [
            f"--frames={max(edits) + 1}",
            "--benchmark-kind=performance",
            f"--events={folder}/events.json",
        ]
        runs = []
        for run in range(RUNS):
            subprocess.run(
                [*command, f"--output={folder}/{run}", *arguments.options],
                check=True,
                stdout=subprocess.DEVNULL,
            )
            rows = csv.DictReader(
                (folder / f"{run}/frames.csv").read_text().splitlines()
            )
            runs.append(
                [
                    float(row["cpu_update_ms"]) + float(row["cpu_frame_ms"])
                    for row in rows
                ]
            )
    for frame, (label, _, _) in edits.items():
        print(f"| {label} | {min(times[frame] for times in runs):.1f} ms |")


if __name__ == "__main__":
    main()
