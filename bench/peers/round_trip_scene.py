"""A small Blender scene with each material input, transform and deformer that its exporters write."""

import math
from pathlib import Path
from typing import Any

import bpy

SECONDS = (0.0, 0.25, 0.5, 1.0)
FPS = 24
MATERIALS: dict[str, dict[str, Any]] = {
    "Paint": {"Base Color": (0.7, 0.2, 0.1, 1), "Roughness": 0.35, "Specular IOR Level": 0.3, "IOR": 1.6},
    "Brushed": {"Metallic": 0.8, "Roughness": 0.2, "Anisotropic": 0.6, "Anisotropic Rotation": 0.125},
    "Lacquer": {"Coat Weight": 0.9, "Coat Roughness": 0.15, "Specular IOR Level": 0.75, "Sheen Weight": 0.4},
    "Glass": {"Transmission Weight": 0.85, "Roughness": 0.05, "IOR": 1.33},
    "Veil": {"Alpha": 0.4, "Base Color": (0.1, 0.3, 0.9, 1)},
    "Foil": {"Alpha": 0.6, "Metallic": 1},
    "Lamp": {"Emission Color": (1, 0.5, 0.25, 1), "Emission Strength": 3, "Specular IOR Level": 0},
    "Mapped": {},
}
# The input, and the texel of its image.
MAPS = {
    "Base Color": (0.8, 0.4, 0.2, 1),
    "Roughness": (0.3, 0.3, 0.3, 1),
    "Metallic": (0.9, 0.9, 0.9, 1),
    "Specular IOR Level": (0.4, 0.4, 0.4, 1),
    "Emission Color": (0.2, 0.6, 0.2, 1),
    "Alpha": (0.5, 0.5, 0.5, 0.5),
    "Normal": (0.6, 0.5, 0.98, 1),
}


def add_map(material: Any, socket: str, folder: Path) -> None:
    name = socket.lower().replace(" ", "_") + ".png"
    image = bpy.data.images.new(name, 2, 2, alpha=socket == "Alpha", is_data="Color" not in socket)
    image.pixels = MAPS[socket] * 4
    image.filepath_raw = str(folder / name)
    image.save()
    nodes, links = material.node_tree.nodes, material.node_tree.links
    texture = nodes.new("ShaderNodeTexImage")
    texture.image = image
    output = texture.outputs["Alpha" if socket == "Alpha" else "Color"]
    if socket == "Normal":
        normal_map = nodes.new("ShaderNodeNormalMap")
        normal_map.inputs["Strength"].default_value = 0.7
        links.new(output, normal_map.inputs["Color"])
        output = normal_map.outputs["Normal"]
    if socket == "Base Color":
        mapping = nodes.new("ShaderNodeMapping")
        mapping.inputs["Location"].default_value = (0.25, 0.1, 0)
        mapping.inputs["Rotation"].default_value = (0, 0, 0.5)
        mapping.inputs["Scale"].default_value = (3, 2, 1)
        links.new(nodes.new("ShaderNodeTexCoord").outputs["UV"], mapping.inputs["Vector"])
        links.new(mapping.outputs["Vector"], texture.inputs["Vector"])
    links.new(output, nodes["Principled BSDF"].inputs[socket])


def add_materials(folder: Path) -> None:
    for name, inputs in MATERIALS.items():
        shader = bpy.data.materials.new(name).node_tree.nodes["Principled BSDF"]
        for socket, value in inputs.items():
            shader.inputs[socket].default_value = value
    for socket in MAPS:
        add_map(bpy.data.materials["Mapped"], socket, folder)
    bpy.data.materials["Mapped"].node_tree.nodes["Principled BSDF"].inputs["Emission Strength"].default_value = 1


def added(name: str, *materials: str) -> Any:
    """Names the object that an operator has just added, and deals the materials out to its faces."""
    item = bpy.context.object
    item.name = name
    for material in materials:
        item.data.materials.append(bpy.data.materials[material])
    for face in item.data.polygons if materials else ():
        face.material_index = face.index % len(materials)
    return item


def animate(holder: Any, path: str, *values: Any) -> None:
    for frame, value in zip((0, FPS // 2, FPS), values, strict=True):
        setattr(holder, path, value)
        holder.keyframe_insert(path, frame=frame)


def add_rigid_objects() -> None:
    bpy.ops.object.empty_add(location=(1, 2, 0.5), rotation=(0.3, 0.2, 0.9))
    parent = added("Parent")
    parent.scale = (1.5, 1.5, 1.5)
    animate(parent, "location", (1, 2, 0.5), (2, 2, 1), (2, 1, 1))
    bpy.ops.mesh.primitive_cube_add(size=1, location=(1, 0, 0), rotation=(0.5, 0.1, 0.7))
    box = added("Box", "Paint", "Brushed", "Lacquer", "Glass", "Veil", "Foil")
    box.parent, box.rotation_mode, box.scale = parent, "ZXY", (1, 0.5, 2)
    animate(box, "rotation_euler", (0.5, 0.1, 0.7), (1.5, 0.1, 0.2), (2.5, 1, 0))
    mirrored = bpy.data.objects.new("Mirrored", box.data)
    bpy.context.collection.objects.link(mirrored)
    mirrored.location, mirrored.scale, mirrored.delta_location = (-3, 0, 0), (-1, 2, 1), (0, 0, 1)
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=1, radius=0.5, location=(0, -3, 0))
    ball = added("Ball", "Mapped")
    ball.data.shade_smooth()
    ball.data.uv_layers.new(name="Second")
    animate(ball, "scale", (1, 1, 1), (1, 2, 1), (0.5, 0.5, 2))
    bpy.ops.mesh.primitive_circle_add(vertices=8, fill_type="NGON", location=(3, -3, 0))
    star = added("Star", "Lamp")
    colors = star.data.color_attributes.new("Color", "FLOAT_COLOR", "POINT")
    star.data.color_attributes.active_color = colors
    for vertex in star.data.vertices:
        vertex.co *= 0.3 if vertex.index % 2 else 1
        colors.data[vertex.index].color = (vertex.index / 8, 0.5, 0.25, 1)


def add_deformed_objects() -> None:
    bpy.ops.object.armature_add(location=(0, 5, 0), enter_editmode=True)
    rig = added("Rig")
    upper = rig.data.edit_bones.new("Upper")
    upper.head, upper.tail, upper.parent = (0, 0, 1), (0, 0, 2), rig.data.edit_bones["Bone"]
    bpy.ops.object.mode_set(mode="OBJECT")
    rig.pose.bones["Upper"].rotation_mode = "XYZ"
    animate(rig.pose.bones["Upper"], "rotation_euler", (0.2, 0, 0), (1, 0.5, 0), (0, 0, -1))
    bpy.ops.mesh.primitive_cone_add(vertices=3, radius1=0.4, radius2=0.2, location=(0, 0, 1))
    limb = added("Limb", "Paint")
    limb.parent = rig
    limb.modifiers.new("Skin", "ARMATURE").object = rig
    groups = [limb.vertex_groups.new(name=name) for name in ("Bone", "Upper")]
    for vertex in limb.data.vertices:
        share = 0.8 if vertex.co.z > 0 else 0.1
        groups[0].add([vertex.index], 1 - share, "REPLACE")
        groups[1].add([vertex.index], share, "REPLACE")
    bpy.ops.mesh.primitive_plane_add(location=(-3, -3, 0))
    sheet = added("Sheet", "Veil")
    sheet.shape_key_add(name="Basis")
    keys = [sheet.shape_key_add(name=name, from_mix=False) for name in ("Wide", "Long")]
    for axis, key in enumerate(keys):
        key.data[0].co[axis] -= 1
    keys[1].value = 0.4
    animate(keys[0], "value", 0.2, 1, 0.5)


def add_camera_and_lights() -> None:
    bpy.ops.object.camera_add(location=(12, -14, 9), rotation=(1.1, 0.05, 0.7))
    added("Camera").data.lens = 40
    for kind, energy in (("POINT", 500), ("SUN", 2), ("SPOT", 800)):
        bpy.ops.object.light_add(type=kind, location=(energy / 100, 1, 7), rotation=(0.4, 0.2, 0))
        light = added(kind.title()).data
        light.energy, light.color = energy, (1, 0.8, 0.6)
    light.spot_size, light.spot_blend = math.radians(50), 0.2


def build(folder: Path) -> None:
    """Writes the images into the folder."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps, scene.frame_start, scene.frame_end = FPS, 0, FPS
    add_materials(folder)
    add_rigid_objects()
    add_deformed_objects()
    add_camera_and_lights()
    scene.frame_set(0)
