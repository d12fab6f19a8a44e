/* The ground as a mesh, a material and a place. */
#include "project/live_state.h"

#include "scene/shapes.h"

/* All in GroundSettings.size. */
static const f32 catcher_reach = 100, floor_reach = 16, backdrop_start = 2.5f, backdrop_radius = 2.5f;
static const f32 ground_gap = 2e-4f; /* below its position, so that a flat thing may lie on it */

static const f32 highest_reflectance = 0.9f;
static const f32 least_catcher_albedo = 0.02f; /* an interactive frame divides by it */

bool ground_create_meshes(Mesh meshes[2], Error *error) {
    if (!shape_quad(&meshes[0], 0, error)) return false;
    mesh_transform(&meshes[0], transform_from_columns(vec3(2, 0, 0), vec3(0, 0, -2), vec3(0, 1, 0), vec3(0)));
    mesh_update_bounds(&meshes[0]);
    if (!shape_sweep(&meshes[1], backdrop_start / floor_reach, backdrop_radius / floor_reach, 0, error)) return false;
    meshes[0].id = mesh_new_id();
    meshes[1].id = mesh_new_id();
    return true;
}

SceneMaterial ground_material(const Settings *settings) {
    const GroundSettings *ground = &settings->ground;
    bool catches = ground->mode == GROUND_SHADOW_CATCHER, shines = !catches && ground->reflection > 0;
    SceneMaterial material = material_default();
    material.name = "Ground";
    material.source_id = "";
    material.culls_back = true;
    vec3_store(material.base_color,
               vec3_load(catches && settings->background.mode == BACKGROUND_COLOR ? settings->background.color
                                                                                  : ground->color));
    if (catches) vec3_store(material.base_color, max(vec3_load(material.base_color), vec3(least_catcher_albedo)));
    material.specular = shines;
    if (shines) {
        f32 root = sqrt(min(ground->reflection, highest_reflectance));
        material.ior = (1 + root) / (1 - root);
        material.roughness = ground->roughness;
    }
    return material;
}

Transform ground_transform(const GroundSettings *ground) {
    f32 reach = ground->size * (ground->mode == GROUND_FLOOR ? floor_reach : catcher_reach);
    return transform_multiply(
        transform_shift(vec3_load(ground->position) - vec3(0, ground_gap * ground->size, 0)),
        transform_multiply(transform_turn(vec3(0, 1, 0), ground->yaw), transform_scaling(vec3(reach))));
}
