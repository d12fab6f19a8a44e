#include "swatch.h"
#include "studio.h"

#include "render/upload/albedo_tables.h"
#include "render/upload/materials.h"

static Material core;
static MaterialLayers layers;
static const Vertex vertex = {.color = NONE};
static const Part part;
Parameters swatch_parameters = {.scene = {.vertices = {&vertex},
                                          .parts = {&part},
                                          .materials = {&core},
                                          .material_layers = {&layers},
                                          .albedo_tables = {(const vec4 *)albedo_table_bytes},
                                          .features = SCENE_FEATURES},
                                .frame = {.flags = FRAME_COMPENSATES_ENERGY, .features = SCENE_FEATURES}};

Bsdf swatch_bsdf(SceneMaterial material, vec3 normal, vec3 wo, bool front) {
    const Scene scene = {.materials = {.at = &material, .count = 1}};
    material_convert(&scene, &material, (Binding[SLOT_COUNT]){}, 0, 1, &core, &layers);
    kernel_thread.parameters = &swatch_parameters;
    Basis basis = basis_about(normal);
    Surface surface = {
        .geometric_normal = normal, .normal = normal, .edge_u = basis.x, .edge_v = basis.y, .front = front};
    return bsdf_of_material((MaterialPoint){surface, material_inputs(surface), core.flags, 1, 550, 0, FAR, false}, wo);
}
