/* Laying a scene out anew. */
#include "render/upload/geometry_steps.h"
#include "scene/shapes.h"

#include <string.h>

enum {
    DISC_CORNERS = 32,
    SPHERE_RINGS = 64, /* light samples see the true sphere; this one's outline covers 99.9% of it */
    ELEMENT_LIMIT = 1 << 30,
    INSTANCE_LIMIT = (1 << 24) - 1, /* Vulkan's */
    /* A scene with fewer triangles and instances is made anew about as quickly as it would be patched. */
    LEAST_PATCHED_SIZE = 1 << 13,
    /* The room for patches: a quarter more of each array, within these bounds. */
    SPARE_SHARE = 4,
    LEAST_SPARE_ELEMENTS = 1 << 16, /* vertices and triangles */
    LEAST_SPARE_RECORDS = 1 << 12,  /* parts, BLASes and instances */
    MOST_SPARE = 1 << 20,
};

typedef struct {
    u32 count;
    bool moves;
} MeshUse;

static bool add_places(Geometry *geometry, const Scene *scene, Error *error) {
    u32 light_material = (u32)scene->materials.count;
    bool ok = shape_quad(&geometry->light_shapes[SHAPE_RECTANGLE], light_material, error) &&
              shape_disc(&geometry->light_shapes[SHAPE_DISC], DISC_CORNERS, light_material, error) &&
              shape_sphere(&geometry->light_shapes[SHAPE_SPHERE], SPHERE_RINGS, light_material, error);
    for (u32 i = 0; ok && i < scene->meshes.count; i++)
        ok = add_place(geometry, &scene->meshes.at[i], NONE, error) && ARRAY_PUSH(&geometry->mesh_places, error, i);
    geometry->first_shape = (u32)scene->meshes.count;
    for (u32 i = 0; ok && i < LIGHT_SHAPE_COUNT; i++) ok = add_place(geometry, &geometry->light_shapes[i], NONE, error);
    if (!ok || !ARRAY_RESERVE(&geometry->standings, scene->instances.count, error) ||
        !ARRAY_RESERVE(&geometry->shifts, scene->instances.count, error))
        return false;
    geometry->standings.count = geometry->shifts.count = scene->instances.count;
    return true;
}

/* Finds which meshes are used, and which of them go into the static batch. */
static void count_uses(Geometry *geometry, const Scene *scene, MeshUse *uses) {
    for (u32 i = 0; i < scene->instances.count; i++) {
        const SceneInstance *instance = &scene->instances.at[i];
        bool is_shown = instance_is_shown(scene, instance);
        geometry->standings.at[i] = (Standing){is_shown ? instance->mesh : NONE, NONE};
        if (!is_shown) continue;
        MeshPlace *place = &geometry->places.at[instance->mesh];
        MeshUse *use = &uses[instance->mesh];
        use->moves |= instance->moves || place->mesh->deforms;
        place->is_baked = ++use->count == 1 && !use->moves;
        place->owner = place->is_baked ? i : NONE;
        place->baked = instance->to_world;
    }
    for (u32 i = 0; i < scene->lights.count; i++)
        if (light_has_shape(&scene->lights.at[i])) uses[shape_place(geometry, &scene->lights.at[i])].count++;
}

static u32 with_spare(const Geometry *geometry, size_t count, u32 least) {
    return (u32)count + (geometry->takes_patches ? clamp((u32)count / SPARE_SHARE, least, (u32)MOST_SPARE) : 0);
}

static bool plan_capacity(Geometry *geometry, const MeshUse *uses, Error *error) {
    size_t vertices = 0, triangles = 0, parts = 0, instances = 1;
    for (size_t i = 0; i < geometry->places.count; i++) {
        const MeshPlace *place = &geometry->places.at[i];
        if (!uses[i].count) continue;
        vertices += place->mesh->vertex_count + geometry->lifts.at[i].copy_count;
        triangles += place->triangle_count;
        parts += place->part_count;
        instances += place->is_baked ? 0 : uses[i].count;
        geometry->has_second_uvs |= place->mesh->uvs[1] != NULL;
    }
    if (vertices > ELEMENT_LIMIT || triangles > ELEMENT_LIMIT)
        return FAIL(error, ERROR_LIMIT, "The scene has more than %d vertices or triangles.", ELEMENT_LIMIT);
    if (instances > INSTANCE_LIMIT)
        return FAIL(error, ERROR_LIMIT, "The scene has more than %d instances.", INSTANCE_LIMIT);
    geometry->takes_patches = triangles + instances >= LEAST_PATCHED_SIZE;
    geometry->traced.capacity =
        (TracedCapacity){.vertices = with_spare(geometry, vertices, LEAST_SPARE_ELEMENTS),
                         .triangles = with_spare(geometry, triangles, LEAST_SPARE_ELEMENTS),
                         .parts = with_spare(geometry, parts, LEAST_SPARE_RECORDS),
                         .blases = with_spare(geometry, geometry->places.count + 1, LEAST_SPARE_RECORDS),
                         .instances = min(with_spare(geometry, instances, LEAST_SPARE_RECORDS), (u32)INSTANCE_LIMIT)};
    return true;
}

static bool allocate_arrays(Geometry *geometry, Device *device, Error *error) {
    TracedScene *traced = &geometry->traced;
    TracedCapacity capacity = traced->capacity;
    const size_t sizes[GEOMETRY_BUFFER_COUNT] = {
        [GEOMETRY_VERTICES] = capacity.vertices * sizeof(Vertex),
        [GEOMETRY_SECOND_UVS] = geometry->has_second_uvs ? capacity.vertices * sizeof(vec2) : 0,
        [GEOMETRY_TRIANGLES] = capacity.triangles * sizeof(uvec4),
        [GEOMETRY_PARTS] = capacity.parts * sizeof(Part),
        [GEOMETRY_INSTANCES] = capacity.instances * sizeof(Instance),
        [GEOMETRY_PREVIOUS_TRANSFORMS] = capacity.instances * sizeof(Transform)};
    bool ok =
        ALLOCATE(geometry->vertices, capacity.vertices, error) &&
        ALLOCATE(geometry->triangles, capacity.triangles, error) && ALLOCATE(geometry->parts, capacity.parts, error) &&
        ALLOCATE(geometry->traced_parts, capacity.parts, error) && ALLOCATE(geometry->blases, capacity.blases, error) &&
        ALLOCATE(geometry->changes.blases, capacity.blases, error) &&
        ALLOCATE(geometry->instances, capacity.instances, error) &&
        ALLOCATE(geometry->traced_instances, capacity.instances, error) &&
        ALLOCATE(geometry->sources, capacity.instances, error);
    for (u32 i = 0; ok && i < GEOMETRY_BUFFER_COUNT; i++)
        if (i != GEOMETRY_PART_FRAMES && i != GEOMETRY_PREVIOUS_VERTICES)
            ok = (geometry->buffers[i].buffer = device_buffer_create(device, sizes[i], error)) != NULL;
    traced->vertices = geometry->vertices;
    traced->triangles = geometry->triangles;
    traced->parts = geometry->traced_parts;
    traced->blases = geometry->blases;
    traced->instances = geometry->traced_instances;
    traced->vertex_buffer = geometry->buffers[GEOMETRY_VERTICES].buffer;
    traced->triangle_buffer = geometry->buffers[GEOMETRY_TRIANGLES].buffer;
    return ok;
}

/* The batch's parts come first, and the vertices of the meshes that deform. */
static void place_meshes(Geometry *geometry, const MeshUse *uses) {
    geometry->traced.blas_count = 1;
    for (u32 pass = 0; pass < 2; pass++) {
        for (u32 i = 0; i < geometry->places.count; i++) {
            MeshPlace *place = &geometry->places.at[i];
            if (!uses[i].count) continue;
            if (place->mesh->deforms == (pass == 0)) allot_vertices(geometry, i);
            if (place->is_baked != (pass == 0)) continue;
            allot_triangles(geometry, place);
            place->blas = STATIC_BATCH;
            if (!place->is_baked) allot_blas(geometry, place);
        }
        if (pass > 0) break;
        geometry->deforming_vertex_count = geometry->traced.vertex_count;
        geometry->blases[STATIC_BATCH].part_count = geometry->traced.part_count;
    }
}

static void add_instances(Geometry *geometry, const Scene *scene) {
    add_instance(geometry, scene, (InstanceSource){NONE, NONE, NONE});
    for (u32 i = 0; i < scene->instances.count; i++) {
        Standing *standing = &geometry->standings.at[i];
        if (standing->place == NONE) continue;
        const MeshPlace *place = &geometry->places.at[standing->place];
        if (place->is_baked) {
            standing->instance = STATIC_BATCH;
        } else if (scene->instances.at[i].moves || place->mesh->deforms) {
            standing->instance = SOME_MOVING_INSTANCE;
        } else {
            add_instance(geometry, scene, (InstanceSource){i, NONE, standing->place});
        }
    }
    geometry->traced.first_moving = geometry->traced.instance_count;
    list_moving_instances(geometry, scene);
}

bool geometry_create(Geometry *geometry, Device *device, const Scene *scene, const Material *materials, Error *error) {
    MeshUse *uses;
    if (!add_places(geometry, scene, error) || !ALLOCATE(uses, geometry->places.count, error)) return false;
    count_uses(geometry, scene, uses);
    bool ok = separate_new_places(geometry, scene, error) && plan_capacity(geometry, uses, error) &&
              allocate_arrays(geometry, device, error);
    if (ok) {
        place_meshes(geometry, uses);
        add_instances(geometry, scene);
    }
    free(uses);
    return ok && upload_meshes(geometry, device, &(TracedScene){}, error) &&
           upload_instances(geometry, device, 0, error) &&
           buffer_upload(device, &geometry->buffers[GEOMETRY_PREVIOUS_VERTICES], geometry->vertices,
                         geometry->deforming_vertex_count * sizeof(Vertex), error) &&
           geometry_set_opacity(geometry, materials, error);
}

void geometry_free(Geometry *geometry, Device *device) {
    device_acceleration_free(device, geometry->acceleration);
    buffers_free(device, geometry->buffers, GEOMETRY_BUFFER_COUNT);
    ARRAY_FREE_EACH(&geometry->lifts, lift_free);
    void *arrays[] = {geometry->vertices,
                      geometry->triangles,
                      geometry->parts,
                      geometry->traced_parts,
                      geometry->blases,
                      geometry->instances,
                      geometry->traced_instances,
                      geometry->sources,
                      geometry->places.at,
                      geometry->mesh_places.at,
                      geometry->standings.at,
                      geometry->shifts.at,
                      geometry->changes.blases,
                      geometry->changes.reshaded_parts.at,
                      geometry->changes.vanished.at};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) free(arrays[i]);
    for (size_t i = 0; i < COUNT_OF(geometry->light_shapes); i++) mesh_free(&geometry->light_shapes[i]);
    *geometry = (Geometry){};
}

bool geometry_commit(Geometry *geometry, Device *device, Error *error) {
    TracedChanges *changes = &geometry->changes;
    bool ok = geometry->acceleration
                  ? device_acceleration_update(device, geometry->acceleration, &geometry->traced, changes, error)
                  : (geometry->acceleration = device_acceleration_create(device, &geometry->traced, error)) != NULL;
    memset(changes->blases, 0, geometry->traced.blas_count);
    changes->reshaded_parts.count = changes->vanished.count = 0;
    changes->has_regrouped = false;
    return ok;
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
