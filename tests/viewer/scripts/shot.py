"""An artist's first shot, made with the mouse and the keyboard, in a window or in a browser.

The viewer is watched through MCP and through the files that it writes.
"""

import contextlib
import json
import math
import os
import pathlib
import shutil
import struct
import subprocess
import sys
import tempfile
import time
import urllib.request

WINDOW = (1200, 700)
PICTURE_SIZE = (96, 64)
TOKEN = "token-of-the-test"
SKIPPED = 77
PATIENCE_SECONDS = 120

# Places in that window, with the default layout.
PICTURE = (0, 64, 897, 598)
LIBRARY_TAB = (1005, 67)
LIBRARY_SEARCH = (960, 93)
FIRST_THUMBNAIL = (945, 160)
ON_THE_Y_HANDLE = 55  # pixels above its origin

CUBE = """\
v -1 0 -1\nv 1 0 -1\nv 1 2 -1\nv -1 2 -1\nv -1 0 1\nv 1 0 1\nv 1 2 1\nv -1 2 1
f 1 4 3 2\nf 5 6 7 8\nf 1 2 6 5\nf 4 8 7 3\nf 1 5 8 4\nf 2 3 7 6
"""


def need(*programs):
    if missing := [name for name in programs if not shutil.which(name)]:
        print("skipped: there is no", ", ".join(missing))
        sys.exit(SKIPPED)


def until(condition, what):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.05)
    return result


class Viewer:
    def __init__(self, process, folder):
        self.process, self.folder = process, folder
        log = folder / "log.txt"
        until(lambda: "/mcp\n" in log.read_text() or process.poll(), "MCP")
        self.endpoint = log.read_text().split()[-1]

    def ask(self, tool, **arguments):
        version = "2026-07-28"
        meta = {
            "io.modelcontextprotocol/protocolVersion": version,
            "io.modelcontextprotocol/clientCapabilities": {},
        }
        params = {"name": tool, "arguments": arguments, "_meta": meta}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        headers = {
            "Authorization": f"Bearer {TOKEN}",
            "Content-Type": "application/json",
            "MCP-Protocol-Version": version,
            "Mcp-Method": "tools/call",
            "Mcp-Name": tool,
        }
        request = urllib.request.Request(
            self.endpoint, json.dumps(message).encode(), headers
        )
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            request
        ) as reply:
            return json.load(reply)["result"]["structuredContent"]

    def await_rest(self):
        def is_at_rest():
            state = self.ask("get_state")["frameState"]
            return state["converged"] and not state["refining"]

        until(is_at_rest, "the picture")

    def pixel_of(self, point):
        """Where the window shows a point of the scene."""
        camera = self.ask("get_state")["camera"]
        yaw, pitch = camera["yaw"], camera["pitch"]
        x, y, z = (a - b for a, b in zip(point, camera["position"], strict=True))
        right, level = (
            x * math.cos(yaw) - z * math.sin(yaw),
            x * math.sin(yaw) + z * math.cos(yaw),
        )
        up = y * math.cos(pitch) - level * math.sin(pitch)
        depth = y * math.sin(pitch) + level * math.cos(pitch)
        left, top, width, height = PICTURE
        scale = height / 2 / math.tan(math.radians(camera["fovDegrees"]) / 2) / depth
        return round(left + width / 2 + right * scale), round(
            top + height / 2 - up * scale
        )


@contextlib.contextmanager
def running_viewer(lookdev, *options, **variables):
    """With no Vulkan driver to be found. It must end cleanly, with nothing from a sanitizer."""
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name).resolve()
        (folder / "box.obj").write_text(CUBE)
        (folder / "config/lookdev").mkdir(parents=True)
        layout = {"windowWidth": WINDOW[0], "windowHeight": WINDOW[1]}
        (folder / "config/lookdev/layout.json").write_text(json.dumps(layout))
        environment = {
            key: value for key, value in os.environ.items() if "DISPLAY" not in key
        }
        environment.update(variables, VK_DRIVER_FILES=str(folder / "none.json"))
        environment.update(
            XDG_CONFIG_HOME=str(folder / "config"), XDG_STATE_HOME=str(folder / "state")
        )
        command = [lookdev, "view", "--size", "{}x{}".format(*PICTURE_SIZE), *options]
        command += [
            "--mcp-port",
            "0",
            "--mcp-token",
            TOKEN,
            "--set",
            "pathTracing.maxAccumSamples=2",
            "--set",
            "quality.referenceSpp=2",
        ]
        with (
            open(folder / "log.txt", "w") as log,
            subprocess.Popen(
                command,
                cwd=folder,
                env=environment,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            ) as process,
        ):
            try:
                yield Viewer(process, folder)
            finally:
                process.terminate()
                status = process.wait(PATIENCE_SECONDS)
                print((folder / "log.txt").read_text())
            assert status == 0, status


def await_title(user, title):
    until(lambda: user.title() == f"{title} - Lookdev", f'the title "{title}"')


def answer_chooser(user, title, name):
    await_title(user, title)
    time.sleep(0.5)  # it takes the keyboard a few frames later
    user.write(name)
    user.press("Enter")


def drag(user, start, end):
    user.move(*start)
    time.sleep(0.3)
    user.button(True)
    for step in range(1, 5):
        time.sleep(0.15)
        user.move(
            *(round(a + (b - a) * step / 4) for a, b in zip(start, end, strict=True))
        )
    time.sleep(0.3)
    user.button(False)


def click(user, place):
    user.move(*place)
    time.sleep(0.2)
    user.button(True)
    user.button(False)
    time.sleep(0.2)


def open_two_models(user, viewer):
    await_title(user, "Preview scene")
    user.press("Control+o")
    answer_chooser(user, "Open a scene or project", "box.obj")
    await_title(user, "box.obj")
    user.add_model("crate.obj", CUBE)
    until(lambda: len(viewer.ask("list_objects")["objects"]) == 2, "the second model")
    assert [each["name"] for each in viewer.ask("list_objects")["objects"]] == [
        "box",
        "crate",
    ]
    await_title(user, "box.obj *")
    user.press("Escape")
    before = viewer.ask("get_state")["camera"]
    user.press("Home")
    until(
        lambda: viewer.ask("get_state")["camera"] != before, "the camera to frame both"
    )
    viewer.await_rest()


def drag_gold_onto_the_box(user, viewer):
    click(user, LIBRARY_TAB)
    click(user, LIBRARY_SEARCH)
    user.write("gold")
    user.press("Enter")
    x, y = viewer.pixel_of((0, 1, 0))
    left, top, width, height = PICTURE
    point = {"x": (x - left) / width, "y": (y - top) / height}

    def metallic():
        return viewer.ask("probe_surfaces", points=[point])["probes"][0]["metallic"]

    assert metallic() == 0
    drag(user, FIRST_THUMBNAIL, (x, y))
    until(lambda: metallic() == 1, "the gold")


def move_a_light_and_undo(user, viewer):
    def lights():
        return viewer.ask("list_lights")["lights"]

    count = len(lights())
    user.press("l")
    click(user, viewer.pixel_of((0, 1, 0)))
    until(lambda: len(lights()) == count + 1, "the light of the highlight")
    before = viewer.ask("get_state")["camera"]
    user.press("g")
    user.press("f")
    until(
        lambda: viewer.ask("get_state")["camera"] != before,
        "the camera to show the light",
    )
    viewer.await_rest()
    start = lights()[-1]["position"]
    x, y = viewer.pixel_of(start)
    drag(user, (x, y - ON_THE_Y_HANDLE), (x + 30, y - ON_THE_Y_HANDLE + 40))
    until(
        lambda: abs(viewer.pixel_of(lights()[-1]["position"])[1] - (y + 40)) < 6,
        "the light to follow the mouse",
    )
    assert lights()[-1]["position"][::2] == start[::2]
    time.sleep(0.3)
    user.press("Control+z")
    until(
        lambda: lights()[-1]["position"] == start,
        "one undo to take back the whole drag",
    )


def save_and_render(user, viewer):
    """Gives the bytes of the finished picture."""
    user.press("Control+s")
    answer_chooser(user, "Save the project", "shot")
    await_title(user, "shot.lookdevpt.json")
    project = (viewer.folder / "shot.lookdevpt.json").read_text()
    assert "box.obj" in project and "crate.obj" in project and "Gold" in project
    click(user, (WINDOW[0] - 60, 37))
    await_title(user, "Render")
    time.sleep(0.3)
    user.press("Enter")
    answer_chooser(user, "Save the render", "finished")
    until((viewer.folder / "finished.png").exists, "the render")
    picture = (viewer.folder / "finished.png").read_bytes()
    assert (
        picture[1:4] == b"PNG" and struct.unpack(">II", picture[16:24]) == PICTURE_SIZE
    )
    assert len(picture) > 1000, "it is one flat colour"
    return picture


def make_the_shot(user, viewer):
    open_two_models(user, viewer)
    drag_gold_onto_the_box(user, viewer)
    move_a_light_and_undo(user, viewer)
    return save_and_render(user, viewer)
