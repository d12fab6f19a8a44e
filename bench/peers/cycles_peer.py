"""Cycles, with the shaders that come nearest to each of the scene's materials."""

import math
import statistics
import time
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from exported import REFLECTANCE_INSIDE, Array, Exported, Surface, Task


def add_node(tree: Any, kind: str, inputs: dict[str | int, Any], **properties: Any) -> Any:
    """Gives the node's outputs. An input is a value or another node's output."""
    node = tree.nodes.new("ShaderNode" + kind)
    for name, value in properties.items():
        setattr(node, name, value)
    for key, value in inputs.items():
        if isinstance(value, bpy.types.NodeSocket):
            tree.links.new(value, node.inputs[key])
        else:
            node.inputs[key].default_value = value
    return node.outputs


def add_image(tree: Any, path: Path, srgb: bool) -> Any:
    image = bpy.data.images.load(str(path))
    image.colorspace_settings.name = "sRGB" if srgb else "Non-Color"
    image.alpha_mode = "CHANNEL_PACKED"
    return add_node(tree, "TexImage", {}, image=image)


def base_color(tree: Any, material: dict[str, Any], texture: Any) -> Any:
    color = material["base_color"][:3]
    color = add_node(tree, "VectorMath", {0: texture[0] if texture else (1, 1, 1), 1: color}, operation="MULTIPLY")[0]
    if not material["internal_reflection"]:
        return color
    inside = REFLECTANCE_INSIDE
    terms = {0: color, 1: [-inside / (1 - inside)] * 3, 2: [1 / (1 - inside)] * 3}
    divisor = add_node(tree, "VectorMath", dict(terms.items()), operation="MULTIPLY_ADD")[0]
    return add_node(tree, "VectorMath", {0: color, 1: divisor}, operation="DIVIDE")[0]


def shading_normal(tree: Any, scene: Exported, material: dict[str, Any]) -> dict[str | int, Any]:
    textures = material["textures"]
    if "normal" in textures:
        texels = add_image(tree, scene.folder / textures["normal"], False)[0]
        return {"Normal": add_node(tree, "NormalMap", {"Color": texels})[0]}
    if "bump" in textures:
        texels = add_image(tree, scene.folder / textures["bump"], False)[0]
        return {"Normal": add_node(tree, "Bump", {"Height": texels, "Distance": material["bump_scale"]})[0]}
    return {}


def scattering(tree: Any, scene: Exported, material: dict[str, Any], color: Any) -> Any:
    normal = shading_normal(tree, scene, material)
    rough = {**normal, "Roughness": material["roughness"]}
    distribution = "GGX" if scene.single_scattering else "MULTI_GGX"
    if material["transmission"]:
        return add_node(tree, "BsdfGlass", {**rough, "IOR": material["ior"]}, distribution=distribution)[0]
    if material["conductor"]:
        inputs = {**rough, "IOR": material["conductor_eta"], "Extinction": material["conductor_k"]}
        return add_node(tree, "BsdfMetallic", inputs, fresnel_type="PHYSICAL_CONDUCTOR", distribution=distribution)[0]
    if material["specular"]:
        inputs = {**rough, "Base Color": color, "Metallic": material["metallic"], "IOR": material["ior"]}
        return add_node(tree, "BsdfPrincipled", inputs, distribution=distribution)[0]
    diffuse = add_node(tree, "BsdfDiffuse", {**normal, "Color": color})[0]
    if not material["diffuse_transmission"]:
        return diffuse
    behind = add_node(tree, "BsdfTranslucent", {"Color": color})[0]
    return add_node(tree, "MixShader", {0: material["diffuse_transmission"], 1: diffuse, 2: behind})[0]


def make_material(scene: Exported, material: dict[str, Any], emitters: bool) -> Any:
    result = bpy.data.materials.new("material")
    tree = result.node_tree
    tree.nodes.clear()
    name = material["textures"].get("baseColor")
    texture = add_image(tree, scene.folder / name, name.endswith(".png")) if name else None
    shader = scattering(tree, scene, material, base_color(tree, material, texture))
    if emitters and any(material["emissive"][:3]):
        front = {
            0: add_node(tree, "NewGeometry", {})["Backfacing"],
            1: -material["emissive"][3],
            2: material["emissive"][3],
        }
        strength = add_node(tree, "Math", dict(front.items()), operation="MULTIPLY_ADD")[0]
        glow = add_node(tree, "Emission", {"Color": [*material["emissive"][:3], 1], "Strength": strength})[0]
        shader = add_node(tree, "AddShader", {0: shader, 1: glow})[0]
        result.cycles.emission_sampling = "FRONT"
    if material["masked"] and texture:
        hole = add_node(tree, "Math", {0: texture[1], 1: material["alpha_cutoff"]}, operation="LESS_THAN")[0]
        shader = add_node(tree, "MixShader", {0: hole, 1: shader, 2: add_node(tree, "BsdfTransparent", {})[0]})[0]
    add_node(tree, "OutputMaterial", {0: shader})
    return result


def add_object(data: Any) -> Any:
    result = bpy.data.objects.new("object", data)
    bpy.context.scene.collection.objects.link(result)
    return result


def make_mesh(surface: Surface, material: Any) -> Any:
    mesh = bpy.data.meshes.new("mesh")
    corners = surface.triangles.ravel().astype(np.int32)
    mesh.vertices.add(len(surface.positions))
    mesh.vertices.foreach_set("co", surface.positions.ravel())
    mesh.loops.add(len(corners))
    mesh.loops.foreach_set("vertex_index", corners)
    mesh.polygons.add(len(surface.triangles))
    mesh.polygons.foreach_set("loop_start", np.arange(0, len(corners), 3, np.int32))
    mesh.update(calc_edges=True)
    mesh.uv_layers.new().uv.foreach_set("vector", (surface.uvs[corners] * (1, -1) + (0, 1)).astype(np.float32).ravel())
    if surface.normals is None:
        mesh.shade_flat()
    else:
        mesh.attributes.new("custom_normal", "FLOAT_VECTOR", "POINT").data.foreach_set(
            "vector", surface.normals.ravel()
        )
    mesh.materials.append(material)
    return mesh


def set_environment(path: Path | None, y_up: bool) -> None:
    """Turns the map as Lookdev does, in a scene whose up is +Y or, as Blender's importers leave it, +Z."""
    world = bpy.context.scene.world = bpy.data.worlds.new("world")
    tree = world.node_tree
    tree.nodes.clear()
    if path:
        x, y, z = add_node(tree, "SeparateXYZ", {0: add_node(tree, "TexCoord", {})["Generated"]})
        way = add_node(tree, "CombineXYZ", {0: z, 1: x, 2: y} if y_up else {0: y, 1: x, 2: z})[0]
        way = add_node(tree, "VectorMath", {0: way, 1: (-1 if y_up else 1, -1, 1)}, operation="MULTIPLY")[0]
        radiance = add_node(tree, "TexEnvironment", {0: way}, image=bpy.data.images.load(str(path)))[0]
        add_node(tree, "OutputWorld", {0: add_node(tree, "Background", {0: radiance})[0]})


def add_sun(direction: Array, irradiance: Array) -> None:
    sun = bpy.data.lights.new("sun", "SUN")
    sun.angle, sun.energy, sun.color = 0, irradiance.max(), irradiance / irradiance.max()
    add_object(sun).rotation_euler = Vector(direction).to_track_quat("-Z", "Y").to_euler()


def use_gpu(backend: str) -> None:
    """Cycles would take the CPU in silence if it had no such device."""
    preferences = bpy.context.preferences.addons["cycles"].preferences
    preferences.compute_device_type = backend
    gpus = [device for device in preferences.get_devices_for_type(backend) if device.type == backend]
    if not gpus:
        raise SystemExit(f"Cycles finds no {backend} device. Choose another --cycles-backend, or --peers mitsuba.")
    for device in preferences.devices:
        device.use = device == gpus[0]
    bpy.context.scene.cycles.device = "GPU"


def set_camera(to_world: Array, fov_degrees: float) -> None:
    camera = bpy.data.cameras.new("camera")
    camera.sensor_fit = "VERTICAL"
    camera.angle_y = math.radians(fov_degrees)
    camera.clip_start, camera.clip_end = 1e-4, 1e6
    bpy.context.scene.camera = add_object(camera)
    bpy.context.scene.camera.matrix_world = to_world.T.tolist()


def set_options(width: int, height: int, bounces: int) -> None:
    render, cycles = bpy.context.scene.render, bpy.context.scene.cycles
    render.engine = "CYCLES"
    render.resolution_x, render.resolution_y, render.resolution_percentage = width, height, 100
    render.use_persistent_data = True
    render.image_settings.file_format, render.image_settings.color_depth = "OPEN_EXR", "32"
    cycles.use_denoising = cycles.use_adaptive_sampling = False
    cycles.sample_clamp_direct = cycles.sample_clamp_indirect = cycles.blur_glossy = 0
    cycles.pixel_filter_type = "BOX"
    cycles.max_bounces = cycles.diffuse_bounces = cycles.glossy_bounces = cycles.transmission_bounces = bounces - 1
    cycles.transparent_max_bounces = 256


def render_picture(output: Path, samples: int, seed: int) -> tuple[Array, float]:
    scene = bpy.context.scene
    scene.cycles.samples, scene.cycles.seed = samples, seed
    start = time.perf_counter()
    bpy.ops.render.render()
    seconds = time.perf_counter() - start
    bpy.data.images["Render Result"].save_render(str(output))
    image = bpy.data.images.load(str(output))
    pixels = np.empty((image.size[1], image.size[0], 4), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    bpy.data.images.remove(image)
    return pixels[::-1, :, :3], seconds


class Cycles:
    def __init__(self, task: Task, scene: Exported, gpu_backend: str | None) -> None:
        bpy.ops.wm.read_factory_settings(use_empty=True)
        if gpu_backend:
            use_gpu(gpu_backend)
        materials = [make_material(scene, material, task.emitters) for material in scene.materials]
        for surface in scene.surfaces:
            add_object(make_mesh(surface, materials[surface.material]))
        set_environment(task.environment or scene.environment(), y_up=True)
        for direction, irradiance in scene.suns():
            add_sun(direction, irradiance)
        set_camera(scene.camera_to_world(task.camera), scene.cameras[task.camera]["fov_degrees"])
        set_options(task.width, task.height, task.bounces)
        self.mirrored = scene.cameras[task.camera]["mirrored"]
        self.output = scene.folder / "cycles.exr"
        # The first render builds the scene, which is kept. The later ones show what any render costs to start.
        self.one_sample_times = [render_picture(self.output, 1, 0)[1] for _ in range(3)][1:]

    def render(self, samples: int, seed: int) -> tuple[Array, float]:
        """Takes at least 2 samples: the time is that of all but the first, scaled up to all."""
        self.one_sample_times.append(render_picture(self.output, 1, 0)[1])
        picture, seconds = render_picture(self.output, samples, seed)
        seconds = max(seconds - statistics.median(self.one_sample_times[-3:]), 1e-3) * samples / (samples - 1)
        return picture[:, ::-1] if self.mirrored else picture, seconds
