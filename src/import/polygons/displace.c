/* Displacement along the normal. All corners at a position move together, so seams do not open. */
#include "import/polygons/face.h"

typedef struct {
    vec3 direction;
    f32 height, corner_count;
} Shift;

static void add_corner(const Polygons *polygons, Face face, u32 corner, const TextureSampler *height, Shift *shift) {
    u32 normal = polygons_value_index(polygons, ATTRIBUTE_NORMAL, corner);
    shift->direction += normal == NONE
                            ? face_normal(polygons, face)
                            : normalize_or(polygons->attributes[ATTRIBUTE_NORMAL].values.at[normal].xyz, vec3(0));
    shift->corner_count++;
    if (!height) return;
    AttributeKind set = ATTRIBUTE_UV0 + sampler_uv_set(height);
    u32 index = polygons_value_index(polygons, set, corner);
    vec2 uv = index == NONE ? vec2(0) : polygons->attributes[set].values.at[index].xy;
    shift->height += sampler_read(height, vec2(uv.x, 1 - uv.y)).x;
}

bool polygons_displace(Polygons *polygons, TextureSampler *const *heights, size_t count, Error *error) {
    Shift *shifts;
    if (!ALLOCATE(shifts, polygons->positions.count, error)) return false;
    for (size_t i = 0; i < polygons->faces.count; i++) {
        Face face = polygons->faces.at[i];
        const TextureSampler *height = face.material < count ? heights[face.material] : NULL;
        for (u32 corner = face.first_corner; corner < face.first_corner + face.corner_count; corner++)
            add_corner(polygons, face, corner, height, &shifts[polygons->corners.at[corner]]);
    }
    for (size_t i = 0; i < polygons->positions.count; i++) {
        vec3 offset = normalize_or(shifts[i].direction, vec3(0)) * ratio(shifts[i].height, shifts[i].corner_count);
        for (int axis = 0; axis < 3; axis++) polygons->positions.at[i].at[axis] += offset[axis];
    }
    free(shifts);
    return polygons_smooth_all(polygons, error);
}
