"""A scene as Lookdev's importer sees it, turned right-handed (+Y up) and flattened for the peers."""

import json
import subprocess
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
MIRROR = np.array([1, 1, -1], np.float32)
REFLECTANCE_INSIDE = 0.5963  # of a dielectric of index 1.5, for diffuse light


@dataclass
class Surface:
    """World-space triangles with one material. v runs down the image."""

    material: int
    positions: Array
    normals: Array | None
    uvs: Array
    triangles: Array


@dataclass
class Exported:
    """The fields of a material are those of SceneMaterial; its textures are files in `folder`."""

    folder: Path
    surfaces: list[Surface]
    materials: list[dict[str, Any]]
    cameras: list[dict[str, Any]]
    lights: list[dict[str, Any]]
    single_scattering: bool

    def environment(self) -> Path | None:
        path = self.folder / "environment.pfm"
        return path if path.exists() else None

    def suns(self) -> list[tuple[Array, Array]]:
        """The way that each distant light travels, and its irradiance. The peers get no other kind of light."""
        distant = [light for light in self.lights if light["directional"]]
        return [(MIRROR * sun["direction"], np.array(sun["color"]) * sun["intensity"]) for sun in distant]

    def camera_to_world(self, index: int) -> Array:
        """Columns right, up, backward and position. A mirrored camera's picture must be flipped afterwards."""
        forward, up, position = (MIRROR * self.cameras[index][key] for key in ("forward", "up", "position"))
        matrix = np.eye(4)
        matrix[:3] = np.stack([np.cross(forward, up), up, -forward, position], axis=1)
        return matrix


@dataclass
class Task:
    """What every renderer is asked to draw."""

    scene: Path
    environment: Path | None
    camera: int
    bounces: int
    emitters: bool
    width: int
    height: int


def place(mesh: dict[str, Any], arrays: bytes, to_world: Array) -> list[Surface]:
    def read(key: str, width: int, kind: type = np.float32) -> Array | None:
        count = mesh["triangle_count" if key == "triangles" else "vertex_count"]
        return None if mesh[key] is None else np.frombuffer(arrays, kind, count * width, mesh[key]).reshape(-1, width)

    positions, normals, uvs = read("positions", 3), read("normals", 3), read("uvs", 2)
    triangles = read("triangles", 3, np.uint32)
    linear = to_world[:, :3] * MIRROR[:, None]
    if positions is None or triangles is None or np.linalg.det(linear) == 0:
        return []
    positions = positions @ linear.T + to_world[:, 3] * MIRROR
    if normals is not None:
        normals = normals @ np.linalg.inv(linear)
        normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)
    if uvs is None:
        uvs = np.zeros((len(positions), 2), np.float32)
    if np.linalg.det(linear) < 0:
        triangles = triangles[:, ::-1]
    surfaces = []
    for first, count, material in mesh["parts"]:
        used, corners = np.unique(triangles[first : first + count], return_inverse=True)
        own_normals = normals[used] if normals is not None and normals[used].any() else None
        surfaces.append(Surface(material, positions[used], own_normals, uvs[used], corners.reshape(-1, 3)))
    return surfaces


def merge(group: list[Surface]) -> Surface:
    starts = np.cumsum([0] + [len(surface.positions) for surface in group[:-1]])
    normals = [surface.normals for surface in group if surface.normals is not None]
    return Surface(
        group[0].material,
        np.concatenate([surface.positions for surface in group]).astype(np.float32),
        np.concatenate(normals).astype(np.float32) if normals else None,
        np.concatenate([surface.uvs for surface in group]),
        np.concatenate([s.triangles + start for s, start in zip(group, starts, strict=True)]).astype(np.uint32),
    )


def export(programs: Path, scene: Path, folder: Path, *pose: str) -> Exported:
    """Runs lookdev-export. `pose` is empty, or an animation and a time."""
    subprocess.run([programs / "lookdev-export", scene, folder, *pose], check=True)
    description = json.loads((folder / "scene.json").read_text())
    arrays = (folder / "arrays.bin").read_bytes()
    groups: dict[tuple[int, bool], list[Surface]] = defaultdict(list)
    for instance in description["instances"]:
        to_world = np.array(instance["to_world"], np.float32).reshape(3, 4)
        for surface in place(description["meshes"][instance["mesh"]], arrays, to_world):
            groups[surface.material, surface.normals is None].append(surface)
    surfaces = [merge(group) for group in groups.values()]
    return Exported(
        folder, surfaces, *(description[key] for key in ("materials", "cameras", "lights", "single_scattering"))
    )
