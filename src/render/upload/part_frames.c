#include "render/upload/part_frames.h"

static Transform scale_of(Transform to_world) {
    return transform_compose(vec3(0), vec4(0),
                             vec3(length(transform_column(to_world, 0)), length(transform_column(to_world, 1)),
                                  length(transform_column(to_world, 2))));
}

/* From the place's vertices to the axes of an object that stands so. */
static Transform frame_of(const MeshPlace *place, Transform to_world) {
    Transform unbake = transform_identity();
    if (place->is_baked) transform_invert(place->baked, &unbake);
    return transform_multiply(scale_of(to_world), unbake);
}

/* The instances of a mesh share its parts, and the first decides. */
bool part_frames_upload(Buffer *frames, Device *device, const Geometry *geometry, const Scene *scene, Error *error) {
    Transform *all;
    if (!ALLOCATE(all, geometry->traced.part_count, error)) return false;
    for (size_t i = geometry->standings.count; i-- > 0;) {
        if (geometry->standings.at[i].place == NONE) continue;
        const MeshPlace *place = &geometry->places.at[geometry->standings.at[i].place];
        Transform to_world = scene->instances.at[i].to_world, frame = frame_of(place, to_world);
        for (u32 part = 0; transform_determinant(to_world) != 0 && part < place->part_count; part++)
            all[place->first_part + part] = frame;
    }
    bool ok = buffer_upload(device, frames, all, geometry->traced.part_count * sizeof(Transform), error);
    free(all);
    return ok;
}
