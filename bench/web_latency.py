#!/usr/bin/env python3
"""Orbits in `lookdev view --web` over loopback, as its page does, and prints latency, frame time and bit rate.

    bench/web_latency.py LOOKDEV [--size 1920x1080] [--seconds 10] [-- SCENE and further options of the viewer]

Latency runs from sending a mouse movement until all of a compressed picture that shows it has arrived. It leaves out the
browser's decoding. The exit status is 1 if a target is missed.
"""

import argparse
import http.client
import json
import math
import os
import statistics
import struct
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qs, urlsplit

MOUSE_RATE = 60  # movements a second
PANELS = (420, 140)  # pixels that the page has beside the picture
SWING_PIXELS, SWING_SECONDS = (
    300,
    4,
)  # the mouse goes to and fro: the camera turns by up to 108 degrees a second
WARM_UP_SECONDS = 3
LATENCY_ALLOWANCE_MS, MEGABIT_LIMIT = 30, 25

Event = dict[str, Any]


@dataclass
class Update:
    time: float
    size: int
    has_picture: bool
    state: dict[str, Any]


class Page:
    """Follows the stream on one thread, and sends one message at a time on another."""

    def __init__(self, address: str) -> None:
        url = urlsplit(address)
        self.headers = {"Authorization": "Bearer " + parse_qs(url.query)["token"][0]}
        self.stream, self.sender = (
            http.client.HTTPConnection(url.netloc, timeout=60) for _ in range(2)
        )
        self.changed = threading.Condition()
        self.updates: list[Update] = []
        self.events: list[Event] = []
        self.sent_times: dict[int, float] = {}  # of the messages with events, by number
        self.first_event_time = 0.0
        self.tab = 0
        self.ended = False
        for work in (self.follow, self.flush):
            threading.Thread(target=work, daemon=True).start()

    def follow(self) -> None:
        try:
            self.stream.request("POST", "/stream", headers=self.headers)
            response = self.stream.getresponse()
            while len(sizes := response.read(8)) == 8:
                header_size, payload_size = struct.unpack("<II", sizes)
                header = json.loads(response.read(header_size))
                response.read(payload_size)
                size = len(sizes) + header_size + payload_size
                with self.changed:
                    self.tab = header["tab"]
                    self.updates.append(
                        Update(
                            time.monotonic(),
                            size,
                            header["videoBytes"] > 0,
                            header.get("state"),
                        )
                    )
                    self.changed.notify_all()
        finally:
            self.ended = True

    def flush(self) -> None:
        shown = number = 0
        while not self.ended:
            with self.changed:
                while not self.tab or (not self.events and shown == len(self.updates)):
                    self.changed.wait()
                shown, number = len(self.updates), number + 1
                message = {
                    "tab": self.tab,
                    "shown": shown,
                    "input": number,
                    "events": self.events,
                }
                if self.events:
                    self.sent_times[number] = self.first_event_time
                self.events = []
            try:
                self.sender.request(
                    "POST", "/input", json.dumps(message).encode(), self.headers
                )
                self.sender.getresponse().read()
            except OSError:
                self.ended = True

    def send(self, **event: Any) -> None:
        with self.changed:
            if not self.events:
                self.first_event_time = time.monotonic()
            self.events.append(event)
            self.changed.notify_all()

    def await_pictures(self, count: int) -> None:
        while sum(update.has_picture for update in self.updates) < count:
            if self.ended:
                sys.exit("The viewer ended before it showed a picture.")
            time.sleep(0.1)


def orbit(page: Page, x: float, y: float, seconds: float) -> None:
    start = time.monotonic()
    page.send(type="button", button=0, down=True, x=x, y=y)
    for step in range(1, round(seconds * MOUSE_RATE)):
        time.sleep(max(start + step / MOUSE_RATE - time.monotonic(), 0))
        phase = 2 * math.pi * step / MOUSE_RATE / SWING_SECONDS
        page.send(
            type="move",
            x=x + SWING_PIXELS * math.sin(phase),
            y=y + 20 * (1 - math.cos(phase)),
        )
    page.send(type="button", button=0, down=False, x=x, y=y)


def spread(values: list[float]) -> str:
    ordered = sorted(values)
    return f"median {statistics.median(ordered):.1f}, p95 {ordered[int(0.95 * (len(ordered) - 1))]:.1f}"


def report(page: Page, start: float, end: float) -> bool:
    pictures = [
        update for update in page.updates if update.has_picture and update.time >= start
    ]
    during = [update for update in pictures if update.time < end]
    if not during:
        sys.exit("No picture arrived during the orbit.")
    latencies = [
        1000
        * (
            next(
                (update.time for update in pictures if update.state["input"] >= number),
                math.inf,
            )
            - sent
        )
        for number, sent in page.sent_times.items()
        if start <= sent < end - 0.5
    ]
    frame_times = [update.state["renderMs"] for update in during]
    megabits = (
        8e-6
        * sum(update.size for update in page.updates if start <= update.time < end)
        / (end - start)
    )
    allowed = statistics.median(frame_times) + LATENCY_ALLOWANCE_MS
    print(
        f"input to picture, ms:        {spread(latencies)} (target: a median of at most {allowed:.1f})"
    )
    print(f"frame with its readback, ms: {spread(frame_times)}")
    print(f"pictures a second:           {len(during) / (end - start):.1f}")
    print(
        f"Mbit/s:                      {megabits:.1f} (target: at most {MEGABIT_LIMIT})"
    )
    return bool(statistics.median(latencies) <= allowed and megabits <= MEGABIT_LIMIT)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("lookdev")
    parser.add_argument("--size", default="1920x1080", help="of the picture")
    parser.add_argument("--seconds", type=float, default=10)
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    options = parser.parse_args(sys.argv[1:split])
    width, height = (int(side) for side in options.size.split("x"))
    command = [
        options.lookdev,
        "view",
        "--web",
        "--port",
        "0",
        "--size",
        options.size,
        *sys.argv[split + 1 :],
    ]
    with tempfile.TemporaryDirectory() as home:
        environment = {**os.environ, "XDG_CONFIG_HOME": home, "XDG_STATE_HOME": home}
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, env=environment
        ) as viewer:
            try:
                address = viewer.stdout.readline().strip() if viewer.stdout else ""
                if not address:
                    return 1
                page = Page(address)
                page.send(
                    type="size", x=width + PANELS[0], y=height + PANELS[1], amount=1
                )
                page.await_pictures(8)
                start = time.monotonic() + WARM_UP_SECONDS
                left, top, wide, high = next(
                    u for u in page.updates if u.has_picture
                ).state["picture"]
                orbit(
                    page,
                    left + wide / 2,
                    top + high / 2,
                    WARM_UP_SECONDS + options.seconds,
                )
                end = time.monotonic()
                time.sleep(1)
                return 0 if report(page, start, end) else 1
            finally:
                viewer.terminate()


if __name__ == "__main__":
    sys.exit(main())
