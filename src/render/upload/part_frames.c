#include "render/upload/part_frames.h"

static Transform scale_of(Transform to_world) {
    return transform_compose(vec3(0), vec4(0),
                             vec3(length(transform_column(to_world, 0)), length(transform_column(to_world, 1)),
                                  length(transform_column(to_world, 2))));
}

bool part_frames_upload(Buffer *frames, Device *device, const Geometry *geometry, const Scene *scene, Error *error) {
    Transform *all;
    if (!ALLOCATE(all, geometry->traced.part_count, error)) return false;
    for (u32 i = geometry->traced.instance_count; --i > STATIC_BATCH;) {
        TracedBlas blas = geometry->blases[geometry->traced_instances[i].blas];
        for (u32 part = 0; part < blas.part_count; part++)
            all[blas.first_part + part] = scale_of(geometry->instances[i].to_world);
    }
    for (u32 part = 0; part < geometry->blases[STATIC_BATCH].part_count; part++) {
        Transform to_world = scene->instances.at[geometry->parts[part].owner].to_world,
                  to_object = transform_identity();
        transform_invert(to_world, &to_object);
        all[part] = transform_multiply(scale_of(to_world), to_object);
    }
    bool ok = buffer_upload(device, frames, all, geometry->traced.part_count * sizeof(Transform), error);
    free(all);
    return ok;
}
