"""Prints the mean colours that Mitsuba's volumetric path tracer gives the scenes of tests/render/test_subsurface.c.

Each body is a homogeneous medium inside a white surface that transmits diffusely.
"""

import mitsuba as mi
import numpy as np

COLOR = np.array([0.9, 0.7, 0.4])
RADIUS = np.array([0.3, 0.15, 0.1])
SAMPLES = 1024


def mean_of_channel(is_ball: bool, color: float, radius: float) -> float:
    anisotropy = 0.0 if is_ball else 0.4
    s = 4.09712 + 4.20863 * color - np.sqrt(9.59217 + 41.6808 * color + 17.7126 * color**2)
    body = {"type": "sphere"} if is_ball else {"type": "cube", "to_world": mi.ScalarTransform4f().scale([3, 3, 0.2])}
    scene = {
        "type": "scene",
        "integrator": {"type": "volpath", "max_depth": -1, "rr_depth": 64},
        "sensor": {
            "type": "perspective",
            "fov": 20,
            "to_world": mi.ScalarTransform4f().look_at([0, 0, -4], [0, 0, 0], [0, 1, 0]),
            "film": {"type": "hdrfilm", "width": 32, "height": 32, "rfilter": {"type": "box"}},
        },
        "sun": {"type": "directional", "direction": [-0.6, 0, -0.8], "irradiance": 4},
        "sky": {"type": "constant", "radiance": 0.1},
        "body": body
        | {
            "bsdf": {"type": "principledthin", "base_color": 1.0, "diff_trans": 2.0},
            "interior": {
                "type": "homogeneous",
                "sigma_t": 1 / radius,
                "albedo": float((1 - s * s) / (1 - anisotropy * s * s)),
                "phase": {"type": "hg", "g": anisotropy},
            },
        },
    }
    return float(np.mean(mi.render(mi.load_dict(scene), spp=SAMPLES)))


if __name__ == "__main__":
    mi.set_variant("scalar_rgb")
    for ball in (False, True):
        means = [mean_of_channel(ball, float(c), float(r)) for c, r in zip(COLOR, RADIUS, strict=True)]
        print("ball" if ball else "slab", ", ".join(f"{mean:.4f}" for mean in means))
