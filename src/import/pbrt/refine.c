/* Loop subdivision, and the displacement of a PLY mesh. */
#include "import/pbrt/pbrt.h"
#include "import/polygons/polygons.h"

enum { DISPLACED_FACE_BUDGET = 2000000, DISPLACEMENT_LEVEL_LIMIT = 8 }; /* for one mesh */

static bool replace_mesh(Importer *importer, const Polygons *polygons, Mesh *mesh, Error *error) {
    mesh_free(mesh);
    return polygons_to_mesh(importer, polygons, (FaceRun){"", 0, u32(polygons->faces.count), NONE}, (Point){}, mesh,
                            NULL, error) &&
           importer_check_mesh(importer, mesh, importer->path, error);
}

bool pbrt_subdivide(Importer *importer, Mesh *mesh, u32 level_count, Error *error) {
    Polygons polygons = {};
    Subdivision subdivision = {.level_count = level_count, .rules = {.scheme = SCHEME_LOOP, .to_limit = true}};
    bool ok = polygons_from_mesh(mesh, &polygons, error) &&
              polygons_subdivide(importer, &polygons, &subdivision, error) &&
              replace_mesh(importer, &polygons, mesh, error);
    polygons_free(&polygons);
    return ok;
}

/* Enough that no edge is longer than the shape asks, as far as the budget goes. */
static u32 count_levels(Importer *importer, const Shape *shape, const Polygons *polygons) {
    const Mesh *mesh = &shape->mesh;
    f32 longest = 0;
    for (u32 i = 0; i < mesh->triangle_count; i++)
        for (int k = 0; k < 3; k++) {
            vec3 edge = vec3_load(mesh->positions[mesh->triangles[i][k]]) -
                        vec3_load(mesh->positions[mesh->triangles[i][(k + 1) % 3]]);
            longest = max(longest, length(transform_vector(shape->transform, edge)));
        }
    u32 count = 0;
    while (longest > shape->edge_length && count < DISPLACEMENT_LEVEL_LIMIT &&
           subdivided_face_count(polygons, SCHEME_BILINEAR, count + 1) <= DISPLACED_FACE_BUDGET)
        count++, longest /= 2;
    if (longest > shape->edge_length)
        importer_warn(importer, "%s: To stay within the budget for displacement, its edges are up to %.3g long.",
                      shape->path, longest);
    return count;
}

bool pbrt_displace(const Pbrt *pbrt, Shape *shape, Error *error) {
    Importer *importer = pbrt->importer;
    if (!shape->mesh.uvs[0]) return FAIL(error, ERROR_FORMAT, "%s needs u and v to be displaced.", shape->path);
    Polygons polygons = {};
    TextureSampler *height = sampler_create(pbrt->scene, &pbrt->textures, shape->displacement, error);
    bool ok = height && polygons_from_mesh(&shape->mesh, &polygons, error) && polygons_smooth(&polygons, error);
    Subdivision subdivision = {.level_count = ok ? count_levels(importer, shape, &polygons) : 0,
                               .rules = {.scheme = SCHEME_BILINEAR, .linear = LINEAR_EVERYWHERE}};
    ok = ok && polygons_subdivide(importer, &polygons, &subdivision, error) &&
         polygons_displace(&polygons, &height, 1, error) && replace_mesh(importer, &polygons, &shape->mesh, error);
    sampler_free(height);
    polygons_free(&polygons);
    return ok;
}
