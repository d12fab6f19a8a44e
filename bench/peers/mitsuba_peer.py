"""Mitsuba 3, with the BSDFs that come nearest to each of the scene's materials."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import drjit as dr
import mitsuba as mi
import numpy as np

from exported import REFLECTANCE_INSIDE, Array, Exported, Surface, Task

Plugin = dict[str, Any]


def rgb(color: Any) -> Plugin:
    return {"type": "rgb", "value": [float(value) for value in color[:3]]}


def bitmap(texels: Array) -> Plugin:
    return {"type": "bitmap", "data": mi.TensorXf(np.ascontiguousarray(texels, np.float32)), "raw": True}


def read_texels(scene: Exported, name: str, srgb: bool) -> Array:
    texels = np.array(mi.Bitmap(str(scene.folder / name)))
    if texels.dtype != np.uint8:
        return texels
    values = texels / np.float32(255)
    if srgb:
        codes = values[..., :3]
        values[..., :3] = np.where(codes <= 0.04045, codes / 12.92, ((codes + 0.055) / 1.055) ** 2.4)
    return values


def microfacet(name: str, roughness: float, **parameters: Any) -> Plugin:
    alpha = roughness**2
    if alpha < 1e-4:
        return {"type": name, **parameters}
    return {"type": "rough" + name, "distribution": "ggx", "alpha": alpha, **parameters}


def color_texture(color: Array) -> Plugin:
    return bitmap(color) if color.ndim > 1 else {"type": "srgb", "color": color.tolist(), "unbounded": True}


def plastic(roughness: float, ior: float, color: Array) -> Plugin:
    """A diffuse base under a coat, as pbrt's coateddiffuse is."""
    return microfacet("plastic", roughness, diffuse_reflectance=color_texture(color), int_ior=ior, ext_ior=1.0)


def glossy(roughness: float, ior: float, color: Array) -> Plugin:
    """The sum of a diffuse and a specular lobe, as glTF's dielectric is. `share` only steers the sampling."""
    share = 0.15
    specular = microfacet(
        "conductor", roughness, eta=ior, k=0.0, specular_reflectance=color_texture(np.full(3, 1 / share))
    )
    diffuse = {"type": "diffuse", "reflectance": color_texture(color / (1 - share))}
    return {"type": "blendbsdf", "weight": share, "first": diffuse, "second": specular}


@cache
def diffuse_gain(model: Callable[[float, float, Array], Plugin], roughness: float, ior: float) -> float:
    """With its colour scaled by this, a white surface reflects all the light that comes from 45 degrees, as it does in
    the other two renderers. A rough plastic would otherwise lose up to half of it."""
    random = mi.PCG32(1 << 16)
    numbers = [random.next_float32() for _ in range(3)]
    point = dr.zeros(mi.SurfaceInteraction3f)
    point.wi = dr.normalize(mi.Vector3f(1, 0, 1))
    black, white = (
        np.mean(np.array(bsdf.sample(mi.BSDFContext(), point, numbers[0], mi.Point2f(numbers[1:]))[1]))
        for bsdf in (mi.load_dict(model(roughness, ior, np.full(3, value))) for value in (0.0, 1.0))
    )
    return float((1 - black) / (white - black))


def opaque_bsdf(material: dict[str, Any], color: Array) -> Plugin:
    roughness, ior, metallic = material["roughness"], material["ior"], material["metallic"]
    if material["conductor"]:
        return microfacet("conductor", roughness, eta=rgb(material["conductor_eta"]), k=rgb(material["conductor_k"]))
    if material["specular"] == 0:
        return {"type": "diffuse", "reflectance": color_texture(color)}
    metal = microfacet("conductor", roughness, specular_reflectance=color_texture(color))
    if material["internal_reflection"]:
        color = color * (1 - REFLECTANCE_INSIDE) / (1 - color * REFLECTANCE_INSIDE)
    model = plastic if material["internal_reflection"] else glossy
    coated = model(roughness, ior, color * diffuse_gain(model, roughness, ior))
    if metallic in (0, 1):
        return metal if metallic else coated
    return {"type": "blendbsdf", "weight": metallic, "first": coated, "second": metal}


def make_bsdf(scene: Exported, material: dict[str, Any]) -> Any:
    textures = material["textures"]
    texels = read_texels(scene, textures["baseColor"], True) if "baseColor" in textures else None
    color = np.array(material["base_color"][:3], np.float32) * (1 if texels is None else texels[..., :3])
    if material["transmission"]:
        return mi.load_dict(microfacet("dielectric", material["roughness"], int_ior=material["ior"], ext_ior=1.0))
    if material["diffuse_transmission"]:
        sheet = {"base_color": color_texture(color), "diff_trans": 2 * material["diffuse_transmission"]}
        return mi.load_dict({"type": "principledthin", "roughness": 0.5, **sheet})
    bsdf = opaque_bsdf(material, color)
    if "normal" in textures:
        normals = bitmap(read_texels(scene, textures["normal"], False)[..., :3])
        bsdf = {"type": "normalmap", "normalmap": normals, "base": bsdf}
    elif "bump" in textures:
        heights = bitmap(read_texels(scene, textures["bump"], False)[..., :1])
        bsdf = {"type": "bumpmap", "heights": heights, "scale": material["bump_scale"], "base": bsdf}
    bsdf = {"type": "twosided", "base": bsdf}
    if material["masked"] and texels is not None and texels.shape[2] == 4:
        solid = texels[..., 3:] * material["base_color"][3] >= material["alpha_cutoff"]
        if not solid.all():
            bsdf = {"type": "mask", "opacity": {**bitmap(solid), "filter_type": "nearest"}, "base": bsdf}
    return mi.load_dict(bsdf)


def make_mesh(surface: Surface, bsdf: Any, radiance: Array) -> Any:
    properties = mi.Properties()
    properties["bsdf"] = bsdf
    properties["face_normals"] = surface.normals is None
    if radiance.any():
        corners = surface.positions[surface.triangles]
        area = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1).sum()
        emitter = {"type": "area", "radiance": rgb(radiance), "sampling_weight": float(area * radiance.mean())}
        properties["emitter"] = mi.load_dict(emitter)
    smooth, mapped = surface.normals is not None, bool(surface.uvs.any())
    mesh = mi.Mesh("surface", len(surface.positions), len(surface.triangles), properties, smooth, mapped)
    parameters = mi.traverse(mesh)
    parameters["vertex_positions"] = surface.positions.ravel()
    parameters["faces"] = surface.triangles.ravel()
    if mapped:
        parameters["vertex_texcoords"] = surface.uvs.ravel()
    parameters.update()
    if surface.normals is not None:  # new positions make Mitsuba compute its own
        parameters["vertex_normals"] = surface.normals.ravel()
        parameters.update()
    return mesh


def make_sensor(to_world: Any, fov_degrees: float, width: int, height: int, sampler: str) -> Plugin:
    return {
        "type": "perspective",
        "to_world": to_world,
        "fov": fov_degrees,
        "fov_axis": "y",
        "near_clip": 1e-3,
        "sampler": {"type": sampler},
        "film": {"type": "hdrfilm", "width": width, "height": height, "rfilter": {"type": "box"}},
    }


def read_environment(path: Path) -> Any:
    """Mitsuba puts a map's first and last rows on the poles, not half a row from them, which would shrink a high sun."""
    rows = np.array(mi.Bitmap(str(path)))[..., :3]
    resampled = np.empty((2 * len(rows) + 1, *rows.shape[1:]), np.float32)
    resampled[1::2], resampled[2:-1:2], resampled[[0, -1]] = rows, (rows[1:] + rows[:-1]) / 2, rows[[0, -1]]
    return mi.Bitmap(resampled)


def choose_origin(scene: Exported) -> Array:
    """Mitsuba starts a ray 0.1 mm off a surface, and as much again for each metre from the origin. That would skip the
    second layer of the kitchen's blind, 0.25 mm behind the first, so the origin is moved to what is translucent."""
    sheets = [s.positions for s in scene.surfaces if scene.materials[s.material]["diffuse_transmission"]]
    return np.concatenate(sheets).mean(axis=0) if sheets else np.zeros(3, np.float32)


class Mitsuba:
    def __init__(self, task: Task, scene: Exported, variant: str, integrator: str, sampler: str) -> None:
        mi.set_variant(f"{variant}_ad_rgb")
        mi.set_log_level(mi.LogLevel.Error)
        half_turn = np.diag([-1.0, 1, -1, 1])  # its cameras look along +Z, and its maps start at -Z
        origin, to_world = choose_origin(scene), scene.camera_to_world(task.camera) @ half_turn
        to_world[:3, 3] -= origin
        camera = scene.cameras[task.camera]
        description = {
            "type": "scene",
            "integrator": {"type": integrator, "max_depth": task.bounces + 1},
            "sensor": make_sensor(
                mi.ScalarTransform4f(to_world), camera["fov_degrees"], task.width, task.height, sampler
            ),
        }
        for index, (direction, irradiance) in enumerate(scene.suns()):
            sun = {"type": "directional", "direction": direction.tolist(), "irradiance": rgb(irradiance)}
            description[f"sun{index}"] = sun
        if environment := task.environment or scene.environment():
            sky = read_environment(environment)
            description["sky"] = {"type": "envmap", "bitmap": sky, "to_world": mi.ScalarTransform4f(half_turn)}
        bsdfs = {index: make_bsdf(scene, scene.materials[index]) for index in {s.material for s in scene.surfaces}}
        for index, surface in enumerate(scene.surfaces):
            emissive = np.array(scene.materials[surface.material]["emissive"]) * task.emitters
            moved = replace(surface, positions=surface.positions - origin)
            description[f"surface{index}"] = make_mesh(moved, bsdfs[surface.material], emissive[:3] * emissive[3])
        self.scene = mi.load_dict(description)
        self.pixel_count = task.width * task.height
        self.mirrored = camera["mirrored"]

    def render(self, samples: int, seed: int) -> tuple[Array, float]:
        """Only the time that its kernels run is counted, not that of tracing and compiling them."""
        passes = 1
        while samples // passes * self.pixel_count > 1 << 31:  # one launch counts its samples in 32 bits
            passes *= 2
        with dr.scoped_set_flag(dr.JitFlag.KernelHistory):
            seeds = range(1000 * seed, 1000 * seed + passes)
            picture = np.mean([np.array(mi.render(self.scene, spp=samples // passes, seed=s)) for s in seeds], axis=0)
            milliseconds = sum(kernel["execution_time"] for kernel in dr.kernel_history())
        return picture[:, ::-1] if self.mirrored else picture, milliseconds / 1000
