"""OpenPBR's example materials on a ball, in Lookdev (left) and as the nearest Principled BSDF in Cycles (right)."""

import argparse
import tempfile
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import bpy
import numpy as np

from cycles_peer import add_node, render_picture, set_camera, set_environment, set_options
from lookdev_peer import run_render

SIZE, SAMPLES, BOUNCES, FOV_DEGREES, COLUMNS, RADIUS, DISTANCE = 96, 64, 16, 30, 9, 4, 17
# OpenPBR's input: the Principled BSDF's, and OpenPBR's default.
INPUTS: dict[str, tuple[str, Any]] = {
    "base_color": ("Base Color", [0.8] * 3),
    "base_metalness": ("Metallic", 0),
    "base_diffuse_roughness": ("Diffuse Roughness", 0),
    "specular_color": ("Specular Tint", [1] * 3),
    "specular_roughness": ("Roughness", 0.3),
    "specular_ior": ("IOR", 1.5),
    "specular_roughness_anisotropy": ("Anisotropic", 0),
    "transmission_weight": ("Transmission Weight", 0),
    "subsurface_weight": ("Subsurface Weight", 0),
    "subsurface_radius": ("Subsurface Scale", 1),
    "subsurface_radius_scale": ("Subsurface Radius", [1, 0.5, 0.25]),
    "subsurface_scatter_anisotropy": ("Subsurface Anisotropy", 0),
    "coat_weight": ("Coat Weight", 0),
    "coat_color": ("Coat Tint", [1] * 3),
    "coat_roughness": ("Coat Roughness", 0),
    "coat_ior": ("Coat IOR", 1.6),
    "fuzz_weight": ("Sheen Weight", 0),
    "fuzz_color": ("Sheen Tint", [1] * 3),
    "fuzz_roughness": ("Sheen Roughness", 0.5),
    "emission_color": ("Emission Color", [1] * 3),
    "emission_luminance": ("Emission Strength", 0),
}
REC709_FROM_ACESCG = np.array([[1.7051, -0.6218, -0.0833], [-0.1303, 1.1408, -0.0105], [-0.0240, -0.1290, 1.1530]])


def read_inputs(path: Path) -> dict[str, Any]:
    root = ElementTree.parse(path).getroot()
    given = {name: default for name, (_, default) in INPUTS.items()}
    for element in root.iterfind("open_pbr_surface/input"):
        name, kind, text = (element.attrib[key] for key in ("name", "type", "value"))
        if kind == "float":
            given[name] = float(text)
        elif kind == "color3":
            color = np.array(text.split(","), float)
            converts = root.get("colorspace") == "acescg" and name != "subsurface_radius_scale"
            given[name] = list(np.maximum(REC709_FROM_ACESCG @ color, 0) if converts else color)
    return given


def set_material(tree: Any, given: dict[str, Any]) -> None:
    tree.nodes.clear()
    output: dict[str | int, Any] = {}
    if given["subsurface_weight"]:
        given["base_color"] = given.get("subsurface_color", [0.8] * 3)
    if given["transmission_weight"]:
        color, depth = given.get("transmission_color", [1] * 3), given.get("transmission_depth", 0)
        given["base_color"] = [1] * 3 if depth else color
        if depth:
            absorption = -np.log(np.clip(color, 1e-6, 1)) / depth
            shade = [*(1 - absorption / absorption.max()), 1]
            output["Volume"] = add_node(tree, "VolumeAbsorption", {"Color": shade, "Density": absorption.max()})[0]
    inputs: dict[str | int, Any] = {
        socket: [*given[name], 1] if name.endswith("_color") else given[name] for name, (socket, _) in INPUTS.items()
    }
    output["Surface"] = add_node(tree, "BsdfPrincipled", inputs)[0]
    add_node(tree, "OutputMaterial", output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--programs", type=Path, default="build/release/bin")
    parser.add_argument("--output", type=Path, default="build/peers")
    options = parser.parse_args()
    sky = options.corpus.resolve() / "hdri/blender/city.exr"
    paths = sorted((options.corpus / "materialx/openpbr").glob("*.mtlx"))

    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.mesh.primitive_uv_sphere_add(segments=96, ring_count=48, radius=RADIUS)
    bpy.ops.object.shade_smooth()
    material = bpy.data.materials.new("Ball")
    bpy.context.object.data.materials.append(material)
    set_camera(np.array([[1, 0, 0, 0], [0, 0, -1, -DISTANCE], [0, 1, 0, 0], [0, 0, 0, 1]]), FOV_DEGREES)
    set_environment(sky, y_up=False)
    set_options(SIZE, SIZE, BOUNCES)
    view = [f"--eye=0,0,{-DISTANCE}", "--target=0,0,0", f"--fov={FOV_DEGREES}", f"--size={SIZE}x{SIZE}"]
    view += [f"--spp={SAMPLES}", f"--bounces={BOUNCES}", f"--environment={sky}"]
    sheet = np.ones((-(-len(paths) // COLUMNS), SIZE, COLUMNS, 2 * SIZE, 4), np.float32)
    middle = slice(SIZE // 5, -SIZE // 5)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        bpy.ops.export_scene.gltf(filepath=str(folder / "ball.glb"))
        for cell, path in enumerate(paths):
            ours = run_render(
                options.programs, folder / "ours.pfm", folder / "ball.glb", f"--material=Ball={path}", *view
            )[0]
            set_material(material.node_tree, read_inputs(path))
            theirs = render_picture(folder / "cycles.exr", SAMPLES, 0)[0]
            sheet[cell // COLUMNS, :, cell % COLUMNS, :, :3] = np.hstack([ours, theirs])
            print(f"{path.stem}: {ours[middle, middle].mean() / theirs[middle, middle].mean():.3f}", flush=True)
    sheet[..., :3] = (sheet[..., :3] / (1 + sheet[..., :3])) ** (1 / 2.2)
    image = bpy.data.images.new("sheet", COLUMNS * 2 * SIZE, len(sheet) * SIZE)
    image.pixels.foreach_set(sheet.reshape(len(sheet) * SIZE, -1)[::-1].ravel())
    options.output.mkdir(parents=True, exist_ok=True)
    image.save(filepath=str(options.output / "openpbr.png"))


if __name__ == "__main__":
    main()
