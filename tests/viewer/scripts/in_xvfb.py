"""in_xvfb.py LOOKDEV: makes the shot in a window, on an X server of its own."""

import os
import subprocess
import sys

import shot


class User:
    def __init__(self, display, viewer):
        self.environment = {**os.environ, "DISPLAY": display}
        self.viewer = viewer
        self.window = shot.until(
            lambda: self.xdotool("search", "--name", " - Lookdev$"), "the window"
        )
        self.xdotool("windowfocus", "--sync", self.window)

    def xdotool(self, *words):
        command = ["xdotool", *map(str, words)]
        return subprocess.run(
            command, env=self.environment, capture_output=True, text=True, check=False
        ).stdout.strip()

    def title(self):
        return self.xdotool("getwindowname", self.window)

    def move(self, x, y):
        self.xdotool("mousemove", "--window", self.window, x, y)

    def button(self, down):
        self.xdotool("mousedown" if down else "mouseup", 1)

    def press(self, keys):
        self.xdotool("key", keys.replace("Enter", "Return"))

    def write(self, text):
        self.xdotool("type", text)

    def add_model(self, name, content):
        (self.viewer.folder / name).write_text(content)
        self.press("Control+i")
        shot.answer_chooser(self, "Add a model", name)


def main():
    shot.need("Xvfb", "xdotool")
    command = [
        "Xvfb",
        "-displayfd",
        "1",
        "-screen",
        "0",
        "1280x800x24",
        "-nolisten",
        "tcp",
        "-noreset",
    ]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        try:
            display = ":" + server.stdout.readline().strip()
            with shot.running_viewer(sys.argv[1], DISPLAY=display) as viewer:
                user = User(display, viewer)
                shot.make_the_shot(user, viewer)
                user.press("Control+q")
                viewer.process.wait(shot.PATIENCE_SECONDS)
        finally:
            server.terminate()


main()
