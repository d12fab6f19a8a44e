"""Has Blender write one scene in each format and read it back. The files, and what Blender made of each, go into
tests/data/round_trip, where tests/import/test_round_trip.c compares Lookdev's reading with them."""

import argparse
import json
import math
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy
from addon_utils import disable
from mathutils import Euler, Vector

from round_trip_scene import FPS, SECONDS, build

Json = dict[str, Any]
Y_UP = {"forward_axis": "NEGATIVE_Z", "up_axis": "Y"}
FBX = {
    "path_mode": "STRIP",
    "add_leaf_bones": False,
    "bake_anim_use_all_actions": False,
    "bake_anim_use_nla_strips": False,
    "bake_anim_simplify_factor": 0,
}
OBJ = {"path_mode": "STRIP", "export_colors": True}
GLTF = {
    "export_cameras": True,
    "export_lights": True,
    "export_import_convert_lighting_mode": "COMPAT",
    "export_animation_mode": "SCENE",
    "export_anim_scene_split_object": False,
    "export_vertex_color": "ACTIVE",
}
Z_UP_EMBEDDED = {"axis_up": "Z", "axis_forward": "Y", "path_mode": "COPY", "embed_textures": True}
# The file, the exporter's options, and the file's units in a metre.
FILES: list[tuple[str, Json, float]] = [
    ("phong.obj", OBJ, 1),
    ("pbr.obj", OBJ | {"export_pbr_extensions": True, "export_normals": False, "export_smooth_groups": True}, 1),
    ("binary.ply", Y_UP | {"export_normals": True, "export_attributes": False}, 1),
    ("text.ply", Y_UP | {"export_attributes": False, "ascii_format": True}, 1),
    ("binary.stl", Y_UP, 1),
    ("text.stl", Y_UP | {"ascii_format": True}, 1),
    ("centimetres.fbx", FBX, 100),
    ("metres.fbx", FBX | Z_UP_EMBEDDED | {"apply_scale_options": "FBX_SCALE_ALL"}, 1),
    ("scene.glb", GLTF, 1),
]
# The exporter, the importer and its options.
FORMATS: dict[str, tuple[Callable[..., Any], Callable[..., Any], Json]] = {
    ".obj": (bpy.ops.wm.obj_export, bpy.ops.wm.obj_import, {}),
    ".ply": (bpy.ops.wm.ply_export, bpy.ops.wm.ply_import, Y_UP),
    ".stl": (bpy.ops.wm.stl_export, bpy.ops.wm.stl_import, Y_UP),
    ".fbx": (bpy.ops.export_scene.fbx, bpy.ops.import_scene.fbx, {"anim_offset": 0}),
    ".glb": (
        bpy.ops.export_scene.gltf,
        bpy.ops.import_scene.gltf,
        {"disable_bone_shape": True, "export_import_convert_lighting_mode": "COMPAT"},
    ),
}
INPUTS = (
    "Base Color",
    "Alpha",
    "Roughness",
    "Metallic",
    "IOR",
    "Transmission Weight",
    "Coat Weight",
    "Coat Roughness",
    "Anisotropic",
    "Anisotropic Rotation",
    "Normal",
)
# Inputs that only count as a product: the colour, the factor, and a constant.
PRODUCTS = {
    "Specular": ("Specular Tint", "Specular IOR Level", 2),
    "Sheen": ("Sheen Tint", "Sheen Weight", 1),
    "Emission": ("Emission Color", "Emission Strength", 1),
}


def rounded(values: Any) -> list[float]:
    return [round(value, 4) + 0 for value in values]


def left_handed(vector: Any, scale: float = 1) -> list[float]:
    return rounded(Vector((vector.x, vector.z, vector.y)) * scale)


def describe_corner(item: Any, face: Any, index: int, scale: float, whole: bool) -> Json:
    mesh = item.data
    vertex = mesh.loops[index].vertex_index
    corner: Json = {"position": left_handed(item.matrix_world @ mesh.vertices[vertex].co, scale)}
    if not whole:
        return corner
    if not mesh.shape_keys and not item.modifiers:  # Blender makes the normals of what deforms anew
        normal = item.matrix_world.inverted().transposed().to_3x3() @ mesh.corner_normals[index].vector
        corner["normal"] = left_handed(normal.normalized())
    if mesh.uv_layers:
        corner["uv"] = rounded(mesh.uv_layers[0].uv[index].vector)
    if mesh.color_attributes:
        colors = mesh.color_attributes[0]
        corner["color"] = rounded(colors.data[vertex if colors.domain == "POINT" else index].color[:3])
    if item.material_slots:
        corner["material"] = item.material_slots[face.material_index].name
    return corner


def describe_pose(seconds: float, scale: float) -> Json:
    """The first has a corner of each face in full, and the others only the positions."""
    bpy.context.scene.frame_set(round(seconds * FPS))
    corners, area, triangles = [], 0.0, 0
    for item in bpy.context.evaluated_depsgraph_get().objects:
        if item.type != "MESH":
            continue
        for face in item.data.polygons:
            index = face.loop_indices[face.index % face.loop_total]
            corner = describe_corner(item, face, index, scale, seconds == 0)
            corners += [] if corner in corners else [corner]
        for triangle in item.data.loop_triangles:
            a, b, c = (item.matrix_world @ item.data.vertices[vertex].co * scale for vertex in triangle.vertices)
            area, triangles = area + (b - a).cross(c - a).length / 2, triangles + 1
    return {"seconds": seconds, "triangles": triangles, "area": round(area, 3), "corners": corners}


def upstream(socket: Any, kind: str) -> Any:
    """The first node of that kind that feeds the socket, or None."""
    for link in socket.links:
        if link.from_node.type == kind:
            return link.from_node
        for other in link.from_node.inputs:
            if found := upstream(other, kind):
                return found
    return None


def describe_input(socket: Any) -> Any:
    if not upstream(socket, "TEX_IMAGE"):
        value = socket.default_value
        return round(value, 4) if isinstance(value, float) else rounded(value[:3])
    # Where the map takes the UV (0.3, 0.6). The FBX importer leaves its mapping nodes in their inverse mode, which
    # undoes the tiling that was exported, so each is taken as the scene's was: as a map of points.
    point = Vector((0.3, 0.6, 0))
    if mapping := upstream(socket, "MAPPING"):
        point *= Vector(mapping.inputs["Scale"].default_value)
        point.rotate(Euler(mapping.inputs["Rotation"].default_value))
        point += Vector(mapping.inputs["Location"].default_value)
    normal_map = upstream(socket, "NORMAL_MAP")
    return {"uv": rounded(point.xy)} | (
        {"strength": round(normal_map.inputs["Strength"].default_value, 4)} if normal_map else {}
    )


def describe_material(material: Any) -> Json:
    shader = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    inputs = {name: describe_input(shader.inputs[name]) for name in INPUTS}
    for name, (color_name, factor_name, constant) in PRODUCTS.items():
        color, factor = (describe_input(shader.inputs[key]) for key in (color_name, factor_name))
        maps = [value for value in (color, factor) if isinstance(value, dict)]
        inputs[name] = maps[0] if maps else rounded(value * factor * constant for value in color)
    return {"name": material.name} | inputs


def describe_camera_or_light(item: Any, scale: float) -> Json:
    turn, data = item.matrix_world.to_quaternion(), item.data
    place = {
        "name": item.name,
        "position": left_handed(item.matrix_world.translation, scale),
        "forward": left_handed(turn @ Vector((0, 0, -1))),
    }
    if item.type == "CAMERA":
        aspect = bpy.context.scene.render.resolution_x / bpy.context.scene.render.resolution_y
        fov = data.angle_y if data.sensor_fit == "VERTICAL" else 2 * math.atan(math.tan(data.angle_x / 2) / aspect)
        return place | {"up": left_handed(turn @ Vector((0, 1, 0))), "fov": round(math.degrees(fov), 3)}
    # Cycles' lamp of one watt has an intensity of 1 / 4 pi.
    intensity = data.energy * (1 if data.type == "SUN" else scale**2 / (4 * math.pi))
    cone = {"cone": round(data.spot_size / 2, 4)} if data.type == "SPOT" else {}
    return place | {"intensity": rounded(Vector(data.color) * intensity)} | cone


def describe(path: Path, scale: float) -> Json:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    disable("cycles")  # with it, the FBX importer fails on lights
    _, read, options = FORMATS[path.suffix]
    read(filepath=str(path), **options)
    poses = [describe_pose(seconds, scale) for seconds in (SECONDS if bpy.data.actions else SECONDS[:1])]
    return {
        "poses": poses,
        "materials": [describe_material(material) for material in bpy.data.materials],
        "cameras": [describe_camera_or_light(item, scale) for item in bpy.data.objects if item.type == "CAMERA"],
        "lights": [describe_camera_or_light(item, scale) for item in bpy.data.objects if item.type == "LIGHT"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default="tests/data/round_trip")
    output = parser.parse_args().output
    with tempfile.TemporaryDirectory() as name:  # FBX files hold the path that they were written to
        folder = Path(name)
        for file, options, scale in FILES:
            path = folder / file
            build(folder)
            FORMATS[path.suffix][0](filepath=str(path), **options)
            text = json.dumps(describe(path, scale), separators=(",", ":"))
            (folder / f"{file}.json").write_text(text.replace("},{", "},\n{") + "\n")
        shutil.copytree(folder, output, dirs_exist_ok=True)
    output.chmod(0o755)


if __name__ == "__main__":
    main()
