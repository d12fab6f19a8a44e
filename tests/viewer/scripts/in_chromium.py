"""in_chromium.py LOOKDEV: makes the shot in a browser, and tries what only a browser has."""

import base64
import pathlib
import shutil
import sys
import tempfile

import shot
from playwright.sync_api import expect, sync_playwright

NAME = "<img src=x onerror=alert(1)>椅子"
OUTLINER_TAB, OUTLINER_SEARCH = (940, 67), (960, 93)

# The pixels of the page's picture, and those of a PNG file.
COMPARE = """async (png) => {
    const canvas = document.getElementById("picture"), { width, height } = canvas;
    const bytes = Uint8Array.from(atob(png), (letter) => letter.charCodeAt(0));
    const expected = new OffscreenCanvas(width, height).getContext("2d");
    expected.drawImage(await createImageBitmap(new Blob([bytes]), { colorSpaceConversion: "none" }), 0, 0);
    const [a, b] = [canvas.getContext("2d"), expected].map((each) => each.getImageData(0, 0, width, height).data);
    return a.length > 0 && a.every((value, i) => value === b[i]);
}"""

WATCH_VIDEO = """() => {
    const context = document.getElementById("picture").getContext("2d"), draw = context.drawImage.bind(context);
    const pixels = () => context.getImageData(0, 0, context.canvas.width, context.canvas.height).data;
    globalThis.exact = pixels();
    context.drawImage = (...frame) => { draw(...frame); globalThis.video = pixels(); };
}"""
# The mean difference of code values.
VIDEO_ERROR = "globalThis.video?.reduce((sum, value, i) => sum + Math.abs(value - exact[i]), 0) / exact.length"


class User:
    def __init__(self, context, address, folder):
        self.page, self.folder = context.new_page(), folder
        self.faults, self.downloads = [], []
        self.page.on("pageerror", lambda error: self.faults.append(error))
        self.page.on("dialog", lambda dialog: self.faults.append(dialog.message))
        self.page.on("download", lambda download: self.downloads.append(download))
        self.page.goto(address)
        self.title, self.move = self.page.title, self.page.mouse.move
        self.press, self.write = self.page.keyboard.press, self.page.keyboard.type

    def button(self, down):
        (self.page.mouse.down if down else self.page.mouse.up)()

    def drop(self, path, place):
        """As from the desktop of the browser's machine."""
        devtools = self.page.context.new_cdp_session(self.page)
        data = {"items": [], "files": [str(path)], "dragOperationsMask": 1}
        for step in ("dragEnter", "dragOver", "drop"):
            devtools.send(
                "Input.dispatchDragEvent",
                {"type": step, "x": place[0], "y": place[1], "data": data},
            )

    def add_model(self, name, content):
        (self.folder / name).write_text(content)
        self.drop(self.folder / name, (400, 300))

    def download(self):
        shot.until(lambda: self.title() and self.downloads, "a download")
        download = self.downloads.pop()
        return download.suggested_filename, download.path().read_bytes()


def drop_a_folder_of_maps(user, viewer, image):
    maps = user.folder / "Oak"
    maps.mkdir()
    for name in ("oak_diff_1k.png", "oak_rough_1k.png"):
        (maps / name).write_bytes(image)
    user.drop(maps, viewer.pixel_of((0, 1, 0)))
    shot.until(
        lambda: "oak_rough_1k.png" in str(viewer.ask("get_project")),
        "the material of the maps",
    )


def picture_is_exact_at_rest(user, viewer):
    user.press("Escape")  # the outline goes
    viewer.await_rest()
    user.press("F12")
    shot.answer_chooser(user, "Save the picture", "as-shown")
    png = base64.b64encode(user.download()[1]).decode()
    shot.until(
        lambda: user.page.evaluate(COMPARE, png),
        "the page to show the saved picture, bit for bit",
    )


def video_is_close_to_the_exact_picture(user):
    user.page.evaluate(WATCH_VIDEO)
    user.press("y")  # false colour, and back: two new pictures of what does not change
    user.page.wait_for_timeout(1000)
    user.press("y")
    shot.until(
        lambda: user.page.evaluate(VIDEO_ERROR) < 8,
        "a frame of video that looks like the picture",
    )


def clipboard_works_and_names_stay_text(user):
    user.page.evaluate("(text) => navigator.clipboard.writeText(text)", NAME)
    user.press("Control+Shift+s")
    shot.await_title(user, "Save the project")
    user.page.wait_for_timeout(500)
    user.press("Control+v")
    user.press("Enter")
    shot.await_title(user, NAME + ".lookdevpt.json")
    assert user.page.locator("img").count() == 0
    shot.click(user, OUTLINER_TAB)
    shot.click(user, OUTLINER_SEARCH)
    user.write("crate")
    user.press("Control+a")
    user.press("Control+x")
    shot.until(
        lambda: user.page.evaluate("navigator.clipboard.readText()") == "crate",
        "the text that was cut",
    )
    user.press("Enter")


def another_tab_carries_on(first, context, address, viewer):
    count = len(viewer.ask("list_lights")["lights"])
    second = User(context, address.split("?")[0], first.folder)  # the cookie is enough
    expect(first.page.locator("#notice")).to_contain_text("another tab", timeout=60000)
    shot.await_title(second, NAME + ".lookdevpt.json")
    second.page.close()
    first.page.mouse.click(400, 20)
    expect(first.page.locator("#notice")).to_be_empty(timeout=60000)

    first.page.route("**/input", lambda route: route.abort())
    first.move(300, 300)
    expect(first.page.locator("#notice")).to_contain_text(
        "link is broken", timeout=60000
    )
    first.page.unroute("**/input")
    expect(first.page.locator("#notice")).to_be_empty(timeout=60000)
    first.press("Control+z")  # the maps
    first.press("Control+z")  # the light
    shot.until(
        lambda: len(viewer.ask("list_lights")["lights"]) == count - 1,
        "the undo history to be there still",
    )
    assert not second.faults, second.faults


def main():
    shot.need("chromium")
    with (
        sync_playwright() as playwright,
        tempfile.TemporaryDirectory() as desktop,
        shot.running_viewer(sys.argv[1], "--web", "--port", "0") as viewer,
    ):
        address = viewer.process.stdout.readline().strip()
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        width, height = shot.WINDOW
        context = browser.new_context(viewport={"width": width, "height": height})
        context.grant_permissions(["clipboard-read", "clipboard-write"])
        user = User(context, address, pathlib.Path(desktop))
        picture = shot.make_the_shot(user, viewer)
        assert user.download() == ("finished.png", picture)
        assert "token" not in user.page.url
        drop_a_folder_of_maps(user, viewer, picture)
        picture_is_exact_at_rest(user, viewer)
        video_is_close_to_the_exact_picture(user)
        clipboard_works_and_names_stay_text(user)
        another_tab_carries_on(user, context, address, viewer)
        assert not user.faults, user.faults
        viewer.process.terminate()
        expect(user.page.locator("#notice")).to_contain_text("ended", timeout=60000)
        viewer.process.wait(shot.PATIENCE_SECONDS)
        assert list((viewer.folder / "state/lookdev/recovery").iterdir()), (
            "the unsaved edits were lost"
        )


main()
