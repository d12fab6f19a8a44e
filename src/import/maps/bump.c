/* These formats give a bump map no height. So white stands a fixed share of the map's width above black, which makes
 * the slopes the same whatever the scene's unit and the map's tiling. */
#include "import/maps/maps.h"

static constexpr f32 HEIGHT_OVER_WIDTH = 0.01f;

typedef struct {
    double world, uv;
} Areas;

static vec2 load_uv(const f32 uv[2]) { return vec2(uv[0], uv[1]); }

static void add_areas(const Mesh *mesh, u32 uv_set, Transform to_world, Areas *areas) {
    for (u32 i = 0; mesh->uvs[uv_set] && i < mesh->triangle_count; i++) {
        const u32 *corners = mesh->triangles[i];
        vec3 sides[2];
        vec2 uv_sides[2];
        for (int k = 0; k < 2; k++) {
            sides[k] = transform_vector(to_world, vec3_load(mesh->positions[corners[k + 1]]) -
                                                      vec3_load(mesh->positions[corners[0]]));
            uv_sides[k] = load_uv(mesh->uvs[uv_set][corners[k + 1]]) - load_uv(mesh->uvs[uv_set][corners[0]]);
        }
        areas->world += length(cross(sides[0], sides[1]));
        areas->uv += abs(uv_sides[0].x * uv_sides[1].y - uv_sides[0].y * uv_sides[1].x);
    }
}

/* Each mesh has one part, and is measured where it is first placed. */
static void measure(const Scene *scene, bool *measured, Areas *areas) {
    for (size_t i = 0; i < scene->instances.count; i++) {
        const SceneInstance *instance = &scene->instances.at[i];
        const Mesh *mesh = &scene->meshes.at[instance->mesh];
        u32 material = mesh->parts.at[0].material;
        const TextureBinding *bump = &scene->materials.at[material].textures[SLOT_BUMP];
        if (bump->image == NONE || measured[instance->mesh] || transform_determinant(instance->to_world) == 0) continue;
        measured[instance->mesh] = true;
        add_areas(mesh, bump->uv_set, instance->to_world, &areas[material]);
    }
}

bool maps_scale_bumps(Importer *importer, BumpUnit unit, Error *error) {
    Scene *scene = importer->scene;
    bool *measured = NULL;
    Areas *areas = NULL;
    bool ok = ALLOCATE(measured, scene->meshes.count, error) && ALLOCATE(areas, scene->materials.count, error);
    if (ok) measure(scene, measured, areas);
    for (size_t i = 0; ok && i < scene->materials.count; i++) {
        SceneMaterial *material = &scene->materials.at[i];
        const TextureBinding *bump = &material->textures[SLOT_BUMP];
        if (bump->image == NONE) continue;
        f32 tiles = unit == BUMP_PER_MAP ? abs(bump->scale[0] * bump->scale[1]) : 1;
        f32 width = sqrt(ratio(f32(areas[i].world), f32(areas[i].uv) * tiles));
        f32 height = material->bump_scale * (unit == BUMP_PER_MAP ? HEIGHT_OVER_WIDTH : 1) * width;
        material->bump_scale = is_finite(height) ? height : 0;
    }
    free(measured);
    free(areas);
    return ok;
}
