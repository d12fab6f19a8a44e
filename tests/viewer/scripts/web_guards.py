"""web_guards.py LOOKDEV: what `view --web` refuses. Every request goes to the viewer that this test starts."""

import http.client
import json
import pathlib
import socket
import struct
import sys
import tempfile
import time
from urllib.parse import parse_qs, quote, urlsplit

import shot

PATHS = [
    ("GET", "/"),
    ("GET", "/page.js"),
    ("GET", "/page.css"),
    ("GET", "/download?number=0"),
    ("GET", "/other"),
]
PATHS += [("POST", "/stream"), ("POST", "/input"), ("POST", "/upload?name=a.obj")]


class Client:
    def __init__(self, address):
        url = urlsplit(address)
        assert url.hostname == "127.0.0.1"
        self.port, self.token = url.port, parse_qs(url.query)["token"][0]
        self.bearer = {"Authorization": f"Bearer {self.token}"}

    def open(self, method, path, headers, body=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        connection.request(method, path, body, headers)
        return connection.getresponse()

    def status(self, method, path, headers=None, body=None):
        with self.open(
            method, path, self.bearer if headers is None else headers, body
        ) as response:
            return response.status


def only_loopback_listens(client):
    rows = [
        line.split()
        for line in pathlib.Path("/proc/net/tcp").read_text().splitlines()[1:]
    ]
    listening = [
        row[1]
        for row in rows
        if row[3] == "0A" and row[1].endswith(f":{client.port:04X}")
    ]
    assert listening == [f"0100007F:{client.port:04X}"], listening


def every_path_needs_the_token(client):
    wrong = client.token[:-1] + "x"
    for method, path in PATHS:
        for headers in (
            {},
            {"Authorization": f"Bearer {wrong}"},
            {"Cookie": f"lookdev-{client.port}={wrong}"},
        ):
            assert client.status(method, path, headers) == 401, (path, headers)
    assert client.status("GET", f"/?token={wrong}", {}) == 401
    with client.open("GET", f"/?token={client.token}", {}) as page:
        cookie = page.getheader("Set-Cookie")
        assert (
            page.status == 200 and "HttpOnly" in cookie and "SameSite=Strict" in cookie
        )
        assert "frame-ancestors 'none'" in page.getheader("Content-Security-Policy")
    assert client.status("GET", "/page.js", {"Cookie": cookie.split(";")[0]}) == 200


def host_and_origin_must_be_this_page(client):
    strangers = [
        {"Host": f"example.invalid:{client.port}"},
        {"Host": "localhost.example.invalid"},
    ]
    origins = ("http://example.invalid", "null", f"http://127.0.0.1:{client.port + 1}")
    for method, path in PATHS:
        for headers in strangers + [{"Origin": origin} for origin in origins]:
            assert client.status(method, path, client.bearer | headers) == 403, (
                path,
                headers,
            )
    forwarded = {
        "Host": "localhost:9000",
        "Origin": "http://localhost:9000",
    }  # as through ssh -L
    assert client.status("GET", "/", client.bearer | forwarded) == 200


def uploads_stay_in_their_folder(client, folder, outside):
    for name in (
        "../a.obj",
        "a/../../a.obj",
        str(outside / "a.obj"),
        "..\\a.obj",
        ".profile",
        "a//b",
        "a/",
        "",
        "a\nb",
    ):
        assert client.status("POST", f"/upload?name={quote(name)}", body=b"x") == 400, (
            name
        )
    assert client.status("POST", "/upload?name=one/a.obj", body=b"first") == 200
    assert client.status("POST", "/upload?name=one/a.obj", body=b"second") == 409
    assert (folder / "lookdev-uploads/one/a.obj").read_bytes() == b"first"
    (folder / "lookdev-uploads/link").symlink_to(outside)
    assert client.status("POST", "/upload?name=link/a.obj", body=b"x") == 403
    assert not (outside / "a.obj").exists()
    for path, size in (
        ("/upload?name=large", 2**30 + 1),
        ("/input", 2**20 + 1),
        ("/stream", 1),
    ):
        assert (
            client.status("POST", path, client.bearer | {"Content-Length": str(size)})
            == 413
        ), path
    for number in ("0", "-1", "../box.obj"):
        assert client.status("GET", f"/download?number={number}") == 404


def connections_are_limited(client):
    def connect():
        return socket.create_connection(("127.0.0.1", client.port), timeout=60)

    idle = [connect() for _ in range(140)]
    assert client.status("GET", "/") == 200, (
        "connections with no token must not lock the user out"
    )
    assert idle[0].recv(1) == b""
    busy = [connect() for _ in range(40)]
    request = f"POST /input?token={client.token} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n"
    for connection in busy:
        connection.sendall(request.encode())
    shot.until(lambda: client.status("GET", "/") == 503, "the limit on requests")
    for connection in idle + busy:
        connection.close()
    shot.until(lambda: client.status("GET", "/") == 200, "room for a request")


class Page:
    """Follows the stream only when it is asked for the title."""

    def __init__(self, client):
        self.client, self.shown, self.state = client, 0, {}
        self.stream = client.open("POST", "/stream", client.bearer)
        self.read_update()
        self.send({"type": "size", "x": 800, "y": 600, "amount": 1})

    def read_update(self):
        header_size, payload_size = struct.unpack("<II", self.stream.read(8))
        header = json.loads(self.stream.read(header_size))
        self.stream.read(payload_size)
        self.tab, self.shown, self.state = (
            header["tab"],
            self.shown + 1,
            header.get("state", self.state),
        )

    def send(self, *events):
        message = {"tab": self.tab, "shown": self.shown, "events": events}
        return self.client.status("POST", "/input", body=json.dumps(message).encode())

    def title(self):
        self.read_update()
        self.send()
        return self.state.get("title")

    def press(self, key, control=False):
        self.send(
            *(
                {"type": "key", "text": key, "down": down, "control": control and down}
                for down in (True, False)
            )
        )

    def write(self, text):
        self.send({"type": "text", "text": text})


def wrong_messages_are_refused(client, page):
    for body in (b"", b"{", b"[]", b'{"events": 1}', b'{"tab": "x"}'):
        assert client.status("POST", "/input", body=body) == 400, body
    for event in (
        {"type": "other"},
        {"type": "button", "button": 3},
        {"type": "size", "x": 1e30},
        {},
        1,
    ):
        assert page.send(event) == 400, event
    assert client.status("POST", "/input", body=b'{"tab": 99}') == 409


def files_outside_the_roots_are_out_of_reach(page, viewer, outside):
    (outside / "secret.obj").write_text(shot.CUBE)
    (viewer.folder / "thief.json").write_text(
        json.dumps({"schemaVersion": 4, "scenePath": str(outside / "secret.obj")})
    )
    shot.await_title(page, "Preview scene")
    page.send(
        {"type": "drop", "text": f"../../{outside.name}/secret.obj"},
        {"type": "drop", "text": "link/secret.obj"},
    )
    for key, title, path in (
        ("O", "Open a scene or project", "secret.obj"),
        ("S", "Save the project", "out.json"),
    ):
        page.press(key, control=True)
        shot.answer_chooser(page, title, str(outside / path))
        time.sleep(0.5)
        page.press("Escape")
        shot.await_title(page, "Preview scene")
    assert not (outside / "out.json").exists()
    page.press("O", control=True)
    shot.answer_chooser(page, "Open a scene or project", "thief.json")
    shot.await_title(page, "That did not work")
    assert "secret" not in str(viewer.ask("get_state"))


def main():
    with (
        shot.running_viewer(sys.argv[1], "--web", "--port", "0") as viewer,
        tempfile.TemporaryDirectory() as outside,
    ):
        client = Client(viewer.process.stdout.readline().strip())
        only_loopback_listens(client)
        every_path_needs_the_token(client)
        host_and_origin_must_be_this_page(client)
        uploads_stay_in_their_folder(client, viewer.folder, pathlib.Path(outside))
        connections_are_limited(client)
        page = Page(client)
        wrong_messages_are_refused(client, page)
        files_outside_the_roots_are_out_of_reach(page, viewer, pathlib.Path(outside))


main()
