#!/usr/bin/env python3
"""Prints the CPU time in user mode that each feature takes beside its rays, as the rows of the tables in docs/scale.md.

    bench/feature_times.py LOOKDEV commands|files|mcp|python|viewers SCENE...

Each scene gets a column. `python` needs the package, and `viewers` a display for the window's row.
"""

import argparse
import http.client
import json
import os
import resource
import secrets
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from web_latency import Page

Answer = dict[str, Any]
Rows = Iterator[tuple[str, float]]

CPU = ["--device=cpu", "--threads=1"]
TINY = {"width": 32, "height": 18, "spp": 1, "denoise": False}
MCP_VERSION, TOKEN = "2026-07-28", secrets.token_hex()
FURTHER = 8  # frames or variants after the first
MATERIALX = """<materialx version="1.39">
  <open_pbr_surface name="paint" type="surfaceshader"><input name="coat_weight" type="float" value="1"/></open_pbr_surface>
  <surfacematerial name="Paint" type="material">
    <input name="surfaceshader" type="surfaceshader" nodename="paint"/>
  </surfacematerial>
</materialx>"""
FILES = [
    "-o a.pfm",
    "-o a.png",
    "-o a.png --png-16",
    "-o a.png --ocio ocio://default",
    "-o a.webp",
    "-o a.webp --spin 4",
    "-o a.exr",
    "-o a.exr --layers",
    "-o a.exr --cryptomatte",
    "-o a.exr --light-groups",
    "-o a.png --denoiser oidn",
    "-o a.exr --light-groups --denoiser oidn",
]
ACTIONS: list[tuple[str, str, Answer]] = [
    ("no edit", "get_state", {}),
    ("`get_scene_summary`", "get_scene_summary", {}),
    ("`list_objects`", "list_objects", {}),
    ("`audit_scene`", "audit_scene", {}),
    ("`set_studio`", "set_studio", {"studio": "white"}),
    ("another studio", "set_studio", {"studio": "outdoor"}),
    ("`add_shape`", "add_shape", {"shape": "box", "name": "Box"}),
    ("`drop_to_ground`", "drop_to_ground", {"objects": ["Box"]}),
    ("moving the whole model", "move_objects", {"objects": ["0"], "angle": 0.5}),
    ("the same again", "move_objects", {"objects": ["0"], "angle": 0.5}),
    (
        "`duplicate_objects` of it",
        "duplicate_objects",
        {"objects": ["0"], "translate": [0, 0, 1]},
    ),
    ("`undo` of that", "undo", {}),
    ("a preset", "apply_material_preset", {"index": 0, "preset": "Gold"}),
    ("a MaterialX file", "apply_material_preset", {"index": 0, "path": "paint.mtlx"}),
    ("an OpenColorIO view", "set_color_management", {"ocioConfig": "ocio://default"}),
    ("`save_project_as`", "save_project_as", {"path": "saved.lookdevpt.json"}),
    ("`render` to a file", "render", {"path": "still.png", **TINY}),
    ("the same, once more", "render", {"path": "still.png", **TINY}),
    ("`export_scene`", "export_scene", {"path": "scene.glb"}),
    ("`load_project`", "load_project", {"path": "saved.lookdevpt.json"}),
]


def command_seconds(*command: str) -> float:
    def used() -> float:
        return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime

    before = used()
    subprocess.run(command, check=True, capture_output=True)
    return used() - before


def user_seconds(process: int) -> float:
    return int(
        Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[11]
    ) / os.sysconf("SC_CLK_TCK")


def process_seconds(process: subprocess.Popen[str]) -> float:
    return user_seconds(process.pid)


class Server:
    """`lookdev serve` on stdio."""

    def __init__(self, lookdev: str, scene: str) -> None:
        command = [
            lookdev,
            "serve",
            scene,
            *CPU,
            "--size=32x18",
            "--mcp-tools=all",
            "--root=.",
        ]
        self.process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        client = {"name": "feature_times", "version": "1"}
        self.ask(
            "initialize",
            {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client},
        )

    def ask(self, method: str, params: Answer) -> Answer:
        assert self.process.stdin and self.process.stdout
        print(
            json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}),
            file=self.process.stdin,
            flush=True,
        )
        while "id" not in (answer := json.loads(self.process.stdout.readline())):
            pass
        if "error" in answer or answer["result"].get("isError"):
            raise RuntimeError(answer)
        return dict(answer["result"])

    def act(self, action: str, **params: Any) -> Answer:
        return self.ask("tools/call", {"name": action, "arguments": params})


def commands(lookdev: str, scene: str) -> Rows:
    def render(*options: str, source: str = scene) -> float:
        tiny = [
            "--size=32x18",
            "--spp=1",
            "--denoiser=off",
            "--overwrite",
            "-o",
            "out.png",
        ]
        return command_seconds(lookdev, "render", source, *CPU, *tiny, *options)

    yield "`info`", command_seconds(lookdev, "info", scene, "--threads=1")
    yield "`render`", render("--studio=none")
    yield "with `--studio product`", (staged := render("--studio=product"))
    yield (
        "and `--ocio ocio://default`",
        render("--studio=product", "--ocio=ocio://default"),
    )
    yield "and a MaterialX file", render("--studio=product", "--material=0=paint.mtlx")
    for option in ("--turntable", "--spin"):
        yield (
            f"each further frame of `{option}`",
            (render("--studio=product", f"{option}={FURTHER + 1}") - staged) / FURTHER,
        )
    frames = len(list(Path().glob("out_*")))
    server = Server(lookdev, scene)
    for number in range(FURTHER + 1):
        server.act("set_material", index=0, roughness=number / 10)
        server.act("save_material_variant", index=0, variant=f"look {number}")
    server.act("save_project_as", path="variants.lookdevpt.json")
    server.process.communicate()
    one, every = (
        render(*options, source="variants.lookdevpt.json")
        for options in ([], ["--variant=all"])
    )
    yield (
        "each further variant",
        (every - one) / (len(list(Path().glob("out_*"))) - frames - 1),
    )
    for suffix in ("glb", "mtlx"):
        yield (
            f"`export` as `.{suffix}`",
            command_seconds(
                lookdev, "export", scene, "--threads=1", "-o", f"out.{suffix}"
            ),
        )


def files(lookdev: str, scene: str) -> Rows:
    still = [
        lookdev,
        "render",
        scene,
        *CPU,
        "--size=1920x1080",
        "--spp=1",
        "--bounces=1",
        "--studio=product",
    ]
    for options in FILES:
        denoiser = [] if "oidn" in options else ["--denoiser=off"]
        yield f"`{options}`", command_seconds(*still, *denoiser, *options.split())


def actions(
    act: Callable[..., Answer], clock: Callable[[], float], start: float
) -> Rows:
    act("capture_viewport", settleFrames=1)
    yield "opening", clock() - start
    for label, action, params in ACTIONS:
        start = clock()
        act(action, **params)
        act("capture_viewport", settleFrames=1)
        yield label, clock() - start


def mcp(lookdev: str, scene: str) -> Rows:
    server = Server(lookdev, scene)
    yield from actions(server.act, lambda: process_seconds(server.process), 0)
    server.process.communicate()


def python(_: str, scene: str) -> Rows:
    import lookdev

    start = user_seconds(os.getpid())
    with lookdev.open(scene, size=(32, 18), device="cpu") as opened:
        yield from actions(opened.act, lambda: user_seconds(os.getpid()), start)


def seconds_to_show(viewer: subprocess.Popen[str]) -> float:
    """Asks the viewer's own MCP server until a frame of the scene has been shown."""
    assert viewer.stderr
    endpoint = urlsplit(
        next(line for line in viewer.stderr if "/mcp" in line).split()[-1]
    )
    meta = {
        "io.modelcontextprotocol/protocolVersion": MCP_VERSION,
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    call = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": "get_state", "_meta": meta},
    }
    headers = {
        "Authorization": f"Bearer {TOKEN}",
        "Content-Type": "application/json",
        "MCP-Protocol-Version": MCP_VERSION,
        "Mcp-Method": "tools/call",
        "Mcp-Name": "get_state",
    }
    connection = http.client.HTTPConnection(endpoint.netloc)
    while True:
        time.sleep(0.02)
        connection.request("POST", endpoint.path, json.dumps(call), headers)
        state = json.load(connection.getresponse())["result"]["structuredContent"]
        if state["scenePath"] and state["frameState"]["current"]:
            return process_seconds(viewer)


def viewers(lookdev: str, scene: str) -> Rows:
    view = [
        lookdev,
        "view",
        scene,
        *CPU,
        "--size=32x18",
        "--mcp-port=0",
        f"--mcp-token={TOKEN}",
    ]
    for label, options in (("a window", []), ("a browser", ["--web", "--port=0"])):
        with subprocess.Popen(
            [*view, *options], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        ) as viewer:
            try:
                if options and viewer.stdout:
                    Page(viewer.stdout.readline().strip()).send(
                        type="size", x=1280, y=720, amount=1
                    )
                yield f"the first picture in {label}", seconds_to_show(viewer)
            finally:
                viewer.terminate()


def main() -> None:
    tables = {
        table.__name__: table for table in (commands, files, mcp, python, viewers)
    }
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("lookdev", type=os.path.abspath)
    parser.add_argument("table", choices=tables)
    parser.add_argument("scenes", nargs="+", type=os.path.abspath)
    arguments = parser.parse_args()
    rows: dict[str, list[str]] = {}
    for scene in arguments.scenes:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_STATE_HOME"] = folder
            Path("paint.mtlx").write_text(MATERIALX)
            for label, seconds in tables[arguments.table](arguments.lookdev, scene):
                rows.setdefault(label, []).append(f"{max(1000 * seconds, 0):,.0f}")
    for label, cells in rows.items():
        print(f"| {label} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
