/* Turns the recorded shapes into meshes, instances and sphere lights. */
#include "import/pbrt/pbrt.h"
#include "import/ply/ply.h"
#include "scene/shapes.h"

#include <stdio.h>

enum { MOST_RINGS = 96, FEWEST_RINGS = 8, SPHERE_TRIANGLE_BUDGET = 4000000 };

typedef struct {
    Pbrt *pbrt;
    u32 rings; /* fewer where there are many different quadrics */
} Building;

/* Whether the shape is a whole, round, glowing sphere, which a light samples better than a mesh does. */
static bool is_sphere_light(const Shape *shape) {
    const Surface *surface = &shape->surface;
    if (shape->kind != SHAPE_SPHERE || !surface->emits || shape->object != NONE || shape->reversed ||
        surface->two_sided || surface->alpha != NONE || surface->emission_image != NONE || shape->turns < 1 ||
        shape->low > -1 || shape->high < 1)
        return false;
    vec3 x = transform_column(shape->transform, 0), y = transform_column(shape->transform, 1);
    vec3 z = transform_column(shape->transform, 2);
    f32 distortion =
        abs(dot(x, x) - dot(y, y)) + abs(dot(x, x) - dot(z, z)) + abs(dot(x, y)) + abs(dot(x, z)) + abs(dot(y, z));
    return distortion < 1e-3f * dot(x, x);
}

static bool add_sphere_light(Scene *scene, const Shape *shape, Error *error) {
    char name[40];
    snprintf(name, sizeof name, "sphere %zu", scene->lights.count);
    f32 radius = length(transform_column(shape->transform, 0));
    SceneLight light = light_of_color(LIGHT_SPHERE, name, radiance_for_power(shape, 4 * PI * square(radius)));
    light.radius = radius;
    vec3_store(light.position, transform_column(shape->transform, 3));
    return scene_add_light(scene, light, error);
}

/* Shapes with the same file or the same quadric, and the same material, share a mesh. */
static bool find_owner(Names *owners, Shape *shape, u32 index, Error *error) {
    shape->owner = index;
    if (shape->kind == SHAPE_MESH || shape->power > 0 || shape->displacement != NONE) return true;
    char *key = text_format(error, "%d %u %d %a %a %a %a %s", shape->kind, shape->material, shape->reversed,
                            shape->inner_radius, shape->low, shape->high, shape->turns, shape->path ? shape->path : "");
    if (key && names_find(owners, key) != NONE) shape->owner = names_find(owners, key);
    bool ok = key && names_set(owners, key, shape->owner, error);
    free(key);
    return ok;
}

static bool plan_shape(Pbrt *pbrt, Names *owners, u32 index, Error *error) {
    Shape *shape = &pbrt->shapes.at[index];
    shape->owner = NONE;
    if (!transform_is_finite(shape->transform))
        return FAIL(error, ERROR_FORMAT, "The shape's transform is not finite.");
    if (is_sphere_light(shape)) return add_sphere_light(pbrt->scene, shape, error);
    Surface surface = shape->surface;
    if (shape->power > 0) surface.radiance = vec3(0), surface.emits = false; /* its area is not known yet */
    return pbrt_surface_material(pbrt, surface, &shape->material, error) && find_owner(owners, shape, index, error);
}

static bool make_quadric(const Building *building, const Shape *shape, Mesh *mesh, Error *error) {
    const ProfilePoint disk[] = {{{shape->inner_radius, 0}, {0, 1}, 0}, {{1, 0}, {0, 1}, 1}};
    const ProfilePoint tube[] = {{{1, shape->high}, {1, 0}, 0}, {{1, shape->low}, {1, 0}, 1}};
    bool ok = shape->kind == SHAPE_SPHERE ? shape_sphere_band(mesh, building->rings, acos(shape->high),
                                                              acos(shape->low), shape->turns, NONE, error)
                                          : shape_lathe(mesh, shape->kind == SHAPE_DISK ? disk : tube, 2,
                                                        2 * building->rings, shape->turns, NONE, error);
    if (ok) mesh_transform(mesh, (Transform){{1, 0, 0, 0}, {0, 0, 1, 0}, {0, 1, 0, 0}}); /* pbrt's turn about Z */
    return ok && importer_spend(building->pbrt->importer, BUDGET_TRIANGLES, mesh->triangle_count, error);
}

static bool read_ply_file(Importer *importer, const char *path, Mesh *mesh, Error *error) {
    Bytes bytes;
    if (!read_expanded(path, importer->options.roots, &bytes, error)) return false;
    bool ok = ply_read(importer, bytes, mesh, error) || FAIL_WITHIN(error, "%s", path);
    free(bytes.at);
    return ok;
}

/* In pbrt a triangle's front is the side that its normals are on, whatever its winding. */
static void orient(Mesh *mesh, bool reversed) {
    for (u32 i = 0; mesh->normals && i < mesh->triangle_count; i++) {
        u32 *corners = mesh->triangles[i], a = corners[0], b = corners[1], c = corners[2];
        vec3 origin = vec3_load(mesh->positions[a]);
        vec3 front = cross(vec3_load(mesh->positions[b]) - origin, vec3_load(mesh->positions[c]) - origin);
        if (dot(front, vec3_load(mesh->normals[a]) + vec3_load(mesh->normals[b]) + vec3_load(mesh->normals[c])) < 0)
            corners[1] = c, corners[2] = b;
    }
    if (!reversed) return;
    mesh_reverse_winding(mesh);
    for (u32 i = 0; mesh->normals && i < mesh->vertex_count; i++)
        vec3_store(mesh->normals[i], -vec3_load(mesh->normals[i]));
}

/* pbrt lays (0, 0), (1, 0) and (1, 1) on each triangle of a mesh that has no u and v. */
static bool add_default_uvs(Importer *importer, Mesh *mesh, Error *error) {
    u32 count = 3 * mesh->triangle_count;
    Mesh apart;
    if (!importer_spend(importer, BUDGET_VERTICES, count - min(count, mesh->vertex_count), error) ||
        !mesh_create(&apart, count, mesh->triangle_count, MESH_UV0 | (mesh->normals ? MESH_NORMALS : 0), NONE, error))
        return false;
    for (u32 i = 0; i < count; i++) {
        u32 corner = i % 3, shared = mesh->triangles[i / 3][corner];
        vec3_store(apart.positions[i], vec3_load(mesh->positions[shared]));
        if (mesh->normals) vec3_store(apart.normals[i], vec3_load(mesh->normals[shared]));
        apart.uvs[0][i][0] = corner > 0 ? 1.0f : 0.0f;
        apart.uvs[0][i][1] = corner > 1 ? 1.0f : 0.0f;
        apart.triangles[i / 3][corner] = i;
    }
    mesh_free(mesh);
    *mesh = apart;
    return true;
}

static bool build_mesh(void *context, size_t index, Error *error) {
    const Building *building = context;
    Importer *importer = building->pbrt->importer;
    Shape *shape = &building->pbrt->shapes.at[index];
    Mesh *mesh = &shape->mesh;
    if (shape->owner != index) return true;
    char place[600];
    snprintf(place, sizeof place, "%s:%u:%u", shape->place.file, shape->place.line, shape->place.column);
    if ((shape->kind == SHAPE_PLY && !read_ply_file(importer, shape->path, mesh, error)) ||
        (shape->kind > SHAPE_PLY && !make_quadric(building, shape, mesh, error)))
        return pbrt_fail_at(shape->place, error);
    if (!importer_check_mesh(importer, mesh, place, error))
        return FAIL_WITHIN(error, "%s: %s", place, shape->path ? shape->path : "Shape");
    if ((shape->level_count && !pbrt_subdivide(importer, mesh, shape->level_count, error)) ||
        (shape->displacement != NONE && !pbrt_displace(building->pbrt, shape, error)))
        return pbrt_fail_at(shape->place, error);
    if (!mesh->uvs[0] && pbrt_material_needs_uvs(building->pbrt, shape->material) &&
        !add_default_uvs(importer, mesh, error))
        return pbrt_fail_at(shape->place, error);
    for (u32 i = 0; shape->kind <= SHAPE_PLY && mesh->uvs[0] && i < mesh->vertex_count; i++)
        mesh->uvs[0][i][1] = 1 - mesh->uvs[0][i][1];
    orient(mesh, shape->reversed);
    mesh->parts.at[0].material = shape->material;
    return mesh_make_tangents(mesh, importer->scene->materials.at, NULL, error);
}

static bool add_mesh(Pbrt *pbrt, Shape *shape, Error *error) {
    static const char *const names[] = {"mesh", "", "sphere", "disk", "cylinder"};
    if (!shape->mesh.triangle_count) return true;
    if (shape->power > 0 && !pbrt_apply_power(pbrt, shape, error)) return false;
    char name[40];
    snprintf(name, sizeof name, "%s %zu", names[shape->kind], pbrt->scene->meshes.count);
    shape->scene_mesh = u32(pbrt->scene->meshes.count);
    return scene_add_mesh(pbrt->scene, shape->path ? path_name(shape->path) : name, &shape->mesh, error);
}

static bool add_instance(Pbrt *pbrt, const Shape *shape, const char *name, Transform outer, Error *error) {
    u32 mesh = shape->owner == NONE ? NONE : pbrt->shapes.at[shape->owner].scene_mesh;
    if (mesh == NONE) return true;
    Transform to_world = transform_multiply(outer, shape->transform);
    if (transform_is_finite(to_world))
        return scene_add_instance(pbrt->scene, name ? name : pbrt->scene->meshes.at[mesh].name, mesh, to_world, error);
    error_set(error, ERROR_FORMAT, "The transform of an instance of the shape is not finite.");
    return pbrt_fail_at(shape->place, error);
}

static bool add_instances(Pbrt *pbrt, Error *error) {
    for (size_t i = 0; i < pbrt->shapes.count; i++)
        if (pbrt->shapes.at[i].object == NONE &&
            !add_instance(pbrt, &pbrt->shapes.at[i], NULL, transform_identity(), error))
            return false;
    for (size_t i = 0; i < pbrt->object_uses.count; i++) {
        const ObjectUse *use = &pbrt->object_uses.at[i];
        const Object *object = &pbrt->objects.at[use->object];
        for (u32 s = 0; s < object->shape_count; s++)
            if (!add_instance(pbrt, &pbrt->shapes.at[object->first_shape + s], object->name, use->transform, error))
                return false;
    }
    return true;
}

bool pbrt_build_geometry(Pbrt *pbrt, Error *error) {
    size_t instance_count = 0, quadric_count = 1;
    for (size_t i = 0; i < pbrt->object_uses.count; i++)
        instance_count += pbrt->objects.at[pbrt->object_uses.at[i].object].shape_count;
    Names owners = {};
    bool ok = importer_spend(pbrt->importer, BUDGET_INSTANCES, instance_count, error);
    for (u32 i = 0; ok && i < pbrt->shapes.count; i++) {
        ok = plan_shape(pbrt, &owners, i, error) || pbrt_fail_at(pbrt->shapes.at[i].place, error);
        quadric_count += pbrt->shapes.at[i].kind > SHAPE_PLY && pbrt->shapes.at[i].owner == i;
    }
    names_free(&owners);
    Building building = {
        pbrt, u32(clamp(sqrt(SPHERE_TRIANGLE_BUDGET / (4 * f32(quadric_count))), f32(FEWEST_RINGS), f32(MOST_RINGS)))};
    ok = ok && importer_parallel(pbrt->importer, 0.4f, 0.9f, pbrt->shapes.count, build_mesh, &building, error);
    for (size_t i = 0; ok && i < pbrt->shapes.count; i++) ok = add_mesh(pbrt, &pbrt->shapes.at[i], error);
    return ok && add_instances(pbrt, error);
}
