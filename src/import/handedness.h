/* glTF, FBX, OBJ, PLY and STL are right-handed and a Scene is left-handed: z is negated. */
#ifndef IMPORT_HANDEDNESS_H
#define IMPORT_HANDEDNESS_H

#include "scene/rig.h"

/* What to multiply a value of that property by. */
static inline vec4 left_handed_signs(RigProperty property) {
    return property == RIG_TRANSLATION ? vec4(1, 1, -1, 1) : property == RIG_ROTATION ? vec4(-1, -1, 1, 1) : vec4(1);
}

/* Of a morph target; zero if it is not finite. */
static inline vec3 left_handed_offset(vec3 offset) {
    return is_finite(offset.x + offset.y + offset.z) ? offset * vec3(1, 1, -1) : vec3(0);
}

/* From 16 numbers, column by column. */
static inline Transform left_handed_matrix(const f32 m[16]) {
    return (Transform){{m[0], m[4], -m[8], m[12]}, {m[1], m[5], -m[9], m[13]}, {-m[2], -m[6], m[10], -m[14]}};
}

static inline void left_handed_mesh(Mesh *mesh) {
    for (u32 i = 0; i < mesh->vertex_count; i++) {
        mesh->positions[i][2] *= -1;
        if (mesh->normals) mesh->normals[i][2] *= -1;
        if (mesh->tangents) mesh->tangents[i][2] *= -1, mesh->tangents[i][3] *= -1;
    }
    mesh_reverse_winding(mesh);
}

#endif
