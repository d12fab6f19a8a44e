#include "render/upload/geometry.h"

#include "base/parallel.h"
#include "render/upload/coplanar/coplanar.h"
#include "scene/shapes.h"

#include <string.h>

enum {
    DISC_CORNERS = 32,
    SPHERE_RINGS = 64, /* light samples see the true sphere; this one's outline covers 99.9% of it */
    ELEMENT_LIMIT = 1 << 30,
    INSTANCE_LIMIT = (1 << 24) - 1, /* Vulkan's */
};

/* Embree takes no coordinate past 1.844e18. */
static constexpr f32 REACH = 1e18f;

static bool has_shape(const SceneLight *light) { return light_is_flat(light->type) || light->type == LIGHT_SPHERE; }

static u32 shape_place(const Geometry *geometry, const SceneLight *light) {
    return geometry->mesh_count + (light->type == LIGHT_SPHERE ? SHAPE_SPHERE
                                   : light->type == LIGHT_DISC ? SHAPE_DISC
                                                               : SHAPE_RECTANGLE);
}

static Transform shape_transform(const SceneLight *light) {
    vec3 position = vec3_load(light->position);
    if (light->type == LIGHT_SPHERE)
        return transform_from_columns(vec3(light->radius, 0, 0), vec3(0, light->radius, 0), vec3(0, 0, light->radius),
                                      position);
    vec2 size = light->type == LIGHT_DISC ? vec2(light->radius) : vec2(light->size[0], light->size[1]);
    vec3 normal = normalize_or(vec3_load(light->direction), vec3(0, -1, 0));
    vec3 width = light_width_axis(normal, light->roll);
    return transform_from_columns(width * size.x, cross(normal, width) * size.y, normal * sqrt(abs(size.x * size.y)),
                                  position);
}

static u32 packed_or_none(vec3 direction) {
    vec3 unit = normalize_or(direction, vec3(0.0f));
    return dot(unit, unit) > 0 ? pack_direction(unit) : NONE;
}

static void fill_vertices(Vertex *vertices, const Mesh *mesh, MeshLift *lift, Transform to_world) {
    lift_update(lift, mesh);
    Transform to_object = transform_identity();
    transform_invert(to_world, &to_object);
    f32 size = cbrtf(transform_determinant(to_world));
    for (u32 index = 0; index < mesh->vertex_count + lift->copy_count; index++) {
        u32 i = lift_original(lift, mesh, index);
        u32 normal =
            mesh->normals ? packed_or_none(transform_normal(to_object, vec3_load(mesh->normals[i])) * abs(size)) : NONE;
        vec3 position = vec3_load(mesh->positions[i]);
        if (lift->offsets) position += lift->offsets[lift->leaders[index]];
        position = clamp(transform_point(to_world, position), -REACH, REACH);
        Vertex vertex = {pack_vector(position, normal), .tangent = NONE, .color = NONE};
        if (mesh->uvs[0]) vertex.uv = vec2(mesh->uvs[0][i][0], mesh->uvs[0][i][1]);
        if (mesh->tangents) vertex.tangent = packed_or_none(transform_vector(to_world, vec3_load(mesh->tangents[i])));
        if (mesh->tangents && vertex.tangent != NONE)
            vertex.tangent = (vertex.tangent & ~1u) | (mesh->tangents[i][3] * size < 0);
        if (mesh->colors)
            vertex.color = packUnorm4x8(sqrt(clamp(vec4(vec3_load(mesh->colors[i]), mesh->colors[i][3]), 0.0f, 1.0f)));
        vertices[index] = vertex;
    }
}

typedef struct {
    Geometry *geometry;
    const Scene *scene;
    vec2 *second_uvs;
} Filling;

static void fill_mesh(void *context, size_t index) {
    const Filling *filling = context;
    Geometry *geometry = filling->geometry;
    MeshPlace place = geometry->places[index];
    if (place.blas == NONE) return;
    const Mesh *mesh = place.mesh;
    MeshLift *lift = &geometry->lifts[index];
    Transform to_world =
        place.owner != NONE ? filling->scene->instances.at[place.owner].to_world : transform_identity();
    bool mirrors = transform_determinant(to_world) < 0;
    fill_vertices(geometry->vertices + place.first_vertex, mesh, lift, to_world);
    for (u32 i = 0; filling->second_uvs && i < mesh->vertex_count + lift->copy_count; i++) {
        const f32 *uv = mesh->uvs[1] ? mesh->uvs[1][lift_original(lift, mesh, i)] : NULL;
        filling->second_uvs[place.first_vertex + i] =
            uv ? vec2(uv[0], uv[1]) : geometry->vertices[place.first_vertex + i].uv;
    }
    for (u32 p = 0; p < mesh->parts.count; p++) {
        MeshPart part = mesh->parts.at[p];
        u32 first = place.first_triangle + part.first_triangle;
        geometry->parts[place.first_part + p] =
            (Part){part.material, first, NONE, place.owner != NONE ? place.owner : 0,
                   .clearance = lift->clearances ? lift->clearances[p] : 0};
        geometry->traced_parts[place.first_part + p] = (TracedPart){first, part.triangle_count, true};
        for (u32 i = 0; i < part.triangle_count; i++) {
            const u32 *corners = (lift->triangles ? lift->triangles : mesh->triangles)[part.first_triangle + i];
            uvec4 triangle =
                uvec4(corners[0], corners[mirrors ? 2 : 1], corners[mirrors ? 1 : 2], 0) + place.first_vertex;
            triangle.w = place.first_part + p;
            geometry->triangles[first + i] = triangle;
        }
    }
}

static bool is_shown(const Scene *scene, const SceneInstance *instance) {
    const Mesh *mesh = &scene->meshes.at[instance->mesh];
    return mesh->triangle_count &&
           (instance->moves || mesh->deforms || transform_invert(instance->to_world, &(Transform){}));
}

/* Finds which meshes are used, and which of them go into the static batch. Gives the number of instances. */
static size_t count_uses(Geometry *geometry, const Scene *scene) {
    size_t count = 1;
    for (u32 i = 0; i < geometry->mesh_count + LIGHT_SHAPE_COUNT; i++) {
        const Mesh *mesh =
            i < geometry->mesh_count ? &scene->meshes.at[i] : &geometry->light_shapes[i - geometry->mesh_count];
        geometry->places[i] = (MeshPlace){.mesh = mesh, .owner = NONE, .moves = mesh->deforms, .blas = NONE};
    }
    for (u32 i = 0; i < scene->instances.count; i++) {
        const SceneInstance *instance = &scene->instances.at[i];
        MeshPlace *place = &geometry->places[instance->mesh];
        if (!is_shown(scene, instance)) continue;
        place->moves |= instance->moves;
        place->owner = ++place->uses == 1 && !place->moves ? i : NONE;
    }
    for (u32 i = 0; i < scene->lights.count; i++)
        if (has_shape(&scene->lights.at[i])) geometry->places[shape_place(geometry, &scene->lights.at[i])].uses++;
    for (u32 i = 0; i < geometry->mesh_count + LIGHT_SHAPE_COUNT; i++)
        count += geometry->places[i].owner == NONE ? geometry->places[i].uses : 0;
    return count;
}

/* In the present pose. Flat lights take part, since they are often set flush with a ceiling. */
static bool separate_coplanar_faces(Geometry *geometry, const Scene *scene, Error *error) {
    Placement *placements;
    if (!ALLOCATE(geometry->lifts, geometry->mesh_count + LIGHT_SHAPE_COUNT, error) ||
        !ALLOCATE(geometry->shifts, scene->instances.count, error) ||
        !ALLOCATE(placements, scene->instances.count + scene->lights.count, error))
        return false;
    u32 count = 0;
    for (u32 i = 0; i < scene->instances.count; i++) {
        const SceneInstance *instance = &scene->instances.at[i];
        if (is_shown(scene, instance) && transform_invert(instance->to_world, &(Transform){}))
            placements[count++] = (Placement){instance->to_world, &scene->meshes.at[instance->mesh], instance->mesh,
                                              &geometry->shifts[i]};
    }
    for (u32 i = 0; i < scene->lights.count; i++) {
        const SceneLight *light = &scene->lights.at[i];
        if (light_is_flat(light->type) && transform_invert(shape_transform(light), &(Transform){}))
            placements[count++] =
                (Placement){shape_transform(light), geometry->places[shape_place(geometry, light)].mesh,
                            shape_place(geometry, light), NULL};
    }
    bool ok =
        coplanar_separate(scene, placements, count, geometry->lifts, geometry->mesh_count + LIGHT_SHAPE_COUNT, error);
    free(placements);
    return ok;
}

/* The batch's parts come first, and the vertices of the meshes that deform. */
static bool place_meshes(Geometry *geometry, Error *error) {
    TracedScene *traced = &geometry->traced;
    traced->blas_count = 1;
    for (u32 pass = 0; pass < 2; pass++) {
        for (u32 i = 0; i < geometry->mesh_count + LIGHT_SHAPE_COUNT; i++) {
            MeshPlace *place = &geometry->places[i];
            const Mesh *mesh = place->mesh;
            if (!place->uses) continue;
            u32 vertex_count = mesh->vertex_count + geometry->lifts[i].copy_count;
            if (vertex_count > ELEMENT_LIMIT - traced->vertex_count ||
                mesh->triangle_count > ELEMENT_LIMIT - traced->triangle_count)
                return FAIL(error, ERROR_LIMIT, "The scene has more than %d vertices or triangles.", ELEMENT_LIMIT);
            geometry->has_second_uvs |= mesh->uvs[1] != NULL;
            if (mesh->deforms == (pass == 0)) {
                place->first_vertex = traced->vertex_count;
                traced->vertex_count += vertex_count;
            }
            if ((place->owner != NONE) != (pass == 0)) continue;
            place->blas = pass == 0 ? STATIC_BATCH : traced->blas_count++;
            place->first_triangle = traced->triangle_count;
            place->first_part = traced->part_count;
            traced->triangle_count += mesh->triangle_count;
            traced->part_count += (u32)mesh->parts.count;
            geometry->blases[place->blas] =
                (TracedBlas){pass == 0 ? 0 : place->first_part, pass == 0 ? traced->part_count : (u32)mesh->parts.count,
                             mesh->deforms};
        }
        if (pass == 0) geometry->deforming_vertex_count = traced->vertex_count;
    }
    return true;
}

static Transform instance_transform(const Geometry *geometry, const Scene *scene, u32 instance) {
    Transform to_world = scene->instances.at[instance].to_world;
    vec3 origin = transform_point(to_world, geometry->shifts[instance]);
    return (Transform){vec4(to_world.x.xyz, origin.x), vec4(to_world.y.xyz, origin.y), vec4(to_world.z.xyz, origin.z)};
}

static void pose_instance(Geometry *geometry, const Scene *scene, u32 index) {
    InstanceSource source = geometry->sources[index];
    Instance *instance = &geometry->instances[index];
    instance->to_world = source.light != NONE      ? shape_transform(&scene->lights.at[source.light])
                         : source.instance != NONE ? instance_transform(geometry, scene, source.instance)
                                                   : transform_identity();
    bool visible = transform_invert(instance->to_world, &instance->to_object);
    if (!visible) { /* squeezed to a point, far from anything */
        instance->to_world = (Transform){};
        instance->to_object = (Transform){{1, 0, 0, REACH}, {0, 1, 0, REACH}, {0, 0, 1, REACH}};
    }
    instance->scale = cbrtf(transform_determinant(instance->to_world));
    geometry->traced_instances[index].to_world = instance->to_world;
    geometry->traced_instances[index].visible = visible;
}

static void add_instance(Geometry *geometry, const Scene *scene, InstanceSource source, u32 blas, bool moves) {
    u32 index = geometry->traced.instance_count++;
    geometry->sources[index] = source;
    geometry->traced_instances[index] = (TracedInstance){.blas = blas, .moves = moves};
    geometry->instances[index] = (Instance){.first_part = geometry->blases[blas].first_part, .sphere_emitter = NONE};
    pose_instance(geometry, scene, index);
}

static void add_instances(Geometry *geometry, const Scene *scene) {
    add_instance(geometry, scene, (InstanceSource){NONE, NONE}, STATIC_BATCH, false);
    for (u32 moving = 0; moving < 2; moving++) {
        geometry->traced.first_moving = geometry->traced.instance_count;
        for (u32 i = 0; i < scene->instances.count; i++) {
            const SceneInstance *instance = &scene->instances.at[i];
            const MeshPlace *place = &geometry->places[instance->mesh];
            if (is_shown(scene, instance) && place->owner == NONE &&
                (instance->moves || place->mesh->deforms) == moving)
                add_instance(geometry, scene, (InstanceSource){i, NONE}, place->blas, moving);
        }
    }
    geometry->first_light = geometry->traced.instance_count;
    for (u32 i = 0; i < scene->lights.count; i++)
        if (has_shape(&scene->lights.at[i]))
            add_instance(geometry, scene, (InstanceSource){NONE, i},
                         geometry->places[shape_place(geometry, &scene->lights.at[i])].blas, true);
}

static bool allocate_arrays(Geometry *geometry, size_t instance_count, Error *error) {
    TracedScene *traced = &geometry->traced;
    bool ok = (instance_count <= INSTANCE_LIMIT ||
               FAIL(error, ERROR_LIMIT, "The scene has more than %d instances.", INSTANCE_LIMIT)) &&
              ALLOCATE(geometry->vertices, traced->vertex_count, error) &&
              ALLOCATE(geometry->triangles, traced->triangle_count, error) &&
              ALLOCATE(geometry->parts, traced->part_count, error) &&
              ALLOCATE(geometry->traced_parts, traced->part_count, error) &&
              ALLOCATE(geometry->blas_changes, traced->blas_count, error) &&
              ALLOCATE(geometry->instances, instance_count, error) &&
              ALLOCATE(geometry->traced_instances, instance_count, error) &&
              ALLOCATE(geometry->sources, instance_count, error);
    traced->vertices = geometry->vertices;
    traced->triangles = geometry->triangles;
    traced->parts = geometry->traced_parts;
    traced->blases = geometry->blases;
    traced->instances = geometry->traced_instances;
    return ok;
}

static bool upload_transforms(Geometry *geometry, Device *device, u32 first, Error *error) {
    Transform *transforms;
    u32 count = geometry->traced.instance_count - first;
    if (!ALLOCATE(transforms, count, error)) return false;
    for (u32 i = 0; i < count; i++) transforms[i] = geometry->instances[first + i].to_world;
    device_write(device, geometry->buffers[GEOMETRY_PREVIOUS_TRANSFORMS].buffer, first * sizeof *transforms, transforms,
                 count * sizeof *transforms);
    free(transforms);
    return true;
}

/* The parts and instances follow once the lights have numbered their emitters. */
static bool upload(Geometry *geometry, Device *device, const Scene *scene, Error *error) {
    const TracedScene *traced = &geometry->traced;
    Buffer *buffers = geometry->buffers;
    Filling filling = {geometry, scene, NULL};
    if (geometry->has_second_uvs && !ALLOCATE(filling.second_uvs, traced->vertex_count, error)) return false;
    parallel_for(geometry->mesh_count + LIGHT_SHAPE_COUNT, fill_mesh, &filling);
    add_instances(geometry, scene);
    bool ok = buffer_upload(device, &buffers[GEOMETRY_SECOND_UVS], filling.second_uvs,
                            filling.second_uvs ? traced->vertex_count * sizeof(vec2) : 0, error) &&
              buffer_upload(device, &buffers[GEOMETRY_VERTICES], geometry->vertices,
                            traced->vertex_count * sizeof(Vertex), error) &&
              buffer_upload(device, &buffers[GEOMETRY_PREVIOUS_VERTICES], geometry->vertices,
                            geometry->deforming_vertex_count * sizeof(Vertex), error) &&
              buffer_upload(device, &buffers[GEOMETRY_TRIANGLES], geometry->triangles,
                            traced->triangle_count * sizeof(uvec4), error) &&
              buffer_resize(device, &buffers[GEOMETRY_PREVIOUS_TRANSFORMS], traced->instance_count * sizeof(Transform),
                            error) &&
              upload_transforms(geometry, device, 0, error);
    free(filling.second_uvs);
    geometry->traced.vertex_buffer = buffers[GEOMETRY_VERTICES].buffer;
    return ok;
}

bool geometry_create(Geometry *geometry, Device *device, const Scene *scene, const Material *materials, Error *error) {
    u32 light_material = (u32)scene->materials.count;
    geometry->mesh_count = (u32)scene->meshes.count;
    if (!ALLOCATE(geometry->places, geometry->mesh_count + LIGHT_SHAPE_COUNT, error) ||
        !ALLOCATE(geometry->blases, geometry->mesh_count + LIGHT_SHAPE_COUNT + 1, error) ||
        !shape_quad(&geometry->light_shapes[SHAPE_RECTANGLE], light_material, error) ||
        !shape_disc(&geometry->light_shapes[SHAPE_DISC], DISC_CORNERS, light_material, error) ||
        !shape_sphere(&geometry->light_shapes[SHAPE_SPHERE], SPHERE_RINGS, light_material, error))
        return false;
    size_t instance_count = count_uses(geometry, scene);
    if (!separate_coplanar_faces(geometry, scene, error) || !place_meshes(geometry, error) ||
        !allocate_arrays(geometry, instance_count, error) || !upload(geometry, device, scene, error))
        return false;
    geometry_set_opacity(geometry, materials);
    memset(geometry->blas_changes, 0, geometry->traced.blas_count);
    return true;
}

void geometry_free(Geometry *geometry, Device *device) {
    device_acceleration_free(device, geometry->acceleration);
    buffers_free(device, geometry->buffers, GEOMETRY_BUFFER_COUNT);
    for (u32 i = 0; geometry->lifts && i < geometry->mesh_count + LIGHT_SHAPE_COUNT; i++)
        lift_free(&geometry->lifts[i]);
    void *arrays[] = {geometry->vertices, geometry->triangles,    geometry->parts,     geometry->traced_parts,
                      geometry->blases,   geometry->blas_changes, geometry->instances, geometry->traced_instances,
                      geometry->sources,  geometry->places,       geometry->lifts,     geometry->shifts};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) free(arrays[i]);
    for (size_t i = 0; i < COUNT_OF(geometry->light_shapes); i++) mesh_free(&geometry->light_shapes[i]);
    *geometry = (Geometry){};
}

static int compare_sources(const void *a, const void *b) {
    u32 first = ((const InstanceSource *)a)->instance, second = ((const InstanceSource *)b)->instance;
    return (first > second) - (first < second);
}

bool geometry_can_move(const Geometry *geometry, const Scene *scene, u32 instance) {
    u32 first = geometry->traced.first_moving;
    return instance < scene->instances.count && geometry->sources &&
           (!scene->meshes.at[scene->instances.at[instance].mesh].triangle_count ||
            bsearch(&(InstanceSource){instance, NONE}, geometry->sources + first, geometry->first_light - first,
                    sizeof(InstanceSource), compare_sources));
}

bool geometry_fits_lights(const Geometry *geometry, const Scene *scene) {
    u32 next = geometry->first_light, end = geometry->traced.instance_count;
    for (u32 i = 0; i < scene->lights.count; i++) {
        if (!has_shape(&scene->lights.at[i])) continue;
        u32 blas = geometry->places[shape_place(geometry, &scene->lights.at[i])].blas;
        if (next == end || geometry->sources[next].light != i || geometry->traced_instances[next].blas != blas)
            return false;
        next++;
    }
    return next == end;
}

bool geometry_remember_pose(Geometry *geometry, Device *device, Error *error) {
    if (!geometry->previous_differs) return true;
    geometry->previous_differs = false;
    device_write(device, geometry->buffers[GEOMETRY_PREVIOUS_VERTICES].buffer, 0, geometry->vertices,
                 geometry->deforming_vertex_count * sizeof(Vertex));
    return upload_transforms(geometry, device, geometry->traced.first_moving, error);
}

void geometry_deform(Geometry *geometry, Device *device, u32 mesh) {
    MeshPlace place = geometry->places[mesh];
    if (place.blas == NONE) return;
    Vertex *vertices = geometry->vertices + place.first_vertex;
    fill_vertices(vertices, place.mesh, &geometry->lifts[mesh], transform_identity());
    device_write(device, geometry->buffers[GEOMETRY_VERTICES].buffer, place.first_vertex * sizeof *vertices, vertices,
                 (place.mesh->vertex_count + geometry->lifts[mesh].copy_count) * sizeof *vertices);
    geometry->blas_changes[place.blas] |= BLAS_DEFORMED;
    geometry->previous_differs = true;
}

void geometry_move(Geometry *geometry, Device *device, const Scene *scene) {
    u32 first = geometry->traced.first_moving, end = geometry->traced.instance_count;
    for (u32 i = first; i < end; i++) pose_instance(geometry, scene, i);
    device_write(device, geometry->buffers[GEOMETRY_INSTANCES].buffer, first * sizeof(Instance),
                 geometry->instances + first, (end - first) * sizeof(Instance));
    geometry->previous_differs = true;
}

void geometry_set_materials(Geometry *geometry, const Scene *scene) {
    for (size_t i = 0; i < COUNT_OF(geometry->light_shapes); i++)
        geometry->light_shapes[i].parts.at[0].material = (u32)scene->materials.count;
    for (u32 i = 0; i < geometry->mesh_count + LIGHT_SHAPE_COUNT; i++) {
        MeshPlace place = geometry->places[i];
        for (u32 p = 0; place.blas != NONE && p < place.mesh->parts.count; p++)
            geometry->parts[place.first_part + p].material = place.mesh->parts.at[p].material;
    }
}

bool geometry_set_opacity(Geometry *geometry, const Material *materials) {
    bool changed = false;
    for (u32 m = 0; m < geometry->traced.blas_count; m++) {
        TracedBlas blas = geometry->blases[m];
        for (u32 i = blas.first_part; i < blas.first_part + blas.part_count; i++) {
            bool opaque = !has_flag(materials[geometry->parts[i].material].flags, MATERIAL_NEEDS_ANY_HIT);
            if (geometry->traced_parts[i].opaque == opaque) continue;
            geometry->traced_parts[i].opaque = opaque;
            geometry->blas_changes[m] |= BLAS_OPACITY_CHANGED;
            changed = true;
        }
    }
    return changed;
}

bool geometry_commit(Geometry *geometry, Device *device, Error *error) {
    if (!geometry->acceleration)
        return (geometry->acceleration = device_acceleration_create(device, &geometry->traced, error));
    if (!device_acceleration_update(device, geometry->acceleration, geometry->blas_changes, error)) return false;
    memset(geometry->blas_changes, 0, geometry->traced.blas_count);
    return true;
}

void geometry_describe(const Geometry *geometry, SceneData *data) {
    data->vertices.at = buffer_address(geometry->buffers[GEOMETRY_VERTICES]);
    data->previous_vertices.at = buffer_address(geometry->buffers[GEOMETRY_PREVIOUS_VERTICES]);
    data->second_uvs.at = buffer_address(geometry->buffers[GEOMETRY_SECOND_UVS]);
    data->triangles.at = buffer_address(geometry->buffers[GEOMETRY_TRIANGLES]);
    data->part_frames.at = buffer_address(geometry->buffers[GEOMETRY_PART_FRAMES]);
    data->parts.at = buffer_address(geometry->buffers[GEOMETRY_PARTS]);
    data->instances.at = buffer_address(geometry->buffers[GEOMETRY_INSTANCES]);
    data->previous_transforms.at = buffer_address(geometry->buffers[GEOMETRY_PREVIOUS_TRANSFORMS]);
    data->deforming_vertex_count = geometry->deforming_vertex_count;
    data->has_second_uvs = geometry->has_second_uvs;
    if (geometry->traced.instance_count > 1) data->features |= FEATURE_INSTANCES;
}
