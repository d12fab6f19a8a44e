/* The instances on the device, and how they move. */
#include "render/upload/geometry_steps.h"

bool instance_is_shown(const Scene *scene, const SceneInstance *instance) {
    const Mesh *mesh = &scene->meshes.at[instance->mesh];
    return mesh->triangle_count &&
           (instance->moves || mesh->deforms || transform_invert(instance->to_world, &(Transform){}));
}

Transform shape_transform(const SceneLight *light) {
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

Transform instance_transform(const Geometry *geometry, const Scene *scene, InstanceSource source) {
    const MeshPlace *place = &geometry->places.at[source.place];
    Transform to_world = scene->instances.at[source.instance].to_world, unbake;
    vec3 origin = transform_point(to_world, geometry->shifts.at[source.instance]);
    to_world =
        (Transform){vec4(to_world.x.xyz, origin.x), vec4(to_world.y.xyz, origin.y), vec4(to_world.z.xyz, origin.z)};
    return place->is_baked && transform_invert(place->baked, &unbake) ? transform_multiply(to_world, unbake) : to_world;
}

static void pose_instance(Geometry *geometry, const Scene *scene, u32 index) {
    InstanceSource source = geometry->sources[index];
    Instance *instance = &geometry->instances[index];
    instance->to_world = source.light != NONE      ? shape_transform(&scene->lights.at[source.light])
                         : source.instance != NONE ? instance_transform(geometry, scene, source)
                                                   : transform_identity();
    bool visible = transform_invert(instance->to_world, &instance->to_object);
    if (!visible) { /* squeezed to a point, far from anything */
        instance->to_world = (Transform){};
        instance->to_object =
            (Transform){{1, 0, 0, GEOMETRY_REACH}, {0, 1, 0, GEOMETRY_REACH}, {0, 0, 1, GEOMETRY_REACH}};
    }
    instance->scale = cbrtf(transform_determinant(instance->to_world));
    geometry->traced_instances[index].to_world = instance->to_world;
    geometry->traced_instances[index].visible = visible;
}

void add_instance(Geometry *geometry, const Scene *scene, InstanceSource source) {
    u32 index = geometry->traced.instance_count++;
    u32 blas = source.place == NONE ? STATIC_BATCH : geometry->places.at[source.place].blas;
    if (source.instance != NONE) geometry->standings.at[source.instance].instance = index;
    geometry->sources[index] = source;
    geometry->traced_instances[index] = (TracedInstance){.blas = blas};
    geometry->instances[index] = (Instance){.first_part = geometry->blases[blas].first_part, .sphere_emitter = NONE};
    pose_instance(geometry, scene, index);
}

static bool is_moving(const Geometry *geometry, Standing standing) {
    return standing.instance != NONE && standing.instance >= geometry->traced.first_moving;
}

bool list_moving_instances(Geometry *geometry, const Scene *scene) {
    TracedScene *traced = &geometry->traced;
    traced->instance_count = traced->first_moving;
    for (u32 i = 0; i < scene->instances.count; i++) {
        if (!is_moving(geometry, geometry->standings.at[i])) continue;
        if (traced->instance_count == traced->capacity.instances) return false;
        add_instance(geometry, scene, (InstanceSource){i, NONE, geometry->standings.at[i].place});
    }
    geometry->first_light = traced->instance_count;
    for (u32 i = 0; i < scene->lights.count; i++) {
        if (!light_has_shape(&scene->lights.at[i])) continue;
        if (traced->instance_count == traced->capacity.instances) return false;
        add_instance(geometry, scene, (InstanceSource){NONE, i, shape_place(geometry, &scene->lights.at[i])});
    }
    return true;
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

static void write_instances(Geometry *geometry, Device *device, u32 first) {
    device_write(device, geometry->buffers[GEOMETRY_INSTANCES].buffer, first * sizeof(Instance),
                 geometry->instances + first, (geometry->traced.instance_count - first) * sizeof(Instance));
}

bool upload_instances(Geometry *geometry, Device *device, u32 first, Error *error) {
    write_instances(geometry, device, first);
    return upload_transforms(geometry, device, first, error);
}

bool geometry_can_move(const Geometry *geometry, const Scene *scene, u32 instance) {
    return instance < scene->instances.count && instance < geometry->standings.count &&
           (!scene->meshes.at[scene->instances.at[instance].mesh].triangle_count ||
            is_moving(geometry, geometry->standings.at[instance]));
}

bool geometry_fits_lights(const Geometry *geometry, const Scene *scene) {
    u32 next = geometry->first_light, end = geometry->traced.instance_count;
    for (u32 i = 0; i < scene->lights.count; i++) {
        if (!light_has_shape(&scene->lights.at[i])) continue;
        if (next == end || geometry->sources[next].light != i ||
            geometry->sources[next].place != shape_place(geometry, &scene->lights.at[i]))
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

void geometry_move(Geometry *geometry, Device *device, const Scene *scene) {
    for (u32 i = geometry->traced.first_moving; i < geometry->traced.instance_count; i++)
        pose_instance(geometry, scene, i);
    write_instances(geometry, device, geometry->traced.first_moving);
    geometry->previous_differs = true;
}
