/* Affine maps. */
#ifndef MATH_TRANSFORM_H
#define MATH_TRANSFORM_H

#include "math/lang.h"

/* The three rows of a matrix that multiplies column vectors; each row's w is the translation. */
STRUCT(Transform) {
    vec4 x, y, z;
};

KERNEL_FN vec3 transform_vector(Transform m, vec3 v) { return vec3(dot(m.x.xyz, v), dot(m.y.xyz, v), dot(m.z.xyz, v)); }

KERNEL_FN vec3 transform_point(Transform m, vec3 p) { return transform_vector(m, p) + vec3(m.x.w, m.y.w, m.z.w); }

/* Takes the inverse of the map that moves the points. The result is not of unit length. */
KERNEL_FN vec3 transform_normal(Transform inverted, vec3 n) {
    return inverted.x.xyz * n.x + inverted.y.xyz * n.y + inverted.z.xyz * n.z;
}

/* Negative if the map mirrors. */
KERNEL_FN f32 transform_determinant(Transform m) { return dot(m.x.xyz, cross(m.y.xyz, m.z.xyz)); }

#endif
