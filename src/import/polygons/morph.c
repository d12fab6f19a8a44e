/* Morph targets, whose change of normal is taken from the triangles. */
#include "import/polygons/polygons.h"

/* The mean normal of the triangles at each vertex, with `offsets` applied unless they are NULL. */
static void find_normals(const Mesh *mesh, const RigDeformer *deformer, float (*offsets)[3], vec3 *normals) {
    for (u32 i = 0; i < deformer->source_count; i++) normals[i] = vec3(0);
    for (u32 i = 0; i < mesh->triangle_count; i++) {
        u32 vertices[3];
        vec3 points[3];
        for (int k = 0; k < 3; k++) {
            vertices[k] = rig_source_vertex(deformer, mesh->triangles[i][k]);
            points[k] = vec3_load(mesh->positions[vertices[k]]) + (offsets ? vec3_load(offsets[vertices[k]]) : vec3(0));
        }
        for (int k = 0; k < 3; k++) normals[vertices[k]] += cross(points[1] - points[0], points[2] - points[0]);
    }
    for (u32 i = 0; i < deformer->source_count; i++) normals[i] = normalize_or(normals[i], vec3(0));
}

bool polygons_add_morph_target(Importer *importer, const Mesh *mesh, const Indices *sources, const vec3 *offsets,
                               RigDeformer *deformer, Error *error) {
    u32 count = deformer->source_count;
    if (!importer_spend(importer, BUDGET_ANIMATION_VALUES, 6 * (size_t)count, error) ||
        !ARRAY_PUSH(&deformer->targets, error, (RigMorphTarget){}))
        return false;
    RigMorphTarget *target = &deformer->targets.at[deformer->targets.count - 1];
    if (!ALLOCATE(target->positions, count, error)) return false;
    for (u32 i = 0; i < count; i++) vec3_store(target->positions[i], offsets[sources->at[i]]);
    if (!mesh->normals) return true;
    vec3 *normals; /* at rest, then moved */
    if (!ALLOCATE(target->normals, count, error) || !ALLOCATE(normals, 2 * (size_t)count, error)) return false;
    find_normals(mesh, deformer, NULL, normals);
    find_normals(mesh, deformer, target->positions, normals + count);
    for (u32 i = 0; i < count; i++) vec3_store(target->normals[i], normals[count + i] - normals[i]);
    free(normals);
    return true;
}
