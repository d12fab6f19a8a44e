"""Uses the installed Python package and its command as the manual says, in an empty folder."""

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy  # first, as in most programs: it brings the system's C++ library

# isort: split
import lookdev


def failure_of(function, *arguments, **keywords):
    try:
        function(*arguments, **keywords)
    except (lookdev.Error, KeyboardInterrupt, ZeroDivisionError) as failure:
        return failure
    raise AssertionError(f"{function} did not fail")


def pixels_are_linear_radiance(cube):
    """A convex matte body under uniform light has its albedo times that light."""
    with lookdev.open(
        cube, size=(24, 16), environment=(2, 2, 2), device="cpu"
    ) as scene:
        scene.set_material(
            index=0,
            baseColor=numpy.array([0.5, 0.25, 0.125]),
            metallic=0,
            gltfExtensions={"specularFactor": 0},
        )
        scene.set("view.exposure", -3)
        scene.set("camera.roll", "90deg")
        assert abs(scene.get_state()["camera"]["roll"] - numpy.pi / 2) < 1e-6
        pixels = scene.render(spp=256)
        assert pixels.dtype == numpy.float32 and pixels.shape == (16, 24, 4)
        assert numpy.allclose(pixels[0, 0, :3], 2)
        assert numpy.allclose(pixels[7:9, 11:13].mean((0, 1)), [1, 0.5, 0.25, 1], 0.1)
        assert numpy.array_equal(scene.render(spp=256), pixels)
        assert scene.displayed().dtype == numpy.uint8
        assert "roughness" in scene.set_material.__doc__ and "undo" in dir(scene)
        assert failure_of(scene.set_material, index=0, roughness=7).code == "argument"
    assert "closed" in str(failure_of(scene.render))


def files_are_rendered_and_can_be_cancelled(cube):
    scene = lookdev.open(cube, size=(24, 16), device="cpu")
    seen = []
    answer = scene.render(Path("spin.webp"), spp=1, spin=3, progress=seen.append)
    assert answer["written"] == 3 and seen and Path("spin.webp").exists()
    endless = {"spp": 2**20, "width": 512, "height": 512}
    fault = failure_of(scene.render, progress=lambda _: 1 / 0, **endless)
    assert isinstance(fault, ZeroDivisionError)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    assert isinstance(failure_of(scene.render, **endless), KeyboardInterrupt)
    assert scene.render(spp=1).shape == (16, 24, 4)


def main():
    sanitized = os.environ.pop("LD_PRELOAD", None)
    cube = Path("cube.usda")
    cube.write_text('#usda 1.0\ndef Cube "a" {}\n')
    command = Path(sys.executable).with_name("lookdev")
    said = subprocess.check_output([command, "--version"], text=True)
    assert said.split() == ["lookdev", lookdev.version()]
    assert subprocess.check_output([command, "info", cube]).startswith(b"triangles: 12")
    if sanitized:  # AddressSanitizer forbids the way that OpenUSD is loaded in Python
        subprocess.check_call([command, "export", cube, "-o", "cube.glb"])
        cube = Path("cube.glb")
    assert failure_of(lookdev.open, "missing.glb").code == "file"
    pixels_are_linear_radiance(cube)
    files_are_rendered_and_can_be_cancelled(cube)


if __name__ == "__main__":
    main()
