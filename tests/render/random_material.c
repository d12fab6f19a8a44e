#include "random_material.h"

#include "studio.h"

#include "kernel/sampling/sampler.h"

/* Half of the draws lie at an end of the range, where faults gather. */
static f32 draw_between(u32 *seed, f32 low, f32 high) {
    *seed = hash(*seed + 1);
    return mix(low, high, saturate(2 * unit_float(*seed) - 0.5f));
}

static void draw_color(u32 *seed, f32 color[3], f32 low, f32 high) {
    vec3_store(color, vec3(draw_between(seed, low, high)));
    color[*seed % 3] = draw_between(seed, low, high);
}

SceneMaterial random_material(u32 seed) {
    SceneMaterial material = metal(1, draw_between(&seed, 0, 1));
    draw_color(&seed, material.base_color, 0.5f, 1);
    material.metallic = draw_between(&seed, 0, 1) * draw_between(&seed, 0, 1);
    material.specular = draw_between(&seed, 0, 2);
    material.ior = draw_between(&seed, 1, 3);
    material.thickness = (f32)(seed % 2);
    material.internal_reflection = seed % 7 == 0;
    material.model = seed % 3 ? MODEL_GLTF : MODEL_OPENPBR;
    material.iridescence_thickness[1] = draw_between(&seed, 0, 1200);
#define DRAW_COLOR(member, key, initial, low, high, ...)                                                               \
    if ((seed = hash(seed)) % 2) draw_color(&seed, material.member, low, min((f32)(high), 4.0f));
#define DRAW_NUMBER(member, key, initial, low, high, ...)                                                              \
    if ((seed = hash(seed)) % 2) material.member = draw_between(&seed, (f32)(low), (f32)(high));
    GLTF_PARAMETERS(DRAW_COLOR, DRAW_NUMBER)
    OPENPBR_PARAMETERS(DRAW_COLOR, DRAW_NUMBER)
    return material;
}
