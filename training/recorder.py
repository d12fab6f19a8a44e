"""A running lookdev-record, and the script of what was done to it."""

import json
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Params = dict[str, Any]
Step = tuple[str, Params]


class Recorder:
    """Paths are relative to the corpus, so that a script can be replayed on another machine."""

    def __init__(self, program: Path, corpus: Path, size: tuple[int, int]) -> None:
        self.corpus = corpus
        self.script: list[Step] = []
        self._process = subprocess.Popen(
            [program.absolute(), *map(str, size)],
            cwd=corpus,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def ask(self, action: str, /, **params: Any) -> Params:
        """Runs an action, and leaves it out of the script."""
        assert self._process.stdin and self._process.stdout
        print(json.dumps([action, params]), file=self._process.stdin, flush=True)
        answer = self._process.stdout.readline()
        if not answer:
            raise RuntimeError(f"lookdev-record failed at {action} {params}.")
        return dict(json.loads(answer))

    def edit(self, action: str, /, **params: Any) -> Params:
        self.script.append((action, params))
        return self.ask(action, **params)

    def close(self) -> None:
        self._process.communicate()


def read_pfm(path: Path) -> NDArray[np.float32]:
    """Height x width x 3, from the top."""
    _, size, _, pixels = path.read_bytes().split(b"\n", 3)
    width, height = map(int, size.split())
    return np.frombuffer(pixels, "<f4").reshape(height, width, 3)[::-1].copy()
