#include "image/primaries.h"

const Primaries REC709_PRIMARIES = {{0.64f, 0.33f}, {0.3f, 0.6f}, {0.15f, 0.06f}, {0.3127f, 0.329f}};
const Primaries P3_PRIMARIES = {{0.680f, 0.320f}, {0.265f, 0.690f}, {0.150f, 0.060f}, {0.3127f, 0.3290f}};
const Primaries REC2020_PRIMARIES = {{0.708f, 0.292f}, {0.170f, 0.797f}, {0.131f, 0.046f}, {0.3127f, 0.3290f}};
const Primaries AP0_PRIMARIES = {{0.7347f, 0.2653f}, {0, 1}, {0.0001f, -0.077f}, {0.32168f, 0.33767f}};
const Primaries AP1_PRIMARIES = {{0.713f, 0.293f}, {0.165f, 0.830f}, {0.128f, 0.044f}, {0.32168f, 0.33767f}};
const Primaries XYZ_PRIMARIES = {{1, 0}, {0, 1}, {0, 0}, {1.0f / 3, 1.0f / 3}};

/* From XYZ to the responses of the cones (Lam 1985). */
static const Transform BRADFORD = {
    {0.8951f, 0.2664f, -0.1614f, 0}, {-0.7502f, 1.7135f, 0.0367f, 0}, {0.0389f, -0.0685f, 1.0296f, 0}};

bool primaries_are_equal(Primaries a, Primaries b) {
    vec2 gap = max(max(abs(a.red - b.red), abs(a.green - b.green)), max(abs(a.blue - b.blue), abs(a.white - b.white)));
    return gap.x < 1e-3f && gap.y < 1e-3f;
}

static vec3 xyz_of(vec2 chromaticity) { return vec3(chromaticity, 1 - chromaticity.x - chromaticity.y); }
static vec3 white_of(Primaries primaries) { return xyz_of(primaries.white) / primaries.white.y; }
static Transform scaling(vec3 factors) { return transform_compose(vec3(0), vec4(0), factors); }

bool primaries_to_xyz(Primaries primaries, Transform *to_xyz) {
    Transform columns = transform_from_columns(xyz_of(primaries.red), xyz_of(primaries.green), xyz_of(primaries.blue),
                                               vec3(0)),
              inverse;
    if (!transform_invert(columns, &inverse)) return false;
    *to_xyz = transform_multiply(columns, scaling(transform_vector(inverse, white_of(primaries))));
    return transform_invert(*to_xyz, &inverse);
}

bool primaries_to_rec709(Primaries primaries, Transform *to_rec709) {
    Transform to_xyz, rec709_to_xyz, from_xyz, from_cones;
    if (!primaries_to_xyz(primaries, &to_xyz) || !primaries_to_xyz(REC709_PRIMARIES, &rec709_to_xyz) ||
        !transform_invert(rec709_to_xyz, &from_xyz) || !transform_invert(BRADFORD, &from_cones))
        return false;
    vec3 gains =
        transform_vector(BRADFORD, white_of(REC709_PRIMARIES)) / transform_vector(BRADFORD, white_of(primaries));
    Transform adaptation = transform_multiply(from_cones, transform_multiply(scaling(gains), BRADFORD));
    if (!primaries_are_equal(primaries, XYZ_PRIMARIES)) to_xyz = transform_multiply(adaptation, to_xyz);
    *to_rec709 = transform_multiply(from_xyz, to_xyz);
    return transform_is_finite(*to_rec709);
}
