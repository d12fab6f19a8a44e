"""The scenes that clips are shot in: the corpus's rooms, and random arrangements of its models.

Sponza and the kitchen are what the network is judged on, so nothing of theirs may appear here.
"""

import colorsys
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

from recorder import Params, Recorder

Point = list[float]

HDRIS = [
    *(f"hdri/blender/{name}.exr" for name in ("city", "night", "studio", "sunrise")),
    "hdri/polyhaven/narrow_moonlit_road_1k.hdr",
    "hdri/polyhaven/noon_grass_1k.hdr",
    "hdri/polyhaven/studio_small_05_1k.hdr",
]
MODELS = [
    "gltf/SheenChair/glTF/SheenChair.gltf",
    "gltf/IridescenceLamp/glTF/IridescenceLamp.gltf",
    "gltf/MaterialsVariantsShoe/glTF/MaterialsVariantsShoe.gltf",
    "gltf/AnisotropyBarnLamp/glTF-KTX2-Basisu/AnisotropyBarnLamp.gltf",
    "gltf/ClearcoatWicker-WebP/ClearcoatWicker.gltf",
    "gltf/StandardShaderBall/usd-shaderball-ball.glb",
    "gltf/Fox/glTF-Binary/Fox.glb",
    "formats/bistro-vespa/bistro-vespa.fbx",
]
TEXTURES = "bench/bistro/textures"
SPARKS, SPARK_CHANCE = 300, 0.2


@dataclass
class Stage:
    eyes: list[Point]  # places in free space
    subject: Point  # cameras tend to face it
    straying: float  # radians by which they may face away
    restyle: Callable[[], None]  # gives it another look
    movers: list[int] = field(default_factory=list)  # objects that may move
    lamps: list[Params] = field(default_factory=list)  # lights that may move
    liveliness: float = 0.35  # the chance that objects move in a clip


def log_uniform(rng: Random, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def color(rng: Random, saturation: float, value: float = 1) -> Point:
    return list(colorsys.hsv_to_rgb(rng.random(), saturation * rng.random(), value))


def random_material(rng: Random, recorder: Recorder, is_wall: bool, has_glass: bool) -> Params:
    kind = rng.choices(
        ["matte", "glossy", "coated", "metal", "glass", "glowing"],
        [6, 3, 1, 0.5, 0, 0] if is_wall else [3, 3, 2, 3, 2 * has_glass, 0.7],
    )[0]
    is_shiny = kind in ("glossy", "metal", "glass")
    normal = rng.choice(sorted((recorder.corpus / TEXTURES).glob("*_Normal.jpg")))
    base = normal.with_name(normal.name.replace("_Normal", "_BaseColor"))
    textures = {
        slot: f"{TEXTURES}/{path.name}"
        for slot, path, chance in (("baseColor", base, 0.55), ("normal", normal, 0.35))
        if rng.random() < chance and path.exists() and kind != "glass"
    }
    is_dark = rng.random() < 0.15 and not textures
    return {
        "resetToSource": True,
        "baseColor": color(rng, 0.9, 0.05 if is_dark else rng.uniform(0.5, 0.95)),
        "roughness": rng.uniform(0, 0.7) ** 1.5 if is_shiny else rng.uniform(0.5, 1),
        "metallic": float(kind == "metal"),
        "transmission": float(kind == "glass"),
        "thickness": rng.choice([0, 1]),
        "clearcoat": float(kind == "coated"),
        "clearcoatRoughness": rng.uniform(0, 0.25),
        "emissive": [*color(rng, 0.8), log_uniform(rng, 1, 30) * (kind == "glowing")],
        "textures": textures,
        "triplanarSize": log_uniform(rng, 0.4, 4),
    }


def random_sky(rng: Random, recorder: Recorder, strength: float) -> None:
    has_hdri = rng.random() < 0.5
    recorder.edit("set_environment", path=rng.choice(HDRIS) if has_hdri else "")
    recorder.edit(
        "set_lighting",
        environmentEnabled=has_hdri,
        environmentIntensity=strength,
        environmentRotation=rng.uniform(-3, 3),
        direction=[rng.uniform(-1, 1), -rng.uniform(0.3, 1.5), rng.uniform(-1, 1)],
        intensity=0 if has_hdri else strength * log_uniform(rng, 1, 12),
        sunSize=log_uniform(rng, 0.005, 0.08),
        skyEnabled=True,
        skyIntensity=strength * log_uniform(rng, 0.5, 3),
    )


def random_lamp(rng: Random, name: str, position: Point, power: float) -> Params:
    kind = rng.choice(["point", "spot", "rectangle", "rectangle", "sphere"])
    width = log_uniform(rng, 0.04, 1.2 if kind == "rectangle" else 0.4)
    return {
        "light": name,
        "type": kind,
        "color": color(rng, 0.6),
        "intensity": power / (1 if kind in ("point", "spot") else width**2),
        "position": position,
        "direction": [rng.uniform(-1, 1), rng.uniform(-2, 0.5), rng.uniform(-1, 1)],
        "innerAngle": 0.5,
        "outerAngle": rng.uniform(0.55, 1.2),
        "radius": width / 2,
        "size": [width, width],
        "visibleToCamera": True,
    }


def place_model(rng: Random, recorder: Recorder, number: int, bounds: Params) -> None:
    low, high = bounds["min"], bounds["max"]
    size = max(b - a for a, b in zip(low, high, strict=True))
    x, z = (rng.uniform(-2, 2) - (low[axis] + high[axis]) / 2 for axis in (0, 2))
    recorder.edit(
        "set_object",
        object=number,
        translation=[x, 0, z],
        rotation=[0, rng.uniform(-3, 3), 0],
        scale=[rng.uniform(1, 2) / size] * 3,
    )
    recorder.edit("drop_to_ground", objects=[number])


def add_shape(recorder: Recorder, materials: list[int], **shape: object) -> int:
    materials.append(recorder.edit("create_material")["material"])
    return int(recorder.edit("add_shape", material=materials[-1], **shape)["object"])


def add_walls(rng: Random, recorder: Recorder, materials: list[int]) -> None:
    """A floor, and often a room round it, in which a wall or the ceiling may leave a gap."""
    slabs = [([0, -0.2, 0], [30, 0.2, 30])]
    if rng.random() < 0.75:
        for side in (-4.0, 4.0):
            slabs.append(([side, 0, 0], [0.2, rng.choice([1.5, 3.5, 3.5]), 8]))
            slabs.append(([0, 0, side], [rng.choice([5, 8, 8]), 3.5, 0.2]))
        slabs.append(([0, 3.5, 0], [8, 0.2, rng.choice([4, 7, 8])]))
    for place, size in slabs:
        add_shape(recorder, materials, shape="box", translation=place, scale=size)


def add_props(rng: Random, recorder: Recorder, materials: list[int]) -> list[int]:
    """Solids, and rows of rods or slats, which may be thinner than a pixel."""
    props = []
    for _ in range(rng.randint(8, 14)):
        size = [log_uniform(rng, 0.15, 1.4) for _ in range(3)]
        is_row = rng.random() < 0.3
        if is_row:
            size[0], size[2] = log_uniform(rng, 0.008, 0.06), log_uniform(rng, 0.01, 0.3)
        height = rng.choice([0, 0, rng.uniform(0, 1.8)])
        prop = add_shape(
            recorder,
            materials,
            shape=rng.choice(["box", "box", "sphere", "cylinder", "cone"]),
            translation=[rng.uniform(-2.4, 2.4), height, rng.uniform(-2.4, 2.4)],
            rotation=[rng.uniform(-1.6, 1.6) * (height > 0), rng.uniform(-3, 3), 0],
            scale=size,
        )
        gap = [rng.uniform(-0.12, 0.12), 0, rng.uniform(-0.12, 0.12)]
        for copy in range(1, 6 * is_row):
            shift = [copy * way for way in gap]
            recorder.edit("duplicate_objects", objects=[prop], translate=shift)
        props.append(prop)
    return props


def add_sparks(rng: Random, recorder: Recorder, reach: float) -> None:
    """Bright lamps, mostly smaller than a pixel."""
    glow = [*color(rng, 0.5), log_uniform(rng, 20, 300)]
    material = recorder.edit("create_material", emissive=glow)["material"]
    size = log_uniform(rng, 0.004, 0.015)
    for _ in range(SPARKS):
        place = [rng.uniform(-reach, reach), rng.uniform(0.05, 0.8 * reach), rng.uniform(-reach, reach)]
        recorder.edit("add_shape", shape="box", material=material, translation=place, scale=[size] * 3)


def eyes_in_a_ring(rng: Random, low: float, high: float) -> list[Point]:
    turns = [rng.uniform(0, math.tau) for _ in range(16)]
    return [[3.5 * math.sin(turn), rng.uniform(low, high), 3.5 * math.cos(turn)] for turn in turns]


def arrangement(rng: Random, recorder: Recorder) -> Stage:
    models, bounds = rng.sample(MODELS, 3), []
    for model in models:
        recorder.ask("set_scene", path=model, studio="none")
        bounds.append(recorder.ask("get_scene_summary")["bounds"])
    recorder.edit("set_scene", path=models[0], studio="none")
    recorder.edit("set_ground", mode="floor", position=[0, 0, 0])
    for number, model in enumerate(models):
        if number:
            recorder.edit("add_model", path=model, place="file")
        place_model(rng, recorder, number, bounds[number])
    recorder.edit("set_ground", mode="off")
    walls: list[int] = []
    others: list[int] = []
    add_walls(rng, recorder, walls)
    props = add_props(rng, recorder, others)
    if rng.random() < SPARK_CHANCE:
        add_sparks(rng, recorder, 2.5)
    names = [f"lamp{number}" for number in range(rng.randint(1, 4))]
    for name in names:
        recorder.edit("add_light", name=name)

    def restyle() -> None:
        # With a limit, true pictures are cheaper, and frames have no bias from the cache. Glass would go black.
        limit = rng.choice([0, 2, 3])
        recorder.edit("set_path_tracing", bounceLimit=limit)
        for index in walls + others:
            material = random_material(rng, recorder, index in walls, not limit)
            recorder.edit("set_material", index=index, **material)
        random_sky(rng, recorder, log_uniform(rng, 0.03, 3))
        stage.lamps.clear()
        for name in names:
            place = [rng.uniform(-3, 3), rng.uniform(1, 3.2), rng.uniform(-3, 3)]
            stage.lamps.append(random_lamp(rng, name, place, log_uniform(rng, 1, 20)))
            recorder.edit("set_light", **stage.lamps[-1])

    stage = Stage(eyes_in_a_ring(rng, 0.4, 2.8), [0, 0.5, 0], 0.4, restyle, [0, 1, 2, *props])
    return stage


def yard(is_night: bool) -> Callable[[Random, Recorder], Stage]:
    """An open floor, which is cheap to render: by day for moving shadows, and by night for a swarm of small lamps."""

    def build(rng: Random, recorder: Recorder) -> Stage:
        recorder.edit("set_scene", path="gltf/Fox/glTF-Binary/Fox.glb", studio="none")
        recorder.edit("set_object", object=0, scale=[0.005] * 3)
        recorder.edit("set_path_tracing", bounceLimit=1 if is_night else 2)
        recorder.edit("set_lighting", emissiveTriangleLights=False)
        materials: list[int] = []
        add_shape(recorder, materials, shape="box", translation=[0, -0.2, 0], scale=[300, 0.2, 300])
        props = [] if is_night else add_props(rng, recorder, materials)
        for reach in (0.8, 1.5) * is_night:
            add_sparks(rng, recorder, reach)

        def restyle() -> None:
            for index in materials:
                recorder.edit("set_material", index=index, **random_material(rng, recorder, True, False))
            random_sky(rng, recorder, log_uniform(rng, 0.005, 0.3) if is_night else 1)

        return Stage(eyes_in_a_ring(rng, 1.5, 4), [0, 0.3, 0], 0.1, restyle, props, liveliness=0.9)

    return build


def room(
    path: str,
    eyes: list[Point],
    subject: Point,
    straying: float,
    skies: tuple[float, float] | None = None,
) -> Callable[[Random, Recorder], Stage]:
    """With `skies`, it is lit by a random sky of a strength in that range."""

    def build(rng: Random, recorder: Recorder) -> Stage:
        recorder.edit("set_scene", path=path, studio="none")
        count = recorder.ask("get_scene_summary")["materials"]

        def restyle() -> None:
            if skies:
                random_sky(rng, recorder, log_uniform(rng, *skies))
            for index in rng.sample(range(count), 2):
                recorder.edit("set_material", index=index, roughness=rng.random() ** 1.5)

        return Stage(eyes, subject, straying, restyle)

    return build


BISTRO = "bench/bistro/bistro.gltf"
STREET = [[-5, 1.8, -4], [-3.3, 1.8, -0.9], [0.5, 1.8, 15], [-2, 2.5, 6]]
DESKS = [[-1.69, 1.27, 5.89], [0, 1.5, 2]]
FLAT = [[x, 1.5, z] for x in (2.5, 4.5, 6.5, 8.5, 10.5) for z in (3.5, 5.5, 7.5, 9.5)]
# Sets take turns in this order.
STAGES = [
    arrangement,
    room(BISTRO, STREET, [-1, 2, 6], 1.2, (0.5, 2)),
    arrangement,
    room("pbrt/classroom/scene-v4.pbrt", DESKS, [0, 0.8, -2], 0.7),
    arrangement,
    room("gltf/DreamApartment/dream-apartment.glb", FLAT, [6, 0, 6], 2, (1, 4)),
    arrangement,
    room(BISTRO, STREET, [-1, 2, 6], 1.2, (0.005, 0.05)),
    arrangement,
    room("pbrt/veach-ajar/scene-v4.pbrt", [[4.05, 1.62, -2.31]], [-2, 1, -3.1], 0.25),
    yard(is_night=True),
    yard(is_night=False),
]
