/* The geometry of one face. Positions count from its first corner, so that floats hold them anywhere. */
#ifndef IMPORT_POLYGONS_FACE_H
#define IMPORT_POLYGONS_FACE_H

#include "import/polygons/polygons.h"

static inline vec3 point_less(Point point, Point origin) {
    return vec3(f32(point.at[0] - origin.at[0]), f32(point.at[1] - origin.at[1]), f32(point.at[2] - origin.at[2]));
}

/* `index` wraps round. */
static inline vec3 face_corner(const Polygons *polygons, Face face, u32 index) {
    const u32 *corners = polygons->corners.at + face.first_corner;
    return point_less(polygons->positions.at[corners[index % face.corner_count]], polygons->positions.at[corners[0]]);
}

/* Newell's normal, of unit length or zero. */
static inline vec3 face_normal(const Polygons *polygons, Face face) {
    vec3 sum = vec3(0);
    for (u32 i = 1; i + 1 < face.corner_count; i++)
        sum += cross(face_corner(polygons, face, i), face_corner(polygons, face, i + 1));
    f32 largest = max_component(abs(sum));
    return largest > 0 ? normalize_or(sum / largest, vec3(0)) : vec3(0);
}

#endif
