/* Subdivision and displacement, at levels that keep the whole stage within a budget. */
#include "import/usd/usd.h"

/* Faces. A mesh gets as many levels as stay within its own budget, but at least one. */
enum {
    SMOOTH_MESH_BUDGET = 40000,
    DISPLACED_MESH_BUDGET = 600000,
    STAGE_BUDGET = 2000000,
    FIRST_LEVEL_BUDGET = 8000000
};
enum { SMOOTH_LEVEL_LIMIT = 5, DISPLACED_LEVEL_LIMIT = 8 };

static bool is_displaced(const Geometry *geometry) {
    for (size_t i = 0; i < geometry->pieces.count; i++)
        if (geometry->pieces.at[i].displacement != NONE) return true;
    return false;
}

static bool has_varying_displacement(const Usd *usd, const Geometry *geometry) {
    for (size_t i = 0; i < geometry->pieces.count; i++) {
        u32 texture = geometry->pieces.at[i].displacement;
        if (texture != NONE && usd->shading.textures.nodes.at[texture].kind != NODE_CONSTANT) return true;
    }
    return false;
}

static bool is_smooth(const Geometry *geometry) { return geometry->subdivision.rules.scheme != SCHEME_BILINEAR; }

/* With each mesh's budget divided by `thrift`. Gives the faces that subdivision makes. */
static size_t choose_levels(Usd *usd, size_t thrift) {
    size_t total = 0;
    for (size_t i = 0; i < usd->geometries.count; i++) {
        Geometry *geometry = &usd->geometries.at[i];
        Subdivision *subdivision = &geometry->subdivision;
        bool displaced = has_varying_displacement(usd, geometry);
        subdivision->level_count = is_smooth(geometry) && !geometry->deformation.skin.node;
        if (geometry->deformation.skin.node || !(displaced || is_smooth(geometry))) continue;
        size_t budget = (displaced ? DISPLACED_MESH_BUDGET : SMOOTH_MESH_BUDGET) / thrift;
        while (subdivision->level_count < (displaced ? DISPLACED_LEVEL_LIMIT : SMOOTH_LEVEL_LIMIT) &&
               subdivided_face_count(&geometry->polygons, subdivision->rules.scheme, subdivision->level_count + 1) <=
                   budget)
            subdivision->level_count++;
        total += subdivided_face_count(&geometry->polygons, subdivision->rules.scheme, subdivision->level_count);
    }
    return total;
}

static void fit_budget(Usd *usd) {
    size_t total = choose_levels(usd, 1);
    for (size_t thrift = 2; total > STAGE_BUDGET && thrift < 2 * DISPLACED_MESH_BUDGET; thrift *= 2)
        total = choose_levels(usd, thrift);
    if (total <= FIRST_LEVEL_BUDGET) return;
    importer_warn(usd->importer,
                  "%s: Subdivision surfaces are shown as their control meshes, since one level would make %zu faces, "
                  "past the budget of %d.",
                  usd->importer->path, total, FIRST_LEVEL_BUDGET);
    for (size_t i = 0; i < usd->geometries.count; i++) usd->geometries.at[i].subdivision.level_count = 0;
}

static bool displace(const Usd *usd, Geometry *geometry, Error *error) {
    TextureSampler **displacements;
    if (!ALLOCATE(displacements, geometry->pieces.count, error)) return false;
    bool ok = true;
    for (size_t i = 0; ok && i < geometry->pieces.count; i++) {
        u32 texture = geometry->pieces.at[i].displacement;
        ok = texture == NONE || (displacements[i] = sampler_create(usd->scene, &usd->shading.textures, texture, error));
    }
    ok = ok && polygons_displace(&geometry->polygons, displacements, geometry->pieces.count, error);
    for (size_t i = 0; i < geometry->pieces.count; i++) sampler_free(displacements[i]);
    free(displacements);
    return ok;
}

static bool refine(const Usd *usd, Geometry *geometry, Error *error) {
    Polygons *polygons = &geometry->polygons;
    if (geometry->deformation.skin.node && is_smooth(geometry))
        usd_warn(usd, geometry->path, "It is shown as its control mesh, since it deforms.");
    if (!is_smooth(geometry)) geometry->subdivision.rules.linear = LINEAR_EVERYWHERE;
    bool needs_normals = is_smooth(geometry)
                             ? !geometry->subdivision.level_count
                             : is_displaced(geometry) && !polygons->attributes[ATTRIBUTE_NORMAL].values.count;
    return (!needs_normals || polygons_smooth_all(polygons, error)) &&
           polygons_subdivide(usd->importer, polygons, &geometry->subdivision, error) &&
           (!is_displaced(geometry) || displace(usd, geometry, error));
}

static bool tessellate(void *context, size_t index, Error *error) {
    const Usd *usd = context;
    Geometry *geometry = &usd->geometries.at[index];
    FaceRuns runs = {};
    bool ok = refine(usd, geometry, error) && polygons_split_by_material(&geometry->polygons, "", &runs, error);
    for (size_t i = 0; ok && i < runs.count && runs.at[i].material != NONE; i++) {
        Piece *piece = &geometry->pieces.at[runs.at[i].material];
        runs.at[i].material = NONE;
        ok = polygons_to_mesh(usd->importer, &geometry->polygons, runs.at[i], (Point){}, &piece->mesh,
                              geometry->deformation.skin.node ? &piece->sources : NULL, error);
    }
    free(runs.at);
    polygons_free(&geometry->polygons);
    return ok || FAIL_WITHIN(error, "%s", geometry->path);
}

bool usd_tessellate(Usd *usd, Error *error) {
    fit_budget(usd);
    return importer_parallel(usd->importer, 0.4f, 0.7f, usd->geometries.count, tessellate, usd, error);
}
